//! JoinIR: a routine as *continuations*. Each is a block with parameters, and ends by calling another or by
//! returning. No call comes back, so it is a jump with arguments.

use hako_base::{IdVec, LoopId, RoutineId, Site, Span, Tables, VariableName, define_id};
use hako_mir::{ControlForm, Inst, Terminator};

use crate::VarId;

define_id!(
    /// A value of JoinIR. Being a type of its own, it cannot be mistaken for a value of the MIR.
    JoinValue, "j"
);
define_id!(ContId, "c");
define_id!(
    /// One call of a continuation.
    EdgeId, "edge"
);

/// The JoinIR of a whole function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinFrag {
    pub tables: Tables,
    pub fragments: IdVec<RoutineId, Fragment>,
}

/// The JoinIR of one routine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fragment {
    pub module: JoinModule,
    /// One for each loop, inner before outer.
    pub boundaries: Vec<JoinInlineBoundary>,
    pub meta: JoinFragmentMeta,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JoinModule {
    pub receiver: Option<JoinValue>,
    pub params: Vec<JoinValue>,
    pub captures: Vec<JoinValue>,
    /// The first is the entry. Every call goes to a later one, except the call that starts a loop's next
    /// round.
    pub continuations: IdVec<ContId, Continuation>,
    pub calls: IdVec<EdgeId, Call>,
    pub insts: Vec<Inst<JoinValue>>,
    /// The flat list that the spans of operands, parameters and arguments point into.
    pub values: Vec<JoinValue>,
    pub value_count: u32,
    pub value_names: Vec<(JoinValue, VariableName)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Continuation {
    pub kind: ContKind,
    pub params: Span<JoinValue>,
    pub insts: Span<Inst<JoinValue>>,
    pub terminator: Terminator<JoinValue, EdgeId>,
    /// As [`Block::site`](hako_mir::Block::site).
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContKind {
    Entry,
    /// The top of a round. Its parameters are the loop's carriers.
    LoopStep,
    Body,
    Continue,
    /// After a loop. Its parameters are the `LoopState` carriers.
    Exit,
    Then,
    Else,
    /// The next part of a condition, or what follows a guarded instruction.
    Next,
    Join,
    Handler,
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub caller: ContId,
    pub callee: ContId,
    pub args: Span<JoinValue>,
}

/// How values get into a loop from the code around it, the host, and out again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinInlineBoundary {
    pub loop_id: LoopId,
    /// The outer variables that the loop only reads, other than the constants.
    pub inputs: Vec<Binding>,
    /// The function's constants that it reads: `LoopPlan::captured`.
    pub condition_bindings: Vec<Binding>,
    /// The carriers that the host can read afterwards.
    pub exit_bindings: Vec<ExitBinding>,
    /// A carrier is given as the parameter of the `loop_step`, here and in `counter`.
    pub facts: hako_mir::LoopFacts<JoinValue>,
    pub counter: Option<JoinValue>,
}

/// One value under two names: the host calls it `host_value`, and the code inside the loop `join_value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub variable: VarId,
    pub host_value: JoinValue,
    pub join_value: JoinValue,
}

/// A carrier's last value under two names: `exit_value` is a parameter of `k_exit`, and the code after the
/// loop reads it as `host_value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExitBinding {
    pub variable: VarId,
    pub exit_value: JoinValue,
    pub host_value: JoinValue,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JoinFragmentMeta {
    /// The routine's result, which is `None` if it never returns.
    pub expr_result: Option<JoinValue>,
    /// Inner before outer, so the loops are in the order of the boundaries.
    pub control_forms: Vec<ControlForm<ContId>>,
}

impl JoinModule {
    pub(crate) fn params_of(&self, continuation: ContId) -> &[JoinValue] {
        self.continuations[continuation].params.of(&self.values)
    }

    pub fn inputs(&self) -> impl Iterator<Item = JoinValue> {
        self.receiver.iter().chain(&self.params).chain(&self.captures).copied()
    }
}

impl JoinInlineBoundary {
    /// Every value that enters the loop without a PHI.
    pub(crate) fn entry_bindings(&self) -> impl Iterator<Item = &Binding> {
        self.inputs.iter().chain(&self.condition_bindings)
    }
}
