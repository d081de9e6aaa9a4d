//! Lends a runtime an engine that borrows.
//!
//! A [`Runtime`] owns its [`Engine`], so that engine cannot hold references. But every real engine borrows the
//! program, which it asks for each function as that is first called. So the runtime is given a slot instead,
//! and the real engine is in the slot only while a closure runs.

use std::cell::Cell;
use std::mem;
use std::ptr::NonNull;

use hako_runtime::{Engine, FunctionId, Outcome, Runtime, Trace, Value};

/// An engine that passes each call on to the one that has been lent to it. Without one, a call panics.
#[derive(Default)]
pub struct EngineSlot(Cell<Option<Loan>>);

/// A reference to an engine, whose lifetime has been forgotten.
type Loan = NonNull<dyn Engine>;

impl EngineSlot {
    /// Has `engine` take the slot's calls until `work` returns or unwinds.
    pub fn lend<R>(&self, engine: &dyn Engine, work: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a EngineSlot, Option<Loan>);

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                let Restore(EngineSlot(slot), earlier) = self;
                slot.set(*earlier);
            }
        }

        // SAFETY: this changes only a lifetime, and `Restore` ends the loan before the borrow ends.
        let loan = unsafe { mem::transmute::<NonNull<dyn Engine + '_>, Loan>(NonNull::from(engine)) };
        let _restore = Restore(self, self.0.replace(Some(loan)));
        work()
    }

    #[inline(always)]
    fn with_engine<R>(&self, work: impl FnOnce(&dyn Engine) -> R) -> R {
        let loan = self.0.get().expect("the program's code runs only while an engine is lent");
        // SAFETY: the slot holds a loan only within `lend`, which borrows the engine. The slot cannot be shared
        // between threads, so `work` ends before that call does.
        work(unsafe { loan.as_ref() })
    }
}

impl Engine for EngineSlot {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        self.with_engine(|engine| engine.call(runtime, function, this, args))
    }

    fn trace_text(&self, trace: &Trace) -> String {
        self.with_engine(|engine| engine.trace_text(trace))
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::rc::Rc;

    use hako_runtime::{Engine, FunctionId, Host, Outcome, Runtime, Value};

    use super::EngineSlot;

    struct Answers<'a>(&'a i64);

    impl Engine for Answers<'_> {
        fn call(&self, _: &mut Runtime, _: FunctionId, _: &Value, _: &[Value]) -> Outcome {
            Ok(Value::int(*self.0))
        }
    }

    #[test]
    fn a_loan_ends_with_its_closure_even_if_that_unwinds() {
        let slot = Rc::new(EngineSlot::default());
        let mut runtime = Runtime::new(Host::default(), slot.clone());
        let mut ask = || {
            runtime.call_function(FunctionId(0), &Value::NULL, &[]).ok().and_then(|answer| answer.as_int())
        };

        slot.lend(&Answers(&1), || {
            assert_eq!(slot.lend(&Answers(&2), &mut ask), Some(2));
            assert!(catch_unwind(AssertUnwindSafe(|| slot.lend(&Answers(&3), || panic!()))).is_err());
            assert_eq!(ask(), Some(1));
        });
        assert!(catch_unwind(AssertUnwindSafe(ask)).is_err());
    }
}
