//! The names that no body holds: those that declare something, and those of `using` lines, of types and of the
//! fields in a record's literal or pattern.

use hako_check::Alternative;
use hako_hir::lookup::{self, Named};
use hako_hir::{imports, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange, Token, ast};

use super::{Collector, MemberUse, Occurrence, Role, Spelling, Symbol};
use crate::receiver::{self, Receiver};
use crate::{Kind, declarations};

impl Collector<'_> {
    /// Adds at least what touches `focus`.
    pub(super) fn headings(&mut self, focus: TextRange) {
        let db = self.analysis.db;
        let file = self.module.file(db);
        let root = parse(db, file).root();
        let written = declarations(db, file).written();
        for declaration in written.filter(|declaration| declaration.name_range.intersect(focus).is_some()) {
            self.names.occurrences.push(Occurrence {
                range: declaration.name_range,
                symbol: Symbol::Declared(file, declaration.key()),
                role: Role::Declaration,
            });
        }
        self.usings();
        self.search(root, focus);
    }

    fn usings(&mut self) {
        let (db, module) = (self.analysis.db, self.module);
        for (using, import) in parse(db, module.file(db)).usings().iter().zip(imports(db, module)) {
            let Some(target) = import.module else { continue };
            self.add_use(
                using.target_range,
                Role::Use,
                (Some(Symbol::File(target.file(db))), Receiver::UNKNOWN),
            );
            if let Some((alias, range)) = &using.alias
                && let (Some(symbol), _) = receiver::of_lone_name(self.analysis, module, alias)
            {
                // An alias that repeats the name of its box counts as a use of that box.
                let role = if matches!(symbol, Symbol::Alias { .. }) { Role::Declaration } else { Role::Use };
                self.names.occurrences.push(Occurrence { range: *range, symbol, role });
            }
        }
    }

    fn search(&mut self, node: Node<'_>, focus: TextRange) {
        if node.range().intersect(focus).is_none() {
            return;
        }
        if let Some(ty) = ast::Type::cast(node) {
            self.path(ty.path().collect());
        } else if let Some(owner) = ast::Function::cast(node).and_then(ast::Function::owner) {
            // The `B` of `static function B.m()`.
            self.path(vec![owner]);
        } else if let Some(literal) = ast::RecordExpr::cast(node) {
            let keys = literal.entries().filter_map(ast::MapEntry::key_token);
            self.record_fields(literal.path().collect(), keys.map(|key| (key, Spelling::Plain)));
        } else if let Some(pattern) = ast::NamedPattern::cast(node).filter(|pattern| pattern.is_record()) {
            let keys = pattern.record_bindings().filter_map(|binding| {
                Some((
                    binding.field()?,
                    if binding.is_shorthand() { Spelling::Shorthand } else { Spelling::Plain },
                ))
            });
            self.record_fields(pattern.enum_name().into_iter().chain(pattern.name()).collect(), keys);
        } else if node.kind() == SyntaxKind::Contract {
            self.contract(node);
        }
        if !matches!(node.kind(), SyntaxKind::Using | SyntaxKind::Attribute) {
            node.children().filter_map(Element::into_node).for_each(|child| self.search(child, focus));
        }
    }

    fn resolved(&self, path: &[Token<'_>]) -> Vec<Named> {
        let texts: Vec<&str> = path.iter().map(|name| name.text()).collect();
        lookup::path(self.analysis.db, self.module, &texts)
    }

    fn path(&mut self, path: Vec<Token<'_>>) {
        for (named, name) in self.resolved(&path).into_iter().zip(path) {
            self.add_use(
                name.range(),
                Role::Use,
                receiver::of_named(self.analysis, named, name.text(), false),
            );
        }
    }

    /// Adds the keys, if the path names a record.
    fn record_fields<'t>(&mut self, path: Vec<Token<'t>>, keys: impl Iterator<Item = (Token<'t>, Spelling)>) {
        let db = self.analysis.db;
        let mut resolved = self.resolved(&path);
        let (true, Some(named), Some(name)) = (resolved.len() == path.len(), resolved.pop(), path.last())
        else {
            return;
        };
        let Some(symbol) = receiver::of_named(self.analysis, named, name.text(), false).0 else { return };
        if let ref record @ Symbol::Declared(file, ref key) = symbol.through_alias()
            && record.kind(db) == Some(Kind::Record)
        {
            let record = Alternative::Enum(receiver::item_ref(db, file, &key.name));
            for (key, spelling) in keys {
                self.add_member_use(MemberUse::of_record_field(record.clone().into(), key, spelling));
            }
        }
    }
}
