//! Calls, returns and unwinding. A call from bytecode to bytecode uses no native stack.

use std::ptr::{self, NonNull};

use hako_base::Id;
use hako_builtins::Builtin;
use hako_loader::BoxId;
use hako_runtime::{Engine, FunctionId, Instance, Outcome, Runtime, Symbol, Trace, Value};

use super::cursor::Cursor;
use super::handover::give_result;
use super::{Machine, trail};
use crate::bytecode::{Arg, Args, Code, Construction, Instr, Reg, Selector, SharedCall};

/// Every frame returns to an instruction of its caller. When the caller is Rust code, these two take the place
/// of that: an error unwinds to the first, as if it were the call, and a return goes on with the second.
const OUTSIDE: &[Instr; 2] = &[Instr::Leave { has_failed: true }, Instr::Leave { has_failed: false }];

impl Engine for Machine<'_> {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        let code = self.code(runtime, function);
        assert!(args.len() <= code.parameters);
        self.callbacks.update(|count| count + 1);
        if code.heat.count_call()
            && let Some(tier) = self.tier_for_call(runtime, code)
        {
            return tier.call(runtime, function, this, args);
        }
        self.stack.reserve(runtime, code)?;
        let mut result = Value::NULL;
        let caller = Cursor { instr: NonNull::from(OUTSIDE).cast(), registers: ptr::null_mut() };
        // SAFETY: the frame fits and has a register for each value. It ends before `interpret` returns.
        let start = unsafe {
            self.stack.top().write(this.clone());
            args.iter().zip(1..).for_each(|(arg, index)| self.stack.top().add(index).write(arg.clone()));
            self.stack.push(code, args.len(), caller, &raw mut result)
        };
        self.interpret(runtime, start).map(|()| result)
    }

    fn trace_text(&self, trace: &Trace) -> String {
        self.linker.trace_text(trace)
    }
}

impl Machine<'_> {
    /// Writes `args` to the next frame, from register `first` (0 or 1) on. Gives register 0.
    #[inline(always)]
    fn pass(&self, at: Cursor, args: Args, first: usize) -> &Value {
        let frame = self.stack.top();
        // SAFETY: a frame reserves room for its longest list and a receiver, and nothing there is counted.
        unsafe {
            let mut place = frame.add(first);
            for &arg in at.list(args) {
                place.write(at.arg(arg));
                place = place.add(1);
            }
            &*frame
        }
    }

    /// Writes a receiver and `args` to the next frame.
    #[inline(always)]
    fn pass_with(&self, at: Cursor, this: Value, args: Args) {
        // SAFETY: as in `pass`.
        unsafe { self.stack.top().write(this) };
        self.pass(at, args, 1);
    }

    /// Starts a call whose arguments are in place. `result` is a register of the caller, or null.
    #[inline(always)]
    fn enter(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        code: &Code,
        argc: usize,
        result: *mut Value,
    ) -> Outcome<Cursor> {
        self.poll(runtime)?;
        if code.heat.count_call() {
            return self.enter_hot(runtime, at, code, argc, result);
        }
        self.push(runtime, at, code, argc, result)
    }

    #[inline(always)]
    pub(super) fn push(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        code: &Code,
        argc: usize,
        result: *mut Value,
    ) -> Outcome<Cursor> {
        self.stack.reserve(runtime, code)?;
        // SAFETY: the frame fits, and the caller's outlives it.
        Ok(unsafe { self.stack.push(code, argc, at, result) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn leave(&self, at: Cursor, src: Arg) -> Cursor {
        let value = at.arg(src);
        let (call, result) = self.stack.pop(at);
        give_result(call, result, value)
    }

    /// Ends frames until one has a handler for the failure at `at`. It stops early at a caller outside the
    /// interpreter, which has no registers.
    #[cold]
    #[inline(never)]
    pub(super) fn unwind(&self, runtime: &mut Runtime, mut at: Cursor) -> Cursor {
        self.report_error(runtime, at);
        while !at.registers.is_null() {
            let code = self.stack.code_of(at);
            let origin = code.origin(at.instr);
            if let Some(site) = origin.site {
                runtime.add_frame(code.traced_as, site.index() as u32);
            }
            match origin.handler {
                Some(handler) if runtime.can_catch() => return at.jump(handler),
                _ => at = self.stack.pop(at).0,
            }
        }
        at
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call_code(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        dst: Reg,
        args: Args,
        code: &Code,
    ) -> Outcome<Cursor> {
        self.pass(at, args, 1);
        self.enter(runtime, at, code, args.len(), at.slot(dst))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call_method(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        dst: Reg,
        args: Args,
        selector: Selector,
    ) -> Outcome<Cursor> {
        match self.pass(at, args, 0).as_instance().and_then(|receiver| self.methods.get(receiver, selector)) {
            Some(code) => self.enter(runtime, at, code, args.len() - 1, at.slot(dst)),
            None => self.look_up_method(runtime, at),
        }
    }

    /// Goes on with a `CallMethod` that has missed the cache. Its arguments are in place.
    #[inline(never)]
    fn look_up_method(&self, runtime: &mut Runtime, mut at: Cursor) -> Outcome<Cursor> {
        let Instr::CallMethod { dst, args, name, selector } = *at.instr() else { unreachable!() };
        let argc = args.len() - 1;
        // SAFETY: the receiver is in place.
        if let Some(receiver) = unsafe { &*self.stack.top() }.as_instance()
            && !receiver.is_dead()
            && let Some(method) = runtime.find_method(receiver.class(), name, argc)
        {
            let code = self.code(runtime, method.function);
            self.methods.insert(receiver, selector, code);
            return self.enter(runtime, at, code, argc, at.slot(dst));
        }
        // It is a built-in method, or an error. A built-in may call closures, which adds to this routine's heat.
        trail::note_builtin();
        let earlier = self.callbacks.get();
        let result = self.stack.lend(argc, |this, args| runtime.call_method(this, name, args));
        if self.callbacks.get() != earlier {
            self.stack.code_of(at).heat.count_callbacks(self.callbacks.get() - earlier);
        }
        at.try_give(dst, result)
    }

    pub(super) fn call_parent(
        &self,
        runtime: &mut Runtime,
        mut at: Cursor,
        (dst, args): (Reg, Args),
        parent: BoxId,
        name: Symbol,
    ) -> Outcome<Cursor> {
        let (parent, argc) = (self.linker.class(runtime, parent)?.id(), args.len() - 1);
        let is_alive = self.pass(at, args, 0).as_instance().is_some_and(|receiver| !receiver.is_dead());
        if is_alive && let Some(method) = runtime.find_method(parent, name, argc) {
            let code = self.code(runtime, method.function);
            return self.enter(runtime, at, code, argc, at.slot(dst));
        }
        at.try_give(
            dst,
            self.stack.lend(argc, |this, args| runtime.call_method_from(parent, this, name, args)),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call_shared(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        dst: Reg,
        args: Args,
        call: &SharedCall,
    ) -> Outcome<Cursor> {
        // SAFETY: the call is awake, so it has this run's receiver.
        let receiver: &Instance = unsafe { call.receiver.as_ref().unwrap_unchecked() };
        self.pass_with(at, receiver.clone().into(), args);
        // SAFETY: the machine keeps all code.
        match unsafe { call.code.as_ref() } {
            Some(code) if !receiver.is_dead() => self.enter(runtime, at, code, args.len(), at.slot(dst)),
            _ => self.call_by_name(runtime, at, dst, args.len(), call.name),
        }
    }

    #[inline(never)]
    fn call_by_name(
        &self,
        runtime: &mut Runtime,
        mut at: Cursor,
        dst: Reg,
        argc: usize,
        name: Symbol,
    ) -> Outcome<Cursor> {
        at.try_give(dst, self.stack.lend(argc, |this, args| runtime.call_method(this, name, args)))
    }

    #[inline(never)]
    pub(super) fn call_value(
        &self,
        runtime: &mut Runtime,
        mut at: Cursor,
        dst: Reg,
        args: Args,
    ) -> Outcome<Cursor> {
        let argc = args.len() - 1;
        match self.pass(at, args, 0).as_closure().and_then(|closure| closure.function()) {
            Some((function, parameters)) if argc <= parameters as usize => {
                let code = self.code(runtime, function);
                self.enter(runtime, at, code, argc, at.slot(dst))
            }
            _ => at.try_give(dst, self.stack.lend(argc, |callee, args| runtime.call_value(callee, args))),
        }
    }

    #[inline(never)]
    pub(super) fn call_builtin(
        &self,
        runtime: &mut Runtime,
        mut at: Cursor,
        dst: Reg,
        args: Args,
        builtin: &'static Builtin,
    ) -> Outcome<Cursor> {
        self.pass_with(at, Value::NULL, args);
        at.try_give(dst, self.stack.lend(args.len(), |this, args| runtime.call_builtin(builtin, this, args)))
    }

    /// The instance goes to `dst` before the constructor runs, whose own result is dropped.
    #[inline(never)]
    pub(super) fn construct(
        &self,
        runtime: &mut Runtime,
        mut at: Cursor,
        dst: Reg,
        args: Args,
        construction: &Construction,
    ) -> Outcome<Cursor> {
        let instance = construction.class.as_ref().expect("it is awake").instantiate(runtime)?;
        // SAFETY: the machine keeps all code.
        let Some(code) = (unsafe { construction.code.as_ref() }) else { return Ok(at.give(dst, instance)) };
        self.pass_with(at, instance.clone(), args);
        at.give(dst, instance);
        self.enter(runtime, at, code, args.len(), ptr::null_mut())
    }
}
