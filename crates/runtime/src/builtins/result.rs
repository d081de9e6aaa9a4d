//! `Result.Ok`, `Result.Err` and their methods.

use hako_builtins::ResultId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use super::program::panic;
use crate::Value;

pub(super) const fn code(id: ResultId) -> Code {
    match id {
        ResultId::Ok => Plain(|c| done(Value::result(true, c.any(0)))),
        ResultId::Err => Plain(|c| done(Value::result(false, c.any(0)))),
        ResultId::IsOk => Plain(|c| done(result(c).is_ok())),
        ResultId::IsErr => Plain(|c| done(result(c).is_err())),
        ResultId::GetValue => Plain(|c| done(result(c).ok().cloned())),
        ResultId::GetError => Plain(|c| done(result(c).err().cloned())),
        ResultId::Unwrap => Plain(|c| result(c).cloned().map_err(|error| panic(c.runtime, error))),
    }
}

fn result<'a>(c: &Call<'a>) -> Result<&'a Value, &'a Value> {
    c.this_as(Value::as_result)
}
