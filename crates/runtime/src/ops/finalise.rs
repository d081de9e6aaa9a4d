//! `fini()`, and the check that keeps programs away from finalised instances.

use crate::{ErrorKind, Failure, Instance, Outcome, Runtime, Symbol};

impl Runtime {
    /// `instance.fini()`. It cascades through a chain of any length without recursion.
    pub fn finalise(&mut self, instance: &Instance) -> Outcome<()> {
        // Dead instances, each with the number of its declared fields still to visit.
        let mut path = Vec::new();
        self.kill(instance, &mut path)?;
        while let Some((instance, remaining)) = path.last_mut() {
            if *remaining == 0 {
                instance.clear();
                path.pop();
                continue;
            }
            *remaining -= 1;
            let held = instance.get(self.class(instance.class()).declared_slots[*remaining]);
            if let Some(held) = held.as_instance() {
                self.kill(held, &mut path)?;
            }
        }
        Ok(())
    }

    fn kill(&mut self, instance: &Instance, path: &mut Vec<(Instance, usize)>) -> Outcome<()> {
        if instance.begin_finalising() {
            if let Some(method) = self.class(instance.class()).method(Symbol::FINI, 0) {
                self.call_function(method.function, &instance.clone().into(), &[])?;
            }
            instance.mark_dead();
            path.try_reserve(1)?;
            path.push((instance.clone(), self.class(instance.class()).declared_slots.len()));
        }
        Ok(())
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
