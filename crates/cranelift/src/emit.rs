//! One function of the low-level IR as Cranelift's IR.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee64;
use cranelift_codegen::ir::types::{F64, F64X2, I8, I8X16, I16, I32, I64, I64X2};
use cranelift_codegen::ir::{
    self, AbiParam, AliasRegion, AliasRegionData, FuncRef, InstBuilder, MemFlagsData, SigRef, Signature,
    StackSlot, StackSlotData, StackSlotKind, TrapCode, Value,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use hako_abi::{Binding, Helper};
use hako_base::{Id, IdVec};
use hako_lir::{
    Address, BinaryOpcode, Callee, Exit, Function, Inst, Label, LinkId, Operand, Region, Relation, Test,
    Type, UnaryOpcode, Var, Width,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::detour;
use crate::floats::{self, Saved};
use crate::variables::share;

/// Whether Cranelift has the comparisons that hold for a NaN on this processor.
const NEGATES_FLOAT_TESTS: bool = cfg!(target_arch = "x86_64");

/// How code reaches what lies outside it. That differs between code for this process and an object file.
pub(crate) trait Target {
    fn context(&mut self, builder: &mut FunctionBuilder<'_>) -> Value;
    fn binding(&mut self, link: LinkId) -> Binding;
    /// The address of a [`Binding::Slot`], as a base and an offset.
    fn slot(&mut self, builder: &mut FunctionBuilder<'_>, index: usize) -> (Value, usize);
    fn helper(&mut self, builder: &mut FunctionBuilder<'_>, helper: Helper) -> Value;
    /// The stub of [`detour`].
    fn detour(&mut self, builder: &mut FunctionBuilder<'_>) -> Value;
    /// Prepares a call of another routine. The call must be the very next instruction that is emitted.
    fn routine(&mut self, builder: &mut FunctionBuilder<'_>, link: LinkId, signature: SigRef) -> Destination;
    /// Comes before each of a block's instructions, and with the next index before its exit.
    fn begin(&mut self, _builder: &mut FunctionBuilder<'_>, _block: Label, _index: usize) {}
}

pub(crate) enum Destination {
    Direct(FuncRef),
    Indirect(Value),
}

/// The signature of a routine or helper that takes this many words.
pub(crate) fn signature(isa: &dyn TargetIsa, words: usize) -> Signature {
    let word = AbiParam::new(I64);
    Signature { params: vec![word; words], returns: vec![word; 2], call_conv: isa.default_call_conv() }
}

/// Reads a word that does not change while the code runs.
pub(crate) fn load_constant(builder: &mut FunctionBuilder<'_>, (base, offset): (Value, usize)) -> Value {
    builder.ins().load(I64, MemFlagsData::trusted().with_readonly(), base, offset as i32)
}

/// `into` must be empty.
pub(crate) fn emit(
    lir: &Function,
    target: &mut dyn Target,
    isa: &dyn TargetIsa,
    into: &mut ir::Function,
    reused: &mut FunctionBuilderContext,
) {
    into.signature = signature(isa, lir.params.len());
    let mut builder = FunctionBuilder::new(into, reused);
    let scratch = StackSlotData::new(StackSlotKind::ExplicitSlot, lir.scratch_bytes, 3);
    let mentions = lir.mentions();
    let mut emitter = Emitter {
        saved_floats: floats::saved_around_calls(lir, &mentions),
        float_slot: None,
        variables: share(lir, &mentions, |ty| builder.declare_var(machine_type(ty))),
        blocks: lir.blocks.ids().map(|_| builder.create_block()).collect(),
        scratch: builder.create_sized_stack_slot(scratch),
        detour: None,
        is_in_detour: false,
        signatures: FxHashMap::default(),
        regions: FxHashMap::default(),
        builder,
        lir,
        target,
        isa,
    };
    emitter.function();
    emitter.builder.finalize(isa.frontend_config());
}

fn machine_type(ty: Type) -> ir::Type {
    match ty {
        Type::Word => I64,
        Type::Float => F64,
        Type::WordPair => I64X2,
        Type::FloatPair => F64X2,
    }
}

struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    lir: &'a Function,
    target: &'a mut dyn Target,
    isa: &'a dyn TargetIsa,
    variables: IdVec<Var, Option<Variable>>,
    blocks: IdVec<Label, ir::Block>,
    scratch: StackSlot,
    saved_floats: Saved,
    /// Where they are saved.
    float_slot: Option<StackSlot>,
    /// The words that the stub of [`detour`] uses, and its signature.
    detour: Option<(StackSlot, SigRef)>,
    is_in_detour: bool,
    /// By the number of arguments.
    signatures: FxHashMap<usize, SigRef>,
    regions: FxHashMap<Region, AliasRegion>,
}

impl Emitter<'_> {
    fn function(&mut self) {
        let lir = self.lir;
        // Cranelift builds SSA best if each block is sealed as soon as all the edges to it have been emitted.
        let mut edges_to_come = IdVec::filled(0u32, lir.blocks.len());
        lir.blocks.values().flat_map(|block| block.exit.targets()).for_each(|to| edges_to_come[to] += 1);
        let detours = detour::detours(lir);

        for (label, block) in lir.blocks.iter() {
            self.is_in_detour = detours[label];
            self.builder.switch_to_block(self.blocks[label]);
            if label.index() == 0 {
                self.parameters(self.blocks[label]);
            } else if block.is_cold {
                self.builder.set_cold_block(self.blocks[label]);
            }
            for (index, inst) in block.insts.iter().enumerate() {
                self.target.begin(&mut self.builder, label, index);
                // A call by detour leaves the registers alone.
                let is_detour =
                    self.is_in_detour && matches!(inst, Inst::Call { callee: Callee::Helper(_), .. });
                match self.saved_floats.remove(&(label, index)) {
                    Some(floats) if !is_detour => self.call_saving(&floats, inst),
                    _ => self.inst(inst),
                }
            }
            self.target.begin(&mut self.builder, label, block.insts.len());
            self.exit(label, &block.exit);
            for to in block.exit.targets() {
                edges_to_come[to] -= 1;
                if edges_to_come[to] == 0 {
                    self.builder.seal_block(self.blocks[to]);
                }
            }
        }
    }

    fn call_saving(&mut self, floats: &[Var], call: &Inst) {
        let slot = *self.float_slot.get_or_insert_with(|| {
            let bytes = detour::offset(floats::MOST_SAVED) as u32;
            self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3))
        });
        for (word, &var) in floats.iter().enumerate() {
            let (value, address) =
                (self.operand(var.into()), self.builder.ins().stack_addr(I64, slot, detour::offset(word)));
            self.builder.ins().store(MemFlagsData::trusted(), value, address, 0);
        }
        self.inst(call);
        for (word, &var) in floats.iter().enumerate() {
            let address = self.builder.ins().stack_addr(I64, slot, detour::offset(word));
            let value = self.builder.ins().load(F64, MemFlagsData::trusted(), address, 0);
            self.assign(var, value);
        }
    }

    fn parameters(&mut self, entry: ir::Block) {
        self.builder.append_block_params_for_function_params(entry);
        self.builder.seal_block(entry);
        for (index, &param) in self.lir.params.iter().enumerate() {
            self.assign(param, self.builder.block_params(entry)[index]);
        }
    }

    fn variable(&self, var: Var) -> Variable {
        self.variables[var].expect("the code mentions it")
    }

    fn assign(&mut self, var: Var, value: Value) {
        self.builder.def_var(self.variable(var), value);
    }

    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => self.builder.use_var(self.variable(var)),
            Operand::Int(word) => self.builder.ins().iconst(I64, word),
            Operand::Float(bits) => self.builder.ins().f64const(Ieee64::with_bits(bits)),
            Operand::Link(link) => match self.target.binding(link) {
                Binding::Number(word) => self.builder.ins().iconst(I64, word as i64),
                Binding::Slot(index) => {
                    let slot = self.target.slot(&mut self.builder, index);
                    load_constant(&mut self.builder, slot)
                }
            },
            Operand::Context => self.target.context(&mut self.builder),
            Operand::Scratch => self.builder.ins().stack_addr(I64, self.scratch, 0),
        }
    }

    fn inst(&mut self, inst: &Inst) {
        let (to, value) = match *inst {
            Inst::Copy { to, from } => (to, self.operand(from)),
            Inst::Unary { to, op, a } => (to, self.unary(op, a)),
            Inst::Binary { to, op, a, b } => (to, self.binary(op, a, b)),
            Inst::Compare { to, test } => {
                let holds = self.test(test);
                (to, self.builder.ins().uextend(I64, holds))
            }
            Inst::Select { to, test, then, otherwise } => {
                let (holds, then, otherwise) = (self.test(test), self.operand(then), self.operand(otherwise));
                (to, self.builder.ins().select(holds, then, otherwise))
            }
            Inst::Load { to, from } => (to, self.load(from, self.lir.vars[to])),
            Inst::MatchBytes { to, from, first, more } => (to, self.match_bytes(from, first, more)),
            Inst::StackPosition { to } => (to, self.builder.ins().get_stack_pointer(I64)),
            Inst::Store { to, value } => return self.store(to, value),
            Inst::Call { results, callee, ref args } => return self.call(results, callee, args),
        };
        self.assign(to, value);
    }

    fn unary(&mut self, op: UnaryOpcode, a: Operand) -> Value {
        let (a, ins) = (self.operand(a), self.builder.ins());
        match op {
            UnaryOpcode::FloatNegate => ins.fneg(a),
            UnaryOpcode::FloatAbs => ins.fabs(a),
            UnaryOpcode::FloatSqrt => ins.sqrt(a),
            UnaryOpcode::IntToFloat => ins.fcvt_from_sint(F64, a),
            UnaryOpcode::FloatToInt => ins.fcvt_to_sint_sat(I64, a),
            UnaryOpcode::FloatToBits => ins.bitcast(I64, MemFlagsData::new(), a),
            UnaryOpcode::BitsToFloat => ins.bitcast(F64, MemFlagsData::new(), a),
            UnaryOpcode::TrailingZeros => ins.ctz(a),
            UnaryOpcode::WordTwice => ins.splat(I64X2, a),
            UnaryOpcode::FloatTwice => ins.splat(F64X2, a),
            UnaryOpcode::SumOfPair => {
                let [low, high] = [0, 1].map(|half| self.builder.ins().extractlane(a, half));
                self.builder.ins().iadd(low, high)
            }
        }
    }

    fn match_bytes(&mut self, from: Address, first: Operand, more: u8) -> Value {
        let (base, flags) = (self.operand(from.base), self.flags(from.region));
        let bytes = self.builder.ins().load(I8X16, flags, base, from.offset);
        let first = self.in_every_byte(first);
        let matches = if more == 0 {
            self.builder.ins().icmp(IntCC::Equal, bytes, first)
        } else {
            let distances = self.builder.ins().isub(bytes, first);
            let more = self.in_every_byte(Operand::Int(more.into()));
            self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, distances, more)
        };
        let bits = self.builder.ins().vhigh_bits(I32, matches);
        self.builder.ins().uextend(I64, bits)
    }

    fn in_every_byte(&mut self, operand: Operand) -> Value {
        let word = self.operand(operand);
        let byte = self.builder.ins().ireduce(I8, word);
        self.builder.ins().splat(I8X16, byte)
    }

    fn binary(&mut self, op: BinaryOpcode, a: Operand, b: Operand) -> Value {
        let (a, b, ins) = (self.operand(a), self.operand(b), self.builder.ins());
        match op {
            BinaryOpcode::Add => ins.iadd(a, b),
            BinaryOpcode::Subtract => ins.isub(a, b),
            BinaryOpcode::Multiply => ins.imul(a, b),
            BinaryOpcode::Divide => ins.sdiv(a, b),
            BinaryOpcode::Remainder => ins.srem(a, b),
            BinaryOpcode::And => ins.band(a, b),
            BinaryOpcode::Or => ins.bor(a, b),
            BinaryOpcode::Xor => ins.bxor(a, b),
            BinaryOpcode::ShiftLeft => ins.ishl(a, b),
            BinaryOpcode::ShiftRightUnsigned => ins.ushr(a, b),
            BinaryOpcode::ShiftRightSigned => ins.sshr(a, b),
            BinaryOpcode::FloatAdd => ins.fadd(a, b),
            BinaryOpcode::FloatSubtract => ins.fsub(a, b),
            BinaryOpcode::FloatMultiply => ins.fmul(a, b),
            BinaryOpcode::FloatDivide => ins.fdiv(a, b),
        }
    }

    fn test(&mut self, test: Test) -> Value {
        self.has_outcome(test, true)
    }

    fn has_outcome(&mut self, Test { relation, a, b }: Test, outcome: bool) -> Value {
        let (of_words, of_floats) = match relation {
            Relation::Equal => (IntCC::Equal, FloatCC::Equal),
            Relation::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Relation::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Relation::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Relation::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Relation::BelowOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        let (of_words, of_floats) =
            if outcome { (of_words, of_floats) } else { (of_words.complement(), of_floats.complement()) };
        let (ty, a, b, ins) = (self.lir.type_of(a), self.operand(a), self.operand(b), self.builder.ins());
        if ty == Type::Float { ins.fcmp(of_floats, a, b) } else { ins.icmp(of_words, a, b) }
    }

    /// Tells Cranelift which accesses cannot overlap, so that it can remove repeated loads.
    fn flags(&mut self, region: Region) -> MemFlagsData {
        /// Cranelift allows a function only so many different memory flags, so slots share this many regions.
        const SLOT_REGIONS: u32 = 64;
        let flags = MemFlagsData::new().with_notrap();
        let region = match region {
            Region::Any | Region::Volatile => return flags,
            Region::Constant => return flags.with_readonly(),
            Region::Unboxed | Region::Number | Region::NoNumber => Region::Element,
            Region::FixedEntry => Region::Map,
            Region::GrowingText => Region::Text,
            Region::Slot(index) => Region::Slot(index % SLOT_REGIONS),
            _ => region,
        };
        let data = AliasRegionData { user_id: self.regions.len() as u32, description: "".into() };
        let regions = &mut self.builder.func.dfg.alias_regions;
        flags.with_alias_region(Some(*self.regions.entry(region).or_insert_with(|| regions.insert(data))))
    }

    fn load(&mut self, Address { base, offset, width, region }: Address, ty: Type) -> Value {
        let (base, flags) = (self.operand(base), self.flags(region));
        if matches!(region, Region::Any | Region::Volatile) {
            // The load must really be made. This emits nothing, but Cranelift then forgets what memory holds.
            self.builder.ins().sequence_point();
        }
        let ins = self.builder.ins();
        match width {
            Width::Byte => ins.uload8(I64, flags, base, offset),
            Width::Half => ins.uload16(I64, flags, base, offset),
            Width::Int32 => ins.uload32(flags, base, offset),
            Width::Word => ins.load(machine_type(ty), flags, base, offset),
        }
    }

    fn store(&mut self, Address { base, offset, width, region }: Address, value: Operand) {
        let (base, flags, value) = (self.operand(base), self.flags(region), self.operand(value));
        let value = match width {
            Width::Byte => self.builder.ins().ireduce(I8, value),
            Width::Half => self.builder.ins().ireduce(I16, value),
            Width::Int32 => self.builder.ins().ireduce(I32, value),
            Width::Word => value,
        };
        self.builder.ins().store(flags, value, base, offset);
    }

    fn call(&mut self, results: [Option<Var>; 2], callee: Callee, args: &[Operand]) {
        let args: SmallVec<[Value; 6]> = args.iter().map(|&arg| self.operand(arg)).collect();
        if let (Callee::Helper(helper), true) = (callee, self.is_in_detour) {
            return self.call_by_detour(results, helper, &args);
        }
        let signature = *(self.signatures.entry(args.len()))
            .or_insert_with(|| self.builder.import_signature(signature(self.isa, args.len())));
        let destination = match callee {
            Callee::Helper(helper) => Destination::Indirect(self.target.helper(&mut self.builder, helper)),
            Callee::Routine(link) => self.target.routine(&mut self.builder, link, signature),
        };
        let call = match destination {
            Destination::Direct(function) => self.builder.ins().call(function, &args),
            Destination::Indirect(address) => self.builder.ins().call_indirect(signature, address, &args),
        };
        for (index, result) in results.into_iter().enumerate() {
            if let Some(var) = result {
                self.assign(var, self.builder.inst_results(call)[index]);
            }
        }
    }

    fn call_by_detour(&mut self, results: [Option<Var>; 2], helper: Helper, args: &[Value]) {
        let (slot, signature) = *self.detour.get_or_insert_with(|| {
            let bytes = detour::offset(detour::FRAME_WORDS) as u32;
            let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3);
            (self.builder.create_sized_stack_slot(slot), self.builder.import_signature(detour::signature()))
        });
        let (helper, flags) = (self.target.helper(&mut self.builder, helper), MemFlagsData::trusted());
        for (word, &value) in [helper].iter().chain(args).enumerate() {
            let address = self.builder.ins().stack_addr(I64, slot, detour::offset(word));
            self.builder.ins().store(flags, value, address, 0);
        }
        let (stub, frame) =
            (self.target.detour(&mut self.builder), self.builder.ins().stack_addr(I64, slot, 0));
        self.builder.ins().call_indirect(signature, stub, &[frame]);
        for (word, result) in results.into_iter().enumerate() {
            if let Some(var) = result {
                let address = self.builder.ins().stack_addr(I64, slot, detour::offset(word));
                let value = self.builder.ins().load(I64, flags, address, 0);
                self.assign(var, value);
            }
        }
    }

    /// Cases whose numbers are not known yet are tested one by one, before the others.
    fn switch(&mut self, value: Operand, cases: &[(LinkId, Label)], otherwise: Label) {
        let (value, mut numbered) = (self.operand(value), BTreeMap::new());
        for &(link, to) in cases {
            if let Binding::Number(case) = self.target.binding(link) {
                numbered.insert(case, self.blocks[to]);
                continue;
            }
            let (case, next) = (self.operand(Operand::Link(link)), self.builder.create_block());
            let is_equal = self.builder.ins().icmp(IntCC::Equal, value, case);
            self.builder.ins().brif(is_equal, self.blocks[to], [], next, []);
            self.builder.seal_block(next);
            self.builder.switch_to_block(next);
        }
        let otherwise = self.blocks[otherwise];
        dense_switch(numbered, otherwise).emit(&mut self.builder, value, otherwise);
    }

    fn exit(&mut self, label: Label, exit: &Exit) {
        match *exit {
            Exit::Jump(to) => _ = self.builder.ins().jump(self.blocks[to], []),
            Exit::Branch { test, then, otherwise } => {
                // Cranelift lays the code out afresh, with a branch's second target first. That would scatter a loop
                // among its exits, and make the usual way a taken jump. Only a jump back should be its first.
                let is_swapped =
                    then > label && (self.lir.type_of(test.a) == Type::Word || NEGATES_FLOAT_TESTS);
                let (first, second) = if is_swapped { (otherwise, then) } else { (then, otherwise) };
                let takes_first = self.has_outcome(test, !is_swapped);
                self.builder.ins().brif(takes_first, self.blocks[first], [], self.blocks[second], []);
            }
            Exit::Switch { value, ref cases, otherwise } => self.switch(value, cases, otherwise),
            Exit::Return { tag, payload } => {
                let words = [self.operand(tag), self.operand(payload)];
                self.builder.ins().return_(&words);
            }
            Exit::Unreachable => _ = self.builder.ins().trap(TrapCode::unwrap_user(1)),
        }
    }
}

/// Cranelift makes a jump table only of consecutive numbers, and searches among the tables. Each step of that
/// search may be mispredicted, so short gaps between the numbers are filled.
fn dense_switch(targets: BTreeMap<u64, ir::Block>, otherwise: ir::Block) -> Switch {
    /// With fewer cases, comparing is as fast as a table.
    const FEWEST_CASES: usize = 5;
    const LONGEST_GAP: u64 = 32;

    let (mut switch, mut previous) = (Switch::new(), None);
    for (&case, &target) in &targets {
        if let Some(previous) = previous.replace(case)
            && targets.len() >= FEWEST_CASES
            && case - previous <= LONGEST_GAP
        {
            (previous + 1..case).for_each(|unused| switch.set_entry(unused.into(), otherwise));
        }
        switch.set_entry(case.into(), target);
    }
    switch
}
