//! Position-independent object files: of a program or a part of one, and of the tables that join the parts.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{GlobalValue, GlobalValueData, InstBuilder, SigRef, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module};
use cranelift_object::object::write::Symbol;
use cranelift_object::object::{SymbolFlags, SymbolKind, SymbolScope};
use cranelift_object::{ObjectBuilder, ObjectModule};
use hako_abi::{Binding, Helper, context};
use hako_lir::{CONTEXT_SYMBOL, Cpu, ENTRIES_SYMBOL, Extent, LinkId, Object, ObjectRoutine};

use crate::detour;
use crate::emit::{Destination, Target, emit, load_constant, signature};

const WORD: usize = size_of::<u64>();

const CONSISTENT: &str = "each symbol is defined once, and always declared alike";
const WELL_FORMED: &str = "the object file is well formed";

/// With `verifies`, Cranelift checks its IR.
pub fn object(object: &Object<'_>, cpu: Cpu, verifies: bool) -> Vec<u8> {
    let isa = crate::isa(true, cpu, verifies);
    let mut module = new_module(isa.clone());
    let linkage = if object.extent == Extent::WholeProgram { Linkage::Local } else { Linkage::Hidden };
    let declare = |routine: &ObjectRoutine<'_>| {
        let signature = signature(&*isa, routine.lir.params.len());
        module.declare_function(routine.symbol, linkage, &signature).expect(CONSISTENT)
    };
    let ids: Vec<FuncId> = object.routines.iter().map(declare).collect();
    let (context, slots, first_slot) = match object.extent {
        Extent::WholeProgram => {
            let context = define_tables(&mut module, &ids, object.slots);
            (context, context, context::slot_offset(0))
        }
        Extent::Part { slots } => {
            let mut import =
                |name| module.declare_data(name, Linkage::Import, true, false).expect(CONSISTENT);
            (import(CONTEXT_SYMBOL), import(slots), 0)
        }
    };

    let (mut code, mut reused) = (module.make_context(), FunctionBuilderContext::new());
    let detour = module.declare_function("detour", Linkage::Local, &detour::signature()).expect(CONSISTENT);
    detour::emit_stub(&*isa, &mut code.func, &mut reused);
    module.define_function(detour, &mut code).expect("Cranelift accepts the stub");
    module.clear_context(&mut code);
    for (routine, id) in object.routines.iter().zip(ids) {
        let [context, slots] = [context, slots].map(|data| {
            let value = module.declare_data_in_func(data, &mut code.func);
            // What is imported ends up in the same library, so it can be addressed by its distance.
            if let GlobalValueData::Symbol { colocated, .. } = &mut code.func.global_values[value] {
                *colocated = true;
            }
            value
        });
        let target = &mut InObject { module: &mut module, routine, context, slots, first_slot, detour };
        hako_base::blame(&routine.name.function, || {
            emit(routine.lir, target, &*isa, &mut code.func, &mut reused);
            target.module.define_function(id, &mut code).expect("Cranelift accepts the code");
        });
        module.clear_context(&mut code);
    }
    module.finish().emit().expect(WELL_FORMED)
}

/// The object file that makes a program of its parts, whichever generator made those.
///
/// `routines` are the symbols of all routines, in the order of their entries. `parts` has the symbol and the
/// number of each part's slots, which follow the context in that order.
pub fn tables(routines: &[&str], parts: &[(&str, usize)]) -> Vec<u8> {
    let mut module = new_module(crate::isa(true, Cpu::Generic, false));
    // Only their addresses are taken, so any signature will do.
    let signature = module.make_signature();
    let import =
        |symbol: &&str| module.declare_function(symbol, Linkage::Import, &signature).expect(CONSISTENT);
    let ids: Vec<FuncId> = routines.iter().map(import).collect();
    let context = define_tables(&mut module, &ids, parts.iter().map(|&(_, slots)| slots).sum());

    let mut product = module.finish();
    let &Symbol { section, value: start, .. } = product.object.symbol(product.data_symbol(context));
    let mut first_slot = 0;
    for &(symbol, slots) in parts {
        product.object.add_symbol(Symbol {
            name: symbol.into(),
            value: start + context::slot_offset(first_slot) as u64,
            size: (slots * WORD) as u64,
            kind: SymbolKind::Data,
            scope: SymbolScope::Linkage,
            weak: false,
            section,
            flags: SymbolFlags::None,
        });
        first_slot += slots;
    }
    product.emit().expect(WELL_FORMED)
}

/// One word of [`data`].
pub enum DataWord<'a> {
    Number(u64),
    /// Of data that another object file defines.
    AddressOf(&'a str),
    AddressOfBytes(&'a [u8]),
}

/// An object file that defines only `symbol`, as constant words.
pub fn data(symbol: &str, words: &[DataWord<'_>]) -> Vec<u8> {
    let mut module = new_module(crate::isa(true, Cpu::Generic, false));
    let (mut table, mut contents) = (DataDescription::new(), Vec::new());
    for word in words {
        let (number, target) = match *word {
            DataWord::Number(number) => (number, None),
            DataWord::AddressOf(name) => {
                (0, Some(module.declare_data(name, Linkage::Import, false, false).expect(CONSISTENT)))
            }
            DataWord::AddressOfBytes(bytes) => {
                let (id, mut data) =
                    (module.declare_anonymous_data(false, false).expect(CONSISTENT), DataDescription::new());
                data.define(bytes.into());
                module.define_data(id, &data).expect(CONSISTENT);
                (0, Some(id))
            }
        };
        if let Some(target) = target {
            let target = module.declare_data_in_data(target, &mut table);
            table.write_data_addr(contents.len() as u32, target, 0);
        }
        contents.extend(number.to_ne_bytes());
    }
    table.define(contents.into());
    table.set_align(WORD as u64);
    let id = module.declare_data(symbol, Linkage::Export, false, false).expect(CONSISTENT);
    module.define_data(id, &table).expect(CONSISTENT);
    module.finish().emit().expect(WELL_FORMED)
}

fn new_module(isa: cranelift_codegen::isa::OwnedTargetIsa) -> ObjectModule {
    let builder = ObjectBuilder::new(isa, "hako", cranelift_module::default_libcall_names());
    ObjectModule::new(builder.expect("the machine has an object format"))
}

/// Defines the entries and the context, and gives the context.
fn define_tables(module: &mut ObjectModule, routines: &[FuncId], slots: usize) -> DataId {
    let mut entries = DataDescription::new();
    entries.define(vec![0; routines.len() * WORD].into());
    for (index, &id) in routines.iter().enumerate() {
        let function = module.declare_func_in_data(id, &mut entries);
        entries.write_function_addr((index * WORD) as u32, function);
    }
    export(module, ENTRIES_SYMBOL, entries);

    let mut context = DataDescription::new();
    context.define_zeroinit(context::slot_offset(slots));
    export(module, CONTEXT_SYMBOL, context)
}

fn export(module: &mut ObjectModule, name: &str, mut data: DataDescription) -> DataId {
    data.set_align(64);
    let id = module.declare_data(name, Linkage::Export, true, false).expect(CONSISTENT);
    module.define_data(id, &data).expect(CONSISTENT);
    id
}

struct InObject<'a> {
    module: &'a mut ObjectModule,
    routine: &'a ObjectRoutine<'a>,
    context: GlobalValue,
    /// The slots start `first_slot` bytes after this.
    slots: GlobalValue,
    first_slot: usize,
    detour: FuncId,
}

impl Target for InObject<'_> {
    fn context(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        builder.ins().symbol_value(I64, self.context)
    }

    fn binding(&mut self, link: LinkId) -> Binding {
        self.routine.links[link].binding
    }

    fn slot(&mut self, builder: &mut FunctionBuilder<'_>, index: usize) -> (Value, usize) {
        // Where the slots follow the context, one register serves both.
        let base = if self.first_slot == 0 { self.slots } else { self.context };
        (builder.ins().symbol_value(I64, base), self.first_slot + index * WORD)
    }

    fn helper(&mut self, builder: &mut FunctionBuilder<'_>, helper: Helper) -> Value {
        let context = self.context(builder);
        load_constant(builder, (context, context::helper_offset(helper)))
    }

    fn detour(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        let stub = self.module.declare_func_in_func(self.detour, builder.func);
        builder.ins().func_addr(I64, stub)
    }

    fn routine(&mut self, builder: &mut FunctionBuilder<'_>, link: LinkId, signature: SigRef) -> Destination {
        let symbol = self.routine.links[link].callee.expect("only routines are called");
        // A routine of this file has been declared already, and keeps its linkage.
        let id =
            self.module.declare_function(symbol, Linkage::Import, &builder.func.dfg.signatures[signature]);
        let callee = self.module.declare_func_in_func(id.expect(CONSISTENT), builder.func);
        builder.func.dfg.ext_funcs[callee].colocated = true;
        Destination::Direct(callee)
    }
}
