//! The machine code that has been installed, which may outlive a run.
//!
//! Kept code can serve a later run if its IR is the same, and so are the numbers that were written into it.
//! Whatever else differs from run to run, it reads from its [cells](crate::cells).

use std::cell::RefCell;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hako_abi::Entry;
use hako_base::{IdVec, RoutineRef};
use hako_cranelift::{Compiler, MachineCode};
use hako_lir::LinkId;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_runtime::{Failure, Outcome};
use hako_runtime_interface::Context;
use rustc_hash::FxHashMap;

use crate::cells::{Cells, LinkCell};
use crate::executable::Installed;
use crate::piece::{Piece, Surroundings};

/// Code that none of this many runs has used is freed. Only runs that use any machine code count.
const IDLE_RUNS: u64 = 16;

/// Holds machine code between runs. A run takes the whole store out, and puts it back when it ends.
#[derive(Default)]
pub struct CodeCache(Mutex<Option<Box<Store>>>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many routines and loops have been compiled so far.
    pub compiled: usize,
    /// The size of the code that is kept.
    pub bytes: usize,
}

impl CodeCache {
    pub fn usage(&self) -> Usage {
        let store = self.lock();
        let Some(store) = store.as_ref() else { return Usage::default() };
        let contents = store.contents.borrow();
        let bytes = contents.kept.values().map(|kept| kept.piece.code().len()).sum();
        Usage { compiled: contents.compiled, bytes }
    }

    pub(crate) fn take(&self) -> Option<Box<Store>> {
        self.lock().take()
    }

    pub(crate) fn put_back(&self, mut store: Box<Store>) {
        let Contents { kept, run, .. } = store.contents.get_mut();
        kept.retain(|_, kept| *run - kept.last_run < IDLE_RUNS);
        *run += 1;
        *self.lock() = Some(store);
    }

    fn lock(&self) -> MutexGuard<'_, Option<Box<Store>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// All code in a store holds the addresses of its first two fields, so a store stays in its box.
pub(crate) struct Store {
    pub(crate) context: Context,
    /// Before each call through a cell, machine code notes that cell here.
    pub(crate) latest_callee: AtomicPtr<LinkCell>,
    is_for_one_run: bool,
    contents: RefCell<Contents>,
}

struct Contents {
    compiler: Compiler,
    /// Installed along with the first piece.
    detour_stub: Option<Installed>,
    /// By routine, and by the loop's header if the code starts there.
    kept: FxHashMap<(RoutineRef, Option<BlockId>), Kept>,
    /// The number of the current run.
    run: u64,
    /// As in [`Usage`].
    compiled: usize,
}

struct Kept {
    piece: Piece<Installed>,
    last_run: u64,
}

impl Store {
    pub(crate) fn new(is_for_one_run: bool, verifies: bool) -> Box<Store> {
        let compiler = Compiler::new(verifies);
        let contents =
            Contents { compiler, detour_stub: None, kept: FxHashMap::default(), run: 0, compiled: 0 };
        Box::new(Store {
            context: Context::new(),
            latest_callee: AtomicPtr::default(),
            is_for_one_run,
            contents: RefCell::new(contents),
        })
    }

    /// Finds or makes the code for `optimised`, given the word that each of its links stands for in this run.
    /// Gives its entry and its cells, whose calls all go to `stand_in` for now.
    ///
    /// A run must ask only once for each routine or loop, since earlier code for it may be freed.
    pub(crate) fn code(
        &self,
        optimised: &Arc<Optimised>,
        words: &IdVec<LinkId, u64>,
        stand_in: Entry,
    ) -> Outcome<(Entry, Cells)> {
        let contents = &mut *self.contents.borrow_mut();
        let key = (optimised.routine().clone(), optimised.at_loop());
        let earlier = contents.kept.remove(&key).and_then(|kept| kept.piece.reuse_for(optimised, words));
        let piece = match earlier {
            Some(piece) => piece,
            None => self.compile(contents, optimised, words)?,
        };
        piece.cells().reset(words, stand_in);
        let entry_and_cells = (piece.entry(), piece.cells().clone());
        contents.kept.insert(key, Kept { piece, last_run: contents.run });
        Ok(entry_and_cells)
    }

    fn compile(
        &self,
        contents: &mut Contents,
        optimised: &Arc<Optimised>,
        words: &IdVec<LinkId, u64>,
    ) -> Outcome<Piece<Installed>> {
        let out_of_memory = |_| Failure::OUT_OF_MEMORY;
        let detour_stub = match &mut contents.detour_stub {
            Some(stub) => stub,
            empty => empty.insert(Installed::new(&contents.compiler.detour_stub()).map_err(out_of_memory)?),
        };
        let surroundings = Surroundings {
            context: ptr::from_ref(&self.context).expose_provenance(),
            latest_callee: self.latest_callee.as_ptr().expose_provenance(),
            detour_stub: detour_stub.address().expose_provenance(),
            is_for_one_run: self.is_for_one_run,
        };
        let piece = Piece::<MachineCode>::compile(&mut contents.compiler, surroundings, optimised, words);
        contents.compiled += 1;
        piece.install().map_err(out_of_memory)
    }
}
