//! Solving one file on its own, for the checker and the editor.
//!
//! The optimiser needs the whole program, and only what a run reaches. Warnings need the opposite: every
//! function, called or not, and an answer after each keystroke that does not depend on the edits before it. So for
//! them the same steps are solved afresh for one file, and what that file cannot see is *open*: a type has the
//! kinds that it has been seen to have, and a flag that says it may have others.
//!
//! | Value | Is |
//! |---|---|
//! | a parameter | what the file's calls pass, and open |
//! | an element, a map's value, a payload, a closure's result | what the file stores, and open |
//! | a field or global | what the file assigns, and open if other code may assign it |
//! | the result of another file's function | what solving that file gave |
//! | the result of a method of an open value | open, unless all methods of that name give one kind |
//! | anything with an annotation | also what that says, and not open |
//!
//! This file has the rules that differ. No machine code is made from such a solution.

use std::path::Path;
use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{FunctionRef, ItemRef, RoutineId, RoutineRef, Startup, Text};
use hako_builtins::{self as builtins, Owner};

use crate::file_types::FileTypes;
use crate::inferred::{Alternative, InferredType};
use crate::operations::Instance;
use crate::places::Place;
use crate::solution::{Solution, Source};
use crate::solver::Solver;
use crate::types::{Object, ObjectId, Type};

/// What is known of a file's declarations before it is solved, and of the other files.
pub trait Surroundings {
    /// What is known of this, apart from what the file's own steps put there. For another file's that is all there
    /// is. For the file's own it is the annotation, or else only whether unseen code may put values there.
    fn given(&mut self, holder: Holder<'_>) -> Given;

    /// Every method of this name in any file. `None` if they are too many to be worth following, or if a field or
    /// a map's key has the name, and so may hold a closure.
    fn methods_named(&mut self, name: &Text) -> Option<Vec<FunctionRef>>;

    /// Whether a box in any file may have this one as a parent.
    fn has_children(&mut self, item: &ItemRef) -> bool;
}

/// A declaration that holds or gives values.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Parameter(&'a FunctionRef, usize),
    Result(&'a FunctionRef),
    Field(&'a ItemRef, &'a Text),
    Global(&'a ItemRef),
}

pub enum Given {
    /// It holds only what the file's steps put there.
    Nothing,
    /// It holds this too.
    Also(InferredType),
    /// It holds this, and is taken to hold nothing that is not known.
    Annotation(InferredType),
}

/// The declarations of a file.
pub struct FileContents<'a> {
    pub path: &'a Arc<Path>,
    pub functions: &'a [FunctionRef],
    /// Each with the name of its box.
    pub fields: &'a [(Text, Text)],
    pub globals: &'a [Text],
}

/// Infers the types in one file. The source must have [surroundings](Source::surroundings).
pub fn solve_file(contents: &FileContents<'_>, source: &mut dyn Source) -> FileTypes {
    let mut solution = Solution::new(Startup::default());
    solution.only_file = Some(contents.path.clone());
    let outside = solution.tasks.first_in_queue().expect("a new solution has its start-up to do");
    let mut solver = Solver::new(&mut solution, Some(&mut *source), outside);
    for function in contents.functions {
        solver.reach_from_outside(function);
    }
    solution.solve(source);
    FileTypes::read(&mut Solver::new(&mut solution, Some(source), outside), contents)
}

impl Solver<'_> {
    pub(crate) fn is_one_file(&self) -> bool {
        self.only_file.is_some()
    }

    pub(crate) fn is_elsewhere(&self, file: &Arc<Path>) -> bool {
        self.only_file.as_ref().is_some_and(|own| own != file)
    }

    /// What code that is not being solved may add to a value. In a whole program there is no such code. It also
    /// stands for the result of a call that name resolution has reported, so that one mistake does not lead to others.
    pub(crate) fn unseen(&self) -> Type {
        if self.is_one_file() { Type::OPEN } else { Type::NEVER }
    }

    fn surroundings(&mut self) -> &mut dyn Surroundings {
        self.source().surroundings().expect("the source of one file has surroundings")
    }

    fn reach_from_outside(&mut self, function: &FunctionRef) {
        let task = self.routine(function.clone().into());
        let Some(owner) = &function.key.owner else { return };
        let owner = ItemRef { file: function.file.clone(), name: owner.clone() };
        let me = Type { is_open: self.surroundings().has_children(&owner), ..self.any_instance(&owner) };
        self.write(Place::Input(task, 0), me);
    }

    /// One object stands for all of a box's instances, the shared one included.
    pub(crate) fn any_instance(&mut self, item: &ItemRef) -> Type {
        let (class, _) = self.class_named(item);
        self.types.object(Object::Instance { class, combination: 0 }).1
    }

    /// The type of a declaration, of which the file's own steps have found `seen`.
    pub(crate) fn with_given(&mut self, holder: Holder<'_>, seen: Type) -> Type {
        let (seen, given) = match self.surroundings().given(holder) {
            Given::Nothing => return seen,
            Given::Also(given) => (seen, given),
            Given::Annotation(given) => (seen.known_part(), given),
        };
        let given = self.imported(&given, 0);
        self.join(seen, given)
    }

    pub(crate) fn input_in_file(&mut self, routine: &RoutineRef, input: u32, passed: Type) -> Type {
        match input.checked_sub(1) {
            None => passed,
            Some(_) if routine.routine != RoutineId::main() => passed.opened(),
            Some(index) => self.with_given(Holder::Parameter(&routine.function, index as usize), passed),
        }
    }

    pub(crate) fn field_in_file(&mut self, instance: &Instance, name: &Text) -> Type {
        let Some(class) = self.types.get(instance.object).class() else { return Type::OPEN };
        let owner = self.classes.items[class].clone();
        let assigned = self.read(Place::Field(instance.object, name.clone()));
        self.with_given(Holder::Field(&owner, name), assigned)
    }

    pub(crate) fn record_field_in_file(&mut self, record: ObjectId, name: &Text) -> Type {
        let (owner, position) = match self.types.get(record) {
            Object::Variant(variant) => (variant.enumeration.clone(), variant.field(name)),
            Object::AnyVariant(owner) => (owner.clone(), None),
            _ => return Type::OPEN,
        };
        let stored = position.map_or(Type::NEVER, |position| self.read(Place::Payload(record, position)));
        self.with_given(Holder::Field(&owner, name), stored)
    }

    /// The result of a method that is called on a value of which nothing is known. Whatever the value is, the
    /// method is one of those that have the name.
    pub(crate) fn call_by_name(&mut self, name: &Text, arguments: &[Type]) -> Type {
        let Some(methods) = self.surroundings().methods_named(name) else { return Type::OPEN };
        let mut all = Type::NEVER;
        let mut has_candidate = !methods.is_empty();
        for method in &methods {
            // The arguments are not passed on, since most of these methods are not the one that is called.
            let result = if self.is_elsewhere(&method.file) {
                self.with_given(Holder::Result(method), Type::NEVER)
            } else {
                let task = self.routine(method.clone().into());
                self.read(Place::Result(task))
            };
            all = self.join(all, result);
        }
        for builtin in builtins::methods_named(name).filter(|builtin| builtin.accepts(arguments.len())) {
            has_candidate = true;
            let result = self.builtin(builtin, Type::OPEN, arguments);
            all = self.join(all, result);
        }
        let is_one_kind = (all.kinds - Kinds::NULL).tags().count() == 1;
        let is_still_unsolved = has_candidate && all == Type::NEVER;
        if is_one_kind || is_still_unsolved { all } else { Type::OPEN }
    }

    /// A Result that the current routine makes. The value of an `Err` is not followed.
    pub(crate) fn successful_result(&mut self, value: Type) -> Type {
        let success = Object::Success(self.task);
        let (object, result) = self.types.object(success);
        self.write(Place::Contents(object), value);
        result
    }

    /// The value, given that it is not a successful Result.
    pub(crate) fn without_successes(&mut self, value: Type) -> Type {
        let mut all = self.types.filter(value, Kinds::ANY - Kinds::LIBRARY);
        for object in self.types.objects(value, Kinds::LIBRARY) {
            let kept = match self.types.get(object) {
                Object::Success(_) => self.types.object(Object::Library(Owner::Result)).1,
                _ => self.types.alone(object),
            };
            all = self.join(all, kept);
        }
        all
    }

    /// `depth` is the number of containers around it.
    fn imported(&mut self, given: &InferredType, depth: u32) -> Type {
        let mut all = Type { is_open: given.is_open, ..Type::NEVER };
        for alternative in &given.alternatives {
            let imported = match alternative {
                Alternative::Instance(item) => self.any_instance(item),
                Alternative::Enum(item) => self.types.object(Object::AnyVariant(item.clone())).1,
                Alternative::Array(contents) | Alternative::Map(contents) if !contents.is_unknown() => {
                    let contents = self.imported(contents, depth + 1);
                    let is_array = alternative.owner() == Owner::Array;
                    self.new_container(if is_array { Object::Array } else { Object::Map }, depth, contents)
                }
                Alternative::Result(value) => {
                    let value = self.imported(value, depth + 1);
                    self.successful_result(value)
                }
                _ if alternative.kinds() == Kinds::LIBRARY => {
                    self.types.object(Object::Library(alternative.owner())).1
                }
                _ => Type::plain(alternative.kinds()),
            };
            all = self.join(all, imported);
        }
        all
    }
}

/// The result of an operator, from the kinds that it has been `seen` to give and those that are `possible` with
/// open operands.
pub(crate) fn operator_result(seen: Kinds, possible: Kinds) -> Type {
    if seen == possible || possible.tags().count() == 1 {
        Type::plain(possible)
    } else {
        Type::plain(seen).opened()
    }
}
