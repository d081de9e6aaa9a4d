//! The thread's heap of reference-counted objects. This page has their common header, and references to them.
//!
//! | Module | Job |
//! |---|---|
//! | `pool`, `page`, `chunks` | allocating: size classes, their pages, and where those come from |
//! | `release` | freeing an object when its count reaches zero |
//! | `cycles` | freeing objects that only hold each other |
//! | `usage` | how much is in use; when to collect, and when to give memory back |
//! | `reserve` | running out of memory |
//! | `lease` | the start and end of a run |

mod chunks;
mod cycles;
mod lease;
mod page;
pub(crate) mod pool;
mod release;
mod reserve;
mod usage;

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;

pub use cycles::collect_cycles;
pub(crate) use cycles::{after_gaining_weight, collect_if_due, needs_to_grow, require_room};
pub(crate) use lease::Lease;
use pool::Contents;
pub use pool::live_objects;
pub(crate) use release::{
    destroy, destroy_counted, destroy_held, for_each_dying, release_all, release_unless_last,
};
pub use reserve::recover_heap;
pub(crate) use usage::Weight;
pub use usage::{
    HeapOptions, MAX_HEAP_BYTES, configure_heap, heap_bytes, set_heap_limit, when_heap_has_shrunk,
};

/// What follows a header. Where a [`crate::Tag`] has the same name, it has the same number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Kind {
    String = 5,
    Array,
    Map,
    Instance,
    Closure,
    Cell,
    Enum,
    Future,
    Weak,
    Error,
    Library,
    TextBuffer,
}

impl Kind {
    /// Whether every object of this kind is a head followed by values. Some library boxes are so too.
    #[inline(always)]
    pub(crate) fn is_record(self) -> bool {
        (Kind::Instance..=Kind::Future).contains(&self)
    }

    /// The pages that such objects belong in.
    #[inline(always)]
    pub(crate) fn contents(self) -> Contents {
        if matches!(self, Kind::String | Kind::TextBuffer) { Contents::Text } else { Contents::Traced }
    }
}

/// A bit of [`Header::flags`].
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Flag {
    /// A weak reference points here.
    WeaklyHeld = 1,
    /// The array's text is being written.
    BeingShown = 2,
    /// The object is being written as JSON.
    BeingEncoded = 4,
    /// `fini()` has been called on the instance.
    Finalising = 8,
    /// The string's bytes are in a shared buffer.
    View = 16,
    /// A collection is under way, and has not yet found the object to be reachable.
    Suspect = 32,
    /// The array has been searched for a value that is no Float.
    UnboxingTried = 64,
}

/// The first eight bytes of every object.
#[repr(C, align(8))]
pub(crate) struct Header {
    /// The number of references. It cannot wrap in a heap of [`MAX_HEAP_BYTES`].
    pub(crate) count: Cell<u32>,
    pub(crate) kind: Kind,
    pub(crate) flags: Cell<u8>,
    /// A record's slot count, an array's element kind, a map's room, or an inline string's cursor.
    pub(crate) extra: Cell<u16>,
}

impl Header {
    #[inline(always)]
    pub(crate) fn new(kind: Kind, extra: u16) -> Header {
        Header { count: Cell::new(1), kind, flags: Cell::new(0), extra: Cell::new(extra) }
    }

    #[inline(always)]
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.flags.get() & flag as u8 != 0
    }

    #[inline(always)]
    pub(crate) fn set(&self, flag: Flag, on: bool) {
        self.flags.set(if on { self.flags.get() | flag as u8 } else { self.flags.get() & !(flag as u8) });
    }

    #[inline(always)]
    pub(crate) fn is_unique(&self) -> bool {
        self.count.get() == 1
    }
}

/// One reference to an object of any kind.
#[repr(transparent)]
pub(crate) struct Object(NonNull<Header>);

impl Object {
    /// # Safety
    /// `header` must start a complete object, one of whose references the result takes over.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(header: NonNull<Header>) -> Object {
        Object(header)
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> NonNull<Header> {
        self.0
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline(always)]
    pub(crate) fn into_address(self) -> u64 {
        ManuallyDrop::new(self).address()
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> &Header {
        // SAFETY: this reference keeps the object alive.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// `address` must be that of a live object.
    #[inline(always)]
    pub(crate) unsafe fn retain(address: u64) {
        // SAFETY: promised by the caller.
        let count = unsafe { &(*(address as *const Header)).count };
        count.set(count.get() + 1);
    }

    /// # Safety
    /// The caller must own a reference to the object at `address`, and gives it up.
    #[inline(always)]
    pub(crate) unsafe fn release(address: u64) {
        // SAFETY: the object lives until its count is 0, and then nothing else can reach it.
        unsafe {
            let header = NonNull::new_unchecked(address as *mut Header);
            let count = header.as_ref().count.get() - 1;
            header.as_ref().count.set(count);
            if count == 0 {
                destroy(header.cast());
            }
        }
    }
}

impl Clone for Object {
    #[inline(always)]
    fn clone(&self) -> Object {
        // SAFETY: this reference keeps the object alive.
        unsafe { Object::retain(self.address()) };
        Object(self.0)
    }
}

impl Drop for Object {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `self` owns one reference.
        unsafe { Object::release(self.address()) }
    }
}

/// An object of fixed size.
#[repr(C)]
pub(crate) struct Boxed<T> {
    header: Header,
    pub(crate) body: T,
}

/// The body of a [`Boxed`] object.
///
/// # Safety
/// `objects::destroy` must treat objects of this kind as a `Boxed<Self>`.
pub(crate) unsafe trait Body {
    const KIND: Kind;
}

/// One reference to a [`Boxed`] object.
#[repr(transparent)]
pub(crate) struct Ref<T>(Object, PhantomData<T>);

impl<T: Body> Ref<T> {
    #[inline]
    pub(crate) fn new(body: T) -> Ref<T> {
        Ref::with_room(0, 0, |_| body)
    }

    /// An object whose body is followed by `bytes` of room. `body` is given their address, and must not
    /// allocate. Such an object cannot be freed by [`Self::destroy`], which does not know its size.
    #[inline(always)]
    pub(crate) fn with_room(extra: u16, bytes: usize, body: impl FnOnce(NonNull<u8>) -> T) -> Ref<T> {
        const { assert!(size_of::<Boxed<T>>() <= pool::MAX_SMALL && align_of::<Boxed<T>>() == 8) };
        let cell = pool::allocate_object(T::KIND.contents(), size_of::<Boxed<T>>() + bytes);
        let boxed = cell.cast::<Boxed<T>>();
        // SAFETY: the cell is new, and large and aligned enough.
        unsafe {
            boxed.write(Boxed { header: Header::new(T::KIND, extra), body: body(boxed.add(1).cast()) })
        };
        Ref(Object(cell), PhantomData)
    }

    /// Where the body ends, and any room begins.
    #[inline(always)]
    pub(crate) fn room(&self) -> NonNull<u8> {
        // SAFETY: the object is at least this large.
        unsafe { self.0.0.cast::<Boxed<T>>().add(1).cast() }
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> &Header {
        self.0.header()
    }

    pub(crate) fn into_object(self) -> Object {
        self.0
    }

    /// # Safety
    /// `header` must start a `Boxed<T>` to which no reference is left.
    #[inline]
    pub(crate) unsafe fn destroy(header: NonNull<Header>) {
        // SAFETY: promised by the caller; the size is the one `new` asked for.
        unsafe {
            header.cast::<Boxed<T>>().drop_in_place();
            pool::free_object(header, size_of::<Boxed<T>>());
        }
    }
}

impl<T> Clone for Ref<T> {
    #[inline(always)]
    fn clone(&self) -> Ref<T> {
        Ref(self.0.clone(), PhantomData)
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: `new` made a `Boxed<T>`, which this reference keeps alive.
        unsafe { &self.0.0.cast::<Boxed<T>>().as_ref().body }
    }
}
