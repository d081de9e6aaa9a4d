//! What the compiler made of each loop, callback and recursion, in a user's words.
//!
//! | Module | Job |
//! |---|---|
//! | `subject` | a function, and the means to point into its source |
//! | `reports` | a report on each of its loops, and each of its routines that repeats |
//! | `repeats` | which routines those are |
//! | `structure` | a loop's pattern, and what it carries, captures and promotes |
//! | `inferred`, `speed` | the types, and what keeps the code slow |
//! | `optimised` | what the optimiser did with it |
//! | `html` | the page that shows the source beside each phase |

mod html;
mod inferred;
mod optimised;
mod repeats;
mod reports;
mod speed;
mod structure;
mod subject;

use hako_base::{LoopId, push_line};
use hako_hir::{Function, Module};
use hako_queries::Db;
use hako_report::shown_path;

pub use crate::html::{Dump, Extras, PageFile, Panel, page, whole_program};
use crate::repeats::Repeats;
use crate::reports::Report;
use crate::speed::Speed;
use crate::subject::Subject;

/// The functions must belong to `program`, which must have no errors.
pub fn text<'db>(db: &'db dyn Db, program: Module, functions: &[Function<'db>]) -> String {
    let repeats = Repeats::new(db, program);
    let mut sections = Vec::new();
    for &function in functions {
        let reports = reports::of_function(Subject::new(db, function), &repeats);
        sections.extend(reports.iter().map(|report| section(db, function, report)));
    }
    if sections.is_empty() { "There are no loops.\n".to_owned() } else { sections.join("\n") }
}

/// What [`text`] says of one loop.
pub fn loop_text<'db>(db: &'db dyn Db, function: Function<'db>, id: LoopId) -> String {
    let subject = Subject::new(db, function);
    section(db, function, &reports::of_loop(subject, &Speed::new(subject), id))
}

fn section<'db>(db: &'db dyn Db, function: Function<'db>, report: &Report) -> String {
    let path = shown_path(db, function.module(db).file(db));
    let mut out = format!("{path}:{} in {}: {}\n", report.line, function.key(db).plain_name(), report.head);
    for (topic, notes) in &report.topics {
        for (index, note) in notes.iter().enumerate() {
            push_line!(out, "  {:10}{}", if index == 0 { topic } else { "" }, note.text);
        }
    }
    out
}
