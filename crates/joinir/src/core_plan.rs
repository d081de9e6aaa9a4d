//! `CorePlan`: a function as a tree of sequences, ifs, loops, exits and effects.
//!
//! The plan refers to variables by id and may assign them freely. Each construct lists the outer variables
//! that it assigns, which is all that Frag needs to turn them into SSA values.

use hako_base::{IdVec, Literal, LoopId, Op, RoutineId, Site, Span, Tables, VariableName, define_id};

define_id!(
    /// A variable: one of the user's, a promoted carrier, or one that holds a temporary.
    VarId, "var"
);
define_id!(
    /// The result of one effect, `if` or region.
    PlanValue, "t"
);
define_id!(
    /// The continuation that follows a region.
    KontId, "k"
);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CorePlan {
    pub tables: Tables,
    /// A temporary's variable has no name.
    pub variables: IdVec<VarId, Option<VariableName>>,
    pub value_count: u32,
    pub operands: Vec<Operand>,
    pub routines: IdVec<RoutineId, RoutinePlan>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoutinePlan {
    pub receiver: Option<VarId>,
    pub params: Vec<VarId>,
    pub captures: Vec<VarId>,
    /// Ends in a `Return`.
    pub body: Seq,
}

pub type Seq = Box<[Step]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Effect(Effect),
    If(Box<IfPlan>),
    Loop(Box<LoopPlan>),
    Region(Box<RegionPlan>),
    Exit(ExitKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Value(PlanValue),
    /// Whatever the variable holds when the operand is used.
    Variable(VarId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Compute {
        op: Op,
        result: Option<PlanValue>,
        operands: Span<Operand>,
        site: Site,
    },
    /// Takes a variable's present value, where it may be assigned before that value is used.
    Read {
        result: PlanValue,
        variable: VarId,
    },
    Declare {
        variable: VarId,
        value: Operand,
    },
    Assign {
        variable: VarId,
        value: Operand,
    },
    /// What an empty block holds.
    Nothing,
}

/// Exits are direct. One that has to pass a `cleanup` or `fini` block is a `Kont` to that block, which
/// takes the exit up again at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    Return(Operand),
    Break,
    Continue,
    /// Leaves an enclosing region, with one operand for each of its results.
    Kont(KontId, Span<Operand>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Runs the steps, and holds if the truth of `value` is `expected`.
    Test { steps: Vec<Step>, value: Operand, expected: bool },
    /// Stops at the first part that fails.
    All { parts: Vec<Condition>, assigns: Vec<VarId> },
    /// Stops at the first part that holds.
    Any { parts: Vec<Condition>, assigns: Vec<VarId> },
}

impl Condition {
    /// Makes `first` run before anything else in the condition.
    pub fn prepend(&mut self, first: impl IntoIterator<Item = Step>) {
        match self {
            Condition::Test { steps, .. } => drop(steps.splice(..0, first)),
            Condition::All { parts, .. } | Condition::Any { parts, .. } => parts[0].prepend(first),
        }
    }
}

/// Takes the first arm whose condition holds. It serves `if`, `match`, `?:` and the short-circuit operators.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IfPlan {
    pub arms: Vec<Arm>,
    pub otherwise: Option<Branch>,
    pub assigns: Vec<VarId>,
    /// What the branch taken yields: the expression result line. It needs an `otherwise`.
    pub result: Option<PlanValue>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arm {
    pub condition: Condition,
    pub then: Branch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub steps: Seq,
    pub yields: Option<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopPlan {
    pub id: LoopId,
    pub carriers: Vec<Carrier>,
    /// Constants of the function that the loop reads. They have the `Condition` role: no PHI, no exit binding.
    pub captured: Vec<VarId>,
    /// The other outer variables that it reads and does not assign.
    pub inputs: Vec<VarId>,
    /// Tested before each round.
    pub test: Option<Condition>,
    pub body: Seq,
    /// Runs after the body and after `continue`. It neither fails nor branches.
    pub step: Vec<Step>,
}

/// A variable that one round of a loop hands to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carrier {
    pub variable: VarId,
    pub role: CarrierRole,
    pub init: CarrierInit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarrierRole {
    /// Still there after the loop: it has an exit binding.
    LoopState,
    /// Only the loop's own tests read it.
    ConditionOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarrierInit {
    FromHost,
    /// For a promoted variable, which the host does not have.
    Const(Literal),
}

/// Steps that can be left early, by a `Kont` or, if the region is guarded, by an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionPlan {
    pub kont: KontId,
    /// A guarded region is left only by errors, and what follows it is their handler. Its body must end
    /// in an exit, as must the body of a region with results.
    pub is_guarded: bool,
    pub body: Seq,
    pub assigns: Vec<VarId>,
    pub results: Vec<PlanValue>,
}
