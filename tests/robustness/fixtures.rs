//! Every recording in the repository, and how much work to spend on each.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::support::files_in;

/// Unless the run is thorough, a longer file is represented by its start.
const QUICK_BYTES: usize = 150_000;

pub struct Fixture {
    pub name: String,
    /// Unpacked.
    pub bytes: Vec<u8>,
    random: u64,
    failures: Vec<String>,
}

fn setting(name: &str) -> Option<usize> {
    std::env::var(name).ok().map(|value| value.parse().expect("a number"))
}

/// Runs `test` on each fixture, and fails at the end with every case that did.
pub fn for_each(test: impl Fn(&mut Fixture)) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = ["tests/fixtures", "www/examples"].map(|folder| files_in(&root.join(folder))).concat();
    assert!(paths.len() > 30);
    let mut failures = Vec::new();
    for path in paths {
        let mut bytes = Vec::new();
        let mut reader: Box<dyn Read> = Box::new(std::fs::File::open(&path).unwrap());
        if path.extension().is_some_and(|extension| extension == "gz") {
            reader = Box::new(flate2::read::MultiGzDecoder::new(reader));
        }
        reader.take(setting("THOROUGH").map_or(QUICK_BYTES as u64, |_| u64::MAX)).read_to_end(&mut bytes).unwrap();
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        let random = (setting("SEED").unwrap_or(0) + bytes.len()) as u64;
        let mut fixture = Fixture { name, bytes, random, failures: Vec::new() };
        test(&mut fixture);
        failures.append(&mut fixture.failures);
    }
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
}

impl Fixture {
    /// Fewer for a longer file.
    pub fn rounds(&self) -> usize {
        (setting("THOROUGH").unwrap_or(1) * 120_000 / (self.bytes.len() + 8000)).max(1)
    }

    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ (self.random >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    /// Notes a panic of `check` under the name of its case.
    pub fn case(&mut self, what: &str, check: impl FnOnce(&[u8])) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&self.bytes))) {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            self.failures.push(format!("{}, {what}: {:.160}", self.name, text.unwrap_or_default()));
        }
    }
}
