//! What a function makes of the arguments of a call, as far as that follows from [what it does](crate::parameters)
//! with its parameters.
//!
//! A check learns of that in no other way, and its view notes each verdict. A function's body changes often, and all
//! of a project may call it, but few calls get another verdict. Only the files that have one are checked again.

use hako_abi::Kinds;
use hako_base::FunctionRef;
use hako_builtins as builtins;
use hako_infer::InferredType;
use rustc_hash::FxHashMap;

use crate::declarations::Parameter;
use crate::demands::Demand;
use crate::view::View;

/// Through how many functions an argument is followed, if each only passes it on.
const MOST_CALLS_FOLLOWED: usize = 4;

/// The verdict on a call that passes too few arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Omission {
    /// Whether the function tests the first parameter that is left out.
    pub(crate) is_next_tested: bool,
    /// The position of the first that it cannot do without.
    pub(crate) needed: Option<usize>,
}

/// The verdicts that a file's check has had, by the function called.
#[derive(Default)]
pub(crate) struct Verdicts(FxHashMap<FunctionRef, OfFunction>);

#[derive(Default)]
struct OfFunction {
    /// By the number of arguments.
    omissions: FxHashMap<usize, Option<Omission>>,
    /// By the position and the type of an argument.
    unmet_demands: FxHashMap<(usize, InferredType), Option<Demand>>,
}

impl Verdicts {
    fn of(&mut self, function: &FunctionRef) -> &mut OfFunction {
        self.0.entry(function.clone()).or_default()
    }

    pub(crate) fn add(&mut self, more: Verdicts) {
        for (function, more) in more.0 {
            let own = self.of(&function);
            own.omissions.extend(more.omissions);
            own.unmet_demands.extend(more.unmet_demands);
        }
    }

    /// Whether each would be given again. The view notes what they now depend on.
    pub(crate) fn still_hold(&self, view: &View<'_>) -> bool {
        self.0.iter().all(|(function, given)| {
            given.omissions.iter().all(|(&passed, verdict)| view.omission(function, passed) == *verdict)
                && given.unmet_demands.iter().all(|((position, argument), verdict)| {
                    view.unmet_demand(function, *position, argument) == verdict.as_ref()
                })
        })
    }
}

impl<'a> View<'a> {
    /// `None` if a call with this many arguments leaves none out.
    pub(crate) fn omission(&self, function: &FunctionRef, passed: usize) -> Option<Omission> {
        if passed >= function.key.arity as usize {
            return None;
        }
        let omitted = self.signature(function).and_then(|signature| signature.parameters.get(passed..));
        let verdict = omitted.and_then(|omitted| {
            let needed = omitted.iter().position(|parameter| self.is_needed(parameter, omitted.len() == 1));
            Some(Omission {
                is_next_tested: omitted.first()?.usage.is_tested,
                needed: needed.map(|offset| passed + offset),
            })
        });
        self.verdicts().of(function).omissions.insert(passed, verdict);
        verdict
    }

    /// What the function needs of the argument at this position, and no value of the type has.
    pub(crate) fn unmet_demand(
        &self,
        function: &FunctionRef,
        position: usize,
        argument: &InferredType,
    ) -> Option<&'a Demand> {
        let parameter = self.signature(function).and_then(|signature| signature.parameters.get(position));
        let verdict = parameter
            .into_iter()
            .flat_map(|parameter| self.way_of(parameter))
            .filter_map(|reached| reached.usage.demand.as_ref())
            .find(|demand| argument.alternatives.iter().all(|alternative| self.fails(alternative, demand)))
            .filter(|demand| self.is_plausible(demand));
        self.verdicts().of(function).unmet_demands.insert((position, argument.clone()), verdict.cloned());
        verdict
    }

    /// The parameter, and then those of the functions that it is passed on to.
    fn way_of(&self, parameter: &'a Parameter) -> impl Iterator<Item = &'a Parameter> {
        let next = |parameter: &&'a Parameter| {
            let (callee, position) = parameter.usage.passed_to.as_ref()?;
            self.signature(self.resolve(callee)?)?.parameters.get(*position)
        };
        std::iter::successors(Some(parameter), next).take(MOST_CALLS_FOLLOWED)
    }

    /// A box whose instances come in several forms often leaves out the fields that one form does not have. So being
    /// stored counts only for the one parameter that is left out.
    fn is_needed(&self, parameter: &'a Parameter, is_only_one: bool) -> bool {
        self.way_of(parameter).any(|Parameter { usage, is_annotated, .. }| {
            !usage.is_tested
                && (*is_annotated || usage.is_needed || (is_only_one && usage.stored_in.is_some()))
        })
    }

    /// If no value at all could meet the demand, the mistake is in the function and not in its callers.
    fn is_plausible(&self, demand: &Demand) -> bool {
        match demand {
            Demand::Method(name, _) => {
                !self.word(name).methods.is_empty() || builtins::methods_named(name).next().is_some()
            }
            &Demand::Operand(kinds, _) => kinds != Kinds::NONE,
            _ => true,
        }
    }
}
