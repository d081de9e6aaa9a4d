//! *Records*: objects that are a 16-byte head followed by a fixed number of values, their *slots*.
//!
//! Closures, cells, enum values and futures are defined here. Instances, Results and JSON nodes have the same
//! layout, so machine code makes, reads and frees them all in one way.

use std::cell::Cell;
use std::ptr::NonNull;
use std::slice;

use crate::heap::{self, Header, Kind, Object, pool};
use crate::{FunctionId, Symbol, Tag, Value, VariantId};

/// The most slots of an instance, captures of a closure, or payloads of an enum value.
pub const MAX_SLOTS: usize = hako_abi::layout::MAX_SLOTS;

#[repr(C)]
pub(crate) struct Head {
    header: Header,
    /// A class, function or variant.
    pub(crate) id: Cell<u32>,
    /// The index of side storage, a parameter count or a variant's name.
    pub(crate) detail: Cell<u32>,
}

#[derive(Clone)]
#[repr(transparent)]
pub(super) struct Record(pub(super) Object);

#[inline(always)]
fn size_with(slots: usize) -> usize {
    size_of::<Head>() + slots * size_of::<Value>()
}

impl Record {
    /// Slots for which `values` has nothing are null.
    #[inline(always)]
    pub(super) fn new(
        kind: Kind,
        id: u32,
        detail: u32,
        len: usize,
        mut values: impl Iterator<Item = Value>,
    ) -> Record {
        let header = Header::new(kind, u16::try_from(len).expect("at most `MAX_SLOTS` slots"));
        let cell = pool::allocate_object(pool::Contents::Traced, size_with(len));
        // SAFETY: the cell has room for the head and `len` slots. They are null before `values`
        // runs, so the object is complete whatever that does.
        unsafe {
            cell.cast().write(Head { header, id: Cell::new(id), detail: Cell::new(detail) });
            let record = Record(Object::from_raw(cell));
            (0..len).for_each(|index| record.slots().add(index).write(Value::NULL));
            (0..len).zip(&mut values).for_each(|(index, value)| record.slots().add(index).write(value));
            record
        }
    }

    #[inline(always)]
    pub(super) fn head(&self) -> &Head {
        // SAFETY: a record starts with a head.
        unsafe { self.0.as_ptr().cast().as_ref() }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.0.header().extra.get().into()
    }

    #[inline(always)]
    pub(super) fn slots(&self) -> *mut Value {
        self.0.as_ptr().cast::<Head>().as_ptr().wrapping_add(1).cast()
    }

    /// # Safety
    /// No slot may be written while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn values(&self) -> &[Value] {
        // SAFETY: `len` slots follow the head.
        unsafe { slice::from_raw_parts(self.slots(), self.len()) }
    }
}

/// # Safety
/// `header` must start a record to which no reference is left.
#[inline(always)]
pub(super) unsafe fn destroy(mut header: NonNull<Header>, depth: u32) {
    // The last record to die with this one is freed by the next round, so a linked list takes no calls.
    loop {
        // SAFETY: nothing else can use the slots of a record to which no reference is left.
        unsafe {
            let (slots, mut last) = (slots_of(header), None);
            heap::for_each_dying(
                slots,
                #[inline(always)]
                |object| {
                    if let Some(earlier) = last.replace(object) {
                        heap::destroy_held(earlier, depth);
                    }
                },
            );
            pool::free_object(header, size_with(slots.len()));
            match last {
                Some(object) if super::is_plain_record(object) => header = object,
                Some(object) => return heap::destroy_held(object, depth),
                None => return,
            }
        }
    }
}

/// See [`super::destroy_if_alone`].
///
/// # Safety
/// As for [`destroy`].
#[inline(always)]
pub(super) unsafe fn destroy_if_alone(header: NonNull<Header>) -> bool {
    // SAFETY: nothing else can use the slots of a record to which no reference is left.
    unsafe {
        let slots = slots_of(header).as_mut();
        let is_alone = slots.iter_mut().all(heap::release_unless_last);
        if is_alone {
            pool::free_object(header, size_with(slots.len()));
        }
        is_alone
    }
}

/// As [`destroy`], but of the slots it releases only strings.
///
/// # Safety
/// As for [`super::destroy_garbage`], and `header` must start a record.
#[inline(always)]
pub(super) unsafe fn destroy_garbage(header: NonNull<Header>) {
    // SAFETY: nothing else uses the slots, which are freed straight after this.
    unsafe {
        let slots = slots_of(header).as_mut();
        let size = size_with(slots.len());
        for slot in slots.iter_mut().filter(|slot| slot.tag() == Tag::String) {
            std::ptr::drop_in_place(slot);
        }
        pool::free_object(header, size);
    }
}

/// # Safety
/// `header` must start a record.
#[inline(always)]
pub(super) unsafe fn slots_of(header: NonNull<Header>) -> NonNull<[Value]> {
    // SAFETY: the header counts the slots that follow the head.
    unsafe {
        let len = usize::from(header.as_ref().extra.get());
        NonNull::slice_from_raw_parts(header.cast::<Head>().add(1).cast(), len)
    }
}

/// A function with the values it captured, or a method with its receiver.
#[derive(Clone)]
#[repr(transparent)]
pub struct Closure(Record);

impl Closure {
    /// What a bound method has in place of a function.
    const BOUND: u32 = u32::MAX;

    #[inline]
    pub fn new(
        function: FunctionId,
        parameters: u32,
        captures: impl ExactSizeIterator<Item = Value>,
    ) -> Closure {
        Closure(Record::new(Kind::Closure, function.0, parameters, captures.len(), captures))
    }

    pub(crate) fn bind(receiver: Value, method: Symbol) -> Closure {
        Closure(Record::new(Kind::Closure, Closure::BOUND, method.0, 1, [receiver].into_iter()))
    }

    /// The function and its parameter count. A bound method has none: use `Runtime::call_value`.
    #[inline(always)]
    pub fn function(&self) -> Option<(FunctionId, u32)> {
        let Head { id, detail, .. } = self.0.head();
        (id.get() != Closure::BOUND).then(|| (FunctionId(id.get()), detail.get()))
    }

    /// The receiver and name of a closure that has no function.
    pub(crate) fn bound_method(&self) -> (&Value, Symbol) {
        (&self.captures()[0], Symbol(self.0.head().detail.get()))
    }

    #[inline(always)]
    pub fn captures(&self) -> &[Value] {
        // SAFETY: captures never change.
        unsafe { self.0.values() }
    }
}

/// The storage of a variable that closures share.
#[derive(Clone)]
#[repr(transparent)]
pub struct VarCell(Record);

impl VarCell {
    #[inline]
    pub fn new(value: Value) -> VarCell {
        VarCell(Record::new(Kind::Cell, 0, 0, 1, [value].into_iter()))
    }

    #[inline(always)]
    pub fn get(&self) -> Value {
        // SAFETY: a cell has one slot, and lends no reference to it.
        unsafe { (*self.0.slots()).clone() }
    }

    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        // SAFETY: as in `get`.
        unsafe { self.0.slots().replace(value) }
    }

    #[inline(always)]
    pub fn set(&self, value: Value) {
        self.replace(value);
    }
}

#[derive(Clone)]
#[repr(transparent)]
pub struct EnumValue(Record);

impl EnumValue {
    #[inline]
    pub(crate) fn new(
        variant: VariantId,
        name: Symbol,
        payload: impl ExactSizeIterator<Item = Value>,
    ) -> EnumValue {
        EnumValue(Record::new(Kind::Enum, variant.0, name.0, payload.len(), payload))
    }

    #[inline(always)]
    pub fn variant(&self) -> VariantId {
        VariantId(self.0.head().id.get())
    }

    #[inline(always)]
    pub(crate) fn variant_name(&self) -> Symbol {
        Symbol(self.0.head().detail.get())
    }

    #[inline(always)]
    pub fn payload(&self) -> &[Value] {
        // SAFETY: payloads never change.
        unsafe { self.0.values() }
    }
}

/// The result of `nowait`, which is always finished.
#[derive(Clone)]
#[repr(transparent)]
pub struct Future(Record);

impl Future {
    pub fn new(value: Value) -> Future {
        Future(Record::new(Kind::Future, 0, 0, 1, [value].into_iter()))
    }

    pub fn value(&self) -> &Value {
        // SAFETY: the value never changes.
        unsafe { &self.0.values()[0] }
    }
}
