//! Whole-program type inference.
//!
//! A program is a closed world, so the analysis can start where the run does and follow every value. Each
//! parameter, result, field, global and array has one *place*, which holds the union of all that may be put
//! there. A routine is analysed again whenever a place that it read has grown, until nothing grows.
//!
//! Native code trusts the result without checking. Whatever can move a value or call a routine has to be
//! modelled here. For a built-in, its entry in `hako_builtins` is the model.

mod builtins;
mod calls;
mod construction;
mod facts;
mod fields;
mod finish;
mod instructions;
pub mod operators;
mod types;

use std::collections::VecDeque;
use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{
    BoxDecl, FunctionRef, Id, IdVec, InitStep, ItemRef, Receiver, RoutineRef, Startup, StartupStep, Text,
    define_id,
};
use hako_mir::{Function, Program, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::construction::may_construct;
use self::types::{Object, ObjectId, Origin, Type, Types};
pub use crate::facts::{
    Case, Construction, ConstructionStep, Effects, Inlining, InstFacts, RoutineFacts, Summary,
};

define_id!(RoutineIndex, "r");
define_id!(ClassIndex, "class");
define_id!(PlaceId, "place");

impl RoutineIndex {
    /// Stands for the steps that begin a run, which read places as a routine does.
    fn startup() -> RoutineIndex {
        RoutineIndex::new(0)
    }
}

/// The routines that a run can reach.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ProgramFacts {
    /// In the order they were reached.
    pub routines: Vec<(RoutineRef, Summary, Arc<RoutineFacts>)>,
    by_name: FxHashMap<RoutineRef, usize>,
}

impl ProgramFacts {
    pub fn get(&self, routine: &RoutineRef) -> Option<(&Summary, &Arc<RoutineFacts>)> {
        let (_, summary, facts) = &self.routines[*self.by_name.get(routine)?];
        Some((summary, facts))
    }
}

/// The facts hold for every run that does what `startup` says, whatever its arguments and input.
pub fn infer(program: &dyn Program, startup: &Startup) -> ProgramFacts {
    let mut inference = Inference::new(program);
    inference.queue.push_back(RoutineIndex::startup());
    while let Some(routine) = inference.queue.pop_front() {
        inference.routines[routine].is_queued = false;
        inference.current = routine;
        if routine == RoutineIndex::startup() {
            inference.startup(startup)
        } else {
            hako_base::blame(inference.code(routine).0.function.clone(), || inference.analyse(routine))
        }
        inference.merge_contents();
    }
    inference.finish()
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// The receiver is 0, and the parameters and then the captures follow.
    Input(RoutineIndex, u32),
    Result(RoutineIndex),
    Global(ItemRef),
    /// A slot of an instance, or a payload of a variant.
    Slot(ObjectId, u32),
    /// An array's elements, a map's values, a cell's value, a bound method's receiver, or the fields of an
    /// instance that have no slot.
    Contents(ObjectId),
    /// What any future, Result or weak reference holds, by its kind.
    Wrapped(Kinds),
    /// For calls of a bound method with a number of arguments: each argument, and then the result.
    BoundCall(ObjectId, usize, usize),
    Finalised,
}

#[derive(Default)]
struct PlaceState {
    holds: Type,
    /// Those that have read it since it last grew.
    readers: Vec<RoutineIndex>,
}

struct Class {
    item: ItemRef,
    decl: Arc<BoxDecl>,
    slots: FxHashMap<Text, u32>,
}

#[derive(Default)]
struct RoutineState {
    /// `None` for start-up.
    code: Option<(RoutineRef, Arc<Function>)>,
    is_queued: bool,
    values: IdVec<Value, Type>,
    insts: Vec<InstState>,
}

/// What one instruction was last seen to do.
#[derive(Default)]
struct InstState {
    facts: InstFacts,
    callees: Vec<RoutineIndex>,
    /// It may ask for a value's text, and so call any `toString`.
    makes_text: bool,
}

struct Inference<'a> {
    program: &'a dyn Program,
    types: Types,
    place_ids: FxHashMap<Place, PlaceId>,
    places: IdVec<PlaceId, PlaceState>,
    classes: IdVec<ClassIndex, Class>,
    class_ids: FxHashMap<ItemRef, ClassIndex>,
    routines: IdVec<RoutineIndex, RoutineState>,
    routine_ids: FxHashMap<RoutineRef, RoutineIndex>,
    queue: VecDeque<RoutineIndex>,
    /// The methods that the runtime may call for an instance's text.
    text_methods: Vec<RoutineIndex>,
    /// Each box and argument count whose `new` has been looked at for fields that it leaves null.
    constructions: FxHashSet<(ClassIndex, usize)>,
    /// The bound methods that are being called, which may hold one another.
    active_bound_methods: Vec<(ObjectId, usize)>,
    /// The routine being analysed, the instruction's place in it, and what that has done so far.
    current: RoutineIndex,
    position: u32,
    inst: InstState,
}

impl<'a> Inference<'a> {
    fn new(program: &'a dyn Program) -> Self {
        Inference {
            program,
            types: Types::new(),
            place_ids: FxHashMap::default(),
            places: IdVec::default(),
            classes: IdVec::default(),
            class_ids: FxHashMap::default(),
            routines: vec![RoutineState::default()].into(),
            routine_ids: FxHashMap::default(),
            queue: VecDeque::new(),
            text_methods: Vec::new(),
            constructions: FxHashSet::default(),
            active_bound_methods: Vec::new(),
            current: RoutineIndex::startup(),
            position: 0,
            inst: InstState::default(),
        }
    }

    fn startup(&mut self, startup: &Startup) {
        for step in &startup.steps {
            match step {
                StartupStep::TopLevel(function) => drop(self.call_function(function, Type::NULL, &[])),
                StartupStep::InitialiseShared(item) => {
                    let (class, instance) = self.shared_instance(item);
                    self.initialise(&self.classes[class].decl.clone().shared_init, instance);
                }
            }
        }
        let Some(entry) = &startup.entry else { return };
        let receiver = match &entry.receiver {
            Some(Receiver::Shared(item)) => self.shared_instance(item).1,
            Some(Receiver::New(item)) => self.construct(item, &[]),
            None => Type::NULL,
        };
        let arguments = self.new_container(Object::Array, Type::STRING);
        self.call_function(
            &entry.function,
            receiver,
            &[arguments][..entry.function.key.arity.min(1) as usize],
        );
    }

    fn initialise(&mut self, steps: &[InitStep], instance: Type) {
        for step in steps {
            match step {
                InitStep::Call(function) => self.call_function(function, instance, &[]),
                InitStep::Read(name) => self.get_field(instance, name),
            };
        }
    }

    fn place(&mut self, place: Place) -> PlaceId {
        let place = match place {
            Place::Contents(object) => Place::Contents(self.types.representative(object)),
            other => other,
        };
        *self.place_ids.entry(place).or_insert_with(|| self.places.push(PlaceState::default()))
    }

    /// What the place holds. The current routine is analysed again if that grows.
    fn read(&mut self, place: Place) -> Type {
        let place = self.place(place);
        let state = &mut self.places[place];
        if state.readers.last() != Some(&self.current) {
            state.readers.push(self.current);
        }
        state.holds
    }

    fn write(&mut self, place: Place, value: Type) {
        let place = self.place(place);
        let joined = self.types.join(self.places[place].holds, value);
        if std::mem::replace(&mut self.places[place].holds, joined) != joined {
            self.wake_readers(place);
        }
    }

    fn wake_readers(&mut self, place: PlaceId) {
        for reader in std::mem::take(&mut self.places[place].readers) {
            if !std::mem::replace(&mut self.routines[reader].is_queued, true) {
                self.queue.push_back(reader);
            }
        }
    }

    /// Follows up on containers that a join has merged: from now on they share their contents.
    fn merge_contents(&mut self) {
        while let Some(merged) = self.types.take_merged() {
            if let Some(&old) = self.place_ids.get(&Place::Contents(merged)) {
                self.write(Place::Contents(merged), self.places[old].holds);
                self.wake_readers(old);
            }
        }
    }

    fn join(&mut self, a: Type, b: Type) -> Type {
        self.types.join(a, b)
    }

    /// Reaches the routine, if that is new.
    fn routine(&mut self, routine: RoutineRef) -> RoutineIndex {
        if let Some(&known) = self.routine_ids.get(&routine) {
            return known;
        }
        let function = self.program.function(&routine.function);
        let values = IdVec::filled(Type::NEVER, function.routines[routine.routine].value_count as usize);
        let index = self.routines.push(RoutineState {
            code: Some((routine.clone(), function)),
            is_queued: true,
            values,
            insts: Vec::new(),
        });
        self.routine_ids.insert(routine, index);
        self.queue.push_back(index);
        index
    }

    fn code(&self, routine: RoutineIndex) -> &(RoutineRef, Arc<Function>) {
        self.routines[routine].code.as_ref().expect("nothing calls start-up")
    }

    fn call_function(&mut self, function: &FunctionRef, receiver: Type, arguments: &[Type]) -> Type {
        let routine = self.routine(function.clone().into());
        self.call(routine, receiver, arguments)
    }

    /// Missing arguments are null.
    fn call(&mut self, routine: RoutineIndex, receiver: Type, arguments: &[Type]) -> Type {
        self.write(Place::Input(routine, 0), receiver);
        for index in 0..self.parameter_count(routine) {
            self.write(
                Place::Input(routine, index as u32 + 1),
                arguments.get(index).copied().unwrap_or(Type::NULL),
            );
        }
        self.inst.callees.push(routine);
        self.read(Place::Result(routine))
    }

    fn parameter_count(&self, routine: RoutineIndex) -> usize {
        let (name, function) = self.code(routine);
        function.routines[name.routine].params.len()
    }

    fn class(&mut self, item: &ItemRef) -> ClassIndex {
        *self.class_ids.entry(item.clone()).or_insert_with(|| {
            let decl = self.program.box_decl(item);
            let slots = decl.fields.iter().map(|field| field.name.clone()).zip(0..).collect();
            self.classes.push(Class { item: item.clone(), decl, slots })
        })
    }

    /// The array or map that the current instruction makes, holding `contents` among other things.
    fn new_container(&mut self, kind: fn(Origin) -> Object, contents: Type) -> Type {
        let (object, container) = self.types.object(kind(Origin::At(self.current, self.position)));
        self.write(Place::Contents(object), contents);
        container
    }

    fn overwrites(&mut self, effects: Effects) {
        self.inst.facts.effects |= effects;
    }
}
