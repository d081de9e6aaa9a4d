//! A loop's pattern, and what it carries, captures and promotes.

use hako_abi::Kinds;
use hako_base::LoopId;
use hako_base::print::{comma_list, literal};
use hako_hir::body::{Expr, ExprId, LocalId, site_of};
use hako_queries::plan::{
    Addend, LoopPattern, Promotion, PromotionKind, Update, captured_env, carrier_info, join_plan, loop_scope,
};
use rustc_hash::FxHashMap;

use crate::reports::Note;
use crate::subject::Subject;

pub(crate) fn pattern(subject: Subject<'_>, id: LoopId) -> Note {
    let pattern = join_plan(subject.db, subject.function).domain[id].pattern;
    let meaning = match pattern {
        LoopPattern::SimpleWhile => "it counts, and only its test ends it",
        LoopPattern::Break => "a `break` can end it early",
        LoopPattern::IfPhi => "a branch decides what the next round starts with",
        LoopPattern::Continue => "a `continue` can cut a round short",
        LoopPattern::InfiniteEarlyExit => "it has no test, and ends by `break` or `return`",
        LoopPattern::ScanWithInit => "it searches, and returns the position that it finds",
        LoopPattern::SplitScan => "it cuts a string into pieces",
        LoopPattern::BoolPredicateScan => "it searches, and answers true or false",
        LoopPattern::AccumConst => "it counts, and sums a constant or its counter",
        LoopPattern::General => "it fits no named pattern, and is compiled like any other",
    };
    format!("{pattern:?}: {meaning}").into()
}

/// `kinds_of` gives what inference found that a variable holds in this loop, which is empty if no run gets there.
pub(crate) fn carried(subject: Subject<'_>, id: LoopId, kinds_of: impl Fn(LocalId) -> Kinds) -> Vec<Note> {
    let locals = &loop_scope(subject.db, subject.function)[id].carriers;
    let carriers = &carrier_info(subject.db, subject.function).loops[id].carriers;
    let assignments = first_assignments(subject, id);
    let notes = locals.iter().zip(carriers).map(|(&local, carrier)| {
        let update = for_kinds(carrier.update.unwrap_or(Update::Other), kinds_of(local));
        let text = format!("{} {}", subject.name(local), change(subject, update));
        Note { text, line: assignments.get(&local).map(|&assignment| subject.line(site_of(assignment))) }
    });
    notes.collect()
}

/// For each variable that the loop assigns, the first expression that does.
fn first_assignments(subject: Subject<'_>, id: LoopId) -> FxHashMap<LocalId, ExprId> {
    let mut assignments = FxHashMap::default();
    for (expr, node) in subject.body.exprs_in(&subject.body.loops[id].extent) {
        if let Expr::Assign { local, .. } = *node {
            assignments.entry(local).or_insert(expr);
        }
    }
    assignments
}

/// An update is found from the source alone, where `v + x` may be a sum or a joined text. The types decide.
fn for_kinds(update: Update<LocalId>, kinds: Kinds) -> Update<LocalId> {
    let (may_be_text, is_text) = (kinds.may_be(Kinds::STRING), kinds == Kinds::STRING);
    match update {
        _ if kinds.is_empty() => update,
        Update::Unchanged => update,
        Update::StringAppend(addend) if !may_be_text => Update::Accumulation(addend),
        Update::StringAppend(_) if is_text => update,
        Update::Accumulation(addend) if is_text => Update::StringAppend(addend),
        Update::Step(_) | Update::VaryingStep { .. } if is_text => Update::StringAppend(Addend::Several),
        _ if may_be_text => Update::Other,
        _ => update,
    }
}

fn change(subject: Subject<'_>, update: Update<LocalId>) -> String {
    let amount = |addend| match addend {
        Addend::Constant(value) => literal(value, &subject.body.texts),
        Addend::Variable(local) => subject.name(local),
        Addend::Temporary => "a computed value".to_owned(),
        Addend::Several => "any number of values".to_owned(),
    };
    match update {
        Update::Unchanged => "changes only in the round that leaves the loop".to_owned(),
        Update::Step(step) => steps(Some(step), Some(step)),
        Update::VaryingStep { least, most } => steps(least, most),
        Update::Accumulation(addend) => format!("has {} added to it", amount(addend)),
        Update::Subtraction(addend) => format!("has {} subtracted from it", amount(addend)),
        Update::NumberAccumulation { base, digit } => {
            format!("gathers digits in base {base}, from {}", amount(digit))
        }
        Update::StringAppend(addend) => format!("has {} appended to it", amount(addend)),
        Update::Other => "gets a new value".to_owned(),
    }
}

/// Says that a round adds between `least` and `most`, where `None` is no bound.
fn steps(least: Option<i64>, most: Option<i64>) -> String {
    let (direction, smallest, largest) = match (least, most) {
        (Some(0), Some(0)) => return "ends each round as it began".to_owned(),
        (Some(least @ 0..), most) => ("up", least.unsigned_abs(), most.map(i64::unsigned_abs)),
        (least, Some(most @ ..=0)) => ("down", most.unsigned_abs(), least.map(i64::unsigned_abs)),
        (Some(least), Some(most)) => return format!("changes by between {least} and {most}"),
        _ => return "goes up or down".to_owned(),
    };
    match (smallest, largest) {
        (0, None) => format!("goes {direction} or stays as it is"),
        (_, None) => format!("goes {direction} by at least {smallest}"),
        (0, Some(largest)) => format!("goes {direction} by at most {largest}"),
        (_, Some(largest)) if largest == smallest => format!("goes {direction} by {largest}"),
        (_, Some(largest)) => format!("goes {direction} by between {smallest} and {largest}"),
    }
}

pub(crate) fn captured(subject: Subject<'_>, id: LoopId) -> Vec<Note> {
    let constants = captured_env(subject.db, subject.function)[id].vars.iter();
    let notes = constants.map(|constant| {
        let value = literal(constant.value, &subject.body.texts);
        let text = format!("{} is always {value}", subject.name(constant.local));
        Note { text, line: subject.declaration_line(constant.local) }
    });
    notes.collect()
}

pub(crate) fn promoted(subject: Subject<'_>, id: LoopId) -> Vec<Note> {
    let note = |promotion: &Promotion| {
        let test = promotion.tests.first()?;
        let flag = match promotion.kind {
            PromotionKind::DigitPos => "`indexOf` found anything".to_owned(),
            PromotionKind::Trim => {
                let set = test.set.iter().map(|&value| literal(value, &subject.body.texts));
                format!("it is one of {}", comma_list(set))
            }
        };
        let text = format!("{} becomes a value and a flag: whether {flag}", subject.name(promotion.local));
        Some(Note { text, line: Some(subject.line(site_of(test.expr))) })
    };
    carrier_info(subject.db, subject.function).loops[id]
        .promoted_body_locals
        .iter()
        .filter_map(note)
        .collect()
}
