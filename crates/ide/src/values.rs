//! The inferred types in one function, by expression or by position.

use hako_check::{Alternative, FunctionTypes, InferredType};
use hako_hir::body::{Expr, ExprId, LocalId};
use hako_hir::lookup::{self, Named};
use hako_hir::{Function, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange, TextSize, ast};
use rustc_hash::FxHashMap;

use crate::cursor::siblings_after;
use crate::names::kind_of_local;
use crate::outline::Key;
use crate::receiver::item_ref;
use crate::{Analysis, Kind, declarations};

pub(crate) struct FunctionValues<'a> {
    analysis: Analysis<'a>,
    function: Function<'a>,
    types: Option<FunctionTypes<'a>>,
    /// A variable's type is gathered from all its assignments, so it is not done again for each use.
    variables: FxHashMap<LocalId, InferredType>,
}

impl<'a> FunctionValues<'a> {
    pub(crate) fn new(analysis: Analysis<'a>, function: Function<'a>) -> Self {
        let types = analysis.types.and_then(|types| types.in_function(analysis.db, function));
        FunctionValues { analysis, function, types, variables: FxHashMap::default() }
    }

    pub(crate) fn of_expr(&mut self, expr: ExprId) -> InferredType {
        match self.function.body(self.analysis.db).exprs[expr] {
            Expr::Local(local) => self.of_local(local),
            _ => self.types.as_ref().map_or(InferredType::unknown(), |types| types.of_expr(expr)),
        }
    }

    /// The type of the expression that fills this range of the file.
    pub(crate) fn of_expr_in(&mut self, range: TextRange) -> InferredType {
        let db = self.analysis.db;
        let (body, map) = (self.function.body(db), self.function.source_map(db));
        let start = self.function.definition(db).offset(db);
        // The source map knows many expressions by a part of theirs. An expression comes after its parts.
        let outermost = body
            .exprs
            .iter()
            .rfind(|&(id, expr)| *expr != Expr::Missing && range.contains_range(map.exprs[id] + start));
        outermost.map_or(InferredType::unknown(), |(id, _)| self.of_expr(id))
    }

    pub(crate) fn of_local(&mut self, local: LocalId) -> InferredType {
        if let Some(known) = self.variables.get(&local) {
            return known.clone();
        }
        let db = self.analysis.db;
        let found = match (&self.function.key(db).owner, &self.types) {
            (Some(owner), _) if self.function.body(db).receiver() == Some(local) => {
                Alternative::Instance(item_ref(db, self.function.module(db).file(db), owner)).into()
            }
            (_, Some(types)) => {
                let inferred = types.of_local(local);
                let interface = if inferred.is_unknown() { self.annotated_interface(local) } else { None };
                interface.unwrap_or(inferred)
            }
            (_, None) => InferredType::unknown(),
        };
        self.variables.insert(local, found.clone());
        found
    }

    /// `name` is a range of the file.
    pub(crate) fn of_variable_declared_at(&mut self, name: TextRange) -> InferredType {
        let db = self.analysis.db;
        let (body, start) = (self.function.body(db), self.function.definition(db).offset(db));
        let mut locals = self.function.source_map(db).locals.iter();
        let declared =
            locals.find(|&(local, &range)| range + start == name && kind_of_local(body, local).is_some());
        declared.map_or(InferredType::unknown(), |(local, _)| self.of_local(local))
    }

    /// No value is of an interface itself, so inference has no such type. But it does tell an editor the methods.
    fn annotated_interface(&self, local: LocalId) -> Option<InferredType> {
        let db = self.analysis.db;
        let module = self.function.module(db);
        let name = *self.function.source_map(db).locals.get(local)? + self.function.definition(db).offset(db);
        let annotation = annotation_after(parse(db, module.file(db)).root(), name.end())?;
        let path: Vec<&str> = annotation.path().map(|name| name.text()).collect();
        let Named::Item(declaring) = lookup::path(db, module, &path).pop()? else { return None };
        let declared = declarations(db, declaring.file(db)).get(&Key::item(*path.last()?))?;
        (declared.kind == Kind::Interface && annotation.dimensions() == 0).then(|| InferredType {
            alternatives: vec![Alternative::Instance(item_ref(db, declaring.file(db), &declared.name))],
            is_open: true,
        })
    }
}

/// The `: Type` after the name that ends at this offset.
pub(crate) fn annotation_after(root: Node<'_>, name_end: TextSize) -> Option<ast::Type<'_>> {
    let mut following = siblings_after(root, name_end);
    following.next().map(Element::kind).filter(|&kind| kind == SyntaxKind::Colon)?;
    ast::Type::cast(following.next()?)
}
