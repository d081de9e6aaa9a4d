//! `BufferBox`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use hako_builtins::{BufferId, Owner};

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::objects::{Library, State};
use crate::{Array, ErrorKind, Outcome, Value};

pub(super) const fn code(id: BufferId) -> Code {
    match id {
        BufferId::New => Plain(|_| done(Library::new(Owner::Buffer, State::Buffer(RefCell::default())))),
        BufferId::Length => Plain(|call| done(this(call).borrow().len())),
        BufferId::Clear => Plain(|call| {
            this(call).take();
            done(call.this_as(Value::as_library).reweigh()?)
        }),
        BufferId::Write => Plain(|call| call.bytes(0).and_then(|bytes| extend(call, &bytes))),
        BufferId::Append => Plain(|call| {
            call.typed(0, "a BufferBox", bytes_of)
                .and_then(|other| extend(call, &copy(other, 0..usize::MAX)?))
        }),
        BufferId::ReadAll => Plain(|call| done(front(this(call), usize::MAX)?)),
        BufferId::Read => Plain(take_front),
        BufferId::Slice => Plain(|call| {
            done(Library::new(
                Owner::Buffer,
                State::Buffer(RefCell::new(copy(this(call), call.range()?)?.into())),
            ))
        }),
        BufferId::WriteU8 => Plain(write_unsigned::<1>),
        BufferId::WriteU16 => Plain(write_unsigned::<2>),
        BufferId::WriteU32 => Plain(write_unsigned::<4>),
        BufferId::WriteU64 => Plain(write_unsigned::<8>),
        BufferId::WriteF32 => Plain(write_f32),
        BufferId::WriteF64 => Plain(|call| call.float(0).and_then(|x| extend(call, &x.to_le_bytes()))),
        BufferId::ReadU8 => Plain(read_unsigned::<1>),
        BufferId::ReadU16 => Plain(read_unsigned::<2>),
        BufferId::ReadU32 => Plain(read_unsigned::<4>),
        BufferId::ReadU64 => Plain(read_unsigned::<8>),
        BufferId::ReadF32 => Plain(|call| done(f64::from(f32::from_bits(read(call, 4)? as u32)))),
        BufferId::ReadF64 => Plain(|call| done(f64::from_bits(read(call, 8)?))),
    }
}

type Bytes = RefCell<VecDeque<u8>>;

fn bytes_of(value: &Value) -> Option<&Bytes> {
    match value.as_library()?.state() {
        State::Buffer(bytes) => Some(bytes),
        _ => None,
    }
}

fn this<'a>(call: &Call<'a>) -> &'a Bytes {
    call.this_as(bytes_of)
}

/// The bytes in `range` that exist.
fn copy(bytes: &Bytes, range: Range<usize>) -> Outcome<Vec<u8>> {
    let (bytes, mut copy) = (bytes.borrow(), Vec::new());
    let end = range.end.min(bytes.len());
    let wanted = bytes.range(range.start.min(end)..end);
    copy.try_reserve_exact(wanted.len())?;
    copy.extend(wanted);
    Ok(copy)
}

fn extend(call: &Call<'_>, added: &[u8]) -> Outcome {
    let bytes = this(call);
    if added.len() > bytes.borrow().capacity() - bytes.borrow().len() {
        bytes.borrow_mut().try_reserve(added.len())?;
        call.this_as(Value::as_library).reweigh()?;
    }
    bytes.borrow_mut().extend(added);
    done(bytes.borrow().len())
}

fn take_front(call: &mut Call<'_>) -> Outcome {
    let count = (call.int(0)?.max(0) as usize).min(this(call).borrow().len());
    let taken = front(this(call), count)?;
    this(call).borrow_mut().drain(..count);
    done(taken)
}

/// An array of the first `count` bytes, or of as many as there are.
fn front(bytes: &Bytes, count: usize) -> Outcome<Array> {
    let bytes = bytes.borrow();
    let count = count.min(bytes.len());
    let (array, (first, second)) = (Array::for_bytes(count)?, bytes.as_slices());
    array.push_bytes(&first[..count.min(first.len())])?;
    array.push_bytes(&second[..count - array.len()])?;
    Ok(array)
}

fn write_unsigned<const WIDTH: usize>(call: &mut Call<'_>) -> Outcome {
    let (value, most) = (call.int(0)?, i64::try_from(u64::MAX >> (64 - 8 * WIDTH)).unwrap_or(i64::MAX));
    if !(0..=most).contains(&value) {
        return Err(
            call.fail(ErrorKind::ValueError, format_args!("needs a value from 0 to {most}, not {value}"))
        );
    }
    extend(call, &value.to_le_bytes()[..WIDTH])
}

fn write_f32(call: &mut Call<'_>) -> Outcome {
    let number = call.float(0)?;
    let narrowed = number as f32;
    if narrowed.is_infinite() && number.is_finite() {
        return Err(call.fail(ErrorKind::ValueError, format_args!("cannot fit {number:e} into 32 bits")));
    }
    extend(call, &narrowed.to_le_bytes())
}

fn read_unsigned<const WIDTH: usize>(call: &mut Call<'_>) -> Outcome {
    let value = read(call, WIDTH)?;
    i64::try_from(value).map(Value::int).map_err(|_| {
        call.fail(ErrorKind::ValueError, format_args!("found {value}, which is too large for an Integer"))
    })
}

/// `width` bytes at the offset in the first argument, as a little-endian number.
fn read(call: &mut Call<'_>, width: usize) -> Outcome<u64> {
    let (offset, bytes) = (call.int(0)?, this(call).borrow());
    let Some(start) = usize::try_from(offset).ok().filter(|start| start + width <= bytes.len()) else {
        let problem = format_args!("cannot read at offset {offset} of a buffer of length {}", bytes.len());
        return Err(call.fail(ErrorKind::IndexError, problem));
    };
    Ok(bytes.range(start..start + width).rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
