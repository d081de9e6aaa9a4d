//! A whole program as a position-independent object file that needs no symbol from outside.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{GlobalValue, InstBuilder, SigRef, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleResult};
use cranelift_object::{ObjectBuilder, ObjectModule};
use hako_abi::{Binding, Helper, Link, context};
use hako_base::RoutineRef;
use hako_lir::{Function, LinkId};
use rustc_hash::FxHashMap;

use crate::detour;
use crate::emit::{Destination, Target, emit, load_constant, signature};

const WORD: usize = size_of::<u64>();

/// The file defines two global symbols. `hako_context` is zeroed room for a [`context`] and then `slots`
/// words, and `hako_entries` has the address of each routine, in order.
///
/// `routines` must include all that any of them calls. With `verifies`, Cranelift checks its IR.
pub fn object(
    routines: &[(RoutineRef, &Function)],
    slots: usize,
    binding: &dyn Fn(&Link) -> Binding,
    verifies: bool,
) -> Vec<u8> {
    let module = fill_module(routines, slots, binding, verifies);
    let module = module.unwrap_or_else(|error| panic!("Cranelift failed: {error:?}"));
    module.finish().emit().expect("the object file is well formed")
}

#[expect(clippy::result_large_err, reason = "the error is Cranelift's")]
fn fill_module(
    routines: &[(RoutineRef, &Function)],
    slots: usize,
    binding: &dyn Fn(&Link) -> Binding,
    verifies: bool,
) -> ModuleResult<ObjectModule> {
    let isa = crate::isa(true, verifies);
    let builder = ObjectBuilder::new(isa.clone(), "hako", cranelift_module::default_libcall_names())?;
    let mut module = ObjectModule::new(builder);

    let mut data = DataDescription::new();
    data.define_zeroinit(context::slot_offset(slots));
    let context = export(&mut module, "hako_context", data)?;

    let mut data = DataDescription::new();
    data.define(vec![0; routines.len() * WORD].into());
    let mut ids = FxHashMap::default();
    for (index, (name, lir)) in routines.iter().enumerate() {
        let signature = signature(&*isa, lir.params.len());
        let id = module.declare_function(&format!("routine{index}"), Linkage::Local, &signature)?;
        let function = module.declare_func_in_data(id, &mut data);
        data.write_function_addr((index * WORD) as u32, function);
        ids.insert(name, id);
    }
    export(&mut module, "hako_entries", data)?;

    let (mut code, mut reused) = (module.make_context(), FunctionBuilderContext::new());
    let detour = module.declare_function("detour", Linkage::Local, &detour::signature())?;
    detour::emit_stub(&*isa, &mut code.func, &mut reused);
    module.define_function(detour, &mut code)?;
    module.clear_context(&mut code);
    for (name, lir) in routines {
        let context = module.declare_data_in_func(context, &mut code.func);
        let target = &mut InObject { module: &mut module, ids: &ids, lir, context, detour, binding };
        hako_base::blame(&name.function, || {
            emit(lir, target, &*isa, &mut code.func, &mut reused);
            target.module.define_function(ids[name], &mut code).expect("Cranelift accepts the code");
        });
        module.clear_context(&mut code);
    }
    Ok(module)
}

#[expect(clippy::result_large_err, reason = "the error is Cranelift's")]
fn export(module: &mut ObjectModule, name: &str, mut data: DataDescription) -> ModuleResult<DataId> {
    data.set_align(16);
    let id = module.declare_data(name, Linkage::Export, true, false)?;
    module.define_data(id, &data).map(|()| id)
}

struct InObject<'a> {
    module: &'a mut ObjectModule,
    ids: &'a FxHashMap<&'a RoutineRef, FuncId>,
    lir: &'a Function,
    context: GlobalValue,
    detour: FuncId,
    binding: &'a dyn Fn(&Link) -> Binding,
}

impl Target for InObject<'_> {
    fn context(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        builder.ins().symbol_value(I64, self.context)
    }

    fn binding(&mut self, link: LinkId) -> Binding {
        (self.binding)(&self.lir.links[link])
    }

    fn slot(&mut self, builder: &mut FunctionBuilder<'_>, index: usize) -> (Value, usize) {
        (self.context(builder), context::slot_offset(index))
    }

    fn helper(&mut self, builder: &mut FunctionBuilder<'_>, helper: Helper) -> Value {
        let context = self.context(builder);
        load_constant(builder, (context, context::helper_offset(helper)))
    }

    fn detour(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        let stub = self.module.declare_func_in_func(self.detour, builder.func);
        builder.ins().func_addr(I64, stub)
    }

    fn routine(&mut self, builder: &mut FunctionBuilder<'_>, link: LinkId, _: SigRef) -> Destination {
        let Link::Routine(routine) = &self.lir.links[link] else { unreachable!("only routines are called") };
        Destination::Direct(self.module.declare_func_in_func(self.ids[routine], builder.func))
    }
}
