//! `captured_env`: the constants of the function that each loop reads.

use hako_base::{Literal, LoopId};
use hako_hir::body::{Body, LocalId};
use hako_hir::{Db, Function};

use crate::plan::walk::as_literal;
use crate::plan::{PerLoop, loop_scope};

#[derive(Debug, PartialEq, Eq)]
pub struct CapturedEnv {
    /// In the order of declaration.
    pub vars: Vec<CapturedVar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapturedVar {
    pub local: LocalId,
    pub value: Literal,
}

/// Why an outer variable that a loop reads is not captured. It then crosses the boundary as a plain input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    NotAtTopLevel,
    NotALiteral,
    Assigned,
}

#[salsa::tracked]
pub fn captured_env<'db>(db: &'db dyn Db, function: Function<'db>) -> PerLoop<CapturedEnv> {
    hako_hir::trace_query!(target: crate::plan::LOG_TARGET, "captured_env", db, function);
    let body = function.body(db);
    let envs = loop_scope(db, function).iter().map(|(id, shape)| {
        let capture = |&local| Some(CapturedVar { local, value: capture_verdict(body, id, local).ok()? });
        CapturedEnv { vars: shape.invariants.iter().filter_map(capture).collect() }
    });
    envs.collect()
}

/// The constant that one of the loop's invariants holds, or why it is not known to hold one.
pub fn capture_verdict(body: &Body, id: LoopId, local: LocalId) -> Result<Literal, Rejection> {
    let local = &body.locals[local];
    if local.is_assigned {
        return Err(Rejection::Assigned);
    }
    if !local.is_top_level || local.routine != body.loops[id].routine {
        return Err(Rejection::NotAtTopLevel);
    }
    local.initialiser.and_then(|value| as_literal(body, value)).ok_or(Rejection::NotALiteral)
}

impl Rejection {
    pub fn reason(self) -> &'static str {
        match self {
            Rejection::NotAtTopLevel => "it is not declared at the function's top level",
            Rejection::NotALiteral => "its initialiser is not a literal",
            Rejection::Assigned => "it is assigned",
        }
    }
}
