//! The declarations and uses of a field or method that belong together: its *family*.
//!
//! A member is found by its name when the program runs. So if one use can find the `area` of either of two boxes,
//! neither can be renamed without the other, whether or not they have a common parent. Three things tie members
//! together:
//!
//! - a box and its ancestors, since a call can reach the version of any of them;
//! - a box and the interfaces that it implements;
//! - a use, and every box or record that its receiver can be.
//!
//! A family is all that these ties lead to from one member or use.

mod runs;

use hako_base::{ItemRef, Text};
use hako_builtins::{self as builtins, Owner};
use hako_check::InferredType;
use hako_hir::{Db, File, Module, lookup};
use hako_project::Interrupted;
use rustc_hash::{FxHashMap, FxHashSet};

use self::runs::Runs;
pub(crate) use self::runs::starts_of;
use crate::names::{MemberUse, Occurrence, Spelling, Symbol};
use crate::outline::Key;
use crate::receiver::{declared_member, declaring_item, item_ref, lineage};
use crate::{Analysis, Declaration, Kind, Workspace, declarations};

/// A member of one box, interface or record. It need not be declared, since any box can be given a field.
pub(crate) type Member = (File, Key);

/// How a use's receiver is found out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// From the types of its file. That is quick, but trusts annotations and the calls that the file shows. A use of
    /// which they say nothing is taken into the family, and ties nothing.
    File,
    /// Also from solving each whole program and test, which leaves out nothing that can happen in a run. A use of
    /// which neither says anything ties all members of its name.
    Runs,
}

pub(crate) struct Family {
    /// The modules that can name its members.
    pub(crate) modules: Vec<Module>,
    pub(crate) members: FxHashSet<Member>,
    pub(crate) uses: Vec<Use>,
}

pub(crate) struct Use {
    pub(crate) module: Module,
    pub(crate) written: MemberUse,
    pub(crate) receivers: Receivers,
}

/// What the receiver of a use can be.
#[derive(Default)]
pub(crate) struct Receivers {
    /// Boxes, interfaces and records.
    pub(crate) items: FxHashSet<ItemRef>,
    pub(crate) builtins: Vec<Owner>,
    /// Whether it can also be boxes and records that are not listed.
    pub(crate) is_any_item: bool,
}

impl Receivers {
    pub(crate) fn is_unknown(&self) -> bool {
        self.items.is_empty() && self.builtins.iter().all(|&owner| owner == Owner::Null) && !self.is_any_item
    }
}

impl Use {
    pub(crate) fn is_written(&self) -> bool {
        self.written.spelling != Spelling::Implied
    }

    /// For a call: the receivers that have no method of its name with room for its arguments.
    fn items_without_method<'a>(&'a self, db: &'a dyn Db) -> impl Iterator<Item = &'a ItemRef> {
        self.receivers.items.iter().filter(move |item| {
            let declared =
                lookup::declared_box(db, self.module.sibling(db, File::at(db, &item.file)), &item.name);
            self.written.arguments.is_some_and(|count| declared.method(&self.written.name, count).is_none())
        })
    }

    /// Whether it is a call that passes over a box's own members, to a built-in method of every instance.
    pub(crate) fn finds_method_of_every_instance(&self, db: &dyn Db) -> bool {
        let builtin = self
            .written
            .arguments
            .and_then(|count| builtins::builtin_method(Owner::Instance, &self.written.name, count));
        builtin.is_some() && self.items_without_method(db).next().is_some()
    }

    /// A built-in type whose own method, field or key the use may find.
    pub(crate) fn builtin_rival(&self) -> Option<Owner> {
        let (name, is_called) = (&self.written.name, self.written.is_called());
        // Maps and errors are the built-in values with fields. Any method can be read as a closure.
        let answers = |&owner: &Owner| {
            owner == Owner::Map || (owner == Owner::Error && !is_called) || builtins::has_method(owner, name)
        };
        self.receivers.builtins.iter().copied().find(answers)
    }
}

impl Family {
    /// The family of the member that `start` names in `from`. The workspace must be compiled.
    pub(crate) fn of(
        workspace: &Workspace,
        from: Module,
        start: &Occurrence,
        name: &str,
        evidence: Evidence,
    ) -> Result<Family, Interrupted> {
        let mut modules = workspace.modules_around(from, [from.file(workspace.db())]);
        loop {
            let search = Search::new(workspace.analysis(), modules, name, evidence)?;
            let family = search.family(from, start);
            // A member's file may be part of further programs, whose uses count too.
            let files = family.modules.iter().filter(|module| module.root(workspace.db()) == **module);
            let entry_files = files.map(|program| program.file(workspace.db()));
            modules = workspace
                .modules_around(from, entry_files.chain(family.members.iter().map(|&(file, _)| file)));
            if modules.len() <= family.modules.len() {
                return Ok(family);
            }
        }
    }

    /// The uses of another name in the same modules.
    pub(crate) fn uses_of(&self, analysis: Analysis<'_>, name: &str) -> Result<Vec<Use>, Interrupted> {
        Ok(Search::new(analysis, self.modules.clone(), name, Evidence::Runs)?.uses)
    }

    /// The declarations of its members, in no order.
    pub(crate) fn declarations<'db>(
        &self,
        db: &'db dyn Db,
    ) -> impl Iterator<Item = (File, &'db Declaration)> {
        self.members.iter().flat_map(move |(file, key)| {
            let written = declarations(db, *file).versions(key).filter(|version| !version.is_implicit);
            written.map(|version| (*file, version))
        })
    }

    /// The boxes, interfaces and records that have one of its members, themselves or from an ancestor.
    pub(crate) fn holders(&self, db: &dyn Db) -> Vec<(Module, ItemRef)> {
        let owners: FxHashSet<_> =
            self.members.iter().map(|(file, key)| (*file, key.owner.as_ref())).collect();
        let mut items = items_of(db, &self.modules);
        items.retain(|(module, item)| {
            lineage(db, *module, item)
                .iter()
                .any(|(module, name)| owners.contains(&(module.file(db), Some(name))))
        });
        items
    }
}

/// The boxes, interfaces and records of these modules.
fn items_of(db: &dyn Db, modules: &[Module]) -> Vec<(Module, ItemRef)> {
    let items = modules.iter().flat_map(|&module| {
        let declared = declarations(db, module.file(db)).iter();
        let with_members =
            declared.filter(|item| matches!(item.kind, Kind::Box | Kind::Interface | Kind::Record));
        with_members.map(move |item| (module, item_ref(db, module.file(db), &item.name)))
    });
    items.collect()
}

/// All that some modules do with one name.
struct Search<'a> {
    db: &'a dyn Db,
    modules: Vec<Module>,
    name: &'a str,
    evidence: Evidence,
    items: Vec<(Module, ItemRef)>,
    /// The boxes that descend from each box, or implement each interface.
    heirs: FxHashMap<ItemRef, Vec<ItemRef>>,
    /// The versions of the member that each box inherits or implements.
    inherited: Vec<Vec<Member>>,
    uses: Vec<Use>,
}

impl<'a> Search<'a> {
    fn new(
        analysis: Analysis<'a>,
        modules: Vec<Module>,
        name: &'a str,
        evidence: Evidence,
    ) -> Result<Self, Interrupted> {
        let db = analysis.db;
        let items = items_of(db, &modules);
        let (heirs, inherited, uses) = Default::default();
        let mut search = Search { db, modules, name, evidence, items, heirs, inherited, uses };
        search.add_inheritance();

        let implying: &[&str] = match name {
            "get" | "set" | "length" => &["[", "for", "loop"],
            "isOk" | "getValue" => &["?"],
            _ => &[],
        };
        let mut runs = Runs::new(db);
        for &module in &search.modules {
            let Some(names) = analysis.names_if_mentioned(module, &[implying, &[name]].concat())? else {
                continue;
            };
            for written in names.member_uses.into_iter().filter(|written| written.name == name) {
                let mut receivers = search.receivers_of(&written.receiver);
                if let (Some((function, expr)), Evidence::Runs) = (&written.site, evidence) {
                    runs.add_receivers(&mut receivers, module, function, *expr, name)?;
                }
                search.uses.push(Use { module, written, receivers });
            }
        }
        Ok(search)
    }

    fn add_inheritance(&mut self) {
        let db = self.db;
        let is_listed = |item: &ItemRef, is_field| {
            let (file, key) = (File::at(db, &item.file), Key::member(&item.name, self.name, is_field));
            declarations(db, file).get(&key).is_some().then_some((file, key))
        };
        let is_interface = |item: &ItemRef| {
            Symbol::Declared(File::at(db, &item.file), Key::item(item.name.clone())).kind(db)
                == Some(Kind::Interface)
        };
        let interfaces = self
            .items
            .iter()
            .map(|(_, item)| item)
            .filter(|item| is_listed(item, false).is_some() && is_interface(item));
        let interfaces: FxHashSet<&ItemRef> = interfaces.collect();

        for (module, item) in &self.items {
            let ancestors = lineage(db, *module, item).iter().skip(1);
            let mut sources: Vec<_> =
                ancestors.map(|(module, name)| item_ref(db, module.file(db), name)).collect();
            if !interfaces.is_empty() {
                let type_names: &[Text] = &lookup::declared_box(db, *module, &item.name).type_names;
                sources.extend(
                    interfaces
                        .iter()
                        .filter(|known| type_names.contains(&known.name))
                        .map(|&known| known.clone()),
                );
            }
            if sources.is_empty() {
                continue;
            }
            for is_field in [false, true] {
                let versions = sources.iter().chain([item]).filter_map(|source| is_listed(source, is_field));
                self.inherited.push(versions.collect());
            }
            for source in sources {
                self.heirs.entry(source).or_default().push(item.clone());
            }
        }
    }

    fn receivers_of(&self, inferred: &InferredType) -> Receivers {
        let mut receivers = Receivers::default();
        for alternative in &inferred.alternatives {
            match declaring_item(self.db, alternative) {
                Some(item) => {
                    receivers.items.extend(self.heirs.get(item).into_iter().flatten().chain([item]).cloned())
                }
                None => receivers.builtins.push(alternative.owner()),
            }
        }
        receivers
    }

    /// The members that a use can find.
    fn found_by(&self, used: &Use) -> Vec<Member> {
        let (db, Use { module, written, receivers }) = (self.db, used);
        let declared = |item: &ItemRef| declared_member(db, *module, item, self.name, written.is_called());
        let declared_or_given = |item: &ItemRef| {
            declared(item)
                .unwrap_or_else(|| (File::at(db, &item.file), Key::member(&item.name, self.name, true)))
        };
        let all_items = self.items.iter().map(|(_, item)| item);
        let mut found: Vec<Member> = receivers.items.iter().map(declared_or_given).collect();
        if receivers.is_any_item && !written.is_called() {
            found.extend(all_items.map(declared_or_given));
        } else if receivers.is_any_item || receivers.is_unknown() {
            found.extend(all_items.filter_map(declared));
        }
        // A call that no method takes goes on to a closure in the field of that name.
        let passed_over = used.items_without_method(db);
        found.extend(passed_over.filter_map(|item| declared_member(db, *module, item, self.name, false)));
        found
    }

    fn family(mut self, from: Module, start: &Occurrence) -> Family {
        let db = self.db;
        // All uses on unknown values find the same, which takes a look at every box.
        let mut by_any = FxHashMap::default();
        let mut ties = std::mem::take(&mut self.inherited);
        let mut add_tie = |members| {
            ties.push(members);
            ties.len() - 1
        };
        let tie_of_use: Vec<usize> = (self.uses.iter())
            .map(|used| match used.receivers.is_unknown() {
                true => {
                    *by_any.entry(used.written.is_called()).or_insert_with(|| add_tie(self.found_by(used)))
                }
                false => add_tie(self.found_by(used)),
            })
            .collect();
        let is_binding =
            |tie: usize| self.evidence == Evidence::Runs || !by_any.values().any(|&loose| loose == tie);

        let mut pending: Vec<Member> = Vec::new();
        for (used, &tie) in self.uses.iter().zip(&tie_of_use) {
            let is_start = used.module.file(db) == from.file(db) && used.written.range == start.range;
            if is_start && !start.is_declaration() {
                pending.extend_from_slice(&ties[tie]);
            }
        }
        if let Symbol::Declared(file, key) = &start.symbol {
            pending.push((*file, key.clone()));
        }
        let binding = ties.iter().enumerate().filter(|&(tie, _)| is_binding(tie));
        let members = reached(pending, binding.map(|(_, members)| &members[..]));

        let is_in_family: Vec<bool> =
            ties.iter().map(|tie| tie.iter().any(|member| members.contains(member))).collect();
        let uses = self.uses.into_iter().zip(tie_of_use).filter(|&(_, tie)| is_in_family[tie]);
        Family { modules: self.modules, members, uses: uses.map(|(used, _)| used).collect() }
    }
}

/// The `pending` members, and all that the ties lead to from them.
fn reached<'t>(mut pending: Vec<Member>, ties: impl Iterator<Item = &'t [Member]>) -> FxHashSet<Member> {
    let mut ties: Vec<&[Member]> = ties.collect();
    let mut ties_of: FxHashMap<&Member, Vec<usize>> = FxHashMap::default();
    for (index, &tie) in ties.iter().enumerate() {
        tie.iter().for_each(|member| ties_of.entry(member).or_default().push(index));
    }
    let mut members = FxHashSet::default();
    while let Some(member) = pending.pop() {
        if members.insert(member.clone()) {
            for &index in ties_of.get(&member).into_iter().flatten() {
                pending.extend_from_slice(std::mem::take(&mut ties[index]));
            }
        }
    }
    members
}
