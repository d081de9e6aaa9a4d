//! The runtime's operations as C functions: the slow and general cases of what native code does inline.
//!
//! Every helper takes words and gives a [`Pair`]. Values are borrowed unless the parameter's type is `Owned`
//! or `OwnedStr`, and results are owned. A helper that can allocate polls, so that code need not.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use hako_link::BoxId;
use hako_runtime::builtins::Builtin;
use hako_runtime::{
    Array, BinaryOp, ClassId, ErrorKind, FunctionId, Instance, Key, Map, Outcome, Runtime, Stop, Str, Symbol,
    UnaryOp, Value, layout,
};

use crate::convention::value;
use crate::{Context, Pair};

const BINARY_OPS: [BinaryOp; 16] = {
    use BinaryOp::*;
    [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge]
};
const UNARY_OPS: [UnaryOp; 4] = [UnaryOp::Neg, UnaryOp::BitNot, UnaryOp::Weak, UnaryOp::Await];

/// How [`Helper::Binary`] is told the operator.
pub fn binary_op_code(op: hako_mir::BinaryOp) -> i64 {
    BINARY_OPS.iter().position(|&it| it == hako_link::binary_op(op)).expect("every operator is listed") as i64
}

/// How [`Helper::Unary`] is told the operator.
pub fn unary_op_code(op: UnaryOp) -> i64 {
    UNARY_OPS.iter().position(|&it| it == op).expect("`!` needs no helper") as i64
}

/// A value in two registers.
#[derive(Clone, Copy)]
#[repr(C)]
struct Borrowed(u64, u64);

#[repr(C)]
struct Owned(u64, u64);

/// Values in memory: their address and their number.
#[repr(C)]
struct List(*const Value, usize);

/// The word of a `Str`, `Array`, `Map` or `Instance`.
type Handle<T> = ManuallyDrop<T>;
type OwnedStr = Str;

impl Borrowed {
    fn get(self) -> ManuallyDrop<Value> {
        ManuallyDrop::new(Owned(self.0, self.1).take())
    }
}

impl Owned {
    fn take(self) -> Value {
        // SAFETY: only native code makes one, from a value that it holds.
        unsafe { value(self.0, self.1) }
    }
}

impl List {
    fn get(&self) -> &[Value] {
        // SAFETY: only native code makes one, from values that it holds during the call.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

/// For an operation that has allocated: the heap reports running out only through `poll`.
#[inline(always)]
fn polled(runtime: &mut Runtime, value: impl Into<Value>) -> Outcome {
    let value = value.into();
    runtime.poll().map(|()| value)
}

#[inline(always)]
fn with_key<T>(key: Borrowed, access: impl FnOnce(Key<'_>) -> T) -> T {
    let key = key.get();
    // SAFETY: native code has checked that the key is an Integer or a String.
    access(unsafe { Key::of(&key).unwrap_unchecked() })
}

/// How a helper takes one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// A number, or the payload of a value.
    Word,
    /// A string whose reference the helper takes over.
    OwnedWord,
    /// A tag and a payload.
    Value,
    OwnedValue,
    /// The address and number of all remaining values.
    List,
}

trait Parameter {
    const PASS: Pass;
}

macro_rules! parameters {
    ($($pass:ident: $($type:ty),+;)*) => {$($(
        impl Parameter for $type {
            const PASS: Pass = Pass::$pass;
        }
    )+)*};
}

parameters! {
    Word: i64, u64, usize, &'static Builtin, Handle<Str>, Handle<Array>, Handle<Map>, Handle<Instance>;
    OwnedWord: OwnedStr;
    Value: Borrowed;
    OwnedValue: Owned;
    List: List;
}

/// What a helper may do besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It writes no memory at all.
    None,
    /// It may update a cache in its arguments, such as a string's hash or its place in non-ASCII text. No
    /// program can tell, but a code generator must not be told that memory stays as it is.
    Caches,
    Any,
}

macro_rules! effect {
    (pure) => {
        Effect::None
    };
    (caching) => {
        Effect::Caches
    };
    () => {
        Effect::Any
    };
}

impl Helper {
    /// Whether a call can be left out if nothing reads its result.
    pub fn is_removable(self) -> bool {
        self.effect() != Effect::Any
    }

    /// How many words it takes, the context included.
    pub fn words(self) -> usize {
        let words = |pass: &Pass| if matches!(pass, Pass::Word | Pass::OwnedWord) { 1 } else { 2 };
        usize::from(self.takes_context()) + self.parameters().iter().map(words).sum::<usize>()
    }
}

macro_rules! helpers {
    (
        leaves { $($(#[$leaf_doc:meta])* $leaf:ident($($leaf_param:ident: $leaf_type:ty),*) $($effect:ident)? => $leaf_body:expr;)* }
        |$context:ident, $runtime:ident| { $($(#[$doc:meta])* $name:ident($($param:ident: $type:ty),*) => $body:expr;)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            /// `(object)`: frees an object whose count has reached 0. It gives nothing.
            Destroy,
            $($(#[$leaf_doc])* $leaf,)*
            $($(#[$doc])* $name,)*
        }

        impl Helper {
            pub const ALL: &[Helper] = &[Helper::Destroy, $(Helper::$leaf,)* $(Helper::$name,)*];

            /// Such a helper takes the context first, and can give `FAILED`. No other can.
            pub fn takes_context(self) -> bool {
                matches!(self, $(Helper::$name)|*)
            }

            /// What follows the context.
            pub fn parameters(self) -> &'static [Pass] {
                match self {
                    Helper::Destroy => &[Pass::Word],
                    $(Helper::$leaf => &[$(<$leaf_type as Parameter>::PASS),*],)*
                    $(Helper::$name => &[$(<$type as Parameter>::PASS),*],)*
                }
            }

            pub fn effect(self) -> Effect {
                match self {
                    $(Helper::$leaf => effect!($($effect)?),)*
                    _ => Effect::Any,
                }
            }

            pub fn address(self) -> usize {
                match self {
                    Helper::Destroy => layout::DESTROY as usize,
                    $(Helper::$leaf => {
                        extern "C" fn helper($($leaf_param: $leaf_type),*) -> Pair {
                            Ok($leaf_body.into()).into()
                        }
                        helper as *const () as usize
                    })*
                    $(Helper::$name => {
                        unsafe extern "C" fn helper($context: &Context, $($param: $type),*) -> Pair {
                            // SAFETY: only native code calls a helper, and its context is attached and entered.
                            unsafe { $context.serve(|$runtime| $body) }.into()
                        }
                        helper as *const () as usize
                    })*
                }
            }
        }
    };
}

helpers! {
    leaves {
        /// Gives up a reference to any value.
        Release(value: Owned) => drop(value.take());
        Equal(a: Borrowed, b: Borrowed) caching => *a.get() == *b.get();
        /// -1, 0 or 1.
        CompareStrings(a: Handle<Str>, b: Handle<Str>) pure => a.cmp(&b) as i64;
        FloatRemainder(a: u64, b: u64) pure => f64::from_bits(a) % f64::from_bits(b);
        CharAt(string: Handle<Str>, index: i64) caching => string.char_at(index);
        CharCodeAt(string: Handle<Str>, index: i64) caching => string.char_code_at(index);
        IndexOf(string: Handle<Str>, part: Handle<Str>, from: i64) caching => string.index_of(&part, from);
        ArrayPop(array: Handle<Array>) => array.pop();
        /// The key of this and the other map helpers is an Integer or a String.
        MapGet(map: Handle<Map>, key: Borrowed) => with_key(key, |key| map.get(key));
        MapHas(map: Handle<Map>, key: Borrowed) caching => with_key(key, |key| map.has(key));
        MapLength(map: Handle<Map>) pure => map.len();
        /// Of a live instance whose box has no member by that name.
        DynamicField(instance: Handle<Instance>, name: Handle<Str>) => instance.dynamic_field(&name);
    }

    |context, runtime| {
        /// Gives the address, as an Integer, of room for an object of this size.
        Allocate(size: usize) => runtime.poll().map(|()| Value::int(address(layout::allocate(size))));
        Substring(string: Handle<Str>, start: i64, end: i64) => polled(runtime, string.substring(start, end)?);
        /// Adds the text of one value.
        Append(string: OwnedStr, tail: Borrowed) => {
            let (mut string, tail) = (string, tail.get());
            match tail.as_str() {
                Some(tail) => string.append(tail)?,
                None => runtime.append_text(&mut string, &tail)?,
            }
            polled(runtime, string)
        };
        /// Adds the text of several.
        Concat(string: OwnedStr, tails: List) => {
            let joined = runtime.concat(string, tails.get())?;
            polled(runtime, joined)
        };
        NewArray(items: List) => polled(runtime, Array::from_values(items.get().iter().cloned())?);
        /// For a literal too long to be made at once.
        ExtendArray(array: Handle<Array>, items: List) => polled(runtime, items.get().iter().try_for_each(|item| array.push(item.clone()))?);
        ArrayPush(array: Handle<Array>, item: Owned) => polled(runtime, array.push(item.take())?);
        /// Takes String keys and their values in turn.
        NewMap(entries: List) => {
            let map = Map::new();
            for [key, item] in entries.get().as_chunks().0 {
                map.set(Key::of(key).expect("the keys of a literal are Strings"), item.clone())?;
            }
            polled(runtime, map)
        };
        SetDynamicField(instance: Handle<Instance>, name: Handle<Str>, item: Owned) => polled(runtime, instance.set_dynamic_field(&name, item.take())?);
        MapSet(map: Handle<Map>, key: Borrowed, item: Owned) => polled(runtime, with_key(key, |key| map.set(key, item.take()))?);

        Binary(op: usize, a: Borrowed, b: Borrowed) => runtime.binary(BINARY_OPS[op], &a.get(), &b.get()).and_then(|it| polled(runtime, it));
        Unary(op: usize, operand: Borrowed) => runtime.unary(UNARY_OPS[op], &operand.get()).and_then(|it| polled(runtime, it));
        IsType(subject: Borrowed, name: Handle<Str>) => Ok(runtime.is_a(&subject.get(), &name).into());
        GetField(name: usize, owner: Borrowed) => runtime.get_field(&owner.get(), symbol(name)).and_then(|it| polled(runtime, it));
        SetField(name: usize, owner: Borrowed, item: Owned) => runtime.set_field(&owner.get(), symbol(name), item.take()).and_then(|()| polled(runtime, ()));
        /// The list of this and the other calls begins with the receiver or callee.
        CallMethod(name: usize, values: List) => call(runtime, &values, |runtime, this, args| runtime.call_method(this, symbol(name), args));
        CallParent(parent: usize, name: usize, values: List) => {
            call(runtime, &values, |runtime, this, args| runtime.call_method_from(ClassId(parent as u32), this, symbol(name), args))
        };
        CallValue(values: List) => call(runtime, &values, Runtime::call_value);
        /// Leaves a routine that has no machine code of its own to the runtime's engine.
        Interpret(routine: usize, values: List) => {
            call(runtime, &values, |runtime, this, args| runtime.call_function(FunctionId(routine as u32), this, args))
        };
        CallBuiltin(builtin: &'static Builtin, values: List) => call(runtime, &values, |runtime, this, args| builtin.call(runtime, this, args));

        /// Gives the pending error, and fails again if the stop is not one that can be caught.
        Catch() => runtime.catch().map(Value::from).ok_or(hako_runtime::Failure::PENDING);
        /// Adds the frames of one point to the pending trace.
        Trace(table: usize, point: usize) => {
            context.traces.borrow()[table][point].iter().for_each(|frame| runtime.add_frame(frame.function, frame.site));
            Ok(Value::NULL)
        };
        Poll() => polled(runtime, ());
        /// This and those below always fail.
        Raise(error: Borrowed) => Err(runtime.resume(error.get().as_error().expect("it was caught").clone()));
        LateError(message: Handle<Str>) => Err(runtime.raise(ErrorKind::NameError, &*message));
        NoMatch(subject: Borrowed) => Err(runtime.match_error(&subject.get()));
        BadRangeBound(bound: Borrowed) => Err(runtime.bad_range_bound(&bound.get()));
        NoConstructor(of: usize, arguments: usize) => context.linker().constructor(runtime, BoxId(of as u32), arguments).map(|_| Value::NULL);
        NoStaticMethod(of: usize, name: usize, arguments: usize) => {
            context.linker().static_receiver(runtime, BoxId(of as u32), symbol(name), arguments).map(Value::from)
        };
        Halt(result: Borrowed) => Err(runtime.stop(Stop::Halt(Value::clone(&result.get()))));
        StackOverflow() => Err(runtime.stop(Stop::StackOverflow));
        /// A value was not of the kinds that inference gave it. Only code compiled for checking asks.
        WrongKind(found: usize, expected: usize) => {
            _ = runtime;
            panic!("type inference promised {}, but a value has the tag {found}", crate::Kinds(expected as u16))
        };
    }
}

fn address(memory: NonNull<u8>) -> i64 {
    memory.as_ptr() as i64
}

fn symbol(number: usize) -> Symbol {
    Symbol(number as u32)
}

#[inline(always)]
fn call(
    runtime: &mut Runtime,
    values: &List,
    call: impl FnOnce(&mut Runtime, &Value, &[Value]) -> Outcome,
) -> Outcome {
    let (this, args) = values.get().split_first().expect("a call has a receiver or callee");
    let result = call(runtime, this, args)?;
    polled(runtime, result)
}
