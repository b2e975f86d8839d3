//! Which objects are named as leaks, what is blamed for them, and the verdict.

mod groups;

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::heap::{Age, EdgeKind, Root, RootKind, Via};
use tideroot::trace::Trace;

use crate::sketch::{AMPLE_BYTES, Sketch, drawn, index, indexed, listed, repeat};
use crate::support::ask;

fn rows(answer: &Value) -> Vec<String> {
    listed(&answer["rows"], &["kind", "count", "type", "blame"])
}

/// The verdict, then the rows.
fn judged(trace: &Rc<Trace>) -> Vec<String> {
    let answer = ask(trace, "leaks", json!({}));
    [answer["verdict"].as_str().unwrap().to_owned()].into_iter().chain(rows(&answer)).collect()
}

fn suspects(heap: &str) -> Vec<String> {
    listed(&ask(&drawn(&[heap]), "leaks", json!({}))["rows"], &["count", "type", "blame"])
}

/// The heaps that `heap` draws for each of `counts`.
fn through(counts: &[usize], heap: impl Fn(usize) -> String) -> Vec<String> {
    judged(&index(Trace::default(), counts.iter().map(|&count| Sketch::new(&heap(count)).builder), AMPLE_BYTES))
}

fn list(name: &str, count: usize) -> String {
    let items = repeat(count, &format!("Object[]#{name} -%-> Item#{name}% -data-> byte[]#{name}%=1008"));
    format!("\n<class> --> class:Main -{name}-> List#{name} -array-> Object[]#{name} {items}")
}

fn items(count: usize) -> String {
    list("ITEMS", count)
}

#[test]
fn the_row_is_the_programs_type_and_not_the_arrays_that_it_owns() {
    let trace = drawn(&[&items(30)]);
    let leaks = ask(&trace, "leaks", json!({}));
    let rows = &leaks["rows"];
    assert_eq!(leaks["verdict"], "unknown");
    assert_eq!(listed(rows, &["sentence"]), ["List Main.ITEMS holds 30 Item, 30 KiB (100%)."]);
    assert_eq!(listed(&rows[0]["steps"], &["type"]), ["class Main", "List", "Object[]", "Item"]);
    assert_eq!(rows[0]["retainedBytes"], 30 * 1024);
    assert_eq!(ask(&trace, "objects", json!({ "select": rows[0]["select"] }))["total"], 30);
}

#[test]
fn the_programs_types_rank_above_bigger_groups_of_the_runtime() {
    let rows = suspects(&(items(30) + &repeat(40, "<runtime> --> Object#%=1000 \n <handle> --> Ref#%=1000")));
    assert_eq!(rows, ["30 Item Main.ITEMS", "40 Object a runtime root", "40 Ref a handle root"]);
}

#[test]
fn a_few_holders_give_way_to_the_crowd_that_they_hold() {
    let heap = "<static> --> Service#1 -cache-> List -array-> Object[] \n <static> --> Service#2".to_owned();
    assert_eq!(suspects(&(heap + &repeat(50, "Object[] -%-> Session#%=1024"))), ["50 Session Service.cache"]);
}

#[test]
fn one_heap_names_both_many_holders_and_the_crowd_that_each_holds() {
    let room = |room| repeat(20, &format!("Room[] -{room}-> Room#{room} -log-> Line[]#{room} -%-> Line#{room}.%=100"));
    let heap = "<class> --> class:Main -ROOMS-> Room[]".to_owned() + &(0..12).map(room).collect::<String>();
    assert_eq!(suspects(&heap), ["12 Room Main.ROOMS, then Room.log"]);
}

#[test]
fn one_big_buffer_is_named_after_its_owner() {
    let heap = "<class> --> class:Main -IMAGE-> Image -pixels-> byte[]=1048560";
    assert_eq!(suspects(heap), ["1 Image Main.IMAGE, then Image.pixels"]);
}

#[test]
fn a_linked_list_is_one_row_from_either_end() {
    let nodes: String = (0..64).map(|number| format!(" -next-> Node#{number}=1000")).collect();
    assert_eq!(suspects(&format!("<class> --> class:Main -HEAD-> Node{nodes}")), ["65 Node Main.HEAD"]);
    let links: String =
        (1..64).map(|to| format!("Node#{0} -next-> Node#{to}=1000 -previous-> Node#{0}\n", to - 1)).collect();
    let heap = format!("<static> --> Queue -first-> Node#0 \n {links} Queue -last-> Node#63");
    assert_eq!(suspects(&heap), ["64 Node Queue.first"]);
}

#[test]
fn an_object_used_as_a_dictionary_is_one_row_whatever_its_keys() {
    let mut sketch = Sketch::new(&format!("<global> --> App -byName-> Object#table {}", repeat(32, "Item#%=1024")));
    for number in 0..32 {
        let (table, item) = (sketch.object("Object#table"), sketch.object(&format!("Item#{number}")));
        let key = Via::Field(sketch.builder.field("", &format!("key{number}")));
        sketch.builder.add_edge(table, item, key, EdgeKind::Strong);
    }
    assert_eq!(judged(&indexed(sketch.builder)), ["unknown", "suspect 32 Item App.byName"]);
}

#[test]
fn generated_types_are_one_row() {
    let heap =
        |count| "<class> --> class:Main -ALL-> Object[]".to_owned() + &repeat(count, "Object[] -%-> Proxy%=1000");
    assert_eq!(through(&[20, 40, 60], heap), ["leak", "leak 60 Proxy31 Main.ALL"]);
}

#[test]
fn listeners_are_named_by_what_they_keep_and_not_by_their_delegates() {
    let listeners = repeat(64, "Lambda[] -%-> Lambda#%=128 -target-> Page#%");
    let heap = format!("<class> --> class:Main -CLOCK-> Clock -onTick-> Lambda[] {listeners}");
    assert_eq!(suspects(&heap), ["64 Page Clock.onTick of Main.CLOCK"]);
}

#[test]
fn a_row_does_not_hide_what_its_members_merely_refer_to() {
    let timers = repeat(16, "Timer[] -%-> Timer#%=48 -callback-> Lambda#% -context-> Scope");
    let log = repeat(64, "Scope -$log-> Request[] -%-> Request#%=1024");
    assert_eq!(
        suspects(&format!("<global> --> Timer[] {timers} {log}")),
        ["64 Request log", "16 Timer Timer in a global root"]
    );
}

#[test]
fn blame_leads_with_the_programs_name_even_where_the_shortest_chain_is_the_librarys() {
    let heap = |count| {
        let ways = "<global> --> LibRegistry -metric-> LibMetric -series-> Object[]
            <global> --> Lambda -context-> Scope -$duration-> LibMetric";
        ways.to_owned() + &repeat(count, "Object[] -%-> LibSeries#%=1000")
    };
    assert_eq!(through(&[20, 40, 60], heap), ["leak", "leak 60 LibSeries duration, then LibMetric.series"]);
}

#[test]
fn a_runtimes_list_is_blamed_on_the_programs_function_and_its_handle() {
    let timer = "Object[] -%-> LibTimer#% -run-> Callback#% -$this-> Member#%=1000 -beat-> LibTimer#%";
    let heap = |count| "<global> --> LibClock -timers-> Object[]".to_owned() + &repeat(count, timer);
    assert_eq!(
        through(&[20, 40, 60], heap),
        ["leak", "leak 60 Member Callback in LibClock.timers, kept as Member.beat"]
    );
}

#[test]
fn a_thread_local_is_one_row_under_its_own_field() {
    let local = |name: &str, thread: usize| {
        format!(
            "\nThread#{thread} -locals-> Map#{thread} -{name}-> WeakEntry#{name}{thread} ~referent~> LibLocal#{name}\n"
        ) + &format!(
            "<class> --> class:Main -{name}-> LibLocal#{name}\nWeakEntry#{name}{thread} -value-> Object[]#{name}{thread}"
        )
    };
    let mut sketch = Sketch::new(&String::from_iter((0..12).map(|thread| {
        let notes = |name, count| repeat(count, &format!("Object[]#{name}{thread} -%-> Note#{name}{thread}.%=1000"));
        local("TRAIL", thread) + &notes("TRAIL", 40) + &local("LAST", thread) + &notes("LAST", 20)
    })));
    for (thread, name) in ('a'..).take(12).enumerate() {
        let root = sketch.builder.add_root(Root::new(RootKind::Thread, format!("thread {name}")));
        let thread = sketch.object(&format!("Thread#{thread}"));
        sketch.builder.hold(root, thread, Via::None);
    }
    assert_eq!(
        listed(&ask(&indexed(sketch.builder), "leaks", json!({}))["rows"], &["sentence"]),
        [
            "LibLocal Main.TRAIL holds 480 Note, 469 KiB (67%), across 12 threads.",
            "LibLocal Main.LAST holds 240 Note, 234 KiB (33%), across 12 threads."
        ]
    );
}

#[test]
fn a_weak_maps_value_is_blamed_on_what_holds_its_key_unless_that_is_the_value() {
    let heap = |holder: &str| {
        let entry = "Map -%-> WeakEntry#% ~referent~> Key#% \n WeakEntry#% -value-> Layout#%=1000";
        "<class> --> class:Main -LAYOUTS-> Map \n class:Main -UNDO-> Key[]".to_owned()
            + &repeat(40, &format!("{entry}\n{holder}"))
    };
    assert_eq!(suspects(&heap("Key[] -%-> Key#%")), ["40 Layout Main.UNDO"]);
    assert_eq!(suspects(&heap("Layout#% -of-> Key#%")), ["40 Layout Main.LAYOUTS"]);
}

#[test]
fn a_finished_object_is_a_leak_in_one_heap_and_stands_for_all_that_it_holds() {
    let views = repeat(20, "View[] -%-> View#%=500!");
    let heap = format!("{} class:Main -LAST-> Screen! -views-> View[] {views} Screen#collectable!", items(30));
    assert_eq!(judged(&drawn(&[&heap])), ["leak", "finished 1 Screen Main.LAST", "suspect 30 Item Main.ITEMS"]);
    let dying = format!("{} <finalizer> --> Screen=16!", items(30));
    assert_eq!(judged(&drawn(&[&dying])), ["unknown", "suspect 30 Item Main.ITEMS"]);
}

#[test]
fn objects_that_may_be_kept_on_purpose_are_a_leak_only_by_their_growth() {
    let verdict = |counts: &[usize]| {
        let heaps = counts.iter().map(|&count| {
            let pool = repeat(count, "Element[] -%-> Element#%=1000!");
            let mut sketch = Sketch::new(&format!("{} class:Main -POOL-> Element[] {pool}", items(300)));
            sketch.builder.info().reuses_flagged = true;
            sketch.builder
        });
        judged(&index(Trace::default(), heaps, AMPLE_BYTES)).join(", ")
    };
    assert_eq!(verdict(&[10]), "unknown, suspect 300 Item Main.ITEMS, suspect 10 Element Main.POOL");
    assert_eq!(verdict(&[90]), "unknown, suspect 90 Element Main.POOL, suspect 300 Item Main.ITEMS");
    assert_eq!(verdict(&[90, 90, 90]), "none");
    assert_eq!(verdict(&[30, 60, 90]), "leak, leak 90 Element Main.POOL");
}

#[test]
fn a_hash_table_whose_entries_are_not_in_the_file_has_to_double_twice_after_the_second_heap() {
    let table = |units| format!("<class> --> class:Main -SEEN-> Map -table-> Entry={}", units * 100_000);
    let verdict = |sizes: &[usize]| through(sizes, table).join(", ").replace(" 1 Map Main.SEEN", "");
    assert_eq!(verdict(&[1, 2, 4]), "grew, grew");
    assert_eq!(verdict(&[1, 2, 2, 4]), "grew, grew");
    assert_eq!(verdict(&[1, 2, 4, 4, 8]), "leak, leak");
    assert_eq!(verdict(&[1, 2, 2, 2]), "none, levelled");
    assert_eq!(verdict(&[1, 2, 4, 4, 4, 4]), "none, levelled");
    let says_so = |sizes: &[usize]| {
        let heaps = sizes.iter().map(|&size| Sketch::new(&table(size)).builder);
        let leaks = ask(&index(Trace::default(), heaps, AMPLE_BYTES), "leaks", json!({}));
        leaks["rows"][0]["sentence"].as_str().unwrap().contains("does not say how full it is")
    };
    assert_eq!([says_so(&[1, 2, 4]), says_so(&[1, 2, 2]), says_so(&[1, 2, 2, 2])], [true, true, false]);
}

#[test]
fn a_list_of_numbers_grows_by_whole_leaps() {
    let list = |units| format!("<class> --> class:Main -TIMES-> List -array-> long[]={}", units * 10_000);
    let verdict = |sizes: &[usize]| through(sizes, list).join(", ").replace(" 1 List Main.TIMES", "");
    assert_eq!(verdict(&[10, 22, 33]), "leak, leak");
    assert_eq!(verdict(&[10, 22, 28]), "none, levelled");
    assert_eq!(verdict(&[10, 22, 33, 40]), "grew, grew");
}

/// For heaps in which an object keeps its id: each has to name the objects of the one before first, and in their order.
fn judged_with_ids(heaps: &[String]) -> String {
    let heaps = heaps.iter().map(|heap| {
        let mut sketch = Sketch::new(&format!("<global> --> Lambda {heap}"));
        sketch.builder.info().age = Some(Age::LastId(sketch.builder.heap().node_count() as u64));
        sketch.builder
    });
    judged(&index(Trace::default(), heaps, AMPLE_BYTES)).join(", ")
}

#[test]
fn a_cache_that_has_begun_to_evict_is_no_sure_leak_but_a_pile_that_always_lost_some_is() {
    let verdict = |is_kept: fn(usize, usize) -> bool| {
        let heap = |made: usize| {
            let kept = (0..made).filter(|&item| is_kept(item, made));
            let edges: String = kept.map(|item| format!("\nItem[] -{item}-> Item#{item}")).collect();
            format!("\n<class> --> class:Main -ALL-> Item[] {} {edges}", repeat(made, "Item#%=1000"))
        };
        judged_with_ids(&[100, 200, 300].map(heap))
    };
    assert_eq!(verdict(|_, _| true), "leak, leak 300 Item Main.ALL");
    assert_eq!(verdict(|item, made| item + 260 >= made), "grew, grew 260 Item Main.ALL");
    assert_eq!(verdict(|item, made| item % 2 == 0 || item + 100 >= made), "leak, leak 200 Item Main.ALL");
}

#[test]
fn a_buffer_on_a_stack_is_a_sure_leak_only_if_it_stays_the_same_object() {
    let verdict = |is_new: bool| {
        let heap = |round: usize| {
            let name = format!("byte[]#{}", if is_new { round } else { 0 });
            let gone = repeat(if is_new { round } else { 0 }, "byte[]#%");
            format!("{gone}\n<stack> --> {name}={}", (round + 1) * 100_000)
        };
        judged_with_ids(&[0, 1, 2].map(heap))
    };
    assert_eq!(verdict(true), "grew, grew 1 byte[] a stack root");
    assert_eq!(verdict(false), "leak, leak 1 byte[] a stack root");
}

#[test]
fn machinery_that_leaked_objects_share_with_a_live_one_is_no_second_leak() {
    let heap = |count| {
        let shared = repeat(count, "Item#ITEMS% -font-> Entry");
        format!("{} class:Main -PEN-> Pen -font-> Entry={} {shared}", items(count), count * 5000)
    };
    assert_eq!(through(&[20, 40, 60], heap), ["leak", "leak 60 Item Main.ITEMS", "grew 1 Pen Main.PEN"]);
}

#[test]
fn a_collection_that_a_stack_holds_directly_is_blamed_on_its_variable() {
    let ways = "<stack> --> List -array-> Object[] \n <stack> --> Lambda -context-> Scope -$queue-> List";
    assert_eq!(suspects(&(ways.to_owned() + &repeat(30, "Object[] -%-> Item#%=1000"))), ["30 Item queue"]);
}

#[test]
fn the_chain_of_what_a_listener_captured_blames_the_list_of_listeners() {
    let heap = "<global> --> Bus -listeners-> Lambda[] -0-> Lambda -context-> Scope -$cart-> Cart";
    assert_eq!(ask(&drawn(&[heap]), "chain", json!({ "type": "Cart" }))["blame"], "Bus.listeners");
}

#[test]
fn only_what_keeps_growing_is_a_leak() {
    let verdict = |counts: &[usize]| through(counts, items).join(", ").replace(" Item Main.ITEMS", "");
    assert_eq!(verdict(&[20, 40, 60]), "leak, leak 60");
    assert_eq!(verdict(&[0, 0, 20, 40]), "leak, leak 40");
    assert_eq!(verdict(&[20, 40, 38, 60, 80]), "leak, leak 80");
    assert_eq!(verdict(&[20, 60]), "grew, grew 60");
    assert_eq!(verdict(&[20, 60, 61]), "none, levelled 61");
    assert_eq!(verdict(&[20, 40, 60, 80, 80]), "none, levelled 80");
    assert_eq!(verdict(&[20, 20, 60]), "none, once 60");
    assert_eq!(verdict(&[20, 21, 22]), "none");
    assert_eq!(verdict(&[60, 40]), "none");
}

#[test]
fn a_cache_that_has_levelled_off_comes_after_a_smaller_leak() {
    let heaps = [(10, 100), (30, 900), (50, 900)].map(|(leaked, cached)| items(leaked) + &list("CACHE", cached));
    let trace = drawn(&heaps.each_ref().map(String::as_str));
    let leaks = ask(&trace, "leaks", json!({}));
    assert_eq!(
        listed(&leaks["rows"], &["sentence"]),
        [
            "List Main.ITEMS holds 50 Item, 50 KiB (5%). It keeps growing: 40 more, +40 KiB.",
            "List Main.CACHE holds 900 Item, 900 KiB (95%). It has levelled off after 800 more, +800 KiB."
        ]
    );
    assert_eq!(listed(&leaks["rows"][0]["history"], &["heap", "count"]), ["0 10", "1 30", "2 50"]);
    let alone = ask(&trace, "leaks", json!({ "heap": 0, "key": leaks["rows"][0]["key"] }));
    assert_eq!(rows(&alone), ["suspect 10 Item Main.ITEMS"]);
    assert_eq!(ask(&trace, "leaks", json!({ "base": 1 }))["verdict"], "grew");
}

#[test]
fn trivial_rows_fold_away() {
    let trace = drawn(&[&items(20), &items(21), &items(22)]);
    assert_eq!(ask(&trace, "leaks", json!({}))["folded"], json!({ "rows": 1, "bytes": 2048 }));
    let headline = &ask(&trace, "leaks", json!({}))["headline"];
    assert_eq!(headline, "No leak: nothing keeps growing through 3 heaps by more than 1 KiB a round.");
    assert_eq!(rows(&ask(&trace, "leaks", json!({ "all": true }))), ["trivial 22 Item Main.ITEMS"]);
}

#[test]
fn compiled_code_is_no_growth_but_a_string_is() {
    let heap = |way: &'static str| move |bytes| format!("<class> --> class:Main {way} byte[]={bytes}");
    let sizes = [100_000, 200_000, 300_000];
    assert_eq!(through(&sizes, heap("-RUN-> Callback -code-> Code -constants->")), ["none"]);
    assert_eq!(
        through(&sizes, heap("-LOG-> LibBuilder -value->")),
        ["leak", "leak 1 byte[] Main.LOG, then LibBuilder.value"]
    );
}

#[test]
fn a_crowd_within_one_of_a_growing_few_is_a_pile_of_its_own() {
    let heap = |count| {
        let stores = repeat(count / 20, "Store[] -%-> Store#% -visits-> Visit[]#%");
        "<static> --> Store[]".to_owned() + &stores + &repeat(count, "Visit[]#0 -%-> Visit#%=1000")
    };
    assert_eq!(through(&[40, 60, 80], heap), ["leak", "leak 80 Visit Store.visits"]);
}

#[test]
fn a_field_that_fills_up_in_a_fixed_set_of_objects_is_no_leak() {
    let heap = |count| items(90) + &repeat(count, "Item#ITEMS% -label-> Label#%=1000");
    assert_eq!(through(&[20, 40, 60], heap), ["none", "once 60 Label Item.label"]);
}

#[test]
fn rows_that_blame_one_name_merge() {
    let heap = |count| {
        let entries = repeat(count, "Key[] -%-> Key#%=500 \n Item[] -%-> Item#%=1000");
        "<class> --> class:Main -CACHE-> LibCache -keys-> Key[] \n LibCache -values-> Item[]".to_owned() + &entries
    };
    assert_eq!(through(&[20, 40, 60], heap), ["leak", "leak 60 Item Main.CACHE, then LibCache.values"]);
}

#[test]
fn objects_that_only_change_their_chain_have_not_grown() {
    let indexed = repeat(90, "Item[]#all -%-> Item#%=1000");
    let heap = |count| {
        "<static> --> App -index-> Item[]#index \n App -store-> Store -all-> Item[]#all".to_owned()
            + &indexed
            + &repeat(count, "Item[]#index -%-> Item#%")
    };
    assert_eq!(through(&[20, 40, 60], heap), ["none"]);
}

#[test]
fn growth_is_counted_right_when_the_way_to_a_shared_holder_has_changed() {
    let heap =
        |way: &str, count| format!("<static> --> {way} -$log-> Item[] {}", repeat(count, "Item[] -%-> Item#%=1000"));
    let rows = &ask(&drawn(&[&heap("Object", 50), &heap("Ref -callback-> Lambda", 60)]), "leaks", json!({}))["rows"];
    assert_eq!(listed(rows, &["type", "count", "countDelta"]), ["Item 60 10"]);
}

#[test]
fn garbage_in_the_first_heap_hides_no_new_chain_of_the_second() {
    let before = items(0) + &repeat(50, "Item#garbage%");
    assert_eq!(judged(&drawn(&[&before, &items(20)])), ["grew", "grew 20 Item Main.ITEMS"]);
}

#[test]
fn a_heap_taken_on_the_way_out_shows_no_levelling() {
    let mut heaps = [20, 40, 60, 60].map(|count| Sketch::new(&items(count)).builder);
    heaps[3].info().is_at_exit = true;
    assert_eq!(judged(&index(Trace::default(), heaps, AMPLE_BYTES)), ["leak", "leak 60 Item Main.ITEMS"]);
}

#[test]
fn a_table_of_references_is_measured_by_them_and_not_by_its_leaps() {
    let verdict = |slots: [usize; 3]| {
        let heaps = [0, 1, 2].map(|heap| {
            let table = format!(
                "<class> --> class:Main -ONE-> Item \n class:Main -ALL-> List -array-> Object[]={}",
                20_000 << heap
            );
            table + &repeat(slots[heap], "Object[] -%-> Item")
        });
        judged(&drawn(&heaps.each_ref().map(String::as_str))).join(", ")
    };
    assert_eq!(verdict([500, 1000, 1000]), "none, levelled 1 List Main.ALL");
    assert_eq!(verdict([500, 1000, 1500]), "leak, leak 1 List Main.ALL");
}

#[test]
fn heaps_are_ordered_by_age() {
    let heaps = [(60, 3), (20, 1), (40, 2)].map(|(count, time_ns)| {
        let mut sketch = Sketch::new(&items(count));
        sketch.builder.info().age = Some(Age::WallClock(time_ns));
        sketch.builder
    });
    assert_eq!(judged(&index(Trace::default(), heaps, AMPLE_BYTES)), ["leak", "leak 60 Item Main.ITEMS"]);
}

#[test]
fn ids_order_the_heaps_of_one_process_only() {
    let verdict = |first_line: &str| {
        let heaps = [(60, "<global> --> Lambda"), (20, first_line)].map(|(count, line)| {
            let mut sketch = Sketch::new(&(line.to_owned() + &items(count)));
            sketch.builder.info().age = Some(Age::LastId(sketch.builder.heap().node_count() as u64));
            sketch.builder
        });
        judged(&index(Trace::default(), heaps, AMPLE_BYTES)).remove(0)
    };
    assert_eq!([verdict("<global> --> Lambda"), verdict("<global> --> Ref -to-> Lambda")], ["grew", "none"]);
}

#[test]
fn heaps_that_are_counted_differently_are_not_compared() {
    let heaps = [true, false].map(|has_edges| {
        let mut sketch = Sketch::new(&items(20));
        sketch.builder.info().hides_empty_objects = true;
        if !has_edges {
            sketch.builder.give_up_edges();
        }
        sketch.builder
    });
    let trace = index(Trace::default(), heaps, AMPLE_BYTES);
    let refusal = tideroot::query::ask(&trace, "diffHeaps", json!({})).unwrap_err();
    assert!(refusal.message.contains("counted differently"));
    let leaks = ask(&trace, "leaks", json!({}));
    assert_eq!((&leaks["verdict"], &leaks["heaps"]), (&json!("unknown"), &json!([1])));
}

#[test]
fn a_big_soft_cache_gets_a_row_but_is_no_leak() {
    let references = repeat(12, "Ref[] -%-> Ref#% \n byte[]#soft%=100000");
    let mut sketch = Sketch::new(&format!("{} class:Main -THUMBNAILS-> Ref[] {references}", items(300)));
    for number in 0..12 {
        let [reference, image] = ["Ref#", "byte[]#soft"].map(|name| sketch.object(&format!("{name}{number}")));
        sketch.builder.add_edge(reference, image, Via::None, EdgeKind::Soft);
    }
    assert_eq!(
        judged(&indexed(sketch.builder)),
        ["unknown", "suspect 300 Item Main.ITEMS", "soft 12 Ref Main.THUMBNAILS"]
    );
}

#[test]
fn types_are_compared_by_name_and_those_that_are_gone_come_last() {
    let trace = drawn(&[&(items(1) + "Gone=40"), &items(3)]);
    let rows = &ask(&trace, "diffHeaps", json!({}))["rows"];
    assert_eq!(listed(rows, &["name", "countDelta", "bytesDelta"]), ["byte[] 2 2016", "Item 2 32", "Gone -1 -40"]);
}
