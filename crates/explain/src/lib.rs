//! What the compiler made of each loop, in a user's words.
//!
//! | Module | Job |
//! |---|---|
//! | `loops` | a report on each loop of a function |
//! | `structure` | its pattern, and what it carries, captures and promotes |
//! | `speed` | its types, and what keeps it slow |
//! | `optimised` | what the optimiser did with it |
//! | `html` | the page that shows the source beside each phase |

mod html;
mod loops;
mod optimised;
mod speed;
mod structure;

use hako_base::{Id, LoopId, push_line};
use hako_hir::Function;
use hako_queries::Db;
use hako_report::shown_path;

pub use crate::html::{Dump, Extras, PageFile, Panel, page, whole_program};

/// The functions must belong to a program without errors.
pub fn text<'db>(db: &'db dyn Db, functions: &[Function<'db>]) -> String {
    let mut sections = Vec::new();
    for &function in functions {
        sections.extend(loops::reports(db, function).iter().map(|report| section(db, function, report)));
    }
    if sections.is_empty() { "There are no loops.\n".to_owned() } else { sections.join("\n") }
}

/// What [`text`] says of one loop.
pub fn loop_text<'db>(db: &'db dyn Db, function: Function<'db>, id: LoopId) -> String {
    section(db, function, &loops::reports(db, function)[id.index()])
}

fn section<'db>(db: &'db dyn Db, function: Function<'db>, report: &loops::LoopReport) -> String {
    let path = shown_path(db, function.module(db).file(db));
    let mut out = format!("{path}:{} in {}: {}\n", report.line, function.key(db).plain_name(), report.head);
    for (topic, notes) in &report.topics {
        for (index, note) in notes.iter().enumerate() {
            push_line!(out, "  {:10}{}", if index == 0 { topic } else { "" }, note.text);
        }
    }
    out
}
