//! One call of a built-in: its receiver, and its arguments checked and converted.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use hako_builtins::Builtin;

use crate::heap::pool;
use crate::objects::State;
use crate::{Array, ErrorKind, Failure, Key, Map, Outcome, Runtime, Str, Value};

const WRONG_RECEIVER: &str = "the table only offers a method for its owner's type";

pub(super) struct Call<'a> {
    pub(super) runtime: &'a mut Runtime,
    pub(super) builtin: &'static Builtin,
    pub(super) this: &'a Value,
    pub(super) args: &'a [Value],
}

/// The result of a built-in that cannot fail from here on.
#[inline(always)]
pub(super) fn done(value: impl Into<Value>) -> Outcome {
    Ok(value.into())
}

/// A copy of `text` as the result of a built-in.
pub(super) fn done_text(text: &str) -> Outcome {
    done(Str::new(text)?)
}

/// An array of copies of `pieces` as the result of a built-in.
pub(super) fn done_texts<'t>(mut pieces: impl Iterator<Item = &'t str>) -> Outcome {
    let array = Array::new();
    pieces.try_for_each(|piece| pool::check_memory().and_then(|()| array.push(done_text(piece)?)))?;
    done(array)
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub(super) fn this_str(&self) -> &'a Str {
        self.this.as_str().expect(WRONG_RECEIVER)
    }

    #[inline(always)]
    pub(super) fn this_array(&self) -> &'a Array {
        self.this.as_array().expect(WRONG_RECEIVER)
    }

    #[inline(always)]
    pub(super) fn this_map(&self) -> &'a Map {
        self.this.as_map().expect(WRONG_RECEIVER)
    }

    /// The receiver as `select` finds it.
    pub(super) fn this_as<T>(&self, select: impl FnOnce(&'a Value) -> Option<T>) -> T {
        select(self.this).expect(WRONG_RECEIVER)
    }

    pub(super) fn state(&self) -> &'a State {
        self.this_as(Value::as_library).state()
    }

    /// Raises an error whose message starts with the built-in's name.
    #[cold]
    pub(super) fn fail(&mut self, kind: ErrorKind, problem: impl Display) -> Failure {
        self.runtime.raise(kind, format_args!("`{}` {problem}", self.builtin.name()))
    }

    #[cold]
    fn wrong_type(&mut self, index: usize, expected: &str) -> Failure {
        let parameter = self.builtin.parameters[index].name;
        let found = self.runtime.describe_type(&self.args[index]);
        self.fail(ErrorKind::TypeError, format_args!("needs {expected} for `{parameter}`, not {found}"))
    }

    /// Argument `index` as `select` finds it, or an error that says what was `expected`.
    #[inline(always)]
    pub(super) fn typed<T>(
        &mut self,
        index: usize,
        expected: &str,
        select: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Outcome<T> {
        select(&self.args[index]).ok_or_else(|| self.wrong_type(index, expected))
    }

    #[inline(always)]
    pub(super) fn any(&self, index: usize) -> Value {
        self.args[index].clone()
    }

    #[inline(always)]
    pub(super) fn int(&mut self, index: usize) -> Outcome<i64> {
        self.typed(index, "an Integer", Value::as_int)
    }

    #[inline(always)]
    pub(super) fn int_or(&mut self, index: usize, default: i64) -> Outcome<i64> {
        if index < self.args.len() { self.int(index) } else { Ok(default) }
    }

    /// A start and an optional end, neither below 0.
    pub(super) fn range(&mut self) -> Outcome<Range<usize>> {
        Ok(self.int(0)?.max(0) as usize..self.int_or(1, i64::MAX)?.max(0) as usize)
    }

    #[inline(always)]
    pub(super) fn float(&mut self, index: usize) -> Outcome<f64> {
        self.typed(index, "a number", Value::as_number)
    }

    pub(super) fn array(&mut self, index: usize) -> Outcome<&'a Array> {
        self.typed(index, "an Array", Value::as_array)
    }

    pub(super) fn closure(&mut self, index: usize) -> Outcome<&'a Value> {
        self.typed(index, "a closure", |value| value.as_closure().map(|_| value))
    }

    /// An Integer, which raises a `ValueError` unless it is in the range.
    pub(super) fn int_within(&mut self, index: usize, allowed: RangeInclusive<u32>) -> Outcome<u32> {
        let number = self.int(index)?;
        u32::try_from(number).ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
            let (parameter, (least, most)) = (self.builtin.parameters[index].name, allowed.into_inner());
            let problem = format_args!("needs `{parameter}` from {least} to {most}, not {number}");
            self.fail(ErrorKind::ValueError, problem)
        })
    }

    /// An array of Integers that each fit a byte.
    pub(super) fn bytes(&mut self, index: usize) -> Outcome<Vec<u8>> {
        let array = self.array(index)?;
        self.bytes_in(array)
    }

    pub(super) fn bytes_in(&mut self, array: &Array) -> Outcome<Vec<u8>> {
        if let Some(copy) = array.copy_bytes()? {
            return Ok(copy);
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(array.len())?;
        for element in array.iter() {
            let Some(number) = element.as_int() else {
                let found = self.runtime.describe_type(&element);
                return Err(
                    self.fail(ErrorKind::TypeError, format_args!("needs Integers as bytes, not {found}"))
                );
            };
            let Ok(byte) = u8::try_from(number) else {
                return Err(
                    self.fail(ErrorKind::ValueError, format_args!("needs bytes from 0 to 255, not {number}"))
                );
            };
            bytes.push(byte);
        }
        Ok(bytes)
    }

    /// A String, or the text of a number or Bool.
    #[inline(always)]
    pub(super) fn string(&mut self, index: usize) -> Outcome<Str> {
        let value = &self.args[index];
        match value.as_str() {
            Some(string) => Ok(string.clone()),
            None if value.is_null() || value.is_counted() => Err(self.wrong_type(index, "a String")),
            None => self.text(index),
        }
    }

    pub(super) fn string_or(&mut self, index: usize, default: Str) -> Outcome<Str> {
        if index < self.args.len() { self.string(index) } else { Ok(default) }
    }

    /// The text of any value.
    pub(super) fn text(&mut self, index: usize) -> Outcome<Str> {
        self.runtime.text(&self.args[index])
    }

    /// Calls `access` with the first argument as a map key.
    #[inline(always)]
    pub(super) fn with_key<T>(&mut self, access: impl FnOnce(Key<'_>) -> T) -> Outcome<T> {
        let text;
        let key = match Key::of(&self.args[0]) {
            Some(key) => key,
            None if self.args[0].is_counted() => {
                return Err(self.wrong_type(0, "a String, number, Bool or null"));
            }
            None => {
                text = self.text(0)?;
                Key::string(&text)
            }
        };
        Ok(access(key))
    }
}
