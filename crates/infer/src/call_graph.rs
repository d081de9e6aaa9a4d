//! What calls what in a solved program, for tools.

use hako_base::{Id, RoutineRef};

use crate::solution::Solution;
use crate::tasks::TaskId;

/// A node of the graph. A routine has one for each of its [copies](crate::copies), so a helper that is used inside
/// another use of itself is not taken for a recursion.
pub struct Caller {
    /// `None` for work that leads on to routines, such as start-up or a call on a widened value.
    pub routine: Option<RoutineRef>,
    pub calls: Vec<Call>,
}

pub struct Call {
    /// An index into the graph.
    pub callee: usize,
    /// In a routine, the index of the MIR instruction that makes the call.
    pub inst: Option<usize>,
}

impl Solution {
    pub fn call_graph(&mut self) -> Vec<Caller> {
        (0..self.tasks.all().count()).map(|index| self.caller(TaskId::new(index))).collect()
    }

    fn caller(&mut self, task: TaskId) -> Caller {
        let call = |callee: &TaskId, inst| Call { callee: callee.index(), inst };
        let routine = self.tasks[task].code().and(self.tasks[task].name()).cloned();
        if routine.is_none() {
            let calls = self.tasks[task].callees.iter().map(|callee| call(callee, None)).collect();
            return Caller { routine, calls };
        }
        let (mut calls, mut inst) = (Vec::new(), 0);
        self.report_instructions(task, false, |solver| {
            calls.extend(solver.callees.iter().map(|callee| call(callee, Some(inst))));
            inst += 1;
        });
        Caller { routine, calls }
    }
}
