//! The dominator tree, as rows and as a picture.

use super::Subject;
use super::rows::ObjectRow;
use crate::heap::Icicle;
use crate::query::prelude::*;
use crate::query::table::{Ranking, Table};

const OBJECTS_PER_STEP: usize = 1 << 14;

/// The objects that one retains most closely.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct DominatorsQuery {
    pub heap: Option<usize>,
    /// Without it, the top of the tree.
    pub object: Option<String>,
    #[serde(flatten)]
    pub table: Table,
}

impl Query for DominatorsQuery {
    type Answer = Rows<ObjectRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let subject = Subject::new(trace, self.heap)?;
        let tree = subject.heap.dominators().ok_or_else(|| subject.left_out("retained sizes"))?;
        let object = self.object.map(|id| subject.object(&id)).transpose()?.or(subject.heap.info.dominator_root);
        let list = async {
            let (mut children, mut objects) = (tree.children(object).peekable(), Vec::new());
            while children.peek().is_some() {
                objects.extend(children.by_ref().take(OBJECTS_PER_STEP).map(|object| object.0));
                pace.pause(0.0).await;
            }
            objects.shrink_to_fit();
            Ok(Ranking::new(objects))
        };
        let ranking = trace.cache.get((subject.index, object, self.table.order()), list).await?;
        subject.object_page(&self.table, &ranking, pace).await
    }
}

/// The dominator tree with siblings of one type merged.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct IcicleQuery {
    pub heap: Option<usize>,
    /// The block that fills the width; by default the whole heap.
    pub node: Option<u32>,
    /// In pixels. Blocks narrower than one are left out.
    pub width: Option<u32>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct IcicleAnswer {
    /// From the whole heap down to the parent of `node`.
    pub above: Vec<IcicleBlock>,
    /// `node` first, at depth 0.
    pub blocks: Vec<IcicleBlock>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct IcicleBlock {
    pub node: u32,
    pub depth: u32,
    /// From the left edge.
    pub start_bytes: u64,
    pub retained_bytes: u64,
    pub count: u64,
    /// Null for the whole heap.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub own: bool,
    /// Its heaviest object.
    pub example: Option<String>,
}

impl Query for IcicleQuery {
    type Answer = IcicleAnswer;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<IcicleAnswer> {
        let subject = Subject::new(trace, self.heap)?;
        let (heap, top) = (subject.heap, self.node.unwrap_or(0));
        let tree = heap.dominators().ok_or_else(|| subject.left_out("retained sizes"))?;
        let merge = async { Ok(Icicle::new(heap, tree, pace).await) };
        let icicle = trace.cache.get(subject.index, merge).await?;
        let widest =
            icicle.blocks.get(top as usize).ok_or_else(|| Error::not_found(format!("there is no block {top}")))?;
        let min_bytes = widest.retained_bytes / u64::from(self.width.unwrap_or(1000).max(1));
        let row = |node: u32, depth, start_bytes| {
            let block = &icicle.blocks[node as usize];
            IcicleBlock {
                node,
                depth,
                start_bytes,
                retained_bytes: block.retained_bytes,
                count: block.count,
                type_name: block.example.map(|_| heap.name(block.name).to_owned()),
                own: block.example.is_some_and(|object| heap.habit(object).own),
                example: block.example.map(|object| heap.id_text(object)),
            }
        };

        let (mut blocks, mut next) = (vec![row(top, 0, 0)], 0);
        while let Some(&IcicleBlock { node, depth, mut start_bytes, .. }) = blocks.get(next) {
            let bytes_of = |child: u32| icicle.blocks[child as usize].retained_bytes;
            for &child in
                icicle.blocks[node as usize].children.iter().take_while(|&&child| bytes_of(child) >= min_bytes)
            {
                blocks.push(row(child, depth + 1, start_bytes));
                start_bytes += bytes_of(child);
            }
            next += 1;
        }
        let parent = |&node: &u32| (node != 0).then(|| icicle.blocks[node as usize].parent);
        let mut above: Vec<_> = std::iter::successors(parent(&top), parent).map(|node| row(node, 0, 0)).collect();
        above.reverse();
        Ok(IcicleAnswer { above, blocks })
    }
}
