//! What the page or Node lends the core: files, room for unpacked bytes, and a clock.

use std::io;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use crate::import::NewCopy;
use crate::source::{NewSpool, ReadAt, Spool};

#[wasm_bindgen(typescript_custom_section)]
const HOST: &str = r#"
export interface HostBytes {
    size(): number;
    /** Fills some of `into` and answers how much; 0 means the end. */
    read(offset: number, into: Uint8Array): number;
}
export interface HostSpool extends HostBytes {
    /** `bytes` is only valid during the call. */
    append(bytes: Uint8Array): void;
}
export interface HostSpools {
    create(): HostSpool;
    /** With it, files are not read but cleaned, each into what this gives. */
    createCopy?(name: string, modifiedMs?: number): HostSpool;
}"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HostBytes")]
    pub type HostBytes;
    #[wasm_bindgen(method, js_name = size)]
    fn host_size(this: &HostBytes) -> f64;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn host_read(this: &HostBytes, offset: f64, into: &mut [u8]) -> Result<usize, js_sys::Error>;
    #[wasm_bindgen(method, catch, js_name = append)]
    fn host_append(this: &HostBytes, bytes: &[u8]) -> Result<(), js_sys::Error>;

    #[wasm_bindgen(typescript_type = "HostSpools")]
    #[derive(Clone)]
    pub type HostSpools;
    #[wasm_bindgen(method, getter, js_name = createCopy)]
    fn copier(this: &HostSpools) -> Option<js_sys::Function>;
    #[wasm_bindgen(method, catch, js_name = createCopy)]
    fn create_copy(this: &HostSpools, name: &str, modified_ms: Option<f64>) -> Result<HostBytes, js_sys::Error>;
    #[wasm_bindgen(method, catch)]
    fn create(this: &HostSpools) -> Result<HostBytes, js_sys::Error>;

    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: web_sys::Performance;
}

fn io_error(error: js_sys::Error) -> io::Error {
    io::Error::other(String::from(error.message()))
}

impl ReadAt for HostBytes {
    fn size(&self) -> u64 {
        self.host_size() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        self.host_read(offset as f64, into).map_err(io_error)
    }
}

impl Spool for HostBytes {
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        self.host_append(bytes).map_err(io_error)
    }
}

pub(super) fn spools(host: HostSpools) -> NewSpool {
    Rc::new(move || Ok(Rc::new(host.create().map_err(io_error)?)))
}

pub(super) fn copies(host: HostSpools) -> Option<NewCopy> {
    host.copier()?;
    Some(Rc::new(move |file| {
        Ok(Rc::new(host.create_copy(&file.name, file.modified_ms.map(|ms| ms as f64)).map_err(io_error)?))
    }))
}

pub(super) fn now_ms() -> f64 {
    PERFORMANCE.with(web_sys::Performance::now)
}
