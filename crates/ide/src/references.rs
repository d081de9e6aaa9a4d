//! Every place that names a symbol.

use hako_base::Text;
use hako_hir::{Db, File, Module, lookup};
use hako_project::Interrupted;
use hako_syntax::TextSize;
use rustc_hash::FxHashSet;

use crate::names::{Occurrence, Symbol};
use crate::outline::Key;
use crate::{FileRange, Kind, Workspace, declarations};

/// The references of a member include its overrides, and each use of its name on a value whose box is not known.
/// The workspace must be compiled.
pub fn references(
    workspace: &Workspace,
    module: Module,
    offset: TextSize,
    with_declarations: bool,
) -> Result<Vec<FileRange>, Interrupted> {
    let db = workspace.db();
    let Some(Occurrence { symbol, .. }) = Occurrence::at(db, module, offset) else { return Ok(Vec::new()) };
    let target = Target::new(workspace, module, symbol);
    // Only a member is sure to be spelt out where it is used. Anything else may go by an alias.
    let spelling = target.member_name().map_or("", Text::as_str);
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for &module in &target.modules {
        let Some(names) = workspace.names_if_mentioned(module, &[spelling])? else { continue };
        for occurrence in names.occurrences {
            let symbol = &occurrence.symbol;
            let means_target =
                target.is(symbol) || target.is(&symbol.through_alias()) || target.may_be(symbol);
            let place = FileRange { file: module.file(db), range: occurrence.range };
            if means_target && (with_declarations || !occurrence.is_declaration()) && seen.insert(place) {
                found.push(place);
            }
        }
    }
    Ok(found)
}

/// What is searched for, and where.
pub(crate) struct Target {
    pub(crate) symbol: Symbol,
    /// The modules that can name it.
    pub(crate) modules: Vec<Module>,
    /// For a member: the boxes that have it, or another version of it that one call could reach.
    pub(crate) family: FxHashSet<(File, Text)>,
}

impl Target {
    pub(crate) fn new(workspace: &Workspace, from: Module, symbol: Symbol) -> Target {
        let modules = match symbol {
            Symbol::Local(..) => vec![from],
            Symbol::Declared(file, _) | Symbol::Alias { file, .. } | Symbol::File(file) => {
                workspace.modules_around(from, [file])
            }
            Symbol::Builtin(_) | Symbol::Dynamic { .. } => {
                workspace.modules_around(from, [from.file(workspace.db())])
            }
        };
        let family = match &symbol {
            Symbol::Declared(file, key) => family(workspace.db(), &modules, *file, key),
            _ => FxHashSet::default(),
        };
        Target { symbol, modules, family }
    }

    /// Whether `symbol` is the target, or a version of it in the same family.
    pub(crate) fn is(&self, symbol: &Symbol) -> bool {
        match (&self.symbol, symbol) {
            (
                Symbol::Declared(_, own),
                Symbol::Declared(file, Key { owner: Some(owner), name, is_field }),
            ) => {
                (&own.name, own.is_field) == (name, *is_field)
                    && self.family.contains(&(*file, owner.clone()))
            }
            (own, other) => own == other,
        }
    }

    /// Whether a run could find the target where the text does not say what is meant.
    pub(crate) fn may_be(&self, symbol: &Symbol) -> bool {
        matches!((self.member_name(), symbol), (Some(own), Symbol::Dynamic { name, .. }) if own == name)
    }

    fn member_name(&self) -> Option<&Text> {
        match &self.symbol {
            Symbol::Declared(_, Key { owner: Some(_), name, .. }) | Symbol::Dynamic { name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }
}

/// The boxes whose member `key` has to keep the same name as that of the box that declares it.
///
/// A call on a box can reach the version of any of its ancestors, so all versions in one box's lineage belong
/// together. Lineages that share a version then belong together too.
fn family(db: &dyn Db, modules: &[Module], file: File, key: &Key) -> FxHashSet<(File, Text)> {
    let Some(owner) = &key.owner else { return FxHashSet::default() };
    let has_member = |(file, owner): &(File, Text)| {
        declarations(db, *file).get(&Key::member(owner, &key.name, key.is_field)).is_some()
    };
    let mut lineages = Vec::new();
    for &module in modules {
        let declared = declarations(db, module.file(db)).iter();
        for heir in declared.filter(|declaration| declaration.kind == Kind::Box) {
            let boxes = lookup::lineage(db, module, &heir.name);
            if boxes.len() > 1 {
                let boxes = boxes.iter().map(|(module, name)| (module.file(db), name.clone()));
                let versions = boxes.filter(has_member).collect();
                lineages.push(Lineage { heir: (module.file(db), heir.name.clone()), versions });
            }
        }
    }
    let mut family = FxHashSet::from_iter([(file, owner.clone())]);
    loop {
        let shares_version =
            |lineage: &mut Lineage| lineage.versions.iter().any(|owner| family.contains(owner));
        let joining: Vec<Lineage> = lineages.extract_if(.., shares_version).collect();
        if joining.is_empty() {
            return family;
        }
        for Lineage { heir, versions } in joining {
            family.insert(heir);
            family.extend(versions);
        }
    }
}

/// A box with ancestors.
struct Lineage {
    heir: (File, Text),
    /// Those among it and its ancestors that declare the member.
    versions: Vec<(File, Text)>,
}
