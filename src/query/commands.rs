/// A table of `"command": Options => Answer`. The compiler checks each answer, and TypeScript gets the same names.
macro_rules! commands {
    ($interface:ident: $($name:literal: $query:ty => $answer:ty,)*) => {
        pub(super) fn asker<E: $crate::query::Encoding>(command: &str) -> Option<$crate::query::job::Asker<E>> {
            match command {
                $($name => Some($crate::query::job::ask::<$query, $answer, E>),)*
                _ => None,
            }
        }

        /// The table as a TypeScript interface.
        pub const DECLARATION: &str = concat!(
            "export interface ", stringify!($interface), " {\n",
            $("    ", $name, ": { options: ", stringify!($query), "; answer: ", stringify!($answer), " };\n",)*
            "}",
        );
    };
}
