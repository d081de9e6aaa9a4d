//! Variants, patterns, and whether a `match` covers an enum.

use hako_base::print::comma_list;
use hako_base::{Id, Text, Variant, VariantId};
use la_arena::ArenaMap;
use rustc_hash::FxHashSet;

use super::{Anchor, Hint, Path, Problem, Resolver, Target};
use crate::body::{Expr, ExprId, Pattern, ReferenceId};
use crate::check::did_you_mean;
use crate::item_tree::VariantItem;
use crate::names::{Declaration, DeclarationKind, enums_with_variant, find_path};
use crate::{NameInModule, Severity};

fn variants_of(declaration: &Declaration) -> &[VariantItem] {
    if let DeclarationKind::Enum(variants) = &declaration.kind { variants } else { &[] }
}

impl<'db> Resolver<'db> {
    fn add_variant(&mut self, enumeration: &'db Declaration, item: &VariantItem) -> VariantId {
        self.enums.push(enumeration);
        let VariantItem { name, payloads, fields } = item.clone();
        self.symbols.variants.push(Variant {
            enumeration: enumeration.item_ref(self.db),
            name,
            payloads,
            fields,
        })
    }

    /// The variant that the path's name at `index` means. Reports an error if it gives `None`.
    pub(super) fn variant(
        &mut self,
        path: Path<'_>,
        index: usize,
        enumeration: &'db Declaration,
        payloads: u32,
        fields: &[&Text],
    ) -> Option<VariantId> {
        let (name, variants) = (path.names[index], variants_of(enumeration));
        let (message, hint) = match variants.iter().find(|variant| variant.name == *name) {
            Some(variant) if variant.fits(payloads, fields) => {
                return Some(self.add_variant(enumeration, variant));
            }
            Some(variant) => (
                format!("these are not the payloads of `{}::{name}`", enumeration.name),
                format!("it is `{}`", variant.shape()).into(),
            ),
            None => {
                let names = variants.iter().map(|variant| variant.name.as_str());
                let hint = did_you_mean(name, names.clone())
                    .unwrap_or_else(|| format!("its variants are: {}", comma_list(names)).into());
                (format!("`{}` has no variant `{name}`", enumeration.name), hint)
            }
        };
        self.error(path, index, message, Hint::Suggestion(hint));
        None
    }

    /// `E::V` with its payloads.
    fn qualified_variant(&mut self, path: Path<'_>, payloads: u32, fields: &[&Text]) -> Option<VariantId> {
        match find_path(self.db, self.module, &path.names[..1]) {
            Some(found) if matches!(found.kind, DeclarationKind::Enum(_)) => {
                self.variant(path, 1, found, payloads, fields)
            }
            found => {
                let hint = if found.is_none() { Hint::UnknownName } else { Hint::None };
                self.error(path, 0, format!("`{}` is not an enum", path.names[0]), hint);
                None
            }
        }
    }

    pub(super) fn record(&mut self, path: Path<'_>, fields: &[&Text]) -> Target {
        self.qualified_variant(path, fields.len() as u32, fields).map_or(Target::Invalid, Target::Record)
    }

    pub(super) fn pattern(&mut self, path: Path<'_>, payloads: u32, fields: &[&Text]) -> Target {
        if path.names.len() == 2 {
            return self
                .qualified_variant(path, payloads, fields)
                .map_or(Target::Invalid, |variant| Target::Variants(vec![variant]));
        }
        let name = path.names[0];
        let enums = enums_with_variant(self.db, NameInModule::new(self.db, self.module.root(self.db), name));
        // Without an enum's name, the pattern takes that variant of every enum where its payloads fit.
        let mut variants = Vec::new();
        for enumeration in enums {
            if let Some(variant) = variants_of(enumeration).iter().find(|variant| variant.name == *name)
                && variant.fits(payloads, fields)
            {
                variants.push(self.add_variant(enumeration, variant));
            }
        }
        if !variants.is_empty() {
            return Target::Variants(variants);
        }
        match enums.first() {
            Some(enumeration) => {
                // This reports how the payloads differ.
                self.variant(path, 0, enumeration, payloads, fields);
                Target::Invalid
            }
            None if payloads <= 1 && fields.is_empty() => Target::Type,
            None => self.error(path, 0, format!("no enum has a variant `{name}`"), Hint::None),
        }
    }

    /// A match without `_` needs an unguarded arm for each variant of some enum.
    pub(super) fn check_coverage(&mut self, id: ExprId, targets: &ArenaMap<ReferenceId, Target>) {
        let Expr::Match(node) = &self.body.exprs[id] else { return };
        let mut enums: Vec<&Declaration> = Vec::new();
        let mut covered = FxHashSet::default();
        for arm in &node.arms {
            let Pattern::Named { reference, .. } = arm.pattern else { continue };
            let variants = match &targets[reference] {
                Target::Variants(variants) => variants,
                Target::Invalid => return,
                _ => continue,
            };
            for &variant in variants {
                let enumeration = self.enums[variant.index()];
                let is_known = enums
                    .iter()
                    .any(|known| known.module == enumeration.module && known.name == enumeration.name);
                if !is_known {
                    enums.push(enumeration);
                }
                if arm.guard.is_none() {
                    covered.insert((
                        enumeration.module,
                        &enumeration.name,
                        &self.symbols.variants[variant].name,
                    ));
                }
            }
        }

        let missing_from = |enumeration: &&'db Declaration| -> Vec<_> {
            let is_covered = |variant: &VariantItem| {
                covered.contains(&(enumeration.module, &enumeration.name, &variant.name))
            };
            variants_of(enumeration).iter().filter(|variant| !is_covered(variant)).collect()
        };
        let hint = match enums.iter().map(missing_from).min_by_key(Vec::len) {
            Some(missing) if missing.is_empty() => return,
            Some(missing) => format!(
                "add an arm for {}, or a `_` arm",
                comma_list(missing.iter().map(|variant| format!("`{}`", variant.shape())))
            ),
            None => "add a last arm `_ => …`".to_owned(),
        };
        let message = "this `match` does not cover every value".to_owned();
        self.problems.push(Problem {
            severity: Severity::Error,
            anchor: Anchor::Expr(id),
            message,
            hint: Hint::Text(hint),
        });
    }
}
