//! Keys made of several parts, and tables by them.

use crate::base::names::Names;

/// Joins numbers and texts so that different parts never give the same key, and no key is empty.
#[derive(Debug, Default)]
pub struct KeyWriter(String);

impl KeyWriter {
    pub fn write(&mut self, numbers: &[u32], texts: &[&str]) -> &str {
        self.0.clear();
        numbers.iter().for_each(|&number| self.push_number(number));
        for text in texts {
            self.push_number(text.len() as u32);
            self.0.push_str(text);
        }
        &self.0
    }

    fn push_number(&mut self, mut number: u32) {
        while number > 0 {
            self.0.push(char::from(b'0' + (number % 64) as u8));
            number /= 64;
        }
        self.0.push(' ');
    }
}

/// Things that are made the first time that their key is seen.
#[derive(Debug)]
pub struct Keyed<T> {
    writer: KeyWriter,
    keys: Names,
    pub items: Vec<T>,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self { writer: KeyWriter::default(), keys: Names::default(), items: Vec::new() }
    }
}

impl<T> Keyed<T> {
    pub fn index(&mut self, numbers: &[u32], texts: &[&str], make: impl FnOnce() -> T) -> usize {
        let index = self.keys.intern(self.writer.write(numbers, texts)).index() - 1;
        if index == self.items.len() {
            self.items.push(make());
        }
        index
    }

    pub fn get(&mut self, numbers: &[u32], texts: &[&str], make: impl FnOnce() -> T) -> &mut T {
        let index = self.index(numbers, texts, make);
        &mut self.items[index]
    }
}
