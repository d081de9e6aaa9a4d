//! The plugins that the manifests name. Nothing here looks at a library itself.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_base::{PluginBox, PluginLibrary, PluginMethod, WireType};
use toml::de::{DeTable, DeValue};

use super::manifest::Reader;
use super::manifests;
use crate::{Db, File, Module, NameInModule};

/// A library as one manifest writes it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct WrittenLibrary {
    /// The name for `using`, if it is written as a package.
    pub(super) package: Option<String>,
    paths: Vec<PathBuf>,
    boxes: Vec<PluginBox>,
}

impl WrittenLibrary {
    pub(super) fn located_in(&self, directory: &Path) -> PluginLibrary {
        PluginLibrary { directory: directory.into(), paths: self.paths.clone(), boxes: self.boxes.clone() }
    }
}

/// Those of the nearest manifest come first.
pub fn plugins(db: &dyn Db, program: Module) -> &Arc<[PluginLibrary]> {
    plugins_of(db, program.entry(db))
}

#[salsa::tracked]
fn plugins_of(db: &dyn Db, entry: File) -> Arc<[PluginLibrary]> {
    manifests(db, entry).plugins().collect()
}

#[salsa::tracked(returns(copy))]
pub fn is_plugin_box<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> bool {
    let mut boxes = plugins(db, key.module(db)).iter().flat_map(|library| &library.boxes);
    boxes.any(|declared| declared.name == *key.name(db))
}

impl Reader {
    /// `[libraries]`, and the packages of `[using]` whose kind is `dylib`.
    pub(super) fn plugins(&mut self, root: &DeTable<'_>, using: Option<&DeTable<'_>>) -> Vec<WrittenLibrary> {
        let plugin_paths = self.table(Some(root), "plugin_paths");
        let search_paths = self.strings(plugin_paths, "search_paths");
        let paths = |written: &str| {
            let file_name = Path::new(written).file_name().unwrap_or(OsStr::new(""));
            let searched = search_paths.iter().map(|(directory, _)| Path::new(directory).join(file_name));
            [written.into()].into_iter().chain(searched).collect()
        };

        let mut found = Vec::new();
        let libraries = self.table(Some(root), "libraries");
        for (name, library) in tables_in(libraries) {
            let path = self.string(library, "path").unwrap_or_else(|| name.to_owned());
            let names = self.strings(library, "boxes");
            let boxes = names.iter().map(|(name, _)| {
                let table = self.table(library, name);
                self.plugin_box(name, table)
            });
            found.push(WrittenLibrary { package: None, boxes: boxes.collect(), paths: paths(&path) });
        }
        for (name, package) in tables_in(using).filter(|(_, package)| package.is_some_and(is_library)) {
            let Some(path) = self.string(package, "path") else { continue };
            let boxes = self.string(package, "bid").map(|name| self.plugin_box(&name, package));
            found.push(WrittenLibrary {
                package: Some(name.to_owned()),
                paths: paths(&path),
                boxes: Vec::from_iter(boxes),
            });
        }
        found
    }

    fn plugin_box(&mut self, name: &str, table: Option<&DeTable<'_>>) -> PluginBox {
        let (type_id, is_singleton) = (self.id(table, "type_id"), self.flag(table, "singleton"));
        let written = self.table(table, "methods");
        let methods = tables_in(written).map(|(name, method)| {
            let arguments = self.get(method, "args", "an array", DeValue::as_array);
            PluginMethod {
                name: name.into(),
                id: self.id(method, "method_id"),
                returns_result: self.flag(method, "returns_result"),
                arguments: arguments
                    .into_iter()
                    .flatten()
                    .map(|argument| wire_type(argument.get_ref()))
                    .collect(),
            }
        });
        PluginBox { name: name.into(), type_id, is_singleton, methods: methods.collect() }
    }

    fn id(&mut self, table: Option<&DeTable<'_>>, key: &str) -> Option<u32> {
        self.get(table, key, "a number from 0 to 4294967295", |value| {
            let number = value.as_integer()?;
            u32::from_str_radix(number.as_str(), number.radix()).ok()
        })
    }

    fn flag(&mut self, table: Option<&DeTable<'_>>, key: &str) -> bool {
        self.get(table, key, "true or false", DeValue::as_bool) == Some(true)
    }
}

/// The tables within a table, with their names. Upstream's own manifest has stray entries between them.
fn tables_in<'a, 'i>(
    table: Option<&'a DeTable<'i>>,
) -> impl Iterator<Item = (&'a str, Option<&'a DeTable<'i>>)> {
    let entries = table
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.get_ref().as_ref(), value.get_ref().as_table()));
    entries.filter(|(_, table)| table.is_some())
}

pub(super) fn is_library(package: &DeTable<'_>) -> bool {
    package.get("kind").and_then(|kind| kind.get_ref().as_str()) == Some("dylib")
}

/// From `"i32"` or `{ type = "i32" }`. Upstream's manifests also list names here, which say nothing of a type.
fn wire_type(argument: &DeValue<'_>) -> Option<WireType> {
    let name = argument.get("type").map_or(argument, |name| name.get_ref());
    WireType::named(name.as_str()?)
}
