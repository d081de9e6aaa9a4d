//! The program's machine code, which is trusted as the rest of the executable is.

use std::io;

use hako_abi::{Entry, Kinds, Link, Repr, context};
use hako_description::{Description, Word};
use hako_mir::BlockId;
use hako_runtime::{self as runtime, FunctionId, Runtime, Value};
use hako_runtime_interface::{Context, call_native};
use hako_vm::{Hot, Tier};

use crate::attachment::damaged;

// The program's object files define these. Only their addresses are taken.
unsafe extern "C" {
    static mut hako_context: u8;
    static hako_entries: Entry;
}

/// Usually it runs every routine. In a program that has a huge one, it is the VM's tier, and takes every other call
/// at once.
pub(crate) struct Code {
    /// It is followed by a word for each slot.
    context: *mut Context,
    /// By [`FunctionId`]: the routine's entry, and how each of its inputs is passed.
    routines: Vec<(Entry, Vec<Repr>)>,
}

impl Code {
    /// `inputs` has the kinds of each routine's inputs. A process makes only one of these.
    pub(crate) fn new(inputs: &[Vec<u16>]) -> Code {
        let context = (&raw mut hako_context).cast::<Context>();
        // SAFETY: the build has made room for a context, and an entry for each routine.
        let entries = unsafe {
            context.write(Context::new());
            std::slice::from_raw_parts(&raw const hako_entries, inputs.len())
        };
        let reprs = inputs.iter().map(|kinds| kinds.iter().map(|&bits| Kinds(bits).repr()).collect());
        Code { context, routines: entries.iter().copied().zip(reprs).collect() }
    }

    pub(crate) fn context(&self) -> &Context {
        // SAFETY: `new` wrote it.
        unsafe { &*self.context }
    }

    /// Binds each link as the build did, and gives the code the words that it could not know then.
    pub(crate) fn bind_links(
        &self,
        description: &Description,
        mut bind: impl FnMut(&Link) -> io::Result<u64>,
    ) -> io::Result<()> {
        for (link, number_in_code) in &description.numbers {
            if bind(link)? != *number_in_code {
                return Err(damaged());
            }
        }
        let addresses = description.addresses.iter().map(bind).collect::<io::Result<Vec<u64>>>()?;
        for (index, &slot) in description.slots.iter().enumerate() {
            let word = match slot {
                Word::Number(number) => number,
                Word::Address(address) => *addresses.get(address).ok_or_else(damaged)?,
            };
            // SAFETY: the build has made a word after the context for each slot.
            unsafe { self.context.byte_add(context::slot_offset(index)).cast::<u64>().write(word) };
        }
        Ok(())
    }

    pub(crate) fn enter(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> runtime::Outcome {
        let (entry, inputs) = self.routines.get(function.0 as usize).expect("inference reaches every callee");
        // SAFETY: `run` made the context ready, and the routine was compiled for every call that can reach it.
        self.context().enter(runtime, || unsafe { call_native(*entry, inputs, this, args) })
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: `new` wrote the context, and nothing else drops it.
        unsafe { self.context.drop_in_place() }
    }
}

impl Tier for Code {
    fn patience(&self, _: usize) -> Option<u64> {
        Some(0)
    }

    /// An executable has no code that starts at a loop.
    fn delay(&self, _: &mut Runtime, hot: Hot) -> Option<u64> {
        hot.at_loop.is_none().then_some(0)
    }

    fn call(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> runtime::Outcome {
        self.enter(runtime, function, this, args)
    }

    fn resume(
        &self,
        _: &mut Runtime,
        _: FunctionId,
        _: BlockId,
        _: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> runtime::Outcome {
        unreachable!("`delay` refuses every loop")
    }
}
