//! Reads files one after another, in steps, and indexes what they held.

use std::rc::Rc;

use super::recording::{Origin, Recording, Status, Wanted};
use super::{Format, SNIFFED_BYTES, align, foreign};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::DEFAULT_MEMORY_BYTES;
use crate::base::memory::Budget;
use crate::base::steps::{Pace, Progress, Steps};
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::Heaps;
use crate::profile::ProfileBuilder;
use crate::source::{self, Input, Member, Memory, NewSpool, ReadAt};
use crate::timeline::{Layout, TimelineBuilder};
use crate::trace::{FileInfo, Trace};

/// What opening a file may read: the sniffed start, as UTF-16, and the decoders' buffers.
const OPENING_BYTES: u64 = 8 * SNIFFED_BYTES as u64;

/// The part of indexing that goes to the timeline when there are heaps too, which take several times as long.
const TIMELINE_SHARE: f64 = 0.2;

/// The part of indexing that goes to samples, where there are any.
const PROFILE_SHARE: f64 = 0.4;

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

pub struct Loader {
    options: LoadOptions,
    budget: Budget,
    sources: Vec<(String, Rc<dyn ReadAt>)>,
    status: Rc<Status>,
    /// `None` before the first step.
    steps: Option<Steps<'static, Result<Trace>>>,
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
        let budget = Budget::new(options.memory_bytes);
        Self { options, budget, sources: Vec::new(), status: Rc::default(), steps: None }
    }

    /// All files are added before the first step.
    pub fn add(&mut self, name: String, bytes: Rc<dyn ReadAt>) {
        self.sources.push((name, bytes));
    }

    pub fn wanted(&self) -> Option<Wanted> {
        self.status.wanted.borrow().clone()
    }

    /// Whether all files have been read. Progress then starts again from zero, and there is no preview.
    pub fn is_indexing(&self) -> bool {
        self.status.is_indexing.get()
    }

    /// Shows `look` the slices read so far, unless an importer is at work on them.
    pub fn preview<T>(&self, look: impl FnOnce(&mut TimelineBuilder) -> T) -> Option<T> {
        let mut timeline = self.status.is_lent.get().then(|| self.status.timeline.borrow_mut())?;
        Some(self.budget.charge(|| look(&mut timeline)))
    }

    /// Does a few milliseconds of work. Must not be called again after an error or `Done`.
    pub fn step(&mut self) -> Result<Progress<Rc<Trace>>> {
        let steps = self.steps.get_or_insert_with(|| {
            let timeline = TimelineBuilder::with_layout(self.options.layout);
            let (options, status) = (self.options.clone(), self.status.clone());
            let load = Load { options, status, timeline, budget: self.budget.clone(), ..Load::default() };
            Steps::new(|pace| load.run(std::mem::take(&mut self.sources), pace))
        });
        Ok(match self.budget.charge(|| steps.step()) {
            Progress::Working(done) => Progress::Working(done),
            Progress::Done(trace) => Progress::Done(Rc::new(trace?)),
        })
    }
}

/// A trace in the making.
#[derive(Default)]
struct Load {
    options: LoadOptions,
    budget: Budget,
    status: Rc<Status>,
    files: Vec<FileInfo>,
    timeline: TimelineBuilder,
    profile: ProfileBuilder,
    heaps: Heaps,
    warnings: Warnings,
    has_read_any: bool,
    /// Why a member of an archive was passed over, in case none is readable.
    refusal: Option<Error>,
}

impl Load {
    async fn run(mut self, sources: Vec<(String, Rc<dyn ReadAt>)>, pace: Pace) -> Result<Trace> {
        let mut read_bytes = 0;
        for (source, (name, bytes)) in sources.iter().enumerate() {
            let share = |bytes| bytes as f64 / sources.iter().map(|source| source.1.size()).sum::<u64>().max(1) as f64;
            let mut members = None;
            // A source that has to be read from its end, or far ahead, is asked for whole.
            for reach in [OPENING_BYTES, u64::MAX] {
                if members.is_none() {
                    let wanted = Wanted { source, bytes: 0..reach, revisits: true };
                    self.status.wait(Some(wanted), &mut self.timeline, &pace, share(read_bytes)).await;
                    members = source::members(name, bytes, reach == u64::MAX).map_err(|error| in_file(name, error))?;
                }
            }
            for member in members.unwrap_or_default() {
                let pace = pace.part(share(read_bytes), share(read_bytes + member.packed_size()));
                let outcome = self.read(&member, source, bytes, pace.clone()).await;
                self.end_member(&member, outcome)?;
                read_bytes += member.packed_size();
                self.status.wait(None, &mut self.timeline, &pace, 1.0).await;
            }
        }
        if !self.has_read_any {
            return Err(self.refusal.unwrap_or_else(|| Error::usage("no file was given")));
        }
        self.status.is_indexing.set(true);
        pace.pause(0.0).await;
        Ok(self.index(&pace).await)
    }

    async fn read(&mut self, member: &Member, source: usize, bytes: &Rc<dyn ReadAt>, pace: Pace) -> Result<()> {
        let (mut input, format) = self.recognise(member)?;
        let file = self.files.len();
        self.files.push(FileInfo { name: member.name.clone(), format: format.name, ..FileInfo::default() });
        self.warnings.set_file(Some(file));
        self.timeline.begin_file(self.options.keep_from_ns);
        self.profile.begin_file(file);
        let revisits = member.is_archived() || format.revisits && !input.is_spooled();
        let mut out = Recording {
            file,
            info: &mut self.files[file],
            timeline: &mut self.timeline,
            profile: &mut self.profile,
            heaps: &mut self.heaps,
            warnings: &mut self.warnings,
            pace,
            out_of_memory: false,
            budget_bytes: self.budget.bytes,
            origin: Origin { source, bytes, revisits },
            status: &self.status,
        };
        let outcome = (format.read)(&mut input, &mut out).await;
        if out.out_of_memory {
            // What seems not to be recorded may be in the part that was not read.
            self.warnings.withdraw(WarningKind::NotRecorded);
        }
        self.warnings.set_file(None);
        if outcome.as_ref().is_err_and(is_foreign) {
            self.files.pop();
            self.timeline.abandon_file();
        }
        outcome
            .map_err(|error| Error { format: (error.kind != ErrorKind::UnknownFormat).then_some(format.name), ..error })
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
    fn end_member(&mut self, member: &Member, outcome: Result<()>) -> Result<()> {
        self.has_read_any |= outcome.is_ok();
        let Err(error) = outcome.map_err(|error| in_file(&member.name, error)) else { return Ok(()) };
        if !member.is_archived() || error.kind == ErrorKind::Unreadable {
            return Err(error);
        }
        let cause = match is_foreign(&error) {
            true => format!("{} in the archive is not a recording", member.name),
            false => format!("Left out of the archive: {}", error.message),
        };
        self.warnings.note(WarningKind::Skipped, &cause, error.offset);
        // A damaged recording says more than the README beside it.
        if self.refusal.as_ref().is_none_or(|first| first.format.is_none() && !is_foreign(&error)) {
            self.refusal = Some(error);
        }
        Ok(())
    }

    async fn index(self, pace: &Pace) -> Trace {
        let Self { mut files, mut timeline, profile, heaps, mut warnings, budget, .. } = self;
        let profile_share = if profile.bytes_to_finish() == 0 { 0.0 } else { PROFILE_SHARE };
        let mut profile = profile.finish(&mut timeline, &mut warnings, &pace.part(0.0, profile_share)).await;
        let pace = &pace.part(profile_share, 1.0);
        align::assign_origins(&mut files, &timeline);
        let origins: Vec<_> = files.iter().map(|file| file.origin_ns.unwrap_or(0)).collect();
        profile.rebase(&origins);
        let share = if heaps.all().is_empty() { 1.0 } else { TIMELINE_SHARE };
        let timeline = timeline.finish(&origins, &mut warnings, &pace.part(0.0, share)).await;
        let share = if timeline.is_empty() { 0.0 } else { share };
        let heaps = heaps.index(&mut warnings, &pace.part(share, 1.0)).await;
        Trace { files, timeline, profile, heaps, warnings, budget }
    }
}

fn is_foreign(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::UnknownFormat | ErrorKind::Empty)
}

fn in_file(name: &str, error: Error) -> Error {
    Error { message: format!("{name}: {}", error.message), ..error }
}
