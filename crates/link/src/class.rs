//! A box as plain data, and the class that registering it gives.

use hako_mir::{BoxDecl, Field, FunctionRef, InitStep, Text};
use hako_runtime::{
    ClassId, ClassSpec, Failure, FunctionId, Instance, MAX_SLOTS, Method, Outcome, Property, PropertyKind,
    Runtime, Slot, Symbol, Value,
};

/// All that a runtime needs to know about a box. It refers to no compiler and to no runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassDescription {
    pub name: Text,
    /// The names that an instance passes `is` for.
    pub type_names: Vec<Text>,
    pub fields: Vec<Field>,
    pub properties: Vec<(Text, PropertyKind, FunctionId)>,
    /// Each with its parameter count.
    pub methods: Vec<(Text, u32, FunctionId)>,
    pub instance_init: Vec<Init<Text>>,
    pub shared_init: Vec<Init<Text>>,
}

/// One step in initialising an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Init<Name> {
    Call(FunctionId),
    /// Reads a `birth_once` property.
    Read(Name),
}

impl ClassDescription {
    pub fn new(decl: &BoxDecl, mut number: impl FnMut(&FunctionRef) -> FunctionId) -> ClassDescription {
        let [instance_init, shared_init] = [&decl.instance_init, &decl.shared_init].map(|steps| {
            let describe = |step: &InitStep| match step {
                InitStep::Call(function) => Init::Call(number(function)),
                InitStep::Read(name) => Init::Read(name.clone()),
            };
            steps.iter().map(describe).collect()
        });
        let properties = decl.properties.iter().map(|property| {
            let kind = match property.kind {
                hako_mir::PropertyKind::Computed => PropertyKind::Computed,
                hako_mir::PropertyKind::Once => PropertyKind::Once,
                hako_mir::PropertyKind::BirthOnce => PropertyKind::BirthOnce,
            };
            (property.name.clone(), kind, number(&property.function))
        });
        ClassDescription {
            name: decl.name.clone(),
            type_names: decl.type_names.clone(),
            fields: decl.fields.clone(),
            properties: properties.collect(),
            methods: decl.methods.iter().map(|it| (it.key.name.clone(), it.key.arity, number(it))).collect(),
            instance_init,
            shared_init,
        }
    }

    /// Fails if an instance would be too large to allocate.
    pub fn register(&self, runtime: &mut Runtime) -> Outcome<Class> {
        let slots = self.fields.iter().map(|field| Slot {
            name: runtime.intern(&field.name),
            is_weak: field.is_weak,
            is_declared: field.is_declared,
        });
        let spec = ClassSpec {
            slots: slots.collect(),
            name: runtime.intern(&self.name),
            is_also: self.type_names.iter().map(|name| runtime.intern(name)).collect(),
            properties: (self.properties.iter())
                .map(|&(ref name, kind, function)| Property { name: runtime.intern(name), kind, function })
                .collect(),
            methods: (self.methods.iter())
                .map(|&(ref name, parameters, function)| Method {
                    name: runtime.intern(name),
                    parameters,
                    function,
                })
                .collect(),
        };
        let id = runtime.define_class(spec);
        let slot_count = runtime.slot_count(id);
        if slot_count > MAX_SLOTS {
            return Err(Failure::OUT_OF_MEMORY);
        }
        let [instance_init, shared_init] = [&self.instance_init, &self.shared_init].map(|steps| {
            let link = |step: &Init<Text>| match step {
                Init::Call(function) => Init::Call(*function),
                Init::Read(name) => Init::Read(runtime.intern(name)),
            };
            steps.iter().map(link).collect()
        });
        Ok(Class { id, slot_count, instance_init, shared_init })
    }
}

/// A box that a runtime knows.
pub struct Class {
    id: ClassId,
    slot_count: usize,
    instance_init: Vec<Init<Symbol>>,
    shared_init: Vec<Init<Symbol>>,
}

impl Class {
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

fn run(runtime: &mut Runtime, instance: Value, steps: &[Init<Symbol>]) -> Outcome {
    for &step in steps {
        match step {
            Init::Call(function) => runtime.call_function(function, &instance, &[])?,
            Init::Read(name) => runtime.get_field(&instance, name)?,
        };
    }
    Ok(instance)
}
