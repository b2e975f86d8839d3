//! Every question that a trace answers, asked again with one absurd option.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::base::memory::peak_bytes;
use tideroot::query::{canvas, heap, page, profile, system, tables, timeline, why};
use tideroot::trace::Trace;

use crate::questions::{Answer, ask_everything};
use crate::support::{fixture, open_all};

fn numbers() -> Vec<Value> {
    vec![json!(0), json!(-1), json!(77), json!(u32::MAX), json!(u64::MAX), json!(i64::MIN), json!(1e300)]
}

/// Options that the ordinary questions leave out. A command is given those that it has.
fn added_options() -> Vec<Value> {
    let (most, long) = (u64::MAX, "😀".repeat(5000));
    let names = "fromNs toNs offset limit file heap base baseFile atNs minNs maxNs under node group maxTracks key holder thread";
    let mut options: Vec<_> =
        names.split(' ').flat_map(|name| numbers().into_iter().map(move |n| json!({ name: n }))).collect();
    options.extend([
        json!({ "fromNs": 1e300, "toNs": -1e300 }),
        json!({ "fromNs": -1e300, "toNs": 1e300, "pixels": u32::MAX }),
        json!({ "fromNs": 5, "toNs": 5 }),
        json!({ "offset": most, "limit": most }),
        json!({ "offset": 1, "limit": most, "order": "latest" }),
        json!({ "tracks": [u32::MAX, 0, 0], "collapsed": [most, 0], "zoom": [u32::MAX, 0] }),
        json!({ "name": long, "filter": long, "focus": [long, ""], "ignoreFields": [long, ""] }),
        json!({ "sort": "" }),
        json!({ "ignoreObjects": ["0xffffffffffffffff"] }),
    ]);
    options.extend([[most; 3], [0, most, 0], [0, 0, most], [1, 0, 77]].map(|cursor| json!({ "cursor": cursor })));
    options
        .extend(["(", "(a*)*b", "a{1000}{1000}", &"(".repeat(9999)].map(|text| json!({ "text": text, "regex": true })));
    for index in [0, 77, most] {
        let selections = ["group", "around", "flagged", "root"].map(|kind| json!({ kind: index })).into_iter();
        let selections =
            selections.chain([json!({ "referenceRow": [0, index] }), json!({ "referenceRow": [index, 0] })]);
        options.extend(selections.map(|select| json!({ "select": select, "of": { "select": select } })));
    }
    options
}

/// `value` with one of its leaves replaced, in every way.
fn with_one_change(value: &Value) -> Vec<Value> {
    let replacing = |key: &dyn Fn(&mut Value) -> &mut Value, old: &Value| -> Vec<Value> {
        let replaced = |new| {
            let mut changed = value.clone();
            *key(&mut changed) = new;
            changed
        };
        with_one_change(old).into_iter().map(replaced).collect()
    };
    match value {
        Value::Number(_) => numbers(),
        Value::String(_) => ["", "0x", "@0", "0xffffffffffffffffff", "é"].map(Value::from).into(),
        Value::Array(items) => items.first().map_or_else(Vec::new, |first| replacing(&|list| &mut list[0], first)),
        Value::Object(members) => members.iter().flat_map(|(key, old)| replacing(&|map| &mut map[key], old)).collect(),
        _ => Vec::new(),
    }
}

fn refuses(trace: &Rc<Trace>, asked: &Answer, option: &str) -> bool {
    let mut options = asked.options.clone();
    options[option] = Value::Null;
    let answer = tideroot::query::ask(trace, asked.command, options);
    answer.is_err_and(|error| error.message.contains(&format!("unknown option `{option}`")))
}

#[test]
fn absurd_options_are_answered_or_refused() {
    let first = ["chrome/every-phase.json", "jvm/synthetic.hprof"].map(fixture);
    let second = ["chrome/every-phase.json", "dotnet/synthetic-server.mlpd", "stacks/bakery.folded"].map(fixture);
    let third = ["chrome/shop.json", "ftrace/atrace.txt"].map(fixture);
    let (mut commands, mut failures) = (HashSet::new(), Vec::new());
    for files in [&first[..], &second, &third] {
        let (trace, mut met) = (open_all(&files.iter().map(Vec::as_slice).collect::<Vec<_>>()), HashSet::new());
        for asked in ask_everything(&trace).into_iter().rev().filter(|asked| met.insert(asked.command)) {
            commands.insert(asked.command);
            assert!(refuses(&trace, &asked, "from"), "{} passes over an unknown option", asked.command);
            let mut has_option = HashMap::new();
            let with = |added: Value| {
                let mut options = asked.options.clone();
                for (name, value) in added.as_object().unwrap() {
                    if *has_option.entry(name.clone()).or_insert_with(|| !refuses(&trace, &asked, name)) {
                        options[name] = value.clone();
                    }
                }
                options
            };
            for options in with_one_change(&asked.options)
                .into_iter()
                .chain(added_options().into_iter().map(with).filter(|new| *new != asked.options))
            {
                let ask = || peak_bytes(|| tideroot::query::ask(&trace, asked.command, options.clone())).1;
                if !catch_unwind(AssertUnwindSafe(ask)).is_ok_and(|peak| peak < 32 << 20) {
                    failures.push(format!("{} {:.200}", asked.command, options.to_string()));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    // A new command needs a line in `questions.rs`.
    let of_time =
        [canvas::DECLARATION, timeline::DECLARATION, why::DECLARATION, system::DECLARATION, page::DECLARATION];
    for declaration in of_time.into_iter().chain([heap::DECLARATION, profile::DECLARATION, tables::DECLARATION]) {
        for (name, _) in declaration.lines().filter_map(|line| line.trim().split_once(": { options")) {
            assert!(commands.remove(name), "{name} is not asked");
        }
    }
    assert_eq!(commands, HashSet::from(["check", "summary"]));
}
