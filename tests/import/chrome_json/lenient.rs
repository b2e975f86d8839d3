//! Events that a recorder wrote with `printf`.

use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::import::codec::json::{Cursor, Stop};

use crate::slices_as_text::{arguments, open, slices, warnings};
use crate::support::seeded;

/// A value as a careless recorder prints it, and what it meant.
fn printed() -> impl Strategy<Value = (String, Value)> {
    let pieces = ["a", " ", "é", r"\dir", r"\dir\new", r#"["k"]"#, r#"f("x", "y")"#, r#"{"k": "v", "n": 1}"#, r#"5" "#];
    let text = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..4).prop_map(|pieces| pieces.join("-"));
    let is_plain = |text: &String| text.matches("5\"").count() == 0 || !text.contains('{');
    prop_oneof![
        text.prop_filter("an odd quote hides where pasted JSON ends", is_plain)
            .prop_map(|text| (format!("\"{text}\""), json!(text))),
        Just((r#""C:\out\""#.to_owned(), json!(r"C:\out\"))),
        (-999..999, 1..8).prop_map(|(whole, eighths)| {
            let number = f64::from(whole) + f64::from(eighths) / 8.0;
            (number.to_string().replace('.', ","), json!(number))
        }),
        (0..99u32).prop_map(|number| (format!("[{number},{number}]"), json!([number, number]))),
        Just((String::new(), Value::Null)),
        Just(("True".to_owned(), json!(true))),
        Just(("-nan(ind)".to_owned(), json!("-nan(ind)"))),
    ]
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn what_was_printed_is_read_as_it_was_meant(values in prop::collection::vec(printed(), 1..5), gap in "( |\n )?") {
        let members: Vec<_> = (0..).zip(&values).map(|(key, value)| format!(r#""k{key}": {}"#, value.0)).collect();
        let object = format!("{{{}}}", members.join(&format!(",{gap}")));
        let text = format!(r#"{object},{gap}{{"next": "one"}}"#);
        let mut cursor = Cursor::new(text.as_bytes());
        let read = cursor.value().unwrap();
        let meant = Value::from_iter((0..).zip(values).map(|(key, value)| (format!("k{key}"), value.1)));
        prop_assert_eq!((serde_json::from_slice::<Value>(&read).unwrap(), cursor.at), (meant, object.len()));
        for length in 0..text.len() {
            let early = Cursor { at_end: false, ..Cursor::new(&text.as_bytes()[..length]) }.value();
            prop_assert!(early == Err(Stop::Cut) || early.as_ref() == Ok(&read), "{}", &text.escape_debug());
        }
    }
}

#[test]
fn times_are_read_in_any_locale() {
    for (start, length) in [("1234567,5", "1234"), ("1,234,567.5", "1,234"), ("1.234.567,5", "1.234")] {
        let trace = open(format!(r#"[{{"ph":"i","ts":1234567}},{{"ph":"X","name":"a","ts":{start},"dur":{length}}}]"#));
        assert_eq!((&*slices(&trace)[1], warnings(&trace)), ("Thread 0: a 0.5-1234.5", vec![]));
    }
}

#[test]
fn one_bare_backslash_shows_that_no_name_is_escaped() {
    let names = |second| {
        slices(&open(format!(r#"[{{"ph":"i","name":"a\nn\f.py","ts":1}},{{"ph":"i","name":"{second}","ts":2}}]"#)))
    };
    assert_eq!(names(r"a\lib.py"), [r"Thread 0: a\nn\f.py 0-0", r"Thread 0: a\lib.py 1-1"]);
    assert_eq!(names(r"a\\lib.py"), ["Thread 0: a\nn\u{c}.py 0-0", r"Thread 0: a\lib.py 1-1"]);
}

#[test]
fn a_slice_is_never_lost_to_its_arguments() {
    let too_deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(300), "]".repeat(300));
    for args in
        ["{'a': {1, 2}, 'b': 3}", r#"{"a":[1,{"b"}}"#, r#"{"a": <obj "x">, "b": {}}"#, "{\"a\":\"x\"y\nz\"}", &too_deep]
    {
        let first = format!(r#"{{"args":{args},"ph":"X","name":"a","ts":1,"dur":5,"tid":7}}"#);
        let last = format!(r#"{{"ph":"X","name":"b","ts":11,"dur":5,"tid":7,"args":{args}}}"#);
        let trace = open(format!("{{\"traceEvents\":[{first},\n{last}]}}"));
        assert_eq!(slices(&trace), ["Thread 7: a 0-5", "Thread 7: b 10-15"], "{args}");
        assert_eq!((arguments(&trace), warnings(&trace)), (vec![json!({ "text": args }).to_string(); 2], vec![]));
    }
}
