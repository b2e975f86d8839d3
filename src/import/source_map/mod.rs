//! Source maps of version 3, and the built scripts that name them.
//!
//! ```text
//! { "version": 3, "file", "sourceRoot", "sources": [], "sourcesContent": [], "names": [], "ignoreList": [], "mappings" }
//! { "version": 3, "file", "sections": [ { "offset": { "line", "column" }, "map": { ... } } ] }
//! ```

mod mappings;

use super::codec::json::{Cursor, Value, root_keys};
use super::{Format, Recording};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::memory;
use crate::base::warnings::WarningKind;
use crate::profile::source_map::origin::file_name;
use crate::profile::source_map::{Position, Segment, Source, SourceMap};
use crate::source::Input;
use mappings::Start;

pub(super) const FORMATS: &[Format] =
    &[Format { name: "source-map", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false }];

/// Nothing in its text tells a script, so it is known by its name: see [`script_format`].
const SCRIPT: Format = Format {
    name: "script",
    recognise: |_| false,
    read: |input, out| Box::pin(read_script(input, out)),
    revisits: false,
};

/// Servers put it on the first line, so that the map cannot be run as a script.
const GUARD: &[u8] = b")]}";

const MAP_COMMENT: &str = "sourceMappingURL=";

/// For each source, beside its path and text.
const LISTED_BYTES: u64 = size_of::<Source>() as u64;

/// Tools write sections within no section.
const MAX_SECTION_DEPTH: u32 = 4;

fn without_guard(text: &[u8]) -> &[u8] {
    let rest = text.strip_prefix(GUARD).and_then(|rest| Some(&rest[memchr::memchr(b'{', rest)?..]));
    rest.unwrap_or(text)
}

fn recognise(start: &[u8]) -> bool {
    let keys = root_keys(without_guard(start));
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    let is_only = |wanted: &str| keys == [wanted];
    // Any one member may fill all that is seen.
    has("version") && ["mappings", "sources", "sourcesContent", "sections"].into_iter().any(has)
        || has("sources") && (has("mappings") || has("sourcesContent") || has("names"))
        || keys.first().is_some_and(|key| key == "version") && keys.last().is_some_and(|key| key == "names")
        || is_only("mappings") && start.len() >= super::SNIFFED_BYTES
}

/// For a file that is named like a script and does not start like JSON.
pub(super) fn script_format(name: &str, start: &[u8]) -> Option<&'static Format> {
    let is_named = matches!(unpacked_name(name).rsplit_once('.'), Some((_, "js" | "mjs" | "cjs")));
    (is_named && !start.contains(&0) && !matches!(start.trim_ascii_start(), [b'{' | b'[', ..])).then_some(&SCRIPT)
}

fn unpacked_name(name: &str) -> &str {
    [".gz", ".zst"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Both kinds of file are of use only whole.
async fn whole(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    while out.more(input).await {}
    // Its texts are copied.
    if out.out_of_memory || out.spare_bytes() < 2 * input.window().len() as u64 {
        Err(memory::refusal())
    } else {
        Ok(())
    }
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    whole(input, out).await?;
    let name = unpacked_name(&out.info.name);
    let script = name.strip_suffix(".map").or_else(|| name.strip_suffix(".map.json")).map(str::to_owned);
    add_map(without_guard(input.window()), script, out).await
}

async fn read_script(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    whole(input, out).await?;
    let (text, path) = (String::from_utf8_lossy(input.window()), unpacked_name(&out.info.name).to_owned());
    let opening = format!("//# {MAP_COMMENT}");
    let comment = text.lines().rev().take(4).find_map(|line| line.rsplit_once(&opening));
    let (_, address) = comment.ok_or_else(super::unknown_format)?;
    if let Some((_, letters)) = address.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        add_map(&from_base64(letters), Some(path.clone()), out).await?;
    }
    let code = text.rsplit_once(&opening).map_or(&*text, |(code, _)| code);
    out.source_maps.add_script(path, code.to_owned());
    Ok(())
}

fn from_base64(letters: &str) -> Vec<u8> {
    let (mut bits, mut count) = (0, 0);
    let byte = |digit: u32| {
        (bits, count) = (bits << 6 | digit, count + 6);
        (count >= 8).then(|| {
            count -= 8;
            (bits >> count) as u8
        })
    };
    letters.bytes().map_while(mappings::base64_digit).filter_map(byte).collect()
}

async fn add_map(text: &[u8], script: Option<String>, out: &mut Recording<'_>) -> Result<()> {
    let mut cursor = Cursor::new(text);
    let damaged = |_| Error::damaged("the source map is cut short or is not valid JSON", text.len() as u64);
    let text = cursor.value().map_err(damaged)?;
    let [version, file] = Value(&text).pick(["version", "file"]);
    if let Some(version) = version.integer().filter(|&version| version != 3) {
        let message = format!("this is a source map of version {version}, and Tideroot reads version 3");
        return Err(Error::new(ErrorKind::UnsupportedVersion, message));
    }
    let named = Some(file.text().into_owned()).filter(|name| file.is_string() && !name.is_empty());
    let mut script_paths: Vec<_> = script.into_iter().chain(named).collect();
    script_paths.extend(script_paths.is_empty().then(|| file_name(&out.info.name).to_owned()));
    let mut map = SourceMap { file: out.file, script_paths, ..SourceMap::default() };
    let mut waiting = vec![(Value(&text), Position::default(), 0)];
    while let Some((section, built, depth)) = waiting.pop() {
        for inner in section.get("sections").elements() {
            let [offset, inner] = inner.pick(["offset", "map"]);
            match start_within(built, offset).filter(|_| !inner.is_absent() && depth < MAX_SECTION_DEPTH) {
                Some(start) => waiting.push((inner, start, depth + 1)),
                None => {
                    let cause = "A section of the source map was left out: it holds no map, and none is fetched";
                    out.warnings.note(WarningKind::Skipped, cause, None);
                }
            }
        }
        if !add_section(section, built, &mut map)? {
            let cause = "The source map's mappings are damaged, and the code after that place keeps its built names";
            out.warnings.note(WarningKind::Skipped, cause, None);
        }
        out.pause(1.0).await;
    }
    if map.segments.is_empty()
        && map.sources.is_empty()
        && Value(&text).pick(["mappings", "sections"]).iter().all(|it| it.is_absent())
    {
        return Err(super::unknown_format());
    }
    map.segments.sort_by_key(|segment| segment.built);
    out.source_maps.add(map);
    Ok(())
}

fn start_within(outer: Position, offset: Value) -> Option<Position> {
    let [line, column] = offset.pick(["line", "column"]).map(|number| u32::try_from(number.integer()?).ok());
    let first_column = if line? == 0 { outer.column } else { 0 };
    Some(Position { line: outer.line.checked_add(line?)?, column: first_column.checked_add(column?)? })
}

/// Answers whether its mappings were whole.
fn add_section(section: Value, built: Position, map: &mut SourceMap) -> Result<bool> {
    let [root, sources, texts, names, mappings, ignored, older_ignored] = section.pick([
        "sourceRoot",
        "sources",
        "sourcesContent",
        "names",
        "mappings",
        "ignoreList",
        "x_google_ignoreList",
    ]);
    let (start, mappings) = (Start { built, source: map.sources.len(), name: map.names.len() }, string(mappings));
    let (root, count) = (string(root).unwrap_or_default(), mappings::count(mappings.as_deref().unwrap_or_default()));
    let listed_bytes = sources.elements().count() as u64 * (LISTED_BYTES + root.len() as u64)
        + (names.elements().count() * size_of::<String>()) as u64;
    // Sorting the segments takes half as much again, and a vector that grows is copied.
    memory::need(2 * (listed_bytes + (count * size_of::<Segment>()) as u64))?;
    let mut texts = texts.elements().map(string);
    let source =
        |path: Value| Source::new(source_path(&root, &string(path).unwrap_or_default()), texts.next().flatten());
    map.sources.extend(sources.elements().map(source));
    map.names.extend(names.elements().map(|name| name.text().into_owned()));
    for index in ignored.or(older_ignored).elements().filter_map(|index| usize::try_from(index.integer()?).ok()) {
        map.sources[start.source..].get_mut(index).into_iter().for_each(|source| source.is_ignored = true);
    }
    map.segments.reserve(count);
    Ok(mappings::decode(&mappings.unwrap_or_default(), &start, map).is_some())
}

fn string(value: Value) -> Option<String> {
    value.is_string().then(|| value.text().into_owned())
}

/// The path within the project: without the way up from the build's folder, or the bundler's `webpack://app/`.
fn source_path(root: &str, path: &str) -> String {
    let is_whole = root.is_empty() || path.contains("://") || path.starts_with('/');
    let path = if is_whole { path.to_owned() } else { format!("{}/{path}", root.strip_suffix('/').unwrap_or(root)) };
    let inner = ["webpack://", "turbopack://"].iter().find_map(|scheme| path.strip_prefix(scheme)?.split_once('/'));
    let mut rest = inner.map_or(&*path, |(_, rest)| rest);
    while let Some(shorter) = rest.strip_prefix("../").or_else(|| rest.strip_prefix("./")) {
        rest = shorter;
    }
    // Webpack's own code is no file of the program.
    let is_bundler = inner.is_some() && (rest.starts_with("webpack/") || rest.starts_with("(webpack)"));
    if is_bundler { format!("node_modules/{rest}") } else { rest.to_owned() }
}
