//! Where a program spends its time. A [`Sampler`] says that in routines and sites; this crate says it in the
//! names and lines of the source.
//!
//! | Module | Job |
//! |---|---|
//! | `resolve` | from samples to stacks of named calls |
//! | `shares` | adding those up by function, line, built-in and loop |
//! | `text` | the report |
//! | `folded` | the stacks, for other tools |
//! | `page` | the page, with a flame graph |

mod folded;
mod page;
mod resolve;
mod shares;
mod text;

use hako_base::{IdVec, Site, define_id};
use hako_hir::{File, Function, line_index};
pub use hako_jit::Sampler;
use hako_queries::Db;

define_id!(CalleeId, "callee");

pub struct Profile<'db> {
    db: &'db dyn Db,
    callees: IdVec<CalleeId, Callee<'db>>,
    stacks: Vec<Stack>,
    /// The sum of the stacks' counts.
    samples: u64,
}

/// What a frame can be of: a function or closure of the program, a built-in, or work such as the collector's.
struct Callee<'db> {
    name: String,
    /// For the program's own code: the function that it is or is in, and the line where it starts.
    source: Option<(Function<'db>, Line)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Line {
    file: File,
    /// From 1.
    number: u32,
}

impl Line {
    /// For the hidden site, it is the function's heading.
    fn at<'db>(db: &'db dyn Db, function: Function<'db>, site: Site) -> Line {
        let file = function.module(db).file(db);
        Line { file, number: line_index(db, file).line_col(function.site_range(db, site).start()).line }
    }
}

struct Stack {
    /// The outermost first. There is at least one.
    calls: Vec<Call>,
    work: Work,
    count: u64,
}

#[derive(Clone, Copy)]
struct Call {
    callee: CalleeId,
    /// How far a callee of the program's own has come.
    place: Option<(Site, Line)>,
}

/// What a sample found the processor doing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Work {
    MachineCode,
    Vm,
    Builtin,
    /// What machine code leaves to the runtime, other than built-ins.
    Runtime,
    Collector,
    Compiler,
}

impl Work {
    const ALL: [Work; 6] =
        [Work::MachineCode, Work::Vm, Work::Builtin, Work::Runtime, Work::Collector, Work::Compiler];

    fn name(self) -> &'static str {
        match self {
            Work::MachineCode => "machine code",
            Work::Vm => "VM",
            Work::Builtin => "built-ins",
            Work::Runtime => "runtime",
            Work::Collector => "collector",
            Work::Compiler => "compiler",
        }
    }
}

impl Profile<'_> {
    fn percent(&self, count: u64) -> f64 {
        100.0 * count as f64 / self.samples as f64
    }

    /// As `main.hako:3`.
    fn line_name(&self, line: Line) -> String {
        format!("{}:{}", hako_report::shown_path(self.db, line.file), line.number)
    }

    /// As `parse (main.hako:3)`.
    fn label(&self, callee: CalleeId) -> String {
        match &self.callees[callee] {
            Callee { name, source: Some((_, start)) } => format!("{name} ({})", self.line_name(*start)),
            Callee { name, source: None } => name.clone(),
        }
    }
}
