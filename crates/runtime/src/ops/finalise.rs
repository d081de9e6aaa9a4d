//! `fini()`, and the check that keeps programs away from finalised instances.

use std::mem;

use crate::{ErrorKind, Failure, Instance, Outcome, Runtime, Symbol};

impl Runtime {
    /// `instance.fini()`: runs the box's `fini`, marks the instance dead, and does the same for the instances
    /// in its declared fields, last field first. A chain may be of any length, so this keeps its own stack.
    pub fn finalise(&mut self, instance: &Instance) -> Outcome<()> {
        let Some(mut remaining) = self.kill(instance)? else { return Ok(()) };
        let mut current = instance.clone();
        // The dead instances that led to `current`, each with the number of its fields still to visit.
        let mut path = Vec::new();
        loop {
            if remaining == 0 {
                current.clear();
                let Some(holder) = path.pop() else { return Ok(()) };
                (current, remaining) = holder;
                continue;
            }
            remaining -= 1;
            let held = current.get(self.class(current.class()).declared_slots[remaining]);
            if let Some(held) = held.as_instance()
                && let Some(fields) = self.kill(held)?
            {
                path.try_reserve(1)?;
                path.push((mem::replace(&mut current, held.clone()), mem::replace(&mut remaining, fields)));
            }
        }
    }

    /// Runs one instance's `fini` and marks it dead. Gives the number of its declared fields, or `None` if
    /// finalising it began earlier.
    #[inline(always)]
    fn kill(&mut self, instance: &Instance) -> Outcome<Option<usize>> {
        if !instance.begin_finalising() {
            return Ok(None);
        }
        if let Some(method) = self.class(instance.class()).method(Symbol::FINI, 0) {
            self.call_function(method.function, &instance.clone().into(), &[])?;
        }
        instance.mark_dead();
        Ok(Some(self.class(instance.class()).declared_slots.len()))
    }

    #[inline]
    pub fn check_alive(&mut self, instance: &Instance) -> Outcome<()> {
        if instance.is_dead() { Err(self.finalised_error(instance)) } else { Ok(()) }
    }

    #[cold]
    fn finalised_error(&mut self, instance: &Instance) -> Failure {
        let name = self.symbol_text(self.class(instance.class()).name).clone();
        self.raise(ErrorKind::StateError, format_args!("this {name} has been finalised"))
    }
}
