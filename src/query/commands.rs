/// A table of `"command" => RustQuery: "TypeScriptOptions" -> "TypeScriptAnswer"`.
macro_rules! commands {
    ($interface:literal: $($name:literal => $query:ty: $options:literal -> $answer:literal,)*) => {
        pub(super) fn starter<W: $crate::query::Encoding>(command: &str) -> Option<$crate::query::Starter<W>> {
            match command {
                $($name => Some($crate::query::start_query::<$query, W>),)*
                _ => None,
            }
        }

        /// The table as a TypeScript interface.
        pub const DECLARATION: &str = concat!(
            "export interface ", $interface, " {\n",
            $("    \"", $name, "\": { options: ", $options, "; answer: ", $answer, " };\n",)*
            "}",
        );
    };
}
