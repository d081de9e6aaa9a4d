//! A loop's pattern, and what it carries, captures and promotes.

use hako_hir::body::{LocalId, site_of};
use hako_mir::LoopId;
use hako_mir::print::{comma_list, literal};
use hako_plan::{
    Addend, LoopPattern, Promotion, PromotionKind, Update, captured_env, carrier_info, join_plan, loop_scope,
};

use crate::loops::{Note, Subject};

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

pub(crate) fn carried(subject: Subject<'_>, id: LoopId) -> Vec<Note> {
    let locals = &loop_scope(subject.db, subject.function)[id].carriers;
    let carriers = &carrier_info(subject.db, subject.function).loops[id].carriers;
    let notes = locals.iter().zip(carriers).map(|(&local, carrier)| {
        format!("{} {}", subject.name(local), change(subject, carrier.update.unwrap_or(Update::Other))).into()
    });
    notes.collect()
}

fn change(subject: Subject<'_>, update: Update<LocalId>) -> String {
    let amount = |addend| match addend {
        Addend::Constant(value) => literal(value, &subject.body.texts),
        Addend::Variable(local) => subject.name(local),
        Addend::Temporary => "a computed value".to_owned(),
    };
    match update {
        Update::Step(step) => {
            format!("goes {} by {}", if step < 0 { "down" } else { "up" }, step.unsigned_abs())
        }
        Update::Accumulation(addend) => format!("has {} added to it", amount(addend)),
        Update::NumberAccumulation { base, digit } => {
            format!("gathers digits in base {base}, from {}", amount(digit))
        }
        Update::StringAppend(addend) => format!("has {} appended to it", amount(addend)),
        Update::Other => "gets a new value".to_owned(),
    }
}

pub(crate) fn captured(subject: Subject<'_>, id: LoopId) -> Vec<Note> {
    let constants = captured_env(subject.db, subject.function)[id].vars.iter();
    let notes = constants.map(|constant| {
        format!("{} is always {}", subject.name(constant.local), literal(constant.value, &subject.body.texts))
            .into()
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
