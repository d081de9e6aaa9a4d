//! The machine code that has been installed, which may outlive a run.
//!
//! Kept code can serve a later run if its IR is the same, and so are the numbers that were written into it.
//! Whatever else differs from run to run, it reads from its [cells](crate::cells).

use std::cell::{OnceCell, RefCell};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;

use hako_abi::Entry;
use hako_base::{EntryPoint, IdVec};
use hako_cranelift::MachineCode;
use hako_lir::LinkId;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_runtime::{Failure, FunctionId, Outcome};
use hako_runtime_interface::Context;
use rustc_hash::FxHashMap;

use crate::cells::{Cells, LinkCell};
use crate::executable::Installed;
use crate::piece::{Piece, Surroundings};
use crate::{Sampler, symbols};

/// Code that no run has used for this many edits is freed. Only edits after which any code was wanted count.
const IDLE_EDITS: u64 = 16;

/// Where a piece of code takes over from the VM: at a routine's start, or at the header of one of its loops.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entrance {
    pub(crate) function: FunctionId,
    pub(crate) at_loop: Option<BlockId>,
}

/// All code in a store holds the addresses of its first two fields, so a store stays in its box.
pub(crate) struct Store {
    pub(crate) context: Context,
    /// Before each call through a cell, machine code notes that cell here.
    pub(crate) latest_callee: AtomicPtr<LinkCell>,
    is_for_one_run: bool,
    trail: Option<usize>,
    detour_stub: OnceCell<Installed>,
    contents: RefCell<Contents>,
}

#[derive(Default)]
struct Contents {
    /// Each entry point has facts of its own, so one entrance may have several pieces.
    pieces: FxHashMap<Entrance, Vec<Aged<Piece<Installed>>>>,
    /// The code that the latest run from each entry point asked for.
    wanted: FxHashMap<Option<EntryPoint>, Aged<Vec<Entrance>>>,
    /// The number of edits so far, as [`IDLE_EDITS`] counts them.
    age: u64,
}

struct Aged<T> {
    value: T,
    last_used: u64,
}

impl Store {
    /// The arguments are as in [`Surroundings`].
    pub(crate) fn new(is_for_one_run: bool, trail: Option<usize>) -> Box<Store> {
        Box::new(Store {
            context: Context::new(),
            latest_callee: AtomicPtr::default(),
            is_for_one_run,
            trail,
            detour_stub: OnceCell::new(),
            contents: RefCell::default(),
        })
    }

    /// `None` until the detour stub is installed.
    pub(crate) fn surroundings(&self) -> Option<Surroundings> {
        Some(Surroundings {
            context: ptr::from_ref(&self.context).expose_provenance(),
            latest_callee: self.latest_callee.as_ptr().expose_provenance(),
            detour_stub: self.detour_stub.get()?.address().expose_provenance(),
            trail: self.trail,
            is_for_one_run: self.is_for_one_run,
        })
    }

    /// Does nothing if the system refuses the memory.
    pub(crate) fn install_detour_stub(&self, code: &MachineCode) {
        if let Ok(stub) = Installed::new(code) {
            symbols::publish(&stub, || "detour".to_owned());
            self.detour_stub.get_or_init(|| stub);
        }
    }

    /// Finds code that was made from the same IR, given the word that each link stands for in this run.
    pub(crate) fn reuse(
        &self,
        entrance: Entrance,
        optimised: &Arc<Optimised>,
        words: &IdVec<LinkId, u64>,
    ) -> Option<(Entry, Cells)> {
        let Contents { pieces, age, .. } = &mut *self.contents.borrow_mut();
        pieces.get_mut(&entrance)?.iter_mut().rev().find_map(|Aged { value: piece, last_used }| {
            piece.adopt(optimised, words).then(|| {
                *last_used = *age;
                (piece.entry(), piece.cells().clone())
            })
        })
    }

    pub(crate) fn install(
        &self,
        entrance: Entrance,
        piece: Piece<MachineCode>,
        sampler: Option<&Sampler>,
    ) -> Outcome<(Entry, Cells)> {
        let piece = piece.install(sampler).map_err(|_| Failure::OUT_OF_MEMORY)?;
        let code = (piece.entry(), piece.cells().clone());
        let Contents { pieces, age, .. } = &mut *self.contents.borrow_mut();
        pieces.entry(entrance).or_default().push(Aged { value: piece, last_used: *age });
        Ok(code)
    }

    pub(crate) fn take_wanted(&self, entry: &Option<EntryPoint>) -> Vec<Entrance> {
        self.contents.borrow_mut().wanted.remove(entry).map(|wanted| wanted.value).unwrap_or_default()
    }

    pub(crate) fn note_wanted(&self, entry: &Option<EntryPoint>, entrances: Vec<Entrance>) {
        let Contents { wanted, age, .. } = &mut *self.contents.borrow_mut();
        if !entrances.is_empty() {
            wanted.insert(entry.clone(), Aged { value: entrances, last_used: *age });
        }
    }

    /// Frees what has long been idle.
    pub(crate) fn note_edit(&mut self) {
        let Contents { pieces, wanted, age } = self.contents.get_mut();
        if wanted.values().any(|entrances| entrances.last_used == *age) {
            *age += 1;
            pieces.retain(|_, versions| {
                versions.retain(|piece| *age - piece.last_used <= IDLE_EDITS);
                !versions.is_empty()
            });
            wanted.retain(|_, entrances| *age - entrances.last_used <= IDLE_EDITS);
        }
    }

    pub(crate) fn code_bytes(&self) -> usize {
        self.contents.borrow().pieces.values().flatten().map(|piece| piece.value.code().len()).sum()
    }
}
