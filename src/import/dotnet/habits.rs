//! What the names of .NET types say about their part in a chain. No format of this family records more than names.

use hashbrown::HashSet;

use super::type_names::split_last;
use crate::heap::{Habit, HeapBuilder, Role, TypeId};

/// The first names of the namespaces of runtimes, the platforms' bindings and widespread libraries.
const PLATFORM: &str = "System Microsoft Mono Internal Interop Windows WinRT ABI MS FSharp Java Javax Android AndroidX \
    Xamarin Foundation ObjCRuntime UIKit AppKit CoreFoundation CoreGraphics Unity UnityEngine UnityEditor Godot \
    Amazon AutoMapper Autofac Avalonia Azure Castle CommunityToolkit Dapper Google Grpc log4net MediatR MongoDB \
    Newtonsoft NHibernate NLog Npgsql OpenTelemetry Polly RabbitMQ Serilog SkiaSharp StackExchange";

const COLLECTION_ENDINGS: &str = "List Dictionary Set Queue Stack Bag Collection Hashtable";
const ENTRIES: &str = "Node LinkedListNode DictionaryNode SortedInt32KeyNode";
const BACKING_STORES: &str = "Tables Container ConcurrentQueueSegment Segment WorkStealingQueue";
const DELEGATES: &str = "Action Func Predicate Comparison Converter ThreadStart ParameterizedThreadStart UnityAction";
const DELEGATE_ENDINGS: &str = "EventHandler Callback";

/// What compilers call the classes that hold captured variables.
const SCOPES: &str = "c__DisplayClass c__AnonStorey _Closure$__";

pub struct TypeName {
    /// In source form.
    pub name: String,
    /// Equal for the types of one module.
    pub module: u64,
}

/// Names the builder's types, which are given in the order of their ids.
///
/// CoreCLR gives a nested type neither its namespace nor its outer class, so it counts as the platform's if another
/// type of its module does.
pub fn define_types(builder: &mut HeapBuilder, types: &[TypeName]) {
    let platform_modules: HashSet<u64> = types.iter().filter(|of| is_platform(&of.name)).map(|of| of.module).collect();
    for (of, id) in types.iter().zip(0..) {
        builder.define_type(TypeId(id), &of.name, habit(&of.name, platform_modules.contains(&of.module)));
    }
}

fn is_platform(name: &str) -> bool {
    name.split_once('.').is_some_and(|(first, _)| PLATFORM.split(' ').any(|word| word == first))
}

/// `C.D<E>` of `A<B,C.D<E>>`.
fn last_argument(name: &str) -> &str {
    let (arguments, mut depth) = (name.strip_suffix('>').unwrap_or(name), 0);
    let is_before = |char| {
        depth += i32::from(char == '>') - i32::from(char == '<');
        char == ',' && depth == 0
    };
    arguments.rsplit(is_before).next().unwrap_or(arguments)
}

fn habit(name: &str, in_platform_module: bool) -> Habit {
    let (outer, last) = split_last(name);
    let stem = last.split('<').next().unwrap_or(last);
    // The task of a waiting `async` method holds its locals, and has the method in its last type argument.
    let state_machine = stem.ends_with("AsyncStateMachineBox").then(|| last_argument(last));
    let own =
        state_machine.map_or(!(is_platform(name) || outer.is_empty() && in_platform_module), |of| !is_platform(of));
    let is_one_of = |words: &str| words.split(' ').any(|word| word == stem);
    let ends_with_one_of = |words: &str| words.split(' ').any(|word| stem.ends_with(word));
    let is_of_collections = outer.starts_with("System.Collections") || outer.ends_with(".ConditionalWeakTable");
    let may_be_machinery = !own && (is_of_collections || outer.is_empty());
    let role = match name {
        "System.String" => Role::Text,
        _ if name.ends_with(']') => Role::Array,
        _ if SCOPES.split(' ').any(|word| last.contains(word)) => Role::Internal,
        _ if may_be_machinery && is_one_of(ENTRIES) => Role::Entry { key: "" },
        _ if may_be_machinery && is_one_of(BACKING_STORES) => Role::Internal,
        _ if is_of_collections && ends_with_one_of(COLLECTION_ENDINGS) => Role::Collection,
        _ if !own && stem == "ConditionalWeakTable" => Role::Collection,
        _ if !own && (is_one_of(DELEGATES) || ends_with_one_of(DELEGATE_ENDINGS)) => Role::Closure,
        _ => Role::Plain,
    };
    Habit { role, own }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_types_have_their_roles() {
        let entry = Role::Entry { key: "" };
        for (name, in_platform_module, role, own) in [
            ("System.Collections.Generic.List<App.Page>", true, Role::Collection, false),
            ("System.Collections.Generic.LinkedListNode<App.Page>", true, entry, false),
            ("System.Collections.Concurrent.ConcurrentDictionary.Tables<A,B>", true, Role::Internal, false),
            ("Node<System.String,App.Page>", true, entry, false),
            ("Node<System.String,App.Page>", false, Role::Plain, true),
            ("Entry<System.String,App.Page>[]", true, Role::Array, false),
            ("System.ComponentModel.PropertyChangedEventHandler", true, Role::Closure, false),
            ("App.Page.<>c__DisplayClass5_0<A.B>", false, Role::Internal, true),
            ("Microsoft.Maui.Controls.Entry", true, Role::Plain, false),
            ("AsyncStateMachineBox<System.Int32,App.Feed.<PollAsync>d__3<A,B>>", true, Role::Plain, true),
            ("AsyncStateMachineBox<App.Page,System.IO.Stream.<CopyAsync>d__1>", true, Role::Plain, false),
            ("Systems.PlayList", true, Role::Plain, true),
        ] {
            assert_eq!(habit(name, in_platform_module), Habit { role, own }, "{name}");
        }
    }
}
