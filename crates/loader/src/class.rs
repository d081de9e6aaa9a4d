//! A box as a class of the runtime, and making instances of it.

use hako_base::{BoxDecl, FunctionRef, InitStep};
use hako_runtime::{
    ClassId, ClassSpec, Failure, FunctionId, Instance, MAX_SLOTS, Method, Outcome, Property, PropertyKind,
    Runtime, Slot, Symbol, Value,
};

/// One step in initialising an instance.
#[derive(Clone, Copy)]
enum Init {
    Call(FunctionId),
    /// Reads a `birth_once` property.
    Read(Symbol),
}

/// A box that a runtime knows.
pub struct Class {
    id: ClassId,
    slot_count: usize,
    instance_init: Vec<Init>,
    shared_init: Vec<Init>,
}

impl Class {
    /// Fails if an instance would be too large to allocate.
    pub(crate) fn register(
        decl: &BoxDecl,
        runtime: &mut Runtime,
        number: impl Fn(&FunctionRef) -> FunctionId,
    ) -> Outcome<Class> {
        let spec = class_spec(decl, runtime, &number);
        let id = runtime.define_class(spec);
        let slot_count = runtime.slot_count(id);
        if slot_count > MAX_SLOTS {
            return Err(Failure::OUT_OF_MEMORY);
        }
        let [instance_init, shared_init] = [&decl.instance_init, &decl.shared_init].map(|steps| {
            let link = |step: &InitStep| match step {
                InitStep::Call(function) => Init::Call(number(function)),
                InitStep::Read(name) => Init::Read(runtime.intern(name)),
            };
            steps.iter().map(link).collect()
        });
        Ok(Class { id, slot_count, instance_init, shared_init })
    }

    pub fn id(&self) -> ClassId {
        self.id
    }

    /// An instance whose fields are null.
    #[inline(always)]
    pub(crate) fn allocate(&self) -> Value {
        Instance::new(self.id, self.slot_count).into()
    }

    /// All that `new` does before it calls the constructor.
    #[inline(always)]
    pub fn instantiate(&self, runtime: &mut Runtime) -> Outcome {
        let instance = self.allocate();
        if self.instance_init.is_empty() { Ok(instance) } else { run(runtime, instance, &self.instance_init) }
    }

    pub(crate) fn initialise_shared(&self, runtime: &mut Runtime, instance: Value) -> Outcome {
        run(runtime, instance, &self.shared_init)
    }
}

fn class_spec(
    decl: &BoxDecl,
    runtime: &mut Runtime,
    number: impl Fn(&FunctionRef) -> FunctionId,
) -> ClassSpec {
    let slots = decl.fields.iter().map(|field| Slot {
        name: runtime.intern(&field.name),
        is_weak: field.is_weak,
        is_declared: field.is_declared,
        is_static: field.is_static,
    });
    ClassSpec {
        slots: slots.collect(),
        name: runtime.intern(&decl.name),
        is_also: decl.type_names.iter().map(|name| runtime.intern(name)).collect(),
        properties: (decl.properties.iter())
            .map(|property| Property {
                name: runtime.intern(&property.name),
                kind: property_kind(property.kind),
                function: number(&property.function),
            })
            .collect(),
        methods: (decl.methods.iter())
            .map(|method| Method {
                name: runtime.intern(&method.key.name),
                parameters: method.key.arity,
                function: number(method),
            })
            .collect(),
    }
}

fn property_kind(kind: hako_base::PropertyKind) -> PropertyKind {
    match kind {
        hako_base::PropertyKind::Computed => PropertyKind::Computed,
        hako_base::PropertyKind::Once => PropertyKind::Once,
        hako_base::PropertyKind::BirthOnce => PropertyKind::BirthOnce,
    }
}

fn run(runtime: &mut Runtime, instance: Value, steps: &[Init]) -> Outcome {
    for &step in steps {
        match step {
            Init::Call(function) => runtime.call_function(function, &instance, &[])?,
            Init::Read(name) => runtime.get_field(&instance, name)?,
        };
    }
    Ok(instance)
}
