//! Reads files one after another, in steps, and indexes what they held.

use std::rc::Rc;

use super::codec::masking;
use super::common::{chromium, gpu};
use super::recording::{Origin, Recording, Status, Wanted};
use super::scrubbing::{self, Privacy, Scrubber};
use super::{Format, SNIFFED_BYTES, align, chrome_json, foreign};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{DEFAULT_MEMORY_BYTES, MAX_ARCHIVE_FILES};
use crate::base::memory::Budget;
use crate::base::steps::{Pace, Progress, Steps};
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::{EarlyTypes, Heaps};
use crate::profile::ProfileBuilder;
use crate::profile::source_map::SourceMaps;
use crate::source::{self, Archive, Input, Member, Memory, NewSpool, ReadAt};
use crate::study::Study;
use crate::timeline::{Layout, TimelineBuilder};
use crate::trace::{Align, FileInfo, TimeUnit, Trace};

/// What opening a file may read: the sniffed start, as UTF-16, and the decoders' buffers.
const OPENING_BYTES: u64 = 8 * SNIFFED_BYTES as u64;

/// The part of indexing that goes to the timeline when there are heaps too, which take several times as long.
const TIMELINE_SHARE: f64 = 0.2;

/// The part of indexing that goes to samples, where there are any.
const PROFILE_SHARE: f64 = 0.4;

/// The part of a compressed archive's progress that goes to unpacking it.
const UNPACKING_SHARE: f64 = 0.3;

/// The part of reading without values that goes to cleaning.
const CLEANING_SHARE: f64 = 0.5;

#[derive(Clone)]
pub struct LoadOptions {
    pub memory_bytes: u64,
    /// Drops timeline events that end before this time on their file's clock.
    pub keep_from_ns: Option<i64>,
    pub time_unit: Option<TimeUnit>,
    pub align: Align,
    /// Of several files, one that is no recording is left out with a warning instead of failing the load.
    pub skips_wrong_files: bool,
    /// How much is read for one step.
    pub chunk_bytes: usize,
    pub layout: Layout,
    pub new_spool: NewSpool,
    pub privacy: Privacy,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            memory_bytes: DEFAULT_MEMORY_BYTES,
            keep_from_ns: None,
            time_unit: None,
            align: Align::default(),
            skips_wrong_files: false,
            chunk_bytes: 1 << 18,
            layout: Layout::default(),
            new_spool: Rc::new(|| Ok(Rc::new(Memory::default()))),
            privacy: Privacy::default(),
        }
    }
}

pub struct Loader {
    options: LoadOptions,
    budget: Budget,
    sources: Vec<Member>,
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
        self.add_member(Member::new(name, bytes));
    }

    /// As [`Self::add`], for a file of which more is known.
    pub fn add_member(&mut self, member: Member) {
        self.sources.push(member);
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

    /// From now on each heap's types are counted as soon as its file is read, for [`Self::early_types`].
    pub fn count_types_early(&self) {
        self.status.wants_types.set(true);
    }

    /// Shows `look` the types of the latest heap, if there is one yet.
    pub fn early_types<T>(&self, look: impl FnOnce(&EarlyTypes) -> T) -> Option<T> {
        self.status.types.borrow().as_ref().map(|(_, types)| self.budget.charge(|| look(types)))
    }

    /// Does a few milliseconds of work. Must not be called again after an error or `Done`.
    pub fn step(&mut self) -> Result<Progress<Rc<Trace>>> {
        let steps = self.steps.get_or_insert_with(|| {
            let load = Load::new(self.options.clone(), self.status.clone(), self.budget.clone());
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
    source_maps: SourceMaps,
    heaps: Heaps,
    study: Study,
    warnings: Warnings,
    /// While it is there, files are cleaned instead of read.
    scrubber: Option<Scrubber>,
    has_read_any: bool,
    passed_over: Vec<String>,
    empty_files: Vec<String>,
    /// Why a file in a folder or an archive was passed over, in case none is readable.
    refusal: Option<Error>,
}

impl Load {
    fn new(options: LoadOptions, status: Rc<Status>, budget: Budget) -> Self {
        Self { timeline: TimelineBuilder::with_layout(options.layout), options, status, budget, ..Self::default() }
    }

    async fn run(mut self, mut sources: Vec<Member>, pace: Pace) -> Result<Trace> {
        self.options.skips_wrong_files &= sources.len() > 1;
        let mut reading = pace.clone();
        if !matches!(self.options.privacy, Privacy::WithValues) {
            let only_cleans = matches!(self.options.privacy, Privacy::Scrub(_));
            let mut cleaning = Self::new(self.options.clone(), self.status.clone(), self.budget.clone());
            let share = if only_cleans { 1.0 } else { CLEANING_SHARE };
            cleaning.scrubber = Some(Scrubber::default());
            cleaning.read_all(sources, &pace.part(0.0, share)).await?;
            let Self { files, passed_over, warnings, budget, scrubber, .. } = cleaning;
            if only_cleans {
                return Ok(Trace { files, passed_over, warnings, budget, ..Trace::default() });
            }
            (sources, self.passed_over) = (scrubber.unwrap_or_default().cleaned, passed_over);
            (self.warnings, reading) = (warnings.of_wrappers(), pace.part(share, 1.0));
        }
        self.read_all(sources, &reading).await?;
        if matches!(self.options.privacy, Privacy::WithoutValues) {
            self.heaps.withhold_values(masking::mask_name);
        }
        self.status.is_indexing.set(true);
        pace.pause(0.0).await;
        Ok(self.index(&pace).await)
    }

    async fn read_all(&mut self, sources: Vec<Member>, pace: &Pace) -> Result<()> {
        let mut sizes: Vec<_> = sources.iter().map(Member::packed_size).collect();
        let mut done = 0.0;
        for (source, outer) in sources.into_iter().enumerate() {
            let bytes = outer.bytes().clone();
            self.wait_for(source, OPENING_BYTES, &pace.part(done, done)).await;
            // A download tells its size only once it has begun.
            sizes[source] = outer.packed_size().max(1);
            let from = done;
            done += (1.0 - done) * sizes[source] as f64 / sizes[source..].iter().sum::<u64>() as f64;
            let pace = pace.part(from, done);
            if source::is_read_whole(&*bytes).map_err(|error| in_file(&outer.name, error))? {
                self.wait_for(source, u64::MAX, &pace).await;
            }
            let (mut pending, mut listed) = (vec![(outer.clone(), pace)], 0);
            while let Some((member, pace)) = pending.pop() {
                match self.open(&member, source, &bytes, &pace).await {
                    Ok(inside) => {
                        self.has_read_any |= inside.is_empty();
                        listed += inside.len();
                        pending.extend(inside.into_iter().rev());
                    }
                    Err(error) => self.leave_out(&member, error)?,
                }
                if listed > MAX_ARCHIVE_FILES {
                    let message = format!("the archives in it hold more than {MAX_ARCHIVE_FILES} files");
                    return Err(in_file(&outer.name, Error::new(ErrorKind::Limit, message)));
                }
                let done = pending.last().map_or((&pace, 1.0), |(_, next)| (next, 0.0));
                self.status.wait(None, &mut self.timeline, done.0, done.1).await;
            }
        }
        self.report_empty_files();
        if !self.has_read_any {
            return Err(self.refusal.take().unwrap_or_else(|| Error::usage("no file was given")));
        }
        Ok(())
    }

    /// Pauses until the host has this much of a source, and keeps it.
    async fn wait_for(&mut self, source: usize, reach: u64, pace: &Pace) {
        let wanted = Wanted { source, bytes: 0..reach, revisits: true };
        self.status.wait(Some(wanted), &mut self.timeline, pace, 0.0).await;
    }

    /// Reads a recording, or gives the files in an archive.
    async fn open(
        &mut self,
        member: &Member,
        source: usize,
        bytes: &Rc<dyn ReadAt>,
        pace: &Pace,
    ) -> Result<Vec<(Member, Pace)>> {
        let mut input = Input::open(member, self.options.chunk_bytes)?;
        input.fill_by(SNIFFED_BYTES);
        let Some(archive) = Archive::recognise(input.window()) else {
            return self.read(member, input, source, bytes, pace.clone()).await.map(|()| Vec::new());
        };
        input.keep(&self.options.new_spool)?;
        let share = if input.is_spooled() { UNPACKING_SHARE } else { 0.0 };
        while input.is_spooled() && !input.at_end() {
            let wanted = input.wanted(bytes).map(|bytes| Wanted { source, bytes, revisits: member.is_archived() });
            self.status.wait(wanted, &mut self.timeline, pace, share * input.progress()).await;
            input.consume(input.window().len());
            input.fill();
        }
        input.check_spool()?;
        if !input.is_spooled() && !member.is_archived() {
            self.wait_for(source, u64::MAX, pace).await;
        }
        let listing = archive.members(member, input.stored());
        let (inside, damage) = listing.map_err(|error| input.take_failure().unwrap_or(error))?;
        if let Some(error) = input.take_failure().or(damage) {
            self.warnings.note(WarningKind::Truncated, &in_file(&member.name, error).message, None);
        }
        Ok(with_shares(inside, &pace.part(share, 1.0)))
    }

    async fn read(
        &mut self,
        member: &Member,
        mut input: Input,
        source: usize,
        bytes: &Rc<dyn ReadAt>,
        pace: Pace,
    ) -> Result<()> {
        let format = self.recognise(&member.name, &mut input)?;
        let file = self.files.len();
        self.files.push(FileInfo {
            name: member.name.clone(),
            source,
            format: format.name,
            modified_ms: member.modified_ms,
            ..FileInfo::default()
        });
        self.warnings.set_file(Some(file));
        self.timeline.begin_file(self.options.keep_from_ns);
        self.profile.begin_file(file);
        self.profile.keep_from_ns = self.options.keep_from_ns;
        let revisits = member.is_archived() || self.revisits(format) && !input.is_spooled();
        let when_read = pace.part(1.0, 1.0);
        let mut out = Recording {
            file,
            info: &mut self.files[file],
            timeline: &mut self.timeline,
            profile: &mut self.profile,
            source_maps: &self.source_maps,
            heaps: &mut self.heaps,
            study: &mut self.study,
            warnings: &mut self.warnings,
            time_unit: self.options.time_unit,
            pace,
            out_of_memory: false,
            budget_bytes: self.budget.bytes,
            origin: Origin { source, bytes, revisits },
            status: &self.status,
        };
        let outcome = match &mut self.scrubber {
            Some(scrubber) => Box::pin(scrubber.clean((member, format), &self.options, &mut input, &mut out)).await,
            None => (format.read)(&mut input, &mut out).await,
        };
        input.check_spool()?;
        if let Some(heap) = out.heaps.all().last().filter(|heap| heap.info.file == file) {
            out.show_types(heap, &when_read).await;
        }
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

    fn revisits(&self, format: &Format) -> bool {
        format.revisits || self.scrubber.is_some() && !scrubbing::READ_ONCE.contains(&format.name)
    }

    fn recognise(&self, name: &str, input: &mut Input) -> Result<&'static Format> {
        let start = input.window();
        if start.trim_ascii().is_empty() && input.at_end() {
            return Err(input.take_failure().unwrap_or_else(|| Error::new(ErrorKind::Empty, "the file is empty")));
        }
        if let Some(refusal) = foreign::refusal(start) {
            return Err(refusal);
        }
        let script = super::source_map::script_format(name, start).map(|format| (format, 0));
        let Some((format, preamble_bytes)) = script.or_else(|| super::recognise(start)) else {
            return Err(input.take_failure().unwrap_or_else(super::unknown_format));
        };
        input.deliver_sniffed_in_chunks();
        if self.revisits(format) {
            input.keep(&self.options.new_spool)?;
        }
        input.consume(preamble_bytes);
        Ok(format)
    }

    /// Folders and archives hold all sorts, so a file in one that cannot be read does not fail the load.
    fn leave_out(&mut self, member: &Member, error: Error) -> Result<()> {
        let error = in_file(&member.name, error);
        if error.kind == ErrorKind::Unreadable || !member.is_contained && !self.options.skips_wrong_files {
            return Err(error);
        }
        match error.kind {
            _ if !member.is_contained => {
                let cause = error.message.strip_suffix(foreign::WHAT_OPENS).unwrap_or(&error.message);
                let cause = format!("Left out: {}", cause.trim_end_matches([' ', '.']));
                self.warnings.note(WarningKind::Skipped, &cause, error.offset);
                self.passed_over.push(member.name.clone());
            }
            ErrorKind::UnknownFormat => self.passed_over.push(member.name.clone()),
            ErrorKind::Empty => self.empty_files.push(member.name.clone()),
            _ => self.warnings.note(WarningKind::Skipped, &format!("Left out: {}", error.message), error.offset),
        }
        // A damaged recording says more than the README beside it.
        if self.refusal.as_ref().is_none_or(|first| first.format.is_none() && !is_foreign(&error)) {
            self.refusal = Some(error);
        }
        Ok(())
    }

    /// An empty file that is named like the recordings beside it is one that was never written.
    fn report_empty_files(&mut self) {
        let ending = |name: &str| name.rsplit_once('.').map(|(_, ending)| ending.to_owned());
        let endings: Vec<_> = self.files.iter().filter_map(|file| ending(&file.name)).collect();
        for name in std::mem::take(&mut self.empty_files) {
            if ending(&name).is_some_and(|ending| endings.contains(&ending)) {
                self.warnings.note(WarningKind::Skipped, &format!("Left out: {name}: the file is empty"), None);
            } else {
                self.passed_over.push(name);
            }
        }
    }

    async fn index(mut self, pace: &Pace) -> Trace {
        let source_maps = std::mem::take(&mut self.source_maps);
        source_maps.rename_frames(&mut self.profile);
        let mut study = std::mem::take(&mut self.study);
        let Self { mut files, passed_over, mut timeline, profile, heaps, mut warnings, budget, options, .. } = self;
        let profile_share = if profile.bytes_to_finish() == 0 { 0.0 } else { PROFILE_SHARE };
        let mut profile = profile.finish(&mut timeline, &mut warnings, &pace.part(0.0, profile_share)).await;
        let pace = &pace.part(profile_share, 1.0);
        let (files_by_age, alignment) = align::place(&mut files, &timeline, options.align);
        let origins: Vec<_> = files.iter().map(|file| file.origin_ns.unwrap_or(0)).collect();
        profile.rebase(&origins);
        let share = if heaps.all().is_empty() { 1.0 } else { TIMELINE_SHARE };
        let mut timeline = timeline.finish(&origins, &mut warnings, &pace.part(0.0, share)).await;
        study.rebase(&timeline, &origins);
        let deriving = pace.part(share, share);
        let pages = chromium::derive(&mut timeline, &profile, &mut study, &files, &deriving).await;
        if pages.and(gpu::derive(&mut timeline, &mut study, &deriving).await).is_err() {
            let cause = "The memory budget is spent, so the tracks of web pages and GPUs were not worked out";
            warnings.note(WarningKind::MemoryLimit, cause, None);
        }
        chrome_json::find_frame_loops(&timeline, &mut study, &deriving).await;
        study.sort();
        let share = if timeline.is_empty() { 0.0 } else { share };
        // The page downloads the code for heaps when it is first called.
        let heaps = if heaps.is_empty() { heaps } else { heaps.index(&mut warnings, &pace.part(share, 1.0)).await };
        source_maps.report(&mut warnings);
        Trace {
            source_maps,
            files,
            files_by_age,
            passed_over,
            alignment,
            timeline,
            profile,
            heaps,
            study,
            warnings,
            budget,
        }
    }
}

/// Gives each file its part of the progress, by its size.
fn with_shares(members: Vec<Member>, pace: &Pace) -> Vec<(Member, Pace)> {
    let (total, mut done) = (members.iter().map(Member::packed_size).sum::<u64>().max(1) as f64, 0.0);
    let with_share = |member: Member| {
        let from = done;
        done += member.packed_size() as f64 / total;
        (member, pace.part(from, done))
    };
    members.into_iter().map(with_share).collect()
}

fn is_foreign(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::UnknownFormat | ErrorKind::Empty)
}

fn in_file(name: &str, error: Error) -> Error {
    Error { message: format!("{name}: {}", error.message), ..error }
}
