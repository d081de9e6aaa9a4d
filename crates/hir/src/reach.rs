//! Which files a change to a box's methods can affect. A watch session uses this to leave the others alone.
//!
//! No function's MIR depends on which methods another box has, because methods are looked up when they are
//! called. Outside the box's own file, a change matters to two things only: the boxes that inherit from it,
//! and the warnings about calls that name it.
//!
//! Most other declarations matter only to the files that spell their names.

use hako_base::{Op, Text};
use rustc_hash::FxHashSet;

use crate::item_tree::{Item, ItemKind, TypeRef};
use crate::{Db, File, Module, Outline, Target, functions, resolution};

/// A call that names a box: `Box.method(…)`, or `new Box(…)` where `method` is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoxCall {
    /// Where the box is declared.
    pub file: File,
    pub method: Option<Text>,
}

/// The calls in the module's functions that name a box, without repeats.
pub fn box_calls(db: &dyn Db, module: Module) -> impl Iterator<Item = BoxCall> {
    let mut calls = FxHashSet::default();
    for &function in functions(db, module) {
        let (body, resolution) = (function.body(db), resolution(db, function));
        for target in resolution.targets.values() {
            let (item, method) = match *target {
                Target::Call { op: Op::CallStatic(item, name), .. } => (item, Some(&body.texts[name])),
                Target::Call { op: Op::New(item), .. } => (item, None),
                _ => continue,
            };
            calls.insert((&resolution.symbols.items[item].file, method));
        }
    }
    calls.into_iter().map(|(path, method)| BoxCall { file: File::at(db, path), method: method.cloned() })
}

impl Outline {
    /// The names of the methods that came, went or changed their arity. `None` if anything else differs.
    pub fn changed_methods(&self, before: &Outline) -> Option<FxHashSet<Text>> {
        let (rest, methods) = self.split_off_methods();
        let (rest_before, methods_before) = before.split_off_methods();
        if rest != rest_before {
            return None;
        }
        Some(methods.symmetric_difference(&methods_before).map(|(_, name, _)| name.clone()).collect())
    }

    /// The names of the declarations that came, went or changed, and of their variants and fields. `None` if
    /// something differs that can matter to a file which spells none of those.
    pub fn changed_declarations<'a>(&'a self, before: &'a Outline) -> Option<Vec<&'a Text>> {
        // An alias of the file may stand for one of these.
        let first_boxes = |outline: &'a Outline| {
            let first_static = outline.boxes().find(|(_, item)| item.is_static);
            [first_static, outline.boxes().next()].map(|found| found.map(|(name, _)| name))
        };
        let rest = |outline: &'a Outline| (&outline.usings, &outline.damage, first_boxes(outline));
        if rest(self) != rest(before) {
            return None;
        }
        let mut names = Vec::new();
        for (one, other) in [(self, before), (before, self)] {
            for item in one.items.iter().filter(|&item| other.item(&item.name) != Some(item)) {
                // A box that stays is still reached through such an alias.
                if matches!(item.kind, ItemKind::Box(_)) && other.item(&item.name).is_some() {
                    return None;
                }
                names.push(&item.name);
                names.extend(item.part_names());
            }
        }
        Some(names)
    }

    /// Whether a box here inherits from this name, or a type here stands for it. What the name means then matters
    /// to the files that use that box or type.
    pub fn builds_on(&self, name: &Text) -> bool {
        fn names(written: &TypeRef, name: &Text) -> bool {
            written.path.contains(name) || written.arguments.iter().any(|argument| names(argument, name))
        }
        self.items.iter().any(|Item { kind, .. }| match kind {
            ItemKind::Box(item) => {
                item.parents.iter().chain(&item.interfaces).any(|path| path.contains(name))
            }
            ItemKind::Alias(meant) | ItemKind::Brand(meant) => names(meant, name),
            _ => false,
        })
    }

    /// A copy of the outline whose boxes have no methods, and those methods: for each, the index of its box,
    /// its name and its arity.
    fn split_off_methods(&self) -> (Outline, FxHashSet<(usize, Text, u32)>) {
        let mut rest = self.clone();
        let mut methods = FxHashSet::default();
        for (index, item) in rest.items.iter_mut().enumerate() {
            if let ItemKind::Box(declared) = &mut item.kind {
                methods.extend(declared.methods.drain(..).map(|method| (index, method.name, method.arity)));
            }
        }
        (rest, methods)
    }

    /// Whether any box here has a parent.
    pub fn inherits(&self) -> bool {
        self.boxes().any(|(_, declared)| !declared.parents.is_empty())
    }
}
