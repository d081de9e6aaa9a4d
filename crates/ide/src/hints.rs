//! What an editor shows within the text: inferred types, and the names of parameters at calls.

use hako_check::InferredType;
use hako_hir::body::{Expr, LocalKind, Usage};
use hako_hir::{Function, Module, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange, TextSize, ast};

use crate::names::{Names, function_at, functions_within, kind_of_local};
use crate::receiver::item_ref;
use crate::signature::{Call, parameter_list, signatures_of};
use crate::values::{FunctionValues, annotation_after};
use crate::{Analysis, Declaration, Kind, declarations};

/// A longer type would push the code out of view. Hover still shows it.
const MOST_TYPE_BYTES: usize = 40;

pub struct Hint {
    pub offset: TextSize,
    /// `: Type` or `name:`.
    pub text: String,
    pub kind: HintKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HintKind {
    Type,
    Parameter,
}

impl Hint {
    /// `None` if the type says nothing, as when the value has only been seen to be null.
    fn of_type(offset: TextSize, inferred: &InferredType) -> Option<Hint> {
        (!inferred.present().is_empty()).then(|| Hint {
            offset,
            text: format!(": {inferred}"),
            kind: HintKind::Type,
        })
    }
}

/// Those within `range`, in source order.
pub fn hints(analysis: Analysis<'_>, module: Module, range: TextRange) -> Vec<Hint> {
    let db = analysis.db;
    let file = module.file(db);
    let mut found = Vec::new();
    for declaration in declarations(db, file).written() {
        if declaration.heading.intersect(range).is_some() {
            found.extend(inferred_annotations(analysis, module, declaration));
        }
    }
    for function in functions_within(db, module, range) {
        add_variables(&mut found, analysis, function, range);
    }
    found.retain(|hint| hint.text.len() <= MOST_TYPE_BYTES);

    let names = Names::within(analysis, module, range);
    let mut calls = Calls { analysis: analysis.without_types(), module, names, range, found: &mut found };
    calls.search(parse(db, file).root());

    found.retain(|hint| range.contains_inclusive(hint.offset));
    found.sort_by_key(|hint| hint.offset);
    found
}

/// The annotations that a declaration's heading lacks, in source order.
pub(crate) fn inferred_annotations(
    analysis: Analysis<'_>,
    module: Module,
    declaration: &Declaration,
) -> Vec<Hint> {
    let (db, Some(types)) = (analysis.db, analysis.types) else { return Vec::new() };
    let (file, name) = (module.file(db), declaration.name_range);
    let node = declaration.node(parse(db, file).root());
    let is_annotated = node.is_some_and(|node| node.children().any(|child| child.kind() == SyntaxKind::Type));
    let held = match (declaration.kind, &declaration.owner) {
        (Kind::Function | Kind::Method, _) => {
            let function = function_at(db, module, name.start())
                .filter(|function| function.key(db).name == declaration.name);
            let Some((function, list)) = function.zip(node.and_then(parameter_list)) else {
                return Vec::new();
            };
            let mut values = FunctionValues::new(analysis, function);
            let plain = list
                .tokens(SyntaxKind::Name)
                .map(|name| name.range())
                .filter(|name| annotation_after(list, name.end()).is_none());
            let mut found: Vec<_> = plain
                .filter_map(|name| Hint::of_type(name.end(), &values.of_variable_declared_at(name)))
                .collect();
            found.extend(
                Hint::of_type(list.range().end(), &types.of_result(db, function)).filter(|_| !is_annotated),
            );
            return found;
        }
        _ if is_annotated => return Vec::new(),
        (Kind::Field, Some(owner)) => types.of_field(db, &item_ref(db, file, owner), &declaration.name),
        (Kind::Global, _) => types.of_global(db, &item_ref(db, file, &declaration.name)),
        _ => return Vec::new(),
    };
    Vec::from_iter(Hint::of_type(name.end(), &held))
}

/// Adds the types of a function's variables, and of its closures' parameters.
fn add_variables<'a>(
    found: &mut Vec<Hint>,
    analysis: Analysis<'a>,
    function: Function<'a>,
    range: TextRange,
) {
    let db = analysis.db;
    let (body, start) = (function.body(db), function.definition(db).offset(db));
    let root = parse(db, function.module(db).file(db)).root();
    let mut values = FunctionValues::new(analysis, function);
    for (id, &name) in function.source_map(db).locals.iter() {
        let (local, end) = (&body.locals[id], name.end() + start);
        let is_in_heading = local.kind == LocalKind::Param && local.routine == hako_base::RoutineId::main();
        if is_in_heading || kind_of_local(body, id).is_none() || !range.contains_inclusive(end) {
            continue;
        }
        let inferred = values.of_local(id);
        let is_evident = local.initialiser.is_some_and(|value| match body.exprs[value] {
            Expr::Literal(literal) => literal != hako_base::Literal::Null && inferred.alternatives.len() == 1,
            Expr::Closure(_) => true,
            Expr::Call { reference, .. } => {
                let is_construction =
                    matches!(body.references[reference].usage, Usage::New(_) | Usage::Record(_));
                is_construction && inferred.alternatives.len() == 1 && !inferred.to_string().contains('<')
            }
            // The variable of `for i in a..b` is a copy of the loop's count.
            Expr::Local(source) => body.locals[source].name.form == hako_base::NameForm::Count,
            _ => false,
        });
        if !is_evident && annotation_after(root, end).is_none() {
            found.extend(Hint::of_type(end, &inferred));
        }
    }
}

/// Finds the literals among arguments. Other arguments have names that tell what they are.
struct Calls<'a, 'f> {
    analysis: Analysis<'a>,
    module: Module,
    names: Names,
    range: TextRange,
    found: &'f mut Vec<Hint>,
}

impl Calls<'_, '_> {
    fn search(&mut self, parent: Node<'_>) {
        let (range, nodes) = (self.range, parent.children().filter_map(Element::into_node));
        for node in nodes.filter(|node| node.range().intersect(range).is_some()) {
            if let Some(call) = Call::cast(node, parent) {
                self.add(&call);
            }
            self.search(node);
        }
    }

    fn add(&mut self, call: &Call<'_>) -> Option<()> {
        let is_literal = |argument: Element<'_>| match ast::Expr::cast(argument) {
            Some(ast::Expr::Prefix(prefix)) => matches!(prefix.operand(), Some(ast::Expr::Literal(_))),
            other => matches!(other, Some(ast::Expr::Literal(_))),
        };
        // The purpose of an only argument is mostly clear from the name of what is called.
        let count = call.piped + call.arguments().count();
        if count < 2 || !call.arguments().any(is_literal) {
            return None;
        }
        let callee = &self.names.at(call.name.range().start())?.symbol;
        // The payloads of a variant have no names, and the parameters of an unknown value's method are a guess.
        if callee.kind(self.analysis.db)? == Kind::Variant || callee.candidates().is_empty() {
            return None;
        }
        let suitable = signatures_of(self.analysis, self.module, callee)
            .into_iter()
            .filter(|signature| signature.takes(count));
        let signature = suitable
            .min_by_key(|signature| signature.parameters.len())
            .filter(|signature| !signature.is_variadic)?;
        for (argument, parameter) in call.arguments().zip(signature.parameters.into_iter().skip(call.piped)) {
            let name = signature.note.code[parameter].split(':').next()?.trim_matches(['[', ']']);
            if is_literal(argument) {
                self.found.push(Hint {
                    offset: argument.range().start(),
                    text: format!("{name}:"),
                    kind: HintKind::Parameter,
                });
            }
        }
        Some(())
    }
}
