//! One function as LLVM instructions.
//!
//! A variable whose value passes from one block to another lives in an `alloca`, from which LLVM builds SSA.
//! Within a block, each use names the value that was assigned last.

use std::fmt::{self, Display};

use hako_abi::{Binding, Effect, Helper, context};
use hako_base::print::comma_list;
use hako_base::{Id, IdVec, push_line};
use hako_lir::{
    Address, BinaryOpcode, BoundLink, Callee, Exit, Function, Inst, Label, LinkId, MATCHED_BYTES,
    ObjectRoutine, Operand, Region, Relation, Test, Type, UnaryOpcode, Var, Width,
};

use crate::module::{EMPTY_NODE, Module, Regions};
use crate::types::{self, PAIR, Pointers, name};

/// How much likelier an ordinary block is than a cold one.
const WARM_WEIGHT: u32 = 2000;

pub(crate) fn write(module: &mut Module, &ObjectRoutine { symbol, lir, links, .. }: &ObjectRoutine<'_>) {
    let Module { out, regions, pointers, context, slots } = module;
    let linkage = if slots.is_some() { "hidden" } else { "internal" };
    let params: Vec<_> = (0..lir.params.len() as u32).map(Value::Local).collect();
    let typed: Vec<_> = params.iter().map(|param| format!("i64 {param}")).collect();
    push_line!(out, "define {linkage} {PAIR} @{symbol}({}) #0 {{", comma_list(&typed));
    push_line!(out, "  {SCRATCH} = alloca i8, i32 {}, align 8", lir.scratch_bytes.max(8));
    push_line!(out, "  {CONTEXT} = bitcast {context} to {}", pointers.to("i8"));
    if let Some(slots) = slots {
        push_line!(out, "  {SLOTS} = bitcast {slots} to {}", pointers.to("i8"));
    }
    // A variable carries a value from one block to another if some block reads it before it assigns it.
    let in_memory: IdVec<Var, bool> = lir.mentions().values().map(|var| !var.readers.is_empty()).collect();
    for (var, &ty) in lir.vars.iter().filter(|&(var, _)| in_memory[var]) {
        push_line!(out, "  %{var} = alloca {}", name(ty));
    }

    let mut writer = Writer {
        out,
        lir,
        links,
        has_own_slots: slots.is_some(),
        regions,
        pointers: *pointers,
        in_memory,
        latest: IdVec::filled(None, lir.vars.len()),
        block: Label::new(0),
        locals: params.len() as u32,
    };
    lir.params.iter().zip(params).for_each(|(&var, value)| writer.assign(var, value));
    for (label, block) in lir.blocks.iter() {
        writer.block = label;
        if label.index() > 0 {
            push_line!(writer.out, "{label}:");
        }
        block.insts.iter().for_each(|inst| writer.inst(inst));
        writer.exit(&block.exit);
    }
    out.push_str("}\n\n");
}

#[derive(Clone, Copy)]
enum Value {
    Local(u32),
    Int(i64),
    Float(u64),
    Named(&'static str),
}

const CONTEXT: Value = Value::Named("%context");
const SLOTS: Value = Value::Named("%slots");
const SCRATCH: Value = Value::Named("%scratch");

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Local(number) => write!(f, "%t{number}"),
            Value::Int(value) => value.fmt(f),
            Value::Float(bits) => write!(f, "0x{bits:016X}"),
            Value::Named(name) => f.write_str(name),
        }
    }
}

struct Writer<'a> {
    out: &'a mut String,
    lir: &'a Function,
    links: &'a IdVec<LinkId, BoundLink<'a>>,
    /// Whether the slots are at [`SLOTS`], rather than after the context.
    has_own_slots: bool,
    regions: &'a mut Regions,
    pointers: Pointers,
    in_memory: IdVec<Var, bool>,
    /// The value that each variable was last given or loaded as, and the block where that happened. In any
    /// other block, it has to be loaded again.
    latest: IdVec<Var, Option<(Label, Value)>>,
    block: Label,
    locals: u32,
}

/// Writes an instruction that has a result, and gives that.
macro_rules! value {
    ($writer:ident, $($instruction:tt)*) => {{
        let result = Value::Local($writer.locals);
        $writer.locals += 1;
        push_line!($writer.out, "  {result} = {}", format_args!($($instruction)*));
        result
    }};
}

impl Writer<'_> {
    fn inst(&mut self, inst: &Inst) {
        let (to, value) = match *inst {
            Inst::Copy { to, from } => (to, self.operand(from)),
            Inst::Unary { to, op, a } => (to, self.unary(op, a)),
            Inst::Binary { to, op, a, b } => {
                let (a, b) = (self.operand(a), self.operand(b));
                (to, value!(self, "{} {} {a}, {b}", opcode(op), name(self.lir.vars[to])))
            }
            Inst::Compare { to, test } => {
                let holds = self.test(test);
                (to, value!(self, "zext i1 {holds} to i64"))
            }
            Inst::Select { to, test, then, otherwise } => {
                let (holds, then, otherwise) = (self.test(test), self.operand(then), self.operand(otherwise));
                let ty = name(self.lir.vars[to]);
                (to, value!(self, "select i1 {holds}, {ty} {then}, {ty} {otherwise}"))
            }
            Inst::Load { to, from } => (to, self.load(from, self.lir.vars[to])),
            Inst::MatchBytes { to, from, first, more } => (to, self.match_bytes(from, first, more)),
            Inst::StackPosition { to } => (to, self.operand(Operand::Scratch)),
            Inst::Store { to, value } => return self.store(to, value),
            Inst::Call { results, callee, ref args } => return self.call(results, callee, args),
        };
        self.assign(to, value);
    }

    fn unary(&mut self, op: UnaryOpcode, operand: Operand) -> Value {
        let a = self.operand(operand);
        match op {
            UnaryOpcode::FloatNegate => value!(self, "fneg double {a}"),
            UnaryOpcode::FloatAbs => value!(self, "call double @llvm.fabs.f64(double {a})"),
            UnaryOpcode::FloatSqrt => value!(self, "call double @llvm.sqrt.f64(double {a})"),
            UnaryOpcode::IntToFloat => value!(self, "sitofp i64 {a} to double"),
            UnaryOpcode::FloatToInt => value!(self, "call i64 @llvm.fptosi.sat.i64.f64(double {a})"),
            UnaryOpcode::FloatToBits => value!(self, "bitcast double {a} to i64"),
            UnaryOpcode::BitsToFloat => value!(self, "bitcast i64 {a} to double"),
            UnaryOpcode::TrailingZeros => value!(self, "call i64 @llvm.cttz.i64(i64 {a}, i1 false)"),
            UnaryOpcode::WordTwice => self.repeated(a, "i64", 2),
            UnaryOpcode::FloatTwice => self.repeated(a, "double", 2),
            UnaryOpcode::SumOfPair => {
                let [low, high] = [0, 1].map(|half| value!(self, "extractelement <2 x i64> {a}, i32 {half}"));
                value!(self, "add i64 {low}, {high}")
            }
        }
    }

    /// A vector that has the value `count` times.
    fn repeated(&mut self, value: Value, ty: &str, count: usize) -> Value {
        let vector = format!("<{count} x {ty}>");
        let first = value!(self, "insertelement {vector} poison, {ty} {value}, i32 0");
        value!(self, "shufflevector {vector} {first}, {vector} poison, <{count} x i32> zeroinitializer")
    }

    fn match_bytes(&mut self, from: Address, first: Operand, more: u8) -> Value {
        let vector = format!("<{MATCHED_BYTES} x i8>");
        let (pointer, (_, marks)) = (self.pointer(from, &vector), self.access(from.region));
        let bytes = value!(self, "load {vector}, {pointer}, align 1{marks}");
        let [first, more] = [first, Operand::Int(more.into())].map(|operand| {
            let word = self.operand(operand);
            let byte = value!(self, "trunc i64 {word} to i8");
            self.repeated(byte, "i8", MATCHED_BYTES)
        });
        let distances = value!(self, "sub {vector} {bytes}, {first}");
        let matches = value!(self, "icmp ule {vector} {distances}, {more}");
        let bits = value!(self, "bitcast <{MATCHED_BYTES} x i1> {matches} to i{MATCHED_BYTES}");
        value!(self, "zext i{MATCHED_BYTES} {bits} to i64")
    }

    fn test(&mut self, Test { relation, a, b }: Test) -> Value {
        let comparison = match (self.lir.type_of(a), relation) {
            (Type::Float, Relation::Equal) => "fcmp oeq double",
            (Type::Float, Relation::NotEqual) => "fcmp une double",
            (Type::Float, Relation::Less) => "fcmp olt double",
            (Type::Float, Relation::LessOrEqual) => "fcmp ole double",
            (_, Relation::Equal) => "icmp eq i64",
            (_, Relation::NotEqual) => "icmp ne i64",
            (_, Relation::Less) => "icmp slt i64",
            (_, Relation::LessOrEqual) => "icmp sle i64",
            (_, Relation::Below) => "icmp ult i64",
            (_, Relation::BelowOrEqual) => "icmp ule i64",
        };
        let (a, b) = (self.operand(a), self.operand(b));
        value!(self, "{comparison} {a}, {b}")
    }

    fn load(&mut self, from: Address, ty: Type) -> Value {
        let narrow = types::narrow(from.width);
        let ty = narrow.unwrap_or(name(ty));
        let (pointer, (volatile, marks)) = (self.pointer(from, ty), self.access(from.region));
        let value = value!(self, "load {volatile}{ty}, {pointer}, align 1{marks}");
        narrow.map_or(value, |narrow| value!(self, "zext {narrow} {value} to i64"))
    }

    fn store(&mut self, to: Address, operand: Operand) {
        let (whole, narrow) = (self.operand(operand), types::narrow(to.width));
        let value = narrow.map_or(whole, |narrow| value!(self, "trunc i64 {whole} to {narrow}"));
        let ty = narrow.unwrap_or(name(self.lir.type_of(operand)));
        let (pointer, (volatile, marks)) = (self.pointer(to, ty), self.access(to.region));
        push_line!(self.out, "  store {volatile}{ty} {value}, {pointer}, align 1{marks}");
    }

    /// What goes before the type of a load or store, and what goes at its end.
    fn access(&mut self, region: Region) -> (&'static str, String) {
        match region {
            Region::Any => ("", String::new()),
            Region::Volatile => ("volatile ", String::new()),
            Region::FixedEntry => self.access(Region::Map),
            Region::GrowingText => self.access(Region::Text),
            Region::Unboxed | Region::Number | Region::NoNumber => self.access(Region::Element),
            Region::Constant => ("", format!(", !invariant.load {EMPTY_NODE}")),
            _ => ("", format!(", !tbaa !{}", self.regions.tag(region))),
        }
    }

    /// The address as a pointer operand, with its type before it.
    fn pointer(&mut self, Address { base, offset, .. }: Address, pointee: &str) -> String {
        let base = match base {
            Operand::Context => CONTEXT,
            Operand::Scratch => SCRATCH,
            _ => {
                let word = self.operand(base);
                value!(self, "inttoptr i64 {word} to {}", self.pointers.to("i8"))
            }
        };
        self.pointer_from(base, offset, pointee)
    }

    /// As [`Writer::pointer`], for a base that is a pointer to bytes.
    fn pointer_from(&mut self, mut pointer: Value, offset: i32, pointee: &str) -> String {
        let (bytes, wanted) = (self.pointers.to("i8"), self.pointers.to(pointee));
        if offset != 0 {
            pointer = value!(self, "getelementptr i8, {bytes} {pointer}, i64 {offset}");
        }
        if self.pointers == Pointers::Typed {
            pointer = value!(self, "bitcast {bytes} {pointer} to {wanted}");
        }
        format!("{wanted} {pointer}")
    }

    fn context_word(&mut self, offset: usize) -> Value {
        let (width, region) = (Width::Word, Region::Constant);
        self.load(Address { base: Operand::Context, offset: offset as i32, width, region }, Type::Word)
    }

    fn slot(&mut self, index: usize) -> Value {
        if !self.has_own_slots {
            return self.context_word(context::slot_offset(index));
        }
        let pointer = self.pointer_from(SLOTS, (index * size_of::<u64>()) as i32, "i64");
        value!(self, "load i64, {pointer}, align 8, !invariant.load {EMPTY_NODE}")
    }

    fn call(&mut self, results: [Option<Var>; 2], callee: Callee, args: &[Operand]) {
        let args: Vec<_> = args.iter().map(|&arg| format!("i64 {}", self.operand(arg))).collect();
        let gives_nothing = callee == Callee::Helper(Helper::Destroy);
        let (target, effects) = match callee {
            Callee::Routine(link) => {
                (format!("@{}", self.links[link].callee.expect("only routines are called")), "")
            }
            Callee::Helper(helper) => {
                let address = self.context_word(context::helper_offset(helper));
                let ty =
                    self.pointers.to(types::function(if gives_nothing { "void" } else { PAIR }, args.len()));
                let target = value!(self, "inttoptr i64 {address} to {ty}");
                let effects = match helper.effect() {
                    Effect::None => " readonly willreturn",
                    Effect::Caches => " willreturn",
                    Effect::Any => "",
                };
                (target.to_string(), effects)
            }
        };
        let cold = if self.lir.blocks[self.block].is_cold { " cold" } else { "" };
        let call = format!("{target}({}) nounwind{effects}{cold}", comma_list(&args));
        if gives_nothing {
            push_line!(self.out, "  call void {call}");
            return;
        }
        let pair = value!(self, "call {PAIR} {call}");
        for (index, result) in results.into_iter().enumerate() {
            if let Some(var) = result {
                let word = value!(self, "extractvalue {PAIR} {pair}, {index}");
                self.assign(var, word);
            }
        }
    }

    fn exit(&mut self, exit: &Exit) {
        match *exit {
            Exit::Jump(target) => push_line!(self.out, "  br label %{target}"),
            Exit::Branch { test, then, otherwise } => {
                let (holds, weights) = (self.test(test), self.weights(&[then, otherwise]));
                push_line!(self.out, "  br i1 {holds}, label %{then}, label %{otherwise}{weights}");
            }
            Exit::Switch { value, ref cases, otherwise } => self.switch(value, cases, otherwise),
            Exit::Return { tag, payload } => {
                let (tag, payload) = (self.operand(tag), self.operand(payload));
                let half = value!(self, "insertvalue {PAIR} poison, i64 {tag}, 0");
                let pair = value!(self, "insertvalue {PAIR} {half}, i64 {payload}, 1");
                push_line!(self.out, "  ret {PAIR} {pair}");
            }
            Exit::Unreachable => push_line!(self.out, "  unreachable"),
        }
    }

    /// Cases whose numbers are not known yet are tested one by one, before the others.
    fn switch(&mut self, value: Operand, cases: &[(LinkId, Label)], otherwise: Label) {
        let value = self.operand(value);
        let is_known = |&(link, _): &(LinkId, Label)| matches!(self.links[link].binding, Binding::Number(_));
        let (known, loaded): (Vec<_>, Vec<_>) = cases.iter().copied().partition(is_known);
        for (index, &(link, target)) in loaded.iter().enumerate() {
            let case = self.operand(Operand::Link(link));
            let is_equal = value!(self, "icmp eq i64 {value}, {case}");
            let is_last = known.is_empty() && index + 1 == loaded.len();
            let weights = if is_last { self.weights(&[target, otherwise]) } else { String::new() };
            let next = format!("{}.{index}", self.block);
            push_line!(self.out, "  br i1 {is_equal}, label %{target}, label %{next}{weights}\n{next}:");
        }

        push_line!(self.out, "  switch i64 {value}, label %{otherwise} [");
        for &(link, target) in &known {
            let number = self.operand(Operand::Link(link));
            push_line!(self.out, "    i64 {number}, label %{target}");
        }
        let targets: Vec<_> =
            [otherwise].into_iter().chain(known.iter().map(|&(_, target)| target)).collect();
        let weights = self.weights(&targets);
        push_line!(self.out, "  ]{weights}");
    }

    /// The metadata that tells LLVM which targets of a branch are cold. It is empty if all are alike.
    fn weights(&self, targets: &[Label]) -> String {
        let is_cold = |&target: &Label| self.lir.blocks[target].is_cold;
        if targets.iter().all(is_cold) || !targets.iter().any(is_cold) {
            return String::new();
        }
        let weight = |target| format!(", i32 {}", if is_cold(target) { 1 } else { WARM_WEIGHT });
        format!(", !prof !{{!\"branch_weights\"{}}}", String::from_iter(targets.iter().map(weight)))
    }

    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => self.read(var),
            Operand::Int(value) => Value::Int(value),
            Operand::Float(bits) => Value::Float(bits),
            Operand::Link(link) => match self.links[link].binding {
                Binding::Number(number) => Value::Int(number as i64),
                Binding::Slot(index) => self.slot(index),
            },
            Operand::Context => value!(self, "ptrtoint {} {CONTEXT} to i64", self.pointers.to("i8")),
            Operand::Scratch => value!(self, "ptrtoint {} {SCRATCH} to i64", self.pointers.to("i8")),
        }
    }

    fn read(&mut self, var: Var) -> Value {
        let ty = name(self.lir.vars[var]);
        let value = match self.latest[var] {
            Some((block, value)) if block == self.block => value,
            _ => value!(self, "load {ty}, {} %{var}", self.pointers.to(ty)),
        };
        self.latest[var] = Some((self.block, value));
        value
    }

    fn assign(&mut self, var: Var, value: Value) {
        self.latest[var] = Some((self.block, value));
        if self.in_memory[var] {
            let ty = name(self.lir.vars[var]);
            push_line!(self.out, "  store {ty} {value}, {} %{var}", self.pointers.to(ty));
        }
    }
}

/// Without flags: integers wrap, and floats are neither fused nor reordered.
fn opcode(op: BinaryOpcode) -> &'static str {
    match op {
        BinaryOpcode::Add => "add",
        BinaryOpcode::Subtract => "sub",
        BinaryOpcode::Multiply => "mul",
        BinaryOpcode::Divide => "sdiv",
        BinaryOpcode::Remainder => "srem",
        BinaryOpcode::And => "and",
        BinaryOpcode::Or => "or",
        BinaryOpcode::Xor => "xor",
        BinaryOpcode::ShiftLeft => "shl",
        BinaryOpcode::ShiftRightUnsigned => "lshr",
        BinaryOpcode::ShiftRightSigned => "ashr",
        BinaryOpcode::FloatAdd => "fadd",
        BinaryOpcode::FloatSubtract => "fsub",
        BinaryOpcode::FloatMultiply => "fmul",
        BinaryOpcode::FloatDivide => "fdiv",
    }
}
