//! Parses a file and splits it into its outline and one definition for each piece of code.

use std::sync::Arc;

use hako_base::{FunctionKey, FunctionKind, PropertyKind, Text};
use hako_syntax::{GreenNode, LineIndex, Node, Parse, TextRange, TextSize, Token, ast};
use rustc_hash::FxHashMap;

use crate::damage;
use crate::item_tree::{
    BoxItem, Item, ItemKind, MemberItem, MemberKind, MethodItem, TypePath, TypeRef, Using, VariantItem,
};
use crate::limits::{MAX_FORWARDED, MAX_PAYLOADS};
use crate::{Db, Diagnostic, File, Outline};

#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> Parse {
    crate::trace_query!("parse", db, file);
    db.sources().parse(file, file.contents(db).source())
}

#[salsa::tracked(no_eq)]
pub fn line_index(db: &dyn Db, file: File) -> LineIndex {
    LineIndex::new(file.contents(db).shown())
}

/// What other files can see of this one. An edit that gives an equal outline affects no other file.
#[salsa::tracked]
pub fn outline(db: &dyn Db, file: File) -> Arc<Outline> {
    items(db, file).outline.clone()
}

/// A function, method, initialiser, property, static block or a file's top-level code.
///
/// Its key is its identity. The other fields are tracked one by one, so a query that reads only `green` is
/// not affected by an edit to another definition, even one that moves this one.
#[salsa::tracked(debug)]
pub struct Definition<'db> {
    pub key: FunctionKey,
    #[tracked]
    pub green: GreenNode,
    /// Where `green` starts. Only diagnostics and traces read it.
    #[tracked]
    #[returns(copy)]
    pub offset: TextSize,
    /// Counted from `offset`.
    #[tracked]
    #[returns(copy)]
    pub name_range: TextRange,
}

#[derive(Debug, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Items<'db> {
    pub(crate) outline: Arc<Outline>,
    /// In source order, the top-level code last.
    pub(crate) definitions: Vec<Definition<'db>>,
    pub(crate) by_key: FxHashMap<FunctionKey, usize>,
    /// Whether each definition holds a syntax error. Empty if the file has none.
    pub(crate) is_broken: Vec<bool>,
    /// One for each item of the outline.
    pub(crate) ranges: Vec<ItemRanges>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct ItemRanges {
    pub(crate) name: TextRange,
    pub(crate) parents: Vec<TextRange>,
    pub(crate) interfaces: Vec<TextRange>,
    pub(crate) delegates: Vec<TextRange>,
}

#[salsa::tracked]
pub(crate) fn items(db: &dyn Db, file: File) -> Items<'_> {
    crate::trace_query!("items", db, file);
    let parse = parse(db, file);
    let usings = parse.usings().iter();
    let usings = usings.map(|using| Using {
        target: using.target.clone(),
        alias: using.alias.as_ref().map(|(name, _)| name.into()),
    });
    let mut collector = Collector {
        db,
        outline: Outline { usings: usings.collect(), ..Outline::default() },
        definitions: Vec::new(),
        name_ranges: Vec::new(),
        extents: Vec::new(),
        by_key: FxHashMap::default(),
        repeats: FxHashMap::default(),
        ranges: Vec::new(),
        diagnostics: Vec::new(),
    };
    collector.file(parse.file());
    let Collector { mut outline, definitions, mut extents, by_key, ranges, diagnostics, .. } = collector;
    // The top-level code comes last, and its node is the whole file, which would make every error its own.
    // `assess` gives it the errors that lie in no other definition.
    if outline.has_top_level_code {
        extents.pop();
    }
    let (damage, is_broken) = damage::assess(file.contents(db), parse, &extents);
    outline.damage = damage;
    Items { outline: Arc::new(outline), definitions, by_key, is_broken, ranges, diagnostics }
}

struct Collector<'db> {
    db: &'db dyn Db,
    outline: Outline,
    definitions: Vec<Definition<'db>>,
    /// Where each definition's name is.
    name_ranges: Vec<TextRange>,
    /// Where the whole of each definition is.
    extents: Vec<TextRange>,
    by_key: FxHashMap<FunctionKey, usize>,
    /// How often a key has been met again.
    repeats: FxHashMap<FunctionKey, u32>,
    ranges: Vec<ItemRanges>,
    diagnostics: Vec<Diagnostic>,
}

impl Collector<'_> {
    fn file(&mut self, file: ast::SourceFile<'_>) {
        let mut added_methods = Vec::new();
        for item in file.items() {
            match item {
                ast::Item::Box(decl) => self.box_decl(decl),
                ast::Item::Enum(decl) => self.enum_decl(decl),
                ast::Item::Record(decl) => self.record_decl(decl),
                ast::Item::Table(decl) => self.table(decl),
                ast::Item::Brand(decl) => {
                    self.declare(
                        decl.name(),
                        ItemKind::Brand(decl.ty().map(TypeRef::of).unwrap_or_default()),
                    );
                }
                ast::Item::Alias(decl) => {
                    self.declare(
                        decl.name(),
                        ItemKind::Alias(decl.ty().map(TypeRef::of).unwrap_or_default()),
                    );
                }
                ast::Item::Function(function) if function.owner().is_some() => added_methods.push(function),
                ast::Item::Function(function) => self.function(function),
                ast::Item::Interface(decl) => {
                    let signature = |method: ast::MethodSignature<'_>| {
                        Some((method.name()?.text().into(), method.params().count() as u32))
                    };
                    self.declare(
                        decl.name(),
                        ItemKind::Interface(decl.methods().filter_map(signature).collect()),
                    );
                }
                ast::Item::Global(decl) => {
                    self.declare(decl.name(), ItemKind::Global);
                    self.outline.has_top_level_code = true;
                }
                ast::Item::Stmt(_) => {
                    self.outline.has_statements = true;
                    self.outline.has_top_level_code = true;
                }
            }
        }
        // `function B.m()` adds a method to `B`, which may be declared further down. So these come last.
        for function in added_methods {
            self.added_method(function);
        }
        if self.outline.has_top_level_code {
            self.define(FunctionKey::top_level(), file.node(), TextRange::default());
        }
    }

    /// Gives the new item's index, unless the name is missing or taken.
    fn declare(&mut self, name: Option<Token<'_>>, kind: ItemKind) -> Option<usize> {
        let name = name?;
        if let Some(&first) = self.outline.by_name.get(name.text()) {
            self.diagnostics.push(Diagnostic::declared_twice(
                name.text(),
                name.range(),
                self.ranges[first].name,
            ));
            return None;
        }
        let index = self.outline.items.len();
        self.outline.by_name.insert(name.text().into(), index);
        self.outline.items.push(Item { name: name.text().into(), kind });
        self.ranges.push(ItemRanges { name: name.range(), ..ItemRanges::default() });
        Some(index)
    }

    /// Makes a definition, numbering its key if that is taken.
    fn define(&mut self, mut key: FunctionKey, node: Node<'_>, name_range: TextRange) -> FunctionKey {
        if self.by_key.contains_key(&key) {
            let repeats = self.repeats.entry(key.clone()).or_default();
            *repeats += 1;
            key.duplicate = *repeats;
        }
        self.by_key.insert(key.clone(), self.definitions.len());
        let offset = node.range().start();
        self.definitions.push(Definition::new(
            self.db,
            key.clone(),
            node.to_green(),
            offset,
            name_range - offset,
        ));
        self.name_ranges.push(name_range);
        self.extents.push(node.range());
        key
    }

    /// Defines a function or method. Gives its name and parameter count unless it repeats another.
    fn define_callable(&mut self, owner: Option<&Text>, function: ast::Function<'_>) -> Option<(Text, u32)> {
        let name = function.name()?;
        let kind = if owner.is_some() { FunctionKind::Method } else { FunctionKind::Function };
        let key =
            FunctionKey::new(kind, owner.cloned(), name.text().into(), function.params().count() as u32);
        let key = self.define(key, function.node(), name.range());
        if key.duplicate > 0 {
            let first = self.name_ranges[self.by_key[&FunctionKey { duplicate: 0, ..key }]];
            let error = Diagnostic::declared_twice(name.text(), name.range(), first);
            self.diagnostics
                .push(error.hint("two versions of one name must differ in their number of parameters"));
            return None;
        }
        Some((key.name, key.arity))
    }

    fn function(&mut self, function: ast::Function<'_>) {
        let Some((name, arity)) = self.define_callable(None, function) else { return };
        let known = self.outline.by_name.get(&name).map(|&index| &mut self.outline.items[index].kind);
        if let Some(ItemKind::Functions(arities)) = known {
            let sorted_place = arities.partition_point(|&other| other < arity);
            arities.insert(sorted_place, arity);
        } else {
            self.declare(function.name(), ItemKind::Functions([arity].into_iter().collect()));
        }
    }

    fn method(&mut self, owner: &Text, function: ast::Function<'_>) -> Option<MethodItem> {
        let (name, arity) = self.define_callable(Some(owner), function)?;
        Some(MethodItem { name, arity, is_override: function.modifiers().is_override })
    }

    /// `static function B.m() {}`
    fn added_method(&mut self, function: ast::Function<'_>) {
        let Some(owner) = function.owner() else { return };
        let index = self.outline.by_name.get(owner.text()).copied();
        let new_box = || ItemKind::Box(BoxItem { is_static: true, ..BoxItem::default() });
        let Some(index) = index.or_else(|| self.declare(Some(owner), new_box())) else { return };
        let method = self.method(&owner.text().into(), function);
        match &mut self.outline.items[index].kind {
            ItemKind::Box(item) => item.methods.extend(method),
            _ => self
                .diagnostics
                .push(Diagnostic::error(owner.range(), format!("`{}` is not a box", owner.text()))),
        }
    }

    /// Adds a name to `seen`. If it was there already, reports that and gives false.
    fn is_first<'t>(&mut self, seen: &mut FxHashMap<&'t str, TextRange>, name: Token<'t>) -> bool {
        let first = *seen.entry(name.text()).or_insert(name.range());
        if first != name.range() {
            self.diagnostics.push(Diagnostic::declared_twice(name.text(), name.range(), first));
        }
        first == name.range()
    }

    fn enum_decl(&mut self, decl: ast::EnumDecl<'_>) {
        let mut variants = Vec::new();
        let mut seen = FxHashMap::default();
        for variant in decl.variants() {
            let Some(name) = variant.name() else { continue };
            if !self.is_first(&mut seen, name) {
                continue;
            }
            if variant.arity() > MAX_PAYLOADS {
                let message = format!("`{}` has more than {MAX_PAYLOADS} payloads", name.text());
                self.diagnostics.push(Diagnostic::error(name.range(), message).hint("keep them in an array"));
            }
            let mut seen_fields = FxHashMap::default();
            let mut fields = Vec::new();
            for field in variant.fields() {
                // A repeated field is reported, but kept, so that there is a name for each payload.
                self.is_first(&mut seen_fields, field);
                fields.push(field.text().into());
            }
            variants.push(VariantItem { name: name.text().into(), payloads: variant.arity() as u32, fields });
        }
        self.declare(decl.name(), ItemKind::Enum(variants.into()));
    }

    fn record_decl(&mut self, decl: ast::RecordDecl<'_>) {
        let Some(name) = decl.name() else { return };
        let (mut fields, mut types, mut seen) = (Vec::new(), Vec::new(), FxHashMap::default());
        for field in decl.fields() {
            if let Some(name) = field.name()
                && self.is_first(&mut seen, name)
            {
                fields.push(name.text().into());
                types.push(field.ty().map(TypeRef::of).unwrap_or_default());
            }
        }
        if fields.is_empty() {
            let error =
                Diagnostic::error(name.range(), format!("the record `{}` has no fields", name.text()));
            self.diagnostics.push(error.hint("give it at least one, as `name: Type`"));
        } else if fields.len() > MAX_PAYLOADS {
            let message = format!("`{}` has more than {MAX_PAYLOADS} fields", name.text());
            self.diagnostics.push(Diagnostic::error(name.range(), message).hint("keep them in an array"));
        }
        let variant = VariantItem { name: Text::default(), payloads: fields.len() as u32, fields };
        self.declare(Some(name), ItemKind::Record { variant: [variant].into(), types });
    }

    /// A table is two functions of its name, which `body::lower_generated` writes.
    fn table(&mut self, decl: ast::TableDecl<'_>) {
        let Some(name) = decl.name() else { return };
        let length = match decl.value() {
            Some(ast::Expr::Array(array)) => array.elements().count(),
            _ => 0,
        };
        if self.declare(Some(name), ItemKind::Table(length as u32)).is_some() {
            for arity in [0, 1] {
                let key = FunctionKey::new(FunctionKind::Function, None, name.text().into(), arity);
                self.define(key, decl.node(), name.range());
            }
        }
    }

    /// Adds the methods that the box's `delegate` lines expose. What the field will hold is not known, so each
    /// has a version for every number of arguments, which passes on just those.
    fn delegates(&mut self, index: usize, decl: ast::BoxDecl<'_>, item: &mut BoxItem) {
        let mut delegates = decl.node().children().filter_map(ast::Delegate::cast).peekable();
        if delegates.peek().is_none() {
            return;
        }
        let owner = self.outline.items[index].name.clone();
        let written = decl.node().children().filter_map(ast::Function::cast).filter_map(ast::Function::name);
        let mut seen: FxHashMap<_, _> = written.map(|name| (name.text(), name.range())).collect();
        for delegate in delegates {
            let Some(field) = delegate.field() else { continue };
            item.delegates.push(field.text().into());
            self.ranges[index].delegates.push(field.range());
            for name in delegate.exposures().filter_map(ast::Exposure::name) {
                if !self.is_first(&mut seen, name) {
                    continue;
                }
                for arity in 0..=MAX_FORWARDED {
                    let method = MethodItem { name: name.text().into(), arity, is_override: false };
                    self.define(method.key(&owner), delegate.node(), name.range());
                    item.methods.push(method);
                }
            }
        }
    }

    fn box_decl(&mut self, decl: ast::BoxDecl<'_>) {
        // If the box is declared twice, its members are skipped. Each would be reported as declared twice
        // too.
        let Some(index) = self.declare(decl.name(), ItemKind::Box(BoxItem::default())) else { return };
        let owner = self.outline.items[index].name.clone();
        let path = |ty: ast::Type<'_>| -> (TypePath, _) {
            (ty.path().map(|name| name.text().into()).collect(), ty.range())
        };
        let mut item = BoxItem { is_static: decl.is_static(), ..BoxItem::default() };
        (item.parents, self.ranges[index].parents) = decl.parents().map(path).unzip();
        (item.interfaces, self.ranges[index].interfaces) = decl.interfaces().map(path).unzip();

        for member in decl.members() {
            match member {
                ast::Member::Method(function) => item.methods.extend(self.method(&owner, function)),
                ast::Member::Field(field) => item.members.extend(self.field(&owner, field)),
                ast::Member::FieldList(list) => {
                    item.members.extend(list.fields().filter_map(|field| self.field(&owner, field)))
                }
                ast::Member::Property(property) => item.members.extend(self.property(&owner, property)),
                ast::Member::Delegate(_) => {}
                ast::Member::StaticBlock(block) => {
                    let mut key =
                        FunctionKey::new(FunctionKind::StaticBlock, Some(owner.clone()), Text::default(), 0);
                    key.duplicate = item.static_blocks.len() as u32;
                    item.static_blocks.push(self.define(
                        key,
                        block.node(),
                        TextRange::empty(block.range().start()),
                    ));
                }
            }
        }
        self.delegates(index, decl, &mut item);
        self.outline.items[index].kind = ItemKind::Box(item);
    }

    fn define_member(
        &mut self,
        kind: FunctionKind,
        owner: &Text,
        name: Token<'_>,
        node: Node<'_>,
    ) -> FunctionKey {
        self.define(FunctionKey::new(kind, Some(owner.clone()), name.text().into(), 0), node, name.range())
    }

    fn field(&mut self, owner: &Text, field: ast::Field<'_>) -> Option<MemberItem> {
        let name = field.name()?;
        let ast::Modifiers { is_weak, is_static, .. } = field.modifiers();
        let initialiser = field
            .initializer()
            .map(|_| self.define_member(FunctionKind::FieldInitialiser, owner, name, field.node()));
        Some(MemberItem {
            name: name.text().into(),
            kind: MemberKind::Field { is_weak, is_static, initialiser },
        })
    }

    fn property(&mut self, owner: &Text, property: ast::Property<'_>) -> Option<MemberItem> {
        let name = property.name()?;
        let kind = match property.kind() {
            ast::PropertyKind::Computed => PropertyKind::Computed,
            ast::PropertyKind::Once => PropertyKind::Once,
            ast::PropertyKind::BirthOnce => PropertyKind::BirthOnce,
        };
        let key = self.define_member(FunctionKind::Property, owner, name, property.node());
        Some(MemberItem { name: name.text().into(), kind: MemberKind::Property(kind, key) })
    }
}
