//! One *piece* of machine code: a routine, or the rest of a routine from one of its loops.
//!
//! Making a piece and installing it are two steps. The first takes and gives plain data, and touches nothing
//! of the run, so any thread can do it. The second belongs to the thread that will run the code.

use std::sync::Arc;
use std::{io, mem};

use hako_abi::{Binding, Entry, Link};
use hako_base::{Id, IdVec};
use hako_cranelift::{Addresses, Compiler, MachineCode};
use hako_lir::LinkId;
use hako_opt::Optimised;
use hako_runtime_interface::helper_address;
use rustc_hash::FxHashMap;

use crate::cells::Cells;
use crate::executable::Installed;
use crate::{Sampler, symbols};

/// What a piece is told of the store that it is for. The addresses are those of [`Addresses`].
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    pub(crate) context: usize,
    pub(crate) latest_callee: usize,
    pub(crate) detour_stub: usize,
    pub(crate) trail: Option<usize>,
    /// Then every link's word can be written into the code, which is faster than reading its cell.
    pub(crate) is_for_one_run: bool,
}

/// `Code` is [`MachineCode`] at first, and then [`Installed`].
pub(crate) struct Piece<Code> {
    code: Code,
    optimised: Arc<Optimised>,
    cells: Cells,
    /// The links whose words were written into the code, with those words.
    embedded_words: FxHashMap<LinkId, u64>,
}

const _: () = {
    const fn can_move_to_another_thread<T: Send>() {}
    can_move_to_another_thread::<(Compiler, Surroundings, Piece<MachineCode>)>();
};

impl Piece<MachineCode> {
    /// `words` has what each link stands for in the current run.
    pub(crate) fn compile(
        compiler: &mut Compiler,
        surroundings: Surroundings,
        optimised: &Arc<Optimised>,
        words: &IdVec<LinkId, u64>,
    ) -> Self {
        let (routine, at_loop, lir) = (optimised.routine(), optimised.at_loop(), optimised.lir());
        let _span = tracing::debug_span!("machine_code", %routine, ?at_loop).entered();

        let cells = Cells::new(lir.links.len());
        let names_itself =
            |&link: &LinkId| matches!(&lir.links[link], Link::Routine(callee) if callee == routine);
        let addresses = Addresses {
            context: surroundings.context,
            cells: cells.address(),
            callee: surroundings.latest_callee,
            detour_stub: surroundings.detour_stub,
            trail: surroundings.trail,
            helper: helper_address,
            // Code that starts at a loop is not what a recursive call should enter.
            itself: lir.links.ids().find(names_itself).filter(|_| at_loop.is_none()),
        };
        let mut embedded_words = FxHashMap::default();
        let mut binding = |link: LinkId| {
            if surroundings.is_for_one_run || is_likely_to_stay(&lir.links[link]) {
                embedded_words.insert(link, words[link]);
                Binding::Number(words[link])
            } else {
                Binding::Slot(link.index())
            }
        };
        let code = hako_base::blame(&routine.function, || compiler.compile(lir, addresses, &mut binding));
        Piece { code, optimised: optimised.clone(), cells, embedded_words }
    }

    /// Fails if the system refuses the memory.
    pub(crate) fn install(self, sampler: Option<&Sampler>) -> io::Result<Piece<Installed>> {
        let Piece { code, optimised, cells, embedded_words } = self;
        let installed = Installed::new(&code)?;
        symbols::publish(&installed, || optimised.routine().symbol_name());
        if let Some((sampler, map)) = sampler.zip(code.map) {
            sampler.add_piece(&installed, map, optimised.clone());
        }
        Ok(Piece { code: installed, optimised, cells, embedded_words })
    }
}

/// Whether the next run will probably bind the link to the same word. Addresses differ each time. So do the
/// numbers of trace tables, which go by the order of compiling; only a failure reads those.
fn is_likely_to_stay(link: &Link) -> bool {
    link.is_number() && !matches!(link, Link::Traces(_))
}

impl Piece<Installed> {
    /// Whether compiling `optimised` with these words would make the same code.
    pub(crate) fn adopt(&mut self, optimised: &Arc<Optimised>, words: &IdVec<LinkId, u64>) -> bool {
        let is_same = self.optimised == *optimised
            && self.embedded_words.iter().all(|(&link, &word)| words[link] == word);
        if is_same {
            // The old copy of the IR can go, and the next comparison is then likely to be one of pointers.
            self.optimised = optimised.clone();
        }
        is_same
    }

    pub(crate) fn entry(&self) -> Entry {
        // SAFETY: a compiled routine starts there, and calling it is unsafe in its own right.
        unsafe { mem::transmute::<*const u8, Entry>(self.code.address()) }
    }

    pub(crate) fn code(&self) -> &Installed {
        &self.code
    }

    pub(crate) fn cells(&self) -> &Cells {
        &self.cells
    }
}
