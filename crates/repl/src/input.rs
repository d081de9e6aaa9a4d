//! What the syntax of one input says: whether it is complete, and which names it introduces.

use hako_base::Text;
use hako_syntax::SyntaxKind::*;
use hako_syntax::{Node, Parse, Token, ast};

#[derive(Default)]
pub(super) struct Input {
    pub(super) has_imports: bool,
    /// It declares a function, a type or a table.
    pub(super) has_declarations: bool,
    pub(super) variables: Vec<Text>,
    /// The names that it assigns to. `x = 1` declares `x` only if nothing has that name.
    pub(super) assigned: Vec<Text>,
    /// A null from a call means "no result", and is not worth showing.
    pub(super) ends_in_call: bool,
    /// A `return` or a postfix `?` stands outside every function and closure.
    pub(super) may_return: bool,
    /// Whether anything can refer to its code once it has run: a name that it declares, a closure that it
    /// makes, or the trace of an error that it handles.
    pub(super) may_outlive_its_run: bool,
}

impl Input {
    pub(super) fn new(parse: &Parse) -> Input {
        let mut input = Input {
            has_imports: !parse.usings().is_empty(),
            may_return: may_return(parse.root()),
            ..Input::default()
        };
        let text = |name: Token<'_>| Text::from(name.text());
        for item in parse.file().items() {
            match item {
                ast::Item::Box(_)
                | ast::Item::Enum(_)
                | ast::Item::Interface(_)
                | ast::Item::Function(_)
                | ast::Item::Record(_)
                | ast::Item::Brand(_)
                | ast::Item::Alias(_)
                | ast::Item::Table(_) => input.has_declarations = true,
                ast::Item::Global(global) => input.variables.extend(global.name().map(text)),
                ast::Item::Stmt(ast::Stmt::Nowait(nowait)) => input.variables.extend(nowait.name().map(text)),
                ast::Item::Stmt(ast::Stmt::Local(local)) => {
                    input.variables.extend(local.bindings().map(|(name, _)| text(name)))
                }
                ast::Item::Stmt(ast::Stmt::Assign(assignment)) => {
                    if let (Some(ast::Expr::Name(name)), None) = (assignment.target(), assignment.op()) {
                        input.assigned.push(text(name));
                    }
                }
                ast::Item::Stmt(stmt) => {
                    input.ends_in_call = matches!(stmt.element().kind(), CallExpr | MethodCallExpr | PipeExpr)
                }
            }
        }
        let mut kinds = parse.root().descendants().map(|element| element.kind());
        input.may_outlive_its_run = input.has_declarations
            || kinds.any(|kind| matches!(kind, ClosureExpr | Catch | Cleanup | FiniKw));
        input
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
