//! What the operating system did with threads, and what was logged.

commands! { SystemCommands:
}
