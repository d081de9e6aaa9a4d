//! Making many elements at once, without boxing those that are unboxed.

use std::ops::Range;

use super::{Array, Elements};
use crate::{ElementKind, Outcome, Value};

impl Array {
    /// A new array of the elements in `range` that exist.
    pub fn slice(&self, range: Range<usize>) -> Outcome<Array> {
        let (kind, len) = (self.element_kind(), range.end.min(self.len()).saturating_sub(range.start));
        let slice = Array::with_capacity(kind, len)?;
        if len > 0 {
            let (from, to) = (self.0.data.get(), slice.0.data.get());
            // SAFETY: the range is within this array, and the new one has room for it.
            unsafe {
                if kind == ElementKind::Any {
                    let (from, to) = (from.cast::<Value>().add(range.start), to.cast::<Value>());
                    (0..len).for_each(|index| to.add(index).write(from.add(index).as_ref().clone()));
                } else {
                    to.copy_from_nonoverlapping(from.add(range.start * kind.size()), len * kind.size());
                }
            }
            slice.0.len.set(len);
        }
        Ok(slice)
    }

    /// An array that holds `value` this many times.
    pub fn filled(count: usize, value: &Value) -> Outcome<Array> {
        let kind = ElementKind::of(value);
        let array = Array::with_capacity(kind, count)?;
        let data = array.0.data.get();
        // SAFETY: the array has room for `count` elements of the value's kind.
        (0..count).for_each(|index| unsafe { kind.write(data, index, value.clone()) });
        array.0.len.set(count);
        Ok(array)
    }

    /// A new array of these elements, followed by those of `other`.
    pub fn concat(&self, other: &Array) -> Outcome<Array> {
        let kind = match (self.element_kind(), other.element_kind()) {
            (_, second) if self.is_empty() => second,
            (first, second) if first == second || other.is_empty() => first,
            _ => ElementKind::Any,
        };
        let joined = Array::with_capacity(kind, self.len() + other.len())?;
        joined.push_all(self)?;
        joined.push_all(other)?;
        Ok(joined)
    }

    /// Adds the elements of `other`, which may be this array.
    pub fn push_all(&self, other: &Array) -> Outcome<()> {
        let (kind, len, added) = (self.element_kind(), self.len(), other.len());
        if kind != other.element_kind() || kind == ElementKind::Any {
            return (0..added).try_for_each(|index| self.push(other.get(index as i64)));
        }
        if len + added > self.0.capacity.get() {
            self.close_gap();
            // As in `make_room`, a little room from the gap is not enough.
            if len + added + len / 2 > self.0.capacity.get() {
                self.reallocate(kind, 2 * len + added)?;
            }
        }
        // SAFETY: both arrays hold unboxed elements of one kind, and there is room after those of this one.
        unsafe {
            let end = self.0.data.get().add(len * kind.size());
            end.copy_from_nonoverlapping(other.0.data.get(), added * kind.size());
        }
        self.0.len.set(len + added);
        Ok(())
    }
}
