//! Running the attached program.
//!
//! The program's machine code is trusted as the rest of the executable is. It was written there by
//! [`Executable`](crate::Executable), which takes only what the optimiser has made.

use std::cell::LazyCell;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use hako_abi::{Entry, Kinds, Link, Repr, context};
use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, Site};
use hako_lir::{CONTEXT_SYMBOL, ENTRIES_SYMBOL};
use hako_loader::{Linker, RunSummary};
use hako_mir::{BlockId, Function, Program};
use hako_runtime::{self as runtime, Engine, Frame, FunctionId, Host, Runtime, Trace, Value};
use hako_runtime_interface::{Binder, Context, call_native};
use hako_vm::{CodeStore, EngineSlot, Hot, Machine, Tier};
use libloading::Library;

use crate::Attachment;
use crate::attachment::damaged;
use crate::description::{Declarations, Description, TraceTable, Word};
use crate::library::load;

/// An executable's machine code, once it is loaded.
///
/// Usually it runs every routine. But a huge routine has no code of its own and must be interpreted. In a
/// program that has one, the VM is the engine, and this is its tier, which takes every other call at once.
struct Code {
    /// It lies in the library's memory, and is followed there by a word for each slot.
    context: *mut Context,
    /// By [`FunctionId`]: the routine's entry, and how each of its inputs is passed.
    routines: Vec<(Entry, Vec<Repr>)>,
    /// The other fields point into it.
    _library: Library,
}

impl Code {
    /// `inputs` has the kinds of each routine's inputs.
    fn new(library: Library, inputs: &[Vec<u16>]) -> io::Result<Code> {
        let context = symbol::<Context>(&library, CONTEXT_SYMBOL)?;
        let entries = symbol::<Entry>(&library, ENTRIES_SYMBOL)?;
        // SAFETY: the library has room for a context, and an entry for each routine.
        let entries = unsafe {
            context.write(Context::new());
            std::slice::from_raw_parts(entries, inputs.len())
        };
        let reprs = inputs.iter().map(|kinds| kinds.iter().map(|&bits| Kinds(bits).repr()).collect());
        let routines = entries.iter().copied().zip(reprs).collect();
        Ok(Code { context, routines, _library: library })
    }

    fn context(&self) -> &Context {
        // SAFETY: `new` wrote it, and the library stays loaded for as long as `self` lives.
        unsafe { &*self.context }
    }

    /// Binds each link as the build did, and gives the code the words that it could not know then.
    fn bind_links(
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
            // SAFETY: the library has a word after the context for each slot.
            unsafe { self.context.byte_add(context::slot_offset(index)).cast::<u64>().write(word) };
        }
        Ok(())
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: `new` wrote the context, nothing else drops it, and the library is unloaded only after this.
        unsafe { self.context.drop_in_place() }
    }
}

impl Code {
    fn enter(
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

/// The engine of a program that needs no VM.
struct AllNative<'a> {
    code: &'a Code,
    linker: &'a Linker<'a>,
}

impl Engine for AllNative<'_> {
    fn call(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> runtime::Outcome {
        self.code.enter(runtime, function, this, args)
    }

    fn trace_text(&self, trace: &Trace) -> String {
        self.linker.trace_text(trace)
    }
}

/// The program as the linker sees it.
struct Attached<'a> {
    declarations: &'a Declarations,
    place: &'a dyn Fn(Site) -> Option<Place>,
}

impl Program for Attached<'_> {
    fn function(&self, function: &FunctionRef) -> Arc<Function> {
        self.declarations.functions[function].clone()
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        self.declarations.boxes[item].clone()
    }

    fn place(&self, _: &FunctionRef, site: Site) -> Option<Place> {
        (self.place)(site)
    }

    fn uses_weak(&self) -> bool {
        self.declarations.uses_weak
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

impl Attachment {
    /// Runs the program to its end. It fails only if the program cannot be loaded.
    pub fn run(&self, args: &[String], host: Host) -> io::Result<RunSummary> {
        let (library, description): (Library, Description) = {
            let parts = self.map()?;
            let [library, description, _places] = parts.split()?;
            (load(library)?, postcard::from_bytes(description).map_err(|_| damaged())?)
        };
        let code = Code::new(library, &description.inputs)?;

        // The runtime comes before the others, so that it is dropped after them: they hold values on its heap.
        let slot = Rc::new(EngineSlot::default());
        let mut runtime = Runtime::new(host, slot.clone());
        let places = LazyCell::new(|| self.places());
        let program = Attached { declarations: &description.declarations, place: &|site| (*places)(site) };
        let linker = Linker::new(&program);
        let mut binder = Binder::default();

        // SAFETY: native code runs only within this function.
        unsafe { code.context().attach(&linker, &runtime) };
        code.context().set_traces(description.traces.iter().map(frames_of).collect());
        code.bind_links(&description, |link| {
            let word = binder.bind(link, code.context(), &linker, &mut runtime);
            word.map_err(|_| io::ErrorKind::OutOfMemory.into())
        })?;

        let run = |runtime: &mut Runtime| hako_loader::run(&linker, runtime, &description.startup, args);
        let has_huge_routine = !description.declarations.functions.is_empty();
        Ok(if has_huge_routine {
            let mut bytecode = CodeStore::default();
            let machine = Machine::new(&linker, &runtime, Some(&code), &mut bytecode);
            slot.lend(&machine, || run(&mut runtime))
        } else {
            slot.lend(&AllNative { code: &code, linker: &linker }, || run(&mut runtime))
        })
    }
}

fn frames_of(table: &TraceTable) -> Vec<Vec<Frame>> {
    let frame = |&(routine, site): &(u32, u32)| Frame { function: FunctionId(routine), site };
    table.iter().map(|point| point.iter().map(frame).collect()).collect()
}

fn symbol<T>(library: &Library, name: &str) -> io::Result<*mut T> {
    // SAFETY: any symbol can be taken as an address.
    unsafe { library.get::<*mut T>(name) }.map(|address| *address).map_err(|_| damaged())
}
