//! `condition_env` and `update_env`: what a name means in a test, and what it means everywhere else.

use hako_hir::body::{ExprId, LocalId};
use hako_hir::{Db, Function};
use hako_joinir::VarId;
use smallvec::SmallVec;

use crate::plan::{PerLoop, PromotedTest, Update, captured_env, carrier_info, variable_of};

#[derive(Debug, PartialEq, Eq)]
pub struct ConditionEnv {
    pub loops: PerLoop<LoopConditions>,
    /// Sorted by expression.
    tests: Vec<FlagTest>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct LoopConditions {
    /// The variables with the `Condition` role.
    pub captured: SmallVec<[VarId; 4]>,
    /// Each promoted variable, and the flag that stands for it in its tests.
    pub flags: SmallVec<[(LocalId, VarId); 2]>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FlagTest {
    pub(crate) subject: LocalId,
    pub(crate) flag: VarId,
    pub(crate) test: PromotedTest,
}

#[salsa::tracked]
pub fn condition_env<'db>(db: &'db dyn Db, function: Function<'db>) -> ConditionEnv {
    hako_hir::trace_query!(target: crate::plan::LOG_TARGET, "condition_env", db, function);
    let captured = captured_env(db, function);
    let mut tests = Vec::new();
    let loops = carrier_info(db, function).loops.iter().map(|(id, info)| {
        for (promotion, flag, _) in info.promotions() {
            tests.extend(promotion.tests.iter().map(|test| FlagTest {
                subject: promotion.local,
                flag,
                test: test.clone(),
            }));
        }
        LoopConditions {
            captured: captured[id].vars.iter().map(|var| variable_of(var.local)).collect(),
            flags: info.promotions().map(|(promotion, flag, _)| (promotion.local, flag)).collect(),
        }
    });
    let loops = loops.collect();
    tests.sort_unstable_by_key(|it| it.test.expr);
    ConditionEnv { loops, tests }
}

impl ConditionEnv {
    pub(crate) fn test(&self, expr: ExprId) -> Option<&FlagTest> {
        self.tests.binary_search_by_key(&expr, |it| it.test.expr).ok().map(|index| &self.tests[index])
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct UpdateEnv {
    /// Each outer variable that the loop carries, with its update over the plan's variables.
    pub loops: PerLoop<Vec<(VarId, Update<VarId>)>>,
    /// Each promoted variable and its value, sorted.
    values: Vec<(LocalId, VarId)>,
}

#[salsa::tracked]
pub fn update_env<'db>(db: &'db dyn Db, function: Function<'db>) -> UpdateEnv {
    hako_hir::trace_query!(target: crate::plan::LOG_TARGET, "update_env", db, function);
    let loops = &carrier_info(db, function).loops;
    let promotions = loops.values().flat_map(|info| info.promotions());
    let mut env = UpdateEnv {
        values: promotions.map(|(promotion, _, value)| (promotion.local, value)).collect(),
        ..UpdateEnv::default()
    };
    env.values.sort_unstable();
    let resolved = loops.values().map(|info| {
        info.carriers
            .iter()
            .filter_map(|var| Some((var.carrier.variable, var.update?.map(|local| env.resolve(local)))))
            .collect()
    });
    env.loops = resolved.collect();
    env
}

impl UpdateEnv {
    /// The variable that holds a local's value.
    #[inline]
    pub fn resolve(&self, local: LocalId) -> VarId {
        self.values
            .binary_search_by_key(&local, |&(promoted, _)| promoted)
            .map_or(variable_of(local), |index| self.values[index].1)
    }
}
