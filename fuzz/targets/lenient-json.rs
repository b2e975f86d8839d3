#![no_main]

use std::borrow::Cow;

use tideroot::import::codec::json::{Cursor, Stop};

// What the lenient reading gives is JSON, and does not depend on where the window ends.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let whole = Cursor::new(bytes).parse_value();
    if let Ok(Cow::Owned(json)) = &whole {
        assert!(matches!(Cursor::new(json).parse_value(), Ok(Cow::Borrowed(_))));
    }
    let early = Cursor { at_end: false, ..Cursor::new(&bytes[..bytes.len() / 2]) }.parse_value();
    assert!(early == Err(Stop::Cut) || early == whole);
});
