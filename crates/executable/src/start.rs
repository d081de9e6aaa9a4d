//! Running the attached program.

use std::error::Error;
use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::{io, mem};

use hako_abi::{Entry, Kinds, Repr, context};
use hako_loader::{Linker, RunSummary};
use hako_mir::{BlockId, Program};
use hako_runtime::{self as runtime, Engine, Frame, FunctionId, Host, Runtime, Value};
use hako_runtime_interface::{Binder, Context, call_native};
use hako_vm::Tier;
use libloading::Library;

use crate::Attachment;
use crate::attachment::damaged;
use crate::description::Description;
use crate::tools::file_in_memory;

/// An executable's native code. That of a huge routine only calls the runtime's engine, which is then the VM.
pub(crate) struct Code {
    context: *mut Context,
    /// By [`FunctionId`].
    routines: Vec<(Entry, Vec<Repr>)>,
}

impl Code {
    /// For a runtime that calls nothing.
    pub(crate) const NONE: Code = Code { context: std::ptr::null_mut(), routines: Vec::new() };
}

impl Engine for Code {
    fn call(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> runtime::Outcome {
        let (entry, inputs) = self.routines.get(function.0 as usize).expect("inference reaches every callee");
        // SAFETY: `run` made the context ready, and the routine was compiled for every call that can reach it.
        unsafe { (*self.context).enter(runtime, || call_native(*entry, inputs, this, args)) }
    }
}

impl Tier for Code {
    fn patience(&self, _: usize) -> Option<u64> {
        Some(0)
    }

    fn call(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> runtime::Outcome {
        Engine::call(self, runtime, function, this, args)
    }

    fn resume(
        &self,
        _: &mut Runtime,
        _: FunctionId,
        _: BlockId,
        _: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> runtime::Outcome {
        unreachable!("a routine that has native code never starts in the VM")
    }
}

impl Attachment {
    /// Runs the program to its end. It fails only if the program cannot be loaded.
    pub fn run(&self, args: &[String], host: Host) -> io::Result<RunSummary> {
        let (library, description) = {
            let parts = self.map()?;
            let [library, description, _] = parts.split()?;
            (load(library)?, postcard::from_bytes(description).map_err(|_| damaged())?)
        };
        let Description { startup, declarations, inputs, numbers, words, traces } = description;
        let (memory, entries) =
            (symbol::<Context>(&library, "hako_context")?, symbol::<Entry>(&library, "hako_entries")?);
        // SAFETY: the library has room for a context, and an entry for each routine. It outlives both uses.
        let (context, entries) = unsafe {
            memory.write(Context::new());
            (&*memory, std::slice::from_raw_parts(entries, inputs.len()))
        };
        let reprs = inputs.into_iter().map(|kinds| kinds.into_iter().map(|it| Kinds(it).repr()).collect());
        let code = Code { context: memory, routines: entries.iter().copied().zip(reprs).collect() };

        // SAFETY: an engine cannot borrow, but all that holds this reference belongs to the locals below.
        let program = unsafe { mem::transmute::<&dyn Program, &'static dyn Program>(&declarations) };
        let linker = Rc::new(Linker::new(program));
        let engine: Rc<dyn Engine> = if declarations.functions.is_empty() {
            Rc::new(code)
        } else {
            hako_vm::engine(linker.clone(), &host, Box::new(code))
        };
        let mut runtime = Runtime::new(host, engine);
        // These two hold values, so they are dropped before the runtime.
        let (linker, mut binder) = (linker, Binder::default());
        // SAFETY: native code runs only within this function.
        unsafe { context.attach(&linker, &runtime) };
        let frames = |point: Vec<(u32, u32)>| {
            point.into_iter().map(|(function, site)| Frame { function: FunctionId(function), site }).collect()
        };
        context.set_traces(traces.into_iter().map(|table| table.into_iter().map(frames).collect()).collect());

        let mut bind =
            |link| binder.bind(&link, context, &linker, &mut runtime).or(Err(io::ErrorKind::OutOfMemory));
        for (link, number) in numbers {
            if bind(link)? != number {
                return Err(damaged());
            }
        }
        for (index, link) in words.into_iter().enumerate() {
            // SAFETY: the library has a word after the context for each of these links.
            unsafe { memory.byte_add(context::slot_offset(index)).cast::<u64>().write(bind(link)?) };
        }
        let outcome = hako_loader::run(&linker, &mut runtime, &startup, args);
        // The context lies in the library's memory, where nothing drops it.
        context.set_traces(Vec::new());
        Ok(outcome)
    }
}

fn symbol<T>(library: &Library, name: &str) -> io::Result<*mut T> {
    // SAFETY: any symbol can be taken as an address.
    unsafe { library.get::<*mut T>(name) }.map(|address| *address).map_err(|_| damaged())
}

/// The system loads libraries only from files, so this makes one that exists only in memory.
fn load(library: &[u8]) -> io::Result<Library> {
    let file = file_in_memory(library)?;
    // SAFETY: the library has no initialisers.
    let loaded = unsafe { Library::new(format!("/proc/self/fd/{}", file.as_raw_fd())) };
    loaded.map_err(|error| io::Error::other(error.source().unwrap_or(&error).to_string()))
}
