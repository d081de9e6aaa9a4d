//! Calls from the script to the host.

use std::cell::RefCell;
use std::rc::Rc;

use hako_runtime::{ErrorKind, HostFunctions};

use crate::convert::{Copier, scalar_to_host, to_script};
use crate::{Stopper, Value};

pub(crate) type HostFunction = Box<dyn FnMut(&[Value]) -> Result<Value, String>>;

/// A function's number is its position in `functions`.
pub(crate) fn dispatcher(
    functions: Vec<HostFunction>,
    memory_limit: usize,
    stopper: Stopper,
) -> HostFunctions {
    // A script cannot be called while it is calling the host, so nothing is borrowed twice.
    let state = RefCell::new((functions, Vec::new()));
    Rc::new(move |runtime, number, args| {
        let (functions, copies) = &mut *state.borrow_mut();
        let mut copier = Copier { bytes_left: memory_limit };
        for argument in args {
            // The copy is made in its place, since moving it there would stall the processor.
            let place = copies.push_mut(Value::Null);
            match scalar_to_host(argument) {
                Some(scalar) => *place = scalar,
                None => match copier.copy(runtime, argument) {
                    Ok(copy) => *place = copy,
                    Err(failure) => {
                        copies.clear();
                        return Err(failure);
                    }
                },
            }
        }
        // What the script has printed comes before what the host's function prints.
        let result = runtime.flush_pending().map(|()| functions[number](copies));
        copies.clear();
        stopper.ignore_false_alarm();
        match result? {
            Ok(value) => to_script(&value),
            Err(message) => Err(runtime.raise(ErrorKind::Panic, message)),
        }
    })
}
