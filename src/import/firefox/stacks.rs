//! From a row of `stackTable` to a stack of named frames.

use super::process::{Library, ThreadView};
use crate::base::steps::{Pace, in_chunks};
use crate::profile::{Code, ProfileBuilder, StackId};

/// By row.
pub(super) async fn add(view: &ThreadView<'_>, profile: &mut ProfileBuilder, pace: &Pace) -> Vec<StackId> {
    let (table, mut frames, mut stacks) = (view.table("stackTable"), Vec::new(), Vec::new());
    let locations = view.table("frameTable").column("location");
    in_chunks(view.table("frameTable").rows(), &pace.part(0.0, 0.5), &mut |rows| {
        frames.extend(rows.map(|row| match locations.is_empty() {
            true => profile.frame(processed_frame(view, row)),
            false => profile.frame(gecko_frame(view.string(locations.index(row)), &view.process.libraries)),
        }));
    })
    .await;
    let [frame, prefix, rows_back] = ["frame", "prefix", "prefixOffset"].map(|name| table.column(name));
    in_chunks(table.rows(), &pace.part(0.5, 1.0), &mut |rows| {
        for row in rows {
            // A caller's row comes first, so a row that names itself is a root.
            let caller = prefix.index(row).or_else(|| row.checked_sub(rows_back.index(row)?));
            let caller = caller.and_then(|caller| stacks.get(caller).copied()).unwrap_or_default();
            let frame = frame.index(row).and_then(|frame| frames.get(frame).copied());
            let frame = frame.unwrap_or_else(|| profile.frame(Code::default()));
            stacks.push(profile.call(caller, frame));
        }
    })
    .await;
    stacks
}

fn address_in(name: &str) -> Option<u64> {
    u64::from_str_radix(name.strip_prefix("0x")?, 16).ok()
}

fn in_library<'a>(library: Option<&'a Library>, code: Code<'a>) -> Code<'a> {
    library.map_or(code, |library| Code { library: &library.name, build_id: &library.build_id, ..code })
}

fn processed_frame<'a>(view: &ThreadView<'a>, row: usize) -> Code<'a> {
    let cell = |table, column, row: Option<usize>| view.table(table).column(column).index(row?);
    let of_frame = |column| cell("frameTable", column, Some(row));
    let of_function = |column| cell("funcTable", column, of_frame("func"));
    let number = |cell: Option<usize>| cell.unwrap_or(0) as u32;
    let name = view.string(of_function("name"));
    // A function with no symbol is named after its address.
    let address = address_in(name).map(|named| of_frame("address").map_or(named, |address| address as u64));
    let code = Code {
        file: view.string(of_function("fileName").or_else(|| cell("sources", "filename", of_function("source")))),
        line: number(of_frame("line")),
        definition: of_function("isJS")
            .and(of_function("lineNumber"))
            .map(|line| (line as u32, number(of_function("columnNumber")))),
        address,
        ..Code::named(if address.is_some() { "" } else { name })
    };
    let library = of_frame("lib").or_else(|| cell("resourceTable", "lib", of_function("resource")));
    in_library(library.and_then(|library| view.process.libraries.get(library)), code)
}

/// `0x7f52eb3c3f14`, `name (in library) + 12`, `name (url:line:column)[source]`, or a plain label.
fn gecko_frame<'a>(location: &'a str, libraries: &'a [Library]) -> Code<'a> {
    if let Some(address) = address_in(location) {
        let before = &libraries[..libraries.partition_point(|library| library.addresses.start <= address)];
        let library = before.last().filter(|library| library.addresses.contains(&address));
        let own = |library: &Library| (address - library.addresses.start).wrapping_add(library.offset);
        return in_library(library, Code { address: Some(library.map_or(address, own)), ..Code::default() });
    }
    if let Some((name, rest)) = location.split_once(" (in ") {
        return Code { library: rest.split(')').next().unwrap_or_default(), ..Code::named(name) };
    }
    script_frame(location).unwrap_or(Code::named(location))
}

fn script_frame(location: &str) -> Option<Code<'_>> {
    fn split_number(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    }
    let (name, place) = location.split_once(" (")?;
    let (place, _) = place.rsplit_once(')').filter(|(_, source)| source.is_empty() || source.starts_with('['))?;
    let (rest, last) = split_number(place)?;
    let (file, definition) = split_number(rest).map_or((rest, (last, 0)), |(file, line)| (file, (line, last)));
    Some(Code { file, definition: Some(definition), ..Code::named(name) })
}
