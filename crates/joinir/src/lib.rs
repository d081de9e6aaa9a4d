//! The way from a tree with variables to the MIR, in two plain functions.
//!
//! | Form | Is | Made by |
//! |---|---|---|
//! | [`CorePlan`] | a tree of ifs, loops and effects, which assigns variables | `hako-queries` |
//! | [`JoinFrag`] | JoinIR: *continuations*, which are blocks with parameters | [`emit_frag`] |
//! | MIR | blocks with PHIs | [`merge`] |
//!
//! The code around a loop is its *host*, and a variable that one round hands to the next is a *carrier*.
//! Nothing here knows the syntax, the HIR or the database. A loop's facts only pass through.

mod core_plan;
mod frag;
mod join_module;
mod merge;
pub mod print;
mod verify_frag;
mod verify_plan;

pub use core_plan::{
    Arm, Branch, Carrier, CarrierInit, CarrierRole, Condition, CorePlan, Effect, ExitKind, IfPlan, KontId,
    LoopPlan, Operand, PlanValue, RegionPlan, RoutinePlan, Seq, Step, VarId,
};
pub use frag::emit_frag;
pub use join_module::{
    Binding, Call, ContId, ContKind, Continuation, EdgeId, ExitBinding, Fragment, JoinFrag, JoinFragmentMeta,
    JoinInlineBoundary, JoinModule, JoinValue,
};
pub use merge::merge;
pub use verify_frag::verify_frag;
pub use verify_plan::verify_plan;
