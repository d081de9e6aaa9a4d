//! How far a change to a box's methods reaches.
//!
//! No function's code depends on which methods another box has. Outside the box's file, only the boxes that
//! inherit from it see them, and the check of the calls that name the box.

use hako_base::{Op, Text};
use rustc_hash::FxHashSet;

use crate::item_tree::ItemKind;
use crate::{Db, File, Module, Outline, Target, functions, resolution};

/// `Box.method(…)`, or `new Box(…)` if it has no method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoxCall {
    /// Where the box is declared.
    pub file: File,
    pub method: Option<Text>,
}

/// Those of the module's functions, each once.
pub fn box_calls(db: &dyn Db, module: Module) -> impl Iterator<Item = BoxCall> {
    let mut calls = FxHashSet::default();
    for &function in functions(db, module) {
        let (body, resolution) = (function.body(db), resolution(db, function));
        calls.extend(resolution.targets.values().filter_map(|target| {
            let (item, method) = match *target {
                Target::Call { op: Op::CallStatic(item, name), .. } => (item, Some(&body.texts[name])),
                Target::Call { op: Op::New(item), .. } => (item, None),
                _ => return None,
            };
            Some((&resolution.symbols.items[item].file, method))
        }));
    }
    calls.into_iter().map(|(path, method)| BoxCall { file: File::at(db, path), method: method.cloned() })
}

impl Outline {
    /// The names of the methods that came, went or changed their arity. `None` if anything else differs.
    pub fn changed_methods(&self, before: &Outline) -> Option<FxHashSet<Text>> {
        let [(rest, methods), (rest_before, methods_before)] = [self, before].map(|outline| {
            let mut rest = outline.clone();
            let mut methods = FxHashSet::default();
            for (index, item) in rest.items.iter_mut().enumerate() {
                if let ItemKind::Box(declared) = &mut item.kind {
                    methods.extend(declared.methods.drain(..).map(|it| (index, it.name, it.arity)));
                }
            }
            (rest, methods)
        });
        let changed = methods.symmetric_difference(&methods_before).map(|(_, name, _)| name.clone());
        (rest == rest_before).then(|| changed.collect())
    }

    /// Whether any box here has a parent.
    pub fn inherits(&self) -> bool {
        self.boxes().any(|(_, declared)| !declared.parents.is_empty())
    }
}
