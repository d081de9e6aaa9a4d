//! The runtime's operations as C functions: the slow and general cases of what native code does inline.
//!
//! [`Helper`] has each one's signature and documentation, and this module its code.
//!
//! Every helper takes words and gives a [`Pair`]. Values are borrowed unless the parameter's type is `Owned`
//! or `OwnedStr`, and results are owned. A helper that can allocate polls, so that code need not.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use hako_abi::{Helper, Kinds, Pair, Pass};
use hako_base::{BinaryOp, UnaryOp};
use hako_builtins::Builtin;
use hako_loader::BoxId;
use hako_runtime::{
    Array, ClassId, ErrorKind, FunctionId, Instance, Key, Map, Outcome, Runtime, Stop, Str, Symbol, Value,
    layout,
};

use crate::Context;
use crate::convention::{pair_of, value};

/// A value's tag and payload, in two registers. The caller keeps its reference.
#[derive(Clone, Copy)]
#[repr(C)]
struct Borrowed(u64, u64);

/// The same, where the helper takes the reference over.
#[repr(C)]
struct Owned(u64, u64);

/// Values in memory: their address and their number.
#[repr(C)]
struct List(*const Value, usize);

/// A borrowed `Str`, `Array`, `Map` or `Instance`, as its one word.
type Handle<T> = ManuallyDrop<T>;
type OwnedStr = Str;
/// The word of a `Link::Hint`, which the binder keeps for the whole run.
type Hint = &'static Cell<usize>;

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

/// Says how a Rust type is passed, so that a helper's code can be checked against its signature.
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
    Word: i64, u64, usize, &'static Builtin, Hint, Handle<Str>, Handle<Array>, Handle<Map>, Handle<Instance>;
    OwnedWord: OwnedStr;
    Value: Borrowed;
    OwnedValue: Owned;
    List: List;
}

/// Fails to compile unless a helper's code takes what its signature promises.
const fn check_signature(helper: Helper, takes_context: bool, parameters: &[Pass]) {
    let promised = helper.parameters();
    assert!(helper.takes_context() == takes_context && promised.len() == parameters.len());
    let mut index = 0;
    while index < promised.len() {
        assert!(promised[index] as u8 == parameters[index] as u8);
        index += 1;
    }
}

/// Makes a C function of each `Name(parameters) => body;`, and `helper_address` to find them. A *leaf* cannot
/// fail, and its body gives a plain value. Any other body has the context and the runtime, and gives an
/// `Outcome`.
macro_rules! helpers {
    (
        leaves { $($leaf:ident($($leaf_param:ident: $leaf_type:ty),*) => $leaf_body:expr;)* }
        |$context:ident, $runtime:ident| { $($name:ident($($param:ident: $type:ty),*) => $body:expr;)* }
    ) => {
        $(const _: () = check_signature(Helper::$leaf, false, &[$(<$leaf_type as Parameter>::PASS),*]);)*
        $(const _: () = check_signature(Helper::$name, true, &[$(<$type as Parameter>::PASS),*]);)*

        /// The address of a helper's code.
        pub fn helper_address(helper: Helper) -> usize {
            match helper {
                Helper::Destroy => layout::DESTROY as usize,
                $(Helper::$leaf => {
                    extern "C" fn helper($($leaf_param: $leaf_type),*) -> Pair {
                        pair_of(Ok($leaf_body.into()))
                    }
                    helper as *const () as usize
                })*
                $(Helper::$name => {
                    unsafe extern "C" fn helper($context: &Context, $($param: $type),*) -> Pair {
                        // SAFETY: only native code calls a helper, and its context is attached and entered.
                        pair_of(unsafe { $context.serve(|$runtime| $body) })
                    }
                    helper as *const () as usize
                })*
            }
        }
    };
}

helpers! {
    leaves {
        Release(value: Owned) => drop(value.take());
        Equal(a: Borrowed, b: Borrowed) => *a.get() == *b.get();
        CompareStrings(a: Handle<Str>, b: Handle<Str>) => a.cmp(&b) as i64;
        FloatRemainder(a: u64, b: u64) => f64::from_bits(a) % f64::from_bits(b);
        Sine(angle: u64) => f64::from_bits(angle).sin();
        Cosine(angle: u64) => f64::from_bits(angle).cos();
        Exponential(exponent: u64) => f64::from_bits(exponent).exp();
        Logarithm(number: u64) => f64::from_bits(number).ln();
        Power(base: u64, exponent: u64) => hako_runtime::builtins::power(f64::from_bits(base), f64::from_bits(exponent));
        EqualStrings(a: Handle<Str>, b: Handle<Str>) => *a == *b;
        CharAt(string: Handle<Str>, index: i64) => string.char_at(index);
        CharCodeAt(string: Handle<Str>, index: i64) => string.char_code_at(index);
        IndexOf(string: Handle<Str>, part: Handle<Str>, from: i64) => string.index_of(&part, from);
        ArrayPop(array: Handle<Array>) => array.pop();
        ArrayRemove(array: Handle<Array>, index: i64) => array.remove(index);
        StartsWith(string: Handle<Str>, part: Handle<Str>) => string.starts_with(&part);
        EndsWith(string: Handle<Str>, part: Handle<Str>) => string.ends_with(&part);
        MapFind(map: Handle<Map>, key: Borrowed) => entry_or_nulls(with_key(key, |key| map.find_entry(key)));
        MapFindName(map: Handle<Map>, name: Handle<Str>, hint: Hint) => entry_or_nulls(map.find_name(&name, hint));
        MapDelete(map: Handle<Map>, key: Borrowed) => with_key(key, |key| map.remove(key).is_some());
        BeginFinalising(instance: Handle<Instance>) => instance.begin_finalising();
        EndFinalising(instance: Handle<Instance>) => {
            instance.mark_dead();
            instance.clear()
        };
        MapLength(map: Handle<Map>) => map.len();
    }

    |context, runtime| {
        Allocate(size: usize) => runtime.poll().map(|()| Value::int(address(layout::allocate(size))));
        Substring(string: Handle<Str>, start: i64, end: i64) => polled(runtime, string.substring(start, end)?);
        Append(string: OwnedStr, tail: Borrowed) => {
            let (mut string, tail) = (string, tail.get());
            match tail.as_str() {
                Some(tail) => string.append(tail)?,
                None => runtime.append_text(&mut string, &tail)?,
            }
            polled(runtime, string)
        };
        Concat(string: OwnedStr, tails: List) => {
            let joined = runtime.concat(string, tails.get())?;
            polled(runtime, joined)
        };
        NewArray(items: List) => polled(runtime, Array::from_values(items.get().iter().cloned())?);
        ExtendArray(array: Handle<Array>, items: List) => polled(runtime, items.get().iter().try_for_each(|item| array.push(item.clone()))?);
        ArrayPush(array: Handle<Array>, item: Owned) => polled(runtime, array.push(item.take())?);
        ArrayPushFirst(array: Handle<Array>, item: Owned, count: usize) => polled(runtime, array.push_first_of(item.take(), count)?);
        NewMap(entries: List) => {
            let map = Map::with_room(entries.get().len() / 2);
            for [key, item] in entries.get().as_chunks().0 {
                map.set(Key::of(key).expect("the keys of a literal are Strings"), item.clone())?;
            }
            polled(runtime, map)
        };
        SetDynamicField(instance: Handle<Instance>, name: Handle<Str>, item: Owned) => polled(runtime, instance.set_dynamic_field(&name, item.take())?);
        MapSet(map: Handle<Map>, key: Borrowed, item: Owned) => polled(runtime, with_key(key, |key| map.set(key, item.take()))?);
        MapAdd(map: Handle<Map>, key: Borrowed, item: Owned) => polled(runtime, with_key(key, |key| map.add(key, item.take()))?);

        Binary(op: usize, a: Borrowed, b: Borrowed) => runtime.binary(BinaryOp::ALL[op], &a.get(), &b.get()).and_then(|result| polled(runtime, result));
        Unary(op: usize, operand: Borrowed) => runtime.unary(UnaryOp::ALL[op], &operand.get()).and_then(|result| polled(runtime, result));
        IsType(subject: Borrowed, name: Handle<Str>) => Ok(runtime.is_a(&subject.get(), &name).into());
        GetField(name: usize, owner: Borrowed) => runtime.get_field(&owner.get(), symbol(name)).and_then(|value| polled(runtime, value));
        SetField(name: usize, owner: Borrowed, item: Owned) => runtime.set_field(&owner.get(), symbol(name), item.take()).and_then(|()| polled(runtime, ()));
        CallMethod(name: usize, values: List) => call(runtime, &values, |runtime, this, args| runtime.call_method(this, symbol(name), args));
        CallParent(parent: usize, name: usize, values: List) => {
            call(runtime, &values, |runtime, this, args| runtime.call_method_from(ClassId(parent as u32), this, symbol(name), args))
        };
        CallValue(values: List) => call(runtime, &values, Runtime::call_value);
        Interpret(routine: usize, values: List) => {
            call(runtime, &values, |runtime, this, args| runtime.call_function(FunctionId(routine as u32), this, args))
        };
        CallBuiltin(builtin: &'static Builtin, values: List) => call(runtime, &values, |runtime, this, args| runtime.call_builtin(builtin, this, args));

        Catch() => runtime.catch().map(Value::from).ok_or(hako_runtime::Failure::PENDING);
        Trace(table: usize, point: usize) => {
            for frame in &context.traces.borrow()[table][point] {
                runtime.add_frame(frame.function, frame.site);
            }
            Ok(Value::NULL)
        };
        Poll() => polled(runtime, ());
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
        WrongKind(found: usize, expected: usize) => {
            _ = runtime;
            panic!("type inference promised {}, but a value has the tag {found}", Kinds(expected as u16))
        };
    }
}

fn address(memory: NonNull<u8>) -> i64 {
    memory.as_ptr() as i64
}

/// Machine code can load a value from this without a test: an absent key gives null.
#[inline(always)]
fn entry_or_nulls(entry: Option<NonNull<u8>>) -> i64 {
    static NULLS: [u64; 4] = [0; 4];
    address(entry.unwrap_or(NonNull::from(&NULLS).cast()))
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
