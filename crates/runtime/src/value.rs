//! The two-word value that registers, fields and elements hold.

use std::fmt;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};

use crate::Tag;
use crate::heap::Object;
use crate::objects::{
    Array, Closure, EnumValue, ErrorBox, Future, Instance, Library, Map, Str, VarCell, Weak,
};

/// Any Hakorune value. All zero bits are null, and `==` is the language's equality.
#[repr(C)]
pub struct Value {
    tag: Tag,
    payload: u64,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Value {
    pub const NULL: Value = Value::new(Tag::Null, 0);

    #[inline(always)]
    const fn new(tag: Tag, payload: u64) -> Value {
        Value { tag, payload, _stays_on_its_thread: PhantomData }
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Value {
        Value::new(Tag::Bool, value as u64)
    }

    #[inline(always)]
    pub const fn int(value: i64) -> Value {
        Value::new(Tag::Int, value as u64)
    }

    #[inline(always)]
    pub const fn float(value: f64) -> Value {
        Value::new(Tag::Float, value.to_bits())
    }

    /// # Safety
    /// `payload` must be valid for `tag`. The value takes over one reference to a heap object.
    #[inline(always)]
    pub const unsafe fn from_raw(tag: Tag, payload: u64) -> Value {
        Value::new(tag, payload)
    }

    /// Gives up the value without releasing it.
    #[inline(always)]
    pub fn into_raw(self) -> (Tag, u64) {
        let value = ManuallyDrop::new(self);
        (value.tag, value.payload)
    }

    #[inline(always)]
    pub fn tag(&self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub fn payload(&self) -> u64 {
        self.payload
    }

    #[inline(always)]
    pub fn is_counted(&self) -> bool {
        self.tag as u64 >= Tag::String as u64
    }

    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.tag == Tag::Null
    }

    #[inline(always)]
    pub fn is_string(&self) -> bool {
        self.tag as u64 | 1 == Tag::String as u64
    }

    /// Whether both have the same bits, which for objects is identity.
    #[inline(always)]
    pub fn is_identical(&self, other: &Value) -> bool {
        self.tag == other.tag && self.payload == other.payload
    }

    #[inline(always)]
    pub fn is_truthy(&self) -> bool {
        match self.tag {
            Tag::Float => f64::from_bits(self.payload) != 0.0,
            Tag::ShortString => self.payload != Str::EMPTY.word(),
            _ => self.payload != 0,
        }
    }

    /// Moves the value out and leaves null.
    #[inline(always)]
    pub fn take(&mut self) -> Value {
        mem::replace(self, Value::NULL)
    }

    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        (self.tag == Tag::Bool).then_some(self.payload != 0)
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag == Tag::Int).then_some(self.payload as i64)
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag == Tag::Float).then_some(f64::from_bits(self.payload))
    }

    /// A Float, or the nearest Float to an Integer.
    #[inline(always)]
    pub(crate) fn as_number(&self) -> Option<f64> {
        self.as_float().or_else(|| Some(self.as_int()? as f64))
    }

    #[inline(always)]
    pub fn as_str(&self) -> Option<&Str> {
        // SAFETY: under either string tag the payload is a `Str`.
        self.is_string().then(|| unsafe { self.payload_as() })
    }

    /// # Safety
    /// `T` must be the one-word handle that the tag stands for.
    #[inline(always)]
    unsafe fn payload_as<T>(&self) -> &T {
        const { assert!(size_of::<T>() == size_of::<u64>()) };
        // SAFETY: promised by the caller.
        unsafe { &*(&raw const self.payload).cast() }
    }

    #[inline(always)]
    pub(crate) fn as_object(&self) -> Option<&Object> {
        // SAFETY: every counted payload is an `Object`.
        self.is_counted().then(|| unsafe { self.payload_as() })
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        if self.is_counted() {
            // SAFETY: a counted payload is the address of a live object.
            unsafe { Object::retain(self.payload) }
        }
        Value::new(self.tag, self.payload)
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_counted() {
            // SAFETY: the value owns one reference to the object.
            unsafe { Object::release(self.payload) }
        }
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Value {
        Value::NULL
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.tag, self.as_str()) {
            (_, Some(string)) => string.fmt(f),
            (Tag::Null, _) => f.write_str("null"),
            (Tag::Bool, _) => (self.payload != 0).fmt(f),
            (Tag::Int, _) => (self.payload as i64).fmt(f),
            (Tag::Float, _) => f64::from_bits(self.payload).fmt(f),
            (tag, _) => write!(f, "<{tag:?}>"),
        }
    }
}

macro_rules! conversions {
    ($(|$value:ident: $type:ty| $convert:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from($value: $type) -> Value {
                $convert
            }
        }
    )*};
}

conversions! {
    |_nothing: ()| Value::NULL;
    |value: bool| Value::bool(value);
    |value: i64| Value::int(value);
    |count: usize| Value::int(count as i64);
    |value: f64| Value::float(value);
    |text: &str| Str::from(text).into();
    |string: Str| Value::new(if string.is_short() { Tag::ShortString } else { Tag::String }, string.into_word());
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::NULL, Into::into)
    }
}

macro_rules! handles {
    ($($visibility:vis $accessor:ident: $tag:ident => $handle:ident;)*) => {$(
        impl Value {
            #[inline(always)]
            $visibility fn $accessor(&self) -> Option<&$handle> {
                // SAFETY: only the conversion below makes values with this tag.
                (self.tag == Tag::$tag).then(|| unsafe { self.payload_as() })
            }
        }

        impl From<$handle> for Value {
            #[inline(always)]
            fn from(handle: $handle) -> Value {
                // SAFETY: a handle is a transparent `Object`, whose reference moves into the value.
                Value::new(Tag::$tag, unsafe { mem::transmute::<$handle, Object>(handle) }.into_address())
            }
        }
    )*};
}

handles! {
    pub as_array: Array => Array;
    pub as_map: Map => Map;
    pub as_instance: Instance => Instance;
    pub as_closure: Closure => Closure;
    pub as_cell: Cell => VarCell;
    pub as_enum: Enum => EnumValue;
    pub as_future: Future => Future;
    pub as_weak: Weak => Weak;
    pub as_error: Error => ErrorBox;
    pub(crate) as_library: Library => Library;
}
