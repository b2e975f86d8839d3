//! What a web page went through.

commands! { PageCommands:
}
