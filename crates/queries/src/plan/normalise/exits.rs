//! Lowers `break`, `continue`, `return` and errors, on their way through `catch`, `cleanup` and `fini`.
//!
//! A cleanup block has to run however its code is left. Copying it to each exit would multiply the code, so
//! it is lowered once, and every exit jumps to it with a *selector*, which says why it came, and a value.
//! After the block, an `if` on the selector does what the exit was going to do:
//!
//! ```text
//!  selector, value = region { the protected code, whose exits leave the region }
//!  the cleanup block
//!  if selector is Error { raise value } else if selector is Return { return value } else if …
//! ```

use hako_base::{Id, Literal, Op, RoutineId};
use hako_hir::body::{Catch, Ending, ExprId, Guarded, site_of};
use hako_joinir::{Arm, ExitKind, KontId, Operand, PlanValue, RegionPlan, Step};

use super::Normaliser;

/// A loop or a cleanup block that an exit may stop at. `held` is the mark from outside it: an exit releases
/// all that was held since. `pending` lists the kinds of exit that have gone to the cleanup block.
pub(super) enum Frame {
    Loop { held: usize },
    Cleanup { held: usize, kont: KontId, pending: Vec<Selector> },
}

#[derive(Clone, Copy)]
pub(super) enum Leave {
    Return(Operand),
    Break,
    Continue,
}

/// Why a cleanup block is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selector {
    End,
    Error,
    Return,
    Break,
    Continue,
}

impl Normaliser<'_> {
    pub(super) fn leave(&mut self, exit: Leave, at: ExprId) {
        let (selector, value) = match exit {
            Leave::Return(value) => (Selector::Return, Some(value)),
            Leave::Break => (Selector::Break, None),
            Leave::Continue => (Selector::Continue, None),
        };
        // Every exit stops at the nearest cleanup block. A `break` or `continue` also stops at the nearest
        // loop.
        let is_return = selector == Selector::Return;
        let frame =
            self.frames.iter_mut().rfind(|frame| !is_return || matches!(frame, Frame::Cleanup { .. }));
        match (frame, exit) {
            (Some(&mut Frame::Cleanup { held, kont, ref mut pending }), _) => {
                if !pending.contains(&selector) {
                    pending.push(selector);
                }
                self.release_since(held, at);
                self.enter_cleanup(kont, selector, value, at);
            }
            (Some(&mut Frame::Loop { held }), _) => {
                self.release_since(held, at);
                let kind = if selector == Selector::Break { ExitKind::Break } else { ExitKind::Continue };
                self.exit(kind, at);
            }
            (None, Leave::Return(value)) => self.return_value(value, at),
            (None, _) => unreachable!("the body has no break or continue outside a loop"),
        }
    }

    pub(super) fn exit(&mut self, kind: ExitKind, at: ExprId) {
        self.steps.push(Step::Exit(kind, site_of(at)));
    }

    fn return_value(&mut self, value: Operand, at: ExprId) {
        self.release_since(0, at);
        match (self.body.ending, self.body.receiver()) {
            _ if self.routine != RoutineId::main() => {}
            (Ending::Halt, _) => self.perform(Op::Halt, &[value], at),
            (Ending::StoreField(name), Some(me)) => {
                self.perform(Op::SetField(name), &[Operand::Variable(self.variable(me)), value], at)
            }
            _ => {}
        }
        self.exit(ExitKind::Return(value), at);
    }

    fn enter_cleanup(&mut self, kont: KontId, selector: Selector, value: Option<Operand>, at: ExprId) {
        let value = value.unwrap_or_else(|| self.constant(Literal::Null, at));
        let selector = self.constant(Literal::Int(selector as i64), at);
        self.kont(kont, &[selector, value], at);
    }

    fn kont(&mut self, kont: KontId, results: &[Operand], at: ExprId) {
        let results = self.operand_list(results);
        self.exit(ExitKind::Kont(kont, results), at);
    }

    fn region(&mut self, is_guarded: bool, results: &[PlanValue], lower: impl FnOnce(&mut Self, KontId)) {
        let kont = KontId::new(self.kont_count);
        self.kont_count += 1;
        let (body, assigns) = self.construct(|this| this.statement_branch(|this| lower(this, kont)).steps);
        self.steps.push(Step::Region(Box::new(RegionPlan {
            kont,
            is_guarded,
            body,
            assigns,
            results: results.to_vec(),
        })));
    }

    /// Lowers code in a guarded region. That code must end in an exit, so the steps that are added after this
    /// call run only if it raised an error. Gives that error.
    fn catching(&mut self, at: ExprId, lower: impl FnOnce(&mut Self)) -> Operand {
        self.region(true, &[], |this, _| lower(this));
        self.compute(Op::Caught, &[], at)
    }

    /// Runs `cleanup` however `lower`'s code is left. Gives that code's value, or null.
    pub(super) fn protected(
        &mut self,
        cleanup: ExprId,
        at: ExprId,
        lower: impl FnOnce(&mut Self) -> Option<Operand>,
    ) -> Operand {
        let results = [self.new_value(), self.new_value()];
        let mut exits = Vec::new();
        self.region(false, &results, |this, kont| {
            let error = this.catching(at, |this| {
                this.frames.push(Frame::Cleanup {
                    held: this.held.len(),
                    kont,
                    pending: vec![Selector::Error],
                });
                let value = lower(this);
                this.enter_cleanup(kont, Selector::End, value, at);
                if let Some(Frame::Cleanup { pending, .. }) = this.frames.pop() {
                    exits = pending;
                }
            });
            this.enter_cleanup(kont, Selector::Error, Some(error), at);
        });

        let [selector, value] = results.map(Operand::Value);
        self.statement(cleanup);
        self.push_if(|this| {
            // `End` is never among the exits. It needs no arm, because it just goes on after the `if`.
            let resume = |exit| Arm {
                condition: this.equals(selector, Literal::Int(exit as i64), at),
                then: this.statement_branch(|this| match exit {
                    Selector::End | Selector::Error => this.perform(Op::Raise, &[value], at),
                    Selector::Return => this.leave(Leave::Return(value), at),
                    Selector::Break => this.leave(Leave::Break, at),
                    Selector::Continue => this.leave(Leave::Continue, at),
                }),
            };
            (exits.into_iter().map(resume).collect(), None)
        });
        value
    }

    pub(super) fn guarded(&mut self, guarded: &Guarded, at: ExprId) {
        let Some(cleanup) = guarded.cleanup else { return self.with_catches(guarded, at) };
        self.protected(cleanup, at, |this| {
            this.with_catches(guarded, at);
            None
        });
    }

    fn with_catches(&mut self, guarded: &Guarded, at: ExprId) {
        if guarded.catches.is_empty() {
            return self.statement(guarded.body);
        }
        self.region(false, &[], |this, done| {
            let error = this.catching(at, |this| {
                this.guarded_statement(guarded.body, &guarded.catches);
                this.kont(done, &[], at);
            });
            let catch_all = guarded.catches.iter().find(|catch| catch.kind.is_none());
            let take_the_rest = |this: &mut Self| match catch_all {
                Some(catch) => this.catch(catch, error),
                None => this.perform(Op::Raise, &[error], at),
            };
            if guarded.catches[0].kind.is_none() {
                return take_the_rest(this);
            }
            let kind = this.compute(Op::GetField(guarded.kind_field), &[error], at);
            this.forget(kind);
            this.push_if(|this| {
                // One arm for each `catch` with a kind, up to the first that takes every error.
                let arms = guarded.catches.iter().map_while(|catch| {
                    let condition = this.equals(kind, Literal::String(catch.kind?), at);
                    Some(Arm { condition, then: this.statement_branch(|this| this.catch(catch, error)) })
                });
                (arms.collect(), Some(this.statement_branch(take_the_rest)))
            });
        });
    }

    fn catch(&mut self, catch: &Catch, error: Operand) {
        let mark = self.held.len();
        if let Some(local) = catch.binding {
            self.declare_local(local, error, catch.body);
            self.hold_local(local);
        }
        self.statement(catch.body);
        self.release_to(mark, catch.body);
    }
}
