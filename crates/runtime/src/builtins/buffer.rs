//! `BufferBox`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use hako_builtins::{BufferId, Owner};

use super::Code::{self, Plain};
use super::call::{Call, done, done_bytes};
use crate::objects::{Library, State};
use crate::{ErrorKind, Outcome, Value};

pub(super) const fn code(id: BufferId) -> Code {
    match id {
        BufferId::New => Plain(|_| done(Library::new(Owner::Buffer, State::Buffer(RefCell::default())))),
        BufferId::Length => Plain(|c| done(this(c).borrow().len())),
        BufferId::Clear => Plain(|c| {
            this(c).take();
            done(c.this_as(Value::as_library).reweigh()?)
        }),
        BufferId::Write => Plain(|c| c.bytes(0).and_then(|bytes| extend(c, &bytes))),
        BufferId::Append => Plain(|c| {
            c.typed(0, "a BufferBox", bytes_of).and_then(|other| extend(c, &copy(other, 0..usize::MAX)?))
        }),
        BufferId::ReadAll => Plain(|c| done_bytes(this(c).borrow().iter().copied())),
        BufferId::Read => Plain(take_front),
        BufferId::Slice => Plain(|c| {
            done(Library::new(Owner::Buffer, State::Buffer(RefCell::new(copy(this(c), c.range()?)?.into()))))
        }),
        BufferId::WriteU8 => Plain(write_unsigned::<1>),
        BufferId::WriteU16 => Plain(write_unsigned::<2>),
        BufferId::WriteU32 => Plain(write_unsigned::<4>),
        BufferId::WriteU64 => Plain(write_unsigned::<8>),
        BufferId::WriteF32 => Plain(write_f32),
        BufferId::WriteF64 => Plain(|c| c.float(0).and_then(|x| extend(c, &x.to_le_bytes()))),
        BufferId::ReadU8 => Plain(read_unsigned::<1>),
        BufferId::ReadU16 => Plain(read_unsigned::<2>),
        BufferId::ReadU32 => Plain(read_unsigned::<4>),
        BufferId::ReadU64 => Plain(read_unsigned::<8>),
        BufferId::ReadF32 => Plain(|c| done(f64::from(f32::from_bits(read(c, 4)? as u32)))),
        BufferId::ReadF64 => Plain(|c| done(f64::from_bits(read(c, 8)?))),
    }
}

type Bytes = RefCell<VecDeque<u8>>;

fn bytes_of(value: &Value) -> Option<&Bytes> {
    match value.as_library()?.state() {
        State::Buffer(bytes) => Some(bytes),
        _ => None,
    }
}

fn this<'a>(c: &Call<'a>) -> &'a Bytes {
    c.this_as(bytes_of)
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

fn extend(c: &Call<'_>, added: &[u8]) -> Outcome {
    let bytes = this(c);
    if added.len() > bytes.borrow().capacity() - bytes.borrow().len() {
        bytes.borrow_mut().try_reserve(added.len())?;
        c.this_as(Value::as_library).reweigh()?;
    }
    bytes.borrow_mut().extend(added);
    done(bytes.borrow().len())
}

fn take_front(c: &mut Call<'_>) -> Outcome {
    let count = (c.int(0)?.max(0) as usize).min(this(c).borrow().len());
    done_bytes(this(c).borrow_mut().drain(..count))
}

fn write_unsigned<const WIDTH: usize>(c: &mut Call<'_>) -> Outcome {
    let (value, most) = (c.int(0)?, i64::try_from(u64::MAX >> (64 - 8 * WIDTH)).unwrap_or(i64::MAX));
    if !(0..=most).contains(&value) {
        return Err(
            c.fail(ErrorKind::ValueError, format_args!("needs a value from 0 to {most}, not {value}"))
        );
    }
    extend(c, &value.to_le_bytes()[..WIDTH])
}

fn write_f32(c: &mut Call<'_>) -> Outcome {
    let number = c.float(0)?;
    let narrowed = number as f32;
    if narrowed.is_infinite() && number.is_finite() {
        return Err(c.fail(ErrorKind::ValueError, format_args!("cannot fit {number:e} into 32 bits")));
    }
    extend(c, &narrowed.to_le_bytes())
}

fn read_unsigned<const WIDTH: usize>(c: &mut Call<'_>) -> Outcome {
    let value = read(c, WIDTH)?;
    i64::try_from(value).map(Value::int).map_err(|_| {
        c.fail(ErrorKind::ValueError, format_args!("found {value}, which is too large for an Integer"))
    })
}

/// `width` bytes at the offset in the first argument, as a little-endian number.
fn read(c: &mut Call<'_>, width: usize) -> Outcome<u64> {
    let (offset, bytes) = (c.int(0)?, this(c).borrow());
    let Some(start) = usize::try_from(offset).ok().filter(|start| start + width <= bytes.len()) else {
        let problem = format_args!("cannot read at offset {offset} of a buffer of length {}", bytes.len());
        return Err(c.fail(ErrorKind::IndexError, problem));
    };
    Ok(bytes.range(start..start + width).rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
