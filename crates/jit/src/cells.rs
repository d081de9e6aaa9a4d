//! The memory through which machine code reaches what may change after it was made.
//!
//! A routine that it calls may have no code yet, and a constant's address differs from run to run. So each
//! link of a piece of code has a *cell*, which the code reads and the JIT can rewrite.

use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use hako_abi::Entry;
use hako_base::{Id, IdVec};
use hako_cranelift::Addresses;
use hako_lir::LinkId;

/// Only the thread that runs the code uses a cell. It is atomic so that another thread can make it.
#[derive(Default)]
#[repr(C)]
pub(crate) struct LinkCell {
    /// What the link stands for. For a routine, that is its number.
    word: AtomicU64,
    /// For a routine: the address that a call goes to.
    entry: AtomicUsize,
}

const _: () = {
    assert!(size_of::<LinkCell>() == Addresses::CELL_BYTES);
    assert!(offset_of!(LinkCell, word) == Addresses::CELL_WORD_OFFSET);
    assert!(offset_of!(LinkCell, entry) == Addresses::CELL_ENTRY_OFFSET);
};

impl LinkCell {
    pub(crate) fn word(&self) -> u64 {
        self.word.load(Relaxed)
    }
}

/// The cells of one piece of code. Clones share them, and they never move.
#[derive(Clone)]
pub(crate) struct Cells(Arc<[LinkCell]>);

impl Cells {
    pub(crate) fn new(links: usize) -> Cells {
        Cells((0..links).map(|_| LinkCell::default()).collect())
    }

    pub(crate) fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// Readies the cells for a new run, in which every call goes to `stand_in` at first.
    pub(crate) fn reset(&self, words: &IdVec<LinkId, u64>, stand_in: Entry) {
        for (link, &word) in words.iter() {
            self.0[link.index()].word.store(word, Relaxed);
            self.direct_calls(link, stand_in);
        }
    }

    pub(crate) fn direct_calls(&self, link: LinkId, to: Entry) {
        self.0[link.index()].entry.store(to as usize, Relaxed);
    }
}
