//! Searching an array and changing its order, on the elements as they are stored.

use super::Array;
use crate::{ElementKind, Tag, Value};

impl Array {
    pub fn reverse(&self) {
        self.with_elements(<[_]>::reverse, <[_]>::reverse, <[_]>::reverse);
    }

    /// The position of the first element that equals `wanted`.
    pub fn index_of(&self, wanted: &Value) -> Option<usize> {
        if let (ElementKind::Int, Tag::Int) = (self.element_kind(), wanted.tag()) {
            return self.with_elements(
                |_| None,
                |_| None,
                |words| words.iter().position(|&word| word == wanted.payload()),
            );
        }
        self.iter().position(|element| element == *wanted)
    }

    /// Sorts stably, with NaN last. Gives false unless all are numbers or all are Strings.
    pub fn sort(&self) -> bool {
        let kind = self.element_kind();
        self.with_elements(
            |values| {
                if values.iter().all(Value::is_string) {
                    values.sort_unstable_by(|a, b| a.as_str().cmp(&b.as_str()));
                } else if values.iter().all(|value| value.as_number().is_some()) {
                    values.sort_by(Value::sort_order);
                } else {
                    return false;
                }
                true
            },
            |bytes| {
                if kind == ElementKind::Byte {
                    bytes.sort_unstable();
                }
                kind == ElementKind::Byte || bytes.is_empty()
            },
            |words| {
                if kind == ElementKind::Int {
                    words.sort_unstable_by_key(|&word| word as i64);
                } else {
                    let float = |bits: &u64| Value::float(f64::from_bits(*bits));
                    words.sort_by(|a, b| float(a).sort_order(&float(b)));
                }
                true
            },
        )
    }
}
