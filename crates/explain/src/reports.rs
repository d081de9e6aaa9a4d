//! A report on each loop of a function, and on each of its routines that runs again and again.

use hako_base::{Id, LoopId, RoutineId, Site};
use hako_hir::body::{Expr, site_of};

use crate::repeats::{Cause, Repeat, Repeats};
use crate::speed::{self, Speed};
use crate::subject::Subject;
use crate::{optimised, structure};

pub(crate) struct Report {
    pub(crate) line: u32,
    /// The start of its source.
    pub(crate) head: String,
    /// Each topic with its notes. A topic without any is left out.
    pub(crate) topics: Vec<(&'static str, Vec<Note>)>,
}

pub(crate) struct Note {
    pub(crate) text: String,
    /// The line that it speaks of, if not the report's own.
    pub(crate) line: Option<u32>,
}

impl From<String> for Note {
    fn from(text: String) -> Note {
        Note { text, line: None }
    }
}

impl Report {
    fn new(line: u32, head: String, mut topics: Vec<(&'static str, Vec<Note>)>) -> Report {
        topics.retain(|(_, notes)| !notes.is_empty());
        Report { line, head, topics }
    }
}

/// In the order of their lines.
pub(crate) fn of_function(subject: Subject<'_>, repeats: &Repeats) -> Vec<Report> {
    let repeated = |routine| Some((routine, repeats.of(&subject.routine_ref(routine))?));
    let routines: Vec<_> = subject.body.routines.ids().filter_map(repeated).collect();
    if routines.is_empty() && subject.body.loops.is_empty() {
        return Vec::new();
    }
    let speed = Speed::new(subject);
    let mut starts = vec![Site::hidden(); subject.body.routines.len()];
    for (id, expr) in subject.body.exprs.iter() {
        if let Expr::Closure(routine) = expr {
            starts[routine.index()] = site_of(id);
        }
    }
    let routines = (routines.into_iter()).filter_map(|(routine, repeat)| {
        of_routine(subject, &speed, routine, starts[routine.index()], repeat)
    });
    let loops = subject.body.loops.ids().map(|id| of_loop(subject, &speed, id));
    let mut reports: Vec<_> = routines.chain(loops).collect();
    reports.sort_by_key(|report| report.line);
    reports
}

pub(crate) fn of_loop(subject: Subject<'_>, speed: &Speed<'_>, id: LoopId) -> Report {
    let site = subject.body.loops[id].site();
    let (types, slow) = speed.of_loop(id);
    let topics = vec![
        ("pattern", vec![structure::pattern(subject, id)]),
        ("carried", structure::carried(subject, id, |local| speed.kinds_at_round_start(id, local))),
        ("captured", structure::captured(subject, id)),
        ("promoted", structure::promoted(subject, id)),
        ("types", types),
        ("optimised", speed.notes_on_optimising(id)),
        ("slow", slow),
    ];
    Report::new(subject.line(site), subject.head(site), topics)
}

/// Most functions are called from some loop. Such a one gets a report only if it has something slow.
fn of_routine(
    subject: Subject<'_>,
    speed: &Speed<'_>,
    routine: RoutineId,
    start: Site,
    repeat: &Repeat,
) -> Option<Report> {
    let is_closure = routine != RoutineId::main();
    let is_plain_callee = !is_closure && matches!(repeat.cause, Cause::Loop | Cause::Caller);
    let name = subject.routine_ref(routine);
    let host = optimised::code(subject, &repeat.caller).filter(|host| optimised::is_inlined(&name, host));
    // Its facts are then a union over callers with different types, and the inlined copy has only those of one.
    if is_plain_callee && host.is_some() && repeat.has_several_typings {
        return None;
    }
    // An inlined copy may do without an object that the routine's own code makes. The report on a plain caller has
    // those that are left.
    let code = match host {
        Some(_) if is_plain_callee => None,
        Some(host) => Some(host),
        None => optimised::code(subject, &name),
    };
    let (types, slow) = speed.of_routine(routine, code);
    if is_plain_callee && slow.is_empty() {
        return None;
    }
    let topics = vec![
        ("repeats", vec![repeat.describe(subject, &name).into()]),
        ("types", types),
        ("optimised", vec![optimised::describe_inlining(&name, repeat, host.is_some()).into()]),
        ("slow", speed::or_nothing_found(slow)),
    ];
    let head = if is_closure { subject.head(start) } else { subject.signature() };
    Some(Report::new(subject.line(start), head, topics))
}
