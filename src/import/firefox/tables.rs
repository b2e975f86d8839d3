//! The tables of a thread, or those that threads share, in either layout.

use crate::import::Recording;
use crate::import::codec::json::{Document, Value};

/// Those that are read, with the columns that are read of any of them.
const TABLES: &str =
    "samples markers stackTable frameTable funcTable resourceTable sources jsAllocations nativeAllocations";
const COLUMNS: &str = "stack time timeDeltas weight threadCPUDelta name startTime endTime phase category data prefix \
                       prefixOffset frame func line address lib isJS resource fileName source lineNumber columnNumber filename";
const TEXTS: &str = "name processName pid";

/// A row of a Gecko table has fewer cells.
const MAX_CELLS: usize = 16;

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// Numbers, with NaN for a cell that has none.
#[derive(Clone, Copy, Default)]
pub(super) struct Column<'a>(&'a [f64]);

impl Column<'_> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn get(self, row: usize) -> Option<f64> {
        self.0.get(row).copied().filter(|number| number.is_finite())
    }

    /// A row of another table, or a count. None is written as null or as -1.
    pub fn index(self, row: usize) -> Option<usize> {
        self.get(row).filter(|number| *number >= 0.0).map(|number| number as usize)
    }
}

#[derive(Default)]
pub(super) struct Table {
    /// Each with its place in `columns`.
    names: Vec<(String, usize)>,
    columns: Vec<Vec<f64>>,
    /// The cells that are objects, by row.
    objects: Vec<(usize, Box<[u8]>)>,
    pub weight_type: String,
}

static NO_TABLE: Table =
    Table { names: Vec::new(), columns: Vec::new(), objects: Vec::new(), weight_type: String::new() };

impl Table {
    async fn read(document: &mut Document<'_>, out: &mut Recording<'_>) -> Self {
        let mut table = Self::default();
        document.enter();
        while let Some((key, opening)) = document.next_key(out).await {
            if opening == b'[' && is_among(COLUMNS, &key) {
                let (mut row, mut place) = (0, None);
                document
                    .elements(out, |element, _| {
                        if element.0.starts_with(b"[") {
                            element
                                .elements()
                                .take(MAX_CELLS)
                                .enumerate()
                                .for_each(|(place, cell)| table.set(place, row, cell));
                        } else {
                            let place = *place.get_or_insert_with(|| table.add_column(&key));
                            table.set(place, row, element);
                        }
                        row += 1;
                    })
                    .await;
                continue;
            }
            let text = document.whole(out).await.unwrap_or_default();
            match &*key {
                "weightType" => table.weight_type = Value(&text).text().into(),
                "schema" => {
                    let places = Value(&text)
                        .members()
                        .filter_map(|(name, place)| Some((name.into(), place.integer()? as usize)));
                    table.names = places.collect();
                }
                _ => {}
            }
        }
        table
    }

    fn add_column(&mut self, name: &str) -> usize {
        self.names.push((name.to_owned(), self.columns.len()));
        self.columns.len()
    }

    fn set(&mut self, place: usize, row: usize, cell: Value) {
        if cell.0.starts_with(b"{") {
            self.objects.push((row, cell.0.into()));
        }
        if self.columns.len() <= place {
            self.columns.resize(place + 1, Vec::new());
        }
        let number = match cell.0 {
            b"true" => Some(1.0),
            [b'-' | b'0'..=b'9', ..] => cell.float(),
            _ => None,
        };
        // Rows are cut short after their last value.
        self.columns[place].resize(row, f64::NAN);
        self.columns[place].push(number.unwrap_or(f64::NAN));
    }

    pub fn rows(&self) -> usize {
        self.columns.iter().map(Vec::len).max().unwrap_or(0)
    }

    pub fn column(&self, name: &str) -> Column<'_> {
        let place = self.names.iter().find(|known| known.0 == name).map(|known| known.1);
        place.and_then(|place| self.columns.get(place)).map_or(Column::default(), |cells| Column(cells))
    }

    pub fn object(&self, row: usize) -> Value<'_> {
        self.objects
            .binary_search_by_key(&row, |object| object.0)
            .map_or(Value::default(), |at| Value(&self.objects[at].1))
    }
}

#[derive(Default)]
pub(super) struct Tables {
    tables: Vec<(String, Table)>,
    texts: Vec<(String, String)>,
    pub strings: Vec<Box<str>>,
}

impl Tables {
    /// Reads the members of an object that has been entered.
    pub async fn read(document: &mut Document<'_>, out: &mut Recording<'_>) -> Self {
        let mut all = Self::default();
        while let Some((key, opening)) = document.next_key(out).await {
            match (&*key, opening) {
                ("stringArray" | "stringTable", b'[') => {
                    document.elements(out, |string, _| all.strings.push(string.text().into())).await;
                }
                (_, b'{') if is_among(TABLES, &key) => all.tables.push((key, Table::read(document, out).await)),
                _ => {
                    let text = document.whole(out).await.filter(|_| is_among(TEXTS, &key));
                    all.texts.extend(text.map(|text| (key, Value(&text).text().into())));
                }
            }
        }
        all
    }

    /// Empty if there is none.
    pub fn table(&self, name: &str) -> &Table {
        self.tables.iter().find(|table| table.0 == name).map_or(&NO_TABLE, |table| &table.1)
    }

    pub fn text(&self, name: &str) -> &str {
        self.texts.iter().find(|text| text.0 == name).map_or("", |text| &text.1)
    }
}
