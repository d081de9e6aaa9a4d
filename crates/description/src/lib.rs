//! What an executable knows about its program, besides the code.
//!
//! `hako-executable` writes this, and the `hako-start` that is linked beside it reads it, so the format has no versions.

use std::sync::Arc;

use hako_abi::Link;
use hako_base::{BoxDecl, FunctionRef, Id, ItemRef, Place, Site, Startup};
use hako_mir::Function;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// Its words are the address and length of the encoded [`Description`], [`Places`] and [`Functions`], and then the
/// address of each part of the runtime that may be left out, or 0. Those are the VM, and the library's
/// optional parts in their order.
pub const ATTACHMENT_SYMBOL: &str = "hako_attachment";

/// A set that numbers its members in the order in which they were added.
pub type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// For each point at which one routine's code can fail, the frames that it adds to the trace: more than one
/// where calls were inlined. A frame is a routine's number and an index into [`Places`].
pub type TraceTable = Vec<Vec<(u32, u32)>>;

/// All that is needed to start.
#[derive(Default, Serialize, Deserialize)]
pub struct Description {
    pub startup: Startup,
    /// Those that the code or the start-up names.
    pub boxes: IndexMap<ItemRef, Arc<BoxDecl>, FxBuildHasher>,
    pub uses_weak: bool,
    /// The kinds of each routine's inputs, in the order of the entries.
    pub inputs: Vec<Vec<u16>>,
    /// The links that stand for small numbers, each with its number. Binding them in this order gives those
    /// numbers again. The routines come first, so that a routine's number is the index of its entry.
    pub numbers: Vec<(Link, u64)>,
    /// The links that stand for addresses.
    pub addresses: Vec<Link>,
    /// What goes into each of the words that follow the context.
    pub slots: Vec<Word>,
    pub traces: Vec<TraceTable>,
}

/// What a link stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Word {
    Number(u64),
    /// By its index in [`Description::addresses`].
    Address(usize),
}

/// Empty unless a routine is huge, and so needs the VM. The sites are indices into [`Places`].
pub type Functions = IndexMap<FunctionRef, Arc<Function>, FxBuildHasher>;

/// Encoded apart from the description, since only a run that fails reads them.
#[derive(Default, Serialize, Deserialize)]
pub struct Places {
    paths: Vec<String>,
    /// An index into `paths`, a line and a column.
    positions: Vec<(usize, u32, u32)>,
}

impl Places {
    pub fn get(&self, site: Site) -> Option<Place> {
        let &(path, line, column) = self.positions.get(site.index())?;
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
