//! Hands one file to inference, and answers what that asks about declarations and other files.

use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, Text};
use hako_infer::{
    Constraints, FileContents, FileTypes, Given, Holder, InferredType, Source, Surroundings, solve_file,
};
use hako_queries::Database;

use crate::annotations::Annotation;
use crate::view::View;
use crate::words::Role;

/// With more methods of one name than this, nothing is said of what a call by that name gives.
const MOST_METHODS_FOLLOWED: usize = 8;

pub(crate) fn solve(db: &Database, view: &View<'_>) -> FileTypes {
    let declarations = &view.own.declarations;
    let mut fields = Vec::new();
    for (owner, facts) in &declarations.boxes {
        let names = facts.decl.member_names().chain(&facts.assigned);
        fields.extend(names.map(|name| (owner.clone(), name.clone())));
    }
    let contents = FileContents {
        path: view.path,
        functions: &declarations.functions,
        fields: &fields,
        globals: &declarations.globals,
    };
    solve_file(&contents, &mut FileSource { db, view })
}

struct FileSource<'a> {
    db: &'a Database,
    view: &'a View<'a>,
}

impl Source for FileSource<'_> {
    fn constraints(&mut self, function: &FunctionRef) -> Option<Arc<Constraints>> {
        let declarations = &self.view.own.declarations;
        Some(declarations.summaries[declarations.position(&function.key)?].constraints.clone())
    }

    fn box_decl(&mut self, item: &ItemRef) -> Option<Arc<BoxDecl>> {
        Some(self.view.box_facts(item).map(|facts| facts.decl.clone()).unwrap_or_default())
    }

    fn poll(&mut self) {
        self.db.unwind_if_interrupted();
    }

    fn surroundings(&mut self) -> Option<&mut dyn Surroundings> {
        Some(self)
    }
}

const OPEN: Given = Given::Also(InferredType::unknown());

impl Surroundings for FileSource<'_> {
    fn given(&mut self, holder: Holder<'_>) -> Given {
        let view = self.view;
        let from_elsewhere = |solved: Option<&InferredType>| solved.cloned().map_or(OPEN, Given::Also);
        match holder {
            Holder::Parameter(function, position) => {
                let parameter =
                    view.signature(function).and_then(|signature| signature.parameters.get(position));
                self.annotated(parameter.and_then(|parameter| parameter.annotation.as_ref())).unwrap_or(OPEN)
            }
            Holder::Result(function) => {
                let Some(signature) = view.signature(function) else { return OPEN };
                let annotated = self.annotated(signature.result.as_ref());
                if function.file == *view.path {
                    return annotated.unwrap_or(if signature.is_flawed { OPEN } else { Given::Nothing });
                }
                match view.solved(&function.file, &function.key.name) {
                    Some(types) => from_elsewhere(types.results.get(&function.key)),
                    None => annotated.unwrap_or(OPEN),
                }
            }
            Holder::Field(owner, name) if let Some(fields) = view.record(owner) => {
                self.annotated(fields.get(name).and_then(Option::as_ref)).unwrap_or(OPEN)
            }
            Holder::Field(owner, name) => {
                let Some(facts) = view.trusted_box(owner) else { return OPEN };
                let annotated = self.annotated(facts.annotations.get(name));
                let may_be_assigned_unseen = || {
                    facts.has_parents
                        || view.word(&owner.name).has(Role::Parent)
                        || view.word(name).has(Role::AssignedFromOutside)
                        || !facts.assigned.contains(name)
                };
                if owner.file == *view.path {
                    return annotated
                        .unwrap_or_else(|| if may_be_assigned_unseen() { OPEN } else { Given::Nothing });
                }
                let solved = view.solved(&owner.file, name);
                let held = solved.and_then(|types| types.fields.get(&(owner.name.clone(), name.clone())));
                annotated.filter(|_| held.is_none()).unwrap_or_else(|| from_elsewhere(held))
            }
            Holder::Global(global) if global.file == *view.path => {
                if view.word(&global.name).has(Role::AssignedFromOutside) { OPEN } else { Given::Nothing }
            }
            Holder::Global(global) => from_elsewhere(
                view.solved(&global.file, &global.name).and_then(|types| types.globals.get(&global.name)),
            ),
        }
    }

    fn methods_named(&mut self, name: &Text) -> Option<Vec<FunctionRef>> {
        let word = self.view.word(name);
        let may_be_other = word.may_be_stored() || self.view.own.declarations.may_use_unknown_boxes();
        if may_be_other || word.methods.len() > MOST_METHODS_FOLLOWED {
            return None;
        }
        let mut methods = word.methods.clone();
        methods.sort_by(|one, other| {
            (&one.file, &one.key.owner, one.key.arity, one.key.duplicate).cmp(&(
                &other.file,
                &other.key.owner,
                other.key.arity,
                other.key.duplicate,
            ))
        });
        Some(methods)
    }

    fn has_children(&mut self, item: &ItemRef) -> bool {
        self.view.word(&item.name).has(Role::Parent)
    }
}

impl FileSource<'_> {
    fn annotated(&mut self, annotation: Option<&Annotation>) -> Option<Given> {
        let described = &annotation?.described;
        // An instance of a child fits too, and has other methods.
        let is_open = described.boxes().any(|item| self.has_children(item));
        Some(Given::Annotation(InferredType { is_open, ..described.clone() }))
    }
}
