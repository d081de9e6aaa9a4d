//! Where a function's statements start, and which variables are in scope at each.
//!
//! This is the one part of a plan that rests on positions. It is made only under a [`Marking`](hako_base::Marking).

use hako_base::{RoutineId, Text};
use hako_hir::body::{ExprId, LocalId, SourceMap};
use hako_syntax::TextSize;
use rustc_hash::FxHashMap;

/// Each mark reads its variables, so without a bound a long function would get quadratic code. The latest
/// ones are kept.
const MOST_VARIABLES: usize = 500;

/// What a [`MarkId`](hako_base::MarkId) stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// Where the statement starts, counted from the start of its definition.
    pub offset: TextSize,
    pub routine: RoutineId,
    /// False for one that only stands around operations outside any statement, as in the code for a `delegate`.
    pub is_statement: bool,
    /// The names of the mark's operands, in the order of declaration.
    pub variables: Vec<Text>,
    /// The kinds of error that the routine catches here. `None` is every kind.
    pub catches: Vec<Option<Text>>,
}

/// A statement that is to get a mark.
pub(crate) struct Unmarked {
    pub(crate) offset: TextSize,
    /// The variables whose scopes it lies in, latest first. Some may be hidden, or not captured.
    pub(crate) in_scope: Vec<LocalId>,
}

/// Each statement, by the expression that it starts with.
pub(crate) fn statements_to_mark(map: &SourceMap, with_variables: bool) -> FxHashMap<ExprId, Unmarked> {
    let mut statements = map.statements.clone();
    statements.sort_by_key(|&(_, offset)| offset);
    let mut scopes: Vec<_> = map.scopes.iter().filter(|_| with_variables).collect();
    scopes.sort_by_key(|(_, scope)| scope.start());

    // Go through the text once. Scopes nest, so the open ones form a stack.
    let mut unopened = scopes.into_iter().peekable();
    let mut open = Vec::new();
    let mut found = FxHashMap::default();
    for (expr, offset) in statements {
        while open.pop_if(|&mut (_, end)| end < offset).is_some() {}
        while let Some((local, scope)) = unopened.next_if(|(_, scope)| scope.start() <= offset) {
            if offset <= scope.end() {
                open.push((local, scope.end()));
            }
        }
        let around = open.iter().rev().filter(|&&(_, end)| offset <= end);
        let in_scope = around.map(|&(local, _)| local).take(MOST_VARIABLES).collect();
        found.insert(expr, Unmarked { offset, in_scope });
    }
    found
}
