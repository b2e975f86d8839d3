//! The machine-wide samples of `dotnet-trace collect-linux`. Numbers are varints; a text is UTF-8 after a u16 length.
//!
//! ```text
//! cpu                             weight
//! ProcessMapping                  id, first address, end address, offset in the file, path
//! ProcessSymbol                   id, mapping, first address, last address, name
//! ProcessCreate, ExistingProcess  id in its namespace, name
//! ```

use std::ops::Range;

use hashbrown::HashMap;

use super::event::Event;
use crate::import::Recording;
use crate::import::dotnet::code::Bodies;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::process::Process;
use crate::import::dotnet::samples::State;
use crate::import::dotnet::type_names::source_form;

/// By mapping. A symbol is written once, and holds for every process that has its mapping.
pub type SharedSymbols = HashMap<u64, Bodies>;

#[derive(Default)]
pub struct Universal {
    /// The addresses and id of each.
    mappings: Vec<(Range<u64>, u64)>,
    pub has_samples: bool,
}

impl Universal {
    pub fn read(
        &mut self,
        mut event: Event,
        process: &mut Process,
        shared: &mut SharedSymbols,
        out: &mut Recording,
    ) -> Option<()> {
        let bytes = &mut event.payload;
        match event.metadata.name.as_str() {
            "cpu" => {
                let stack = process.code.stack(event.stack, out.profile);
                process.samples.add(event.thread_id, event.time_ns, stack, State::OnCpu);
                self.has_samples = true;
            }
            "ProcessMapping" => {
                let id = bytes.varint()?;
                self.mappings.push((bytes.varint()?..bytes.varint()?, id));
            }
            "ProcessSymbol" => {
                let (_id, mapping, first, last) = (bytes.varint()?, bytes.varint()?, bytes.varint()?, bytes.varint()?);
                let name = String::from_utf8_lossy(bytes.sized()?.rest());
                let (name, size) =
                    (method_name(&name).unwrap_or(name.into()), last.saturating_sub(first).saturating_add(1));
                process.code.bodies.add(first, size, &name);
                shared.entry(mapping).or_default().add(first, size, &name);
            }
            "ProcessCreate" | "ExistingProcess" => {
                bytes.varint()?;
                process.name(&String::from_utf8_lossy(bytes.sized()?.rest()), out.timeline);
            }
            _ => {}
        }
        Some(())
    }

    /// Gives the function that names an address. The bodies of `shared` must be sorted.
    pub fn into_namer<'a>(mut self, shared: &'a SharedSymbols) -> impl Fn(u64) -> Option<&'a str> {
        self.mappings.sort_by_key(|mapping| mapping.0.start);
        move |address| {
            let below = &self.mappings[..self.mappings.partition_point(|mapping| mapping.0.start <= address)];
            shared.get(&below.last().filter(|mapping| address <= mapping.0.end)?.1)?.name_at(address)
        }
    }
}

/// `instance void [App] Shop.Cart::Total()[QuickJitted]` as `Shop.Cart.Total`, which all its tiers share.
fn method_name(symbol: &str) -> Option<String> {
    let (before, method) = symbol.split_once("::")?;
    Some(format!("{}.{}", source_form(before.rsplit_once("] ")?.1), method.split_once('(')?.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_compiled_methods_are_renamed() {
        let symbols = ["instance int32[] [App] Shop.Cart+Line::Total(int32)[OptimizedTier1]", "std::sort(int*)"];
        assert_eq!(symbols.map(super::method_name), [Some("Shop.Cart.Line.Total".to_owned()), None]);
    }
}
