//! pprof: one `Profile` message of protocol buffers, with no magic number.
//!
//! Its fields come in any order, and Go writes the strings last. So samples are kept under the file's own ids as they
//! stream by, and the small tables that name them are read at the end.

use hashbrown::HashMap;
use regex_lite::Regex;

use crate::base::error::{Error, Result};
use crate::base::steps::in_chunks;
use crate::base::warnings::WarningKind;
use crate::import::codec::protobuf::{Field, Fields, WireType, message, numbers, pick, take_varint};
use crate::import::{Format, Recording};
use crate::profile::{Code, FrameId, ProfileBuilder, Sample, Series, StackId, TagsId, Unit};
use crate::source::Input;

pub(super) const FORMAT: Format =
    Format { name: "pprof", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

numbers! {
    profile: u32 {
        SAMPLE_TYPE = 1, SAMPLE = 2, MAPPING = 3, LOCATION = 4, FUNCTION = 5, STRING_TABLE = 6, DROP_FRAMES = 7,
        KEEP_FRAMES = 8, TIME_NANOS = 9, DURATION_NANOS = 10, PERIOD_TYPE = 11, PERIOD = 12, COMMENT = 13,
        DEFAULT_SAMPLE_TYPE = 14, DOC_URL = 15
    }
    sample: u32 { LOCATION_ID = 1, VALUE = 2, LABEL = 3 }
    location: u32 { LINE = 4 }
}

/// More than any profiler writes; each is a column.
const MAX_SAMPLE_TYPES: usize = 64;

/// The first fields must be a profile's, of the right types, and one must be telling: a type, which is two string
/// indexes, or the first string, which is empty. Where samples fill all that is seen, they must look like samples.
fn recognise(start: &[u8]) -> bool {
    let only = |field: Field, last: u32| {
        let mut inner = field.fields();
        field.wire == WireType::Bytes && inner.all(|inner| inner.number <= last) && inner.rest().is_empty()
    };
    let is_type = |field: Field| only(field, 2) && field.fields().all(|index| index.wire == WireType::Varint);
    let (mut fields, mut strings, mut telling, mut samples) = (Fields::new(start), 0, 0, 0);
    let fits = fields.all(|field| match field.number {
        profile::SAMPLE_TYPE | profile::PERIOD_TYPE => (telling += field.fields().count() / 2, is_type(field)).1,
        profile::SAMPLE => (samples += 1, only(field, sample::LABEL)).1,
        profile::MAPPING | profile::LOCATION | profile::FUNCTION => only(field, 10),
        profile::STRING_TABLE => {
            (telling, strings) = (telling + usize::from(strings == 0), strings + 1);
            field.wire == WireType::Bytes && (strings > 1 || field.bytes.is_empty())
        }
        profile::COMMENT => true,
        profile::DROP_FRAMES..=profile::DOC_URL => field.wire == WireType::Varint,
        _ => telling > 1,
    });
    fits && (telling > 0 && start.len() > fields.rest().len() + 4 || samples > 100)
}

#[derive(Default)]
struct Reader {
    series: Series,
    /// A reserved frame for each location that a sample names.
    frames: HashMap<u64, FrameId>,
    /// The distinct runs of label fields, in the order of the ids that the samples have for now.
    labels: HashMap<Vec<u8>, TagsId>,
    /// All fields but samples, as they were in the file.
    tables: Vec<u8>,
    /// Of the sample before: its locations, outermost first, each with the stack that ends there.
    previous: Vec<(u64, StackId)>,
    locations: Vec<u64>,
    values: Vec<f64>,
    label_bytes: Vec<u8>,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let mut reader = Reader::default();
    reader.labels.insert(Vec::new(), TagsId::default());
    while out.more(input).await {
        input.consume(reader.add_fields(input.window(), out.profile));
        if !is_start_of_field(input.window()) {
            break;
        }
    }
    let tables = Tables::new(message(&reader.tables));
    if tables.sample_types.is_empty() || tables.strings.len() < 2 {
        let cause = if out.out_of_memory { "the memory budget is spent" } else { "the file ends or is damaged" };
        return Err(Error::damaged(format!("{cause} before the profile says what it measures"), input.offset()));
    }
    if !input.window().is_empty() && !out.out_of_memory {
        out.warnings.note(
            WarningKind::Truncated,
            "The profile is cut short or damaged; what came before is kept",
            input.offset(),
        );
    }
    let mut series = reader.series;
    tables.name_frames(&reader.frames, out).await;
    tables.drop_frames(&mut series, out);
    tables.name_labels(reader.labels, &mut series, out.profile);
    tables.name_measures(&mut series, out.profile);
    tables.add_facts(out);
    if series.is_empty() {
        out.warnings.note(WarningKind::NotRecorded, "The profile has no samples: nothing was recorded", None);
    }
    out.profile.add_series(series, out.timeline);
    Ok(())
}

/// Whether more bytes could make these a field.
fn is_start_of_field(mut bytes: &[u8]) -> bool {
    let is_known = |tag: u64| matches!(tag & 7, 0 | 1 | 2 | 5) && (1..=u64::from(u32::MAX >> 3)).contains(&(tag >> 3));
    bytes.is_empty()
        || take_varint(&mut bytes).is_some_and(is_known) && (bytes.len() < 10 || take_varint(&mut bytes).is_some())
}

impl Reader {
    /// Gives the length of the whole fields.
    fn add_fields(&mut self, bytes: &[u8], profile: &mut ProfileBuilder) -> usize {
        let mut fields = Fields::new(bytes);
        loop {
            let rest = fields.rest();
            match fields.next_inlined() {
                Some(field) if field.number == profile::SAMPLE => self.add_sample(field, profile),
                Some(_) => self.tables.extend_from_slice(&rest[..rest.len() - fields.rest().len()]),
                None => return bytes.len() - rest.len(),
            }
        }
    }

    fn add_sample(&mut self, sample: Field, profile: &mut ProfileBuilder) {
        let Self { locations, values, label_bytes, previous, .. } = self;
        locations.clear();
        values.clear();
        label_bytes.clear();
        let mut fields = sample.fields();
        while let (rest, Some(field)) = (fields.rest(), fields.next_inlined()) {
            match field.number {
                sample::LOCATION_ID => locations.extend(field.numbers(WireType::Varint)),
                sample::VALUE => values.extend(field.numbers(WireType::Varint).map(|value| value as i64 as f64)),
                sample::LABEL => label_bytes.extend_from_slice(&rest[..rest.len() - fields.rest().len()]),
                _ => {}
            }
        }
        let shared = locations.iter().rev().zip(&*previous).take_while(|(new, old)| **new == old.0).count();
        previous.truncate(shared);
        let mut stack = previous.last().map_or(StackId::default(), |call| call.1);
        for &location in locations.iter().rev().skip(shared) {
            let frame = *self.frames.entry(location).or_insert_with(|| profile.reserve_frame());
            stack = profile.call(stack, frame);
            previous.push((location, stack));
        }
        let next = TagsId(self.labels.len() as u32);
        let tags = if label_bytes.is_empty() {
            TagsId::default()
        } else {
            *self.labels.entry_ref(&label_bytes[..]).or_insert(next)
        };
        self.series.push(Sample { tags, ..Sample::of(stack) }, &values[..values.len().min(MAX_SAMPLE_TYPES)]);
    }
}

struct Tables<'a> {
    all: Field<'a>,
    strings: Vec<std::borrow::Cow<'a, str>>,
    sample_types: Vec<Field<'a>>,
    functions: HashMap<u64, Field<'a>>,
    mappings: HashMap<u64, Field<'a>>,
}

impl<'a> Tables<'a> {
    fn new(all: Field<'a>) -> Self {
        let with_id = |entry: Field<'a>| {
            pick! { entry => id = 1 }
            (id.value, entry)
        };
        Self {
            all,
            strings: all.each(profile::STRING_TABLE).map(Field::text).collect(),
            sample_types: all.each(profile::SAMPLE_TYPE).take(MAX_SAMPLE_TYPES).collect(),
            functions: all.each(profile::FUNCTION).map(with_id).collect(),
            mappings: all.each(profile::MAPPING).map(with_id).collect(),
        }
    }

    fn text(&self, index: Field) -> &str {
        usize::try_from(index.value).ok().and_then(|index| self.strings.get(index)).map_or("", |text| text)
    }

    async fn name_frames(&self, frames: &HashMap<u64, FrameId>, out: &mut Recording<'_>) {
        let (locations, mut unnamed) = (Vec::from_iter(self.all.each(profile::LOCATION)), 0);
        in_chunks(locations.len(), &out.pace.part(1.0, 1.0), &mut |places| {
            for &location in &locations[places] {
                pick! { location => id = 1 }
                if let Some(&frame) = frames.get(&id.value) {
                    unnamed += u64::from(location.get(location::LINE).wire == WireType::Absent);
                    let calls = self.calls_at(location, out.profile);
                    out.profile.replace_frame(frame, &calls);
                }
            }
        })
        .await;
        let cause = "Addresses have no function names; add them with `pprof -proto BINARY PROFILE > named.pb.gz`";
        out.warnings.count(WarningKind::NotRecorded, cause, unnamed, None);
    }

    /// Outermost first.
    fn calls_at(&self, location: Field, profile: &mut ProfileBuilder) -> Vec<FrameId> {
        pick! { location => mapping_id = 2, address = 3 }
        let mapping = self.mappings.get(&mapping_id.value).copied().unwrap_or_default();
        pick! { mapping => memory_start = 2, file_offset = 4, filename = 5, build_id = 6 }
        let library = self.text(filename);
        let call = |line: Field| {
            pick! { line => function_id = 1, line = 2 }
            pick! { self.functions.get(&function_id.value).copied().unwrap_or_default() => name = 2, system_name = 3, filename = 4 }
            let name = self.text(if name.value == 0 { system_name } else { name });
            let line = line.value.try_into().unwrap_or(0);
            profile.frame(Code { file: self.text(filename), line, library, ..Code::named(name) })
        };
        let mut calls: Vec<_> = location.each(location::LINE).map(call).collect();
        if calls.is_empty() {
            let address = address.value.wrapping_sub(memory_start.value).wrapping_add(file_offset.value);
            let name = format!("{}+{address:#x}", library.rsplit(['/', '\\']).next().unwrap_or_default());
            let code = Code {
                library,
                build_id: self.text(build_id),
                address: Some(address),
                ..Code::named(name.trim_start_matches('+'))
            };
            calls.push(profile.frame(code));
        }
        calls.reverse();
        calls
    }

    /// Cuts each stack at its outermost frame that the file asks to drop, unless no other frame lies outside that.
    fn drop_frames(&self, series: &mut Series, out: &mut Recording) {
        let [drop, keep] =
            self.all.pick([profile::DROP_FRAMES, profile::KEEP_FRAMES]).map(|pattern| self.text(pattern));
        if drop.is_empty() {
            return;
        }
        let [Ok(drop), Ok(keep)] = [drop, keep].map(|pattern| Regex::new(&format!("^(?:{pattern})$"))) else {
            return out.warnings.note(
                WarningKind::Skipped,
                "The profile's pattern of frames to drop is not understood",
                None,
            );
        };
        let (mut is_dropped, mut cut_by_stack, profile) = (HashMap::new(), HashMap::new(), &mut *out.profile);
        series.map_stacks(|stack| {
            *cut_by_stack.entry(stack).or_insert_with(|| {
                let mut frames: Vec<_> =
                    profile.frames_of(stack).flat_map(|frame| profile.replacement(frame.0).into_iter().rev()).collect();
                frames.reverse();
                let mut drops = |frame: &FrameId| {
                    *is_dropped.entry(*frame).or_insert_with(|| {
                        let name = without_arguments(profile.names.get(profile.frame_of(*frame).name));
                        drop.is_match(name) && !keep.is_match(name)
                    })
                };
                let first_kept = frames.iter().position(|frame| !drops(frame)).unwrap_or(frames.len());
                let cut = frames[first_kept..].iter().position(drops);
                cut.map_or(stack, |cut| profile.stack(frames[..first_kept + cut].iter().copied()))
            })
        });
    }

    fn name_labels(&self, labels: HashMap<Vec<u8>, TagsId>, series: &mut Series, profile: &mut ProfileBuilder) {
        let mut runs = Vec::from_iter(labels);
        crate::base::sort::by_numbers(&mut runs, |run| (run.1.0.into(), 0));
        let mut tags_of = |run: &[u8]| {
            message(run).fields().fold(TagsId::default(), |tags, label| {
                pick! { label => key = 1, str = 2, num = 3, num_unit = 4 }
                let number = || format!("{} {}", num.value as i64, self.text(num_unit)).trim_end().to_owned();
                profile.tag(tags, self.text(key), &if str.value == 0 { number() } else { self.text(str).to_owned() })
            })
        };
        let named: Vec<_> = runs.iter().map(|run| tags_of(&run.0)).collect();
        series.map_tags(|tags| named[tags.0 as usize]);
    }

    fn name_measures(&self, series: &mut Series, profile: &mut ProfileBuilder) {
        let described = self.sample_types.iter().map(|&sample_type| {
            pick! { sample_type => name = 1, unit = 2 }
            let (unit, factor) = unit_of(self.text(unit));
            (Some(self.text(name)).filter(|name| !name.is_empty()).unwrap_or("samples"), unit, factor)
        });
        let (described, wanted) = (Vec::from_iter(described), self.text(self.all.get(profile::DEFAULT_SAMPLE_TYPE)));
        let default = described.iter().find(|measure| measure.0 == wanted).or(described.last());
        default.map(|&(name, unit, _)| profile.measure(name, unit));
        for (index, (name, unit, factor)) in described.into_iter().enumerate() {
            series.measures.push(profile.measure(name, unit));
            series.scale(index, factor);
        }
    }

    fn add_facts(&self, out: &mut Recording) {
        let [time, duration, period_type, period] =
            self.all.pick([profile::TIME_NANOS, profile::DURATION_NANOS, profile::PERIOD_TYPE, profile::PERIOD]);
        pick! { period_type => name = 1, unit = 2 }
        out.info.wall_clock_ns = Some(time.value as i64).filter(|&time_ns| time_ns > 0);
        let facts = [
            (duration.value > 0).then(|| ("Duration", format!("{:.2} s", duration.value as f64 / 1e9))),
            (period.value > 0)
                .then(|| ("Sampled every", format!("{} {} of {}", period.value, self.text(unit), self.text(name)))),
        ];
        let comments = self
            .all
            .varints(profile::COMMENT)
            .take(MAX_SAMPLE_TYPES)
            .map(|value| ("Comment", self.text(Field { value, ..Field::default() }).to_owned()));
        out.info
            .facts
            .extend(facts.into_iter().flatten().chain(comments).map(|(name, value)| (name.to_owned(), value)));
    }
}

/// With what a value is multiplied by. Units are free text, and any other is a count.
fn unit_of(name: &str) -> (Unit, f64) {
    match name.to_ascii_lowercase().as_str() {
        "nanoseconds" | "nanosecond" | "ns" => (Unit::Nanoseconds, 1.0),
        "microseconds" | "microsecond" | "us" => (Unit::Nanoseconds, 1e3),
        "milliseconds" | "millisecond" | "ms" => (Unit::Nanoseconds, 1e6),
        "seconds" | "second" | "s" => (Unit::Nanoseconds, 1e9),
        "bytes" | "byte" => (Unit::Bytes, 1.0),
        "kilobytes" | "kb" => (Unit::Bytes, 1024.0),
        "megabytes" | "mb" => (Unit::Bytes, 1024.0 * 1024.0),
        _ => (Unit::Count, 1.0),
    }
}

/// The parentheses of `operator()` and `(anonymous namespace)` are part of a name.
fn without_arguments(name: &str) -> &str {
    let is_arguments =
        |&at: &usize| !name[..at].ends_with("operator") && !name[at..].starts_with("(anonymous namespace)");
    name.match_indices('(').map(|(at, _)| at).find(is_arguments).map_or(name, |at| &name[..at])
}
