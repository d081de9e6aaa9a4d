//! Code that runs in this process. Each function has a mapping of its own, so each can be freed alone.

use std::cell::Cell;
use std::io;
use std::mem::offset_of;
use std::sync::OnceLock;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    ExtFuncData, ExternalName, InstBuilder, MemFlagsData, SigRef, UserExternalName, Value,
};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::{Context, FinalizedMachReloc};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hako_mir::Id;
use hako_native::{Binding, Entry, Helper};
use hako_opt::lir::{Function, LinkId};
use memmap2::{Mmap, MmapMut};

use crate::detour;
use crate::emit::{Destination, Target, emit};

/// What code reads about one of its links while it runs.
#[repr(C)]
pub struct LinkCell {
    pub word: Cell<u64>,
    /// For a routine: what a call goes to.
    pub entry: Cell<Entry>,
}

/// The memory that one function's code refers to.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub context: *const hako_native::Context,
    /// One for each link. [`Binding::Slot`] counts in these too.
    pub cells: *const LinkCell,
    /// Each call notes its cell here, so that one entry can stand in for many routines.
    pub callee: *mut *const LinkCell,
    /// The link that names the function itself, which is called directly.
    pub itself: Option<LinkId>,
}

pub struct MachineCode {
    memory: Mmap,
    start: usize,
}

impl MachineCode {
    pub fn entry(&self) -> Entry {
        // SAFETY: a function of this type starts there, and calling it is unsafe in its own right.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.memory[self.start..].as_ptr()) }
    }

    pub fn bytes(&self) -> usize {
        self.memory.len() - self.start
    }
}

pub struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    builder: FunctionBuilderContext,
    next_start: usize,
}

impl Compiler {
    /// With `verifies`, Cranelift checks its IR after each pass.
    pub fn new(verifies: bool) -> Compiler {
        let isa = crate::isa(false, verifies);
        Compiler { isa, context: Context::new(), builder: FunctionBuilderContext::new(), next_start: 0 }
    }

    /// `binding` is asked only about links whose words the code needs. Fails if memory cannot be mapped.
    pub fn compile(
        &mut self,
        lir: &Function,
        addresses: Addresses,
        binding: &mut dyn FnMut(LinkId) -> Binding,
    ) -> io::Result<MachineCode> {
        let target = &mut InMemory { addresses, detour: self.detour()?.entry() as *const u8, binding };
        self.context.clear();
        emit(lir, target, &*self.isa, &mut self.context.func, &mut self.builder);
        self.finish()
    }

    fn detour(&mut self) -> io::Result<&'static MachineCode> {
        static STUB: OnceLock<MachineCode> = OnceLock::new();
        if let Some(stub) = STUB.get() {
            return Ok(stub);
        }
        self.context.clear();
        detour::emit_stub(&*self.isa, &mut self.context.func, &mut self.builder);
        let stub = self.finish()?;
        Ok(STUB.get_or_init(|| stub))
    }

    /// Compiles the function in `self.context`.
    fn finish(&mut self) -> io::Result<MachineCode> {
        const PAGE: usize = 4096;
        const CACHE_LINE: usize = 64;

        let compiled = self.context.compile(&*self.isa, &mut Default::default());
        let buffer = &compiled.unwrap_or_else(|error| panic!("Cranelift failed: {:?}", error.inner)).buffer;
        let code = buffer.data();

        // If all functions began their pages, they would compete for the same few sets of the cache.
        let start = self.next_start % PAGE;
        self.next_start = start + code.len().next_multiple_of(CACHE_LINE);
        let mut memory = MmapMut::map_anon(start + code.len())?;
        memory[start..].copy_from_slice(code);
        buffer.relocs().iter().for_each(|reloc| link_own_call(&mut memory[start..], reloc));
        Ok(MachineCode { memory: memory.make_exec()?, start })
    }
}

/// Points a call to the start of `code`.
fn link_own_call(code: &mut [u8], reloc: &FinalizedMachReloc) {
    let field = code[reloc.offset as usize..].first_chunk_mut().expect("a relocation lies in the code");
    let distance = (reloc.addend - i64::from(reloc.offset)) as u32;
    *field = u32::to_le_bytes(match reloc.kind {
        Reloc::X86CallPCRel4 => distance,
        Reloc::Arm64Call => u32::from_le_bytes(*field) | (distance >> 2 & 0x03ff_ffff),
        other => unreachable!("only calls are relocated, but this is {other}"),
    });
}

struct InMemory<'a> {
    addresses: Addresses,
    detour: *const u8,
    binding: &'a mut dyn FnMut(LinkId) -> Binding,
}

fn address<T>(builder: &mut FunctionBuilder<'_>, pointer: *const T) -> Value {
    builder.ins().iconst(I64, pointer as i64)
}

impl Target for InMemory<'_> {
    fn context(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        address(builder, self.addresses.context)
    }

    fn binding(&mut self, link: LinkId) -> Binding {
        (self.binding)(link)
    }

    fn slot(&mut self, builder: &mut FunctionBuilder<'_>, index: usize) -> (Value, usize) {
        (address(builder, self.addresses.cells.wrapping_add(index)), offset_of!(LinkCell, word))
    }

    fn helper(&mut self, builder: &mut FunctionBuilder<'_>, helper: Helper) -> Value {
        builder.ins().iconst(I64, helper.address() as i64)
    }

    fn detour(&mut self, builder: &mut FunctionBuilder<'_>) -> Value {
        address(builder, self.detour)
    }

    fn routine(&mut self, builder: &mut FunctionBuilder<'_>, link: LinkId, signature: SigRef) -> Destination {
        if self.addresses.itself == Some(link) {
            let name =
                ExternalName::user(builder.func.declare_imported_user_function(UserExternalName::new(0, 0)));
            let function = ExtFuncData { name, signature, colocated: true, patchable: false };
            return Destination::Direct(builder.import_function(function));
        }
        let cell = address(builder, self.addresses.cells.wrapping_add(link.index()));
        let (callee, flags) = (address(builder, self.addresses.callee), MemFlagsData::trusted());
        builder.ins().store(flags, cell, callee, 0);
        Destination::Indirect(builder.ins().load(I64, flags, cell, offset_of!(LinkCell, entry) as i32))
    }
}
