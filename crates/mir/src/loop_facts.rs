//! What the analyses of a loop have found, in terms of its values.
//!
//! The facts are exact, and the verifier checks each against the instructions. A pass that changes a loop has
//! to keep them true or drop them.

use hako_base::{BinaryOp, Literal};
use serde::{Deserialize, Serialize};

/// `V` is the type of values: the plan's variables at first, then JoinIR's values, and at last the MIR's.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LoopFacts<V> {
    pub pattern: LoopPattern,
    /// The carriers of which something is known. In the MIR, each is a PHI of the header.
    pub updates: Vec<(V, UpdateKind)>,
    /// Known only in the MIR.
    pub counter: Option<Counter<V>>,
    /// The values of the outer variables that the loop reads and does not assign, other than `constants`.
    pub invariants: Vec<V>,
    /// The constants that the loop captures.
    pub constants: Vec<(V, Literal)>,
    /// The values of the promoted body locals.
    pub promotions: Vec<(V, PromotionKind)>,
}

/// How a carrier's value at the start of a round relates to its value at the start of the next.
///
/// `StringAppend` is a claim about Strings, and the others about Integers, whose arithmetic wraps. None says
/// where in the round the change happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UpdateKind {
    /// Every round adds this much in total.
    Step(i64),
    /// What a round adds lies between these bounds. `None` is no bound.
    VaryingStep { least: Option<i64>, most: Option<i64> },
    /// Apart from constant steps, values are only added to it.
    Accumulation,
    /// Apart from constant steps, values are only subtracted from it.
    Subtraction,
    /// `v = v * base + digit`, exactly once in every round.
    NumberAccumulation { base: i64 },
    /// Text is only added to its end.
    StringAppend,
}

/// A carrier that the loop's test reads, and that every round moves by the same step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counter<V> {
    pub value: V,
    pub start: V,
    /// It is not 0.
    pub step: i64,
    /// `(op, bound)` if the loop's whole test is `value op bound`, and the bound is a constant or comes from
    /// before the loop.
    pub bound: Option<(BinaryOp, V)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PromotionKind {
    /// `x = t.indexOf(ch)`, whose sign is tested. The flag says that `ch` was found.
    DigitPos,
    /// A character tested against a set of literals. The flag says that it is in the set.
    Trim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LoopPattern {
    SimpleWhile = 1,
    Break,
    IfPhi,
    Continue,
    InfiniteEarlyExit,
    ScanWithInit,
    SplitScan,
    BoolPredicateScan,
    AccumConst,
    General,
}

impl LoopPattern {
    /// From 1 to 9; `General` has none.
    pub fn number(self) -> Option<u8> {
        (self != LoopPattern::General).then_some(self as u8)
    }

    /// Whether the loop goes through a text or an array in search of something.
    pub fn is_scan(self) -> bool {
        matches!(self, LoopPattern::ScanWithInit | LoopPattern::SplitScan | LoopPattern::BoolPredicateScan)
    }

    /// Whether only the loop's test or an error can end it.
    pub fn runs_to_its_end(self) -> bool {
        matches!(self, LoopPattern::SimpleWhile | LoopPattern::IfPhi | LoopPattern::AccumConst)
    }
}

impl<V: Copy + PartialEq> LoopFacts<V> {
    /// What every round adds to the carrier, if that is a constant.
    pub fn step_of(&self, carrier: V) -> Option<i64> {
        match self.update_of(carrier)? {
            UpdateKind::Step(step) => Some(step),
            _ => None,
        }
    }

    pub fn update_of(&self, carrier: V) -> Option<UpdateKind> {
        self.updates.iter().find(|&&(value, _)| value == carrier).map(|&(_, update)| update)
    }

    /// The facts about those values that `value` has a counterpart for. The counter is left out.
    pub fn filter_map<W>(&self, value: impl Fn(V) -> Option<W>) -> LoopFacts<W> {
        fn each<V: Copy, W, T: Copy>(facts: &[(V, T)], value: impl Fn(V) -> Option<W>) -> Vec<(W, T)> {
            facts.iter().filter_map(|&(subject, fact)| Some((value(subject)?, fact))).collect()
        }
        LoopFacts {
            pattern: self.pattern,
            updates: each(&self.updates, &value),
            counter: None,
            invariants: self.invariants.iter().copied().filter_map(&value).collect(),
            constants: each(&self.constants, &value),
            promotions: each(&self.promotions, &value),
        }
    }
}
