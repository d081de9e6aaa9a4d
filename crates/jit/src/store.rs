//! Machine code, and the memory whose addresses it holds.
//!
//! A piece of code reaches other routines, and words that differ from run to run, through cells of its own.
//! It can therefore serve a later run, if its IR and the numbers in it are still the same.

use std::cell::Cell;
use std::mem::{self, offset_of};
use std::ptr;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hako_abi::{Binding, Entry, Link};
use hako_base::{Id, IdVec, RoutineRef};
use hako_cranelift::{Addresses, Compiler};
use hako_lir::LinkId;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_runtime::{Failure, Outcome};
use hako_runtime_interface::{Context, helper_address};
use rustc_hash::FxHashMap;

use crate::executable::Installed;

/// Code that none of this many runs has used is freed. Only runs that use any machine code count.
const IDLE_RUNS: u64 = 16;

/// Holds machine code between runs.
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
        self.lock().as_ref().map_or_else(Usage::default, |store| Usage {
            compiled: store.compiled,
            bytes: store.pieces.values().map(|piece| piece.code.len()).sum(),
        })
    }

    pub(crate) fn take(&self) -> Option<Box<Store>> {
        self.lock().take()
    }

    pub(crate) fn put_back(&self, mut store: Box<Store>) {
        store.pieces.retain(|_, piece| store.run - piece.last_run < IDLE_RUNS);
        store.run += 1;
        *self.lock() = Some(store);
    }

    fn lock(&self) -> MutexGuard<'_, Option<Box<Store>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What code reads about one of its links while it runs.
#[repr(C)]
pub(crate) struct LinkCell {
    pub(crate) word: Cell<u64>,
    /// For a routine: what a call goes to.
    pub(crate) entry: Cell<Entry>,
}

const _: () = {
    assert!(size_of::<LinkCell>() == Addresses::CELL_BYTES);
    assert!(offset_of!(LinkCell, word) == Addresses::CELL_WORD_OFFSET);
    assert!(offset_of!(LinkCell, entry) == Addresses::CELL_ENTRY_OFFSET);
};

/// What all code of one store refers to.
pub(crate) struct Shared {
    pub(crate) context: Context,
    /// The cell of the latest call from native code.
    pub(crate) callee: Cell<*const LinkCell>,
}

/// A routine, and the loop's header if the code starts there.
pub(crate) type Key = (RoutineRef, Option<BlockId>);

pub(crate) struct Store {
    pub(crate) shared: Rc<Shared>,
    compiler: Compiler,
    detour_stub: Option<Installed>,
    is_for_one_run: bool,
    pieces: FxHashMap<Key, Piece>,
    run: u64,
    compiled: usize,
}

// SAFETY: the run that has taken a store holds the only other owners of its `Rc`s, and drops them before it
// puts the store back. Whatever its pointers lead to is set again before the next run follows them.
unsafe impl Send for Store {}

struct Piece {
    optimised: Arc<Optimised>,
    code: Installed,
    cells: Rc<[LinkCell]>,
    /// The words that are in the code.
    numbers: FxHashMap<LinkId, u64>,
    last_run: u64,
}

impl Store {
    pub(crate) fn new(is_for_one_run: bool, verifies: bool) -> Store {
        Store {
            shared: Rc::new(Shared { context: Context::new(), callee: Cell::new(ptr::null()) }),
            compiler: Compiler::new(verifies),
            detour_stub: None,
            is_for_one_run,
            pieces: FxHashMap::default(),
            run: 0,
            compiled: 0,
        }
    }

    /// Gives code whose links stand for `words`, and its cells, which all call `stand_in`. A run asks once
    /// for each key, since earlier code for the key may be freed.
    pub(crate) fn code(
        &mut self,
        key: Key,
        optimised: &Arc<Optimised>,
        words: &IdVec<LinkId, u64>,
        stand_in: Entry,
    ) -> Outcome<(Entry, Rc<[LinkCell]>)> {
        let earlier = self.pieces.remove(&key).filter(|piece| {
            piece.optimised == *optimised && piece.numbers.iter().all(|(&link, &word)| words[link] == word)
        });
        let compile = || hako_base::blame(&key.0.function, || self.compile(&key, optimised, words, stand_in));
        let piece = earlier.map_or_else(compile, Ok)?;
        for (cell, &word) in piece.cells.iter().zip(words.values()) {
            cell.word.set(word);
            cell.entry.set(stand_in);
        }
        // SAFETY: a compiled routine starts there, and calling it is unsafe in its own right.
        let entry = unsafe { mem::transmute::<*const u8, Entry>(piece.code.address()) };
        let code = (entry, piece.cells.clone());
        self.pieces.insert(key, Piece { optimised: optimised.clone(), last_run: self.run, ..piece });
        Ok(code)
    }

    fn compile(
        &mut self,
        (routine, at_loop): &Key,
        optimised: &Arc<Optimised>,
        words: &IdVec<LinkId, u64>,
        stand_in: Entry,
    ) -> Outcome<Piece> {
        let _span = tracing::debug_span!("machine_code", %routine, ?at_loop).entered();
        let links = &optimised.lir.links;
        let cells: Rc<[_]> =
            links.ids().map(|_| LinkCell { word: Cell::new(0), entry: Cell::new(stand_in) }).collect();
        let is_itself = |&link: &LinkId| matches!(&links[link], Link::Routine(it) if it == routine);
        let detour_stub = match &mut self.detour_stub {
            Some(stub) => stub,
            none => {
                none.insert(Installed::new(&self.compiler.detour_stub()).or(Err(Failure::OUT_OF_MEMORY))?)
            }
        };
        let addresses = Addresses {
            context: ptr::from_ref(&self.shared.context).expose_provenance(),
            helper: helper_address,
            cells: cells.as_ptr().expose_provenance(),
            callee: self.shared.callee.as_ptr().expose_provenance(),
            detour_stub: detour_stub.address().expose_provenance(),
            itself: links.ids().find(is_itself).filter(|_| at_loop.is_none()),
        };
        let mut numbers = FxHashMap::default();
        let code = self.compiler.compile(&optimised.lir, addresses, &mut |link| {
            // Traces are numbered in the order of compiling, which varies, and only failures read them.
            let is_steady = links[link].is_number() && !matches!(links[link], Link::Traces(_));
            if is_steady || self.is_for_one_run {
                Binding::Number(*numbers.entry(link).or_insert(words[link]))
            } else {
                Binding::Slot(link.index())
            }
        });
        let code = Installed::new(&code).or(Err(Failure::OUT_OF_MEMORY))?;
        self.compiled += 1;
        Ok(Piece { optimised: optimised.clone(), code, cells, numbers, last_run: self.run })
    }
}
