//! Names for addresses in libraries. They may come before or after their frames, and in another file.

use std::ops::Range;

use hashbrown::HashMap;

use super::builder::{Code, ProfileBuilder};
use super::demangle::demangled;
use super::package::last_part;
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::profile::{Frame, FrameId};

/// Demangling takes some microseconds a name.
const FRAMES_PER_PAUSE: usize = 512;

struct Symbol {
    addresses: Range<u64>,
    /// Name, file and line, outermost first.
    calls: Box<[(NameId, NameId, u32)]>,
}

/// The last part of a library's path, and its build id in one spelling.
type ModuleKey = (NameId, NameId);

#[derive(Default)]
pub(super) struct Symbols {
    modules: Vec<(ModuleKey, Vec<Symbol>)>,
    index: HashMap<ModuleKey, usize>,
}

impl Symbols {
    /// Another build of a library has other addresses, so a name counts only where a build id is missing.
    fn module(&self, (library, build_id): ModuleKey) -> Option<usize> {
        let find = |is_it: &dyn Fn(ModuleKey) -> bool| self.modules.iter().position(|module| is_it(module.0));
        let by_name = || find(&|other| other.0 == library && [other.1, build_id].contains(&NameId::EMPTY));
        let by_build = || find(&|other| other.1 == build_id && build_id != NameId::EMPTY);
        self.index.get(&(library, build_id)).copied().or_else(by_build).or_else(by_name)
    }

    fn find(&self, module: usize, address: u64) -> Option<&Symbol> {
        let symbols = &self.modules[module].1;
        let before = &symbols[..symbols.partition_point(|symbol| symbol.addresses.start <= address)];
        before.last().filter(|symbol| symbol.addresses.contains(&address))
    }
}

impl ProfileBuilder {
    /// Names the frames at these addresses of a library. `calls` are outermost first: several are inlined calls.
    pub fn add_symbols(&mut self, library: &str, build_id: &str, addresses: Range<u64>, calls: &[Code]) {
        let named = calls.iter().filter(|call| !call.name.is_empty());
        let calls: Box<_> =
            named.map(|call| (self.names.intern(call.name), self.names.intern(call.file), call.line)).collect();
        if calls.is_empty() {
            return;
        }
        let key = self.module_key(library.to_owned(), build_id.to_owned());
        let Symbols { modules, index } = &mut self.symbols;
        let module = *index.entry(key).or_insert_with(|| {
            modules.push((key, Vec::new()));
            modules.len() - 1
        });
        modules[module].1.push(Symbol { addresses, calls });
    }

    fn module_key(&mut self, library: String, build_id: String) -> ModuleKey {
        (self.names.intern(last_part(&library)), self.names.intern(&build_id.replace('-', "").to_lowercase()))
    }

    /// Applies the symbols, names what is left by its address, and demangles.
    pub(super) async fn name_native_frames(&mut self, pace: &Pace) {
        let mut symbols = std::mem::take(&mut self.symbols);
        symbols.modules.iter_mut().for_each(|module| module.1.sort_by_key(|symbol| symbol.addresses.start));
        let (frames, mut modules, mut names) = (self.frames(), HashMap::new(), HashMap::new());
        for (index, batch) in frames.chunks(FRAMES_PER_PAUSE).enumerate() {
            for &(id, frame) in batch {
                let module = |builder: &mut Self| {
                    let [library, build_id] =
                        [frame.library, frame.build_id].map(|id| builder.names.get(id).to_owned());
                    symbols.module(builder.module_key(library, build_id))
                };
                let symbol = frame.address.and_then(|address| {
                    let module = *modules.entry((frame.library, frame.build_id)).or_insert_with(|| module(self));
                    symbols.find(module?, address)
                });
                self.name_frame(id, frame, symbol, &mut names);
            }
            pace.pause((index * FRAMES_PER_PAUSE) as f64 / frames.len() as f64).await;
        }
    }

    /// `plain_names` remembers what mangled names came to.
    fn name_frame(
        &mut self,
        id: FrameId,
        frame: Frame,
        symbol: Option<&Symbol>,
        plain_names: &mut HashMap<NameId, NameId>,
    ) {
        let own_name = match (frame.name, frame.address) {
            (NameId::EMPTY, Some(address)) if symbol.is_none() => {
                let name = format!("{}+{address:#x}", last_part(self.names.get(frame.library)));
                self.names.intern(name.trim_start_matches('+'))
            }
            (name, _) => name,
        };
        let own = [(own_name, frame.file, frame.line)];
        let mut shown = Vec::new();
        for &(mut name, file, line) in symbol.map_or(&own[..], |symbol| &symbol.calls) {
            if self.names.get(name).starts_with('_') {
                let plain = || demangled(self.names.get(name)).map_or(name, |plain| self.names.intern(&plain));
                name = *plain_names.entry(name).or_insert_with(plain);
            }
            if symbol.is_none() && name == frame.name {
                return;
            }
            shown.push(self.intern(Frame { name, file, line, address: None, ..frame }));
        }
        self.replace_frame(id, &shown);
    }
}
