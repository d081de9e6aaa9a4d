//! Passes over text 16 bytes at a time, up to the first byte at which a scan does anything.
//!
//! A scan may compare with `==` or `<`, look in a table, or call a small function that does. So its tests are
//! not matched against patterns. A round of the fast version is instead tried on each ASCII byte. The byte is
//! *passed over* if the round surely does nothing but step the counter, and is otherwise a *stop*. The search
//! finds the first stop, and the fast version goes on from there.

use hako_abi::Link;
use hako_lir::{
    Address, BinaryOpcode, Exit, Inst, Label, MATCHED_BYTES, Operand, Region, Relation, Test, Type,
    UnaryOpcode, Var, Width,
};
use rustc_hash::FxHashMap;

use super::shapes::Shape;
use super::version::Walk;
use crate::tidy::{decided, folded};

/// Each range of stops costs a few instructions.
const MOST_RANGES: usize = 4;
/// Most loops with more stops than this end within a few bytes, as one that skips spaces does. They get a
/// search only if their facts say that they scan.
const FEW_STOPS: usize = 4;

/// What the trials have found.
#[derive(Default)]
struct Findings {
    /// The address of a round's byte, less the counter.
    text: Option<Operand>,
    /// The invariant bytes that a round compares its own with. They are stops, whatever they are.
    needles: Vec<Operand>,
}

impl Walk<'_> {
    /// Makes the search, if the loop suits one, and gives its first block. That must be entered with the counter
    /// inside the window. It advances the counter, and goes on at `after`.
    pub(super) fn search(&mut self, after: Label) -> Option<Label> {
        let (counter, end) = self.unit_window()?;
        let mut findings = Findings::default();
        let mut stops = Vec::new();
        for byte in 0..128 {
            if self.try_round(counter, byte, &mut findings).is_none() {
                stops.push(byte);
            }
            findings.text?;
            if stops.len() > FEW_STOPS && !self.subject.note.is_scan {
                return None;
            }
        }
        // Each range is its first byte, and how many more follow.
        let runs = stops.chunk_by(|a, b| a + 1 == *b).map(|run| (Operand::Int(run[0]), run.len() as u8 - 1));
        let ranges: Vec<_> = runs.chain(findings.needles.iter().map(|&needle| (needle, 0))).collect();
        if ranges.is_empty() || ranges.len() > MOST_RANGES || stops.len() == 128 {
            return None;
        }
        self.gains.searches = true;
        Some(self.search_loop(counter, end, findings.text?, &ranges, after))
    }

    fn search_loop(
        &mut self,
        counter: Var,
        end: Operand,
        text: Operand,
        stops: &[(Operand, u8)],
        after: Label,
    ) -> Label {
        let [start, compare, advance, found] = [(); 4].map(|()| self.new_block());
        let width = Operand::Int(MATCHED_BYTES as i64);
        let left = self.binary(start, BinaryOpcode::Subtract, end, counter.into());
        let has_room = Test { relation: Relation::BelowOrEqual, a: width, b: left };
        self.close(start, Exit::Branch { test: has_room, then: compare, otherwise: after });

        let base = self.binary(compare, BinaryOpcode::Add, counter.into(), text);
        let from = Address { base, offset: 0, width: Width::Byte, region: Region::Text };
        let mut matches = Operand::Int(0);
        for &(first, more) in stops {
            let to = self.varying_var(Type::Word);
            self.push(compare, Inst::MatchBytes { to, from, first, more });
            matches = self.binary(compare, BinaryOpcode::Or, to.into(), matches);
        }
        let has_none = Test { relation: Relation::Equal, a: matches, b: 0.into() };
        self.close(compare, Exit::Branch { test: has_none, then: advance, otherwise: found });

        self.push(advance, Inst::Binary { to: counter, op: BinaryOpcode::Add, a: counter.into(), b: width });
        self.close(advance, Exit::Jump(start));

        let passed = self.varying_var(Type::Word);
        self.push(found, Inst::Unary { to: passed, op: UnaryOpcode::TrailingZeros, a: matches });
        self.push(
            found,
            Inst::Binary { to: counter, op: BinaryOpcode::Add, a: counter.into(), b: passed.into() },
        );
        self.close(found, Exit::Jump(after));
        start
    }

    /// Runs a round on one byte, as far as the byte decides it. Gives `None` unless it is passed over.
    ///
    /// A bounds check that is not part of the window cannot be decided. So if a byte is passed over, all the
    /// bytes of the window can be read.
    fn try_round(&self, counter: Var, byte: i64, findings: &mut Findings) -> Option<()> {
        // What variables hold: a constant, or a variable whose value is unknown.
        let mut values: FxHashMap<Var, Operand> = FxHashMap::default();
        let mut text_bytes = Vec::new();
        let value_of = |values: &FxHashMap<Var, Operand>, operand: Operand| {
            operand.as_var().and_then(|var| values.get(&var).copied()).unwrap_or(operand)
        };
        // The variables that hold the address of a table's entry, with the entry.
        let mut entries = FxHashMap::default();

        let mut label = self.head;
        while label != self.latch {
            // Only the copy's blocks come after its head.
            let block = (label >= self.head).then(|| &self.function.blocks[label])?;
            for original in &block.insts {
                let mut inst = original.clone();
                inst.operands_mut().for_each(|operand| *operand = value_of(&values, *operand));
                let to = inst.results().next()?;
                let value = match inst {
                    Inst::Copy { from, .. } => Some(from),
                    Inst::Load {
                        from: Address { base, offset: 0, width: Width::Byte, region: Region::Text },
                        ..
                    } => match self.shape(base) {
                        Some(Shape::Offset { carrier, by }) if carrier == counter => {
                            // A byte of another text, or at another offset, is unknown. The search does not
                            // read it, so it cannot look for a needle there.
                            let is_searched = *findings.text.get_or_insert(by) == by;
                            text_bytes.extend(is_searched.then_some(Operand::Var(to)));
                            is_searched.then_some(byte.into())
                        }
                        _ => entries.get(&base).copied(),
                    },
                    Inst::Binary {
                        op: BinaryOpcode::Add,
                        a: Operand::Link(table),
                        b: Operand::Int(index),
                        ..
                    } => {
                        if let Link::Bytes(table) = &self.function.links[table] {
                            let entry = table.get(index as usize).map(|&entry| Operand::Int(entry.into()));
                            entries.extend(entry.map(|entry| (Operand::Var(to), entry)));
                        }
                        None
                    }
                    _ => folded(&inst),
                };
                let is_other_carrier = to != counter && self.carriers.iter().any(|carrier| carrier.var == to);
                if is_other_carrier && value != Some(to.into()) {
                    return None;
                }
                values.extend(value.map(|value| (to, value)));
            }
            label = match block.exit {
                Exit::Jump(target) => target,
                Exit::Branch { test, then, otherwise } => {
                    let known = Test { a: value_of(&values, test.a), b: value_of(&values, test.b), ..test };
                    let outcome = decided(known).or_else(|| self.miss_needle(test, &text_bytes, findings))?;
                    if outcome { then } else { otherwise }
                }
                _ => return None,
            };
        }
        (!text_bytes.is_empty()).then_some(())
    }

    /// If the test compares the round's byte with an invariant, notes that as a needle, and gives the outcome
    /// where they differ.
    fn miss_needle(&self, test: Test, text_bytes: &[Operand], findings: &mut Findings) -> Option<bool> {
        let (byte, needle) = if self.is_invariant(test.b) { (test.a, test.b) } else { (test.b, test.a) };
        let is_equality = matches!(test.relation, Relation::Equal | Relation::NotEqual);
        if !is_equality || !text_bytes.contains(&byte) || !self.is_invariant(needle) {
            return None;
        }
        if !findings.needles.contains(&needle) {
            findings.needles.push(needle);
        }
        Some(test.relation == Relation::NotEqual)
    }
}
