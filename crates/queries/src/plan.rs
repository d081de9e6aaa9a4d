//! The queries from `loop_scope` to `join_plan`.
//!
//! Every loop compiles, by one lowering. What these queries find are facts about a loop, never conditions
//! that it has to meet.
//!
//! | Module | Finds |
//! |---|---|
//! | `scope` | which variables a loop assigns, reads and declares, and how it is left |
//! | `capture` | which of those that it reads are constants |
//! | `carriers` | its *carriers*, the variables that one round hands to the next |
//! | `update`, `promotion` | how a round changes each carrier, and which body locals become carriers |
//! | `envs` | which variable of the plan a name stands for, in a test and elsewhere |
//! | `pattern` | what kind of loop it is |
//! | `marks` | for a debugger or a count of lines, where statements start and what is in scope there |
//! | `normalise` | the plan of the whole function, from its body and all the above |

mod capture;
mod carriers;
mod envs;
mod marks;
mod normalise;
mod pattern;
mod promotion;
mod scope;
mod update;
mod walk;

use hako_base::{Id, IdVec, LoopId, MarkId};
use hako_hir::body::{LocalId, index_of};
use hako_hir::{Db, Function, Module, resolution, uses_weak};
use hako_joinir::{CorePlan, VarId};
pub use hako_mir::{LoopPattern, PromotionKind};

pub use self::capture::{CapturedEnv, CapturedVar, Rejection, capture_verdict, captured_env};
pub use self::carriers::{CarrierInfo, CarrierVar, Carriers, carrier_info};
pub use self::envs::{ConditionEnv, LoopConditions, UpdateEnv, condition_env, update_env};
pub use self::marks::Mark;
use self::normalise::Marker;
pub use self::pattern::DomainPlan;
pub use self::promotion::{PromotedTest, Promotion};
pub use self::scope::{Exits, LoopScopeShape, loop_scope};
pub use self::update::{Addend, Update};

/// The name by which `HAKO_LOG` picks out these queries.
const LOG_TARGET: &str = "hako_plan";

/// One fact for each loop of a function.
pub type PerLoop<T> = IdVec<LoopId, T>;

#[derive(Debug, PartialEq, Eq)]
pub struct JoinPlan {
    pub domain: PerLoop<DomainPlan>,
    pub core: CorePlan,
    /// Empty unless the database was asked for marks.
    pub marks: IdVec<MarkId, Mark>,
}

#[salsa::tracked]
pub fn join_plan<'db>(db: &'db dyn Db, function: Function<'db>) -> JoinPlan {
    hako_hir::trace_query!(target: LOG_TARGET, "join_plan", db, function);
    let body = function.body(db);
    let (carriers, conditions, updates) =
        (carrier_info(db, function), condition_env(db, function), update_env(db, function));
    let domain = pattern::domain_plans(
        body,
        loop_scope(db, function),
        captured_env(db, function),
        carriers,
        conditions,
        updates,
    );
    let may_use_weak = || uses_weak(db, Module::program(db, function.module(db).entry(db)));
    let resolution = resolution(db, function);
    let marker = Marker::new(db.marking(), || function.source_map(db));
    let envs = (conditions, updates);
    let (core, marks) =
        normalise::normalise(body, resolution, carriers, envs, &domain, &may_use_weak, marker);
    JoinPlan { domain, core, marks }
}

/// The body's variables keep their indices in the plan. Promoted ones come after them.
#[inline]
fn variable_of(local: LocalId) -> VarId {
    VarId::new(index_of(local) as usize)
}
