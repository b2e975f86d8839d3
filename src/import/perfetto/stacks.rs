//! Interned call stacks, and the symbols that a symbolizer appends for them.

use super::schema::{address_symbols, callstack, mapping, module_symbols};
use super::sequence::{Sequence, Table};
use crate::import::codec::protobuf::{Field, pick};
use crate::profile::{Code, FrameId, ProfileBuilder, StackId};

/// Further parts of a library's path are left out.
const MAX_PATH_PARTS: usize = 64;

/// `None` if the writer has not described it.
pub fn stack(id: u64, sequence: &Sequence, profile: &mut ProfileBuilder) -> Option<StackId> {
    let make = |callstack: Field| {
        let call = |caller, id| {
            let known = sequence.made(Table::Frames, id, |entry| frame(entry, sequence, profile).0);
            let frame = known.map_or_else(|| profile.frame(Code::default()), FrameId);
            profile.call(caller, frame)
        };
        callstack.varints(callstack::FRAME_IDS).fold(StackId::default(), call).0
    };
    sequence.made(Table::Callstacks, id, make).map(StackId)
}

fn frame(frame: Field, sequence: &Sequence, profile: &mut ProfileBuilder) -> FrameId {
    pick! { frame => function_name_id = 2, mapping_id = 3, rel_pc = 4 }
    let mapping = sequence.entry(Table::Mappings, mapping_id.value);
    let parts = mapping.varints(mapping::PATH_STRING_IDS).take(MAX_PATH_PARTS);
    let library: String = parts
        .map(|id| format!("/{}", sequence.string(Table::MappingPaths, id).text().trim_start_matches('/')))
        .collect();
    profile.frame(Code {
        name: &sequence.string(Table::FunctionNames, function_name_id.value).text(),
        library: &library,
        build_id: &build_id_text(sequence.string(Table::BuildIds, mapping.get(mapping::BUILD_ID).value)),
        address: Some(rel_pc.value),
        ..Code::default()
    })
}

pub fn read_symbols(module: Field, profile: &mut ProfileBuilder) {
    pick! { module => path = 1, build_id = 2 }
    let (path, build_id) = (path.text(), build_id_text(build_id));
    for symbol in module.each(module_symbols::ADDRESS_SYMBOLS) {
        let lines = symbol.each(address_symbols::LINES).map(|line| {
            pick! { line => function_name = 1, source_file_name = 2, line_number = 3 }
            (function_name.text(), source_file_name.text(), line_number.value as u32)
        });
        let lines: Vec<_> = lines.collect();
        let calls: Vec<_> =
            lines.iter().rev().map(|(name, file, line)| Code { name, file, line: *line, ..Code::default() }).collect();
        let address = symbol.get(address_symbols::ADDRESS).value;
        profile.add_symbols(&path, &build_id, address..address.saturating_add(1), &calls);
    }
}

/// Android writes the bytes of a build id, and Chromium their digits.
fn build_id_text(id: Field) -> String {
    match id.bytes.iter().all(u8::is_ascii_graphic) {
        true => id.text().into_owned(),
        false => id.bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
    }
}
