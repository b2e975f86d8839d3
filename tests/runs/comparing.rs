//! `diff` and `check` on some runs against others.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::error::ErrorKind;
use tideroot::trace::Trace;

use crate::support::{ask, open_all};

/// Each run is nine requests of 100 µs and a `parse` of the given length; the first also compiles for a long time.
/// A run of length 0 has no requests.
fn runs(parse_us: &[u64]) -> Rc<Trace> {
    let run = |(run, &parse): (usize, &u64)| {
        let slice = |name: String, ts: u64, dur: u64| json!({ "ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": dur });
        let mut events = vec![slice("start".into(), 0, 10), slice("compile".into(), 101_000, 5000 * (run as u64 + 1))];
        for request in (1..10).filter(|_| parse > 0) {
            let length = if request == 1 { 90_000 } else { 100 + parse };
            events.push(slice(format!("request {}", 10 * run as u64 + request), request * 100_000, length));
            events.push(slice("parse".into(), request * 100_000 + 1, parse));
        }
        Value::from(events).to_string().into_bytes()
    };
    let files: Vec<_> = parse_us.iter().enumerate().map(run).collect();
    open_all(&Vec::from_iter(files.iter().map(Vec::as_slice)))
}

fn check(trace: &Rc<Trace>, before: usize, mut options: Value) -> tideroot::error::Result<Value> {
    options["before"] = (0..before).collect();
    tideroot::query::ask(trace, "check", options)
}

fn budget(percent: f64) -> Value {
    json!({ "maxRegression": [format!("request *={percent}%")] })
}

#[test]
fn a_regression_must_pass_both_the_limit_and_the_noise_and_its_cause_is_what_moved_the_median() {
    let trace = runs(&[90, 100, 100, 110, 150, 160, 160, 900]);
    let failed = check(&trace, 4, budget(10.0)).unwrap()["checks"][0].take();
    assert_eq!((&failed["passed"], &failed["actual"], &failed["limit"]), (&json!(false), &json!(30.0), &json!(10.0)));
    let found = &failed["regression"];
    assert_eq!([&found["beforeNs"], &found["afterNs"], &found["after"][3]["medianNs"]], [200_000, 260_000, 1_000_000]);
    assert_eq!(found["interval"], json!([250.0 / 210.0 - 1.0, 1000.0 / 190.0 - 1.0]));
    let cause = json!({ "name": "parse", "selfNs": 160_000, "typicalSelfNs": 100_000, "excessNs": 60_000, "verdict": "slower" });
    assert_eq!(found["causes"], json!([cause]));
    assert_eq!(check(&trace, 4, budget(30.0)).unwrap()["passed"], true);

    let scattered = check(&runs(&[90, 100, 100, 170, 150, 160, 160, 900]), 4, budget(10.0)).unwrap();
    assert_eq!(
        (&scattered["passed"], &scattered["checks"][0]["regression"]["verdict"]),
        (&json!(true), &json!("noise"))
    );
}

#[test]
fn the_gate_does_not_pass_on_too_few_runs_or_on_runs_without_the_name() {
    let lenient = json!({ "maxRegression": ["request *=10%"], "allowMissing": true, "allowPartial": true });
    for (lengths, before) in [(&[100; 6][..], 3), (&[100; 50], 1), (&[100, 100, 100, 100, 100, 100, 100, 0], 4)] {
        let refusal = check(&runs(lengths), before, lenient.clone()).unwrap_err();
        assert!(refusal.message.contains("too few runs"), "{}", refusal.message);
    }
    let trace = runs(&[100, 100, 100, 100, 100, 100, 100, 100, 0]);
    assert_eq!(check(&trace, 4, budget(10.0)).unwrap_err().kind, ErrorKind::NotFound);
    assert_eq!(check(&trace, 4, lenient).unwrap()["passed"], true);
    for wrong in [json!({ "maxRegression": ["parse=0.1"] }), json!({ "maxTotal": ["parse=1s"] })] {
        assert_eq!(check(&trace, 4, wrong).unwrap_err().kind, ErrorKind::Usage);
    }
    assert_eq!(tideroot::query::ask(&trace, "check", budget(10.0)).unwrap_err().kind, ErrorKind::Usage);
}

#[test]
fn other_budgets_judge_only_the_later_runs() {
    let options = json!({ "maxRegression": ["parse=0%"], "maxDuration": ["parse=100us"] });
    assert_eq!(check(&runs(&[500, 500, 500, 500, 100, 100, 100, 100]), 4, options).unwrap()["passed"], true);
}

#[test]
fn a_diff_gives_the_medians_of_the_runs_and_says_what_is_noise() {
    let trace = runs(&[90, 100, 100, 110, 150, 160, 160, 900]);
    let row = |options: Value, name: &str| {
        let mut options = options;
        (options["exactName"], options["fold"]) = (name.into(), true.into());
        ask(&trace, "diff", options)["rows"][0].take()
    };
    let parse = row(json!({ "before": [0, 1, 2, 3] }), "parse");
    assert_eq!([&parse["selfNsDelta"], &parse["countDelta"], &parse["length"]["afterNs"]], [540_000, 0, 160_000]);
    assert_eq!([&parse["selfTime"]["verdict"], &parse["length"]["verdict"]], ["slower"; 2]);
    assert_eq!(row(json!({ "before": [4, 5, 6, 7] }), "request #")["length"]["verdict"], "faster");
    assert_eq!(row(json!({ "before": [0, 2, 4, 6] }), "request #")["length"]["verdict"], "noise");
    assert_eq!(row(json!({ "baseFile": 1, "file": 5 }), "request #")["totalNsDelta"], 8 * 60_000);
    // The range counts from each run's own start.
    assert_eq!(row(json!({ "before": [0], "after": [5], "fromNs": 800e6 }), "parse")["selfNsDelta"], 2 * 70_000);

    let few = ask(&trace, "diff", json!({ "before": [0, 1], "exactName": "request 21" }));
    assert!(few["note"].as_str().unwrap().contains("2 before and 6 after"));
    assert_eq!([&few["rows"][0]["selfTime"]["interval"], &few["rows"][0]["length"]], [&Value::Null; 2]);
    let details = ask(&trace, "runDetails", json!({ "before": [0, 1, 2, 3], "exactName": "request #", "fold": true }));
    assert_eq!((&details["before"][0]["count"], &details["causes"][0]["name"]), (&json!(9), &json!("parse")));
}
