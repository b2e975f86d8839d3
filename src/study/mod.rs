//! What importers know about the program under study.
