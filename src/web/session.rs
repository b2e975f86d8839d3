//! The exported API: load files in steps, then ask questions in steps.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::encoding;
use super::host::{self, HostBytes, HostSpools};
use crate::base::error::{Error, Result};
use crate::base::limits::DEFAULT_MEMORY_BYTES;
use crate::base::steps::Progress;
use crate::import::{LoadOptions, Loader, Privacy};
use crate::query::{self, Encoding, OpenTrace};
use crate::source::Member;
use crate::timeline::TimelineBuilder;
use crate::trace::{Align, TimeUnit};

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct LoadSettings {
    /// The memory budget: 3.5 GiB unless set, and never more.
    #[tsify(optional)]
    memory_bytes: Option<f64>,
    /// A file's `resumeAt` from an earlier summary: leaves out the events before it.
    #[tsify(optional)]
    resume_at: Option<String>,
    /// What the times in Chrome JSON count, if not microseconds.
    #[tsify(optional)]
    time_unit: Option<TimeUnit>,
    #[tsify(optional)]
    align: Option<Align>,
    /// Reads the files as their scrubbed copies would be, so that no answer holds the program's data.
    #[tsify(optional)]
    without_values: Option<bool>,
    /// Among several files, one that cannot be read is left out with a warning.
    #[tsify(optional)]
    skips_wrong_files: Option<bool>,
}

#[derive(Serialize, Tsify)]
struct WantedBytes {
    source: usize,
    from: f64,
    to: f64,
    revisits: bool,
}

enum State {
    Loading(Box<Loader>),
    Ready(Rc<OpenTrace>),
    Failed(Error),
}

/// The files that were opened together.
#[wasm_bindgen]
pub struct Session {
    state: State,
    progress: f64,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "LoadSettings")] settings: JsValue,
        spools: HostSpools,
    ) -> Result<Session> {
        let settings: LoadSettings = query::decode(&encoding::options(&settings)?)?;
        let resume_at = settings.resume_at.map(|text| text.parse()).transpose();
        let options = LoadOptions {
            memory_bytes: settings.memory_bytes.map_or(u64::MAX, |bytes| bytes as u64).min(DEFAULT_MEMORY_BYTES),
            keep_from_ns: resume_at.map_err(|_| Error::usage("the place to resume at is not a whole number"))?,
            time_unit: settings.time_unit,
            align: settings.align.unwrap_or_default(),
            skips_wrong_files: settings.skips_wrong_files == Some(true),
            privacy: match host::copies(spools.clone()) {
                Some(new_copy) => Privacy::Scrub(new_copy),
                None if settings.without_values == Some(true) => Privacy::WithoutValues,
                None => Privacy::WithValues,
            },
            new_spool: host::spools(spools),
            ..LoadOptions::default()
        };
        Ok(Self { state: State::Loading(Box::new(Loader::new(options))), progress: 0.0 })
    }

    /// All files are added before the first step.
    pub fn add(&mut self, name: String, bytes: HostBytes, in_folder: Option<bool>, modified_ms: Option<f64>) {
        if let State::Loading(loader) = &mut self.state {
            let mut member = Member::new(name, Rc::new(bytes));
            (member.is_contained, member.modified_ms) = (in_folder == Some(true), modified_ms.map(|ms| ms as i64));
            loader.add_member(member);
        }
    }

    /// The bytes that the next step may read.
    #[wasm_bindgen(unchecked_return_type = "WantedBytes | null")]
    pub fn wanted(&self) -> Result<JsValue> {
        let wanted = self.loader().and_then(Loader::wanted).map(|wanted| WantedBytes {
            source: wanted.source,
            from: wanted.bytes.start as f64,
            to: wanted.bytes.end as f64,
            revisits: wanted.revisits,
        });
        JsValue::encode(&wanted).map_err(Error::usage)
    }

    /// Loads for a few milliseconds. True once the trace is ready.
    pub fn step(&mut self) -> Result<bool> {
        if let State::Loading(loader) = &mut self.state {
            grow_memory_ahead();
            match loader.step() {
                Ok(Progress::Working(done)) => self.progress = done,
                Ok(Progress::Done(trace)) => self.state = State::Ready(OpenTrace::new(trace)),
                Err(error) => self.state = State::Failed(error),
            }
        }
        match &self.state {
            State::Loading(_) => Ok(false),
            State::Ready(_) => Ok(true),
            State::Failed(error) => Err(error.clone()),
        }
    }

    /// The share of reading, or of indexing, that is done.
    #[wasm_bindgen(getter)]
    pub fn progress(&self) -> f64 {
        self.progress
    }

    #[wasm_bindgen(getter)]
    pub fn indexing(&self) -> bool {
        self.loader().is_some_and(Loader::is_indexing)
    }

    /// Brings tracks that are still short into what `preview` sees. Whether there is anything to draw.
    #[wasm_bindgen(js_name = refreshPreview)]
    pub fn refresh_preview(&mut self) -> bool {
        self.loader().and_then(|loader| loader.preview(TimelineBuilder::refresh_preview)).unwrap_or(false)
    }

    /// Lets `preview` answer `types`, at the cost of one more pass over each heap.
    #[wasm_bindgen(js_name = countTypesEarly)]
    pub fn count_types_early(&self) {
        self.loader().into_iter().for_each(Loader::count_types_early);
    }

    /// The name of the file whose `types` a preview gives.
    #[wasm_bindgen(getter, js_name = typesOf)]
    pub fn types_of(&self) -> Option<String> {
        self.loader()?.early_types(|types| types.file_name.clone())
    }

    /// Answers at once from what has been read so far. `undefined` while an importer is busy, and when reading is over.
    pub fn preview(&self, command: &str, options: JsValue) -> Result<JsValue> {
        let options = encoding::options(&options)?;
        let answer = self.loader().and_then(|loader| match command {
            "types" => loader.early_types(|types| query::heap::preview_types(types, &options)),
            _ => loader.preview(|timeline| query::canvas::preview(timeline, command, &options)),
        });
        answer.unwrap_or(Ok(JsValue::UNDEFINED))
    }

    pub fn start(&self, command: &str, options: JsValue) -> Result<Job> {
        match &self.state {
            State::Ready(trace) => Ok(Job { job: trace.start(command, &encoding::options(&options)?)?, progress: 0.0 }),
            State::Loading(_) => Err(Error::usage("the trace is still loading")),
            State::Failed(error) => Err(error.clone()),
        }
    }

    fn loader(&self) -> Option<&Loader> {
        match &self.state {
            State::Loading(loader) => Some(loader),
            _ => None,
        }
    }
}

/// An answer under way. Freeing it cancels it.
#[wasm_bindgen]
pub struct Job {
    job: query::Job<JsValue>,
    progress: f64,
}

#[wasm_bindgen]
impl Job {
    /// Works for about this long. Gives the answer, or `undefined` if there is more to do.
    pub fn run(&mut self, milliseconds: f64) -> Result<JsValue> {
        let deadline = host::now_ms() + milliseconds;
        loop {
            match self.job.step() {
                Progress::Done(answer) => return answer,
                Progress::Working(done) => self.progress = done,
            }
            if host::now_ms() >= deadline {
                return Ok(JsValue::UNDEFINED);
            }
        }
    }

    #[wasm_bindgen(getter)]
    pub fn progress(&self) -> f64 {
        self.progress
    }
}

/// The allocator grows wasm memory 64 KiB at a time, and each time costs a collection of the JavaScript heap. What is
/// reserved and freed here serves many small allocations, and takes no real memory until it is used.
fn grow_memory_ahead() {
    for bytes in [4 << 20, 16 << 20] {
        let (mut room, pages) = (Vec::<u8>::new(), std::arch::wasm32::memory_size::<0>());
        _ = std::hint::black_box(&mut room).try_reserve_exact(bytes);
        if std::arch::wasm32::memory_size::<0>() == pages {
            break;
        }
    }
}
