//! A box together with what it inherits.

use std::sync::Arc;

use hako_base::{BoxDecl, Field, InitStep, Property, PropertyKind, Text};
use hako_builtins as builtins;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::item_tree::{BoxItem, MemberKind};
use crate::limits::MAX_MEMBERS;
use crate::names::{DeclarationKind, find_path};
use crate::{Db, Module, NameInModule, find_function, outline};

pub(crate) type BoxName = (Module, Text);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct BoxInfo {
    /// The box and its ancestors, in look-up order.
    pub(crate) lineage: Vec<BoxName>,
    pub(crate) is_own_ancestor: bool,
    /// Without the fields that only an assignment brings about, so it depends on no body.
    pub(crate) decl: BoxDecl,
}

fn box_item<'db>(db: &'db dyn Db, (module, name): &BoxName) -> Option<&'db BoxItem> {
    outline(db, module.file(db)).box_named(name)
}

/// Those that exist; `check` reports the others.
pub(crate) fn parents(db: &dyn Db, child: &BoxName) -> Vec<BoxName> {
    let paths = box_item(db, child).into_iter().flat_map(|item| &item.parents);
    let boxes = paths
        .filter_map(|path| find_path(db, child.0, path))
        .filter(|found| found.kind == DeclarationKind::Box);
    boxes.map(|found| (found.module, found.name.clone())).collect()
}

/// A depth-first walk that meets each ancestor once.
struct Ancestry {
    lineage: Vec<BoxName>,
    ancestors_first: Vec<BoxName>,
    is_own_ancestor: bool,
}

fn ancestry(db: &dyn Db, root: BoxName) -> Ancestry {
    let mut found =
        Ancestry { lineage: vec![root.clone()], ancestors_first: Vec::new(), is_own_ancestor: false };
    let mut seen = FxHashSet::from_iter([root.clone()]);
    let mut path = vec![(parents(db, &root).into_iter(), root)];
    while let Some((remaining, _)) = path.last_mut() {
        match remaining.next() {
            None => found.ancestors_first.extend(path.pop().map(|(_, name)| name)),
            Some(parent) if seen.insert(parent.clone()) => {
                found.lineage.push(parent.clone());
                path.push((parents(db, &parent).into_iter(), parent));
            }
            Some(parent) => found.is_own_ancestor |= parent == found.lineage[0],
        }
    }
    found
}

#[salsa::tracked]
pub(crate) fn box_info<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> BoxInfo {
    crate::trace_query!("box_info", db, key);
    let Ancestry { lineage, ancestors_first, is_own_ancestor } =
        ancestry(db, (key.module(db), key.name(db).clone()));
    let with_items = |names: &[BoxName]| -> Vec<_> {
        names.iter().filter_map(|name| Some((name.clone(), box_item(db, name)?))).collect()
    };
    let nearest_first = with_items(&lineage);

    let mut decl = BoxDecl { name: key.name(db).clone(), ..BoxDecl::default() };
    for ((module, owner), item) in &nearest_first {
        decl.type_names.push(owner.clone());
        for path in &item.interfaces {
            let interface =
                find_path(db, *module, path).filter(|found| found.kind == DeclarationKind::Interface);
            decl.type_names.extend(interface.map(|found| &found.name).or(path.last()).cloned());
        }
        decl.methods.extend(item.methods.iter().map(|method| module.function_ref(db, method.key(owner))));
    }
    // The sort is stable, so the nearest of equal methods comes first and stays.
    decl.methods.sort_by(|a, b| (&a.key.name, a.key.arity).cmp(&(&b.key.name, b.key.arity)));
    decl.methods.dedup_by(|a, b| (&a.key.name, a.key.arity) == (&b.key.name, b.key.arity));
    add_members(db, &mut decl, &nearest_first, &with_items(&ancestors_first));
    BoxInfo { lineage, is_own_ancestor, decl }
}

fn add_members(
    db: &dyn Db,
    decl: &mut BoxDecl,
    nearest_first: &[(BoxName, &BoxItem)],
    ancestors_first: &[(BoxName, &BoxItem)],
) {
    let Some(((own_module, _), own)) = nearest_first.first() else { return };
    // Of several members with one name, the nearest box's last one decides what the name is.
    let deciding: FxHashMap<_, _> =
        nearest_first.iter().rev().flat_map(|(_, item)| &item.members).map(|it| (&it.name, it)).collect();
    let layout = ancestors_first
        .iter()
        .flat_map(|((module, _), item)| item.members.iter().map(|member| (*module, member)));

    let mut birth_once = Vec::new();
    // From the back, so that a field declared twice has the later place.
    let mut placed = FxHashSet::default();
    for (module, member) in layout.clone().rev() {
        let name = member.name.clone();
        match &deciding[&member.name].kind {
            &MemberKind::Field { is_weak, .. } if placed.insert(&member.name) => {
                decl.fields.push(Field { name, is_weak, is_declared: true })
            }
            MemberKind::Property(kind, key) if std::ptr::eq(member, deciding[&member.name]) => {
                birth_once.extend((*kind == PropertyKind::BirthOnce).then(|| InitStep::Read(name.clone())));
                decl.properties.push(Property {
                    name,
                    kind: *kind,
                    function: module.function_ref(db, key.clone()),
                });
            }
            _ => {}
        }
    }
    decl.fields.reverse();
    decl.properties.reverse();
    birth_once.reverse();

    let initialisers = |for_shared: bool| {
        layout.clone().filter_map(move |(module, member)| match &member.kind {
            MemberKind::Field { is_static, initialiser: Some(key), .. }
                if own.is_static || *is_static == for_shared =>
            {
                Some(InitStep::Call(module.function_ref(db, key.clone())))
            }
            _ => None,
        })
    };
    let static_blocks =
        own.static_blocks.iter().map(|key| InitStep::Call(own_module.function_ref(db, key.clone())));
    let shared_reads = birth_once.iter().filter(|_| own.is_static).cloned();
    decl.shared_init = initialisers(true).chain(shared_reads).chain(static_blocks).collect();
    decl.instance_init = initialisers(false).chain(birth_once).collect();
}

/// What a back end gets. Programs often leave fields undeclared, so those that the box's own code assigns
/// get a slot too.
#[salsa::tracked]
pub fn box_decl<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Arc<BoxDecl> {
    let info = box_info(db, key);
    let mut decl = info.decl.clone();
    let mut taken: FxHashSet<&Text> = info.decl.member_names().collect();
    let mut undeclared = Vec::new();
    for name in info.lineage.iter().rev() {
        let mut assigned = Vec::new();
        for method in box_item(db, name).into_iter().flat_map(|item| &item.methods) {
            let fields = find_function(db, name.0, &method.key(&name.1))
                .into_iter()
                .flat_map(|function| function.body(db).own_fields_assigned());
            assigned.extend(fields.filter(|field| taken.insert(field)));
        }
        // Sorted, so that moving a method changes no declaration.
        assigned.sort();
        undeclared.append(&mut assigned);
    }
    let is_method = |name: &Text| builtins::instance_has_method(&info.decl, name);
    // A field without a slot still works, only more slowly.
    let room = MAX_MEMBERS.saturating_sub(decl.fields.len() + decl.properties.len());
    let slots = undeclared.into_iter().filter(|name| !is_method(name)).take(room);
    decl.fields.extend(slots.map(|name| Field { name: name.clone(), is_weak: false, is_declared: false }));
    Arc::new(decl)
}
