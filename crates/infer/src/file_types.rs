//! From the solution of [one file](crate::one_file) to plain data. The solution is then dropped.

use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{FunctionKey, FunctionRef, IdVec, ItemRef, RoutineId, RoutineRef, Text, define_id};
use hako_builtins::Owner;
use hako_mir::Value;
use rustc_hash::FxHashMap;

use crate::inferred::{Alternative, InferredType};
use crate::one_file::{FileContents, Holder};
use crate::places::Place;
use crate::solver::Solver;
use crate::tasks::Job;
use crate::types::{Object, ObjectId, Type};

/// How many containers deep a type is described. An array may hold itself.
const MOST_DEPTH: u32 = 2;

define_id!(TypeId, "type");

/// The types in one file.
#[derive(Default)]
pub struct FileTypes {
    /// A file has many values and few different types.
    table: IdVec<TypeId, InferredType>,
    values: Vec<IdVec<RoutineId, IdVec<Value, TypeId>>>,
    pub results: FxHashMap<FunctionKey, InferredType>,
    /// By the name of the box, and that of the field.
    pub fields: FxHashMap<(Text, Text), InferredType>,
    pub globals: FxHashMap<Text, InferredType>,
}

impl FileTypes {
    /// A function goes by its position in [`FileContents::functions`].
    pub fn of_value(&self, function: usize, routine: RoutineId, value: Value) -> &InferredType {
        static UNKNOWN: InferredType = InferredType::unknown();
        let values = self.values.get(function).and_then(|routines| routines.get(routine));
        values.and_then(|values| values.get(value)).map_or(&UNKNOWN, |&id| &self.table[id])
    }

    /// Whether each value of the function at this position has the type that it has in `other`.
    pub fn has_values_of(&self, other: &FileTypes, function: usize) -> bool {
        self.all_values(function).eq(other.all_values(function))
    }

    fn all_values(&self, function: usize) -> impl Iterator<Item = &InferredType> {
        let routines = self.values.get(function).into_iter().flat_map(IdVec::values);
        routines.flat_map(IdVec::values).map(|&id| &self.table[id])
    }

    pub(crate) fn read(solver: &mut Solver<'_>, contents: &FileContents<'_>) -> FileTypes {
        let mut reader = Reader { solver, types: FileTypes::default(), ids: FxHashMap::default() };
        for function in contents.functions {
            reader.function(function);
        }
        let item = |name: &Text| ItemRef { file: contents.path.clone(), name: name.clone() };
        let Reader { solver, mut types, .. } = reader;
        for (owner, name) in contents.fields {
            let instance = solver.any_instance(&item(owner));
            let held = solver.get_field(instance, name);
            types.fields.insert((owner.clone(), name.clone()), solver.described_type(held, 0));
        }
        for name in contents.globals {
            let assigned = solver.held_in(&Place::Global(item(name)));
            let held = solver.with_given(Holder::Global(&item(name)), assigned);
            types.globals.insert(name.clone(), solver.described_type(held, 0));
        }
        types
    }
}

struct Reader<'r, 'a> {
    solver: &'r mut Solver<'a>,
    types: FileTypes,
    ids: FxHashMap<Type, TypeId>,
}

impl Reader<'_, '_> {
    fn id(&mut self, of: Type) -> TypeId {
        *self.ids.entry(of).or_insert_with(|| self.types.table.push(self.solver.described_type(of, 0)))
    }

    fn function(&mut self, function: &FunctionRef) {
        let main = self.solver.routine(function.clone().into());
        let code = self.solver.tasks[main].function.clone().expect("it has just been reached");
        let mut routines = IdVec::with_capacity(code.routines.len());
        for routine in code.routines.ids() {
            // A closure that only unreachable code makes has no task.
            let task = match routine == RoutineId::main() {
                true => Some(main),
                false => {
                    self.solver.tasks.find(&Job::Routine(RoutineRef { function: function.clone(), routine }))
                }
            };
            let values = task.map(|task| std::mem::take(&mut self.solver.tasks[task].values));
            routines.push(values.unwrap_or_default().values().map(|&value| self.id(value)).collect());
        }
        self.types.values.push(routines);
        let result = self.id(self.solver.held_in(&Place::Result(main)));
        self.types.results.insert(function.key.clone(), self.types.table[result].clone());
    }
}

impl Solver<'_> {
    /// `depth` is the number of containers around it.
    fn described_type(&self, of: Type, depth: u32) -> InferredType {
        let mut described = InferredType { alternatives: Vec::new(), is_open: of.is_open };
        for object in self.types.objects(of, Kinds::ANY - Kinds::CELL) {
            match self.described_object(object, depth) {
                Some(alternative) => described.add(&alternative),
                None => described.is_open = true,
            }
        }
        let without_objects = of.kinds - described.kinds() - Kinds::INSTANCE - Kinds::ENUM;
        for owner in without_objects.tags().filter_map(|tag| tag.owner()) {
            described.add(&Alternative::of_owner(owner));
        }
        described
    }

    /// `None` if it stands for too many boxes or enums to name.
    fn described_object(&self, object: ObjectId, depth: u32) -> Option<Alternative> {
        let contents = || {
            let mut all = InferredType::unknown();
            let holder = self.types.representative(object);
            for place in [Place::Contents(holder), Place::UnderConstantKeys(holder)] {
                if depth < MOST_DEPTH {
                    all.include(&self.described_type(self.held_in(&place), depth + 1));
                }
            }
            let has_only_constant_keys =
                self.held_in(&Place::Contents(holder)) == Type::NEVER && !all.is_unknown();
            all.is_open = !has_only_constant_keys;
            Arc::new(all)
        };
        Some(match self.types.get(object) {
            &Object::Instance { class, .. } | &Object::SharedInstance(class) => {
                Alternative::Instance(self.classes.items[class].clone())
            }
            Object::Array(_) => Alternative::Array(contents()),
            Object::Map(_) => Alternative::Map(contents()),
            Object::Success(_) => Alternative::Result(contents()),
            &Object::Closure(task) => {
                Alternative::Closure(self.tasks[task].code().map(|code| code.parameters as u32))
            }
            Object::BoundMethod(_) | Object::Many(Kinds::CLOSURE) => Alternative::Closure(None),
            Object::Variant(variant) => Alternative::Enum(variant.enumeration.clone()),
            Object::AnyVariant(enumeration) => Alternative::Enum(enumeration.clone()),
            &Object::Library(owner) => Alternative::of_owner(owner),
            // What all widened containers hold together says little about this one.
            Object::Many(Kinds::ARRAY) => Alternative::of_owner(Owner::Array),
            Object::Many(Kinds::MAP) => Alternative::of_owner(Owner::Map),
            Object::Many(_) | Object::Cell(_) => return None,
        })
    }
}
