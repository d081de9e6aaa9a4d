//! `condition_env` and `update_env`: what a name means in a test, and what it means everywhere else.
//!
//! The two differ only for a promoted variable. If `pos` is promoted, the test `pos < 0` reads the flag
//! `is_pos`, and any other use of `pos` reads `pos_value`.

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
    /// The constants of the function that the loop reads.
    pub captured: SmallVec<[VarId; 4]>,
    /// Each promoted variable, and the flag that stands for it in its tests.
    pub flags: SmallVec<[(LocalId, VarId); 2]>,
}

/// A test of the promoted variable `subject`, whose outcome goes into `flag`.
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
            for test in &promotion.tests {
                tests.push(FlagTest { subject: promotion.local, flag, test: test.clone() });
            }
        }
        LoopConditions {
            captured: captured[id].vars.iter().map(|var| variable_of(var.local)).collect(),
            flags: info.promotions().map(|(promotion, flag, _)| (promotion.local, flag)).collect(),
        }
    });
    let loops = loops.collect();
    tests.sort_unstable_by_key(|flag_test| flag_test.test.expr);
    ConditionEnv { loops, tests }
}

impl ConditionEnv {
    pub(crate) fn test(&self, expr: ExprId) -> Option<&FlagTest> {
        let index = self.tests.binary_search_by_key(&expr, |flag_test| flag_test.test.expr).ok()?;
        Some(&self.tests[index])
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
        match self.values.binary_search_by_key(&local, |&(promoted, _)| promoted) {
            Ok(index) => self.values[index].1,
            Err(_) => variable_of(local),
        }
    }
}
