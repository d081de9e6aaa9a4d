//! The names that no body holds: those that declare something, those of `using` lines, and those of types.

use hako_hir::{Db, Module, imports, lookup, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange, TextSize, ast};

use super::{Names, Occurrence, Role, Symbol};
use crate::declarations;
use crate::value::{self, Value};

/// With a `focus`, only the types there are added.
pub(super) fn add(names: &mut Names, db: &dyn Db, module: Module, focus: Option<TextSize>) {
    let file = module.file(db);
    names.occurrences.extend(declarations(db, file).written().map(|declaration| Occurrence {
        range: declaration.name_range,
        symbol: Symbol::Declared(file, declaration.key()),
        role: Role::Declaration,
    }));
    let mut headings = Headings { names, db, module, focus };
    headings.usings();
    headings.search(parse(db, file).root());
}

struct Headings<'a> {
    names: &'a mut Names,
    db: &'a dyn Db,
    module: Module,
    focus: Option<TextSize>,
}

impl Headings<'_> {
    fn usings(&mut self) {
        let (db, module) = (self.db, self.module);
        for (using, import) in parse(db, module.file(db)).usings().iter().zip(imports(db, module)) {
            let Some(target) = import.module else { continue };
            self.names.add_use(using.target_range, (Some(Symbol::File(target.file(db))), Value::Unknown));
            if let Some((alias, range)) = &using.alias
                && let (Some(symbol), _) = value::of_lone_name(db, module, alias)
            {
                // An alias that repeats the name of its box counts as a use of that box.
                let role = if matches!(symbol, Symbol::Alias { .. }) { Role::Declaration } else { Role::Use };
                self.names.occurrences.push(Occurrence { range: *range, symbol, role });
            }
        }
    }

    fn search(&mut self, node: Node<'_>) {
        if self.focus.is_some_and(|focus| !node.range().contains_inclusive(focus)) {
            return;
        }
        if let Some(ty) = ast::Type::cast(node) {
            self.path(ty.path().map(|name| (name.text(), name.range())).collect());
        } else if let Some(owner) = ast::Function::cast(node).and_then(ast::Function::owner) {
            // The `B` of `static function B.m()`.
            self.path(vec![(owner.text(), owner.range())]);
        }
        if !matches!(node.kind(), SyntaxKind::Using | SyntaxKind::Attribute) {
            node.children().filter_map(Element::into_node).for_each(|child| self.search(child));
        }
    }

    fn path(&mut self, path: Vec<(&str, TextRange)>) {
        let texts: Vec<&str> = path.iter().map(|&(text, _)| text).collect();
        for (named, (text, range)) in lookup::path(self.db, self.module, &texts).into_iter().zip(path) {
            self.names.add_use(range, value::of_named(self.db, named, text, false));
        }
    }
}
