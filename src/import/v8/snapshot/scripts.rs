//! The scripts that a snapshot's functions come from, and which of them are the program's own.

use hashbrown::HashMap;

use super::graph::{EdgeType, Graph, Kind};
use crate::base::steps::{Pace, in_chunks};
use crate::profile::source_map::origin::{Origin, site};

/// The names that V8 has had for the link from a function's shared part to its script.
const SCRIPT_LINKS: [&str; 2] = ["script", "script_or_debug_info"];

#[derive(Default)]
pub(super) struct Script {
    /// Its path or address. Empty for code that was made from a string.
    pub name: String,
    pub own: bool,
}

/// By the id that the file gives them.
#[derive(Default)]
pub(super) struct Scripts(HashMap<u32, Script>);

impl Scripts {
    /// `pages` are the addresses of the documents in the heap.
    pub async fn of(graph: &Graph, pages: &[String], pace: &Pace) -> Self {
        let (mut nodes, mut tried) = (HashMap::<u32, Option<usize>>::new(), vec![false; graph.places.len()]);
        in_chunks(graph.functions.len(), pace, &mut |range| {
            for &(function, place) in &graph.functions[range] {
                if !std::mem::replace(&mut tried[place as usize], true) {
                    let node = nodes.entry(graph.places[place as usize].script).or_default();
                    *node = node.or_else(|| script_of(graph, function as usize));
                }
            }
        })
        .await;
        let named = |(id, node): (u32, Option<usize>)| {
            let name = node.map(|node| name_of(graph, node)).unwrap_or_default();
            (id, Script { own: !name.is_empty() && Origin::of(&name) == Origin::Program, name })
        };
        let mut scripts: HashMap<_, _> = nodes.into_iter().map(named).collect();

        // A page that serves its scripts itself takes only libraries from other sites.
        let is_foreign = |name: &str| site(name).is_some_and(|own| !pages.iter().any(|page| site(page) == Some(own)));
        let is_file = |name: &str| name.split(['?', '#']).next().is_some_and(|path| path.ends_with("js"));
        if scripts.values().any(|it| it.own && site(&it.name).is_some() && !is_foreign(&it.name) && is_file(&it.name)) {
            scripts.values_mut().for_each(|script| script.own &= !is_foreign(&script.name));
        }
        // Code without a name is what libraries generate, unless the program has no other.
        if !scripts.values().any(|script| script.own) {
            scripts.values_mut().for_each(|script| script.own = script.name.is_empty());
        }
        Self(scripts)
    }

    pub fn name(&self, id: u32) -> &str {
        self.0.get(&id).map_or("", |script| &script.name)
    }

    pub fn is_own(&self, id: u32) -> bool {
        self.0.get(&id).is_some_and(|script| script.own)
    }
}

fn script_of(graph: &Graph, function: usize) -> Option<usize> {
    let shared = graph.follow(function, "shared")?;
    let script = SCRIPT_LINKS.iter().find_map(|link| graph.follow(shared, link))?;
    // Under a debugger, its notes come between.
    if graph.is_named(script, "system / DebugInfo") { graph.follow(script, "script") } else { Some(script) }
}

/// Code that was evaluated with a `//# sourceURL` has that among its unnamed links.
fn name_of(graph: &Graph, script: usize) -> String {
    let name = graph.name(script);
    let name = name.strip_prefix("system / Script").unwrap_or(&name).trim_start_matches(" / ");
    let is_address = |&(of_type, node, link): &(EdgeType, usize, u32)| {
        let is_unnamed = of_type == EdgeType::Hidden || graph.strings.bytes(link) == b"source_url";
        is_unnamed && graph.kinds[node] == Kind::String && !graph.name(node).starts_with("data:")
    };
    match name {
        "" => graph.strong_edges(script).find(is_address).map(|edge| graph.name(edge.1).into()).unwrap_or_default(),
        _ => name.to_owned(),
    }
}
