//! What the syntax of one input says: whether it is complete, and which names it introduces.

use hako_base::Text;
use hako_syntax::SyntaxKind::*;
use hako_syntax::{Node, Parse, Token, ast};

use super::scope::{Import, Scope};

#[derive(Default)]
pub(super) struct Input {
    pub(super) imports: Vec<Import>,
    /// Functions, boxes, enums and interfaces.
    pub(super) declarations: Vec<Text>,
    pub(super) variables: Vec<Text>,
    /// `x = 1` declares `x` only if nothing has that name.
    pub(super) assigned: Vec<Text>,
    /// A null from a call means "no result", and is not worth showing.
    pub(super) ends_in_call: bool,
    /// A `return` or a postfix `?` stands outside every function and closure.
    pub(super) may_return: bool,
}

impl Input {
    pub(super) fn new(parse: &Parse) -> Input {
        let imports = parse.usings().iter().map(|using| Import {
            target: using.target.clone(),
            alias: using.alias.as_ref().map(|(name, _)| name.into()),
        });
        let may_return = may_return(parse.root());
        let mut input = Input { imports: imports.collect(), may_return, ..Input::default() };
        let text = |name: Token<'_>| Text::from(name.text());
        for item in parse.file().items() {
            match item {
                ast::Item::Box(it) => input.declarations.extend(it.name().map(text)),
                ast::Item::Enum(it) => input.declarations.extend(it.name().map(text)),
                ast::Item::Interface(it) => input.declarations.extend(it.name().map(text)),
                ast::Item::Function(it) => input.declarations.extend(it.owner().or(it.name()).map(text)),
                ast::Item::Global(it) => input.variables.extend(it.name().map(text)),
                ast::Item::Stmt(ast::Stmt::Nowait(it)) => input.variables.extend(it.name().map(text)),
                ast::Item::Stmt(ast::Stmt::Local(it)) => {
                    input.variables.extend(it.bindings().map(|(name, _)| text(name)))
                }
                ast::Item::Stmt(ast::Stmt::Assign(it)) => {
                    if let (Some(ast::Expr::Name(name)), None) = (it.target(), it.op()) {
                        input.assigned.push(text(name));
                    }
                }
                ast::Item::Stmt(stmt) => {
                    input.ends_in_call = matches!(stmt.element().kind(), CallExpr | MethodCallExpr | PipeExpr)
                }
            }
        }
        input
    }

    pub(super) fn adds_names(&self, scope: &Scope) -> bool {
        !self.imports.is_empty()
            || !self.declarations.is_empty()
            || self.variables.iter().chain(&self.assigned).any(|name| !scope.variables.contains(name))
    }
}

fn may_return(node: Node<'_>) -> bool {
    match node.kind() {
        ReturnStmt | PropagateExpr => true,
        ClosureExpr | Function | BoxDecl => false,
        _ => node.children().filter_map(|child| child.into_node()).any(may_return),
    }
}

/// Whether the text is wrong only so far: a bracket, string or comment is open, or an operator ends it.
pub fn is_unfinished(text: &str) -> bool {
    let parse = hako_syntax::parse(text);
    if !parse.has_errors() {
        return false;
    }
    let (mut open, mut last) = (0, Eof);
    for token in parse.root().descendants().filter_map(|element| element.into_token()) {
        match token.kind() {
            LParen | LBracket | LBrace | PercentBrace => open += 1,
            RParen | RBracket | RBrace if open == 0 => return false,
            RParen | RBracket | RBrace => open -= 1,
            _ => {}
        }
        if !token.kind().is_trivia() {
            last = token.kind();
        }
    }
    let is_doubled = ["++", "--"].iter().any(|mistake| text.trim_end().ends_with(mistake));
    open > 0
        || parse.has_unterminated()
        || (QuestionQuestion..=PercentEq).contains(&last) && !is_doubled
        || matches!(last, Comma | Colon | Dot | QuestionDot | PipeGt | AndKw | OrKw | ElseKw)
}
