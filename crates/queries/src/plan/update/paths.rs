//! Follows every path through one round of a loop, and sums up what it does to the carriers.
//!
//! The walk goes over the round's tree once. For each expression it finds a [`Flow`]: the changes on the paths
//! that go on after it, and those on the paths that `continue`. Paths that leave the loop are dropped.

use hako_base::LoopId;
use hako_hir::body::{Body, Expr, ExprId, Guarded, LocalId, Match, Place};
use rustc_hash::FxHashMap;

use super::Update;
use super::change::Change;
use crate::plan::CapturedEnv;

/// The update of each of `carriers`, which are sorted.
pub(crate) fn updates_of_round<'a>(
    body: &Body,
    id: LoopId,
    captured: &CapturedEnv,
    carriers: &'a [LocalId],
) -> impl Iterator<Item = Update<LocalId>> + use<'a> {
    let mut walk = Walk { body, id, captured, carriers, assignments: Vec::new() };
    let node = &body.loops[id];
    let Flow { goes_on, continues } = walk.sequence(node.test.into_iter().chain([node.body]));
    // A `for` loop's step runs after a `continue` too.
    let round = both(either(goes_on, continues), walk.sequence(node.step).goes_on).unwrap_or_default();
    carriers.iter().map(move |carrier| round.get(carrier).copied().unwrap_or(Update::Unchanged))
}

/// A carrier that is absent is unchanged.
type Changes = FxHashMap<LocalId, Change>;

/// What holds on all of a set of paths. `None` stands for no path at all.
type Paths = Option<Changes>;

/// A path of `first`, followed by one of `second`.
fn both(first: Paths, second: Paths) -> Paths {
    let (first, second) = (first?, second?);
    // Moving the smaller map into the larger keeps a long block linear.
    let (mut larger, smaller) = if first.len() < second.len() { (second, first) } else { (first, second) };
    for (carrier, change) in smaller {
        add_change(&mut larger, carrier, change);
    }
    Some(larger)
}

fn add_change(changes: &mut Changes, carrier: LocalId, change: Change) {
    changes.entry(carrier).and_modify(|earlier| *earlier = earlier.then(change)).or_insert(change);
}

/// A path of `first`, or one of `second`.
fn either(first: Paths, second: Paths) -> Paths {
    let (mut first, mut second) = match (first, second) {
        (Some(first), Some(second)) => (first, second),
        (only, None) | (None, only) => return only,
    };
    for (carrier, change) in &mut first {
        *change = change.or(second.remove(carrier).unwrap_or(Update::Unchanged));
    }
    first.extend(second.into_iter().map(|(carrier, change)| (carrier, change.or(Update::Unchanged))));
    Some(first)
}

/// The paths through a piece of code, by where they lead.
#[derive(Clone)]
struct Flow {
    /// To the code that follows it.
    goes_on: Paths,
    /// To the next round, by `continue`.
    continues: Paths,
}

impl Flow {
    const LEAVES: Flow = Flow { goes_on: None, continues: None };

    fn going_on(changes: Changes) -> Flow {
        Flow { goes_on: Some(changes), continues: None }
    }

    fn nothing() -> Flow {
        Flow::going_on(Changes::default())
    }

    fn then(self, next: Flow) -> Flow {
        let continues_later = next.continues.and_then(|later| both(self.goes_on.clone(), Some(later)));
        Flow { goes_on: both(self.goes_on, next.goes_on), continues: either(self.continues, continues_later) }
    }

    fn or(self, other: Flow) -> Flow {
        Flow {
            goes_on: either(self.goes_on, other.goes_on),
            continues: either(self.continues, other.continues),
        }
    }

    fn or_skipped(self) -> Flow {
        self.or(Flow::nothing())
    }

    /// A `cleanup` or `fini` block runs however the code is left, and cannot itself `continue`.
    fn with_cleanup(self, cleanup: Flow) -> Flow {
        Flow {
            goes_on: both(self.goes_on, cleanup.goes_on.clone()),
            continues: both(self.continues, cleanup.goes_on),
        }
    }
}

struct Walk<'a> {
    body: &'a Body,
    id: LoopId,
    captured: &'a CapturedEnv,
    carriers: &'a [LocalId],
    /// Each assignment of a carrier that the walk has met, on any path.
    assignments: Vec<(LocalId, Change)>,
}

impl Walk<'_> {
    fn expr(&mut self, id: ExprId) -> Flow {
        let body = self.body;
        let list = |span| body.list(span).iter().copied();
        match body.exprs[id] {
            // A variable that a closure assigns lives in a cell, and so is no carrier.
            Expr::Missing | Expr::Literal(_) | Expr::Local(_) | Expr::Path(_) | Expr::Closure(_) => {
                Flow::nothing()
            }
            Expr::Field { object: operand, .. }
            | Expr::Unary(_, operand)
            | Expr::Propagate { operand, .. }
            | Expr::Declare { value: operand, .. } => self.expr(operand),
            Expr::Call { args, .. } | Expr::Array(args) | Expr::Map(args) => self.sequence(list(args)),
            Expr::CallValue { callee, args } => self.expr(callee).then(self.sequence(list(args))),
            Expr::MethodCall { receiver, args, is_optional, .. } => {
                let (receiver, args) = (self.expr(receiver), self.sequence(list(args)));
                receiver.then(if is_optional { args.or_skipped() } else { args })
            }
            Expr::Binary(_, left, right) => self.expr(left).then(self.expr(right)),
            Expr::Logical(_, left, right) => self.expr(left).then(self.expr(right).or_skipped()),
            Expr::Conditional { test, then, otherwise } => self.choice(&[test, then], Some(otherwise)),
            Expr::If { arms, otherwise } => self.choice(body.list(arms), otherwise),
            Expr::Match(ref node) => self.match_expr(node),
            Expr::Block { statements, tail } => self.block(body.list(statements), tail),
            Expr::Fini(_) => unreachable!("`fini` stands directly in a block"),
            Expr::Guarded(ref guarded) => self.guarded(guarded),
            Expr::Loop(inner) => self.inner_loop(inner),
            Expr::Assign { local, value } => self.assignment(local, value),
            Expr::Store(ref store) => match store.place {
                Place::Path(_) => self.expr(store.value),
                Place::Field { object, .. } => self.sequence([object, store.value]),
                Place::Index { object, index, .. } => self.sequence([object, index, store.value]),
            },
            Expr::Continue(target) if target == self.id => {
                Flow { goes_on: None, continues: Some(Changes::default()) }
            }
            Expr::Continue(_) | Expr::Break(_) => Flow::LEAVES,
            Expr::Return(value) => self.sequence(value).then(Flow::LEAVES),
        }
    }

    fn sequence(&mut self, exprs: impl IntoIterator<Item = ExprId>) -> Flow {
        exprs.into_iter().fold(Flow::nothing(), |flow, expr| flow.then(self.expr(expr)))
    }

    fn assignment(&mut self, local: LocalId, value: ExprId) -> Flow {
        let start = self.assignments.len();
        let mut flow = self.expr(value);
        if self.carriers.binary_search(&local).is_err() {
            return flow;
        }
        // In `i = i + (i = 5)` the outer assignment undoes the inner one, so they do not add up.
        let is_nested = self.assignments[start..].iter().any(|&(assigned, _)| assigned == local);
        let change = if is_nested {
            Update::Other
        } else {
            Change::of_assignment(self.body, self.captured, local, value)
        };
        self.assignments.push((local, change));
        if let Some(changes) = &mut flow.goes_on {
            add_change(changes, local, change);
        }
        flow
    }

    /// `arms` holds tests and branches in turn. A test runs only if those before it failed.
    fn choice(&mut self, arms: &[ExprId], otherwise: Option<ExprId>) -> Flow {
        let mut later_arms = self.sequence(otherwise);
        for arm in arms.chunks(2).rev() {
            later_arms = self.expr(arm[0]).then(self.expr(arm[1]).or(later_arms));
        }
        later_arms
    }

    fn match_expr(&mut self, node: &Match) -> Flow {
        // A subject that no arm takes raises an error.
        let mut later_arms = Flow::LEAVES;
        for arm in node.arms.iter().rev() {
            let chosen = self.expr(arm.value);
            later_arms = match arm.guard {
                // A guard runs only if the pattern fits, and then may still pass the subject on.
                Some(guard) => self.expr(guard).then(chosen.or(later_arms.clone())).or(later_arms),
                None => chosen.or(later_arms),
            };
        }
        self.expr(node.subject).then(later_arms)
    }

    fn block(&mut self, statements: &[ExprId], tail: Option<ExprId>) -> Flow {
        let mut flow = Flow::nothing();
        for (index, &statement) in statements.iter().enumerate() {
            if let Expr::Fini(cleanup) = self.body.exprs[statement] {
                let rest = self.block(&statements[index + 1..], tail);
                return flow.then(rest.with_cleanup(self.expr(cleanup)));
            }
            flow = flow.then(self.expr(statement));
        }
        flow.then(self.sequence(tail))
    }

    fn guarded(&mut self, guarded: &Guarded) -> Flow {
        let start = self.assignments.len();
        let mut flow = self.expr(guarded.body);
        // An error can come at any point of the guarded code.
        let before_error = self.any_assignments_since(start);
        for catch in &guarded.catches {
            flow = flow.or(Flow::going_on(before_error.clone()).then(self.expr(catch.body)));
        }
        flow.with_cleanup(self.sequence(guarded.cleanup))
    }

    fn inner_loop(&mut self, inner: LoopId) -> Flow {
        let (node, start) = (&self.body.loops[inner], self.assignments.len());
        // A `continue` in the inner loop's test belongs to the loop around it.
        let may_continue = self.sequence(node.test).continues.is_some();
        self.sequence([node.body].into_iter().chain(node.step));
        for (_, change) in &mut self.assignments[start..] {
            *change = change.repeated();
        }
        let changes = self.any_assignments_since(start);
        Flow { continues: may_continue.then(|| changes.clone()), goes_on: Some(changes) }
    }

    /// What holds if each assignment that was met since `start` may or may not have happened.
    fn any_assignments_since(&self, start: usize) -> Changes {
        let mut changes = Changes::default();
        for &(carrier, change) in &self.assignments[start..] {
            add_change(&mut changes, carrier, change.or(Update::Unchanged));
        }
        changes
    }
}
