//! Every place that names a symbol.

use hako_base::Text;
use hako_hir::{Db, File, Module, lookup};
use hako_project::Interrupted;
use hako_syntax::TextSize;
use rustc_hash::FxHashSet;

use crate::names::{Names, Occurrence, Symbol};
use crate::outline::Key;
use crate::{FileRange, Kind, Workspace, declarations};

/// A member's include its overrides, and its name on values whose box is not known. The workspace must be
/// compiled.
pub fn references(
    workspace: &Workspace,
    module: Module,
    offset: TextSize,
    with_declarations: bool,
) -> Result<Vec<FileRange>, Interrupted> {
    let db = workspace.db();
    let Some(Occurrence { symbol, .. }) = Occurrence::at(db, module, offset) else { return Ok(Vec::new()) };
    let target = Target::new(workspace, module, symbol);
    let mut found = Vec::new();
    for &module in &target.modules {
        let Some(names) = target.names_in(workspace, module, &[])? else { continue };
        let uses = names.occurrences.iter().filter(|it| with_declarations || !it.is_declaration());
        let uses = uses.filter(|it| {
            target.is(&it.symbol) || target.is(&it.symbol.through_alias()) || target.may_be(&it.symbol)
        });
        found.extend(uses.map(|it| FileRange { file: module.file(db), range: it.range }));
    }
    Ok(found)
}

/// What is searched for, and where.
pub(crate) struct Target {
    pub(crate) symbol: Symbol,
    /// One for each file that can name it.
    pub(crate) modules: Vec<Module>,
    /// For a member: the boxes that have it, or another version of it that one call could reach.
    pub(crate) family: FxHashSet<(File, Text)>,
}

impl Target {
    pub(crate) fn new(workspace: &Workspace, from: Module, symbol: Symbol) -> Target {
        let modules = match symbol {
            Symbol::Local(..) => vec![from],
            Symbol::Declared(file, _) | Symbol::Alias { file, .. } | Symbol::File(file) => {
                workspace.modules_around(file, from)
            }
            Symbol::Builtin(_) | Symbol::Dynamic { .. } => {
                workspace.modules_around(from.file(workspace.db()), from)
            }
        };
        let family = match &symbol {
            Symbol::Declared(file, key) => family(workspace.db(), &modules, *file, key),
            _ => FxHashSet::default(),
        };
        Target { symbol, modules, family }
    }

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

    /// `None` if the target is a member, and the text has neither its name nor any of `also`.
    pub(crate) fn names_in(
        &self,
        workspace: &Workspace,
        module: Module,
        also: &[&str],
    ) -> Result<Option<Names>, Interrupted> {
        let db = workspace.db();
        if db.is_interrupted() {
            return Err(Interrupted);
        }
        let text = module.file(db).contents(db).shown();
        let may_occur = self
            .member_name()
            .is_none_or(|name| text.contains(&**name) || also.iter().any(|it| text.contains(it)));
        Ok(may_occur.then(|| Names::of(db, module)))
    }
}

fn family(db: &dyn Db, modules: &[Module], file: File, key: &Key) -> FxHashSet<(File, Text)> {
    let Some(owner) = &key.owner else { return FxHashSet::default() };
    let has_member = |(file, owner): &(File, Text)| {
        declarations(db, *file).get(&Key::member(owner, &key.name, key.is_field)).is_some()
    };
    // For each box with ancestors: itself, and those of its lineage that declare the member.
    let mut groups: Vec<Vec<(File, Text)>> = Vec::new();
    for &module in modules {
        for declaration in declarations(db, module.file(db)).iter().filter(|it| it.kind == Kind::Box) {
            let lineage = lookup::lineage(db, module, &declaration.name);
            if lineage.len() > 1 {
                let boxes = lineage.iter().map(|(module, name)| (module.file(db), name.clone()));
                groups.push(boxes.clone().take(1).chain(boxes.filter(has_member)).collect());
            }
        }
    }
    let mut family = FxHashSet::from_iter([(file, owner.clone())]);
    loop {
        let joined: Vec<_> =
            groups.extract_if(.., |group| group[1..].iter().any(|it| family.contains(it))).collect();
        if joined.is_empty() {
            return family;
        }
        family.extend(joined.into_iter().flatten());
    }
}
