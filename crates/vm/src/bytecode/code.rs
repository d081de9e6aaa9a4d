//! A routine's bytecode, and the assembler that checks it and lays it out.
//!
//! One block of memory holds the constants (the first one last), the instructions and the argument
//! lists, so that the interpreter reaches all three from its instruction pointer.
//!
//! The interpreter checks no offset. It relies on what [`Assembler::finish`] asserts: every register
//! is in the frame, every constant, list and target is in the block, and control never runs off the end.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{self, NonNull};

use hako_base::{Site, Text};
use hako_mir::BlockId;
use hako_runtime::{FunctionId, Runtime, Value};

use super::operand::{Operand, VALUE_SIZE, offset};
use super::{Arg, Args, Epoch, Heat, Instr, Src, Target};

const INSTR_SIZE: usize = size_of::<Instr>();

/// What is needed if an instruction fails: where in the source it comes from, and the handler to go to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub(crate) site: Option<Site>,
    pub(crate) handler: Option<Target>,
}

/// A constant that lives on the heap, so that each run has to make its own.
pub(crate) enum HeapConstant {
    String(Text),
    /// A library box that is a value without `new`, by its name.
    SharedBox(Text),
}

pub(crate) struct Code {
    pub(crate) entry: NonNull<Instr>,
    pub(crate) function: FunctionId,
    /// What its frames are called in a trace. For a part of a huge routine, it is that routine.
    pub(crate) traced_as: FunctionId,
    pub(crate) parameters: usize,
    pub(crate) registers: usize,
    /// The number of registers plus the length of the longest argument list.
    pub(crate) reach: usize,
    pub(crate) epoch: Epoch,
    /// How many routines had woken before it, in the last run that used it.
    pub(crate) turn: usize,
    pub(crate) heat: Heat,
    /// Whether it is too long for any tier.
    pub(crate) is_huge: bool,
    /// The index of each back edge, in rising order, and the MIR block that it leads to.
    headers: Vec<(usize, BlockId)>,
    /// One for each instruction.
    pub(super) origins: Vec<Origin>,
    /// By their indices among the constants.
    heap_constants: Box<[(usize, HeapConstant)]>,
    block: Vec<MaybeUninit<u64>>,
}

impl Code {
    /// Holds the place of code that has not been made. It is never awake.
    pub(crate) fn placeholder(function: FunctionId) -> Code {
        Code {
            entry: NonNull::dangling(),
            function,
            traced_as: function,
            parameters: 0,
            registers: 0,
            reach: 0,
            epoch: Epoch::NEVER,
            turn: 0,
            heat: Heat::new(0, None),
            is_huge: false,
            headers: Vec::new(),
            origins: Vec::new(),
            heap_constants: Box::default(),
            block: Vec::new(),
        }
    }

    pub(crate) fn is_placeholder(&self) -> bool {
        self.origins.is_empty()
    }

    /// Makes the constants that live on the heap, and adds them to `owner`. The block gets bitwise copies, which
    /// hold no references of their own.
    pub(crate) fn make_heap_constants(&mut self, runtime: &mut Runtime, owner: &mut Vec<Value>) {
        for (index, constant) in &self.heap_constants {
            let value = match constant {
                HeapConstant::String(text) => text.as_str().into(),
                HeapConstant::SharedBox(name) => {
                    runtime.shared_box(name).expect("the MIR names one that exists")
                }
            };
            // SAFETY: the constants lie before the first instruction, and the copy is never dropped.
            unsafe { self.entry.cast::<Value>().sub(index + 1).write(ptr::read(&value)) };
            owner.push(value);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.origins.len()
    }

    /// The addresses of itself, of its block, and of what [`Code::make_heap_constants`] reads.
    pub(crate) fn footprint(&self) -> [Range<usize>; 3] {
        [
            (ptr::from_ref(self).addr(), size_of::<Code>()),
            (self.block.as_ptr().addr(), self.block.capacity() * size_of::<u64>()),
            (self.heap_constants.as_ptr().addr(), size_of_val(&*self.heap_constants)),
        ]
        .map(|(start, bytes)| start..start + bytes)
    }

    fn index_of(&self, instr: NonNull<Instr>) -> usize {
        (instr.addr().get() - self.entry.addr().get()) / INSTR_SIZE
    }

    /// The instruction at an address, if it is one of this code's.
    pub(crate) fn find_instr(&self, address: usize) -> Option<NonNull<Instr>> {
        let index = address.wrapping_sub(self.entry.addr().get()) / INSTR_SIZE;
        // SAFETY: the block has that many instructions.
        (index < self.len()).then(|| unsafe { self.entry.add(index) })
    }

    pub(crate) fn origin(&self, instr: NonNull<Instr>) -> Origin {
        self.origins[self.index_of(instr)]
    }

    /// The MIR block that a back edge leads to.
    pub(crate) fn header_of(&self, back_edge: NonNull<Instr>) -> BlockId {
        let wanted = self.index_of(back_edge);
        let (_, header) = self.headers[self.headers.partition_point(|&(index, _)| index < wanted)];
        header
    }
}

#[derive(Default)]
pub(crate) struct Assembler {
    /// Given to each instruction that is emitted.
    pub(crate) origin: Origin,
    instrs: Vec<Instr>,
    origins: Vec<Origin>,
    /// None is counted. Null holds the place of a heap constant.
    constants: Vec<Value>,
    heap_constants: Vec<(usize, HeapConstant)>,
    args: Vec<Arg>,
    labels: Vec<Option<u32>>,
    headers: Vec<(usize, BlockId)>,
}

impl Assembler {
    pub(crate) fn with_capacity(instrs: usize) -> Assembler {
        let (origins, args) = (Vec::with_capacity(instrs), Vec::with_capacity(instrs));
        Assembler { instrs: Vec::with_capacity(instrs), origins, args, ..Assembler::default() }
    }

    #[inline]
    pub(crate) fn emit(&mut self, instr: Instr) {
        self.instrs.push(instr);
        self.origins.push(self.origin);
    }

    pub(crate) fn emit_back_edge(&mut self, instr: Instr, header: BlockId) {
        self.headers.push((self.instrs.len(), header));
        self.emit(instr);
    }

    pub(crate) fn last_mut(&mut self) -> Option<&mut Instr> {
        self.instrs.last_mut()
    }

    pub(crate) fn constant(&mut self, value: Value) -> Src {
        if value.is_counted() {
            let text = value.as_str().expect("the only literals on the heap are Strings").text();
            return self.heap_constant(HeapConstant::String(Text::from(&*text)));
        }
        self.constants.push(value);
        Src(-offset(self.constants.len(), size_of::<Value>()))
    }

    pub(crate) fn heap_constant(&mut self, constant: HeapConstant) -> Src {
        self.heap_constants.push((self.constants.len(), constant));
        self.constant(Value::NULL)
    }

    /// Only one instruction may use the list, since its constants become offsets from that instruction.
    pub(crate) fn list(&mut self, args: &[Arg]) -> Args {
        let start = offset(self.args.len(), 1);
        self.args.extend_from_slice(args);
        Args { start, len: args.len() as u32 }
    }

    pub(crate) fn label(&mut self) -> Target {
        self.labels.push(None);
        Target(offset(self.labels.len() - 1, 1))
    }

    pub(crate) fn bind(&mut self, label: Target) {
        self.labels[label.0 as usize] = Some(self.instrs.len() as u32);
    }

    pub(crate) fn instr_at(&self, label: Target) -> Option<Instr> {
        self.instrs.get(self.labels[label.0 as usize]? as usize).copied()
    }

    pub(crate) fn finish(mut self, function: FunctionId, parameters: usize, registers: usize) -> Code {
        assert!(parameters < registers && self.instrs.last().is_some_and(|last| !last.may_fall_through()));
        let longest_list = self.relocate(registers);

        let constant_bytes = size_of_val(&*self.constants);
        let bytes = constant_bytes + size_of_val(&*self.instrs) + size_of_val(&*self.args);
        let mut block = Vec::with_capacity(offset(bytes, 1) as usize / 8 + 1);
        // SAFETY: the block has room for all three parts, and none needs more than a word's alignment.
        let entry = unsafe {
            let entry = NonNull::new_unchecked(block.as_mut_ptr()).byte_add(constant_bytes).cast::<Instr>();
            for (index, constant) in self.constants.iter().enumerate() {
                entry.cast::<Value>().sub(index + 1).write(ptr::read(constant));
            }
            entry.as_ptr().copy_from_nonoverlapping(self.instrs.as_ptr(), self.instrs.len());
            let lists = entry.add(self.instrs.len()).cast::<Arg>();
            lists.as_ptr().copy_from_nonoverlapping(self.args.as_ptr(), self.args.len());
            entry
        };
        Code {
            entry,
            function,
            traced_as: function,
            parameters,
            registers,
            reach: registers + longest_list,
            epoch: Epoch::NEVER,
            turn: 0,
            heat: Heat::new(self.instrs.len(), None),
            is_huge: false,
            headers: self.headers,
            origins: self.origins,
            heap_constants: self.heap_constants.into(),
            block,
        }
    }

    /// Checks every operand, and turns constants, lists and labels into offsets from their instructions. Gives
    /// the length of the longest list.
    fn relocate(&mut self, registers: usize) -> usize {
        let count = self.instrs.len();
        let frame = 0..offset(registers, size_of::<Value>());
        let places = -offset(self.constants.len(), size_of::<Value>())..frame.end;
        let mut longest_list = 0;
        for (index, (instr, origin)) in self.instrs.iter_mut().zip(&mut self.origins).enumerate() {
            let here = offset(index, INSTR_SIZE);
            let relocate_src = |src: &mut i32| {
                assert!(places.contains(src) && *src % VALUE_SIZE <= 1);
                *src -= if *src < 0 { here } else { 0 };
            };
            let relocate_target = |target: &mut Target| {
                let bound = self.labels[target.0 as usize].filter(|&bound| (bound as usize) < count);
                target.0 = offset(bound.expect("a label marks an instruction") as usize, INSTR_SIZE) - here;
            };
            assert!(instr.skips() == 0 || index + instr.skips() + 1 < count);
            origin.handler.iter_mut().for_each(relocate_target);
            instr.for_each_operand(|operand| match operand {
                Operand::Reg(register) => assert!(frame.contains(&register.0)),
                Operand::Src(src) => relocate_src(src),
                Operand::Target(target) => relocate_target(target),
                Operand::Args(args) => {
                    let start = args.start as usize;
                    self.args[start..][..args.len()].iter_mut().for_each(|arg| relocate_src(&mut arg.0));
                    args.start = offset(count * INSTR_SIZE + start * size_of::<Arg>(), 1) - here;
                    longest_list = longest_list.max(args.len());
                }
                _ => {}
            });
        }
        longest_list
    }
}
