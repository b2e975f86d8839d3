//! Rust and C++ names as programmers write them.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

use crate::base::limits::MAX_NAME_BYTES;

/// Fails once it is full: a short mangled name can stand for an enormous one.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Without Rust's hashes and C++'s parameters, so that copies and overloads of a function are one. `None` for a name
/// that is not mangled.
pub(super) fn demangled(name: &str) -> Option<String> {
    // macOS adds an underscore.
    if !["_Z", "_R", "__Z", "__R"].iter().any(|prefix| name.starts_with(prefix)) {
        return None;
    }
    let mut text = Bounded(String::new());
    let written = match rustc_demangle::try_demangle(name) {
        Ok(rust) => write!(text, "{rust:#}"),
        Err(_) => {
            Symbol::new(name).ok()?.structured_demangle(&mut text, &DemangleOptions::new().no_params().no_return_type())
        }
    };
    (written.is_ok() || text.0.len() > MAX_NAME_BYTES).then_some(text.0)
}

#[cfg(test)]
mod tests {
    use super::demangled;

    #[test]
    fn both_languages_lose_what_splits_a_function() {
        for (mangled, name) in [
            ("_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place"),
            ("_RNvCs1234_4shop5price", "shop::price"),
            ("_ZN4shop4Cart3addEi", "shop::Cart::add"),
            ("__ZN4shop4Cart3addEPKc", "shop::Cart::add"),
            ("_Z7largestIiET_S0_S0_", "largest<int>"),
        ] {
            assert_eq!(demangled(mangled).as_deref(), Some(name));
        }
        assert_eq!(["main", "_Zebra", "_Render", "Run"].map(demangled), [None, None, None, None]);
    }
}
