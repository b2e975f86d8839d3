//! A trace as tables, for SQL and Parquet.

commands! { TableCommands:
}
