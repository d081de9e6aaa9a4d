//! Arrays, stored by the kind of their elements.
//!
//! An array of only Integers, only Floats or only Bools keeps them without tags, in eight bytes or one. The
//! first element of another kind converts the array to whole values. Bytes that a built-in has read take one
//! byte each, until a larger Integer is stored among them. An array whose Integers have all been replaced by Floats
//! is unboxed again.
//!
//! Removing an element near the front moves the elements before it, and leaves a *gap* at the start of the
//! block. So an array that serves as a queue does not move all of its elements each time.
//!
//! A short array has its elements in its *own room*, which is part of the object, so it takes one allocation.
//! When it outgrows that, the elements move to a block.

mod bytes;
mod copies;
mod order;

use std::cell::Cell;
use std::mem::{self, ManuallyDrop};
use std::ptr::NonNull;
use std::slice;

use hako_abi::layout::MAX_ARRAY_ROOM;

use crate::heap::{self, Body, Boxed, Flag, Header, Kind, Ref, pool};
use crate::{ElementKind, Failure, Outcome, Tag, Value};

/// Reading and writing the elements of one [`ElementKind`].
trait Elements {
    fn of(value: &Value) -> Self;
    fn holds(self, value: &Value) -> bool;
    fn widened_for(self, value: &Value) -> Self;
    unsafe fn read(self, data: NonNull<u8>, index: usize) -> ManuallyDrop<Value>;
    unsafe fn write(self, data: NonNull<u8>, index: usize, value: Value);
}

impl Elements for ElementKind {
    #[inline(always)]
    fn of(value: &Value) -> ElementKind {
        match value.tag() {
            Tag::Bool => ElementKind::Bool,
            Tag::Int => ElementKind::Int,
            Tag::Float => ElementKind::Float,
            _ => ElementKind::Any,
        }
    }

    #[inline(always)]
    fn holds(self, value: &Value) -> bool {
        self == ElementKind::Any
            || self as u64 == value.tag() as u64
            || self == ElementKind::Byte && value.as_int().is_some_and(|number| u8::try_from(number).is_ok())
    }

    /// The narrowest kind that holds both the elements of this one and the value.
    fn widened_for(self, value: &Value) -> ElementKind {
        match (self, value.tag()) {
            _ if self.holds(value) => self,
            (ElementKind::Byte, Tag::Int) => ElementKind::Int,
            _ => ElementKind::Any,
        }
    }

    /// # Safety
    /// Element `index` of `data` must be initialised, and of this kind.
    #[inline(always)]
    unsafe fn read(self, data: NonNull<u8>, index: usize) -> ManuallyDrop<Value> {
        // SAFETY: promised by the caller.
        ManuallyDrop::new(unsafe {
            match self {
                ElementKind::Any => data.cast::<Value>().add(index).read(),
                ElementKind::Bool => Value::bool(data.add(index).read() != 0),
                ElementKind::Byte => Value::int(data.add(index).read().into()),
                ElementKind::Int => Value::int(data.cast().add(index).read()),
                ElementKind::Float => Value::float(data.cast().add(index).read()),
            }
        })
    }

    /// # Safety
    /// `data` must have room for element `index`, and this kind must hold `value`.
    #[inline(always)]
    unsafe fn write(self, data: NonNull<u8>, index: usize, value: Value) {
        // SAFETY: promised by the caller.
        unsafe {
            match self {
                ElementKind::Any => data.cast().add(index).write(value),
                ElementKind::Bool | ElementKind::Byte => data.add(index).write(value.into_raw().1 as u8),
                ElementKind::Int | ElementKind::Float => data.cast().add(index).write(value.into_raw().1),
            }
        }
    }
}

/// `data` has room for `capacity` elements, of which `len` are initialised. Their kind is in the
/// header.
#[repr(C)]
pub(crate) struct ArrayBody {
    pub(crate) len: Cell<usize>,
    pub(crate) capacity: Cell<usize>,
    pub(crate) data: Cell<NonNull<u8>>,
    /// The bytes of the block before `data`, left by removals near the front.
    pub(crate) gap: Cell<usize>,
    /// The size of its own room, whether or not the elements are still there.
    pub(crate) room_bytes: usize,
}

// SAFETY: `destroy` below treats this kind as this type.
unsafe impl Body for ArrayBody {
    const KIND: Kind = Kind::Array;
}

/// The size of the first block that an array grows into, in bytes.
const FIRST_BLOCK: usize = 128;

#[derive(Clone)]
#[repr(transparent)]
pub struct Array(Ref<ArrayBody>);

impl Array {
    #[inline]
    pub fn new() -> Array {
        Array::with_own_room(ElementKind::Any, 0)
    }

    #[inline(always)]
    fn with_own_room(kind: ElementKind, capacity: usize) -> Array {
        let room_bytes = capacity * kind.size();
        Array(Ref::with_room(kind as u16, room_bytes, |room| ArrayBody {
            len: Cell::new(0),
            capacity: Cell::new(capacity),
            data: Cell::new(room),
            gap: Cell::new(0),
            room_bytes,
        }))
    }

    /// An empty array that is about to get elements of this kind.
    #[inline(always)]
    fn with_capacity(kind: ElementKind, capacity: usize) -> Outcome<Array> {
        if capacity.saturating_mul(kind.size()) <= MAX_ARRAY_ROOM {
            return Ok(Array::with_own_room(kind, capacity));
        }
        let array = Array::new();
        array.reallocate(kind, capacity).map(|()| array)
    }

    /// The address and size of the block that holds the elements, unless they are in the array's own room.
    #[inline(always)]
    fn block(&self) -> Option<(NonNull<u8>, usize)> {
        let gap = self.0.gap.get();
        let size = gap + self.0.capacity.get() * self.element_kind().size();
        // SAFETY: the storage begins `gap` bytes before the elements.
        let start = unsafe { self.0.data.get().sub(gap) };
        // A block can lie right behind an array that has no room.
        let is_in_own_room = start == self.0.room() && size == self.0.room_bytes;
        (!is_in_own_room).then_some((start, size))
    }

    /// With its own room.
    #[inline(always)]
    fn object_size(&self) -> usize {
        size_of::<Boxed<ArrayBody>>() + self.0.room_bytes
    }

    /// Reserves exactly as much as the iterator promises.
    pub fn from_values(values: impl IntoIterator<Item = Value>) -> Outcome<Array> {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Ok(Array::new()) };
        let array = Array::with_capacity(ElementKind::of(&first), values.size_hint().0.saturating_add(1))?;
        array.push(first)?;
        values.try_for_each(|value| array.push(value))?;
        Ok(array)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len.get()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn element_kind(&self) -> ElementKind {
        // SAFETY: the field starts as 0, and only ever receives element kinds.
        unsafe { mem::transmute::<u16, ElementKind>(self.0.header().extra.get()) }
    }

    /// Null if `index` is out of range.
    #[inline(always)]
    pub fn get(&self, index: i64) -> Value {
        if index as usize >= self.len() {
            return Value::NULL;
        }
        let (kind, data, index) = (self.element_kind(), self.0.data.get(), index as usize);
        // SAFETY: the index is in range, and an unboxed kind has the number of its tag.
        unsafe {
            // A few tests are cheaper than the jump table that a `match` becomes.
            if kind == ElementKind::Any {
                data.cast::<Value>().add(index).as_ref().clone()
            } else if kind == ElementKind::Bool {
                Value::from_raw(Tag::Bool, data.add(index).read().into())
            } else if kind == ElementKind::Byte {
                Value::int(data.add(index).read().into())
            } else {
                Value::from_raw(mem::transmute::<u64, Tag>(kind as u64), data.cast().add(index).read())
            }
        }
    }

    /// Replaces an element, or appends at `len()`. Gives false for any other index.
    #[inline(always)]
    pub fn set(&self, index: i64, value: Value) -> Outcome<bool> {
        let (kind, data, index) = (self.element_kind(), self.0.data.get(), index as usize);
        if index >= self.len() || !kind.holds(&value) {
            return self.set_slow(index, value);
        }
        if kind != ElementKind::Any {
            // SAFETY: the index is in range and the kind fits.
            unsafe { kind.write(data, index, value) };
            return Ok(true);
        }
        let is_last_float = value.tag() == Tag::Float && index + 1 == self.len();
        // SAFETY: the index is in range, and the elements are values. The old one is released last.
        let old = unsafe { data.cast::<Value>().add(index).replace(value) };
        if is_last_float && old.tag() == Tag::Int {
            self.unbox_if_all_floats();
        }
        Ok(true)
    }

    /// For an array of values. Programs fill a row with `0`, and then store Floats in it from first to last.
    #[cold]
    fn unbox_if_all_floats(&self) {
        /// A longer array is tried only once, or a few stores could cost its whole length again and again.
        const LONGEST_RETRIED: usize = 128;
        let (header, len) = (self.0.header(), self.len());
        if len > LONGEST_RETRIED && header.has(Flag::UnboxingTried) {
            return;
        }
        header.set(Flag::UnboxingTried, true);
        if !self.with_elements(
            |values| values.iter().all(|value| value.tag() == Tag::Float),
            |_| false,
            |_| false,
        ) {
            return;
        }
        let data = self.0.data.get();
        for index in 0..len {
            // SAFETY: each payload moves to or before the place of its own value, which has been read by then.
            unsafe {
                data.cast::<u64>().add(index).write(data.cast::<Value>().add(index).as_ref().payload())
            };
        }
        // The block keeps its size.
        self.0.capacity.update(|capacity| capacity * (ElementKind::Any.size() / ElementKind::Float.size()));
        header.extra.set(ElementKind::Float as u16);
    }

    #[cold]
    fn set_slow(&self, index: usize, value: Value) -> Outcome<bool> {
        if index >= self.len() {
            return if index == self.len() { self.push(value).map(|()| true) } else { Ok(false) };
        }
        // Unboxing doubles the capacity, so keeping all of it could double it without end.
        let capacity = self.0.capacity.get().min(2 * self.len());
        self.reallocate(self.element_kind().widened_for(&value), capacity)?;
        self.set(index as i64, value)
    }

    #[inline(always)]
    pub fn push(&self, value: Value) -> Outcome<()> {
        let len = self.len();
        if len == self.0.capacity.get() || !self.element_kind().holds(&value) {
            self.make_room(&value)?;
        }
        // SAFETY: there is room, and the kind fits.
        unsafe { self.element_kind().write(self.0.data.get(), len, value) };
        self.0.len.set(len + 1);
        Ok(())
    }

    /// Pushes the first of `count` elements. If the array has to grow, it makes room for all of them.
    ///
    /// The count is only a hint, as an error may stop the loop that gave it. So a huge one is met in part, and
    /// room that cannot be had is done without.
    #[inline(always)]
    pub fn push_first_of(&self, value: Value, count: usize) -> Outcome<()> {
        const MOST_RESERVED: usize = 1 << 22;
        let (len, kind) = (self.len(), self.kind_with(&value));
        let wanted = len + count.min(MOST_RESERVED);
        // With fewer, the usual growth gives as much, and keeps many short loops from taking quadratic time.
        // Closing a gap adds to the capacity.
        if wanted > (2 * len).max(self.0.capacity.get()) && self.0.gap.get() == 0 {
            _ = self.reallocate(kind, wanted);
        }
        self.push(value)
    }

    /// The storage that holds the present elements, and `added`.
    #[inline(always)]
    fn kind_with(&self, added: &Value) -> ElementKind {
        if self.is_empty() { ElementKind::of(added) } else { self.element_kind().widened_for(added) }
    }

    /// Null if the array is empty.
    #[inline(always)]
    pub fn pop(&self) -> Value {
        let Some(last) = self.len().checked_sub(1) else { return Value::NULL };
        self.0.len.set(last);
        // SAFETY: the element is initialised, and the array no longer owns it.
        ManuallyDrop::into_inner(unsafe { self.element_kind().read(self.0.data.get(), last) })
    }

    /// Gives false unless `index` is in `0..=len()`.
    pub fn insert(&self, index: i64, value: Value) -> Outcome<bool> {
        let (index, len) = (index as usize, self.len());
        if index > len {
            return Ok(false);
        }
        self.push(value)?;
        self.with_elements(
            |values| values[index..].rotate_right(1),
            |bytes| bytes[index..].rotate_right(1),
            |words| words[index..].rotate_right(1),
        );
        Ok(true)
    }

    /// Null if `index` is out of range.
    #[inline]
    pub fn remove(&self, index: i64) -> Value {
        let index = index as usize;
        if index >= self.len() {
            return Value::NULL;
        }
        if index + 1 == self.len() {
            return self.pop();
        }
        if index == 0 { self.take_first() } else { self.remove_inner(index) }
    }

    #[inline(never)]
    fn remove_inner(&self, index: usize) -> Value {
        if index < self.len() / 2 {
            return self.remove_near_front(index);
        }
        self.with_elements(
            |values| values[index..].rotate_left(1),
            |bytes| bytes[index..].rotate_left(1),
            |words| words[index..].rotate_left(1),
        );
        self.pop()
    }

    /// Moves the elements before `index` instead of those after it, so that a queue is cheap.
    fn remove_near_front(&self, index: usize) -> Value {
        self.with_elements(
            |values| values[..=index].rotate_right(1),
            |bytes| bytes[..=index].rotate_right(1),
            |words| words[..=index].rotate_right(1),
        );
        self.take_first()
    }

    /// The array must not be empty.
    #[inline(always)]
    fn take_first(&self) -> Value {
        let (kind, data) = (self.element_kind(), self.0.data.get());
        self.0.len.update(|len| len - 1);
        self.0.capacity.update(|capacity| capacity - 1);
        self.0.gap.update(|gap| gap + kind.size());
        // SAFETY: the first element is initialised, and the array no longer owns it.
        unsafe {
            self.0.data.set(data.add(kind.size()));
            ManuallyDrop::into_inner(kind.read(data, 0))
        }
    }

    /// Moves the elements back to the start of their block.
    #[inline(always)]
    fn close_gap(&self) {
        let (gap, size, data) = (self.0.gap.take(), self.element_kind().size(), self.0.data.get());
        if gap > 0 {
            // SAFETY: the block begins `gap` bytes before the elements.
            unsafe {
                data.copy_to(data.sub(gap), self.len() * size);
                self.0.data.set(data.sub(gap));
            }
            self.0.capacity.update(|capacity| capacity + gap / size);
        }
    }

    pub fn clear(&self) {
        let len = self.0.len.take();
        if self.element_kind() == ElementKind::Any {
            // SAFETY: the array no longer owns these elements, and releasing them cannot change it.
            unsafe { NonNull::slice_from_raw_parts(self.0.data.get().cast::<Value>(), len).drop_in_place() };
        }
    }

    /// Sees changes that are made to the array meanwhile.
    pub fn iter(&self) -> impl Iterator<Item = Value> {
        (0..).map_while(|index| (index < self.len()).then(|| self.get(index as i64)))
    }

    /// Lends the elements to whichever of the three functions fits how they are stored. That function must
    /// not use the array.
    #[inline(always)]
    fn with_elements<R>(
        &self,
        values: impl FnOnce(&mut [Value]) -> R,
        bytes: impl FnOnce(&mut [u8]) -> R,
        words: impl FnOnce(&mut [u64]) -> R,
    ) -> R {
        let (data, len) = (self.0.data.get().as_ptr(), self.len());
        // SAFETY: `len` elements of the kind are initialised, and no other reference to them exists.
        unsafe {
            match self.element_kind() {
                ElementKind::Any => values(slice::from_raw_parts_mut(data.cast(), len)),
                ElementKind::Bool | ElementKind::Byte => bytes(slice::from_raw_parts_mut(data, len)),
                ElementKind::Int | ElementKind::Float => words(slice::from_raw_parts_mut(data.cast(), len)),
            }
        }
    }

    /// Makes room for one more element.
    #[inline(never)]
    fn make_room(&self, added: &Value) -> Outcome<()> {
        self.close_gap();
        let (len, capacity) = (self.len(), self.0.capacity.get());
        let kind = self.kind_with(added);
        let is_same_kind = kind == self.element_kind();
        // Closing the gap may have made room. If that is only a little, the array grows all the same, or the
        // elements would soon have to move again.
        if is_same_kind && len + len / 2 < capacity {
            return Ok(());
        }
        // A stack of several kinds comes here whenever it has been empty, and its block serves the new kind too.
        let bytes = capacity * self.element_kind().size();
        if len == 0 && bytes > 0 && bytes.is_multiple_of(size_of::<Value>()) {
            self.0.capacity.set(bytes >> kind.size().ilog2());
            self.0.header().extra.set(kind as u16);
            return Ok(());
        }
        let only_converts = !is_same_kind && len > 0 && len < capacity;
        // A short array grows faster, since moving it costs more than the room.
        let grown = if len * size_of::<Value>() < FIRST_BLOCK { len * 4 } else { len * 2 };
        let wanted = if only_converts { capacity.min(grown) } else { grown };
        self.reallocate(kind, wanted.max(FIRST_BLOCK >> kind.size().ilog2()))
    }

    /// Moves the elements to a block for `capacity` elements of `kind`. That kind must hold every element,
    /// and `capacity` must grow if the kind stays the same.
    #[inline(always)]
    fn reallocate(&self, kind: ElementKind, capacity: usize) -> Outcome<()> {
        self.close_gap();
        let (old_kind, old) = (self.element_kind(), self.0.data.get());
        let size = capacity.checked_mul(kind.size()).ok_or(Failure::OUT_OF_MEMORY)?;
        // SAFETY: the elements move from the old storage to a block that is large enough.
        let data = unsafe {
            match self.block() {
                Some((block, old_size)) if kind == old_kind => pool::grow_block(block, old_size, size)?,
                None if kind == old_kind => {
                    let data = pool::allocate_block(size)?;
                    data.copy_from_nonoverlapping(old, self.len() * kind.size());
                    data
                }
                old_block => {
                    let data = pool::allocate_block(size)?;
                    for index in 0..self.len() {
                        kind.write(data, index, ManuallyDrop::into_inner(old_kind.read(old, index)));
                    }
                    if let Some((block, old_size)) = old_block {
                        pool::free_block(block, old_size);
                    }
                    data
                }
            }
        };
        self.0.data.set(data);
        self.0.capacity.set(capacity);
        self.0.header().extra.set(kind as u16);
        Ok(())
    }
}

impl Default for Array {
    fn default() -> Array {
        Array::new()
    }
}

/// The elements, if they are stored as whole values.
///
/// # Safety
/// `header` must start an array.
#[inline(always)]
pub(super) unsafe fn values_of(header: NonNull<Header>) -> NonNull<[Value]> {
    // SAFETY: a handle is a transparent pointer, and this one is never dropped. `len` elements are initialised.
    unsafe {
        let array = ManuallyDrop::new(mem::transmute::<NonNull<Header>, Array>(header));
        if array.element_kind() != ElementKind::Any {
            return NonNull::slice_from_raw_parts(NonNull::dangling(), 0);
        }
        NonNull::slice_from_raw_parts(array.0.data.get().cast(), array.len())
    }
}

/// See [`super::destroy_if_alone`].
///
/// # Safety
/// As for [`destroy`].
#[inline(always)]
pub(super) unsafe fn destroy_if_alone(header: NonNull<Header>) -> bool {
    // SAFETY: a handle is a transparent pointer, and this one is never dropped. Nothing else can use the elements.
    unsafe {
        let array = ManuallyDrop::new(mem::transmute::<NonNull<Header>, Array>(header));
        let is_alone =
            array.block().is_none() && values_of(header).as_mut().iter_mut().all(heap::release_unless_last);
        if is_alone {
            pool::free_object(header, array.object_size());
        }
        is_alone
    }
}

/// # Safety
/// `header` must start an array to which no reference is left.
#[inline(never)]
pub(super) unsafe fn destroy(header: NonNull<Header>, depth: u32) {
    // SAFETY: a handle is a transparent pointer, and this one is never dropped.
    unsafe {
        let array = ManuallyDrop::new(mem::transmute::<NonNull<Header>, Array>(header));
        heap::release_all(values_of(header), depth);
        if let Some((block, size)) = array.block() {
            pool::free_block(block, size);
        }
        pool::free_object(header, array.object_size());
    }
}
