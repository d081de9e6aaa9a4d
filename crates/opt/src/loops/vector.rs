//! Does four rounds of an element-wise loop at a time, as two pairs.
//!
//! The fast version must be one path without a test, which stores only to elements at its counter plus an
//! offset. Each element gets the same operations in the same order as before, so no Float changes. The only
//! values that may pass from round to round are sums of Integers, which come out the same in any order.
//!
//! Two arrays share either all their elements or none. So rounds are independent if a store and another access
//! have the same offset, or are to different arrays. The second is tested before the loop, and so is
//! that no store reaches an element which every round reads, as `a[k]` is in `b[i] += a[k] * c[i]`.

use hako_lir::{
    Address, BinaryOpcode, Exit, Inst, Label, Operand, Region, Relation, Test, Type, UnaryOpcode, Var, Width,
};
use rustc_hash::FxHashMap;

use super::guard::no_result;
use super::shapes::Shape;
use super::version::{Carrier, Walk};

const PAIRS_PER_ROUND: i32 = 2;
const ELEMENTS_PER_ROUND: i64 = 2 * PAIRS_PER_ROUND as i64;
const PAIR_BYTES: i32 = 16;
/// More tests of whether two arrays differ would cost a short loop more than it gains.
const MOST_ALIAS_TESTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
struct Access {
    data: Operand,
    by: Operand,
    is_store: bool,
}

/// A carrier that each round changes by `addend`, and the pair that gathers the changes.
struct Sum {
    carrier: Var,
    /// `Add` or `Subtract`.
    op: BinaryOpcode,
    addend: Operand,
    pair: Var,
}

/// The loop on pairs, while it is made.
struct Pairs {
    counter: Var,
    block: Label,
    /// The pair that stands for each variable of the fast version. One that cannot have a pair is missing.
    of: FxHashMap<Var, Operand>,
    accesses: Vec<Access>,
    /// The addresses of the elements that every round reads.
    fixed_elements: Vec<Operand>,
}

impl Walk<'_> {
    /// Makes the loop on pairs, if the loop suits one, and gives its first block. That must be entered with the
    /// counter inside the window. It leaves the last few rounds to `after`.
    pub(super) fn vectorise(&mut self, after: Label) -> Option<Label> {
        let (counter, end) = self.unit_window()?;
        let insts = self.only_path()?;
        let sums = self.sums(counter, &insts)?;
        let mut pairs = Pairs {
            counter,
            block: self.new_block(),
            of: FxHashMap::default(),
            accesses: Vec::new(),
            fixed_elements: Vec::new(),
        };
        for pair in 0..PAIRS_PER_ROUND {
            for inst in &insts {
                self.on_pairs(&mut pairs, inst, pair * PAIR_BYTES)?;
            }
            for &Sum { op, addend, pair, .. } in &sums {
                let b = self.pair_of(&pairs, addend)?;
                self.push(pairs.block, Inst::Binary { to: pair, op, a: pair.into(), b });
            }
        }
        let distinct = arrays_to_tell_apart(&pairs.accesses)?;

        let start = self.new_block();
        let left = self.binary(start, BinaryOpcode::Subtract, end, counter.into());
        let whole_rounds = self.binary(start, BinaryOpcode::And, left, (-ELEMENTS_PER_ROUND).into());
        let last = self.binary(start, BinaryOpcode::Add, counter.into(), whole_rounds);
        let differ = |(a, b): (Operand, Operand)| Test { relation: Relation::NotEqual, a, b };
        let mut tests: Vec<_> = [(counter.into(), last)].into_iter().chain(distinct).map(differ).collect();
        tests.extend(self.stores_miss_fixed_elements(start, &pairs, whole_rounds));
        let mut before = start;
        for test in tests {
            let then = self.new_block();
            self.close(before, Exit::Branch { test, then, otherwise: after });
            before = then;
        }
        self.close(before, Exit::Jump(pairs.block));

        let finish = self.new_block();
        let step = ELEMENTS_PER_ROUND.into();
        self.push(
            pairs.block,
            Inst::Binary { to: counter, op: BinaryOpcode::Add, a: counter.into(), b: step },
        );
        let has_more = Test { relation: Relation::NotEqual, a: counter.into(), b: last };
        self.close(pairs.block, Exit::Branch { test: has_more, then: pairs.block, otherwise: finish });
        for Sum { carrier, pair, .. } in sums {
            self.push(before, Inst::Unary { to: pair, op: UnaryOpcode::WordTwice, a: 0.into() });
            let total = self.varying_var(Type::Word);
            self.push(finish, Inst::Unary { to: total, op: UnaryOpcode::SumOfPair, a: pair.into() });
            self.push(
                finish,
                Inst::Binary { to: carrier, op: BinaryOpcode::Add, a: carrier.into(), b: total.into() },
            );
        }
        self.close(finish, Exit::Jump(after));
        self.gains.is_vectorised = true;
        Some(start)
    }

    /// The tests that none of the next `count` rounds stores to a fixed element. Their operands go in `block`.
    fn stores_miss_fixed_elements(&mut self, block: Label, pairs: &Pairs, count: Operand) -> Vec<Test> {
        let mut tests = Vec::new();
        for &store in pairs.accesses.iter().filter(|access| access.is_store) {
            for &element in &pairs.fixed_elements {
                let first = self.element_address(block, pairs.counter, store);
                let distance = self.binary(block, BinaryOpcode::Subtract, element, first);
                let stored_bytes = self.binary(block, BinaryOpcode::ShiftLeft, count, 3.into());
                tests.push(Test { relation: Relation::BelowOrEqual, a: stored_bytes, b: distance });
            }
        }
        tests
    }

    fn element_address(&mut self, block: Label, counter: Var, Access { data, by, .. }: Access) -> Operand {
        let skipped = self.hoist_binary(BinaryOpcode::ShiftLeft, by, 3);
        let start = self.hoist_binary(BinaryOpcode::Add, data, skipped);
        let distance = self.binary(block, BinaryOpcode::ShiftLeft, counter.into(), 3.into());
        self.binary(block, BinaryOpcode::Add, start, distance)
    }

    /// The instructions of a round, if it has no branch.
    fn only_path(&self) -> Option<Vec<Inst>> {
        let (mut label, mut insts) = (self.head, Vec::new());
        while label != self.latch {
            let block = (label >= self.head).then(|| &self.function.blocks[label])?;
            let Exit::Jump(next) = block.exit else { return None };
            insts.extend(block.insts.iter().cloned());
            label = next;
        }
        Some(insts)
    }

    /// Gives `None` if a carrier other than the counter changes, and is no sum.
    fn sums(&mut self, counter: Var, insts: &[Inst]) -> Option<Vec<Sum>> {
        let mut sums = Vec::new();
        for Carrier { original, var: carrier } in self.carriers.clone() {
            let next = self.rounds[0].values[&original];
            if carrier == counter || next == carrier.into() {
                continue;
            }
            // A field, or a variable of a written-out callback, has no facts. Most sums add.
            let noted = self.subject.note.sums.iter().find(|&&(sum, _)| sum == original);
            let op = noted.map_or(BinaryOpcode::Add, |&(_, op)| op);
            let addend = insts.iter().find_map(|inst| match *inst {
                Inst::Binary { to, op: found, a, b } if next == to.into() && found == op => {
                    let is_swapped = op == BinaryOpcode::Add && b == carrier.into();
                    if is_swapped { Some(a) } else { (a == carrier.into()).then_some(b) }
                }
                _ => None,
            })?;
            sums.push(Sum { carrier, op, addend, pair: self.varying_var(Type::WordPair) });
        }
        Some(sums)
    }

    /// Adds what an instruction does to the pair of elements at `offset` bytes from the counter's. Gives `None`
    /// for a store that cannot be done so. Any other such instruction just gets no pair, as it may be unused.
    fn on_pairs(&mut self, pairs: &mut Pairs, inst: &Inst, offset: i32) -> Option<()> {
        use BinaryOpcode::{
            Add, And, FloatAdd, FloatDivide, FloatMultiply, FloatSubtract, Or, Subtract, Xor,
        };
        match *inst {
            Inst::Store { to, value } => {
                let (to, value) = (self.pair_address(pairs, to, offset, true)?, self.pair_of(pairs, value)?);
                self.push(pairs.block, Inst::Store { to, value });
            }
            Inst::Load {
                to,
                from: from @ Address { base, offset: 0, width: Width::Word, region: Region::Unboxed },
            } if self.is_invariant(base) => {
                let ty = self.function.vars[to];
                let (single, pair) = (self.varying_var(ty), self.varying_var(ty.pair()));
                self.push(pairs.block, Inst::Load { to: single, from });
                self.push(pairs.block, Inst::Unary { to: pair, op: twice(ty), a: single.into() });
                pairs.of.insert(to, pair.into());
                if !pairs.fixed_elements.contains(&base) {
                    pairs.fixed_elements.push(base);
                }
            }
            Inst::Load { to, from } => {
                if let Some(from) = self.pair_address(pairs, from, offset, false) {
                    let pair = self.varying_var(self.function.vars[to].pair());
                    self.push(pairs.block, Inst::Load { to: pair, from });
                    pairs.of.insert(to, pair.into());
                }
            }
            Inst::Binary {
                to,
                op:
                    op
                    @ (Add | Subtract | And | Or | Xor | FloatAdd | FloatSubtract | FloatMultiply | FloatDivide),
                a,
                b,
            } => {
                if let (Some(a), Some(b)) = (self.pair_of(pairs, a), self.pair_of(pairs, b)) {
                    let pair = self.binary(pairs.block, op, a, b);
                    pairs.of.insert(to, pair);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn pair_of(&mut self, pairs: &Pairs, operand: Operand) -> Option<Operand> {
        if !self.is_invariant(operand) {
            return pairs.of.get(&operand.as_var()?).copied();
        }
        let ty = self.function.type_of(operand);
        Some(self.hoist(Inst::Unary { to: no_result(), op: twice(ty), a: operand }, ty.pair()))
    }

    fn pair_address(
        &mut self,
        pairs: &mut Pairs,
        element: Address,
        offset: i32,
        is_store: bool,
    ) -> Option<Address> {
        let Address { base, offset: 0, width: Width::Word, region: Region::Unboxed } = element else {
            return None;
        };
        let Shape::Element { carrier, by, data } = self.shape(base)? else { return None };
        if carrier != pairs.counter {
            return None;
        }
        let access = Access { data, by, is_store };
        if !pairs.accesses.contains(&access) {
            pairs.accesses.push(access);
        }
        Some(Address { base: self.element_address(pairs.block, carrier, access), offset, ..element })
    }
}

fn twice(ty: Type) -> UnaryOpcode {
    if ty == Type::Float { UnaryOpcode::FloatTwice } else { UnaryOpcode::WordTwice }
}

/// The data pointers that must differ for the rounds to be independent. Gives `None` if they surely depend on
/// each other, or touch no array.
fn arrays_to_tell_apart(accesses: &[Access]) -> Option<Vec<(Operand, Operand)>> {
    let mut distinct = Vec::new();
    for store in accesses.iter().filter(|access| access.is_store) {
        for other in accesses.iter().filter(|other| other.by != store.by) {
            if other.data == store.data {
                return None;
            }
            if !distinct.contains(&(store.data, other.data)) {
                distinct.push((store.data, other.data));
            }
        }
    }
    (!accesses.is_empty() && distinct.len() <= MOST_ALIAS_TESTS).then_some(distinct)
}
