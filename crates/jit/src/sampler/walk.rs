//! Finds the frames of a thread that a signal has interrupted. Nothing here allocates, waits or panics.
//!
//! The interpreter lists its own frames. Those of machine code are found on the native stack of an x86-64
//! processor, where a call looks like this:
//!
//! ```text
//! │ return address          │ ← the *return slot*
//! │ caller's frame pointer  │ ← frame pointer
//! │ `frame_bytes` bytes     │ ← stack pointer
//! │ callee's return address │ ← the callee's return slot
//! ```

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use hako_cranelift::CodeMap;
use hako_lir::OriginId;
use hako_opt::Optimised;
use hako_runtime::Chore;
use hako_vm::trail::{self, InterpretedFrame};

/// A sample looks at no more frames than this, which bounds its time.
const MOST_FRAMES: usize = 1024;
/// The frames, a chore, and the mark of a stack that was cut short.
pub(super) const MOST_ENTRIES: usize = MOST_FRAMES + 2;

const WORD: usize = size_of::<usize>();
/// The instruction `ret`.
const RETURN: u8 = 0xc3;

/// The registers of the interrupted thread.
#[derive(Clone, Copy)]
pub(super) struct Interruption {
    pub(super) instruction: usize,
    pub(super) stack_pointer: usize,
    pub(super) frame_pointer: usize,
}

/// One element of a sample.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    Chore(Chore),
    Interpreted(InterpretedFrame),
    /// `piece` is the address at which the code starts.
    Native {
        piece: usize,
        origin: Option<OriginId>,
        is_in_runtime: bool,
    },
    CutShort,
}

pub(super) struct KnownPiece {
    pub(super) range: Range<usize>,
    pub(super) map: CodeMap,
    pub(super) optimised: Arc<Optimised>,
}

/// The run's machine code, in the order of its addresses.
#[derive(Default)]
pub(super) struct Pieces(Vec<KnownPiece>);

impl Pieces {
    pub(super) fn add(&mut self, piece: KnownPiece) {
        self.0.insert(self.count_up_to(piece.range.start), piece);
    }

    pub(super) fn find(&self, address: usize) -> Option<&KnownPiece> {
        self.0[..self.count_up_to(address)].last().filter(|piece| piece.range.contains(&address))
    }

    fn count_up_to(&self, address: usize) -> usize {
        self.0.partition_point(|piece| piece.range.start <= address)
    }
}

impl KnownPiece {
    fn entry_at(&self, address: usize, is_in_runtime: bool) -> Entry {
        let origin = self.map.origin_at(address - self.range.start);
        Entry::Native { piece: self.range.start, origin, is_in_runtime }
    }
}

/// Adds at most [`MOST_ENTRIES`] to `entries`, the innermost first.
///
/// # Safety
/// `interruption` must describe this thread, which a signal has interrupted.
pub(super) unsafe fn walk(pieces: &Pieces, interruption: Interruption, entries: &mut Vec<Entry>) {
    entries.extend(Chore::current().map(Entry::Chore));
    let (mut seen, mut previous) = (0, None);
    // Gives whether there is room for more.
    let mut add = |entry: Entry| {
        seen += 1;
        if seen == MOST_FRAMES + 1 {
            entries.push(Entry::CutShort);
        } else if seen <= MOST_FRAMES && previous.replace(entry) != Some(entry) {
            // A function that calls itself from one place shows as one frame, however deep that goes.
            entries.push(entry);
        }
        seen <= MOST_FRAMES
    };

    // Only the newest activation can have been interrupted in machine code.
    let mut interrupted_piece = pieces.find(interruption.instruction);
    trail::for_each_activation(|activation| {
        let Some(noted_stack_pointer) = activation.stack_pointer() else {
            activation.interpreted_frames().map(Entry::Interpreted).all(&mut add);
            return;
        };
        let (mut slot, mut is_in_runtime) = (noted_stack_pointer.addr().wrapping_sub(WORD), true);
        if let Some(piece) = interrupted_piece.take() {
            add(piece.entry_at(interruption.instruction, false));
            // SAFETY: the thread was running this code.
            (slot, is_in_runtime) = (unsafe { return_slot(piece, interruption) }, false);
        }
        // What was noted is out of date once the machine code has returned, so each step is checked.
        let stack = interruption.stack_pointer..ptr::from_ref(activation).addr();
        while stack.contains(&slot) {
            // SAFETY: the word lies in the part of this thread's stack that is in use.
            let return_address = unsafe { ptr::with_exposed_provenance::<usize>(slot).read_unaligned() };
            let call = return_address.wrapping_sub(1);
            let Some(piece) = pieces.find(call) else { break };
            if !add(piece.entry_at(call, is_in_runtime)) {
                break;
            }
            (slot, is_in_runtime) = (slot + WORD + piece.map.frame_bytes + WORD, false);
        }
    });
}

/// Each function starts with `push rbp; mov rbp, rsp` and ends with `pop rbp; ret`. Outside those, the frame
/// pointer is still or again the caller's.
///
/// # Safety
/// The interrupted instruction must lie in `piece`, and that in memory.
unsafe fn return_slot(piece: &KnownPiece, interruption: Interruption) -> usize {
    let Interruption { instruction, stack_pointer, frame_pointer } = interruption;
    // SAFETY: promised by the caller.
    let opcode = unsafe { ptr::with_exposed_provenance::<u8>(instruction).read() };
    match (instruction - piece.range.start, opcode) {
        (0, _) | (_, RETURN) => stack_pointer,
        (1, _) => stack_pointer + WORD,
        _ => frame_pointer + WORD,
    }
}
