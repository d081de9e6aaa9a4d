//! Code for this process, made one function at a time.
//!
//! The result is plain bytes, which any thread can make and hand on. They hold the [`Addresses`] that they
//! were made for as numbers, and work wherever they are placed. Placing and running them is the JIT's job.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    ExtFuncData, ExternalName, InstBuilder, MemFlagsData, SigRef, UserExternalName, Value,
};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::{CompiledCode, Context, FinalizedMachReloc};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hako_abi::{Binding, Helper};
use hako_base::Id;
use hako_lir::{Cpu, Function, Label, LinkId};

use crate::code_map::{CodeMap, Marker};
use crate::detour;
use crate::emit::{Destination, Target, emit};

/// Where the memory is that one function's code refers to.
///
/// Each of the function's links has a *cell* of two words: the word that the link stands for and, if the link
/// is a routine, the address to call. A cell can change after the code is made.
#[derive(Clone, Copy)]
pub struct Addresses {
    /// Laid out as [`hako_abi::context`] says.
    pub context: usize,
    /// Gives the address of a helper's code.
    pub helper: fn(Helper) -> usize,
    /// The cells, in the order of the links. [`Binding::Slot`] counts in these too.
    pub cells: usize,
    /// A word to which each call writes the address of its cell, so that one entry can stand in for many
    /// routines.
    pub callee: usize,
    /// Where the code of [`Compiler::detour_stub`] has been placed.
    pub detour_stub: usize,
    /// The link that names the function itself, which is called directly.
    pub itself: Option<LinkId>,
    /// For code that is profiled: a pointer to the word to which it writes its stack pointer before it calls a
    /// helper. Such code also gets a [`CodeMap`].
    pub trail: Option<usize>,
}

impl Addresses {
    pub const CELL_BYTES: usize = 16;
    pub const CELL_WORD_OFFSET: usize = 0;
    pub const CELL_ENTRY_OFFSET: usize = 8;

    fn cell(&self, index: usize) -> usize {
        self.cells + index * Addresses::CELL_BYTES
    }
}

/// The instructions of one function, which starts at the first byte.
pub struct MachineCode {
    bytes: Vec<u8>,
    pub map: Option<CodeMap>,
}

impl MachineCode {
    fn new(compiled: &CompiledCode, map: Option<CodeMap>) -> MachineCode {
        let mut bytes = compiled.buffer.data().to_vec();
        for recursive_call in compiled.buffer.relocs() {
            link_own_call(&mut bytes, recursive_call);
        }
        MachineCode { bytes, map }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Keeps Cranelift's working memory from one function to the next.
pub struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    builder: FunctionBuilderContext,
}

impl Compiler {
    /// With `verifies`, Cranelift checks its IR after each pass.
    pub fn new(verifies: bool) -> Compiler {
        let isa = crate::isa(false, Cpu::Native, verifies);
        Compiler { isa, context: Context::new(), builder: FunctionBuilderContext::new() }
    }

    /// `binding` is asked only about links whose words the code needs.
    pub fn compile(
        &mut self,
        lir: &Function,
        addresses: Addresses,
        binding: &mut dyn FnMut(LinkId) -> Binding,
    ) -> MachineCode {
        self.context.clear();
        let mut target = InProcess { addresses, binding, marker: addresses.trail.map(|_| Marker::new(lir)) };
        emit(lir, &mut target, &*self.isa, &mut self.context.func, &mut self.builder);
        let Some(marker) = target.marker else { return self.finish() };
        let compiled = marker.compile(&mut self.context, &*self.isa);
        let (compiled, map) = compiled.unwrap_or_else(|error| panic!("Cranelift failed: {error:?}"));
        MachineCode::new(&compiled, Some(map))
    }

    /// The code through which functions make their rare calls. One copy serves all of them.
    pub fn detour_stub(&mut self) -> MachineCode {
        self.context.clear();
        detour::emit_stub(&*self.isa, &mut self.context.func, &mut self.builder);
        self.finish()
    }

    /// Compiles the function in `self.context`.
    fn finish(&mut self) -> MachineCode {
        let compiled = self.context.compile(&*self.isa, &mut Default::default());
        let compiled = compiled.unwrap_or_else(|error| panic!("Cranelift failed: {:?}", error.inner));
        MachineCode::new(compiled, None)
    }
}

/// Fills in the distance of a recursive call, whose target is the start of `code`.
fn link_own_call(code: &mut [u8], reloc: &FinalizedMachReloc) {
    let field = code[reloc.offset as usize..].first_chunk_mut().expect("a relocation lies in the code");
    let distance = (reloc.addend - i64::from(reloc.offset)) as u32;
    *field = u32::to_le_bytes(match reloc.kind {
        Reloc::X86CallPCRel4 => distance,
        Reloc::Arm64Call => u32::from_le_bytes(*field) | (distance >> 2 & 0x03ff_ffff),
        other => unreachable!("only calls are relocated, but this is {other}"),
    });
}

struct InProcess<'a> {
    addresses: Addresses,
    binding: &'a mut dyn FnMut(LinkId) -> Binding,
    marker: Option<Marker>,
}

fn address(builder: &mut FunctionBuilder<'_>, address: usize) -> Value {
    builder.ins().iconst(I64, address as i64)
}

impl Target for InProcess<'_> {
    fn context(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        address(builder, self.addresses.context)
    }

    fn binding(&mut self, link: LinkId) -> Binding {
        (self.binding)(link)
    }

    fn slot(&mut self, builder: &mut FunctionBuilder<'_>, index: usize) -> (Value, usize) {
        (address(builder, self.addresses.cell(index)), Addresses::CELL_WORD_OFFSET)
    }

    fn helper(&mut self, builder: &mut FunctionBuilder<'_>, helper: Helper) -> Value {
        if let Some(trail) = self.addresses.trail {
            let (trail, flags) = (address(builder, trail), MemFlagsData::trusted());
            let word = builder.ins().load(I64, flags, trail, 0);
            let stack_pointer = builder.ins().get_stack_pointer(I64);
            builder.ins().store(flags, stack_pointer, word, 0);
        }
        builder.ins().iconst(I64, (self.addresses.helper)(helper) as i64)
    }

    fn begin(&mut self, builder: &mut FunctionBuilder<'_>, block: Label, index: usize) {
        if let Some(marker) = &mut self.marker {
            marker.mark(builder, block, index);
        }
    }

    fn detour(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        address(builder, self.addresses.detour_stub)
    }

    fn routine(&mut self, builder: &mut FunctionBuilder<'_>, link: LinkId, signature: SigRef) -> Destination {
        if self.addresses.itself == Some(link) {
            let name =
                ExternalName::user(builder.func.declare_imported_user_function(UserExternalName::new(0, 0)));
            let function = ExtFuncData { name, signature, colocated: true, patchable: false };
            return Destination::Direct(builder.import_function(function));
        }
        let cell = address(builder, self.addresses.cell(link.index()));
        let (callee, flags) = (address(builder, self.addresses.callee), MemFlagsData::trusted());
        builder.ins().store(flags, cell, callee, 0);
        Destination::Indirect(builder.ins().load(I64, flags, cell, Addresses::CELL_ENTRY_OFFSET as i32))
    }
}
