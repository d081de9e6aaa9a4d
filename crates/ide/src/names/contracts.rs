//! The names in `requires`, `ensures`, `invariant` and `transition` clauses.
//!
//! Nothing compiles these, so no body has their names. They are read from the tokens, so that a rename does not
//! leave them behind.

use hako_check::InferredType;
use hako_hir::parse;
use hako_syntax::{Element, Node, SyntaxKind, Token, ast};

use super::{Collector, MemberUse, Role, Spelling, Symbol};
use crate::Kind;
use crate::cursor::nodes_before;
use crate::receiver::{self, Receiver};

impl Collector<'_> {
    pub(super) fn contract(&mut self, clause: Node<'_>) {
        if clause.token(SyntaxKind::UsesKw).is_some() {
            return;
        }
        let db = self.analysis.db;
        let file = self.module.file(db);
        let around = nodes_before(parse(db, file).root(), clause.range().end());
        let function = around.iter().find_map(|&node| ast::Function::cast(node));
        let owner =
            around.iter().find(|node| matches!(node.kind(), SyntaxKind::BoxDecl | SyntaxKind::RecordDecl));
        let owner =
            owner.and_then(|node| node.token(SyntaxKind::Name)).or(function.and_then(ast::Function::owner));
        let own_item = owner.map(|name| receiver::item_ref(db, file, &name.text().into()));
        let me = || own_item.clone().map_or(Receiver::UNKNOWN, Receiver::Box);

        let tokens = clause.descendants().filter_map(Element::into_token);
        let tokens: Vec<Token<'_>> = tokens.filter(|token| !token.kind().is_trivia()).collect();
        let mut before = Receiver::UNKNOWN;
        for (index, token) in tokens.iter().enumerate().skip(1) {
            let (name, range, previous) = (token.text(), token.range(), tokens[index - 1].kind());
            let is_followed_by_call =
                tokens.get(index + 1).is_some_and(|next| next.kind() == SyntaxKind::LParen);
            let access = || MemberUse {
                range,
                name: name.into(),
                arguments: (is_followed_by_call || previous == SyntaxKind::ByKw).then_some(0),
                spelling: Spelling::Plain,
                receiver: InferredType::unknown(),
                site: None,
            };
            let parameter = || function?.params().find(|parameter| parameter.text() == name);
            let is_own_member = || {
                own_item.as_ref().is_some_and(|item| {
                    receiver::declared_member(db, self.module, item, name, false).is_some()
                })
            };
            before = match token.kind() {
                kind if ast::Access::from_token(kind).is_some() => before,
                SyntaxKind::MeKw | SyntaxKind::ThisKw => me(),
                SyntaxKind::Name if previous == SyntaxKind::ByKw => self.add_after_dot(me(), access()),
                SyntaxKind::Name if ast::Access::from_token(previous).is_some() => match before {
                    // A clause never runs, so one on an unknown value must not stand in the way of a rename.
                    Receiver::Value(value) if value.is_unknown() => Receiver::UNKNOWN,
                    known => self.add_after_dot(known, access()),
                },
                SyntaxKind::NameRef if let Some(parameter) = parameter() => {
                    let symbol = Symbol::Local(parameter.range(), Kind::Parameter);
                    self.add_use(range, Role::Use, (Some(symbol), Receiver::UNKNOWN))
                }
                SyntaxKind::NameRef if is_own_member() => self.add_after_dot(me(), access()),
                SyntaxKind::Name | SyntaxKind::NameRef => {
                    self.add_use(range, Role::Use, receiver::of_lone_name(self.analysis, self.module, name))
                }
                _ => Receiver::UNKNOWN,
            };
        }
    }
}
