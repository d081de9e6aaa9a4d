//! Arrays of bytes, which take a byte each. An entry that gives one must say `NewBytes`.

use super::Array;
use crate::{ElementKind, Outcome};

impl Array {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Outcome<Array> {
        let array = Array::for_bytes(bytes.len())?;
        array.push_bytes(bytes).map(|()| array)
    }

    /// An empty array for [`Array::push_bytes`] to fill.
    pub(crate) fn for_bytes(capacity: usize) -> Outcome<Array> {
        Array::with_capacity(ElementKind::Byte, capacity)
    }

    pub(crate) fn push_bytes(&self, bytes: &[u8]) -> Outcome<()> {
        assert!(self.element_kind() == ElementKind::Byte && self.0.gap.get() == 0);
        let (len, wanted) = (self.len(), self.len() + bytes.len());
        if wanted > self.0.capacity.get() {
            self.reallocate(ElementKind::Byte, wanted.max(2 * len))?;
        }
        // SAFETY: there is room for the bytes, and an array never lends its elements to a caller that uses it.
        unsafe { self.0.data.get().add(len).as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.0.len.set(wanted);
        Ok(())
    }

    /// A copy of the elements, if they are stored as bytes or as Integers that each fit one.
    pub(crate) fn copy_bytes(&self) -> Outcome<Option<Vec<u8>>> {
        if !matches!(self.element_kind(), ElementKind::Byte | ElementKind::Int) {
            return Ok(None);
        }
        let room = || {
            let mut copy = Vec::new();
            copy.try_reserve_exact(self.len()).map(|()| copy)
        };
        self.with_elements(
            |_| Ok(None),
            |bytes| {
                let mut copy = room()?;
                copy.extend_from_slice(bytes);
                Ok(Some(copy))
            },
            |words| {
                let mut copy = room()?;
                copy.extend(words.iter().map(|&word| word as u8));
                let all_bits = words.iter().fold(0, |bits, word| bits | word);
                Ok((all_bits <= 0xFF).then_some(copy))
            },
        )
    }
}
