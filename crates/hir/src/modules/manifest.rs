//! Reads `hako.toml`, `nyash.toml` and the manifests of workspace members.

use std::ops::Range;
use std::sync::Arc;

use hako_syntax::{TextRange, describe_character};
use rustc_hash::FxHashMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::plugins::{WrittenLibrary, is_library};
use crate::{Db, Diagnostic, File};

pub(crate) type Names = FxHashMap<String, String>;

/// One manifest's tables. Its paths are as written.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Tables {
    pub(crate) modules: Names,
    pub(super) members: Vec<(String, TextRange)>,
    pub(super) roots: Names,
    pub(super) paths: Vec<String>,
    pub(crate) aliases: Names,
    pub(super) packages: FxHashMap<String, Package>,
    pub(super) plugins: Vec<WrittenLibrary>,
    /// A member's exports under their full names, or `None` if it has no name.
    pub(crate) exports: Option<Names>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Package {
    pub(super) path: String,
    pub(super) main: Option<String>,
}

#[salsa::tracked]
pub(super) fn manifest_tables(db: &dyn Db, file: File) -> Arc<Tables> {
    crate::trace_query!("manifest_tables", db, file);
    let contents = file.contents(db);
    let mut reader = Reader { tables: Tables::default() };
    reader.tables.diagnostics.extend(Diagnostic::unreadable(contents));
    match DeTable::parse(contents.source()) {
        Ok(root) => reader.read(root.get_ref()),
        Err(error) => {
            let span = error.span().unwrap_or_default();
            let cause = match look_alike(contents.source(), &span) {
                Some(character) => format!("unexpected {}", describe_character(character)),
                None => error.message().to_owned(),
            };
            reader.error(span, format!("this manifest is not valid TOML: {cause}"));
        }
    }
    Arc::new(reader.tables)
}

/// Finds a space or punctuation mark from outside ASCII, such as a curly quote, in the span of an error. It
/// looks like the right character, so the TOML parser's own message would be puzzling.
fn look_alike(text: &str, span: &Range<usize>) -> Option<char> {
    let from_start = text.get(span.start..)?.char_indices();
    let mut characters =
        from_start.take_while(|&(at, _)| at < span.len().max(1)).map(|(_, character)| character);
    characters.find(|character| !character.is_ascii() && !character.is_alphanumeric())
}

type Value<'a> = Spanned<DeValue<'a>>;

fn text_range(span: Range<usize>) -> TextRange {
    TextRange::new((span.start as u32).into(), (span.end as u32).into())
}

pub(super) struct Reader {
    tables: Tables,
}

impl Reader {
    pub(super) fn error(&mut self, span: Range<usize>, message: String) {
        self.tables.diagnostics.push(Diagnostic::error(text_range(span), message));
    }

    fn read(&mut self, root: &DeTable<'_>) {
        let modules = self.table(Some(root), "modules");
        self.tables.modules = flattened(modules, "");
        let workspace = self.table(modules, "workspace");
        self.tables.members = self.strings(workspace, "members");
        self.tables.roots = flattened(self.table(Some(root), "module_roots"), "");

        let using = self.table(Some(root), "using");
        self.tables.paths = self.strings(using, "paths").into_iter().map(|(path, _)| path).collect();
        for aliases in [self.table(using, "aliases"), self.table(Some(root), "aliases")] {
            self.tables.aliases.extend(flattened(aliases, ""));
        }
        for (name, value) in using.into_iter().flatten().filter(|(name, _)| name.get_ref() != "aliases") {
            let package = value.get_ref().as_table().filter(|package| !is_library(package));
            if let Some(path) = self.string(package, "path") {
                let main = self.string(package, "main");
                self.tables.packages.insert(name.get_ref().to_string(), Package { path, main });
            }
        }

        self.tables.plugins = self.plugins(root, using);

        let module = self.table(Some(root), "module");
        if let Some(name) = self.string(module, "name") {
            self.tables.exports = Some(flattened(self.table(Some(root), "exports"), &format!("{name}.")));
        }
    }

    /// The value under `key`, converted. If `convert` refuses it, that is reported, with `wanted` saying what
    /// it should have been. A missing table or key is no error.
    pub(super) fn get<'a, 'i, T>(
        &mut self,
        table: Option<&'a DeTable<'i>>,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(&'a DeValue<'i>) -> Option<T>,
    ) -> Option<T> {
        let value = table?.get(key)?;
        let converted = convert(value.get_ref());
        if converted.is_none() {
            self.error(value.span(), format!("`{key}` must be {wanted}"));
        }
        converted
    }

    pub(super) fn table<'a, 'i>(
        &mut self,
        table: Option<&'a DeTable<'i>>,
        key: &str,
    ) -> Option<&'a DeTable<'i>> {
        self.get(table, key, "a table", DeValue::as_table)
    }

    pub(super) fn string(&mut self, table: Option<&DeTable<'_>>, key: &str) -> Option<String> {
        self.get(table, key, "a string", |value| value.as_str().map(str::to_owned))
    }

    pub(super) fn strings(&mut self, table: Option<&DeTable<'_>>, key: &str) -> Vec<(String, TextRange)> {
        let item = |item: &Value<'_>| Some((item.get_ref().as_str()?.to_owned(), text_range(item.span())));
        self.get(table, key, "an array of strings", |value| value.as_array()?.iter().map(item).collect())
            .unwrap_or_default()
    }
}

/// Every string in nested tables, under its keys joined by dots.
fn flattened(table: Option<&DeTable<'_>>, prefix: &str) -> Names {
    let mut names = Names::default();
    let mut pending = Vec::from_iter(table.map(|table| (table, prefix.to_owned())));
    while let Some((table, prefix)) = pending.pop() {
        for (key, value) in table {
            match value.get_ref() {
                DeValue::String(path) => {
                    names.insert(format!("{prefix}{}", key.get_ref()), path.to_string());
                }
                DeValue::Table(inner) => pending.push((inner, format!("{prefix}{}.", key.get_ref()))),
                _ => {}
            }
        }
    }
    names
}
