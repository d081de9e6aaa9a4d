//! Which files a change to a box's methods can affect. A watch session uses this to leave the others alone.
//!
//! No function's MIR depends on which methods another box has, because methods are looked up when they are
//! called. Outside the box's own file, a change matters to two things only: the boxes that inherit from it,
//! and the warnings about calls that name it.

use hako_base::{Op, Text};
use rustc_hash::FxHashSet;

use crate::item_tree::ItemKind;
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
