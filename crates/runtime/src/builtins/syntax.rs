//! What the compiler calls for pieces of syntax that have no instruction of their own.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use hako_builtins::{Builtin, CsvId, EntryId, MapId, Owner, SyntaxId};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done};
use crate::objects::{Library, State};
use crate::{ErrorKind, Outcome, Value};

static KEYS: LazyLock<&Builtin> = LazyLock::new(|| EntryId::Map(MapId::Keys).builtin());

pub(super) const fn code(id: SyntaxId) -> Code {
    match id {
        SyntaxId::Items => Plain(items),
        // The reader's own method marks the run as having touched the world.
        SyntaxId::ReadAhead | SyntaxId::ReadRecordAhead => WithWorld(|call, _| read_ahead(call)),
        SyntaxId::LastLine => Plain(|call| {
            call.int(0)?;
            done(lines(call).last.borrow().as_str().cloned().unwrap_or_default())
        }),
        SyntaxId::LastRecord => Plain(|call| {
            call.int(0)?;
            done(lines(call).last.take().as_map().cloned().unwrap_or_default())
        }),
        SyntaxId::IsOk => Plain(|call| done(matches!(call.args[0].as_result(), Some(Ok(_))))),
        SyntaxId::IsErr => Plain(|call| done(matches!(call.args[0].as_result(), Some(Err(_))))),
        SyntaxId::ResultPayload => Plain(|call| {
            let (Ok(payload) | Err(payload)) = call.typed(0, "a Result", Value::as_result)?;
            Ok(payload.clone())
        }),
        SyntaxId::NullInSome => Plain(|call| {
            Err(call
                .runtime
                .raise(ErrorKind::TypeError, "`Option::Some` cannot hold null; use `Option::None`"))
        }),
        SyntaxId::CannotCopy => Plain(|call| {
            let found = call.runtime.describe_type(&call.args[0]);
            let message = format!("`with` needs a record that has these fields, not {found}");
            Err(call.runtime.raise(ErrorKind::TypeError, message))
        }),
        SyntaxId::OutsideTable => Plain(|call| {
            let (table, index) = (call.string(0)?, call.int(1)?);
            Err(call
                .runtime
                .raise(ErrorKind::IndexError, format_args!("the table `{table}` has no index {index}")))
        }),
    }
}

/// Lets a file pass for an array that grows by one line whenever its length is asked for. So a loop over lines
/// is the same code as a loop over an array, and holds one line at a time. A CSV reader's records come the same way.
pub(crate) struct Lines {
    reader: Value,
    read_next: &'static Builtin,
    count: Cell<i64>,
    last: RefCell<Value>,
}

fn lines<'a>(call: &Call<'a>) -> &'a Lines {
    let State::Lines(lines) = call.state() else {
        unreachable!("the table offers these methods only for lines")
    };
    lines
}

fn items(call: &mut Call<'_>) -> Outcome {
    let collection = &call.args[0];
    match collection.owner() {
        Owner::Array | Owner::String => Ok(collection.clone()),
        Owner::Map => call.runtime.call_builtin(*KEYS, collection, &[]),
        Owner::CsvReader => {
            read_in_loop(Owner::Records, collection, EntryId::Csv(CsvId::ReadRecord).builtin())
        }
        owner if let Some(read_line) = hako_builtins::builtin_method(owner, "readLine", 0) => {
            read_in_loop(Owner::Lines, collection, read_line)
        }
        _ => {
            let found = call.runtime.describe_type(collection);
            let message =
                format!("a loop needs an Array, a Map, a String, a file or a range `a..b`, not {found}");
            Err(call.runtime.raise(ErrorKind::TypeError, message))
        }
    }
}

fn read_in_loop(owner: Owner, reader: &Value, read_next: &'static Builtin) -> Outcome {
    let lines = Lines { reader: reader.clone(), read_next, count: Cell::new(0), last: RefCell::default() };
    done(Library::new(owner, State::Lines(Box::new(lines))))
}

fn read_ahead(call: &mut Call<'_>) -> Outcome {
    let lines = lines(call);
    let next = call.runtime.call_builtin(lines.read_next, &lines.reader, &[])?;
    if !next.is_null() {
        lines.last.replace(next);
        lines.count.set(lines.count.get() + 1);
    }
    done(lines.count.get())
}
