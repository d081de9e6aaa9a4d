//! Small views of a body that the analyses share.

use hako_base::{Literal, Span};
use hako_builtins::{EntryId, Owner, StringId, builtin_method};
use hako_hir::body::{Body, Expr, ExprId, LocalId, Loop, id_at};

/// The loop's own expressions, last first: not those of a loop or closure inside it.
pub(crate) fn own_exprs<'a>(body: &'a Body, node: &Loop) -> impl Iterator<Item = &'a Expr> + use<'a> {
    let mut remaining = node.extent.exprs.clone();
    std::iter::from_fn(move || {
        let expr = &body.exprs[id_at(remaining.next_back()?)];
        match *expr {
            Expr::Loop(inner) => remaining.end = body.loops[inner].extent.exprs.start,
            Expr::Closure(routine) => remaining.end = body.routines[routine].extent.exprs.start,
            _ => {}
        }
        Some(expr)
    })
}

pub(crate) fn statements(body: &Body, block: ExprId) -> impl Iterator<Item = &Expr> + Clone {
    let list = if let Expr::Block { statements, .. } = body.exprs[block] { statements } else { Span::EMPTY };
    body.list(list).iter().map(|&id| &body.exprs[id])
}

/// The blocks of an `if`; nothing for any other expression.
pub(crate) fn branches<'a>(body: &'a Body, expr: &Expr) -> impl Iterator<Item = ExprId> + use<'a> {
    let (arms, otherwise) =
        if let Expr::If { arms, otherwise } = *expr { (arms, otherwise) } else { (Span::EMPTY, None) };
    body.list(arms).iter().skip(1).step_by(2).copied().chain(otherwise)
}

pub(crate) fn as_local(body: &Body, expr: ExprId) -> Option<LocalId> {
    if let Expr::Local(local) = body.exprs[expr] { Some(local) } else { None }
}

pub(crate) fn as_literal(body: &Body, expr: ExprId) -> Option<Literal> {
    if let Expr::Literal(literal) = body.exprs[expr] { Some(literal) } else { None }
}

pub(crate) fn as_int(body: &Body, expr: ExprId) -> Option<i64> {
    if let Some(Literal::Int(value)) = as_literal(body, expr) { Some(value) } else { None }
}

/// For `x.name(…)`, whether `x` is an expression or a path: the built-in that it calls if `x` is of the type
/// `receiver`, and the arguments.
///
/// Nothing is known of `x` here, so only a built-in's usual name counts. An alias, such as a String's `get`,
/// is more likely meant for another type.
pub(crate) fn as_builtin_call<'a>(
    body: &'a Body,
    expr: &Expr,
    receiver: Owner,
) -> Option<(EntryId, &'a [ExprId])> {
    let (name, args) = match *expr {
        Expr::MethodCall { name, args, .. } => (name, args),
        Expr::Call { reference, args } => (*body.references[reference].path.get(1..)?.last()?, args),
        _ => return None,
    };
    let (name, args) = (body.texts[name].as_str(), body.list(args));
    let builtin = builtin_method(receiver, name, args.len()).filter(|builtin| builtin.name() == name)?;
    Some((builtin.id, args))
}

/// The expression, or for a variable that is never assigned, its initialiser.
pub(crate) fn origin(body: &Body, expr: ExprId) -> &Expr {
    let constant = as_local(body, expr).map(|local| &body.locals[local]).filter(|local| !local.is_assigned);
    &body.exprs[constant.and_then(|local| local.initialiser).unwrap_or(expr)]
}

/// The arguments of a call that cuts a piece out of a string.
pub(crate) fn as_substring<'a>(body: &'a Body, expr: &Expr) -> Option<&'a [ExprId]> {
    as_builtin_call(body, expr, Owner::String)
        .filter(|(id, _)| matches!(id, EntryId::String(StringId::Substring | StringId::CharAt)))
        .map(|(_, args)| args)
}
