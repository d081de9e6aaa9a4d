//! A box together with what it inherits.

use std::collections::BTreeSet;
use std::sync::Arc;

use hako_base::{BoxDecl, Field, FunctionRef, InitStep, Property, PropertyKind, Text};
use hako_builtins as builtins;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::item_tree::{BoxItem, MemberKind};
use crate::limits::MAX_MEMBERS;
use crate::names::{DeclarationKind, find_path};
use crate::{Db, Module, NameInModule, find_function, functions, outline};

pub(crate) type BoxName = (Module, Text);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct BoxInfo {
    /// The box and its ancestors, in look-up order.
    pub(crate) lineage: Vec<BoxName>,
    pub(crate) is_own_ancestor: bool,
    /// Only what is declared. [`box_decl`] adds the fields that methods assign without a declaration; leaving
    /// them out here means that this depends on no body.
    pub(crate) decl: BoxDecl,
}

fn box_item<'db>(db: &'db dyn Db, (module, name): &BoxName) -> Option<&'db BoxItem> {
    outline(db, module.file(db)).box_named(name)
}

/// The box's parents, leaving out names that are not boxes. `check` reports those.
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
            None => {
                let (_, finished) = path.pop().expect("the loop has just looked at it");
                found.ancestors_first.push(finished);
            }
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
            // An interface that is not declared anywhere still counts for `is`, under the name as written.
            if let Some(name) = interface.map(|found| &found.name).or(path.last()) {
                decl.type_names.push(name.clone());
            }
        }
        decl.methods.extend(item.methods.iter().map(|method| module.function_ref(db, method.key(owner))));
    }
    // The sort is stable, so the nearest of equal methods comes first and stays.
    decl.methods.sort_by(|left, right| signature(left).cmp(&signature(right)));
    decl.methods.dedup_by(|left, right| signature(left) == signature(right));
    add_members(db, &mut decl, &nearest_first, &with_items(&ancestors_first));
    BoxInfo { lineage, is_own_ancestor, decl }
}

fn signature(method: &FunctionRef) -> (&Text, u32) {
    (&method.key.name, method.key.arity)
}

/// Fills in the fields, the properties and the steps that initialise them. The two lists hold the same boxes:
/// in the order in which a name is looked up, and in the order in which fields are laid out and initialised.
fn add_members(
    db: &dyn Db,
    decl: &mut BoxDecl,
    nearest_first: &[(BoxName, &BoxItem)],
    ancestors_first: &[(BoxName, &BoxItem)],
) {
    let Some(((own_module, _), own)) = nearest_first.first() else { return };
    // A name may be declared several times. The last declaration in the nearest box decides whether it is a
    // field or a property, so that one is inserted last.
    let mut deciding = FxHashMap::default();
    for (_, item) in nearest_first.iter().rev() {
        for member in &item.members {
            deciding.insert(&member.name, member);
        }
    }
    let layout = ancestors_first
        .iter()
        .flat_map(|((module, _), item)| item.members.iter().map(|member| (*module, member)));

    let mut birth_once = Vec::new();
    // From the back, so that a field declared twice has the later place.
    let mut placed = FxHashSet::default();
    for (module, member) in layout.clone().rev() {
        let name = member.name.clone();
        match &deciding[&member.name].kind {
            &MemberKind::Field { is_weak, is_static, .. } if placed.insert(&member.name) => decl
                .fields
                .push(Field { name, is_weak, is_declared: true, is_static: is_static && !own.is_static }),
            MemberKind::Property(kind, key) if std::ptr::eq(member, deciding[&member.name]) => {
                if *kind == PropertyKind::BirthOnce {
                    birth_once.push(InitStep::Read(name.clone()));
                }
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

    // In an ordinary box, `static` fields are initialised on the shared instance, and the others on each new
    // one. In a static box, all are initialised on both.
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

/// By the name of a box, the sorted fields that the module's code assigns to instances which it has just made.
/// Other files are not searched, so that an edit there cannot change the box.
#[salsa::tracked]
fn fields_assigned_to_new(db: &dyn Db, module: Module) -> FxHashMap<Text, BTreeSet<Text>> {
    crate::trace_query!("fields_assigned_to_new", db, module);
    let mut by_box = FxHashMap::<_, BTreeSet<_>>::default();
    for function in functions(db, module) {
        for (box_name, field) in function.body(db).fields_assigned_to_new() {
            by_box.entry(box_name.clone()).or_default().insert(field.clone());
        }
    }
    by_box
}

/// The box as a back end gets it. Programs often assign `me.name` without declaring the field, and a field
/// with a slot is much faster than one without. So those that the box's methods assign are added, and those
/// that its file assigns to a new instance.
#[salsa::tracked]
pub fn box_decl<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Arc<BoxDecl> {
    let info = box_info(db, key);
    let mut decl = info.decl.clone();
    let mut taken: FxHashSet<&Text> = info.decl.member_names().collect();
    let mut undeclared = Vec::new();
    for ancestor in info.lineage.iter().rev() {
        let (module, owner) = ancestor;
        let mut assigned = Vec::new();
        for method in box_item(db, ancestor).into_iter().flat_map(|item| &item.methods) {
            let Some(function) = find_function(db, *module, &method.key(owner)) else { continue };
            for field in function.body(db).own_fields_assigned() {
                if taken.insert(field) {
                    assigned.push(field);
                }
            }
        }
        // Sorted, so that moving a method changes no declaration.
        assigned.sort();
        undeclared.append(&mut assigned);
    }
    if box_item(db, &info.lineage[0]).is_some_and(|item| !item.is_static) {
        let assigned = fields_assigned_to_new(db, key.module(db)).get(key.name(db));
        undeclared.extend(assigned.into_iter().flatten().filter(|field| taken.insert(field)));
    }
    let is_method = |name: &Text| builtins::instance_has_method(&info.decl, name);
    // A field without a slot still works, only more slowly.
    let room = MAX_MEMBERS.saturating_sub(decl.fields.len() + decl.properties.len());
    let slots = undeclared.into_iter().filter(|name| !is_method(name)).take(room);
    decl.fields.extend(slots.map(|name| Field {
        name: name.clone(),
        is_weak: false,
        is_declared: false,
        is_static: false,
    }));
    Arc::new(decl)
}
