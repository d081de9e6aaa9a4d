//! Making a record, and copying one with `with`.

use hako_base::print::comma_list;
use hako_base::{Op, Text};
use hako_builtins::SyntaxId;
use rustc_hash::FxHashSet;

use super::enums::Enumeration;
use super::{Hint, Path, Resolver, Target};
use crate::NameInModule;
use crate::check::did_you_mean;
use crate::diagnostic::counted;
use crate::item_tree::VariantItem;
use crate::names::{DeclarationKind, find_path, records_with_field};

pub(super) fn how_to_make(name: &str, record: &VariantItem) -> String {
    let fields = comma_list(record.fields.iter().map(|field| format!("{field}: …")));
    format!("make one with `{name} {{ {fields} }}`")
}

fn repeated<'a>(fields: &[&'a Text]) -> Option<&'a Text> {
    let mut seen = FxHashSet::default();
    fields.iter().copied().find(|&field| !seen.insert(field))
}

impl Resolver<'_> {
    /// `R { … }`, `Alias.R { … }` or `E::V { … }`.
    pub(super) fn record(&mut self, path: Path<'_>, fields: &[&Text]) -> Target {
        let variant = match find_path(self.db, self.module, path.names) {
            Some(found) if let DeclarationKind::Record(variant) = &found.kind => {
                self.record_with_fields(path, &Enumeration::declared(self.db, found, variant), fields)
            }
            Some(found) => {
                let name = path.dotted();
                let is_box = found.kind == DeclarationKind::Box;
                let hint = if is_box { Hint::Text(format!("write `new {name}(…)`")) } else { Hint::None };
                return self.error(
                    path,
                    path.last(),
                    format!("`{name}` is {}, not a record", found.describe()),
                    hint,
                );
            }
            None if path.names.len() == 1 => {
                return self.error(
                    path,
                    0,
                    format!("there is no record `{}`", path.dotted()),
                    Hint::UnknownName,
                );
            }
            None => self.qualified_variant(path, fields.len() as u32, fields),
        };
        variant.map_or(Target::Invalid, Target::Record)
    }

    /// The record's variant, if `fields` are exactly its own. Reports an error if it gives `None`.
    pub(super) fn record_with_fields(
        &mut self,
        path: Path<'_>,
        record: &Enumeration,
        fields: &[&Text],
    ) -> Option<hako_base::VariantId> {
        let (name, variant) = (&record.item.name, &record.variants[0]);
        let (declared, given): (FxHashSet<&Text>, FxHashSet<&Text>) =
            (variant.fields.iter().collect(), fields.iter().copied().collect());
        let all_fields = || Hint::Text(format!("its fields are: {}", comma_list(&variant.fields)));
        let (message, hint) = if let Some(extra) = fields.iter().find(|field| !declared.contains(*field)) {
            let hint = did_you_mean(extra, variant.fields.iter().map(Text::as_str))
                .map_or_else(all_fields, |meant| Hint::Word((*extra).clone(), meant));
            (format!("`{name}` has no field `{extra}`"), hint)
        } else if let Some(field) = repeated(fields) {
            (format!("the field `{field}` is given twice"), all_fields())
        } else if let Some(missing) = variant.fields.iter().find(|field| !given.contains(field)) {
            (format!("the field `{missing}` of `{name}` is missing"), all_fields())
        } else {
            return Some(self.add_variant(record, variant));
        };
        self.error(path, path.last(), message, hint);
        None
    }

    /// `new R(…)`, with the fields in their declared order.
    pub(super) fn new_record(&mut self, path: Path<'_>, record: &Enumeration, arguments: u32) -> Target {
        let variant = &record.variants[0];
        if arguments != variant.payloads {
            let wanted = counted(variant.payloads, "argument");
            let message = format!("`new {}` takes {wanted}, not {arguments}", path.dotted());
            let hint = format!("give its fields in order: {}", comma_list(&variant.fields));
            return self.error(path, path.last(), message, Hint::Text(hint));
        }
        Target::Call { op: Op::Variant(self.add_variant(record, variant)), arity: arguments }
    }

    /// Which record the value will be is not known, so this finds all that have the fields.
    pub(super) fn with(&mut self, path: Path<'_>, fields: &[&Text]) -> Target {
        let db = self.db;
        if let Some(field) = repeated(fields) {
            return self.error(path, 0, format!("the field `{field}` is given twice"), Hint::None);
        }
        let program = self.module.root(db);
        let having = |field: &Text| records_with_field(db, NameInModule::new(db, program, field));
        if let Some(unknown) = fields.iter().find(|field| having(field).is_empty()) {
            return self.error(path, 0, format!("no record has a field `{unknown}`"), Hint::None);
        }
        let mut records = Vec::new();
        for found in fields.first().into_iter().flat_map(|first| having(first)) {
            if let DeclarationKind::Record(variant) = &found.kind
                && fields.iter().all(|field| variant[0].fields.contains(field))
            {
                records.push(self.add_variant(&Enumeration::declared(db, found, variant), &variant[0]));
            }
        }
        if records.is_empty() {
            let listed = comma_list(fields.iter().map(|field| format!("`{field}`")));
            return self.error(path, 0, format!("no record has all of the fields {listed}"), Hint::None);
        }
        Target::With { records, failure: self.syntax_builtin(SyntaxId::CannotCopy) }
    }
}
