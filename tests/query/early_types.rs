//! The table of types that a heap gives before it is indexed.

use serde_json::{Value, json};
use tideroot::base::steps::Progress;
use tideroot::import::{LoadOptions, Loader};
use tideroot::query::heap::preview_types;
use tideroot::source::Memory;

use crate::support::{ask, column, fixture};

#[test]
fn types_are_counted_before_indexing_begins_and_stay_as_they_were() {
    for name in ["jvm/jdk17-after.hprof.gz", "v8/node-after.heapsnapshot.gz"] {
        let mut loader = Loader::new(LoadOptions::default());
        loader.add(name.into(), Memory::new(fixture(name)));
        loader.count_types_early();
        let options = json!({"sort": "shallowBytes", "limit": 10});
        let mut early: Option<Value> = None;
        let trace = loop {
            if !loader.is_indexing() && early.is_none() {
                early = loader.early_types(|types| preview_types(types, &options).unwrap());
            }
            if let Progress::Done(trace) = loader.step().unwrap() {
                break trace;
            }
        };
        let (early, late) = (early.expect(name), ask(&trace, "types", options));
        for field in ["name", "count", "shallowBytes"] {
            assert_eq!(column(&early, field), column(&late, field), "{name}");
        }
        assert_eq!(early["rows"][0]["retainedBytes"], Value::Null);
    }
}
