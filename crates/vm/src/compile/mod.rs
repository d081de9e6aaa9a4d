//! From one MIR routine to bytecode, in one pass after liveness and register allocation.

mod branches;
mod edges;
mod methods;
mod operations;
mod registers;

use hako_base::{FunctionRef, Id, IdVec, Literal, Op, Tables, TextId};
use hako_loader::Linker;
use hako_mir::{BlockId, Function, Inst, Routine, Terminator, Value};
use hako_runtime::{self as runtime, FunctionId, Runtime, Symbol};
use smallvec::SmallVec;

use self::edges::Edge;
pub(crate) use self::methods::Selectors;
use self::registers::Registers;
use crate::bytecode::{Arg, Args, Assembler, Code, Instr, Origin, Reg, Src, Target};
use crate::live_ranges::{LiveRanges, Position};

pub(crate) fn compile(
    id: FunctionId,
    linker: &Linker<'_>,
    runtime: &mut Runtime,
    selectors: &mut Selectors,
) -> Code {
    let (function, routine) = linker.routine(id);
    let mir = linker.mir(&function);
    let routine = &mir.routines[routine];
    let (liveness, registers) = allocate(routine, linker);

    let mut facts = IdVec::filled(Facts::default(), routine.value_count as usize);
    for inst in &routine.insts {
        match (inst.op, inst.result) {
            (Op::Const(literal), Some(result)) => facts[result].literal = Some(literal),
            (Op::Release, _) => {}
            _ => routine.operands_of(inst).iter().for_each(|&operand| facts[operand].reads += 1),
        }
    }
    let phi_inputs = routine.phi_inputs.iter().map(|&(_, input)| input);
    let tested = routine.blocks.values().filter_map(|block| block.terminator.operand());
    phi_inputs.chain(tested).for_each(|value| facts[value].reads += 1);

    let mut asm = Assembler::with_capacity(routine.insts.len() + routine.blocks.len());
    let mut compiler = Compiler {
        labels: routine.blocks.ids().map(|_| asm.label()).collect(),
        destinations: routine.blocks.ids().collect(),
        asm,
        linker,
        runtime,
        selectors,
        function: &function,
        mir: &mir,
        tables: &mir.tables,
        routine,
        facts,
        readers: vec![0; registers.count],
        sources: vec![None; registers.count],
        liveness,
        registers,
        uses_scratch: false,
        has_shortcut: false,
        position: 0,
        deferred_edges: Vec::new(),
    };
    compiler.emit_routine();
    let registers = compiler.registers.count + usize::from(compiler.uses_scratch);
    let mut code = compiler.asm.finish(id, routine.params.len(), registers);
    code.is_huge = routine.is_huge();
    code.traced_as = routine.host.map_or(id, |host| linker.function_id(&function, host));
    code
}

fn allocate(routine: &Routine, linker: &Linker<'_>) -> (LiveRanges, Registers) {
    let liveness = LiveRanges::new(routine, linker.uses_weak());
    let registers = registers::allocate(routine, &liveness, |block| only_returns(routine, block).is_some());
    (liveness, registers)
}

/// Where the routine's bytecode has `values`, which must be live at the start of `block`. Only a loop that is
/// handed over needs this. So the allocation is done again here, and other routines need not keep theirs.
pub(crate) fn registers_at(
    id: FunctionId,
    linker: &Linker<'_>,
    block: BlockId,
    values: &[Value],
) -> Vec<Reg> {
    let (function, routine) = linker.routine(id);
    let (liveness, registers) = allocate(&linker.mir(&function).routines[routine], linker);
    let register = |&value: &Value| {
        let home = registers.of[value].filter(|_| liveness.is_live_at(value, liveness.block_start(block)));
        home.unwrap_or_else(|| panic!("{value} is not live at {block} of {}", function.key))
    };
    values.iter().map(register).collect()
}

/// What a block returns, if it does nothing else. Its predecessors then return in its place.
fn only_returns(routine: &Routine, block: BlockId) -> Option<Value> {
    let Terminator::Return(result) = routine.blocks[block].terminator else { return None };
    let is_empty = routine.insts_of(block).iter().all(|inst| matches!(inst.op, Op::Const(_) | Op::Release));
    (is_empty && block.index() > 0).then_some(result)
}

/// What the compiler knows about one MIR value.
#[derive(Clone, Copy, Default)]
struct Facts {
    literal: Option<Literal>,
    /// Where the literal is stored, once something has needed that.
    constant: Option<Src>,
    /// How often the routine reads it, not counting `Release`s.
    reads: u32,
    /// How often the current instruction reads the value.
    reads_here: u32,
}

/// An instruction that needs code, and where it reads its operands.
#[derive(Clone, Copy)]
struct Step<'a> {
    inst: &'a Inst<Value>,
    operands: &'a [Value],
    position: Position,
}

struct Compiler<'a> {
    asm: Assembler,
    linker: &'a Linker<'a>,
    runtime: &'a mut Runtime,
    selectors: &'a mut Selectors,
    function: &'a FunctionRef,
    mir: &'a Function,
    tables: &'a Tables,
    routine: &'a Routine,
    liveness: LiveRanges,
    registers: Registers,
    facts: IdVec<Value, Facts>,
    /// Whether the frame needs one more register, the *scratch* one. A constant is loaded there for an
    /// instruction that can read only registers.
    uses_scratch: bool,
    /// Whether the next method call has its shortcut already, because that covers the step before it too.
    has_shortcut: bool,
    /// Where the current step reads its operands.
    position: Position,
    labels: IdVec<BlockId, Target>,
    /// Where a jump to each block really goes: the block itself, or the first one with code that it leads to.
    destinations: IdVec<BlockId, BlockId>,
    /// Edges whose code is placed after all the blocks.
    deferred_edges: Vec<(Target, Edge)>,
    /// While an edge's copies are put in order: for each register, how many of the copies read it.
    readers: Vec<u32>,
    /// Likewise: for each register, the value that is still to be copied to it.
    sources: Vec<Option<Value>>,
}

impl<'a> Compiler<'a> {
    fn emit_routine(&mut self) {
        let routine = self.routine;
        if let (Some(&first), Some(&last)) = (routine.captures.first(), routine.captures.last()) {
            self.asm.emit(Instr::LoadCaptures { first: self.home(first), last: self.home(last) });
        }
        self.skip_empty_blocks();
        let has_code =
            |&block: &BlockId| self.destinations[block] == block && only_returns(routine, block).is_none();
        let blocks: Vec<BlockId> = routine.blocks.ids().filter(has_code).collect();
        let mut steps = Vec::new();
        for (index, &block) in blocks.iter().enumerate() {
            self.asm.bind(self.labels[block]);
            steps.clear();
            steps.extend(self.steps(block));
            self.emit_block(block, &steps, blocks.get(index + 1).copied());
        }
        for (label, edge) in std::mem::take(&mut self.deferred_edges) {
            self.asm.bind(label);
            self.emit_edge(edge, None);
        }
    }

    fn steps(&self, block: BlockId) -> impl Iterator<Item = Step<'a>> {
        let routine = self.routine;
        routine.insts_of(block).iter().enumerate().filter_map(move |(index, inst)| {
            let operands = routine.operands_of(inst);
            let needs_code = match inst.op {
                Op::Const(_) => false,
                Op::Release => operands.iter().any(|&operand| self.liveness.is_observable(operand)),
                _ => true,
            };
            needs_code.then(|| Step { inst, operands, position: self.liveness.read_position(block, index) })
        })
    }

    fn emit_block(&mut self, block: BlockId, steps: &[Step<'a>], next: Option<BlockId>) {
        let site = self.routine.blocks[block].site.visible();
        match self.routine.blocks[block].terminator {
            Terminator::Jump(to) => {
                self.emit_steps(steps);
                self.asm.origin.site = site;
                let edge = self.edge(block, to, &[]);
                self.emit_edge(edge, next);
            }
            Terminator::Branch { condition, then, otherwise } => {
                self.emit_branch(block, steps, condition, [then, otherwise], next);
            }
            Terminator::Try { ok, error } => {
                let (&guarded, steps) = steps.split_last().expect("a handler guards an instruction");
                self.emit_steps(steps);
                let held: SmallVec<[Value; 4]> =
                    guarded.operands.iter().copied().chain(guarded.inst.result).collect();
                let edge = self.edge(block, error, &held);
                self.asm.origin.handler = Some(self.label_of(edge));
                self.emit_steps(&[guarded]);
                self.asm.origin.handler = None;
                let edge = self.edge(block, ok, &[]);
                self.emit_edge(edge, next);
            }
            Terminator::Return(result) => {
                self.emit_steps(steps);
                self.asm.origin.site = site;
                let instr = self.returning(result);
                self.asm.emit(instr);
            }
        }
    }

    fn emit_steps(&mut self, steps: &[Step<'a>]) {
        for (index, &step) in steps.iter().enumerate() {
            self.begin(step);
            step.operands.iter().for_each(|&operand| self.facts[operand].reads_here += 1);
            if let Some(&following) = steps.get(index + 1) {
                self.emit_char_at(step, following);
            }
            self.emit_operation(step);
            step.operands.iter().for_each(|&operand| self.facts[operand].reads_here = 0);
            if self.linker.uses_weak() {
                self.clear_dead(step);
            }
        }
    }

    fn begin(&mut self, step: Step<'a>) {
        self.position = step.position;
        self.asm.origin = Origin { site: step.inst.site.visible(), ..self.asm.origin };
    }

    /// Lets go of the operands and the result if no read of them lies ahead.
    fn clear_dead(&mut self, step: Step<'a>) {
        let result = step.inst.result;
        for value in step.operands.iter().copied().chain(result) {
            if self.liveness.is_observable(value) && !self.liveness.is_live_at(value, step.position + 2) {
                let replaces_it = |result: Value| result != value && self.home(result) == self.home(value);
                let is_overwritten = result.is_some_and(replaces_it);
                if !is_overwritten {
                    self.asm.emit(Instr::Clear { dst: self.home(value) });
                }
            }
        }
    }

    fn returning(&mut self, result: Value) -> Instr {
        Instr::Return { src: Arg::new(self.src(result), true) }
    }

    /// The register of a value that is not a constant.
    fn home(&self, value: Value) -> Reg {
        self.registers.of[value].expect("a live value has a register")
    }

    fn src(&mut self, value: Value) -> Src {
        let Facts { literal, constant, .. } = &mut self.facts[value];
        let Some(literal) = *literal else { return self.home(value).into() };
        *constant.get_or_insert_with(|| {
            self.asm.constant(match literal {
                Literal::Null => runtime::Value::NULL,
                Literal::Bool(truth) => truth.into(),
                Literal::Int(number) => number.into(),
                Literal::Float(bits) => f64::from_bits(bits).into(),
                Literal::String(text) => self.tables[text].as_str().into(),
            })
        })
    }

    /// The value's register, or the scratch one for a constant. There is only one of those, so an instruction
    /// can do this for at most one operand that may be a constant.
    fn reg(&mut self, value: Value) -> Reg {
        let src = self.src(value);
        src.as_reg().unwrap_or_else(|| {
            let dst = self.scratch();
            self.asm.emit(Instr::Move { dst, src: Arg::new(src, false) });
            dst
        })
    }

    fn scratch(&mut self) -> Reg {
        self.uses_scratch = true;
        Reg::new(self.registers.count)
    }

    /// Whether the current step may take the value out of its register.
    fn is_last_read(&self, value: Value) -> bool {
        self.facts[value].reads_here == 1 && !self.liveness.is_live_at(value, self.position + 1)
    }

    fn arg(&mut self, value: Value) -> Arg {
        Arg::new(self.src(value), self.is_last_read(value))
    }

    fn args(&mut self, values: &[Value]) -> Args {
        let args: SmallVec<[Arg; 8]> = values.iter().map(|&value| self.arg(value)).collect();
        self.asm.list(&args)
    }

    fn integer(&self, value: Value) -> Option<i64> {
        if let Some(Literal::Int(number)) = self.facts[value].literal { Some(number) } else { None }
    }

    fn symbol(&mut self, text: TextId) -> Symbol {
        self.runtime.intern(&self.tables[text])
    }
}
