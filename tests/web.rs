//! The exported API, as JavaScript meets it. Runs in a browser under `wasm-pack test`.
#![cfg(target_arch = "wasm32")]

use js_sys::{Function, JSON, Reflect, Uint8Array};
use serde_json::{Value, json};
use tideroot::web::Session;
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

const GAME: &[u8] = br#"[{"ph": "X", "name": "Physics", "pid": 1, "tid": 1, "ts": 1000, "dur": 4000},
                         {"ph": "X", "name": "Frame", "pid": 1, "tid": 1, "ts": 0, "dur": 16000}]"#;

/// A file that gives at most 1,000 bytes at a time, and can grow as a spool.
const HOST_FILE: &str = "const bytes = [...initial];
    return {
        size: () => bytes.length,
        append: (more) => more.forEach((byte) => bytes.push(byte)),
        read(offset, into) {
            const part = bytes.slice(offset, offset + Math.min(into.length, 1000));
            into.set(part);
            return part.length;
        },
    };";

fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap()
}

fn from_js(value: &JsValue) -> Value {
    serde_json::from_str(&String::from(JSON::stringify(value).unwrap())).unwrap()
}

fn session_with(bytes: &[u8]) -> Session {
    let new_file = Function::new_with_args("initial = []", HOST_FILE);
    let spools = js_sys::Object::new();
    Reflect::set(&spools, &"create".into(), &new_file).unwrap();
    let mut session = Session::new(to_js(&json!({})), spools.unchecked_into()).unwrap();
    let file = new_file.call1(&JsValue::NULL, &Uint8Array::from(bytes)).unwrap();
    session.add("file".into(), file.unchecked_into(), None, None);
    session
}

fn load(bytes: &[u8]) -> Result<Session, JsValue> {
    let mut session = session_with(bytes);
    while !session.step()? {}
    Ok(session)
}

fn ask(session: &Session, command: &str, options: Value) -> JsValue {
    let mut job = session.start(command, to_js(&options)).unwrap();
    std::iter::repeat_with(|| job.run(1.0).unwrap()).find(|answer| !answer.is_undefined()).unwrap()
}

#[wasm_bindgen_test]
fn a_json_trace_is_imported() {
    let stats = from_js(&ask(&load(GAME).unwrap(), "stats", json!({ "name": "Frame" })));
    assert_eq!(stats["rows"][0]["selfNs"], 12_000_000);
}

#[wasm_bindgen_test]
fn a_view_is_typed_arrays() {
    let session = load(GAME).unwrap();
    let track = from_js(&ask(&session, "slices", json!({})))["rows"][0]["trackId"].clone();
    let bands = json!([{ "track": track, "firstRow": 0, "rows": 2 }]);
    let view = ask(&session, "view", json!({ "fromNs": 0, "toNs": 16e6, "pixels": 1600, "bands": bands }));
    let blocks = Reflect::get(&view, &"blocks".into()).unwrap();
    let counts: js_sys::Uint32Array = Reflect::get(&blocks, &"counts".into()).unwrap().dyn_into().unwrap();
    assert_eq!(counts.to_vec(), [1, 1]);
}

#[wasm_bindgen_test]
fn a_chain_leads_from_its_named_root() {
    let session = load(include_bytes!("../www/examples/mono-leaks-calls.mlpd.gz")).unwrap();
    let chain = from_js(&ask(&session, "chain", json!({ "type": "Leaks.StaticLeak" })));
    assert_eq!(chain["root"]["label"], "static of Leaks.Registry");
    assert_eq!(chain["steps"].as_array().unwrap().last().unwrap()["type"], "Leaks.StaticLeak");
}

#[wasm_bindgen_test]
fn a_compressed_dump_is_read_twice_through_the_hosts_spool() {
    let session = load(include_bytes!("fixtures/jvm/art-handmade.hprof.gz")).unwrap();
    let summary = from_js(&ask(&session, "summary", json!({})));
    assert_eq!(summary["files"][0]["format"], "hprof");
    assert!(summary["heaps"][0]["references"].as_u64().unwrap() > 0);
}

#[wasm_bindgen_test]
fn slices_can_be_seen_before_loading_ends() {
    let mut session = session_with(GAME);
    while !session.refresh_preview() {
        assert!(!session.step().unwrap());
    }
    assert_eq!(from_js(&session.preview("tracks", to_js(&json!({}))).unwrap())["durationNs"], 16_000_000);
}

#[wasm_bindgen_test]
fn errors_cross_with_their_kind() {
    assert_eq!(from_js(&load(b"a shopping list").err().unwrap())["kind"], "unknown-format");
    let mut job = load(GAME).unwrap().start("stats", to_js(&json!({ "limit": "many" }))).unwrap();
    let refusal = job.run(1.0).err().unwrap();
    assert_eq!(from_js(&refusal.into())["kind"], "usage");
}
