//! Joining strings.
//!
//! Programs build text with `s = s + piece`. Copying `s` each time would take quadratic time, so the piece is
//! written after `s` in place wherever nobody can tell:
//!
//! - An inline string that has only one holder simply grows.
//! - A view that ends where its buffer's text ends extends the buffer. Other views keep their lengths, and so
//!   do not see the new bytes.
//!
//! Otherwise the text is copied, with room to spare. So appending takes amortised constant time per byte.

use std::fmt::{self, Write};

use super::buffer::Position;
use super::room::Room;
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
                    self.append_within_word(tail);
                    return Ok(());
                }
                // With eight bytes of room, the tail can be written as one word.
                Some(head) if head.has_own_room(8) => {
                    head.lengthen_inline(bytes, chars).write(tail);
                    return Ok(());
                }
                _ => {}
            }
        }
        self.append_slow(tail)
    }

    /// Both must be short, and so must the result.
    #[inline(always)]
    fn append_within_word(&mut self, tail: &Str) {
        // The tail's bytes go after this string's. The low bytes hold the lengths, which add without a carry
        // once the tail's mark bit is masked off.
        self.0 += ((tail.0 & !0xff) >> (8 * self.byte_len())) + (tail.0 & 0xfe);
    }

    #[inline(never)]
    fn append_slow(&mut self, tail: &Str) -> Outcome<()> {
        if self.is_empty() {
            *self = tail.clone();
        } else if self.is_prefix_for(tail.byte_len()) {
            *self = self.prepended_to(tail)?;
        } else if !tail.is_empty() {
            self.lengthen(tail.byte_len(), tail.len())?.write(tail);
        }
        Ok(())
    }

    #[inline]
    pub fn push_str(&mut self, tail: &str) -> Outcome<()> {
        if tail.len() <= MAX_SHORT {
            self.append(&Str::new(tail)?)
        } else {
            self.lengthen(tail.len(), count_chars(tail)).map(|mut room| room.write_bytes(tail.as_bytes()))
        }
    }

    #[inline]
    pub(crate) fn push_int(&mut self, number: i64) -> Outcome<()> {
        self.append(&Str::from_int(number)?)
    }

    pub(crate) fn push_float(&mut self, number: f64) -> Outcome<()> {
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
    #[inline(always)]
    pub fn append_all<'a>(&mut self, mut tails: impl Iterator<Item = &'a Str> + Clone) -> Outcome<()> {
        // Sharing the first keeps `"" + s + x` from copying a long `s`.
        if self.is_empty() {
            *self = tails.next().cloned().unwrap_or_default();
        }
        let (bytes, chars) =
            tails.clone().fold((0, 0), |(bytes, chars), tail| (bytes + tail.byte_len(), chars + tail.len()));
        if self.byte_len() + bytes <= MAX_SHORT {
            tails.for_each(|tail| self.append_within_word(tail));
        } else if self.is_prefix_for(bytes) {
            let mut joined = self.clone();
            tails.try_for_each(|tail| joined.append_slow(tail))?;
            *self = joined;
        } else if bytes > 0 {
            let mut room = self.lengthen(bytes, chars)?;
            tails.for_each(|tail| room.write(tail));
        }
        Ok(())
    }

    /// Makes the string longer, and gives the room for its new end. It must then be too long to be short.
    #[inline(always)]
    fn lengthen(&mut self, bytes: usize, chars: usize) -> Outcome<Room> {
        let (old_bytes, all_bytes, all_chars) =
            (self.byte_len(), self.byte_len() + bytes, self.len() + chars);
        if let Some(head) = self.head().filter(|head| head.has_own_room(bytes)) {
            return Ok(head.lengthen_inline(bytes, chars));
        }
        if let Some(view) = self.as_view()
            && let Some(room) = view.try_extend_buffer(bytes)
        {
            if view.head.header.is_unique() {
                view.head.lengthen(bytes, chars);
            } else {
                *self = Str::view(
                    view.buffer.clone(),
                    view.head.data,
                    view.first_char as usize,
                    all_bytes,
                    all_chars,
                );
            }
            return Ok(room);
        }
        // Much spare room only pays for a string that is being built: one that nobody else holds, or one
        // too long to copy at every step. A little lets the last piece be stored as a word.
        let is_growing = old_bytes >= bytes
            && self.head().is_some_and(|head| head.header.is_unique() || all_bytes > MAX_INLINE);
        let spare = MAX_SHORT + if is_growing { all_bytes / 2 } else { 0 };
        let (longer, mut room) = Str::unwritten(all_bytes, all_chars, all_bytes + spare)?;
        room.write(self);
        *self = longer;
        Ok(room)
    }

    /// Empty if `count` is below 1.
    pub fn repeat(&self, count: i64) -> Outcome<Str> {
        let count = if self.is_empty() { 0 } else { count.max(0) as usize };
        let bytes = self.byte_len().checked_mul(count).ok_or(Failure::OUT_OF_MEMORY)?;
        if bytes <= MAX_SHORT {
            let mut repeated = Str::EMPTY;
            for _ in 0..count {
                repeated.append_within_word(self);
            }
            return Ok(repeated);
        }
        let (repeated, room) = Str::unwritten(bytes, self.len() * count, bytes)?;
        room.write_repeated(self, count);
        Ok(repeated)
    }
}

impl Head {
    /// Whether this is an inline string with one holder and room for `bytes` more.
    #[inline(always)]
    fn has_own_room(&self, bytes: usize) -> bool {
        self.header.is_unique() && self.byte_len.get() as usize + bytes <= self.capacity as usize
    }

    /// For a string that `has_own_room`.
    #[inline(always)]
    fn lengthen_inline(&self, bytes: usize, chars: usize) -> Room {
        let used = self.byte_len.get() as usize;
        self.lengthen(bytes, chars);
        // SAFETY: nobody else holds the string, and its cell goes on to `capacity`.
        unsafe { Room::new(self.data.add(used), self.capacity as usize - used) }
    }

    #[inline(always)]
    fn lengthen(&self, bytes: usize, chars: usize) {
        self.byte_len.set(self.byte_len.get() + bytes as u32);
        self.char_len.set(self.char_len.get() + chars as u32);
        self.hash.set(0);
    }
}

impl View {
    /// Room right after this view, unless another view has taken that place or the buffer is full. If no
    /// other view is left, text beyond this one is dead, and its place is reused.
    #[inline(always)]
    fn try_extend_buffer(&self, bytes: usize) -> Option<Room> {
        let end = self.buffer.offset_of(self.head.data) + self.head.byte_len.get() as usize;
        if end != self.buffer.used() {
            if !self.buffer.header().is_unique() {
                return None;
            }
            let char = (self.first_char + self.head.char_len.get()) as usize;
            // SAFETY: this is the buffer's only view.
            unsafe { self.buffer.truncate(Position { char, byte: end }) };
        }
        self.buffer.try_extend(bytes)
    }
}
