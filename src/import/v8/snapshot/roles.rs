//! What the engines' own kinds and classes are to a program: its data, machinery around that, or compiled code.

use super::engine::Engine;
use super::graph::Kind;
use crate::heap::Role;

pub(super) const NATIVE_CONTEXT: &str = "system / NativeContext";

/// A hash table's slots are in no order that means anything to the program.
pub(super) const TABLE: Role = Role::Entry { key: "" };

/// Native nodes with these names are parts of V8, Blink or Node that a script never sees. Blink wraps each callback
/// in a `V8EventListener` or the like.
const MACHINERY: &[&str] = &["system / ", "blink::", "cppgc::", "std::", "Node / ", "InternalNode", "internal", "V8"];

/// Parts of the names of what V8 makes when it compiles a function, learns an object's layout or binds a native class,
/// where the kind of the node does not say so.
const CODE_WORDS: &[&str] = &[
    "AccessorInfo",
    "AllocationSite",
    "Boilerplate",
    "CallHandler",
    "ClassPositions",
    "DebugInfo",
    "DescriptorArray",
    "Feedback",
    "InterceptorInfo",
    "ModuleInfoEntry",
    "ModuleRequest",
    "Protected",
    "PrototypeInfo",
    "RegExpData",
    "ScopeInfo",
    "SharedFunctionInfo",
    "Template",
    "TransitionArray",
    "Trusted",
];

const HERMES_CODE: &[&str] = &["HiddenClass", "DictPropertyMap", "CodeBlock", "RuntimeModule", "WeakValueMap"];
const HERMES_MACHINERY: &[&str] = &["Environment", "PropertyAccessor", "OrderedHashMap", "BoxedDouble"];
const BUN_CODE: &[&str] = &["PropertyTable", "FunctionRareData", "SymbolTable", "StructureRareData"];

pub(super) fn of_kind(kind: Kind) -> Role {
    match kind {
        Kind::Hidden | Kind::Array | Kind::Synthetic => Role::Internal,
        Kind::Code | Kind::ObjectShape => Role::Code,
        Kind::String => Role::Text,
        Kind::Closure => Role::Closure,
        _ => Role::Plain,
    }
}

/// For a class that no script defines. `None` if the name says nothing.
pub(super) fn of_built_in(engine: Engine, kind: Kind, name: &str) -> Option<Role> {
    if let Some(part) = name.strip_prefix("system / ") {
        let is_code = part == "Map" || part.starts_with("Map (") || CODE_WORDS.iter().any(|word| part.contains(word));
        return Some(if is_code { Role::Code } else { Role::Internal });
    }
    Some(match (engine, name) {
        (Engine::Hermes, "HashMapEntry") => Role::Entry { key: "key" },
        (Engine::Hermes, _) if HERMES_CODE.contains(&name) => Role::Code,
        (Engine::Hermes, _) if HERMES_MACHINERY.contains(&name) || kind == Kind::Native => Role::Internal,
        (Engine::Bun, _) if BUN_CODE.contains(&name) => Role::Code,
        _ if kind == Kind::Hidden => Role::Internal,
        _ if kind == Kind::Native && MACHINERY.iter().any(|prefix| name.starts_with(prefix)) => Role::Internal,
        (_, "EventListener" | "JSEventListener" | "ScheduledAction") => Role::Internal,
        (_, "Array" | "Map" | "Set" | "WeakMap" | "WeakSet") => Role::Collection,
        _ => return None,
    })
}

/// The browser and Node record these by themselves, in buffers of a fixed length, so that they grow for a while in any
/// program. Marks and measures have no such limit.
pub(super) fn is_bounded_record(name: &str) -> bool {
    name.starts_with("Performance") && name.ends_with("Timing")
        || matches!(name, "TaskAttributionTiming" | "LayoutShift" | "LayoutShiftAttribution" | "LargestContentfulPaint")
}

/// A call that is suspended at a `yield` or an `await`. Its place is that of its function, not of a class.
pub(super) fn is_generator(name: &[u8]) -> bool {
    matches!(name, b"Generator" | b"AsyncGenerator")
}

pub(super) fn is_binary_data(name: &str) -> bool {
    let is_typed_array =
        name.ends_with("Array") && ["Int", "Uint", "Float", "Big"].iter().any(|start| name.starts_with(start));
    is_typed_array || matches!(name, "ArrayBuffer" | "SharedArrayBuffer" | "Buffer" | "FastBuffer")
}
