//! Short ways to add instructions and blocks.
//!
//! Most operations have a usual case, which holds only if some tests pass, and another for the rest:
//!
//! ```text
//! self.either(
//!     true,                                  // the other case is rare
//!     |this, other| {
//!         this.require(is_inside, other);    // leaves for the other case unless the test holds
//!         …                                  // the usual case
//!     },
//!     |this| …,                              // the other case
//! );                                         // both go on here
//! ```

use hako_abi::Link;
use hako_lir::{
    Address, BinaryOpcode, Block, Exit, Inst, Label, LinkId, Operand, Region, Relation, Test, Type,
    UnaryOpcode, Var, Width,
};

use super::Lowerer;

pub(super) fn test(a: impl Into<Operand>, relation: Relation, b: impl Into<Operand>) -> Test {
    Test { relation, a: a.into(), b: b.into() }
}

/// A test with a fixed outcome. `tidy` removes the branch on it.
pub(super) fn always(outcome: bool) -> Test {
    Test::always(outcome)
}

pub(super) fn at(base: Operand, offset: usize, width: Width, region: Region) -> Address {
    Address { base, offset: offset as i32, width, region }
}

impl Lowerer<'_> {
    pub(super) fn new_block(&mut self, is_cold: bool) -> Label {
        self.function.blocks.push(Block { is_cold, ..Block::default() })
    }

    /// A new block that is cold if the current one is.
    pub(super) fn next_block(&mut self) -> Label {
        self.new_block(self.function.blocks[self.current].is_cold)
    }

    pub(super) fn push(&mut self, inst: Inst) {
        inst.results().for_each(|var| self.function.origins.note(var, self.origin));
        self.function.blocks[self.current].insts.push(inst);
    }

    pub(super) fn close(&mut self, exit: Exit) {
        self.function.blocks[self.current].exit = exit;
        self.function.blocks[self.current].exit_origin =
            self.origin.filter(|_| self.settings.records_origins);
    }

    /// Ends the current block with a jump to `target`, and goes on in `next`.
    pub(super) fn jump_and_go_on(&mut self, target: Label, next: Label) {
        self.close(Exit::Jump(target));
        self.current = next;
    }

    /// Goes on only where the test holds.
    pub(super) fn require(&mut self, test: Test, otherwise: Label) {
        let then = self.next_block();
        self.close(Exit::Branch { test, then, otherwise });
        self.current = then;
    }

    /// Adds code that runs only if the test holds.
    pub(super) fn when(&mut self, test: Test, then: impl FnOnce(&mut Self)) {
        let after = self.next_block();
        self.require(test, after);
        then(self);
        self.jump_and_go_on(after, after);
    }

    /// Adds two alternatives, and goes on where they meet. `usual` is given the label of `other`, to go to
    /// when it does not apply.
    pub(super) fn either(
        &mut self,
        is_other_cold: bool,
        usual: impl FnOnce(&mut Self, Label),
        other: impl FnOnce(&mut Self),
    ) {
        let after = self.next_block();
        let otherwise = if is_other_cold { self.new_block(true) } else { self.next_block() };
        usual(self, otherwise);
        self.jump_and_go_on(after, otherwise);
        other(self);
        self.jump_and_go_on(after, after);
    }

    /// Whether the current code runs so seldom that its size matters more than its speed.
    pub(super) fn is_rare(&self) -> bool {
        self.is_one_off || self.function.blocks[self.current].is_cold
    }

    /// Like [`Self::either`], where `general` is right in the usual case too. Rare code has only that.
    pub(super) fn shortcut(
        &mut self,
        is_general_cold: bool,
        usual: impl FnOnce(&mut Self, Label),
        general: impl FnOnce(&mut Self),
    ) {
        if self.is_rare() { general(self) } else { self.either(is_general_cold, usual, general) }
    }

    /// Has `fill` add code to the block `label`, and then comes back to the current block. Gives `label`.
    pub(super) fn aside(&mut self, label: Label, fill: impl FnOnce(&mut Self)) -> Label {
        let current = std::mem::replace(&mut self.current, label);
        fill(self);
        self.current = current;
        label
    }

    pub(super) fn var(&mut self, ty: Type) -> Var {
        self.function.vars.push(ty)
    }

    fn compute(&mut self, ty: Type, inst: impl FnOnce(Var) -> Inst) -> Operand {
        let to = self.var(ty);
        self.push(inst(to));
        to.into()
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOpcode,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
    ) -> Operand {
        self.compute(op.ty(), |to| Inst::Binary { to, op, a: a.into(), b: b.into() })
    }

    pub(super) fn unary(&mut self, op: UnaryOpcode, a: Operand) -> Operand {
        self.compute(op.types().1, |to| Inst::Unary { to, op, a })
    }

    pub(super) fn compare(&mut self, test: Test) -> Operand {
        self.compute(Type::Word, |to| Inst::Compare { to, test })
    }

    pub(super) fn select(
        &mut self,
        test: Test,
        then: impl Into<Operand>,
        otherwise: impl Into<Operand>,
    ) -> Operand {
        let (then, otherwise) = (then.into(), otherwise.into());
        self.compute(self.function.type_of(then), |to| Inst::Select { to, test, then, otherwise })
    }

    pub(super) fn read(&mut self, from: Address) -> Operand {
        self.read_as(Type::Word, from)
    }

    pub(super) fn read_as(&mut self, ty: Type, from: Address) -> Operand {
        self.compute(ty, |to| Inst::Load { to, from })
    }

    pub(super) fn write(&mut self, to: Address, value: impl Into<Operand>) {
        self.push(Inst::Store { to, value: value.into() });
    }

    pub(super) fn link_id(&mut self, link: Link) -> LinkId {
        *self.link_ids.entry(link).or_insert_with_key(|link| self.function.links.push(link.clone()))
    }

    pub(super) fn link(&mut self, link: Link) -> Operand {
        Operand::Link(self.link_id(link))
    }
}
