//! Lowers `match`, `guard` and patterns.

use hako_base::{Literal, UnaryOp};
use hako_syntax::ast;

use super::lower::Lowerer;
use super::lower_stmt::{Tail, keyword};
use super::{Expr, ExprId, LocalKind, Match, MatchArm, Pattern, Usage};

impl Lowerer<'_> {
    pub(super) fn match_expr(&mut self, node: ast::MatchExpr<'_>) -> ExprId {
        let subject = self.expr(node.subject());
        let mut arms: Vec<_> = node.arms().map(|arm| self.match_arm(arm)).collect();
        let takes_all = |arm: &MatchArm| arm.pattern == Pattern::Wildcard && arm.guard.is_none();
        // A plain `_` arm is tried last, wherever it is written. The sort is stable.
        arms.sort_by_key(takes_all);
        let is_open = !arms.last().is_some_and(takes_all);
        let lowered = Match { subject, arms, is_guard: false };
        let id = self.alloc(Expr::Match(Box::new(lowered)), keyword(node.range(), "match"));
        if is_open {
            self.body.open_matches.push(id);
        }
        id
    }

    fn match_arm(&mut self, arm: ast::MatchArm<'_>) -> MatchArm {
        let scope = self.scopes.open();
        let pattern = self.pattern(arm.pattern(), true);
        let guard = arm.guard().map(|guard| self.expr(Some(guard)));
        let value = self.expr(arm.value());
        self.note_expression(value, arm.value());
        self.scope_ends_at(|| arm.range().end());
        self.close_scope(scope);
        MatchArm { pattern, guard, value }
    }

    /// `guard c else { … }` is `if !c { … }`. With `let`, it is a match whose variables stay in scope.
    pub(super) fn guard_stmt(&mut self, stmt: ast::GuardStmt<'_>) -> ExprId {
        let range = keyword(stmt.range(), "guard");
        let value = self.expr(stmt.value());
        let else_block =
            |this: &mut Self| this.optionally(|this| this.block(stmt.else_block(), Tail::Discard)).0;
        if stmt.pattern().is_none() {
            let arm = [self.alloc(Expr::Unary(UnaryOp::Not, value), range), else_block(self)];
            let arms = self.list_of(&arm);
            return self.alloc(Expr::If { arms, otherwise: None }, range);
        }

        // The `else` is lowered before the pattern, so that it cannot name the pattern's variables.
        let otherwise =
            MatchArm { pattern: Pattern::Wildcard, guard: None, value: self.within_expression(else_block) };
        let pattern = self.pattern(stmt.pattern(), true);
        for local in pattern.bindings() {
            self.body.locals[local].may_hold_object = true;
            self.scope_starts_at(local, stmt.range().end());
        }
        let fitting =
            MatchArm { pattern, guard: None, value: self.alloc(Expr::Literal(Literal::Null), range) };
        self.alloc(
            Expr::Match(Box::new(Match { subject: value, arms: vec![fitting, otherwise], is_guard: true })),
            range,
        )
    }

    fn pattern(&mut self, pattern: Option<ast::Pattern<'_>>, is_outermost: bool) -> Pattern {
        match pattern {
            Some(ast::Pattern::Literal(pattern)) => {
                Pattern::Literals(pattern.literals().filter_map(|literal| self.literal(literal)).collect())
            }
            Some(ast::Pattern::Binding(pattern)) => {
                Pattern::Binding(self.declare(pattern.name(), LocalKind::Bound))
            }
            Some(ast::Pattern::Named(pattern)) => self.named_pattern(pattern, is_outermost),
            Some(ast::Pattern::Wildcard(_)) | None => Pattern::Wildcard,
        }
    }

    fn named_pattern(&mut self, pattern: ast::NamedPattern<'_>, is_outermost: bool) -> Pattern {
        let Some(name) = pattern.name() else { return Pattern::Wildcard };
        let by_field = pattern.record_bindings().filter_map(|binding| Some((binding.field()?, binding)));
        let fields = by_field.clone().map(|(field, _)| self.text(field.text())).collect();
        let positional = pattern.payloads().map(|payload| (Some(payload), false));
        let by_field = by_field.map(|(_, binding)| (binding.pattern(), binding.is_shorthand()));

        let (mut payloads, mut capitalised) = (Vec::new(), Vec::new());
        for (payload, is_shorthand) in positional.chain(by_field) {
            let payload = self.pattern(payload, false);
            if let Pattern::Binding(local) = payload {
                if !is_shorthand
                    && self.texts[self.body.locals[local].name.stem].starts_with(char::is_uppercase)
                {
                    capitalised.push(local);
                }
                if is_shorthand && let Some(map) = &mut self.source_map {
                    map.shorthands.push(local);
                }
            }
            payloads.push(payload);
        }
        let usage = Usage::Pattern { payloads: payloads.len() as u32, fields };
        let reference = self.reference(pattern.enum_name().into_iter().chain([name]), usage);
        let parent = is_outermost.then_some(reference);
        self.body.capitalised_bindings.extend(capitalised.into_iter().map(|local| (local, parent)));
        Pattern::Named { reference, payloads }
    }
}
