//! All that holds one object.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::base::memory::Budget;
use tideroot::base::steps::run;
use tideroot::heap::*;

use crate::sketch::{AMPLE_BYTES, Sketch, drawn, indexed, listed, repeat};
use crate::support::{ask, seeded};

fn answer(sketch: Sketch) -> Value {
    ask(&indexed(sketch.builder), "holders", json!({ "type": "Leak" }))
}

fn names(heap: &str) -> Vec<String> {
    listed(&answer(Sketch::new(heap))["rows"], &["name"])
}

/// Adds references that are the engine's own, each as `from name to`.
fn with_internals(heap: &str, internals: &[&str]) -> Sketch {
    let mut sketch = Sketch::new(heap);
    for words in internals.iter().map(|line| line.split(' ').collect::<Vec<_>>()) {
        let (from, to, name) = (sketch.object(words[0]), sketch.object(words[2]), sketch.builder.field("", words[1]));
        sketch.builder.add_edge(from, to, Via::Internal(name), EdgeKind::Strong);
    }
    sketch
}

#[test]
fn every_holder_comes_with_its_own_chain() {
    let heap = r#"<static> --> App -current-> Leak
                  App -items-> List -array-> Object[] -3-> Leak
                  App -byName-> Map -table-> Entry[] -0-> Entry -value-> Leak
                  Entry -key-> "m"
                  <stack> --> Leak -app-> App -cache-> Ref ~referent~> Leak
                  Garbage -last-> Leak"#;
    let answer = answer(Sketch::new(heap));
    assert_eq!(
        listed(&answer["rows"], &["name", "chain/stepCount"]),
        ["App.current 2", "App.items[3] 4", r#"App.byName["m"] 5"#, "a stack root 1"]
    );
    assert_eq!(answer["sentence"], "It has 4 holders, and is freed only once all let go.");
    let options = json!({ "type": "Leak", "holder": 1, "offset": 2 });
    assert_eq!(listed(&ask(&drawn(&[heap]), "chain", options)["steps"], &["via"]), ["array", "[3]"]);
}

#[test]
fn the_inside_of_a_collection_is_no_second_holder() {
    let linked = "<static> --> App -recent-> Map -table-> Entry[] -0-> Entry#1 -after-> Entry#2 -value-> Leak
                  Map -tail-> Entry#2 -key-> Leak \n Entry[] -1-> Entry#2";
    assert_eq!(listed(&answer(Sketch::new(linked))["rows"], &["name", "references"]), ["App.recent[a key] 2"]);
    let two_entries = r#"<static> --> App -byName-> Map -table-> Entry[] -0-> Entry#1 -next-> Entry#2 -value-> Leak
                         Entry#1 -value-> Leak
                         Entry#1 -key-> "a"
                         Entry#2 -key-> "b""#;
    assert_eq!(names(two_entries), [r#"App.byName["a"]"#, r#"App.byName["b"]"#]);
}

#[test]
fn an_engines_second_view_of_an_element_or_property_is_no_holder() {
    let array = "<global> --> App -list-> List -0-> Leak \n List -5-> Leak \n Scope -0-> Leak \n Scope -5-> Leak";
    let rows = &answer(with_internals(array, &["List elements Scope"]))["rows"];
    assert_eq!(listed(rows, &["name"]), ["App.list[0]", "App.list[5]"]);
    let property = "<global> --> App -page-> Leak \n Scope --> Leak";
    let rows = &answer(with_internals(property, &["App properties Scope", "App slot0 Leak"]))["rows"];
    assert_eq!(listed(rows, &["name"]), ["App.page"]);
}

#[test]
fn the_cell_of_a_global_variable_and_the_pinned_slot_of_a_static_are_no_holders() {
    let global =
        "<global> --> App -app-> Leak \n Scope#store -7-> Scope#cell \n <runtime> --> Scope#code --> Scope#cell";
    let rows = &answer(with_internals(global, &["App properties Scope#store", "Scope#cell value Leak"]))["rows"];
    assert_eq!(listed(rows, &["name"]), ["App.app"]);
    assert_eq!(names("<static> --> Leak \n <handle> --> Object[] -4-> Leak"), ["a static root"]);
}

#[test]
fn native_code_holds_a_listener_and_a_page_its_elements_whatever_else_refers_to_the_page() {
    let page =
        "<global> --> Object#window --> Object#document --> Object#body \n <stack> --> App -window-> Object#window";
    let listeners = repeat(2, "Object#body --> Scope#% --> Lambda#% -$page-> Leak");
    let rows = &answer(Sketch::new(&format!("{page} {listeners}")))["rows"];
    assert_eq!(listed(rows, &["name"]), ["Object 0x3 → Lambda"; 2]);
    assert_eq!(names(&format!("{page} \n Object#body --> Object#child --> Leak")), ["Object 0x5 → Leak"]);
}

#[test]
fn listeners_that_share_a_scope_are_each_a_holder_unless_the_scope_is_a_modules() {
    let holders = |listeners: usize, is_nested: bool| {
        let list = repeat(listeners, "List -%-> Lambda#%");
        let heap = format!("<global> --> Bus -listeners-> List {list} Scope -$page-> Leak \n Scope#top -$bus-> Bus");
        let mut links: Vec<_> = (0..listeners).map(|number| format!("Lambda#{number} context Scope")).collect();
        links.extend(is_nested.then(|| "Scope previous Scope#top".to_owned()));
        listed(&answer(with_internals(&heap, &links.iter().map(String::as_str).collect::<Vec<_>>()))["rows"], &["name"])
    };
    assert_eq!(holders(2, true), ["Bus.listeners[0]", "Bus.listeners[1]"]);
    assert_eq!(holders(2, false), ["the variable page"]);
    assert_eq!(holders(20, true), ["the variable page"]);
}

#[test]
fn fields_of_the_runtimes_classes_are_traced_up_to_one_that_the_program_can_clear() {
    let views = repeat(50, "Object#top -child-> Object#% -context-> Leak");
    let heap =
        format!("<class> --> class:Main -VIEW-> Object#7 -parent-> Object#top {views} Leak -window-> Object#top");
    assert_eq!(names(&heap), ["Main.VIEW"]);
}

#[test]
fn a_known_leak_of_the_platform_is_a_holder_too_and_is_named() {
    let heap = "<static> --> App -last-> Leak \n <class> --> class:Main -INPUT-> Object -servedView-> Leak";
    let mut sketch = Sketch::new(heap);
    sketch.builder.info().known_leaks = &[("Object", "servedView", "the keyboard keeps its last view")];
    let rows = &answer(sketch)["rows"];
    assert_eq!(
        listed(rows, &["name", "chain/lines/1/knownLeak"]),
        ["App.last null", "Main.INPUT the keyboard keeps its last view"]
    );
}

#[test]
fn a_weak_tables_value_is_held_by_what_holds_its_key() {
    let mut sketch = Sketch::new("<static> --> App -table-> Table \n App -first-> Key \n App -last-> Key \n Leak");
    let [table, key, value] = ["Table", "Key", "Leak"].map(|name| sketch.object(name));
    sketch.builder.add_edge(table, value, Via::Pair(0), EdgeKind::PairChainOnly);
    sketch.builder.add_edge(key, value, Via::Pair(0), EdgeKind::Pair);
    assert_eq!(listed(&answer(sketch)["rows"], &["name"]), ["App.first", "App.last"]);
}

#[test]
fn an_answer_says_why_it_is_empty_or_may_lack_holders() {
    let weak = answer(Sketch::new("<static> --> Ref ~referent~> Leak"));
    assert_eq!(weak["total"], 0);
    assert!(weak["sentence"].as_str().unwrap().starts_with("Only weak"));
    let mut cut = Sketch::new("<static> --> Leak");
    cut.builder.info().incomplete = Some("The dump was cut short".to_owned());
    assert_eq!(answer(cut)["note"], "The dump was cut short, so there may be more.");
}

#[test]
fn a_crowd_of_holders_is_counted_in_full_and_listed_in_part() {
    let heap = format!("<static> --> Object[] {}", repeat(MAX_LISTED_HOLDERS + 5, "Object[] -%-> Leak"));
    let answer = ask(&drawn(&[&heap]), "holders", json!({ "type": "Leak", "offset": MAX_LISTED_HOLDERS - 1 }));
    assert_eq!((&answer["total"], answer["rows"].as_array().unwrap().len()), (&json!(MAX_LISTED_HOLDERS + 5), 1));
    assert_eq!(answer["note"], "Only the first 10,000 are listed.");
}

#[test]
fn a_walk_that_stops_at_the_memory_limit_says_so_and_still_lists_enough() {
    let list: String = (0..200).map(|number| format!(" -next-> Object#{number}")).collect();
    let mut sketch = Sketch::new(&format!("<static> --> App{list} -last-> Leak \n Filler"));
    let (filler, leak) = (sketch.object("Filler"), sketch.object("Leak"));
    (0..1_100_000).for_each(|_| sketch.builder.add_edge(filler, filler, Via::None, EdgeKind::Strong));
    let trace = indexed(sketch.builder);
    let heap = &trace.heaps.all()[0];
    let found = |bytes| {
        let holders = Budget::new(bytes).charge(|| run(async |pace| Holders::find(heap, leak, pace).await.unwrap()));
        (holders.is_traced, holders.total, heap.type_name(heap.link_source(holders.listed[0].link).unwrap()))
    };
    assert_eq!([found(AMPLE_BYTES), found(0)], [(true, 1, "App"), (false, 1, "Object")]);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grip {
    Clearable,
    Fixed,
    Weak,
}

/// The edges come first, and then the roots' entries, which have no source.
type References = Vec<(Option<usize>, usize, Grip)>;

fn references() -> impl Strategy<Value = (usize, References)> {
    (1..60usize).prop_flat_map(|count| {
        let grip = prop_oneof![3 => Just(Grip::Clearable), 5 => Just(Grip::Fixed), 1 => Just(Grip::Weak)];
        let edges = vec(((0..count).prop_map(Some), 0..count, grip), 0..4 * count);
        let roots = vec((Just(None), 0..count, Just(Grip::Clearable)), 0..5);
        (edges, roots).prop_map(move |(edges, roots)| (count, [edges, roots].concat()))
    })
}

fn is_alive(references: &References, cleared: &[usize], object: usize) -> bool {
    let (mut alive, mut before) = (0u64, u64::MAX);
    while alive != std::mem::replace(&mut before, alive) {
        for (at, &(from, to, grip)) in references.iter().enumerate() {
            let holds = from.is_none_or(|from| alive >> from & 1 == 1) && grip != Grip::Weak && !cleared.contains(&at);
            alive |= u64::from(holds) << to;
        }
    }
    alive >> object & 1 == 1
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn clearing_all_holders_frees_the_object_and_any_one_keeps_it((count, references) in references()) {
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let of = builder.add_type("A", Habit::default());
        (0..count).for_each(|node| _ = builder.add_object(node as u64 + 1, of, 8));
        let root = builder.add_root(Root::new(RootKind::Static, "root"));
        // Each is named by its number, and the runtime's class declares those that cannot be cleared.
        for (at, &(from, to, grip)) in references.iter().enumerate() {
            let via = Via::Field(builder.field(if grip == Grip::Fixed { "A" } else { "" }, &at.to_string()));
            let kind = if grip == Grip::Weak { EdgeKind::Weak } else { EdgeKind::Strong };
            match from {
                Some(from) => builder.add_edge(ObjectId(from as u32), ObjectId(to as u32), via, kind),
                None => builder.hold(root, ObjectId(to as u32), via),
            }
        }
        let trace = indexed(builder);
        let heap = &trace.heaps.all()[0];
        let number = |link| heap.via_text(heap.link_via(link)).unwrap().parse::<usize>().unwrap();
        let holders = run(async |pace| Holders::find(heap, ObjectId(0), pace).await.unwrap());
        let all: Vec<usize> = holders.listed.iter().map(|holder| number(holder.link)).collect();
        prop_assert!(!is_alive(&references, &all, 0));
        for (&holder, &at) in holders.listed.iter().zip(&all) {
            let others: Vec<usize> = all.iter().copied().filter(|&other| other != at).collect();
            prop_assert!(is_alive(&references, &others, 0));
            let (links, step) = holders.chain(heap, holder);
            let chain: Vec<usize> = links.into_iter().map(number).collect();
            let mut reached = None;
            for (place, &(from, to, grip)) in chain.iter().map(|&at| &references[at]).enumerate() {
                prop_assert_eq!(from, reached.replace(to));
                prop_assert!(!others.contains(&chain[place]) && grip != Grip::Weak);
                // It is the last reference on its chain that can be cleared.
                prop_assert!(place < step || (grip == Grip::Clearable) == (place == step));
            }
            prop_assert_eq!((chain[step], reached), (at, Some(0)));
        }
    }
}
