//! The names of members that each file uses, and the vocabulary that they add up to.
//!
//! A value's type is often unknown, but the names are not. If no file declares a method `psuh`, then `x.psuh()`
//! is wrong whatever `x` is. And if no file assigns `x.count`, only a box's own methods decide what its `count` is.

use hako_base::{FunctionRef, Literal, Op, Text, TextId};
use hako_hir::body::{Body, Expr, ExprId, Place, Usage};
use hako_hir::{Resolution, Target};
use rustc_hash::FxHashMap;

/// One way of using a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A box declares a field or property of this name, or assigns it on `me`.
    Field,
    /// It is assigned on something other than `me`, or is a global that another file assigns.
    AssignedFromOutside,
    /// A constant key that is put in a map.
    Key,
    /// It is read or called as a member of something.
    Read,
    /// A box of this name has a child.
    Parent,
}

impl Role {
    const ALL: [Role; 5] = [Role::Field, Role::AssignedFromOutside, Role::Key, Role::Read, Role::Parent];

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Stands for the name in a `setField` whose name is computed.
pub(crate) const COMPUTED_NAME: Text = Text::new_static("*");

/// The names that one file or function uses, each with a bit for each of its roles there.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Words(FxHashMap<Text, u8>);

impl Words {
    pub(crate) fn add(&mut self, name: &Text, role: Role) {
        match self.0.get_mut(name) {
            Some(roles) => *roles |= role.bit(),
            None => _ = self.0.insert(name.clone(), role.bit()),
        }
    }

    pub(crate) fn add_all(&mut self, other: &Words) {
        for (name, roles) in &other.0 {
            *self.0.entry(name.clone()).or_default() |= roles;
        }
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn has(&self, name: &str, role: Role) -> bool {
        self.0.get(name).is_some_and(|roles| roles & role.bit() != 0)
    }

    /// Adds the names in a function of `file`. Gives the fields that it assigns on `me`.
    pub(crate) fn add_body(
        &mut self,
        file: &std::path::Path,
        body: &Body,
        resolution: &Resolution,
    ) -> Vec<TextId> {
        let constant = |expr: ExprId| match body.exprs[expr] {
            Expr::Literal(Literal::String(text)) => Some(&body.texts[text]),
            _ => None,
        };
        let mut assigned_on_me = Vec::new();
        let mut reads: Vec<(ExprId, TextId)> = Vec::new();
        for (id, expr) in body.exprs.iter() {
            match expr {
                &Expr::Field { name, .. } => reads.push((id, name)),
                &Expr::MethodCall { name, args, .. } => {
                    self.add(&body.texts[name], Role::Read);
                    match (body.texts[name].as_str(), body.list(args)) {
                        ("set", &[key, _]) if let Some(key) = constant(key) => self.add(key, Role::Key),
                        ("getField", &[key]) if let Some(key) = constant(key) => self.add(key, Role::Read),
                        ("setField", &[key, _]) => {
                            self.add(constant(key).unwrap_or(&COMPUTED_NAME), Role::AssignedFromOutside)
                        }
                        _ => {}
                    }
                }
                &Expr::Map(entries) => {
                    for key in body.list(entries).iter().step_by(2).filter_map(|&key| constant(key)) {
                        self.add(key, Role::Key);
                    }
                }
                &Expr::Call { reference, args } => {
                    let method =
                        body.references[reference].path.last().map(|&name| body.texts[name].as_str());
                    if let (Some("set" | "setField"), &[key, _]) = (method, body.list(args))
                        && let Some(key) = constant(key)
                    {
                        self.add(key, Role::AssignedFromOutside);
                    }
                }
                Expr::Store(store) => match store.place {
                    Place::Field { object, name } => {
                        // In `me.n = me.n + 1` nothing gets to see the field, any more than in `me.n += 1`.
                        let in_value = reads.split_off(reads.partition_point(|&(read, _)| read <= object));
                        reads.extend(in_value.into_iter().filter(|&(_, read)| read != name));
                        if body.receiver().is_some_and(|me| body.exprs[object] == Expr::Local(me)) {
                            self.add(&body.texts[name], Role::Field);
                            assigned_on_me.push(name);
                        } else {
                            self.add(&body.texts[name], Role::AssignedFromOutside);
                        }
                    }
                    Place::Index { index, .. } if let Some(key) = constant(index) => self.add(key, Role::Key),
                    _ => {}
                },
                _ => {}
            }
        }
        for (_, name) in reads {
            self.add(&body.texts[name], Role::Read);
        }
        for (id, reference) in body.references.iter() {
            let Some((&last, before)) = reference.path.split_last() else { continue };
            for &name in before.iter().skip(1) {
                self.add(&body.texts[name], Role::Read);
            }
            match (&reference.usage, &resolution.targets[id]) {
                (Usage::Assign, &Target::Value { op: Op::LoadGlobal(global), names })
                    if names == reference.path.len() && *resolution.symbols.items[global].file == *file => {}
                (Usage::Assign, _) => self.add(&body.texts[last], Role::AssignedFromOutside),
                (_, Target::OwnMethod) => self.add(&body.texts[last], Role::Read),
                _ if !before.is_empty() => self.add(&body.texts[last], Role::Read),
                _ => {}
            }
        }
        assigned_on_me
    }
}

/// How all the files of a project use one name.
#[derive(Default)]
pub(crate) struct Entry {
    /// For each role, how many files give it to the name.
    files: [u32; Role::ALL.len()],
    /// In no particular order.
    pub(crate) methods: Vec<FunctionRef>,
}

impl Entry {
    pub(crate) fn has(&self, role: Role) -> bool {
        self.files[role as usize] > 0
    }

    /// Whether some instance or map may hold a value under the name.
    pub(crate) fn may_be_stored(&self) -> bool {
        self.has(Role::Field) || self.has(Role::AssignedFromOutside) || self.has(Role::Key)
    }
}

#[derive(Default)]
pub(crate) struct Vocabulary(FxHashMap<Text, Entry>);

impl Vocabulary {
    pub(crate) fn entry(&self, name: &str) -> &Entry {
        static UNUSED: Entry = Entry { files: [0; Role::ALL.len()], methods: Vec::new() };
        self.0.get(name).unwrap_or(&UNUSED)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Text, &Entry)> {
        self.0.iter()
    }

    /// Follows a change of one file's words. Calls `changed` for each name that thereby gains or loses a role in
    /// the project as a whole.
    pub(crate) fn replace_words(&mut self, old: &Words, new: &Words, mut changed: impl FnMut(&Text)) {
        for (words, others, step) in [(new, old, 1), (old, new, -1)] {
            for name in words.0.keys() {
                for role in
                    Role::ALL.into_iter().filter(|&role| words.has(name, role) && !others.has(name, role))
                {
                    self.change(name, |entry| {
                        let had_role = entry.has(role);
                        entry.files[role as usize] = entry.files[role as usize].strict_add_signed(step);
                        if entry.has(role) != had_role {
                            changed(name);
                        }
                    });
                }
            }
        }
    }

    pub(crate) fn add_method(&mut self, method: &FunctionRef) {
        self.change(&method.key.name, |entry| entry.methods.push(method.clone()));
    }

    pub(crate) fn remove_method(&mut self, method: &FunctionRef) {
        self.change(&method.key.name, |entry| entry.methods.retain(|other| other != method));
    }

    fn change(&mut self, name: &Text, change: impl FnOnce(&mut Entry)) {
        let entry = self.0.entry(name.clone()).or_default();
        change(entry);
        if entry.methods.is_empty() && entry.files.iter().all(|&count| count == 0) {
            self.0.remove(name);
        }
    }
}
