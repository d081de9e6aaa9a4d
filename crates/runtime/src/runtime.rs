//! The state of one run, and the way back into the program's code.

use std::mem;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use hako_builtins::Owner;

use crate::builtins::{Pattern, Substrate};
use crate::class::Class;
use crate::failure::Pending;
use crate::heap::{Lease, live_objects, pool};
use crate::objects::{Library, State};
use crate::plugins::Plugins;
use crate::streams::{StandardInput, TemporaryDirectory, Writers};
use crate::symbol::{Names, Symbols};
use crate::{
    EnumValue, ErrorBox, Failure, FunctionId, Host, Outcome, Stop, Str, Trace, Value, VariantId, VariantSpec,
};

/// Runs the program's functions. Calls nest: the runtime calls back while serving the engine.
pub trait Engine {
    /// `this` is the receiver of a method or property, or the closure being called. There may be
    /// fewer `args` than parameters, and then the rest are null.
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome;

    /// A line for each frame, with its function and its place in the source. Empty if the engine has no source.
    fn trace_text(&self, _trace: &Trace) -> String {
        String::new()
    }
}

/// The symbols, classes and variants that a runtime was told of. They hold none of the program's state, so a
/// later run can start with them, on any thread.
#[derive(Default)]
pub struct Definitions {
    names: Names,
    classes: Vec<Class>,
    variants: Vec<VariantSpec>,
}

impl Definitions {
    /// How many names, classes and members of classes there are.
    pub fn size(&self) -> usize {
        self.names.len() + self.classes.iter().map(Class::size).sum::<usize>() + self.variants.len()
    }
}

/// One run of a program. Dropping a thread's last runtime frees its heap, cycles included.
pub struct Runtime {
    engine: Rc<dyn Engine>,
    /// Boxed, because native code holds their addresses.
    #[expect(clippy::vec_box)]
    globals: Vec<Box<Value>>,
    shared_instances: Vec<Value>,
    shared_boxes: FxHashMap<Owner, Value>,
    plain_variants: Vec<Option<EnumValue>>,
    stack_limit: usize,
    pub(crate) host: Host,
    pub(crate) standard_input: StandardInput,
    pub(crate) writers: Writers,
    /// Where `env.dir.change` has gone. The process's own working directory is shared with other runs.
    pub(crate) working_directory: Option<PathBuf>,
    pub(crate) temporary_directories: Vec<TemporaryDirectory>,
    pub(crate) symbols: Symbols,
    pub(crate) classes: Vec<Class>,
    pub(crate) variants: Vec<VariantSpec>,
    pub(crate) pending: Pending,
    /// What `externcall` works on.
    pub(crate) substrate: Substrate,
    /// What `env.set` has set. The process's own environment is shared with other runs.
    pub(crate) environment: FxHashMap<Str, Str>,
    /// Recently compiled patterns.
    pub(crate) regexes: FxHashMap<String, Rc<Pattern>>,
    pub(crate) plugins: Plugins,
    pub(crate) used_world: bool,
    /// Last, so that it ends after the other fields have released their values.
    _lease: Lease,
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

#[inline(always)]
fn entry<T: Default>(values: &mut Vec<T>, index: u32) -> &mut T {
    if index as usize >= values.len() {
        std::hint::cold_path();
        values.resize_with(index as usize + 1, T::default);
    }
    &mut values[index as usize]
}

impl Runtime {
    pub fn new(host: Host, engine: Rc<dyn Engine>) -> Runtime {
        Runtime::with_definitions(host, engine, Definitions::default())
    }

    pub fn with_definitions(host: Host, engine: Rc<dyn Engine>, definitions: Definitions) -> Runtime {
        let Definitions { names, classes, variants } = definitions;
        Runtime {
            _lease: Lease::new(host.console.interrupt.clone()),
            engine,
            globals: Vec::new(),
            shared_instances: Vec::new(),
            shared_boxes: FxHashMap::default(),
            plain_variants: Vec::new(),
            stack_limit: stack_position().saturating_sub(host.stack_bytes),
            host,
            standard_input: StandardInput::default(),
            writers: Writers::default(),
            working_directory: None,
            temporary_directories: Vec::new(),
            symbols: Symbols::new(names),
            classes,
            variants,
            pending: Pending::default(),
            substrate: Substrate::default(),
            environment: FxHashMap::default(),
            regexes: FxHashMap::default(),
            plugins: Plugins::default(),
            used_world: false,
        }
    }

    /// Ends the run.
    pub fn into_definitions(mut self) -> Definitions {
        Definitions {
            names: mem::take(&mut self.symbols.names),
            classes: mem::take(&mut self.classes),
            variants: mem::take(&mut self.variants),
        }
    }

    /// Calls one of the program's functions through the engine.
    #[inline]
    pub fn call_function(&mut self, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        self.check_stack()?;
        self.poll()?;
        Rc::clone(&self.engine).call(self, function, this, args)
    }

    /// `error.trace`
    #[cold]
    pub(crate) fn trace_of(&mut self, error: &ErrorBox) -> Outcome<Str> {
        // An edit that only moves code repeats no run, and a replay would show the old line numbers.
        self.used_world = true;
        Str::new(self.engine.trace_text(&error.trace().borrow()).trim_end())
    }

    /// A global variable, which is null until assigned. It never moves.
    #[inline(always)]
    pub fn global(&mut self, index: u32) -> &mut Value {
        entry::<Box<Value>>(&mut self.globals, index)
    }

    /// A box's shared instance, which is null until the engine stores it.
    #[inline(always)]
    pub fn shared_instance(&mut self, index: u32) -> &mut Value {
        entry(&mut self.shared_instances, index)
    }

    /// The one value of a variant without payloads, once it has been made.
    #[inline(always)]
    pub(crate) fn plain_variant(&mut self, variant: VariantId) -> &mut Option<EnumValue> {
        entry(&mut self.plain_variants, variant.0)
    }

    /// The value of a name for which [`hako_builtins::is_shared_box`] holds.
    pub fn shared_box(&mut self, name: &str) -> Option<Value> {
        let owner = hako_builtins::shared_box_owner(name)?;
        Some(
            self.shared_boxes.entry(owner).or_insert_with(|| Library::new(owner, State::None).into()).clone(),
        )
    }

    /// Whether the program used a World built-in other than printing, so that it cannot be replayed.
    pub fn used_world(&self) -> bool {
        self.used_world
    }

    /// The flag that `poll` reads. An engine may read it directly, and call `poll` once it is set.
    pub fn interrupt_flag(&self) -> &Arc<AtomicBool> {
        &self.host.console.interrupt
    }

    /// Fails if the run was interrupted or memory has run out. Engines must poll on every loop
    /// round and call, because allocating an object reports exhaustion in no other way.
    #[inline(always)]
    pub fn poll(&mut self) -> Outcome<()> {
        if self.host.console.interrupt.load(Ordering::Relaxed) { Err(self.interrupted()) } else { Ok(()) }
    }

    #[cold]
    fn interrupted(&mut self) -> Failure {
        self.stop(if pool::check_memory().is_ok() { Stop::Interrupted } else { Stop::OutOfMemory })
    }

    /// As [`Host::stack_bytes`].
    pub fn stack_bytes(&self) -> usize {
        self.host.stack_bytes
    }

    /// The lowest address that the native stack may reach.
    pub fn stack_limit(&self) -> usize {
        self.stack_limit
    }

    /// Whether less than a quarter of the native stack is left.
    pub fn is_stack_low(&self) -> bool {
        stack_position() < self.stack_limit + self.host.stack_bytes / 4
    }

    #[inline(always)]
    pub(crate) fn check_stack(&mut self) -> Outcome<()> {
        if stack_position() < self.stack_limit { Err(self.stop(Stop::StackOverflow)) } else { Ok(()) }
    }

    /// Ends the run, and counts the objects that are still alive: those in cycles, those held from
    /// outside (as by an engine that has another owner), and leaks.
    pub fn count_survivors(self) -> usize {
        let _postponed_sweep = Lease::new(self.host.console.interrupt.clone());
        drop(self);
        live_objects()
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.writers.flush_all();
        if !self.host.console.buffer.is_empty() {
            _ = self.flush();
        }
        if pool::check_memory().is_err() {
            // The heap raised the flag, and the host may use it for another run.
            self.host.console.interrupt.store(false, Ordering::Relaxed);
        }
    }
}
