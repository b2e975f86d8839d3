//! The names for a profile that samply saved without them.
//!
//! ```text
//! { "string_table": [ text ],
//!   "data": [ { "debug_name", "code_id", "symbol_table": [ { "symbol": string } ], "known_addresses": [ [ address, row ] ] } ] }
//! ```

use crate::base::error::{Error, Result};
use crate::base::steps::in_chunks;
use crate::import::codec::json::{Document, Value, root_keys};
use crate::import::{Format, Recording};
use crate::profile::Code;
use crate::source::Input;

pub(super) const FORMAT: Format =
    Format { name: "samply-symbols", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

fn recognise(start: &[u8]) -> bool {
    let has_symbols = || memchr::memmem::find(start, b"\"symbol_table\"").is_some();
    root_keys(start).iter().any(|key| key == "string_table" || key == "data" && has_symbols())
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let mut document = Document::open(input, out).await;
    // A known address has a place in `libraries` and one in `strings`.
    let (mut strings, mut libraries, mut known) = (Vec::<String>::new(), Vec::new(), Vec::new());
    let index = |number: Value| usize::try_from(number.integer()?).ok();
    while let Some((key, opening)) = document.next_member(out).await {
        match (&*key, opening) {
            ("string_table", b'[') => document.elements(out, |string, _| strings.push(string.text().into())).await,
            ("data", b'[') => {
                document
                    .elements(out, |library, _| {
                        let [name, build_id, symbols, addresses] =
                            library.pick(["debug_name", "code_id", "symbol_table", "known_addresses"]);
                        let symbols: Vec<_> = symbols.elements().map(|symbol| index(symbol.get("symbol"))).collect();
                        known.extend(addresses.elements().filter_map(|pair| {
                            let mut pair = pair.elements();
                            Some((
                                libraries.len(),
                                pair.next()?.integer()? as u64,
                                (*symbols.get(index(pair.next()?)?)?)?,
                            ))
                        }));
                        libraries.push([name, build_id].map(|text| text.text().into_owned()));
                    })
                    .await;
            }
            _ => drop(document.whole(out).await),
        }
    }
    let ending = document.ending();
    if libraries.is_empty() && ending.stop.is_some() {
        return Err(Error::damaged("it breaks off before its first symbol", ending.offset));
    }
    ending.report(out);
    out.info.is_helper = true;
    in_chunks(known.len(), &out.pace.part(1.0, 1.0), &mut |range| {
        for &(library, address, name) in &known[range] {
            let ([library, build_id], name) = (&libraries[library], strings.get(name).map_or("", |name| name));
            out.profile.add_symbols(library, build_id, address..address.saturating_add(1), &[Code::named(name)]);
        }
    })
    .await;
    Ok(())
}
