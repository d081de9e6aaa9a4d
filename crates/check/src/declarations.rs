//! All that other files can learn of a file without solving it. It holds no positions, so most edits leave it equal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionKey, FunctionKind, FunctionRef, Text};
use hako_hir::{Function, Module, functions, imports, lookup, parse};
use hako_queries::Db;
use hako_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::annotations::Annotation;
use crate::parameters::{FieldUses, ParameterUse};
use crate::summary::{Summary, summary};
use crate::words::{Role, Words};

#[derive(Default)]
pub(crate) struct Declarations {
    /// In the order of [`functions`].
    pub(crate) functions: Vec<FunctionRef>,
    /// One for each function.
    pub(crate) signatures: Vec<Signature>,
    /// One for each function. Only the file itself may read them.
    pub(crate) summaries: Vec<Arc<Summary>>,
    positions: FxHashMap<FunctionKey, usize>,
    pub(crate) boxes: BTreeMap<Text, BoxFacts>,
    pub(crate) records: BTreeMap<Text, RecordFields>,
    /// The annotations of the payloads, by the names of the enum and the variant.
    pub(crate) payloads: BTreeMap<(Text, Text), Vec<Option<Annotation>>>,
    pub(crate) globals: Vec<Text>,
    pub(crate) words: Words,
    /// Whether a `using` finds no file, whose boxes could have any methods.
    pub(crate) has_missing_imports: bool,
    /// Whether its code names a box or function that does not exist, such as a plugin's.
    has_unknown_names: bool,
}

pub(crate) type RecordFields = BTreeMap<Text, Option<Annotation>>;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Signature {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) result: Option<Annotation>,
    /// Whether the function has an error. Its code is then only the compiler's guess.
    pub(crate) is_flawed: bool,
    /// Whether the compiler wrote it, for a `delegate` line or a table.
    pub(crate) is_generated: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) name: Text,
    pub(crate) annotation: Option<Annotation>,
    /// Whether it has an annotation at all, even one that says nothing checkable.
    pub(crate) is_annotated: bool,
    pub(crate) usage: ParameterUse,
}

pub(crate) struct BoxFacts {
    /// With what it inherits, and without the fields that are only assigned.
    pub(crate) decl: Arc<BoxDecl>,
    pub(crate) has_parents: bool,
    /// Whether an error may have cost it some of its members.
    pub(crate) is_doubtful: bool,
    /// The fields that its own code assigns on `me` or initialises.
    pub(crate) assigned: BTreeSet<Text>,
    pub(crate) annotations: BTreeMap<Text, Annotation>,
}

/// How two versions of a file's declarations differ, by the names of functions, members, boxes and globals.
#[derive(Default)]
pub(crate) struct Differences {
    /// What inference reads has changed, or an annotation.
    pub(crate) in_types: FxHashSet<Text>,
    /// The functions that differ only in what they do with their parameters, or in the names of those.
    pub(crate) in_uses: FxHashSet<Text>,
}

pub(crate) fn has_missing_imports(db: &dyn Db, module: Module) -> bool {
    imports(db, module).iter().any(|import| import.module.is_none())
}

impl Declarations {
    pub(crate) fn read(db: &dyn Db, module: Module) -> Declarations {
        let has_missing_imports = has_missing_imports(db, module);
        let mut found = Declarations { has_missing_imports, ..Declarations::default() };
        for name in lookup::hidden_names(db, module.file(db)) {
            found.words.add(name, Role::AssignedFromOutside);
        }
        for item in parse(db, module.file(db)).file().items() {
            match item {
                ast::Item::Box(declared) => found.read_box(db, module, declared),
                ast::Item::Record(declared) => found.read_record(db, module, declared),
                ast::Item::Enum(declared) => found.read_enum(db, module, declared),
                ast::Item::Global(global) => {
                    found.globals.extend(global.name().map(|name| name.text().into()))
                }
                _ => {}
            }
        }
        for (index, &function) in functions(db, module).iter().enumerate() {
            db.unwind_if_revision_cancelled();
            found.read_function(db, function, lookup::has_errors(db, function, index));
        }
        let fields = FieldUses::together(found.summaries.iter().map(|summary| &summary.fields));
        for parameter in found.signatures.iter_mut().flat_map(|signature| &mut signature.parameters) {
            parameter.usage.stored_in.take_if(|field| !fields.need(field));
        }
        found
    }

    fn box_named(&mut self, db: &dyn Db, module: Module, name: &Text) -> &mut BoxFacts {
        self.boxes.entry(name.clone()).or_insert_with(|| {
            let decl = lookup::declared_box(db, module, name);
            let ancestors = &lookup::lineage(db, module, name)[1..];
            for (_, ancestor) in ancestors {
                self.words.add(ancestor, Role::Parent);
            }
            for member in decl.member_names() {
                self.words.add(member, Role::Field);
            }
            let is_damaged = |module: Module| lookup::is_damaged(db, module.file(db));
            BoxFacts {
                decl: Arc::new(decl.clone()),
                has_parents: !ancestors.is_empty(),
                is_doubtful: is_damaged(module) || ancestors.iter().any(|&(module, _)| is_damaged(module)),
                assigned: BTreeSet::new(),
                annotations: BTreeMap::new(),
            }
        })
    }

    fn read_enum(&mut self, db: &dyn Db, module: Module, declared: ast::EnumDecl<'_>) {
        for variant in declared.variants() {
            let Some((enumeration, name)) = declared.name().zip(variant.name()) else { continue };
            let written = variant.node().children().filter_map(ast::Type::cast);
            let payloads = written.map(|written| Annotation::read(db, module, written)).collect();
            self.payloads.insert((enumeration.text().into(), name.text().into()), payloads);
        }
    }

    fn read_record(&mut self, db: &dyn Db, module: Module, declared: ast::RecordDecl<'_>) {
        let mut fields = RecordFields::new();
        for (name, written) in declared.fields().filter_map(|field| Some((field.name()?, field.ty()))) {
            self.words.add(&name.text().into(), Role::Field);
            fields.insert(
                name.text().into(),
                written.and_then(|written| Annotation::read(db, module, written)),
            );
        }
        self.records.extend(declared.name().map(|name| (name.text().into(), fields)));
    }

    fn read_box(&mut self, db: &dyn Db, module: Module, declared: ast::BoxDecl<'_>) {
        let Some(name) = declared.name().map(|name| Text::from(name.text())) else { return };
        let mut fields = Vec::new();
        for member in declared.members() {
            match member {
                ast::Member::Field(field) => fields.push(field),
                ast::Member::FieldList(list) => fields.extend(list.fields()),
                _ => {}
            }
        }
        let annotated = fields.iter().filter_map(|field| field.name().zip(field.ty()));
        let parents = declared.parents().count();

        let facts = self.box_named(db, module, &name);
        facts.is_doubtful |= lookup::lineage(db, module, &name).len() <= parents;
        for (field, written) in annotated {
            facts
                .annotations
                .extend(Annotation::read(db, module, written).map(|read| (field.text().into(), read)));
        }
    }

    fn read_function(&mut self, db: &dyn Db, function: Function<'_>, is_flawed: bool) {
        let (reference, summary) = (function.reference(db), summary(db, function));
        self.words.add_all(&summary.words);
        self.has_unknown_names |= summary.has_unknown_names;
        if let Some(owner) = &reference.key.owner {
            let facts = self.box_named(db, function.module(db), owner);
            facts.assigned.extend(summary.assigned.iter().cloned());
            if reference.key.kind == FunctionKind::FieldInitialiser {
                facts.assigned.insert(reference.key.name.clone());
            }
        }

        let mut signature = Signature { is_flawed, ..summary.signature.clone() };
        if is_flawed {
            for parameter in &mut signature.parameters {
                parameter.usage = ParameterUse { is_tested: true, ..ParameterUse::default() };
            }
        }
        self.signatures.push(signature);
        self.summaries.push(summary.clone());
        self.positions.insert(reference.key.clone(), self.functions.len());
        self.functions.push(reference);
    }

    /// Whether its values may have methods that no file declares.
    pub(crate) fn may_use_unknown_boxes(&self) -> bool {
        self.has_missing_imports || self.has_unknown_names
    }

    /// Whether inference is given the same for both.
    pub(crate) fn has_code_of(&self, other: &Declarations) -> bool {
        self.may_use_unknown_boxes() == other.may_use_unknown_boxes()
            && self.functions == other.functions
            && self
                .summaries
                .iter()
                .zip(&other.summaries)
                .all(|(one, other)| one.constraints == other.constraints)
    }

    pub(crate) fn position(&self, key: &FunctionKey) -> Option<usize> {
        self.positions.get(key).copied()
    }

    pub(crate) fn signature(&self, key: &FunctionKey) -> Option<&Signature> {
        Some(&self.signatures[self.position(key)?])
    }

    /// The methods that it has and `other` lacks.
    pub(crate) fn methods_not_in<'a>(
        &'a self,
        other: &'a Declarations,
    ) -> impl Iterator<Item = &'a FunctionRef> {
        let methods = self.functions.iter().filter(|function| function.key.kind == FunctionKind::Method);
        methods.filter(|method| other.position(&method.key).is_none())
    }

    pub(crate) fn differences(&self, other: &Declarations) -> Differences {
        let mut found = Differences::default();
        for (one, other) in [(self, other), (other, self)] {
            for (function, signature) in one.functions.iter().zip(&one.signatures) {
                match other.signature(&function.key) {
                    Some(same) if same == signature => false,
                    Some(same) if same.has_types_of(signature) => {
                        found.in_uses.insert(function.key.name.clone())
                    }
                    _ => found.in_types.insert(function.key.name.clone()),
                };
            }
            let records =
                one.records.iter().filter(|&(name, fields)| other.records.get(name) != Some(fields));
            found.in_types.extend(records.map(|(name, _)| name.clone()));
            let variants =
                one.payloads.iter().filter(|&(key, payloads)| other.payloads.get(key) != Some(payloads));
            found.in_types.extend(variants.map(|((enumeration, _), _)| enumeration.clone()));
            for (name, facts) in &one.boxes {
                match other.boxes.get(name).filter(|same| same.has_family_of(facts)) {
                    Some(same) => found.in_types.extend(facts.members_unlike(same).cloned()),
                    None => _ = found.in_types.insert(name.clone()),
                }
            }
        }
        if self.globals != other.globals {
            found.in_types.extend(self.globals.iter().chain(&other.globals).cloned());
        }
        found
    }
}

impl Signature {
    fn has_types_of(&self, other: &Signature) -> bool {
        (self.is_flawed, &self.result) == (other.is_flawed, &other.result)
            && self
                .parameters
                .iter()
                .zip(&other.parameters)
                .all(|(one, other)| one.annotation == other.annotation)
    }
}

impl BoxFacts {
    /// Whether what holds for the box as a whole is the same.
    fn has_family_of(&self, other: &BoxFacts) -> bool {
        (self.is_doubtful, self.has_parents) == (other.is_doubtful, other.has_parents)
            && (&self.decl.type_names, &self.decl.fields, &self.decl.properties, &self.decl.instance_init)
                == (
                    &other.decl.type_names,
                    &other.decl.fields,
                    &other.decl.properties,
                    &other.decl.instance_init,
                )
    }

    /// The names of its methods and fields that the other lacks or has differently.
    fn members_unlike<'a>(&'a self, other: &'a BoxFacts) -> impl Iterator<Item = &'a Text> {
        let methods = self
            .decl
            .methods
            .iter()
            .filter(|&method| !other.decl.versions(&method.key.name).contains(method));
        let annotated =
            self.annotations.iter().filter(|&(name, own)| other.annotations.get(name) != Some(own));
        let fields = self.assigned.difference(&other.assigned).chain(annotated.map(|(name, _)| name));
        methods.map(|method| &method.key.name).chain(fields)
    }

    /// Whether it declares a field or a property of this name.
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.decl.member_names().any(|member| member == name)
    }
}
