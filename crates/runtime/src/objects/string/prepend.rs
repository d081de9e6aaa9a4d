//! Joining a little text to the front of a long string, as `s = piece + s` does.
//!
//! Copying `s` each time would take quadratic time. So the text is copied once into a buffer with room before
//! it, and later pieces are written there.

use super::Str;
use super::buffer::Buffer;
use super::room::Room;
use crate::Outcome;

/// A string of fewer bytes is simply copied.
const LEAST_BYTES: usize = 1024;

impl Str {
    /// Whether `self + tail`, for a tail of this many bytes, is better done by prepending to the tail.
    #[inline(always)]
    pub(super) fn is_prefix_for(&self, bytes: usize) -> bool {
        bytes >= LEAST_BYTES && bytes / 4 > self.byte_len()
    }

    /// `self` followed by `tail`, where [`Self::is_prefix_for`] holds.
    #[inline(never)]
    pub(super) fn prepended_to(&self, tail: &Str) -> Outcome<Str> {
        let (bytes, chars) = (self.byte_len() + tail.byte_len(), self.len() + tail.len());
        if let Some(view) = tail.as_view()
            && let Some(data) = view.buffer.try_extend_front(view.head.data, self.byte_len(), self.len())
        {
            // SAFETY: no view covers the bytes that the buffer has just added.
            unsafe { Room::new(data, self.byte_len()) }.write(self);
            let first_char = view.first_char as usize - self.len();
            return Ok(Str::view(view.buffer.clone(), data, first_char, bytes, chars));
        }
        // Room at both ends, for text that is wrapped again and again.
        let spare = (bytes / 4).min((u32::MAX as usize).saturating_sub(bytes) / 2);
        let buffer = Buffer::new(spare, spare + bytes, bytes + 2 * spare)?;
        // SAFETY: the buffer is new, and has room for the text after its spare bytes.
        let (data, mut room) =
            unsafe { (buffer.data().add(spare), Room::new(buffer.data().add(spare), bytes)) };
        room.write(self);
        room.write(tail);
        Ok(Str::view(buffer, data, spare, bytes, chars))
    }
}
