//! A chunk's description of its own types. No id, field or order of fields is the same in all producers.
//!
//! ```text
//! metadata  start, duration, id, n strings, element
//! element   name, n × (key, value), n elements; names, keys and values are indexes of strings
//! tree      root > metadata > class (id, name) > field (name, class, constantPool, dimension) > annotation (class, value)
//! ```

use std::borrow::Cow;

use hashbrown::HashMap;

use super::wire::{Text, number};
use crate::base::limits::MAX_NAME_BYTES;
use crate::import::codec::bytes::Bytes;

/// The JDK's is about 100 kB.
const MAX_METADATA_BYTES: usize = 8 << 20;

/// Of names and annotations, each of which is copied for every use.
const MAX_WORD_BYTES: usize = MAX_NAME_BYTES / 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Byte,
    Char,
    /// With the number of bits.
    Integer(u32),
    Float,
    Double,
    Text,
    Fields,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    None,
    Ticks,
    /// With the nanoseconds in one.
    Span(i64),
    MomentInTicks,
    Address,
}

pub struct Type {
    pub name: String,
    pub encoding: Encoding,
    pub fields: Vec<Field>,
    /// A wrapper around its one field.
    pub is_simple: bool,
    /// The topmost.
    pub category: String,
}

pub struct Field {
    pub name: String,
    /// An index into [`Metadata::types`].
    pub of_type: usize,
    pub is_constant: bool,
    pub is_array: bool,
    pub is_unsigned: bool,
    pub unit: Unit,
}

#[derive(Default)]
pub struct Metadata {
    pub types: Vec<Type>,
    index_by_id: HashMap<u64, usize>,
}

struct Element<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Element<'a> {
    fn get(&self, key: &str) -> &'a str {
        self.attributes.iter().find(|attribute| attribute.0 == key).map_or("", |attribute| attribute.1)
    }
}

impl Metadata {
    pub fn read(payload: &[u8]) -> Option<Self> {
        let bytes = &mut Bytes::new(payload.get(..MAX_METADATA_BYTES).unwrap_or(payload));
        let [_start, _duration, _id, count] = [(); 4].map(|()| number(bytes));
        let string = |_| Some(Text::read(bytes)?.decode(MAX_WORD_BYTES).unwrap_or_default());
        let strings: Vec<Cow<str>> = (0..count?).map(string).collect::<Option<_>>()?;
        let elements = read_elements(bytes, &strings)?;

        let mut metadata = Self::default();

        elements.iter().filter(|element| element.name == "class").try_for_each(|class| metadata.add_type(class))?;
        // In the order of the file, a field belongs to the latest class and an annotation to the latest field or setting.
        let (mut classes_seen, mut owner) = (0usize, "");
        for element in &elements {
            let of_type = element.get("class").parse().ok().and_then(|id| metadata.find(id));
            match (element.name, classes_seen.checked_sub(1)) {
                ("class", _) => classes_seen += 1,
                ("field", Some(class)) => metadata.types[class].fields.push(Field {
                    name: element.get("name").to_owned(),
                    of_type: of_type?,
                    is_constant: element.get("constantPool") == "true",
                    is_array: element.get("dimension") == "1",
                    is_unsigned: false,
                    unit: Unit::None,
                }),
                ("annotation", Some(class)) => {
                    of_type.inspect(|&annotation| metadata.annotate(class, owner == "field", annotation, element));
                    continue;
                }
                _ => {}
            }
            owner = element.name;
        }
        Some(metadata)
    }

    fn add_type(&mut self, class: &Element) -> Option<()> {
        let encoding = match class.get("name") {
            "boolean" => Encoding::Boolean,
            "byte" => Encoding::Byte,
            "char" => Encoding::Char,
            "short" => Encoding::Integer(16),
            "int" => Encoding::Integer(32),
            "long" => Encoding::Integer(64),
            "float" => Encoding::Float,
            "double" => Encoding::Double,
            "java.lang.String" => Encoding::Text,
            _ => Encoding::Fields,
        };
        self.index_by_id.insert(class.get("id").parse().ok()?, self.types.len());
        let (name, is_simple) = (class.get("name").to_owned(), class.get("simpleType") == "true");
        self.types.push(Type { name, encoding, fields: Vec::new(), is_simple, category: String::new() });
        Some(())
    }

    fn annotate(&mut self, class: usize, is_on_field: bool, annotation: usize, element: &Element) {
        let name = self.types[annotation].name.rsplit('.').next().unwrap_or_default().to_owned();
        let class = &mut self.types[class];
        // A class's own annotations can follow its fields, but none of them is one that fields have.
        match (name.as_str(), element.get("value"), class.fields.last_mut().filter(|_| is_on_field)) {
            ("Category", ..) => element.get("value-0").clone_into(&mut class.category),
            ("Unsigned", _, Some(field)) => field.is_unsigned = true,
            ("MemoryAddress", _, Some(field)) => field.unit = Unit::Address,
            ("Timestamp", "TICKS", Some(field)) => field.unit = Unit::MomentInTicks,
            ("Timespan", unit, Some(field)) => {
                field.unit = match unit {
                    "TICKS" => Unit::Ticks,
                    "SECONDS" => Unit::Span(1_000_000_000),
                    "MILLISECONDS" => Unit::Span(1_000_000),
                    "MICROSECONDS" => Unit::Span(1000),
                    _ => Unit::Span(1),
                };
            }
            _ => {}
        }
    }

    #[inline]
    pub fn find(&self, id: u64) -> Option<usize> {
        self.index_by_id.get(&id).copied()
    }
}

/// The whole tree, each element before its children.
fn read_elements<'a>(bytes: &mut Bytes, strings: &'a [Cow<str>]) -> Option<Vec<Element<'a>>> {
    let word = |bytes: &mut Bytes| strings.get(usize::try_from(number(bytes)?).ok()?).map(|word| &**word);
    let (mut elements, mut awaited) = (Vec::new(), 1u64);
    while awaited > 0 {
        let name = word(bytes)?;
        let attributes = (0..number(bytes)?).map(|_| Some((word(bytes)?, word(bytes)?))).collect::<Option<_>>()?;
        elements.push(Element { name, attributes });
        awaited = (awaited - 1).checked_add(number(bytes)?)?;
    }
    Some(elements)
}
