//! Instances, and which of their fields can still be seen as null.
//!
//! Every field starts as null. One that construction always assigns before anything could look never has to
//! be tested for that.

use hako_abi::layout;
use hako_base::{
    BoxDecl, FunctionKey, FunctionKind, FunctionRef, Id, IdVec, InitStep, ItemRef, Op, PropertyKind,
    RoutineId,
};
use hako_mir::{BlockId, Terminator};

use super::types::{Object, ObjectId, Type};
use super::{ClassIndex, Inference, Place};
use crate::facts::{Construction, ConstructionStep, Effects};

/// Boxes with more fields than this are rare, and have the others tested for null.
type SlotSet = u128;

/// How many `from Parent.birth()` calls deep the search goes.
const MOST_PARENTS: usize = 8;

/// Whether a store in this function may find the field still null, whatever its type says.
pub fn may_construct(key: &FunctionKey) -> bool {
    key.kind == FunctionKind::FieldInitialiser
        || (key.kind == FunctionKind::Method && BoxDecl::CONSTRUCTORS.contains(&key.name.as_str()))
}

fn slot_set(slot: u32) -> SlotSet {
    1u128.checked_shl(slot).unwrap_or(0)
}

/// How many slots the fields and the first `properties` properties of a box take.
pub(super) fn slots_before(decl: &BoxDecl, properties: usize) -> u32 {
    let remembered = decl.properties[..properties].iter().filter(|it| it.kind != PropertyKind::Computed);
    (decl.fields.len() + layout::SLOTS_PER_ONCE * remembered.count()) as u32
}

impl Inference<'_> {
    /// Any instance's text may be asked for.
    fn instance(&mut self, class: ClassIndex, is_shared: bool) -> (ObjectId, Type) {
        let is_new = !self.types.is_known(&Object::Instance { class, is_shared });
        let (object, instance) = self.types.object(Object::Instance { class, is_shared });
        if is_new {
            let decl = self.classes[class].decl.clone();
            let mut text_methods = BoxDecl::TEXT_METHODS.into_iter().filter_map(|name| decl.method(name, 0));
            if let Some(method) = text_methods.find(|method| method.key.arity == 0) {
                let routine = self.routine(method.clone().into());
                self.write(Place::Input(routine, 0), instance);
                self.text_methods.push(routine);
            }
            if is_shared {
                self.leave_null(object, class, SlotSet::MAX);
            }
        }
        (object, instance)
    }

    fn leave_null(&mut self, object: ObjectId, class: ClassIndex, slots: SlotSet) {
        for slot in
            (0..self.classes[class].decl.fields.len() as u32).filter(|&slot| slot_set(slot) & !slots == 0)
        {
            self.write(Place::Slot(object, slot), Type::NULL);
        }
    }

    pub(super) fn shared_instance(&mut self, item: &ItemRef) -> (ClassIndex, Type) {
        let class = self.class(item);
        (class, self.instance(class, true).1)
    }

    pub(super) fn construct(&mut self, item: &ItemRef, arguments: &[Type]) -> Type {
        let class = self.class(item);
        let decl = self.classes[class].decl.clone();
        let (object, instance) = self.instance(class, false);
        let constructor = decl.constructor(arguments.len());
        if self.constructions.insert((class, arguments.len())) {
            let mut seen_null = 0;
            let steps = decl.instance_init.iter().cloned().chain(constructor.cloned().map(InitStep::Call));
            let assigned = steps.fold(0, |assigned, step| match step {
                InitStep::Call(function) => {
                    self.follow_constructor(class, &function, assigned, &mut seen_null, 0)
                }
                InitStep::Read(_) => {
                    seen_null |= !assigned;
                    assigned
                }
            });
            self.leave_null(object, class, seen_null | !assigned);
        }

        self.initialise(&decl.instance_init, instance);
        if let Some(constructor) = constructor {
            self.call_function(constructor, instance, arguments);
        }
        let steps = decl.instance_init.iter().map(|step| match step {
            InitStep::Call(function) => ConstructionStep::Call(function.clone().into()),
            InitStep::Read(name) => ConstructionStep::Read(name.clone()),
        });
        self.inst.facts.construction = Some(Box::new(Construction {
            slots: slots_before(&decl, decl.properties.len()),
            fields: decl.fields.iter().map(|field| Effects::field(&field.name)).collect(),
            steps: steps.collect(),
            constructor: constructor.cloned().map(Into::into),
        }));
        if constructor.is_some() || arguments.is_empty() { instance } else { Type::NEVER }
    }

    /// Gives the slots that are assigned whenever the function returns. Adds to `seen_null` those that may
    /// be read before: by the function itself, or by whatever it hands `me` to.
    fn follow_constructor(
        &mut self,
        class: ClassIndex,
        function: &FunctionRef,
        on_entry: SlotSet,
        seen_null: &mut SlotSet,
        depth: usize,
    ) -> SlotSet {
        let function = self.program.function(function);
        let (routine, tables) = (&function.routines[RoutineId::main()], &function.tables);
        let me = routine.receiver;
        let mut assigned_at = IdVec::filled(SlotSet::MAX, routine.blocks.len());
        assigned_at[BlockId::new(0)] = on_entry;
        let mut on_return = SlotSet::MAX;
        // A back edge only ever brings more assigned slots, so one pass is enough.
        for (id, block) in routine.blocks.iter() {
            let mut assigned = assigned_at[id];
            if routine
                .phis_of(id)
                .iter()
                .flat_map(|phi| routine.inputs_of(phi))
                .any(|&(_, input)| Some(input) == me)
            {
                *seen_null |= !assigned;
            }
            let mut before_last = assigned;
            for inst in routine.insts_of(id) {
                before_last = assigned;
                let operands = routine.operands_of(inst);
                let uses = operands.iter().filter(|&&operand| Some(operand) == me).count();
                let is_on_me = uses == 1 && operands.first().copied() == me;
                let slot = |name| self.classes[class].slots.get(&tables[name]).copied().filter(|_| is_on_me);
                match inst.op {
                    _ if uses == 0 => {}
                    Op::Release => {}
                    Op::SetField(name) if let Some(slot) = slot(name) => assigned |= slot_set(slot),
                    Op::GetField(name) if let Some(slot) = slot(name) => {
                        *seen_null |= slot_set(slot) & !assigned
                    }
                    Op::CallParent(parent, name) if is_on_me && depth < MOST_PARENTS => {
                        let parent = self.class(&tables[parent]);
                        match self.classes[parent]
                            .decl
                            .method(&tables[name], operands.len() - 1)
                            .filter(|it| may_construct(&it.key))
                            .cloned()
                        {
                            Some(method) => {
                                assigned =
                                    self.follow_constructor(class, &method, assigned, seen_null, depth + 1)
                            }
                            None => *seen_null |= !assigned,
                        }
                    }
                    _ => *seen_null |= !assigned,
                }
            }
            match block.terminator {
                Terminator::Return(value) => {
                    on_return &= assigned;
                    *seen_null |= if Some(value) == me { !assigned } else { 0 };
                }
                Terminator::Try { ok, error } => {
                    assigned_at[ok] &= assigned;
                    assigned_at[error] &= before_last;
                }
                terminator => terminator.targets().for_each(|target| assigned_at[target] &= assigned),
            }
        }
        on_return
    }
}
