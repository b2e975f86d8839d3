//! One process of a trace: hands each event to the reader of its provider.

use super::bulk::BulkEvents;
use super::clr::Clr;
use super::event::Event;
use super::event_source::EventSources;
use super::metadata::Provider;
use super::mono_provider::{ADVICE, MonoProvider};
use super::universal::{SharedSymbols, Universal};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::process::Process;
use crate::import::dotnet::samples::State;
use crate::timeline::TimelineBuilder;

const NO_RUNDOWN: &str = "Frames are shown by address: the rundown that names them is written when recording stops, and \
    this trace has none. Let the recorder stop before the process does: dotnet-trace collect -p PID --duration 00:00:00:30";

const RUNDOWN_METHOD: u32 = 144;
const PROCESS_INFO: u32 = 1;

/// The payload of a sample whose thread was outside managed code.
const EXTERNAL: u32 = 1;

pub struct Runtime {
    pub process: Process,
    clr: Clr,
    bulk: BulkEvents,
    provider: MonoProvider,
    sources: EventSources,
    universal: Universal,
    has_rundown: bool,
    has_command_line: bool,
}

impl Runtime {
    pub fn new(process_id: u64, timeline: &mut TimelineBuilder) -> Self {
        let mut process = Process::new(process_id, timeline);
        // On Linux and Android the first thread has the id of its process.
        let main = process.threads.current(process_id, timeline);
        process.threads.rename(main, "Main", timeline);
        Self {
            process,
            clr: Clr::default(),
            bulk: BulkEvents::default(),
            provider: MonoProvider::default(),
            sources: EventSources::default(),
            universal: Universal::default(),
            has_rundown: false,
            has_command_line: false,
        }
    }

    /// `None` if the payload is too short. Later versions of an event only append to it.
    pub fn read(&mut self, mut event: Event, shared: &mut SharedSymbols, out: &mut Recording) -> Option<()> {
        let process = &mut self.process;
        match (event.metadata.provider, event.metadata.event_id) {
            (Provider::Runtime, _) => {
                self.bulk.read(&mut event, out)?;
                self.clr.read(event, process, out)?;
            }
            (Provider::Rundown, RUNDOWN_METHOD) => {
                let (method, name) = Clr::read_method(&mut event, process)?;
                // Mono's profiler uses the same ids, and has the better names where it has any.
                if self.provider.mono.symbols.lacks_name(method) {
                    self.provider.mono.symbols.name_method(method, &name, out.timeline);
                }
                self.has_rundown = true;
            }
            (Provider::Sampler, _) => {
                let stack = process.code.stack(event.stack, out.profile);
                let state = if event.payload.u32_le() == Some(EXTERNAL) { State::External } else { State::Managed };
                process.samples.add(event.thread_id, event.time_ns, stack, state);
            }
            (Provider::EventPipe, PROCESS_INFO) if !self.has_command_line => {
                let command_line = event.payload.utf16()?;
                process.name(program(&command_line), out.timeline);
                out.info.facts.push(("Command line".to_owned(), command_line));
                for name in ["System", "Architecture"] {
                    out.info.facts.extend(event.payload.utf16().map(|value| (name.to_owned(), value)));
                }
                self.has_command_line = true;
            }
            (Provider::MonoProfiler, _) => self.provider.read(event, process, out)?,
            (Provider::Universal, _) => self.universal.read(event, process, shared, out)?,
            (Provider::EventSource, _) => self.sources.read(event, process, out.timeline),
            (Provider::Rundown | Provider::EventPipe | Provider::Undescribed, _) => {}
        }
        Some(())
    }

    /// Says that events of a thread are missing between the two times.
    pub fn lose_events(&mut self, thread_id: u64, since_ns: i64, until_ns: i64, timeline: &mut TimelineBuilder) {
        self.bulk.lose_events(thread_id);
        self.clr.lose_events(thread_id);
        let thread = self.process.threads.current(thread_id, timeline);
        [since_ns, until_ns].into_iter().for_each(|time_ns| self.provider.mono.lose_records(Some(thread), time_ns));
    }

    pub fn has_heap(&self) -> bool {
        self.bulk.has_heap() || self.provider.mono.shots.has_any()
    }

    pub async fn finish(mut self, is_cut: bool, shared: &SharedSymbols, out: &mut Recording<'_>) {
        let process = &mut self.process;
        self.clr.collections.finish(process, out.timeline);
        // Machine-wide samples have symbols of their own, and no rundown.
        let lacks_rundown = !self.has_rundown && !self.universal.has_samples;
        process.finish(&self.universal.into_namer(shared), out).await;
        self.provider.mono.finish(process, &ADVICE, out).await;
        process.finish_allocations(out).await;
        self.bulk.finish(is_cut, out).await;
        if process.code.has_unnamed_frames && lacks_rundown {
            out.warnings.note(WarningKind::NotRecorded, NO_RUNDOWN, None);
        }
    }
}

/// The first word of a command line that is not the `dotnet` host.
fn program(command_line: &str) -> &str {
    let parts = command_line.split('"').enumerate();
    let mut words = parts.flat_map(|(index, part)| part.split(move |char| char == ' ' && index % 2 == 0));
    let is_host = |word: &str| word.trim_end_matches(".exe").ends_with("dotnet") || word == "exec";
    words.find(|word| !word.is_empty() && !is_host(word)).unwrap_or("dotnet")
}
