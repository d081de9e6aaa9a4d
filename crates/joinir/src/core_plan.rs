//! `CorePlan`: a function as a tree of sequences, ifs, loops, exits and effects.
//!
//! The plan refers to variables by id and may assign them freely. Each construct lists the outer variables
//! that it assigns, which is all `emit_frag` needs to turn them into SSA values.

use hako_base::{IdVec, Literal, LoopId, Op, RoutineId, Site, Span, Tables, VariableName, define_id};
use hako_mir::LoopFacts;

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
    Exit(ExitKind, Site),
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
    /// Copies a variable's present value. In `x + (x = 1)`, the left operand has to be read before the right
    /// one assigns it, so it cannot be an [`Operand::Variable`].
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

/// A jump out of the steps around it.
///
/// It goes straight to its target, and runs nothing on the way. Where the source leaves through a `cleanup`
/// or `fini` block, the plan has a `Kont` to that block, and the real exit stands after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    Return(Operand),
    Break,
    Continue,
    /// Leaves an enclosing region, with one operand for each of its results.
    Kont(KontId, Span<Operand>),
}

/// What an `if` or a loop tests. `&&` and `||` keep their structure here, so that they become jumps and need
/// no Bool value. `assigns` lists the outer variables that the parts assign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Runs the steps, and holds if the truth of `value` is `expected`.
    Test { steps: Vec<Step>, value: Operand, expected: bool, site: Site },
    /// Stops at the first part that fails.
    All { parts: Vec<Condition>, assigns: Vec<VarId> },
    /// Stops at the first part that holds.
    Any { parts: Vec<Condition>, assigns: Vec<VarId> },
}

impl Condition {
    /// Makes `first` run before anything else in the condition.
    pub fn prepend(&mut self, first: impl IntoIterator<Item = Step>) {
        match self {
            Condition::Test { steps, .. } => {
                steps.splice(0..0, first);
            }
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
    /// The value of the whole `if`: what the branch that was taken yields. Only an `if` with an `otherwise`
    /// can have one.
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
    pub site: Site,
    pub carriers: Vec<Carrier>,
    /// Constants of the function that the loop reads. They never change, so they need no PHI and no exit
    /// binding.
    pub captured: Vec<VarId>,
    /// The other outer variables that it reads and does not assign.
    pub inputs: Vec<VarId>,
    /// Tested before each round.
    pub test: Option<Condition>,
    pub body: Seq,
    /// Runs after the body and after `continue`. It neither fails nor branches.
    pub step: Vec<Step>,
    /// These and the counter only pass through to the MIR. The invariants are not listed yet, being `inputs`.
    pub facts: LoopFacts<VarId>,
    pub counter: Option<VarId>,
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
    /// The code after the loop can read it, so it has an exit binding.
    LoopState,
    /// Only the loop's own tests read it.
    ConditionOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarrierInit {
    /// The variable's value in the code before the loop.
    FromHost,
    /// A promoted variable was declared inside the loop, so it has no value before it, and starts from a
    /// constant.
    Const(Literal),
}

/// Steps that can be left early, by a `Kont` or, if the region is guarded, by an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionPlan {
    pub kont: KontId,
    /// Whether the region is like the body of a `try`. An error in it goes to the steps that follow the
    /// region, which are its handler. Nothing else may get there, so the body must end in an exit.
    pub is_guarded: bool,
    pub body: Seq,
    pub assigns: Vec<VarId>,
    /// What a `Kont` passes to the steps that follow. If there are any, the body must end in an exit.
    pub results: Vec<PlanValue>,
}
