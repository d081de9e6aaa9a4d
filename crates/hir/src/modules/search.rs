//! Finds the file that a `using` means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_base::PluginLibrary;

use super::manifest::{Tables, manifest_tables};
use crate::{Db, Diagnostic, File, Module, PathKind, Probe};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Manifests {
    /// Nearest first.
    list: Vec<Manifest>,
    /// All that is wrong, missing members included.
    pub(crate) diagnostics: Vec<(File, Diagnostic)>,
}

#[derive(Debug, PartialEq, Eq)]
struct Manifest {
    file: File,
    directory: PathBuf,
    tables: Arc<Tables>,
    members: Vec<Manifest>,
}

/// The manifests that apply to a program: those in the entry file's directory and its ancestors, and then the
/// one in the working directory.
#[salsa::tracked]
pub(crate) fn manifests(db: &dyn Db, entry: File) -> Manifests {
    let mut directories: Vec<_> = entry.path(db).ancestors().skip(1).collect();
    let working_directory = db.sources().file_system().working_directory();
    if !directories.contains(&working_directory) {
        directories.push(working_directory);
    }
    let mut found = Manifests::default();
    for directory in directories {
        if let Some(file) =
            ["hako.toml", "nyash.toml"].iter().find_map(|name| Probe::file_at(db, &directory.join(name)))
        {
            let mut manifest = found.read(db, directory, file);
            manifest.members = found.members(db, &manifest);
            found.list.push(manifest);
        }
    }
    found
}

impl Manifests {
    fn read(&mut self, db: &dyn Db, directory: &Path, file: File) -> Manifest {
        let tables = manifest_tables(db, file).clone();
        let manifest = Manifest { file, directory: directory.to_owned(), tables, members: Vec::new() };
        self.diagnostics.extend(manifest.flaws());
        manifest
    }

    fn members(&mut self, db: &dyn Db, workspace: &Manifest) -> Vec<Manifest> {
        let mut members = Vec::new();
        for (written, range) in &workspace.tables.members {
            let path = workspace.directory.join(written);
            let Some(file) = Probe::file_at(db, &path) else {
                let error =
                    Diagnostic::error(*range, format!("cannot find the workspace member `{written}`"));
                self.diagnostics.push((
                    workspace.file,
                    error.hint("a member is the path of a manifest, relative to this one"),
                ));
                continue;
            };
            let member = self.read(db, path.parent().unwrap_or(&path), file);
            if member.tables.exports.is_none() && member.tables.diagnostics.is_empty() {
                let error =
                    Diagnostic::error(*range, format!("the workspace member `{written}` has no name"));
                self.diagnostics
                    .push((workspace.file, error.hint("give it a `[module]` table with `name = \"…\"`")));
            }
            members.push(member);
        }
        members
    }

    /// Every module name and alias that is spelled out, for suggestions.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let tables = self.with_members().map(|manifest| &manifest.tables);
        let names =
            tables.flat_map(|tables| [&tables.modules, &tables.aliases].into_iter().chain(&tables.exports));
        names.flat_map(|names| names.keys().map(String::as_str))
    }

    fn with_members(&self) -> impl Iterator<Item = &Manifest> {
        self.list.iter().flat_map(|manifest| [manifest].into_iter().chain(&manifest.members))
    }

    /// Only what is wrong with the text of a manifest, which may have cost it a plugin.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = (File, Diagnostic)> {
        self.with_members().flat_map(Manifest::flaws)
    }

    pub(super) fn plugins(&self) -> impl Iterator<Item = PluginLibrary> {
        self.with_members().flat_map(|manifest| {
            manifest.tables.plugins.iter().map(|library| library.located_in(&manifest.directory))
        })
    }

    /// Whether a `using` names a plugin, and so no file.
    pub(crate) fn is_plugin_package(&self, target: &str) -> bool {
        let target = self.through_aliases(target);
        let mut libraries = self.list.iter().flat_map(|manifest| &manifest.tables.plugins);
        libraries.any(|library| library.package.as_deref() == Some(target))
    }

    /// The directory of the nearest manifest above the file, or else the file's own.
    pub(super) fn project_of<'a>(&'a self, entry: &'a Path) -> &'a Path {
        let nearest = self.list.first().map(|manifest| &*manifest.directory);
        nearest.filter(|directory| entry.starts_with(directory)).or(entry.parent()).unwrap_or(entry)
    }

    /// Follows the manifests' aliases until a name has none, or comes round again.
    fn through_aliases<'a>(&'a self, mut target: &'a str) -> &'a str {
        let mut seen = Vec::new();
        while !seen.contains(&target) {
            seen.push(target);
            target = self.list.iter().find_map(|manifest| manifest.alias(target)).unwrap_or(target);
        }
        target
    }
}

impl Manifest {
    fn flaws(&self) -> impl Iterator<Item = (File, Diagnostic)> {
        self.tables.diagnostics.iter().map(|diagnostic| (self.file, diagnostic.clone()))
    }

    fn alias(&self, name: &str) -> Option<&str> {
        let mut tables = [self].into_iter().chain(self.members.iter().rev());
        tables.find_map(|manifest| manifest.tables.aliases.get(name)).map(String::as_str)
    }

    fn find(&self, db: &dyn Db, target: &str) -> Option<File> {
        let file = |path: Option<PathBuf>| Probe::file_at(db, &path?);
        let export =
            |member: &Manifest| Some(member.directory.join(member.tables.exports.as_ref()?.get(target)?));
        file(self.tables.modules.get(target).map(|path| self.directory.join(path)))
            .or_else(|| file(self.members.iter().find_map(export)))
            .or_else(|| file(self.under_root(target)))
            .or_else(|| file(self.package(db, target)))
    }

    /// The path that `[module_roots]` gives, by the longest prefix of `target` that is a root. With the root
    /// `a.b`, `a.b.c.d` is `c/d.hako` in its directory, and `a.b` itself is `b.hako` there.
    fn under_root(&self, target: &str) -> Option<PathBuf> {
        let dots_from_last = target.rmatch_indices('.').map(|(dot, _)| dot);
        let mut prefix_ends = [target.len()].into_iter().chain(dots_from_last);
        let (root, end) = prefix_ends.find_map(|end| Some((self.tables.roots.get(&target[..end])?, end)))?;
        let rest = if end < target.len() { &target[end + 1..] } else { target.rsplit('.').next()? };
        Some(self.directory.join(root).join(rest.replace('.', "/") + ".hako"))
    }

    fn package(&self, db: &dyn Db, target: &str) -> Option<PathBuf> {
        let package = self.tables.packages.get(target)?;
        let path = self.directory.join(&package.path);
        if *Probe::kind_at(db, &path) != PathKind::Directory {
            return Some(path);
        }
        let default_main = format!("{}.hako", path.file_name()?.to_string_lossy());
        Some(path.join(package.main.as_ref().unwrap_or(&default_main)))
    }
}

fn has_file_ending(target: &str) -> bool {
    target.ends_with(".hako") || target.ends_with(".nyash")
}

/// Whether a `using` names a file, as opposed to a module. If nothing is found, that is an error for a file,
/// and only a warning for a module.
pub(crate) fn is_path(target: &str) -> bool {
    target.contains('/') || has_file_ending(target)
}

/// Asks the manifests first. If none knows the target, it is tried as a relative path: from the importer's
/// directory and its ancestors, and then from each manifest's directory and `paths`.
pub(super) fn find(db: &dyn Db, importer: Module, target: &str) -> Option<File> {
    let manifests = manifests(db, importer.entry(db));
    let target = manifests.through_aliases(target);
    if let Some(file) = manifests.list.iter().find_map(|manifest| manifest.find(db, target)) {
        return Some(file);
    }

    let relative = if has_file_ending(target) {
        target.to_owned()
    } else if target.contains('/') {
        format!("{target}.hako")
    } else {
        target.replace('.', "/") + ".hako"
    };
    let near_importer =
        importer.file(db).path(db).ancestors().skip(1).map(|directory| directory.join(&relative));
    let near_manifests = manifests.list.iter().flat_map(|manifest| {
        let paths = manifest.tables.paths.iter().map(|path| manifest.directory.join(path));
        [manifest.directory.clone()].into_iter().chain(paths).map(|directory| directory.join(&relative))
    });
    near_importer.chain(near_manifests).find_map(|path| Probe::file_at(db, &path))
}
