//! A record of what the optimiser asked its [`Source`].
//!
//! The result depends on nothing but the answers. So whoever finds that the same questions still have the same
//! answers knows the result without optimising again, even in another process.

use std::cell::RefCell;
use std::sync::Arc;

use hako_base::RoutineRef;
use hako_infer::{RoutineFacts, Summary};
use hako_mir::Function;
use rustc_hash::FxHashSet;

use crate::Source;

/// The routines for which each method of [`Source`] was called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Questions {
    pub code: FxHashSet<RoutineRef>,
    pub summary: FxHashSet<RoutineRef>,
}

pub(crate) struct Recorder<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) questions: RefCell<Questions>,
}

impl Source for Recorder<'_> {
    fn code(&self, routine: &RoutineRef) -> (Arc<Function>, Arc<RoutineFacts>) {
        self.questions.borrow_mut().code.insert(routine.clone());
        self.source.code(routine)
    }

    fn summary(&self, routine: &RoutineRef) -> Summary {
        self.questions.borrow_mut().summary.insert(routine.clone());
        self.source.summary(routine)
    }
}
