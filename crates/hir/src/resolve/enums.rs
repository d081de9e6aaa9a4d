//! Variants and patterns, and the two enums that every program has: `Option` and `Result`.

use std::sync::Arc;

use hako_base::print::comma_list;
use hako_base::{Id, ItemRef, Op, Text, Variant, VariantId};
use hako_builtins::SyntaxId;
use la_arena::ArenaMap;

use super::{Anchor, Hint, Path, Problem, Resolver, ResultPatterns, Target};
use crate::body::{Expr, Pattern, ReferenceId, Usage};
use crate::check::did_you_mean;
use crate::item_tree::VariantItem;
use crate::names::{Declaration, DeclarationKind, enums_with_variant, find_path};
use crate::{Db, NameInModule, Severity};

/// A declared or built-in enum, or a record as an enum of one variant.
#[derive(Clone)]
pub(super) struct Enumeration {
    pub(super) item: ItemRef,
    pub(super) variants: Arc<[VariantItem]>,
}

impl Enumeration {
    pub(super) fn declared(
        db: &dyn Db,
        declaration: &Declaration,
        variants: &Arc<[VariantItem]>,
    ) -> Enumeration {
        Enumeration { item: declaration.item_ref(db), variants: variants.clone() }
    }

    fn built_in(name: &str, variants: [(&str, u32); 2]) -> Enumeration {
        let variants =
            variants.map(|(name, payloads)| VariantItem { name: name.into(), payloads, fields: Vec::new() });
        Enumeration { item: ItemRef::built_in(name), variants: variants.into() }
    }

    pub(super) fn option() -> Enumeration {
        Enumeration::built_in("Option", [("Some", 1), ("None", 0)])
    }

    fn result() -> Enumeration {
        Enumeration::built_in("Result", [("Ok", 1), ("Err", 1)])
    }

    fn built_in_with_variant(name: &str) -> Option<Enumeration> {
        match name {
            "Some" | "None" => Some(Enumeration::option()),
            "Ok" | "Err" => Some(Enumeration::result()),
            _ => None,
        }
    }

    fn variant(&self, name: &Text) -> Option<&VariantItem> {
        self.variants.iter().find(|variant| variant.name == *name)
    }
}

impl Resolver<'_> {
    pub(super) fn add_variant(&mut self, enumeration: &Enumeration, item: &VariantItem) -> VariantId {
        self.enums.push(enumeration.clone());
        let VariantItem { name, payloads, fields } = item.clone();
        let variant = Variant { enumeration: enumeration.item.clone(), name, payloads, fields };
        if variant.is_result() && self.result_patterns.is_none() {
            let [is_ok, is_err, payload] =
                [SyntaxId::IsOk, SyntaxId::IsErr, SyntaxId::ResultPayload].map(|id| self.syntax_builtin(id));
            self.result_patterns = Some(ResultPatterns { is_ok, is_err, payload });
        }
        self.symbols.variants.push(variant)
    }

    /// The variant that the path's name at `index` means. Reports an error if it gives `None`.
    fn variant(
        &mut self,
        path: Path<'_>,
        index: usize,
        enumeration: &Enumeration,
        payloads: u32,
        fields: &[&Text],
    ) -> Option<VariantId> {
        let (name, enum_name) = (path.names[index], &enumeration.item.name);
        let (message, hint) = match enumeration.variant(name) {
            Some(variant) if variant.fits(payloads, fields) => {
                return Some(self.add_variant(enumeration, variant));
            }
            Some(variant) => (
                format!("these are not the payloads of `{enum_name}::{name}`"),
                format!("it is `{}`", variant.shape()).into(),
            ),
            None => {
                let names = enumeration.variants.iter().map(|variant| variant.name.as_str());
                let hint = did_you_mean(name, names.clone())
                    .unwrap_or_else(|| format!("its variants are: {}", comma_list(names)).into());
                (format!("`{enum_name}` has no variant `{name}`"), hint)
            }
        };
        self.error(path, index, message, Hint::Suggestion(hint));
        None
    }

    /// `E::V` as a value, where the first `names` names of the path are the enum.
    pub(super) fn enum_value(&mut self, path: Path<'_>, names: usize, enumeration: &Enumeration) -> Target {
        if names == path.names.len() {
            let message = format!("`{}` is an enum, not a value", path.names[names - 1]);
            return self.error(path, names - 1, message, Hint::None);
        }
        let variant = self.variant(path, names, enumeration, 0, &[]);
        variant
            .map_or(Target::Invalid, |variant| Target::Value { op: Op::Variant(variant), names: names + 1 })
    }

    /// `E::V(…)`
    pub(super) fn variant_call(
        &mut self,
        path: Path<'_>,
        enumeration: &Enumeration,
        arguments: u32,
    ) -> Target {
        match self.variant(path, path.last(), enumeration, arguments, &[]) {
            Some(variant) if enumeration.item.is_built_in() && arguments == 1 => {
                Target::Some { variant, failure: self.syntax_builtin(SyntaxId::NullInSome) }
            }
            Some(variant) => Target::Call { op: Op::Variant(variant), arity: arguments },
            None => Target::Invalid,
        }
    }

    /// `E::V` with its payloads.
    pub(super) fn qualified_variant(
        &mut self,
        path: Path<'_>,
        payloads: u32,
        fields: &[&Text],
    ) -> Option<VariantId> {
        let enumeration = match (find_path(self.db, self.module, &path.names[..1]), path.names[0].as_str()) {
            (Some(found), _) if let DeclarationKind::Enum(variants) = &found.kind => {
                Enumeration::declared(self.db, found, variants)
            }
            (None, "Option") => Enumeration::option(),
            (None, "Result") => Enumeration::result(),
            (found, name) => {
                let hint = if found.is_none() { Hint::UnknownName } else { Hint::None };
                self.error(path, 0, format!("`{name}` is not an enum"), hint);
                return None;
            }
        };
        self.variant(path, 1, &enumeration, payloads, fields)
    }

    /// The program's enums that have a variant of this name.
    fn enums_with_variant(&self, name: &Text) -> Vec<Enumeration> {
        let db = self.db;
        let declarations = enums_with_variant(db, NameInModule::new(db, self.module.root(db), name));
        let enumeration = |declaration: &Declaration| match &declaration.kind {
            DeclarationKind::Enum(variants) => Some(Enumeration::declared(db, declaration, variants)),
            _ => None,
        };
        declarations.iter().filter_map(enumeration).collect()
    }

    /// The built-in enum that has a variant of this name, unless the name is a type that the program declares.
    fn built_in_enum(&self, name: &Text) -> Option<Enumeration> {
        let enumeration = Enumeration::built_in_with_variant(name)?;
        let is_type = find_path(self.db, self.module, &[name]).is_some_and(|found| {
            !matches!(found.kind, DeclarationKind::Functions(_) | DeclarationKind::Global)
        });
        (!is_type).then_some(enumeration)
    }

    pub(super) fn pattern(&mut self, path: Path<'_>, payloads: u32, fields: &[&Text]) -> Target {
        let only = |variant: Option<VariantId>| {
            variant.map_or(Target::Invalid, |variant| Target::Variants(vec![variant]))
        };
        if path.names.len() == 2 {
            return only(self.qualified_variant(path, payloads, fields));
        }
        // Without an enum's name, the pattern takes that variant of every enum where its payloads fit.
        let name = path.names[0];
        let enums = self.enums_with_variant(name);
        let mut variants = Vec::new();
        for enumeration in &enums {
            if let Some(variant) = enumeration.variant(name).filter(|variant| variant.fits(payloads, fields))
            {
                variants.push(self.add_variant(enumeration, variant));
            }
        }
        let built_in = self.built_in_enum(name);
        if !variants.is_empty() {
            if let Some(option) = built_in.filter(|built_in| built_in.item.name == "Option")
                && enums.iter().all(|own| own.item.name != "Option")
                && let Some(variant) = option.variant(name).filter(|variant| variant.fits(payloads, fields))
            {
                variants.push(self.add_variant(&option, variant));
            }
            return Target::Variants(variants);
        }
        if !fields.is_empty()
            && let Some(found) = find_path(self.db, self.module, path.names)
            && let DeclarationKind::Record(variant) = &found.kind
        {
            return only(self.record_with_fields(
                path,
                &Enumeration::declared(self.db, found, variant),
                fields,
            ));
        }
        let fits = |enumeration: &&Enumeration| {
            enumeration.variant(name).is_some_and(|own| own.fits(payloads, fields))
        };
        // Unless the built-in variant fits, `variant` reports how the payloads differ.
        match built_in.as_ref().filter(fits).or(enums.first()).or(built_in.as_ref()) {
            Some(enumeration) => only(self.variant(path, 0, enumeration, payloads, fields)),
            None if payloads <= 1 && fields.is_empty() => Target::Type,
            None => self.error(path, 0, format!("no enum has a variant `{name}`"), Hint::None),
        }
    }

    /// A program's own `Ok` or `Err` hides that of `Result`, since a Result has always gone to the `_` arm of a
    /// match on such an enum. But an enum that happens to have one of the two must not spoil a match on both. So
    /// where one pattern of a match can only mean `Result`, the others take it too.
    pub(super) fn share_result(&mut self, targets: &mut ArenaMap<ReferenceId, Target>) {
        if self.result_patterns.is_none() {
            return;
        }
        let (body, result) = (self.body, Enumeration::result());
        for expr in body.exprs.values() {
            let Expr::Match(node) = expr else { continue };
            let parts = node.arms.iter().flat_map(|arm| arm.pattern.parts());
            let named = parts.filter_map(|part| match *part {
                Pattern::Named { reference, .. } => Some(reference),
                _ => None,
            });
            let (taking, others): (Vec<_>, Vec<_>) =
                named.partition(|&id| self.built_in_taken(&targets[id]).is_some_and(|name| name == "Result"));
            if taking.is_empty() {
                continue;
            }
            for id in others {
                let reference = &body.references[id];
                if let (&[name], Usage::Pattern { payloads: 1, fields }) =
                    (&reference.path[..], &reference.usage)
                    && fields.is_empty()
                    && let Target::Variants(variants) = &mut targets[id]
                    && let Some(variant) = result.variant(&body.texts[name])
                {
                    variants.push(self.add_variant(&result, variant));
                }
            }
        }
    }

    /// The name of the built-in enum that a pattern takes, if it takes no other.
    fn built_in_taken(&self, pattern: &Target) -> Option<Text> {
        let Target::Variants(variants) = pattern else { return None };
        let enumeration = &self.enums[variants[0].index()].item;
        enumeration.is_built_in().then(|| enumeration.name.clone())
    }

    /// In `Ok(None)`, the name `None` declares a variable that takes every value, which is hardly what was meant.
    /// Directly inside a declared variant or a type that is valid Hakorune, and gets a warning. Elsewhere it is an
    /// error.
    pub(super) fn check_bindings(&mut self, targets: &ArenaMap<ReferenceId, Target>) {
        for &(local, parent) in &self.body.capitalised_bindings {
            let name = &self.body.texts[self.body.locals[local].name.stem];
            let mut enums = self.enums_with_variant(name).into_iter().chain(self.built_in_enum(name));
            let Some(meant) =
                enums.find(|other| other.variant(name).is_some_and(|variant| variant.payloads == 0))
            else {
                continue;
            };
            let is_valid = parent.is_some_and(|parent| self.built_in_taken(&targets[parent]).is_none());
            self.problems.push(Problem {
                severity: if is_valid { Severity::Warning } else { Severity::Error },
                anchor: Anchor::Local(local),
                message: format!("`{name}` here declares a variable, which takes every value"),
                hint: Hint::Text(format!("to test for the variant, write `{}::{name}`", meant.item.name)),
            });
        }
    }
}
