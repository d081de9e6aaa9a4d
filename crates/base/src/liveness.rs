//! In which blocks of a control-flow graph a value is *live*: where it may still be read later.
//!
//! The search starts at the blocks that read the value, and follows edges backwards until it comes to blocks
//! that assign it. It takes one value at a time, and costs only as much as that value's part of the graph.
//! It knows nothing of instructions, so the VM, the optimiser and the code generator all use it on their own
//! kinds of block.

use crate::{Id, IdVec};

/// Where in a block a value is read.
#[derive(Clone, Copy, Debug)]
pub enum Read<Block> {
    /// Before the block assigns it, if it does.
    OnEntry(Block),
    /// After the block assigns it, if it does. In SSA form, that is how every instruction reads.
    Inside(Block),
    /// On an edge that leaves the block, as a PHI reads its input.
    OnExit(Block),
}

/// What the latest search found out about one block.
#[derive(Clone, Copy, Default, PartialEq)]
struct Marks {
    is_touched: bool,
    assigns: bool,
    is_live_on_entry: bool,
    is_live_on_exit: bool,
}

/// Searches one graph. Its methods tell of the value that was searched for last.
pub struct LivenessSearch<Block> {
    predecessors: IdVec<Block, Vec<Block>>,
    marks: IdVec<Block, Marks>,
    /// The blocks that have any mark.
    touched: Vec<Block>,
    /// The blocks where the value is live on entry, in the order in which they were found.
    entered: Vec<Block>,
}

impl<Block: Id> LivenessSearch<Block> {
    pub fn new(predecessors: IdVec<Block, Vec<Block>>) -> Self {
        let marks = IdVec::filled(Marks::default(), predecessors.len());
        LivenessSearch { predecessors, marks, touched: Vec::new(), entered: Vec::new() }
    }

    /// Finds where a value is live, given the blocks that assign it and all its reads.
    pub fn find(
        &mut self,
        assigned_in: impl IntoIterator<Item = Block>,
        reads: impl IntoIterator<Item = Read<Block>>,
    ) {
        self.find_within(usize::MAX, assigned_in, reads);
    }

    /// As [`find`](Self::find), and gives how many edges it followed. If it would take more than `most_edges`,
    /// it stops and gives `None`, and what it has found is incomplete.
    pub fn find_within(
        &mut self,
        most_edges: usize,
        assigned_in: impl IntoIterator<Item = Block>,
        reads: impl IntoIterator<Item = Read<Block>>,
    ) -> Option<usize> {
        for block in self.touched.drain(..) {
            self.marks[block] = Marks::default();
        }
        self.entered.clear();

        for block in assigned_in {
            self.touch(block).assigns = true;
        }
        for read in reads {
            self.note(read);
        }
        let (mut blocks_done, mut edges) = (0, 0);
        while let Some(&block) = self.entered.get(blocks_done) {
            blocks_done += 1;
            edges += self.predecessors[block].len();
            if edges > most_edges {
                return None;
            }
            for index in 0..self.predecessors[block].len() {
                self.note(Read::OnExit(self.predecessors[block][index]));
            }
        }
        Some(edges)
    }

    /// The blocks that assign or read the value, and those that it lives through, in no particular order.
    pub fn blocks(&self) -> &[Block] {
        &self.touched
    }

    pub fn is_live_on_entry(&self, block: Block) -> bool {
        self.marks[block].is_live_on_entry
    }

    pub fn is_live_on_exit(&self, block: Block) -> bool {
        self.marks[block].is_live_on_exit
    }

    #[inline]
    fn note(&mut self, read: Read<Block>) {
        let (Read::OnEntry(block) | Read::Inside(block) | Read::OnExit(block)) = read;
        let marks = self.touch(block);
        marks.is_live_on_exit |= matches!(read, Read::OnExit(_));
        let comes_from_outside = matches!(read, Read::OnEntry(_)) || !marks.assigns;
        if comes_from_outside && !marks.is_live_on_entry {
            marks.is_live_on_entry = true;
            self.entered.push(block);
        }
    }

    #[inline]
    fn touch(&mut self, block: Block) -> &mut Marks {
        let marks = &mut self.marks[block];
        if !marks.is_touched {
            marks.is_touched = true;
            self.touched.push(block);
        }
        marks
    }
}

#[cfg(test)]
mod tests {
    use super::{LivenessSearch, Read};
    use crate::{Id, IdVec, LoopId as Block};

    /// 0 leads to the header 1, which leads to the body 2 and the exit 3. The body leads back to the header.
    fn one_loop() -> (LivenessSearch<Block>, [Block; 4]) {
        let [entry, header, body, exit] = [0, 1, 2, 3].map(Block::new);
        let predecessors = IdVec::from(vec![vec![], vec![entry, body], vec![header], vec![header]]);
        (LivenessSearch::new(predecessors), [entry, header, body, exit])
    }

    #[test]
    fn a_value_from_before_a_loop_is_live_all_round_it() {
        let (mut search, blocks @ [entry, header, ..]) = one_loop();
        search.find([entry], [Read::Inside(header)]);
        assert_eq!(blocks.map(|block| search.is_live_on_entry(block)), [false, true, true, false]);
        assert_eq!(blocks.map(|block| search.is_live_on_exit(block)), [true, true, true, false]);
    }

    #[test]
    fn a_read_before_the_assignment_reaches_further_than_one_after_it() {
        let (mut search, blocks @ [entry, _, body, _]) = one_loop();
        search.find([entry, body], [Read::OnEntry(body)]);
        assert_eq!(blocks.map(|block| search.is_live_on_entry(block)), [false, true, true, false]);
        search.find([body], [Read::Inside(body), Read::OnExit(body)]);
        assert_eq!(search.blocks(), [body]);
        assert!(!search.is_live_on_entry(body) && search.is_live_on_exit(body));
    }

    #[test]
    fn a_search_keeps_to_its_budget() {
        let (mut search, [entry, .., exit]) = one_loop();
        assert_eq!(search.find_within(4, [entry], [Read::Inside(exit)]), Some(4));
        assert_eq!(search.find_within(3, [entry], [Read::Inside(exit)]), None);
    }
}
