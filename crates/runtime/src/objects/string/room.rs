//! Filling a long string's bytes. Most pieces are small, so they are copied without a call.

use std::ptr::NonNull;

use super::Str;

/// Bytes that a string counts as its own but that have not been written yet. All of them must be written
/// before the string is used.
pub(super) struct Room {
    next: NonNull<u8>,
    /// Those to be written, and any spare ones after them.
    writable: usize,
}

impl Room {
    /// # Safety
    /// `writable` bytes at `start` must be free for this to write.
    #[inline(always)]
    pub(super) unsafe fn new(start: NonNull<u8>, writable: usize) -> Room {
        Room { next: start, writable }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, text: &Str) {
        match text.head() {
            Some(head) => self.write_bytes(head.bytes()),
            // One store of the whole word; the next piece overwrites the excess.
            None if self.writable >= 8 => {
                // SAFETY: the room was just checked, and a short string has fewer than eight bytes.
                unsafe {
                    self.next.cast::<[u8; 8]>().write(text.0.to_be_bytes());
                    self.advance(text.byte_len());
                }
            }
            None => self.write_bytes(&text.0.to_be_bytes()[..text.byte_len()]),
        }
    }

    #[inline(always)]
    pub(super) fn write_bytes(&mut self, bytes: &[u8]) {
        assert!(bytes.len() <= self.writable);
        // SAFETY: there is room, which nothing else refers to, and each arm has the bytes that it needs.
        unsafe {
            match bytes.len() {
                8..=16 => self.copy_both_ends::<8>(bytes),
                17..=32 => self.copy_both_ends::<16>(bytes),
                33..=64 => self.copy_both_ends::<32>(bytes),
                len => self.next.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), len),
            }
            self.advance(bytes.len());
        }
    }

    /// Writes `text` once, and then keeps doubling what it has written. `count` is at least 1.
    pub(super) fn write_repeated(mut self, text: &Str, count: usize) {
        let (start, total) = (self.next, text.byte_len() * count);
        self.write(text);
        let mut written = text.byte_len();
        while written < total {
            let copied = written.min(total - written);
            // SAFETY: that many bytes have been written, and the room lies after them.
            self.write_bytes(unsafe { std::slice::from_raw_parts(start.as_ptr(), copied) });
            written += copied;
        }
    }

    /// Copies the first `N` and the last `N` bytes, which overlap in the middle. A copy of fixed size needs
    /// no call.
    ///
    /// # Safety
    /// There must be from `N` to twice `N` bytes, and room for them.
    #[inline(always)]
    unsafe fn copy_both_ends<const N: usize>(&self, bytes: &[u8]) {
        for offset in [0, bytes.len() - N] {
            // SAFETY: promised by the caller.
            unsafe { self.next.add(offset).as_ptr().copy_from_nonoverlapping(bytes.as_ptr().add(offset), N) };
        }
    }

    /// # Safety
    /// `bytes` must not exceed what is writable.
    #[inline(always)]
    unsafe fn advance(&mut self, bytes: usize) {
        // SAFETY: promised by the caller.
        self.next = unsafe { self.next.add(bytes) };
        self.writable -= bytes;
    }
}
