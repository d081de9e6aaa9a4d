//! Making instances, and which of their fields can still be seen as null.
//!
//! Every field starts as null. If construction always assigns a field before anything could look at it, null
//! is left out of the field's type, and machine code never has to test for it.

use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, Id, IdVec, InitStep, ItemRef};
use hako_mir::{BlockId, Terminator};

use crate::classes::{Class, ClassId};
use crate::constraints::{UseOfMe, may_construct};
use crate::copies::are_all_there;
use crate::facts::{Construction, ConstructionStep, Effects};
use crate::operations::Instance;
use crate::places::Place;
use crate::solver::Solver;
use crate::tasks::Job;
use crate::types::{Object, ObjectId, Type};

/// A bit for each slot. Boxes with more fields are rare, and have the others tested for null.
type SlotSet = u128;

/// How many `from Parent.birth()` calls one search follows.
const MOST_PARENT_CALLS: usize = 32;

fn slot_set(slot: u32) -> SlotSet {
    1u128.checked_shl(slot).unwrap_or(0)
}

/// A walk through the code that `new` runs for one box.
struct Search<'a> {
    class: &'a Class,
    /// The slots that something may have read before they were assigned.
    seen_null: SlotSet,
    parent_calls: usize,
}

impl Solver<'_> {
    fn instance(&mut self, object: Object) -> (ObjectId, Type) {
        let (object, instance) = self.types.object(object);
        self.shared_task(Job::Instance(object));
        (object, instance)
    }

    /// The step of [`Job::Instance`].
    pub(crate) fn instance_exists(&mut self, object: ObjectId) {
        let Some(instance) = self.instance_of(object) else { return };
        self.list_by_names_if_member(object);
        if let Object::SharedInstance(_) = self.types.get(object) {
            for field in &instance.class.decl.fields {
                if !self.is_initialised_at_startup(&instance, &field.name) {
                    self.write(Place::Field(object, field.name.clone()), Type::NULL);
                }
            }
        }

        // The runtime may ask any instance for its text, wherever the instance has got to.
        let methods =
            BoxDecl::TEXT_METHODS.into_iter().filter_map(|name| instance.class.decl.method(name, 0));
        if let Some(method) = methods.into_iter().find(|method| method.key.arity == 0) {
            self.call_function(method, self.types.alone(object), &[]);
            let (make_text, task) = (self.shared_task(Job::MakeText), self.task);
            self.add_call((make_text, 0), task);
        }
    }

    fn leave_null(&mut self, instance: &Instance, slots: SlotSet) {
        for (field, slot) in instance.class.decl.fields.iter().zip(0..) {
            // A slot beyond those that a `SlotSet` has bits for always counts as left null.
            if slot_set(slot) & !slots == 0 {
                self.write(Place::Field(instance.object, field.name.clone()), Type::NULL);
            }
        }
    }

    pub(crate) fn shared_instance(&mut self, item: &ItemRef) -> (Arc<Class>, Type) {
        let (id, class) = self.class_named(item);
        if self.is_one_file() {
            return (class, self.any_instance(item));
        }
        (class, self.instance(Object::SharedInstance(id)).1)
    }

    pub(crate) fn initialise(&mut self, steps: &[InitStep], instance: Type) {
        for step in steps {
            match step {
                InitStep::Call(function) => self.call_function(function, instance, &[]),
                InitStep::Read(name) => self.get_field(instance, name),
            };
        }
    }

    /// `new Box(arguments)`
    pub(crate) fn construct(&mut self, item: &ItemRef, arguments: &[Type]) -> Type {
        let (id, class) = self.class_named(item);
        let constructor = class.decl.constructor(arguments.len());
        if self.wants_details {
            self.facts.construction = Some(Box::new(construction(&class, constructor)));
        }
        // Even a `new` that cannot happen reaches its routines. If each copy of a routine lacks another
        // argument, the optimiser sees values for all of them, and compiles the calls.
        let mut instance = Type::NEVER;
        if self.is_one_file() {
            instance = self.any_instance(item);
        } else if are_all_there(arguments) {
            let combination = self.classes.combinations.entry(id).or_default().instance_number(arguments);
            let object;
            (object, instance) = self.instance(Object::Instance { class: id, combination });
            self.shared_task(Job::NullFields(object, arguments.len()));
        }
        if !class.decl.instance_init.is_empty() {
            let initialise = self.shared_task(Job::Initialise(id));
            self.call(initialise, instance, &[]);
        }
        if let Some(constructor) = constructor {
            self.call_function(constructor, instance, arguments);
        }
        if constructor.is_some() || arguments.is_empty() { instance } else { self.unseen() }
    }

    /// The step of [`Job::Initialise`].
    pub(crate) fn initialise_now(&mut self, class: ClassId) {
        let instances = self.read(Place::Input(self.task, 0));
        if let Some(class) = self.class(class) {
            self.initialise(&class.decl.instance_init, instances);
        }
    }

    /// The step of [`Job::NullFields`].
    pub(crate) fn find_null_fields(&mut self, object: ObjectId, arguments: usize) {
        let Some(instance) = self.instance_of(object) else { return };
        let decl = &instance.class.decl;
        let (mut search, mut assigned) =
            (Search { class: &instance.class, seen_null: 0, parent_calls: 0 }, 0);
        for step in &decl.instance_init {
            match step {
                InitStep::Call(function) => {
                    assigned = self.follow_constructor(&mut search, function, assigned)
                }
                InitStep::Read(_) => search.seen_null |= !assigned,
            }
        }
        if let Some(constructor) = decl.constructor(arguments) {
            assigned = self.follow_constructor(&mut search, constructor, assigned);
        }
        self.leave_null(&instance, search.seen_null | !assigned);
    }

    /// Gives the slots that have been assigned whenever the function returns, if `on_entry` had been before.
    fn follow_constructor(
        &mut self,
        search: &mut Search<'_>,
        function: &FunctionRef,
        on_entry: SlotSet,
    ) -> SlotSet {
        let routine = self.routine(function.clone().into());
        self.read(Place::Code(routine));
        let function = self.tasks[routine].function.clone().expect("it has just been reached");

        let mut assigned_at = IdVec::filled(SlotSet::MAX, function.constructor.len());
        assigned_at[BlockId::new(0)] = on_entry;
        let mut on_return = SlotSet::MAX;
        // A back edge only ever brings more assigned slots, so one pass is enough.
        for (id, block) in function.constructor.iter() {
            let (mut assigned, mut before_last_use) = (assigned_at[id], assigned_at[id]);
            for use_of_me in &block.uses {
                before_last_use = assigned;
                assigned = self.follow_use(search, use_of_me, assigned);
            }
            match block.terminator {
                Terminator::Return(returns_me) => {
                    on_return &= assigned;
                    search.seen_null |= if returns_me { !assigned } else { 0 };
                }
                Terminator::Try { ok, error } => {
                    assigned_at[ok] &= assigned;
                    assigned_at[error] &= if block.ends_with_use { before_last_use } else { assigned };
                }
                terminator => {
                    for target in terminator.targets() {
                        assigned_at[target] &= assigned;
                    }
                }
            }
        }
        on_return
    }

    /// Gives the slots that have been assigned afterwards.
    fn follow_use(&mut self, search: &mut Search<'_>, use_of_me: &UseOfMe, assigned: SlotSet) -> SlotSet {
        let may_read = match use_of_me {
            UseOfMe::SetField(name) if let Some(slot) = search.class.slot(name) => {
                return assigned | slot_set(slot);
            }
            UseOfMe::GetField(name) if let Some(slot) = search.class.slot(name) => slot_set(slot),
            UseOfMe::CallParent { parent, name, arguments } if search.parent_calls < MOST_PARENT_CALLS => {
                search.parent_calls += 1;
                let (_, parent) = self.class_named(parent);
                match parent.decl.method(name, *arguments).filter(|method| may_construct(&method.key)) {
                    Some(method) => return self.follow_constructor(search, method, assigned),
                    None => SlotSet::MAX,
                }
            }
            _ => SlotSet::MAX,
        };
        search.seen_null |= may_read & !assigned;
        assigned
    }
}

fn construction(class: &Class, constructor: Option<&FunctionRef>) -> Construction {
    let steps = class.decl.instance_init.iter().map(|step| match step {
        InitStep::Call(function) => ConstructionStep::Call(function.clone().into()),
        InitStep::Read(name) => ConstructionStep::Read(name.clone()),
    });
    Construction {
        slots: class.slots_before(class.decl.properties.len()),
        fields: class.decl.fields.iter().map(|field| Effects::field(&field.name)).collect(),
        steps: steps.collect(),
        constructor: constructor.cloned().map(Into::into),
    }
}
