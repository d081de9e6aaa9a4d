//! What an executable knows about its program, besides the code.

use std::sync::Arc;

use hako_abi::Link;
use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, Startup};
use hako_mir::Function;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

/// A set that numbers its members in the order in which they were added.
pub(crate) type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// For each point at which one routine's code can fail, the frames that it adds to the trace: more than one
/// where calls were inlined. A frame is a routine's number and an index into [`Places`].
pub(crate) type TraceTable = Vec<Vec<(u32, u32)>>;

/// All that is needed to start.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) startup: Startup,
    pub(crate) declarations: Declarations,
    /// The kinds of each routine's inputs, in the order of the entries.
    pub(crate) inputs: Vec<Vec<u16>>,
    /// The links that stand for small numbers, each with its number. Binding them in this order gives those
    /// numbers again. The routines come first, so that a routine's number is the index of its entry.
    pub(crate) numbers: Vec<(Link, u64)>,
    /// The links that stand for addresses.
    pub(crate) addresses: Vec<Link>,
    /// What goes into each of the words that follow the context.
    pub(crate) slots: Vec<Word>,
    pub(crate) traces: Vec<TraceTable>,
}

/// What a link stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Word {
    Number(u64),
    /// By its index in [`Description::addresses`].
    Address(usize),
}

/// The parts of the program that a run asks for. It stands in for the compiler.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Declarations {
    /// Empty unless a routine is huge, and so needs the VM. The sites are indices into [`Places`].
    pub(crate) functions: FxHashMap<FunctionRef, Arc<Function>>,
    /// Those that the code or the start-up names.
    pub(crate) boxes: FxHashMap<ItemRef, Arc<BoxDecl>>,
    pub(crate) uses_weak: bool,
}

/// Encoded apart from the description, since only a run that fails reads them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Places {
    paths: Vec<String>,
    /// An index into `paths`, a line and a column.
    positions: Vec<(usize, u32, u32)>,
}

impl Places {
    pub(crate) fn get(&self, index: usize) -> Option<Place> {
        let &(path, line, column) = self.positions.get(index)?;
        Some(Place { path: self.paths.get(path)?.clone(), line, column })
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Places {
        let mut paths = Numbered::default();
        let mut positions = Vec::new();
        for Place { path, line, column } in places {
            let (path_index, _) = paths.insert_full(path);
            positions.push((path_index, line, column));
        }
        Places { positions, paths: paths.into_iter().collect() }
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("descriptions are plain data")
}
