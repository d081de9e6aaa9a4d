//! `loop_scope`: how each loop uses the variables around it, and how it is left.

use hako_base::LoopId;
use hako_hir::body::{Body, Expr, LocalId, LocalKind, Loop, index_of};
use hako_hir::{Db, Function};
use smallvec::SmallVec;

use crate::plan::PerLoop;

pub(crate) type Locals = SmallVec<[LocalId; 4]>;

/// Each list is in the order of declaration.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct LoopScopeShape {
    /// Outer variables that the loop assigns.
    pub carriers: Locals,
    /// Parameters that it only reads.
    pub pinned: Locals,
    /// Other outer variables that it only reads. One that lives in a cell is here even if the loop assigns
    /// it, since the cell stays the same.
    pub invariants: Locals,
    /// New in each round.
    pub body_locals: Locals,
    pub exits: Exits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exits {
    pub breaks: u32,
    pub continues: u32,
    /// `return` and `?`, in inner loops too.
    pub returns: u32,
}

#[salsa::tracked]
pub fn loop_scope<'db>(db: &'db dyn Db, function: Function<'db>) -> PerLoop<LoopScopeShape> {
    hako_hir::trace_query!(target: crate::plan::LOG_TARGET, "loop_scope", db, function);
    let body = function.body(db);
    body.loops.iter().map(|(id, node)| shape_of(body, id, node)).collect()
}

/// `Assign` sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Assign,
    Read,
}

fn shape_of(body: &Body, id: LoopId, node: &Loop) -> LoopScopeShape {
    let mut shape = LoopScopeShape::default();
    // Each use of an outer variable.
    let mut uses = SmallVec::<[(LocalId, Use); 32]>::new();
    // A `return` in a closure does not leave the loop. Going backwards, a closure is met before its contents,
    // so what lies at or after `closure_start` from then on is inside one.
    let mut closure_start = u32::MAX;
    for (expr_id, expr) in body.exprs_in(&node.extent).rev() {
        match *expr {
            Expr::Local(local) if node.extent.is_outer(local) => uses.push((local, Use::Read)),
            Expr::Assign { local, .. } if node.extent.is_outer(local) => {
                // Assigning a variable that lives in a cell changes the cell's contents, and only reads the
                // cell.
                let is_cell = body.locals[local].is_cell();
                uses.push((local, if is_cell { Use::Read } else { Use::Assign }));
            }
            Expr::Continue(target) if target == id => shape.exits.continues += 1,
            // A `break` or `continue` in this loop's test targets the loop around it, which has a lower id.
            // Either one leaves this loop, and so counts as a break.
            Expr::Break(target) | Expr::Continue(target) if target <= id => shape.exits.breaks += 1,
            Expr::Return(_) | Expr::Propagate { .. } if index_of(expr_id) < closure_start => {
                shape.exits.returns += 1
            }
            Expr::Closure(routine) => {
                closure_start = closure_start.min(body.routines[routine].extent.exprs.start)
            }
            _ => {}
        }
    }

    // Keep one use of each variable: an assignment if there is any.
    uses.sort_unstable();
    uses.dedup_by_key(|(local, _)| *local);
    for (local, usage) in uses {
        match body.locals[local].kind {
            _ if usage == Use::Assign => shape.carriers.push(local),
            LocalKind::Receiver | LocalKind::Param => shape.pinned.push(local),
            LocalKind::Declared | LocalKind::Bound => shape.invariants.push(local),
        }
    }
    shape.body_locals =
        node.extent.declared().filter(|&local| body.locals[local].routine == node.routine).collect();
    shape
}
