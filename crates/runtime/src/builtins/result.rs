//! `Result.Ok`, `Result.Err` and their methods.

use hako_builtins::ResultId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use super::program::panic;
use crate::Value;

pub(super) const fn code(id: ResultId) -> Code {
    match id {
        ResultId::Ok => Plain(|call| done(Value::result(true, call.any(0)))),
        ResultId::Err => Plain(|call| done(Value::result(false, call.any(0)))),
        ResultId::IsOk => Plain(|call| done(result(call).is_ok())),
        ResultId::IsErr => Plain(|call| done(result(call).is_err())),
        ResultId::GetValue => Plain(|call| done(result(call).ok().cloned())),
        ResultId::GetError => Plain(|call| done(result(call).err().cloned())),
        ResultId::Unwrap => Plain(|call| result(call).cloned().map_err(|error| panic(call.runtime, error))),
    }
}

fn result<'a>(call: &Call<'a>) -> Result<&'a Value, &'a Value> {
    call.this_as(Value::as_result)
}
