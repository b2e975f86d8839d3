//! Requests, from the instants that share a `requestId`. An instant's own time is when the main thread got round to it.

use super::events::{Event, Kind};
use super::process::{Args, Process, millis};
use super::sheet::{Listing, POOR_COLOR, Shape, Sheet};
use super::shortened;
use crate::import::codec::json::Value;
use crate::import::common::keyed::Keyed;
use crate::study::page::Request;
use crate::timeline::TimeRange;

const CATEGORY: &str = "page.request";
const KEYS: [&str; 10] =
    ["url", "method", "type", "total (ms)", "waiting (ms)", "status", "bytes", "failed", "cached", "blocks rendering"];

/// Only the browser knows when a document was asked for: the renderer learns of it with the answer.
const ANNOUNCEMENT: &str = "ResourceWillSendRequest";

/// A `data:` URL is the whole resource.
const URL_CHARACTERS: usize = 2000;
const NAME_CHARACTERS: usize = 80;

const FIRST_ERROR_STATUS: i64 = 400;

#[derive(Default)]
struct Parts<'a> {
    announced_ns: Option<i64>,
    /// One more for each redirect.
    sends: Vec<&'a Event>,
    response: Option<&'a Event>,
    finish: Option<&'a Event>,
}

/// The last part of its path, or else its host.
fn short_name(url: &str) -> String {
    let path = url.split(['?', '#', ';']).next().unwrap_or_default();
    let name = if url.starts_with("data:") { path } else { path.rsplit('/').find(|it| !it.is_empty()).unwrap_or(url) };
    shortened(name, NAME_CHARACTERS)
}

async fn args_of(event: Option<&Event>, process: &Process<'_>) -> Args {
    process.args.read(event.map(|event| event.slice.args).unwrap_or_default()).await
}

pub async fn draw(process: &Process<'_>) -> Sheet {
    let mut requests = Keyed::<Parts>::default();
    for event in process.all_events.iter().filter(|event| event.kind == Kind::Request) {
        let name = process.name_of(event);
        if event.group != process.group && name != ANNOUNCEMENT {
            continue;
        }
        let args = process.args.read(event.slice.args).await;
        let parts = requests.get(&[], &[&args.data().get("requestId").text()], Parts::default);
        match name {
            ANNOUNCEMENT => _ = parts.announced_ns.get_or_insert(event.slice.start_ns),
            "ResourceSendRequest" => parts.sends.push(event),
            "ResourceReceiveResponse" => parts.response = Some(event),
            _ => parts.finish = Some(event),
        }
    }
    let mut sheet = Sheet::new("Requests", CATEGORY, Shape::FlatBelow);
    for parts in requests.items {
        // Without its start, a request has no address either.
        let Some(&send) = parts.sends.first() else { continue };
        let (sent, last_sent) =
            (args_of(Some(send), process).await, args_of(parts.sends.last().copied(), process).await);
        let (response, finish) = (args_of(parts.response, process).await, args_of(parts.finish, process).await);
        let [url, method, kind, priority, blocking] =
            sent.data().pick(["url", "requestMethod", "resourceType", "priority", "renderBlocking"]);
        let [status, mime, cached, timing] = response.data().pick(["statusCode", "mimeType", "fromCache", "timing"]);
        let [failed, bytes, finish_time] = finish.data().pick(["didFail", "encodedDataLength", "finishTime"]);

        let from = send.slice.start_ns.min(parts.announced_ns.unwrap_or(i64::MAX));
        // The network's own times count only where they are on the trace's clock.
        let sooner = |own_ns: Option<i64>, event: &Event| {
            own_ns.filter(|ns| (from..=event.slice.start_ns).contains(ns)).unwrap_or(event.slice.start_ns.max(from))
        };
        let to = parts.finish.map_or(process.extent.to, |event| sooner(process.time_ns(finish_time, 9), event));
        let [asked, headers] = timing.pick(["requestTime", "receiveHeadersEnd"]);
        let headers_ns = process.time_ns(asked, 9).zip(millis(headers)).map(|(at, after)| at.saturating_add(after));
        let waiting_ns = parts.response.map(|event| sooner(headers_ns, event).min(to) - from);
        let is_failed = failed.is_true() || status.integer() >= Some(FIRST_ERROR_STATUS);

        let row = sheet.add(&short_name(&url.text()), TimeRange { from, to });
        (row.color, row.unfinished) = (is_failed.then_some(POOR_COLOR), parts.finish.is_none());
        row.text(KEYS[0], &shortened(&url.text(), URL_CHARACTERS)).text(KEYS[1], &method.text());
        row.text(KEYS[2], &kind.text()).millis(KEYS[3], Some(to - from)).millis(KEYS[4], waiting_ns);
        row.count(KEYS[5], status.integer()).count(KEYS[6], bytes.integer().filter(|&bytes| bytes >= 0));
        row.flag(KEYS[7], is_failed).flag(KEYS[8], cached.is_true());
        row.flag(KEYS[9], matches!(&*blocking.text(), "blocking" | "in_body_parser_blocking"));
        row.text("priority", &priority.text()).text("content type", &mime.text());
        if parts.sends.len() > 1 {
            row.text("redirected to", &shortened(&last_sent.data().get("url").text(), URL_CHARACTERS));
        }
    }
    sheet
}

pub fn list(listing: &Listing) -> Vec<Request> {
    let text = |value: Value| value.text().into_owned();
    let rows = listing.of_category(CATEGORY).map(|listed| {
        let [url, method, kind, total, waiting, status, bytes, failed, cached, blocks] = listed.args.all().pick(KEYS);
        Request {
            slice: listed.slice,
            name: listed.name.to_owned(),
            url: text(url),
            method: text(method),
            r#type: text(kind),
            start_ns: listed.time.from,
            duration_ns: millis(total).unwrap_or(0),
            waiting_ns: millis(waiting),
            status: status.integer(),
            bytes: bytes.integer(),
            failed: failed.is_true(),
            unfinished: listed.unfinished,
            cached: cached.is_true(),
            blocks_rendering: blocks.is_true(),
        }
    });
    rows.collect()
}
