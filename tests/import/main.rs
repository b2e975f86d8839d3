//! A module for each family of formats.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

mod chrome_json;
mod dotnet;
mod firefox;
mod jvm;
mod perfetto;
mod recognition;
mod slices_as_text;
mod source_map;
mod speedscope;
mod stacks;
mod tracks_as_text;
mod unreal;
mod v8;
mod varint;
mod workloads;
