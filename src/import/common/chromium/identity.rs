//! Which processes show pages. The busiest renderer is often the browser's own interface, so activity cannot tell.

use std::collections::BTreeMap;

use super::events::{Event, Kind};
use super::process::PacedArgs;
use crate::base::sort;
use crate::base::steps::Pace;
use crate::import::codec::json::Value;
use crate::timeline::{Timeline, TrackGroupId, TrackId, TrackKind};

pub const MAIN_THREAD: &str = "CrRendererMain";

/// Each is looked at on its own, which costs a pass over the tracks.
const MAX_PAGES: usize = 64;

const BROWSER_SCHEMES: [&str; 6] =
    ["chrome:", "chrome-extension:", "chrome-untrusted:", "chrome-search:", "devtools:", "edge:"];

/// The likeliest to be the page under study comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// The browser says that the recording is of it.
    Recorded,
    /// It loaded a page, perhaps in another tab.
    Loaded,
    /// It is recorded, but shows nothing that has an address.
    Blank,
    /// It shows a frame from another site.
    Embedded,
}

pub struct Shown {
    pub process: TrackGroupId,
    pub url: String,
    claim: Claim,
}

fn is_blank(url: &str) -> bool {
    url.is_empty() || url.starts_with("about:")
}

fn is_of_the_web(url: &str) -> bool {
    !is_blank(url) && !BROWSER_SCHEMES.iter().any(|scheme| url.starts_with(scheme))
}

/// Whether the `data` of an event is of a tab's top frame. Older releases say less.
pub fn is_top_frame(data: Value) -> bool {
    let [outermost, main, loading_main, primary, parent] =
        data.pick(["isOutermostMainFrame", "isMainFrame", "isLoadingMainFrame", "isInPrimaryMainFrame", "parent"]);
    let flag = outermost.or(main).or(loading_main);
    (if flag.is_absent() { parent.is_absent() } else { flag.is_true() }) && (primary.is_absent() || primary.is_true())
}

/// Its name may have had its id added.
pub fn main_thread(timeline: &Timeline, process: TrackGroupId) -> Option<TrackId> {
    let threads = timeline.tracks().filter(|(_, track)| {
        let name = || timeline.names.get(track.name).trim_end_matches(|letter: char| !letter.is_alphabetic());
        track.group == process && track.kind == TrackKind::Thread && !track.is_empty() && name() == MAIN_THREAD
    });
    threads.max_by_key(|(id, _)| size(timeline, *id)).map(|(id, _)| id)
}

fn size(timeline: &Timeline, track: TrackId) -> i64 {
    timeline.track(track).map_or(0, |track| track.lanes().iter().map(|lane| i64::from(lane.count())).sum())
}

/// The one under study first. `events` are those of the file.
pub async fn pages(
    timeline: &Timeline,
    file: usize,
    events: &[Event],
    saved: &BTreeMap<TrackGroupId, Option<String>>,
    pace: &Pace,
) -> Vec<Shown> {
    let mut pages: Vec<_> = (saved.iter().filter(|saved| timeline.group(*saved.0).file == file))
        .filter_map(|(process, url)| Some(Shown { process: *process, url: url.clone()?, claim: Claim::Recorded }))
        .take(MAX_PAGES)
        .collect();
    if !pages.is_empty() {
        sort::by_numbers(&mut pages, |page| timeline.group(page.process).order.into());
        return pages;
    }
    // Among claims of one rank, the latest names the page.
    let mut note = |process: TrackGroupId, url: &str, claim: Claim| {
        let shown = Shown { process, url: url.to_owned(), claim };
        match pages.iter().position(|page| page.process == process) {
            Some(known) if claim <= pages[known].claim => pages[known] = shown,
            None if pages.len() < MAX_PAGES => pages.push(shown),
            _ => {}
        }
    };
    let by_pid = |pid: Value| {
        let pid = pid.integer()?;
        let index = timeline.groups.iter().position(|group| group.file == file && group.pid == Some(pid))?;
        Some(TrackGroupId(index as u32))
    };
    let mut telling: Vec<_> = (events.iter())
        .filter(|event| matches!(event.kind, Kind::FrameTree | Kind::CommitLoad | Kind::NavigationStart))
        .collect();
    sort::by_numbers(&mut telling, |event| (event.slice.start_ns, 0));
    // A frame can be committed before its process has an id.
    let (reader, mut awaited) = (PacedArgs::new(timeline, pace), None);
    for event in telling {
        let args = reader.read(event.slice.args).await;
        let listed = args.data().get("frames");
        for frame in listed.elements().chain(listed.is_absent().then(|| args.data())) {
            let [url, loader_url, pid, id] = frame.pick(["url", "documentLoaderURL", "processId", "frame"]);
            let (url, is_top) = (url.or(loader_url).text(), is_top_frame(frame));
            let claim = match event.kind {
                Kind::FrameTree if is_top && is_blank(&url) => Claim::Blank,
                Kind::FrameTree if is_top => Claim::Recorded,
                Kind::FrameTree if is_of_the_web(&url) => Claim::Embedded,
                _ if is_top && is_of_the_web(&url) => Claim::Loaded,
                _ => continue,
            };
            match if event.kind == Kind::FrameTree { by_pid(pid) } else { Some(event.group) } {
                Some(process) if !url.is_empty() => note(process, &url, claim),
                Some(process) => match awaited.take_if(|(frame, _): &mut (String, String)| *frame == id.text()) {
                    Some((_, url)) => note(process, &url, Claim::Recorded),
                    None if !listed.is_absent() => note(process, "about:blank", claim),
                    None => {}
                },
                None if claim == Claim::Recorded => awaited = Some((id.text().into_owned(), url.into_owned())),
                None => {}
            }
        }
    }
    pages.retain(|page| main_thread(timeline, page.process).is_some());
    // A recording of a load begins on a blank page, often in a process that is then given up.
    if pages.iter().any(|page| page.claim < Claim::Blank) {
        pages.retain(|page| page.claim != Claim::Blank);
    }
    let busy = |page: &Shown| main_thread(timeline, page.process).map_or(0, |thread| size(timeline, thread));
    let mut ranked: Vec<_> = pages.into_iter().map(|page| ((page.claim as i64, -busy(&page)), page)).collect();
    sort::by_numbers(&mut ranked, |page| page.0);
    ranked.into_iter().map(|page| page.1).collect()
}
