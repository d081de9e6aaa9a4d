//! Tells a test of each statement that the evaluator starts, for comparison with a debugger and with coverage.

use hako_runtime::{Runtime, Value};
use hako_syntax::Parse;
use hako_syntax::ast::{Expr, Item, Stmt};

use super::{Activation, Program, run};
use crate::Behaviour;

/// Is given the offset at which a statement starts, and the variables that can be named there.
pub type Watcher = Box<dyn Fn(&mut Runtime, u32, Vec<(&str, Value)>)>;

/// One run of a program that [`evaluate`](super::evaluate) has accepted.
pub fn evaluate_watched(parse: &Parse, watcher: Watcher) -> Option<Behaviour> {
    run(parse, Program { watcher: Some(watcher), ..Program::default() })
}

impl Activation<'_> {
    /// A statement that only holds others does not count.
    pub(super) fn starts_item(&mut self, item: Item<'_>) {
        match item {
            Item::Stmt(Stmt::Block(_) | Stmt::Guarded(_) | Stmt::Fini(_)) => {}
            Item::Stmt(Stmt::Expr(expr)) => self.starts(expr),
            Item::Stmt(statement) => self.starts_at(statement.range().start().into()),
            Item::Global(global) => self.starts_at(global.range().start().into()),
            _ => {}
        }
    }

    /// For an expression that counts as a statement.
    pub(super) fn starts(&mut self, expr: Expr<'_>) {
        if !matches!(expr, Expr::Block(_)) {
            self.starts_at(expr.range().start().into());
        }
    }

    fn starts_at(&mut self, offset: u32) {
        let Some(watcher) = &self.program.watcher else { return };
        let mut visible: Vec<(&str, Value)> = Vec::new();
        let latest_first = self.variables.iter().rev().map(|(name, cell)| (*name, cell.get()));
        for (name, value) in latest_first.chain(self.me.as_instance().map(|_| ("me", self.me.clone()))) {
            if !name.is_empty() && visible.iter().all(|(known, _)| *known != name) {
                visible.push((name, value));
            }
        }
        watcher(self.runtime, offset, visible);
    }
}
