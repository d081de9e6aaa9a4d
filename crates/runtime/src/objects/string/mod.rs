//! Immutable strings of code points, in one word.
//!
//! | Bytes | Form |
//! |---|---|
//! | up to 7 | *short*: the word itself |
//! | up to [`MAX_INLINE`] | *inline*: a [`Head`] followed by the bytes |
//! | more | *view*: a [`Head`] that points into a shared [`Buffer`] |
//!
//! [`short_string`] describes the short form, which machine code reads and makes too.

mod append;
mod buffer;
mod digits;
mod prepend;
mod room;
mod search;
mod slice;

use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::{alloc, fmt};

pub(crate) use buffer::Buffer;
use hako_abi::short_string;
use rustc_hash::FxBuildHasher;

use self::room::Room;
use crate::Outcome;
use crate::heap::{Flag, Header, Kind, Object, Ref, pool};

pub(crate) const MAX_SHORT: usize = short_string::MAX_BYTES;
/// Small enough that a position in an inline string fits a byte.
const MAX_INLINE: usize = 224;

#[repr(C)]
pub(crate) struct Head {
    header: Header,
    pub(crate) byte_len: Cell<u32>,
    /// Equal to `byte_len` exactly when the text is ASCII.
    pub(crate) char_len: Cell<u32>,
    pub(crate) data: NonNull<u8>,
    /// 0 until it is needed.
    pub(crate) hash: Cell<u32>,
    /// The room after an inline string's head. 0 in a view.
    pub(crate) capacity: u32,
}

#[repr(C)]
pub(crate) struct View {
    head: Head,
    pub(crate) buffer: Ref<Buffer>,
    /// The buffer's number for this string's first code point.
    first_char: u32,
}

#[repr(transparent)]
pub struct Str(u64, PhantomData<*const ()>);

/// The text of a [`Str`]. A short string has no bytes in memory to lend, so this carries them.
pub struct Text<'a> {
    long: Option<&'a [u8]>,
    short: [u8; 8],
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        let bytes =
            self.long.unwrap_or_else(|| &self.short[..short_string::byte_count(self.short[7].into())]);
        // SAFETY: strings hold UTF-8.
        unsafe { str::from_utf8_unchecked(bytes) }
    }
}

#[inline]
fn count_chars(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

impl Str {
    pub const EMPTY: Str = Str::short(0, 0, 0);

    /// `bits` has the bytes at its top, and zeros below them.
    #[inline(always)]
    const fn short(bits: u64, bytes: usize, chars: usize) -> Str {
        Str(short_string::from_bits(bits, bytes, chars), PhantomData)
    }

    #[inline]
    pub fn new(text: &str) -> Outcome<Str> {
        if text.len() > MAX_SHORT {
            return Str::long(text.as_bytes(), count_chars(text));
        }
        let bits = short_string::bits_of(text.as_bytes());
        let is_ascii = bits & u64::from_ne_bytes([0x80; 8]) == 0;
        Ok(Str::short(bits, text.len(), if is_ascii { text.len() } else { count_chars(text) }))
    }

    pub fn from_char(ch: char) -> Str {
        let mut bytes = [0; 8];
        let len = ch.encode_utf8(&mut bytes).len();
        Str::short(u64::from_be_bytes(bytes), len, 1)
    }

    /// `bytes` must be UTF-8 of `chars` code points, and too many for a short string.
    #[inline(always)]
    fn long(bytes: &[u8], chars: usize) -> Outcome<Str> {
        let (string, mut room) = Str::unwritten(bytes.len(), chars, bytes.len())?;
        room.write_bytes(bytes);
        Ok(string)
    }

    /// A long string of this length, which can grow to `capacity` bytes. The caller must write its text into
    /// the room.
    #[inline(always)]
    fn unwritten(bytes: usize, chars: usize, capacity: usize) -> Outcome<(Str, Room)> {
        if bytes > MAX_INLINE {
            return Str::unwritten_view(bytes, chars, capacity);
        }
        let capacity = capacity.max(bytes).min(MAX_INLINE).next_multiple_of(pool::GRAIN);
        let cell = pool::allocate_object(pool::Contents::Text, size_of::<Head>() + capacity).cast::<Head>();
        // SAFETY: the cell is new, and has room for the head and `capacity` bytes.
        unsafe {
            let data = cell.add(1).cast();
            cell.write(Head::new(data, bytes, chars, capacity));
            Ok((Str(cell.as_ptr() as u64, PhantomData), Room::new(data, capacity)))
        }
    }

    fn unwritten_view(bytes: usize, chars: usize, capacity: usize) -> Outcome<(Str, Room)> {
        let buffer = Buffer::new(0, bytes, capacity)?;
        let data = buffer.data();
        // SAFETY: the buffer is new.
        let room = unsafe { Room::new(data, buffer.capacity()) };
        Ok((Str::view(buffer, data, 0, bytes, chars), room))
    }

    /// `data` and the counts must describe whole code points within the used part of `buffer`.
    fn view(buffer: Ref<Buffer>, data: NonNull<u8>, first_char: usize, bytes: usize, chars: usize) -> Str {
        let cell = pool::allocate_object(pool::Contents::Text, size_of::<View>()).cast();
        let head = Head::new(data, bytes, chars, 0);
        head.header.set(Flag::View, true);
        // SAFETY: the cell has room for a view.
        unsafe { cell.write(View { head, buffer, first_char: first_char as u32 }) };
        Str(cell.as_ptr() as u64, PhantomData)
    }

    /// # Safety
    /// `word` must be that of a string, one of whose references the result takes over.
    #[inline(always)]
    pub unsafe fn from_word(word: u64) -> Str {
        Str(word, PhantomData)
    }

    #[inline(always)]
    pub fn word(&self) -> u64 {
        self.0
    }

    /// Gives up the string without releasing it.
    #[inline(always)]
    pub fn into_word(self) -> u64 {
        ManuallyDrop::new(self).0
    }

    #[inline(always)]
    pub fn is_short(&self) -> bool {
        self.0 & short_string::MARK != 0
    }

    #[inline(always)]
    fn head(&self) -> Option<&Head> {
        // SAFETY: an even word is the address of a head, which this reference keeps alive.
        (!self.is_short()).then(|| unsafe { &*(self.0 as *const Head) })
    }

    #[inline(always)]
    fn as_view(&self) -> Option<&View> {
        // SAFETY: the flag says that the head starts a view.
        self.head()?.header.has(Flag::View).then(|| unsafe { &*(self.0 as *const View) })
    }

    /// The number of code points.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.head().map_or(short_string::char_count(self.0), |head| head.char_len.get() as usize)
    }

    #[inline(always)]
    pub fn byte_len(&self) -> usize {
        self.head().map_or(short_string::byte_count(self.0), |head| head.byte_len.get() as usize)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0 == Str::EMPTY.0
    }

    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.len() == self.byte_len()
    }

    #[inline(always)]
    pub fn text(&self) -> Text<'_> {
        Text { long: self.head().map(Head::bytes), short: self.0.to_be_bytes() }
    }

    /// 0 for the empty string.
    #[inline(always)]
    pub(crate) fn first_byte(&self) -> u8 {
        self.head().map_or(short_string::byte_at(self.0, 0), |head| head.bytes()[0])
    }

    /// `None` unless it is short and ASCII. `change` gets its bytes, and must leave those that are 0.
    #[inline(always)]
    pub(crate) fn with_ascii_changed(&self, change: impl FnOnce(&mut [u8])) -> Option<Str> {
        (self.is_short() && self.is_ascii()).then(|| {
            let mut word = self.0.to_be_bytes();
            let [text @ .., _lengths] = &mut word;
            change(text);
            assert!(text.is_ascii());
            Str(u64::from_be_bytes(word), PhantomData)
        })
    }

    /// The first seven bytes as a number, with zeros for those that it lacks. Where these differ, they give the order
    /// of two strings.
    #[inline(always)]
    fn first_bytes(&self) -> u64 {
        let first_word = self.head().and_then(|head| head.bytes().first_chunk());
        first_word.map_or(self.0, |&bytes| u64::from_be_bytes(bytes)) >> u8::BITS
    }

    /// A word that is equal for equal strings. A hash table must still mix its bits.
    #[inline(always)]
    pub(crate) fn hash_word(&self) -> u64 {
        let Some(head) = self.head() else { return self.0 };
        if head.hash.get() == 0 {
            head.compute_hash();
        }
        head.hash.get().into()
    }
}

impl Head {
    #[inline(always)]
    fn new(data: NonNull<u8>, bytes: usize, chars: usize, capacity: usize) -> Head {
        Head {
            header: Header::new(Kind::String, 0),
            byte_len: Cell::new(bytes as u32),
            char_len: Cell::new(chars as u32),
            data,
            hash: Cell::new(0),
            capacity: capacity as u32,
        }
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        // SAFETY: these bytes are initialised, and appending only writes after them.
        unsafe { std::slice::from_raw_parts(self.data.as_ptr(), self.byte_len.get() as usize) }
    }

    #[inline(always)]
    fn has_bytes_of(&self, other: &Head) -> bool {
        let (a, b) = (self.bytes(), other.bytes());
        // Words and keys mostly fit two overlapping loads.
        let ends = |bytes: &[u8]| (bytes.first_chunk::<8>().copied(), bytes.last_chunk::<8>().copied());
        a.len() == b.len() && if a.len() <= 16 { ends(a) == ends(b) } else { a == b }
    }

    #[inline]
    fn compute_hash(&self) {
        self.hash.set((FxBuildHasher.hash_one(self.bytes()) as u32).max(1));
    }
}

/// # Safety
/// `header` must start a string to which no reference is left.
#[inline(always)]
pub(super) unsafe fn destroy(header: NonNull<Header>) {
    // SAFETY: the flag tells the two layouts apart, and the sizes are those that were allocated.
    unsafe {
        if header.as_ref().has(Flag::View) {
            header.cast::<View>().drop_in_place();
            pool::free_object(header, size_of::<View>());
        } else {
            pool::free_object(header, size_of::<Head>() + header.cast::<Head>().as_ref().capacity as usize);
        }
    }
}

impl Clone for Str {
    #[inline(always)]
    fn clone(&self) -> Str {
        if !self.is_short() {
            // SAFETY: this reference keeps the string alive.
            unsafe { Object::retain(self.0) }
        }
        Str(self.0, PhantomData)
    }
}

impl Drop for Str {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.is_short() {
            // SAFETY: `self` owns one reference.
            unsafe { Object::release(self.0) }
        }
    }
}

impl Default for Str {
    fn default() -> Str {
        Str::EMPTY
    }
}

/// For names and constants. Like `String`, it aborts when memory runs out; [`Str::new`] does not.
impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::new(text).unwrap_or_else(|_| alloc::handle_alloc_error(alloc::Layout::for_value(text)))
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        self.0 == other.0 || matches!((self.head(), other.head()), (Some(a), Some(b)) if a.has_bytes_of(b))
    }
}

impl Eq for Str {}

impl Ord for Str {
    /// By code point, which is also the order of UTF-8 bytes.
    #[inline(always)]
    fn cmp(&self, other: &Str) -> Ordering {
        #[inline(never)]
        fn compare_bytes(a: &Str, b: &Str) -> Ordering {
            (*a.text()).cmp(&*b.text())
        }

        if self.0 & other.0 & short_string::MARK != 0 {
            self.0.cmp(&other.0)
        } else {
            self.first_bytes().cmp(&other.first_bytes()).then_with(|| compare_bytes(self, other))
        }
    }
}

impl PartialOrd for Str {
    #[inline(always)]
    fn partial_cmp(&self, other: &Str) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Str {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A short string's low bytes are mostly zero, and simple hashers only carry bits upwards.
        state.write_u64(self.hash_word() ^ self.hash_word().swap_bytes() << 1);
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&*self.text(), f)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*self.text(), f)
    }
}
