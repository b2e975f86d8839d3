//! Reads files one after another, in steps, and indexes what they held.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use super::{Format, Importer, Recording, SNIFFED_BYTES, align, foreign};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::DEFAULT_MEMORY_BYTES;
use crate::base::steps::{Pace, Progress, Steps};
use crate::base::text::byte_size;
use crate::base::warnings::WarningKind;
use crate::source::{self, Input, Member, Memory, NewSpool, ReadAt};
use crate::timeline::{Layout, Timeline};
use crate::trace::{FileInfo, Trace};

/// What opening a file may read: the sniffed start, as UTF-16, and the decoders' buffers.
const OPENING_BYTES: u64 = 8 * SNIFFED_BYTES as u64;

#[derive(Clone)]
pub struct LoadOptions {
    pub memory_bytes: u64,
    /// Drops timeline events that end before this time on their file's clock.
    pub keep_from_ns: Option<i64>,
    /// How much is read for one step.
    pub chunk_bytes: usize,
    pub layout: Layout,
    pub new_spool: NewSpool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            memory_bytes: DEFAULT_MEMORY_BYTES,
            keep_from_ns: None,
            chunk_bytes: 1 << 18,
            layout: Layout::default(),
            new_spool: Rc::new(|| Ok(Rc::new(Memory::default()))),
        }
    }
}

/// The bytes that the next step may read. A host that fetches ahead, or downloads, has them ready first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// In the order of [`Loader::add`].
    pub source: usize,
    /// May reach past the end.
    pub bytes: Range<u64>,
    /// Whether earlier bytes may be read again.
    pub revisits: bool,
}

struct Reading {
    member: Member,
    input: Input,
    format: &'static Format,
    importer: Box<dyn Importer>,
    out_of_memory: bool,
}

enum Phase {
    /// Next comes a look at the source's first bytes.
    Sniffing,
    /// The source has to be read from its end, or far ahead.
    AwaitingWhole,
    Opening,
    Reading(Box<Reading>),
    Indexing(Steps<'static, Trace>),
}

pub struct Loader {
    options: LoadOptions,
    sources: Vec<(String, Rc<dyn ReadAt>)>,
    source: usize,
    members: VecDeque<Member>,
    phase: Phase,
    trace: Rc<Trace>,
    read_bytes: u64,
    has_read_any: bool,
    /// Why a member of an archive was passed over, in case none is readable.
    refusal: Option<Error>,
}

/// Loads files that are wholly at hand.
pub fn load(files: impl IntoIterator<Item = (String, Rc<dyn ReadAt>)>, options: LoadOptions) -> Result<Rc<Trace>> {
    let mut loader = Loader::new(options);
    files.into_iter().for_each(|(name, bytes)| loader.add(name, bytes));
    loop {
        if let Progress::Done(trace) = loader.step()? {
            return Ok(trace);
        }
    }
}

impl Loader {
    pub fn new(options: LoadOptions) -> Self {
        let trace = Rc::new(Trace { timeline: Timeline::with_layout(options.layout), ..Trace::default() });
        let (sources, members) = (Vec::new(), VecDeque::new());
        Self {
            options,
            sources,
            source: 0,
            members,
            phase: Phase::Sniffing,
            trace,
            read_bytes: 0,
            has_read_any: false,
            refusal: None,
        }
    }

    /// All files are added before the first step.
    pub fn add(&mut self, name: String, bytes: Rc<dyn ReadAt>) {
        self.sources.push((name, bytes));
    }

    pub fn wanted(&self) -> Option<Wanted> {
        let (_, source) = self.sources.get(self.source)?;
        let bytes = match &self.phase {
            Phase::Sniffing => 0..OPENING_BYTES,
            Phase::AwaitingWhole => 0..u64::MAX,
            Phase::Reading(reading) => reading.input.wanted(source)?,
            Phase::Opening | Phase::Indexing(_) => return None,
        };
        let streams = |reading: &Reading| {
            !reading.member.is_archived() && (!reading.format.revisits || reading.input.is_spooled())
        };
        let revisits = !matches!(&self.phase, Phase::Reading(reading) if streams(reading));
        Some(Wanted { source: self.source, bytes, revisits })
    }

    /// Whether all files have been read. Progress then starts again from zero, and there is no preview.
    pub fn is_indexing(&self) -> bool {
        matches!(self.phase, Phase::Indexing(_))
    }

    /// The slices read so far. The handle must be dropped before the next step.
    pub fn preview(&self) -> Option<&Rc<Trace>> {
        (!self.is_indexing()).then_some(&self.trace)
    }

    /// Brings tracks that are still short into the preview.
    pub fn refresh_preview(&mut self) {
        writable(&mut self.trace).timeline.refresh_preview();
    }

    /// Does a few milliseconds of work. Must not be called again after an error or `Done`.
    pub fn step(&mut self) -> Result<Progress<Rc<Trace>>> {
        let mut share_read = 0.0;
        match &mut self.phase {
            Phase::Indexing(steps) => {
                return Ok(match steps.step() {
                    Progress::Working(done) => Progress::Working(done),
                    Progress::Done(trace) => Progress::Done(Rc::new(trace)),
                });
            }
            Phase::Sniffing if self.source == self.sources.len() => {
                self.start_indexing()?;
                return Ok(Progress::Working(0.0));
            }
            Phase::Sniffing => self.list_members(false)?,
            Phase::AwaitingWhole => self.list_members(true)?,
            Phase::Opening => self.open_next()?,
            Phase::Reading(reading) => match reading.step(writable(&mut self.trace), self.options.memory_bytes) {
                Ok(Progress::Working(done)) => share_read = done * reading.member.packed_size() as f64,
                outcome => {
                    let (member, format) = (reading.member.clone(), reading.format.name);
                    let named = |error: Error| Error {
                        format: (error.kind != ErrorKind::UnknownFormat).then_some(format),
                        ..error
                    };
                    self.end_member(&member, outcome.err().map(named))?;
                }
            },
        }
        let total: u64 = self.sources.iter().map(|(_, bytes)| bytes.size()).sum();
        Ok(Progress::Working(((self.read_bytes as f64 + share_read) / total.max(1) as f64).min(1.0)))
    }

    fn list_members(&mut self, whole: bool) -> Result<()> {
        let (name, bytes) = &self.sources[self.source];
        let members = source::members(name, bytes, whole).map_err(|error| in_file(name, error))?;
        self.phase = if members.is_some() { Phase::Opening } else { Phase::AwaitingWhole };
        self.members = members.unwrap_or_default().into();
        Ok(())
    }

    fn open_next(&mut self) -> Result<()> {
        let Some(member) = self.members.pop_front() else {
            self.source += 1;
            self.phase = Phase::Sniffing;
            return Ok(());
        };
        let (input, format) = match self.recognise(&member) {
            Ok(opened) => opened,
            Err(error) => return self.end_member(&member, Some(error)),
        };
        let trace = writable(&mut self.trace);
        trace.warnings.set_file(Some(trace.files.len()));
        trace.files.push(FileInfo { name: member.name.clone(), format: format.name, ..FileInfo::default() });
        trace.timeline.begin_file(self.options.keep_from_ns);
        let importer = (format.start)();
        self.phase = Phase::Reading(Box::new(Reading { member, input, format, importer, out_of_memory: false }));
        Ok(())
    }

    fn recognise(&self, member: &Member) -> Result<(Input, &'static Format)> {
        let mut input = Input::open(member, self.options.chunk_bytes)?;
        input.fill_by(SNIFFED_BYTES);
        let start = input.window();
        if start.trim_ascii().is_empty() && input.at_end() {
            return Err(input.take_failure().unwrap_or_else(|| Error::new(ErrorKind::Empty, "the file is empty")));
        }
        if let Some(refusal) = foreign::refusal(start) {
            return Err(refusal);
        }
        let Some((format, preamble_bytes)) = super::recognise(start) else {
            return Err(input.take_failure().unwrap_or_else(super::unknown_format));
        };
        input.deliver_sniffed_in_chunks();
        if format.revisits {
            input.keep(&self.options.new_spool)?;
        }
        input.consume(preamble_bytes);
        Ok((input, format))
    }

    /// Archives hold all sorts, so a member that cannot be read is only a warning.
    fn end_member(&mut self, member: &Member, error: Option<Error>) -> Result<()> {
        let was_opened = matches!(std::mem::replace(&mut self.phase, Phase::Opening), Phase::Reading(_));
        self.read_bytes += member.packed_size();
        let trace = writable(&mut self.trace);
        trace.warnings.set_file(None);
        self.has_read_any |= error.is_none();
        let Some(error) = error.map(|error| in_file(&member.name, error)) else { return Ok(()) };
        if !member.is_archived() || error.kind == ErrorKind::Unreadable {
            return Err(error);
        }
        let is_foreign = matches!(error.kind, ErrorKind::UnknownFormat | ErrorKind::Empty);
        if was_opened && is_foreign {
            trace.files.pop();
            trace.timeline.abandon_file();
        }
        let cause = match is_foreign {
            true => format!("{} in the archive is not a recording", member.name),
            false => format!("Left out of the archive: {}", error.message),
        };
        trace.warnings.note(WarningKind::Skipped, &cause, error.offset);
        // A damaged recording says more than the README beside it.
        if self.refusal.as_ref().is_none_or(|first| first.format.is_none() && !is_foreign) {
            self.refusal = Some(error);
        }
        Ok(())
    }

    fn start_indexing(&mut self) -> Result<()> {
        let trace = std::mem::take(writable(&mut self.trace));
        if !self.has_read_any {
            return Err(self.refusal.take().unwrap_or_else(|| Error::usage("no file was given")));
        }
        let memory_bytes = self.options.memory_bytes;
        self.phase = Phase::Indexing(Steps::new(|pace| index(trace, memory_bytes, pace)));
        Ok(())
    }
}

impl Reading {
    fn step(&mut self, trace: &mut Trace, budget_bytes: u64) -> Result<Progress<()>> {
        let memory_bytes = budget_bytes.saturating_sub(trace.timeline.held_bytes() + trace.heaps.held_bytes());
        let file = trace.files.len() - 1;
        let info = &mut trace.files[file];
        // An eighth of the budget is left for merging and for answering questions.
        if memory_bytes < self.importer.held_bytes() + budget_bytes / 8
            && !self.input.at_end()
            && self.input.offset() > 0
        {
            self.out_of_memory = true;
            info.stopped_at_ns = trace.timeline.extent(file).map(|_| trace.timeline.latest_start_ns());
            let (budget, percent) = (byte_size(budget_bytes), self.input.progress() * 100.0);
            let cause =
                format!("The memory budget of {budget} is spent, so reading stopped {percent:.0}% into the file");
            trace.warnings.note(WarningKind::MemoryLimit, &cause, self.input.offset());
            self.input.cut_off();
        }
        self.input.fill();
        if let Some(failure) = self.input.take_failure() {
            if failure.kind == ErrorKind::Unreadable && failure.offset == Some(0) {
                return Err(failure);
            }
            trace.warnings.note(
                WarningKind::Truncated,
                &format!("Reading stopped: {}", failure.message),
                failure.offset,
            );
        }
        let (timeline, heaps, warnings) = (&mut trace.timeline, &mut trace.heaps, &mut trace.warnings);
        let mut out =
            Recording { file, info, timeline, heaps, warnings, memory_bytes, out_of_memory: self.out_of_memory };
        let progress = self.importer.step(&mut self.input, &mut out);
        if self.out_of_memory {
            // What seems not to be recorded may be in the part that was not read.
            trace.warnings.withdraw(WarningKind::NotRecorded);
        }
        progress
    }
}

async fn index(mut trace: Trace, budget_bytes: u64, pace: Pace) -> Trace {
    align::assign_origins(&mut trace.files, &trace.timeline);
    let origins: Vec<_> = trace.files.iter().map(|file| file.origin_ns.unwrap_or(0)).collect();
    let (timeline_bytes, heap_bytes) = (trace.timeline.held_bytes(), trace.heaps.held_bytes());
    let timeline_share = timeline_bytes as f64 / (timeline_bytes + 4 * heap_bytes).max(1) as f64;

    let spare_bytes = budget_bytes.saturating_sub(timeline_bytes + heap_bytes);
    trace.timeline.settle(&origins, spare_bytes, &mut trace.warnings, &pace.part(0.0, timeline_share)).await;
    let heap_budget = budget_bytes.saturating_sub(trace.timeline.held_bytes());
    trace.heaps = trace.heaps.index(heap_budget, &mut trace.warnings, &pace.part(timeline_share, 1.0)).await;
    trace
}

fn writable(trace: &mut Rc<Trace>) -> &mut Trace {
    Rc::get_mut(trace).expect("the preview is dropped before the next step")
}

fn in_file(name: &str, error: Error) -> Error {
    Error { message: format!("{name}: {}", error.message), ..error }
}
