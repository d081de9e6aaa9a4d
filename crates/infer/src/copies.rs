//! Keeping the callers of a small helper apart.
//!
//! If `filled(count, value)` makes arrays of Floats for one caller and of Strings for another, one analysis of
//! it would say that all those arrays hold both. So a small routine is analysed once for each combination of
//! argument kinds, as a *copy* with places and containers of its own. In the same way, `new` makes a separate
//! abstract instance for each combination. Different closures count as different kinds, since a helper such as
//! `generate(count, make)` takes its elements from one.
//!
//! This is for the sake of the callers and of the heap. The routine itself is compiled once, from the union of
//! its copies' facts.

use hako_abi::Kinds;
use hako_base::RoutineId;
use smallvec::SmallVec;

use crate::constraints::Constraints;
use crate::solver::Solver;
use crate::tasks::{Job, TaskId};
use crate::types::Type;

/// A routine of a greater size has no copies.
const MOST_SIZE: usize = 100;
/// How many combinations are told apart. Any further ones share the last copy or instance.
const MOST_COPIES: usize = 6;
const MOST_INSTANCES: usize = 3;

/// The combinations of argument kinds that a routine or a box's `new` has met, in the order of their coming.
#[derive(Default)]
pub(crate) struct Combinations(Vec<SmallVec<[Type; 4]>>);

impl Combinations {
    /// `None` if the routine is not worth copying. This is decided once, when it is reached, since its callers
    /// would have to be evaluated again if an edit changed the answer.
    pub(crate) fn for_routine(function: &Constraints, routine: RoutineId) -> Option<Combinations> {
        // Closures would share their captures and inputs between the copies of the function around them.
        let has_closures = function.routines.len() > 1;
        let is_small = function.routines[routine].size.is_some_and(|size| size <= MOST_SIZE);
        (is_small && !has_closures && function.routines[routine].parameters > 0).then(Combinations::default)
    }

    fn number(&mut self, arguments: &[Type], most: usize) -> usize {
        let outline = |&argument: &Type| {
            if argument.kinds == Kinds::CLOSURE { argument.known_part() } else { Type::plain(argument.kinds) }
        };
        let kinds: SmallVec<_> = arguments.iter().map(outline).collect();
        self.0.iter().position(|known| *known == kinds).unwrap_or_else(|| {
            if self.0.len() < most {
                self.0.push(kinds);
            }
            self.0.len() - 1
        })
    }

    /// Which of a box's abstract instances `new` makes with these arguments.
    pub(crate) fn instance_number(&mut self, arguments: &[Type]) -> u8 {
        self.number(arguments, MOST_INSTANCES) as u8
    }
}

/// Whether a call can happen at all, as far as is known yet. Following one that cannot would only use up a
/// combination.
pub(crate) fn are_all_there(arguments: &[Type]) -> bool {
    arguments.iter().all(|argument| !argument.possible_kinds().is_empty())
}

impl Solver<'_> {
    /// The task that analyses this call of `callee`. The first combination gets the routine's own task.
    pub(crate) fn copy_for(&mut self, callee: TaskId, arguments: &[Type]) -> TaskId {
        let task = &mut self.tasks[callee];
        let combinations = task.combinations.as_mut();
        let number = combinations.map_or(0, |combinations| combinations.number(arguments, MOST_COPIES));
        let Some(index) = number.checked_sub(1) else { return callee };
        if index == task.copies.len() {
            let (name, function) = (task.name().expect("it has code").clone(), task.function.clone());
            let copy = self.tasks.add(Job::Copy(name, index));
            self.tasks[callee].copies.push(copy);
            self.set_code(copy, function);
        }
        self.tasks[callee].copies[index]
    }
}
