//! The wasm boundary: the only code that knows JavaScript.

mod encoding;
mod host;
mod session;

pub use host::{HostBytes, HostSpools};
pub use session::{Job, Session};
use wasm_bindgen::prelude::*;

use crate::query;

#[wasm_bindgen(start)]
fn report_panics() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(typescript_custom_section)]
const GENERAL_COMMANDS: &str = query::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const TIMELINE_COMMANDS: &str = query::timeline::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const PROFILE_COMMANDS: &str = query::profile::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const HEAP_COMMANDS: &str = query::heap::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const CANVAS_COMMANDS: &str = query::canvas::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const WHY_COMMANDS: &str = query::why::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const SYSTEM_COMMANDS: &str = query::system::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const PAGE_COMMANDS: &str = query::page::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const TABLE_COMMANDS: &str = query::tables::DECLARATION;
#[wasm_bindgen(typescript_custom_section)]
const COMMANDS: &str = "type Option<T> = T | null;
type Vec<T> = T[];
export interface Commands extends GeneralCommands, TimelineCommands, ProfileCommands, HeapCommands, CanvasCommands,
    WhyCommands, SystemCommands, PageCommands, TableCommands {}";
