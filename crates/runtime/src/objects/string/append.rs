//! Joining strings. Appending takes amortised constant time per byte, shared or not.

use std::fmt::{self, Write};
use std::iter;

use super::buffer::Position;
use super::{Head, MAX_INLINE, MAX_SHORT, Str, View, count_chars};
use crate::{Failure, Outcome};

impl Str {
    /// Makes `self` stand for the longer text. Other holders of the string see no change, and
    /// neither does `self` on failure.
    #[inline(always)]
    pub fn append(&mut self, tail: &Str) -> Outcome<()> {
        if tail.is_short() {
            let (bytes, chars) = (tail.byte_len(), tail.len());
            match self.head() {
                None if self.byte_len() + bytes <= MAX_SHORT => {
                    // The lengths in the low byte add without a carry.
                    self.0 += ((tail.0 & !0xff) >> (8 * self.byte_len())) + (tail.0 & 0xfe);
                    return Ok(());
                }
                Some(head) if head.has_own_room(8) => {
                    // SAFETY: there is room for the whole word, of which `bytes` count.
                    unsafe { head.end().cast::<[u8; 8]>().write(tail.0.to_be_bytes()) };
                    head.lengthen(bytes, chars);
                    return Ok(());
                }
                _ => {}
            }
        }
        self.append_slow(tail)
    }

    #[inline(never)]
    fn append_slow(&mut self, tail: &Str) -> Outcome<()> {
        if self.is_empty() {
            *self = tail.clone();
            return Ok(());
        }
        if tail.is_short() && self.as_view().is_some_and(|view| view.try_extend_with_word(tail)) {
            self.lengthen_view(tail.byte_len(), tail.len());
            return Ok(());
        }
        self.push_counted(&tail.text(), tail.len(), 0)
    }

    /// Takes in what was just written after this view.
    #[inline(always)]
    fn lengthen_view(&mut self, bytes: usize, chars: usize) {
        let view = self.as_view().expect("only views have a buffer to extend");
        if view.head.header.is_unique() {
            view.head.lengthen(bytes, chars);
        } else {
            let (bytes, chars) = (self.byte_len() + bytes, self.len() + chars);
            *self = Str::view(view.buffer.clone(), view.head.data, view.first_char as usize, bytes, chars);
        }
    }

    #[inline]
    pub fn push_str(&mut self, tail: &str) -> Outcome<()> {
        let chars = count_chars(tail);
        if tail.len() <= MAX_SHORT {
            self.append(&Str::with_count(tail, chars)?)
        } else {
            self.push_counted(tail, chars, 0)
        }
    }

    pub fn push_int(&mut self, number: i64) -> Outcome<()> {
        self.push_str(itoa::Buffer::new().format(number))
    }

    pub fn push_float(&mut self, number: f64) -> Outcome<()> {
        self.push_fmt(format_args!("{number}"))
    }

    pub(crate) fn push_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Outcome<()> {
        struct Sink<'a>(&'a mut Str);

        impl Write for Sink<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.push_str(text).map_err(|_| fmt::Error)
            }
        }

        Sink(self).write_fmt(arguments).map_err(|_| Failure::OUT_OF_MEMORY)
    }

    /// Appends several strings, making room for all of them at once.
    pub fn append_all<'a>(&mut self, tails: impl Iterator<Item = &'a Str> + Clone) -> Outcome<()> {
        let mut upcoming: usize = tails.clone().map(Str::byte_len).sum();
        for tail in tails {
            upcoming -= tail.byte_len();
            let can_share = self.is_empty() && tail.as_view().is_some();
            if can_share || self.byte_len() + tail.byte_len() <= MAX_SHORT {
                self.append(tail)?;
            } else {
                self.push_counted(&tail.text(), tail.len(), upcoming)?;
            }
        }
        Ok(())
    }

    /// The result must be too long for a short string. `upcoming` more bytes are expected.
    fn push_counted(&mut self, tail: &str, chars: usize, upcoming: usize) -> Outcome<()> {
        if tail.is_empty() {
            return Ok(());
        }
        let (old_bytes, all_chars) = (self.byte_len(), self.len() + chars);
        let bytes = old_bytes + tail.len();
        if let Some(view) = self.as_view() {
            if view.try_extend_buffer(tail) {
                self.lengthen_view(tail.len(), chars);
                return Ok(());
            }
        } else if let Some(head) = self.head().filter(|head| head.has_own_room(tail.len())) {
            // SAFETY: there is room, and `tail` cannot borrow from a string that only `self` holds.
            unsafe { head.end().copy_from_nonoverlapping(tail.as_ptr(), tail.len()) };
            head.lengthen(tail.len(), chars);
            return Ok(());
        }
        // Spare room only pays for a string that is being built: one that nobody else holds, or
        // one too long to copy at every step.
        let is_growing = old_bytes >= tail.len()
            && self.head().is_some_and(|head| head.header.is_unique() || bytes > MAX_INLINE);
        let capacity = bytes + upcoming.max(if is_growing { bytes / 2 } else { 0 });
        *self = Str::from_parts([&*self.text(), tail], bytes, all_chars, capacity)?;
        Ok(())
    }

    /// Empty if `count` is below 1.
    pub fn repeat(&self, count: i64) -> Outcome<Str> {
        let count = if self.is_empty() { 0 } else { count.max(0) as usize };
        let bytes = self.byte_len().checked_mul(count).ok_or(Failure::OUT_OF_MEMORY)?;
        let text = self.text();
        if bytes <= MAX_SHORT {
            let mut repeated = Str::EMPTY;
            return (0..count).try_for_each(|_| repeated.append(self)).map(|()| repeated);
        }
        Str::from_parts(iter::repeat_n(&*text, count), bytes, self.len() * count, bytes)
    }
}

impl Head {
    /// Whether this is an inline string with one holder and room for `bytes` more.
    #[inline(always)]
    fn has_own_room(&self, bytes: usize) -> bool {
        self.header.is_unique() && self.byte_len.get() as usize + bytes <= self.capacity as usize
    }

    #[inline(always)]
    fn end(&self) -> *mut u8 {
        self.data.as_ptr().wrapping_add(self.byte_len.get() as usize)
    }

    #[inline(always)]
    fn lengthen(&self, bytes: usize, chars: usize) {
        self.byte_len.set(self.byte_len.get() + bytes as u32);
        self.char_len.set(self.char_len.get() + chars as u32);
        self.hash.set(0);
    }
}

impl View {
    /// The offset in the buffer at which this view ends.
    #[inline(always)]
    fn end(&self) -> usize {
        self.buffer.offset_of(self.head.data) + self.head.byte_len.get() as usize
    }

    /// Like `try_extend_buffer` for a short string, with one store in place of a copy.
    #[inline(always)]
    fn try_extend_with_word(&self, tail: &Str) -> bool {
        self.end() == self.buffer.used() && self.buffer.try_push(&tail.0.to_be_bytes(), tail.byte_len())
    }

    /// Writes `tail` right after this view, unless that place is taken or too small.
    #[inline]
    fn try_extend_buffer(&self, tail: &str) -> bool {
        let end = self.end();
        if end != self.buffer.used() {
            if !self.buffer.header().is_unique() {
                return false;
            }
            let char = (self.first_char + self.head.char_len.get()) as usize;
            // SAFETY: this is the buffer's only view, and it ends there.
            unsafe { self.buffer.truncate(Position { char, byte: end }) };
        }
        self.buffer.try_push(tail.as_bytes(), tail.len())
    }
}
