//! The bytes behind long strings, and the index that finds a code point in them.
//!
//! Programs index by code point, and in UTF-8 that means walking the text. Two things keep the walk short. A
//! *cursor* remembers the last position, which serves a scan. For a jump, *breadcrumbs* record the offset of
//! every 16th code point.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::slice;

use super::room::Room;
use crate::heap::{Body, Kind, Ref, pool};
use crate::{Failure, Outcome};

/// The number of code points from one breadcrumb to the next.
const STRIDE: usize = 16;

/// At first, a part may share a buffer that is at most this many times its size.
const MAX_PINNED: usize = 4;

/// A place in UTF-8 text.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) char: usize,
    pub(super) byte: usize,
}

/// How many bytes the code point has that starts with this one. Counting its leading ones is slow on some processors.
#[inline(always)]
pub(super) fn encoded_length(first: u8) -> usize {
    1 + usize::from(first >= 0xC0) + usize::from(first >= 0xE0) + usize::from(first >= 0xF0)
}

impl Position {
    /// Walks to code point `target` of `bytes`, which may be the end.
    #[inline]
    pub(super) fn seek(mut self, bytes: &[u8], target: usize) -> Position {
        if target > self.char + 2 {
            self = self.skip_words(bytes, target);
        }
        while self.char < target {
            self.byte += encoded_length(bytes[self.byte]);
            self.char += 1;
        }
        while self.char > target {
            self.byte -= 1;
            self.char -= usize::from(bytes[self.byte] >> 6 != 0b10);
        }
        self
    }

    /// Goes forwards eight bytes at a time, to `target` or to the last code point that this reaches.
    #[inline]
    fn skip_words(mut self, bytes: &[u8], target: usize) -> Position {
        const ONES: u64 = u64::MAX / 255;
        while let Some(word) = bytes[self.byte..].first_chunk().copied().map(u64::from_le_bytes) {
            // A byte starts a code point unless its top bits are `10`. Multiplying sums those flags, so each
            // byte of `started` counts the code points that start at it or earlier in the word.
            let started = ((!word >> 7 | word >> 6) & ONES).wrapping_mul(ONES);
            let (count, left) = ((started >> 56) as usize, target - self.char);
            if count > left {
                // The addition sets the top bit of each byte whose count is above `left`.
                let reached = (started + ONES * (127 - left as u64)) & (ONES << 7);
                return Position { char: target, byte: self.byte + reached.trailing_zeros() as usize / 8 };
            }
            self = Position { char: self.char + count, byte: self.byte + 8 };
        }
        self.byte += bytes[self.byte..].iter().take_while(|byte| byte.leading_ones() == 1).count();
        self
    }
}

/// UTF-8 text that grows at its ends only, so that views of it stay valid.
#[repr(C)]
pub(crate) struct Buffer {
    pub(crate) data: NonNull<u8>,
    pub(crate) capacity: usize,
    /// Where the text ends.
    pub(crate) used: Cell<usize>,
    /// Where the text begins. Room before it serves for prepending. That room is numbered as if each byte
    /// were a code point, so that prepending never has to renumber the text.
    start: Cell<Position>,
    /// The last position looked up, from which a scan goes on.
    cursor: Cell<Position>,
    /// Entry `n` is the offset of code point `(n + 1) * STRIDE` from `start`. Built as far as needed.
    breadcrumbs: RefCell<Vec<u32>>,
    /// How many bytes have been copied for parts that were too small to share it.
    copied: Cell<usize>,
}

// SAFETY: `objects::destroy` pairs this kind with this type.
unsafe impl Body for Buffer {
    const KIND: Kind = Kind::TextBuffer;
}

impl Buffer {
    /// The caller must fill the bytes from `front` up to `used`.
    pub(super) fn new(front: usize, used: usize, capacity: usize) -> Outcome<Ref<Buffer>> {
        let capacity = capacity.max(used).min(u32::MAX as usize);
        if capacity < used {
            return Err(Failure::OUT_OF_MEMORY);
        }
        let (data, start) = (pool::allocate_block(capacity)?, Position { char: front, byte: front });
        // SAFETY: the block is new, and `front` is at most `used`.
        unsafe { data.write_bytes(0, front) };
        Ok(Ref::new(Buffer {
            data,
            capacity,
            start: Cell::new(start),
            used: Cell::new(used),
            cursor: Cell::new(start),
            breadcrumbs: RefCell::default(),
            copied: Cell::new(0),
        }))
    }

    pub(super) fn data(&self) -> NonNull<u8> {
        self.data
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn used(&self) -> usize {
        self.used.get()
    }

    /// Whether a part of this length should share the buffer. If not, the caller copies it.
    ///
    /// A small part must not keep a large buffer alive. But a program that takes the rest of a text at each
    /// position would copy for quadratic time. So each time that a whole buffer's worth has been copied, parts
    /// of half the size may share it. Cutting a text into pieces copies it only once.
    pub(super) fn lends_to_part(&self, bytes: usize) -> bool {
        let halvings = (self.copied.get() / self.capacity) as u32;
        let is_lent = bytes * MAX_PINNED >= self.capacity.unbounded_shr(halvings);
        if !is_lent {
            self.copied.update(|copied| copied + bytes);
        }
        is_lent
    }

    pub(super) fn offset_of(&self, byte: NonNull<u8>) -> usize {
        byte.addr().get() - self.data.addr().get()
    }

    /// Adds `bytes` to the used part, if they fit.
    #[inline(always)]
    pub(super) fn try_extend(&self, bytes: usize) -> Option<Room> {
        let used = self.used.get();
        (bytes <= self.capacity - used).then(|| {
            self.used.set(used + bytes);
            // SAFETY: no view covers what was unused.
            unsafe { Room::new(self.data.add(used), self.capacity - used) }
        })
    }

    /// Adds `bytes` before the text, if it begins at `first` and they fit. Gives their address.
    pub(super) fn try_extend_front(
        &self,
        first: NonNull<u8>,
        bytes: usize,
        chars: usize,
    ) -> Option<NonNull<u8>> {
        let start = self.start.get();
        (self.offset_of(first) == start.byte && bytes <= start.byte).then(|| {
            self.start.set(Position { char: start.char - chars, byte: start.byte - bytes });
            self.breadcrumbs.borrow_mut().clear();
            // SAFETY: the block has that many bytes before the text.
            unsafe { first.sub(bytes) }
        })
    }

    /// # Safety
    /// `end` must be a position in the used part, and no view may reach past it.
    pub(super) unsafe fn truncate(&self, end: Position) {
        self.used.set(end.byte);
        self.breadcrumbs.borrow_mut().truncate((end.char - self.start.get().char) / STRIDE);
        if self.cursor.get().char > end.char {
            self.cursor.set(end);
        }
    }

    /// The offset of code point `target`, in amortised constant time.
    pub(super) fn byte_offset(&self, target: usize) -> usize {
        // SAFETY: the used part is initialised.
        let bytes = unsafe { slice::from_raw_parts(self.data.as_ptr(), self.used.get()) };
        let mut from = self.cursor.get();
        if from.char.abs_diff(target) > STRIDE / 2 {
            from = self.breadcrumb(bytes, (target - self.start.get().char) / STRIDE);
        }
        self.cursor.set(from.seek(bytes, target));
        self.cursor.get().byte
    }

    fn breadcrumb(&self, bytes: &[u8], index: usize) -> Position {
        let start = self.start.get();
        let at = |crumbs: &[u32], index: usize| Position {
            char: start.char + index * STRIDE,
            byte: index.checked_sub(1).map_or(start.byte, |entry| crumbs[entry] as usize),
        };
        let mut crumbs = self.breadcrumbs.borrow_mut();
        while crumbs.len() < index {
            let last = at(&crumbs, crumbs.len());
            crumbs.push(last.seek(bytes, last.char + STRIDE).byte as u32);
        }
        at(&crumbs, index)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: `new` allocated this block, and no view is left.
        unsafe { pool::free_block(self.data, self.capacity) }
    }
}
