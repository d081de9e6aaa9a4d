//! One run of the program.

use std::cell::{LazyCell, OnceCell};
use std::ffi::{CStr, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, PluginLibrary, Site, program_stack_bytes};
use hako_description::{Description, Functions, Places, TraceTable};
use hako_loader::{Linker, RunSummary};
use hako_mir::{Function, Program};
use hako_runtime::{Console, Engine, Frame, FunctionId, Host, Outcome, Runtime, Trace, Value};
use hako_runtime_interface::Binder;
use hako_vm::{CodeStore, EngineSlot, Machine};

use crate::attachment;
use crate::code::Code;

/// Runs a program that has a huge routine. Such a routine has no code of its own, so the VM is the engine.
pub(crate) type Interpreter = fn(&Launch<'_>, &mut Runtime) -> io::Result<RunSummary>;

/// A program whose code is ready to run.
pub(crate) struct Launch<'a> {
    program: &'a Attached<'a>,
    code: &'a Code,
    linker: &'a Linker<'a>,
    slot: &'a EngineSlot,
    args: &'a [String],
}

/// The program as the linker sees it.
struct Attached<'a> {
    description: &'a Description,
    /// Only the interpreter sets and reads these.
    functions: OnceCell<Functions>,
    places: LazyCell<Places>,
}

/// It fails only if the program cannot be loaded.
pub(crate) fn run(args: &[String], console: Console) -> io::Result<RunSummary> {
    let mut description = attachment::description()?;
    if !description.startup.plugins.is_empty() {
        let directory = own_directory()?;
        description.startup.plugins =
            description.startup.plugins.iter().map(|library| seen_from(&directory, library)).collect();
    }
    let code = Code::new(&description.inputs);

    // The runtime comes before the others, so that it is dropped after them: they hold values on its heap.
    let slot = Rc::new(EngineSlot::default());
    let host =
        Host { console, stack_bytes: program_stack_bytes(), ..Host::with_builtins(attachment::builtins()) };
    let mut runtime = Runtime::new(host, slot.clone());
    let program = Attached {
        description: &description,
        functions: OnceCell::new(),
        places: LazyCell::new(attachment::places),
    };
    let linker = Linker::new(&program);
    let mut binder = Binder::default();

    // SAFETY: native code runs only within this function.
    unsafe { code.context().attach(&linker, &runtime) };
    code.context().set_traces(description.traces.iter().map(frames_of).collect());
    code.bind_links(&description, |link| {
        let word = binder.bind(link, code.context(), &linker, &mut runtime);
        word.map_err(|_| io::ErrorKind::OutOfMemory.into())
    })?;

    let launch = Launch { program: &program, code: &code, linker: &linker, slot: &slot, args };
    match attachment::interpreter() {
        Some(interpret) => interpret(&launch, &mut runtime),
        None => Ok(launch.run_on(&launch, &mut runtime)),
    }
}

pub(crate) fn interpret(launch: &Launch<'_>, runtime: &mut Runtime) -> io::Result<RunSummary> {
    _ = launch.program.functions.set(attachment::functions()?);
    let mut bytecode = CodeStore::default();
    let machine = Machine::new(launch.linker, runtime, Some(launch.code), &mut bytecode);
    Ok(launch.run_on(&machine, runtime))
}

impl Launch<'_> {
    fn run_on(&self, engine: &dyn Engine, runtime: &mut Runtime) -> RunSummary {
        let startup = &self.program.description.startup;
        self.slot.lend(engine, || hako_loader::run(self.linker, runtime, startup, self.args))
    }
}

/// The engine of a program that needs no VM.
impl Engine for Launch<'_> {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        self.code.enter(runtime, function, this, args)
    }

    fn trace_text(&self, trace: &Trace) -> String {
        self.linker.trace_text(trace)
    }
}

impl Program for Attached<'_> {
    fn function(&self, function: &FunctionRef) -> Arc<Function> {
        self.functions.get().expect("only the interpreter asks")[function].clone()
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        self.description.boxes[item].clone()
    }

    fn place(&self, _: &FunctionRef, site: Site) -> Option<Place> {
        self.places.get(site)
    }

    fn uses_weak(&self) -> bool {
        self.description.uses_weak
    }
}

fn frames_of(table: &TraceTable) -> Vec<Vec<Frame>> {
    let frame = |&(routine, site): &(u32, u32)| Frame { function: FunctionId(routine), site };
    table.iter().map(|point| point.iter().map(frame).collect()).collect()
}

/// The directory that holds this executable. Unlike `current_exe`, it needs no `/proc`.
fn own_directory() -> io::Result<PathBuf> {
    // SAFETY: the kernel gives every process this entry: the path that it was started by, ending in a zero.
    let path = unsafe { CStr::from_ptr(libc::getauxval(libc::AT_EXECFN) as *const _) };
    let mut path = Path::new(OsStr::from_bytes(path.to_bytes())).canonicalize()?;
    path.pop();
    Ok(path)
}

/// A plugin is looked for where it lay at the build, as seen from the executable, and then beside that.
fn seen_from(directory: &Path, library: &PluginLibrary) -> PluginLibrary {
    let beside = library.paths.first().and_then(|path| path.file_name()).map(|name| directory.join(name));
    PluginLibrary {
        directory: directory.join(&library.directory).into(),
        paths: library.paths.iter().cloned().chain(beside).collect(),
        boxes: library.boxes.clone(),
    }
}
