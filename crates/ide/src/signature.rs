//! The parameters of the call that the cursor is in.

use std::ops::Range;

use hako_base::BoxDecl;
use hako_builtins::{Accepts, Builtin};
use hako_hir::{Db, File, Module, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange, TextSize, Token, ast};

use crate::cursor::{code_before, nodes_before, siblings_after};
use crate::definition::declarations_of;
use crate::hints::inferred_annotations;
use crate::hover::builtins_of;
use crate::names::{Occurrence, Symbol};
use crate::outline::on_one_line;
use crate::receiver::{declared_member, item_ref};
use crate::{Analysis, Declaration, Hint, Kind, Note};

/// A method of an unknown value can mean any number of declarations.
const MOST_SIGNATURES: usize = 8;

pub struct SignatureHelp {
    /// Overloads, and the versions of different boxes. Never empty.
    pub signatures: Vec<Signature>,
    /// The one that suits the arguments best.
    pub active: usize,
    /// The position of the argument at the cursor.
    pub argument: usize,
}

pub struct Signature {
    pub note: Note,
    /// Where each parameter stands in the note's code.
    pub parameters: Vec<Range<usize>>,
    /// Whether the last parameter takes any number of arguments.
    pub is_variadic: bool,
}

impl Signature {
    fn new(
        name: &str,
        parameters: impl IntoIterator<Item = String>,
        result: &str,
        prose: String,
    ) -> Signature {
        let (mut code, mut ranges) = (format!("{name}("), Vec::new());
        for parameter in parameters {
            code += if ranges.is_empty() { "" } else { ", " };
            ranges.push(code.len()..code.len() + parameter.len());
            code += &parameter;
        }
        Signature {
            note: Note { code: format!("{code}){result}"), prose },
            parameters: ranges,
            is_variadic: false,
        }
    }

    pub(crate) fn takes(&self, arguments: usize) -> bool {
        self.is_variadic || arguments <= self.parameters.len()
    }
}

/// A call as it is written.
pub(crate) struct Call<'a> {
    pub(crate) node: Node<'a>,
    /// The last name of what is called.
    pub(crate) name: Token<'a>,
    /// How many arguments a `|>` puts before those in the parentheses.
    pub(crate) piped: usize,
}

impl<'a> Call<'a> {
    pub(crate) fn cast(node: Node<'a>, parent: Node<'a>) -> Option<Call<'a>> {
        let name = match (node.kind(), ast::Expr::cast(node)?) {
            (SyntaxKind::ParenExpr, _) => None,
            (_, ast::Expr::Call(call)) if let Some(ast::Expr::Name(name)) = call.callee() => Some(name),
            (_, ast::Expr::MethodCall(call)) => call.name(),
            (_, ast::Expr::FromCall(call)) => call.name(),
            (_, ast::Expr::New(new)) => new.ty()?.path().next_back(),
            _ => None,
        };
        let pipe_target = ast::PipeExpr::cast(parent).and_then(ast::PipeExpr::callee);
        let is_piped = pipe_target.is_some_and(|target| target.range() == node.range());
        Some(Call { node, name: name?, piped: usize::from(is_piped) })
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let in_parentheses = self.node.children().skip_while(|child| child.kind() != SyntaxKind::LParen);
        in_parentheses.filter(|child| child.kind().is_expr())
    }

    fn has_in_parentheses(&self, offset: TextSize) -> bool {
        let is_before = |kind| self.node.token(kind).is_some_and(|token| token.range().end() <= offset);
        is_before(SyntaxKind::LParen) && !is_before(SyntaxKind::RParen)
    }
}

pub fn signature_help(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Option<SignatureHelp> {
    let root = parse(analysis.db, module.file(analysis.db)).root();
    // A call that still lacks its `)` ends with its last token, and so may not reach the cursor.
    let around = nodes_before(root, code_before(root, offset)?.range().end());
    // In the body of a closure that is passed to a call, that call is of no interest.
    let is_in_block = |node: Node<'_>| node.kind() == SyntaxKind::Block && offset < node.range().end();
    let calls = around.windows(2).take_while(|pair| !is_in_block(pair[0]));
    let call =
        calls.filter_map(|pair| Call::cast(pair[0], pair[1])).find(|call| call.has_in_parentheses(offset))?;

    let callee = Occurrence::at(analysis, module, call.name.range().start())?;
    let signatures = signatures_of(analysis, module, &callee.symbol);
    let commas = call.node.tokens(SyntaxKind::Comma).filter(|comma| comma.range().end() <= offset);
    let argument = call.piped + commas.count();
    let needed = (call.piped + call.arguments().count()).max(if argument == 0 { 0 } else { argument + 1 });
    let suitable = signatures.iter().enumerate().filter(|(_, signature)| signature.takes(needed));
    let active =
        suitable.min_by_key(|(_, signature)| signature.parameters.len()).map_or(0, |(index, _)| index);
    (!signatures.is_empty()).then_some(SignatureHelp { signatures, active, argument })
}

/// What calling the symbol, or making one with `new`, may run.
pub(crate) fn signatures_of(analysis: Analysis<'_>, module: Module, symbol: &Symbol) -> Vec<Signature> {
    let db = analysis.db;
    if let Symbol::Local(name, _) = *symbol {
        return Vec::from_iter(of_closure(db, module.file(db), name));
    }
    let declared = declarations_of(db, module, &symbol.through_alias()).into_iter().take(MOST_SIGNATURES);
    let declared = declared.flat_map(|(file, declaration)| match declaration.kind {
        Kind::Box => of_constructors(analysis, module, file, declaration),
        Kind::Global | Kind::Field => Vec::from_iter(of_closure(db, file, declaration.name_range)),
        _ => Vec::from_iter(of_declaration(analysis, module, file, declaration, &declaration.name)),
    });
    declared.chain(builtins_of(symbol).into_iter().map(of_builtin)).collect()
}

fn of_builtin(builtin: &Builtin) -> Signature {
    let parameters =
        builtin.parameters.iter().enumerate().map(|(position, parameter)| match parameter.accepts {
            Accepts::Rest => "...".to_owned(),
            _ if position < builtin.min_args => parameter.name.to_owned(),
            _ => format!("[{}]", parameter.name),
        });
    let is_variadic = builtin.parameters.last().is_some_and(|last| last.accepts == Accepts::Rest);
    Signature { is_variadic, ..Signature::new(builtin.name(), parameters, "", builtin.doc.to_owned()) }
}

fn of_constructors(
    analysis: Analysis<'_>,
    module: Module,
    file: File,
    declared: &Declaration,
) -> Vec<Signature> {
    let db = analysis.db;
    let item = item_ref(db, file, &declared.name);
    let mut constructors =
        BoxDecl::CONSTRUCTORS.iter().filter_map(|name| declared_member(db, module, &item, name, true));
    let Some((file, key)) = constructors.find(|(_, key)| !key.is_field) else {
        return vec![Signature::new(&declared.name, [], "", declared.note(file.contents(db).shown()).prose)];
    };
    let versions = declarations_of(db, module, &Symbol::Declared(file, key)).into_iter();
    versions
        .filter_map(|(file, version)| of_declaration(analysis, module, file, version, &declared.name))
        .collect()
}

fn of_declaration(
    analysis: Analysis<'_>,
    module: Module,
    file: File,
    declaration: &Declaration,
    name: &str,
) -> Option<Signature> {
    let db = analysis.db;
    let (text, node) = (file.contents(db).shown(), declaration.node(parse(db, file).root())?);
    let shown = |node: Node<'_>| on_one_line(&text[node.range()]);
    let nodes = node.children().filter_map(Element::into_node);
    let prose = declaration.note(text).prose;
    Some(match declaration.kind {
        Kind::Record => {
            let fields = nodes.filter(|child| child.kind() == SyntaxKind::Field).map(shown);
            Signature::new(name, fields.map(|field| field.trim_end_matches(',').to_owned()), "", prose)
        }
        Kind::Variant | Kind::Brand => {
            Signature::new(name, nodes.filter(|child| child.kind() == SyntaxKind::Type).map(shown), "", prose)
        }
        _ => {
            let list = parameter_list(node)?;
            let inferred = inferred_annotations(analysis, module.sibling(db, file), declaration);
            let written =
                node.children().find_map(ast::Type::cast).map(|ty| format!(": {}", shown(ty.node())));
            let result = written.unwrap_or_else(|| annotation_at(&inferred, list.range().end()).to_owned());
            Signature::new(name, parameters(list, text, &inferred), &result, prose)
        }
    })
}

/// For a variable or field that is declared as `name = fn(…) { … }`.
fn of_closure(db: &dyn Db, file: File, name: TextRange) -> Option<Signature> {
    let text = file.contents(db).shown();
    let rest = siblings_after(parse(db, file).root(), name.end())
        .take_while(|part| part.kind() != SyntaxKind::Comma);
    let closure = rest.filter_map(ast::ClosureExpr::cast).next()?;
    Some(Signature::new(
        &text[name],
        parameters(parameter_list(closure.node())?, text, &[]),
        "",
        String::new(),
    ))
}

pub(crate) fn parameter_list(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|child| child.kind() == SyntaxKind::ParamList)?.into_node()
}

/// Each parameter with its annotation, be that written or inferred.
fn parameters(list: Node<'_>, text: &str, inferred: &[Hint]) -> Vec<String> {
    let mut parameters: Vec<String> = Vec::new();
    for child in list.children() {
        let written = &text[child.range()];
        match (child.kind(), parameters.last_mut()) {
            (SyntaxKind::Name, _) => {
                parameters.push(format!("{written}{}", annotation_at(inferred, child.range().end())))
            }
            (SyntaxKind::Type, Some(parameter)) => *parameter += &format!(": {}", on_one_line(written)),
            _ => {}
        }
    }
    parameters
}

fn annotation_at(inferred: &[Hint], offset: TextSize) -> &str {
    inferred.iter().find(|hint| hint.offset == offset).map_or("", |hint| &hint.text)
}
