//! The optimiser: from MIR to the one low-level IR that both emitters take.
//!
//! In MIR, `a + b` may add Integers, add Floats, join Strings or fail. Machine code is fast only where it
//! knows which. So the optimiser takes the facts that `hako_infer` has found about the whole program, and
//! writes for each operation just the cases that can occur. It works on one routine at a time.
//!
//! | Stage | Job |
//! |---|---|
//! | `specialise` | one routine as a `Graph`: calls inlined, and each operation chosen by its operands' kinds |
//! | `ownership` | which values of the graph need a reference of their own, and where each is last used |
//! | `lower` | the graph as words, loads, stores and calls of helpers |
//! | `tidy` | constants folded, jumps threaded and dead code dropped |
//! | `loops` | in the midst of that, a fast version of each loop |
//!
//! Every fast case falls back to the runtime's general operation, so errors are raised in one place.
//!
//! # Terms
//!
//! - A *routine* is the code of a function, or of one of the closures in it.
//! - A value's *kinds* are the set of things that it may be, such as `Integer | null`. The empty set means
//!   that the code never runs.
//! - A *helper* is an operation of the runtime that machine code can call.
//! - A *link* is a name, such as that of a box or a global, which gets its number or address only when the
//!   program is loaded.
//! - A *record* is an object with a fixed number of *slots*, each of which holds one value. Instances,
//!   closures, cells, enum values, futures and Results are records.
//! - *Effects* are a set of places in memory, such as "elements of arrays" or "fields named `x`", that an
//!   instruction may overwrite.
//! - A block is *cold* if it is expected to run rarely.
//! - A program has *exact lifetimes* if it can observe when an object dies, as it can through a weak
//!   reference. No optimisation may then make an object die earlier or later than the MIR says.

mod allocations;
mod graph;
mod loops;
mod lower;
mod ownership;
mod questions;
mod specialise;
mod tidy;

use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::RoutineRef;
use hako_infer::{RoutineFacts, Summary};
use hako_mir::{BlockId, Function, Value};

pub use crate::allocations::Allocation;
pub use crate::loops::{Gains, LoopReport};
pub use crate::questions::Questions;
use crate::questions::Recorder;

/// Where the optimiser gets routines. What it asks for is all that the result depends on.
///
/// The optimiser believes what it is told, so all answers must come from one inference over one program.
pub trait Source {
    fn code(&self, routine: &RoutineRef) -> (Arc<Function>, Arc<RoutineFacts>);
    fn summary(&self, routine: &RoutineRef) -> Summary;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    /// Whether the code looks at the interrupt flag in each loop and call, so that a save can stop it.
    pub is_interruptible: bool,
    /// Whether the code tests each value that comes from memory or the runtime against its inferred kinds.
    pub checks_kinds: bool,
    /// Whether to fill in the IR's [origins](hako_lir::Origins). They change nothing in its code.
    pub records_origins: bool,
    pub thrift: Thrift,
}

/// Where a routine that is called only once gets less code, and slower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Thrift {
    /// For a run, which compiles only what it has found to be hot.
    #[default]
    Nowhere,
    OutsideLoops,
}

/// Code that is fit to run. Low-level IR can read and write any address, so the crates that run code take it
/// only in this form, which nothing but [`optimise`] can make or change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimised {
    routine: RoutineRef,
    at_loop: Option<BlockId>,
    inputs: Vec<Kinds>,
    lir: hako_lir::Function,
    loop_inputs: Vec<Value>,
    questions: Questions,
    loops: Vec<LoopReport>,
    allocations: Vec<Allocation>,
}

impl Optimised {
    pub fn routine(&self) -> &RoutineRef {
        &self.routine
    }

    /// The loop's header, for code that starts there.
    pub fn at_loop(&self) -> Option<BlockId> {
        self.at_loop
    }

    /// The kinds that the code takes the routine's receiver and parameters to have.
    pub fn inputs(&self) -> &[Kinds] {
        &self.inputs
    }

    pub fn lir(&self) -> &hako_lir::Function {
        &self.lir
    }

    /// All that the optimiser asked for while it made this.
    pub fn questions(&self) -> &Questions {
        &self.questions
    }

    /// What was done with each loop, those of inlined routines included.
    pub fn loops(&self) -> &[LoopReport] {
        &self.loops
    }

    /// Empty unless [origins are recorded](Settings::records_origins).
    pub fn allocations(&self) -> &[Allocation] {
        &self.allocations
    }

    /// For code that starts at a loop: the MIR values that it needs there, the header's PHIs among them.
    /// Its one parameter points to them as an array of runtime values, whose references it takes over.
    pub fn loop_inputs(&self) -> &[Value] {
        &self.loop_inputs
    }
}

/// Compiles a routine that inference reached.
///
/// The VM may be in the middle of a long loop when it finds the routine worth compiling. `start` is then that
/// loop's header: the code takes over the call that is under way, and runs it to its end.
pub fn optimise(
    source: &dyn Source,
    routine: &RoutineRef,
    start: Option<BlockId>,
    settings: Settings,
) -> Optimised {
    let source = Recorder { source, questions: Default::default() };
    let graph = specialise::specialise(&source, routine, start, settings);
    let ownership = ownership::analyse(&graph);
    let (mut lir, mut notes) = lower::lower(&graph, &ownership, settings);
    tidy::simplify(&mut lir, &mut notes);
    let loops = loops::optimise(&mut lir, &notes);
    tidy::finish(&mut lir);
    let loop_inputs = graph.loop_inputs.iter().map(|&(value, _)| value).collect();
    let inputs = source.summary(routine).inputs;
    let questions = source.questions.into_inner();
    let allocations = if settings.records_origins { allocations::remaining(&graph) } else { Vec::new() };
    Optimised {
        routine: routine.clone(),
        at_loop: start,
        inputs,
        lir,
        loop_inputs,
        questions,
        loops,
        allocations,
    }
}
