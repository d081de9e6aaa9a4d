//! A program laid out for an executable.
//!
//! Optimised code names classes, constants and other routines through *links*. Before machine code can be made,
//! each link must be *bound*: either to a number that goes into the code, or to a word of memory that the
//! executable fills in when it starts. An image holds those choices, and the description that repeats them.

use std::rc::Rc;
use std::sync::Arc;

use hako_abi::{Binding, Link, TracePoint};
use hako_base::{FunctionRef, Id, ItemRef, Op, Place, Receiver, RoutineRef, Site, Startup, StartupStep};
use hako_lir::Function;
use hako_llvm::Pointers;
use hako_loader::Linker;
use hako_mir::Program;
use hako_opt::Optimised;
use hako_runtime::{Host, Runtime};
use hako_runtime_interface::{Binder, Context};
use hako_vm::EngineSlot;
use rustc_hash::FxHashMap;

use crate::BuildError;
use crate::description::{Declarations, Description, Numbered, Places, TraceTable};

pub struct Image<'a> {
    routines: Vec<(RoutineRef, &'a Function)>,
    pub(crate) description: Description,
    pub(crate) places: Places,
    bindings: FxHashMap<Link, Binding>,
}

impl<'a> Image<'a> {
    /// `routines` are all that a run can reach. `place` says where in the source a site of a function is.
    pub fn new(
        program: &dyn Program,
        startup: Startup,
        routines: &[&'a Optimised],
        place: impl Fn(&FunctionRef, Site) -> Place,
    ) -> Result<Image<'a>, BuildError> {
        assert!(
            routines.iter().all(|code| code.at_loop().is_none()),
            "an executable has only whole routines"
        );
        let mut links: Numbered<_> =
            routines.iter().map(|code| Link::Routine(code.routine().clone())).collect();
        links.extend(routines.iter().flat_map(|code| code.lir().links.values().cloned()));

        // Every site that a trace may show. In the executable, a site is known by its number here.
        let mut sites = Numbered::default();
        let functions = functions_for_vm(program, routines, &mut sites);
        let boxes_for_vm = functions.values().flat_map(|function| named_boxes(function));
        let needed_boxes = boxes(&startup, &links).into_iter().chain(boxes_for_vm);
        let boxes = needed_boxes.map(|item| (item.clone(), program.box_decl(item))).collect();
        let input_bits = |code: &&Optimised| code.inputs().iter().map(|kinds| kinds.0).collect();
        let mut description = Description {
            declarations: Declarations { functions, boxes, uses_weak: program.uses_weak() },
            inputs: routines.iter().map(input_bits).collect(),
            startup,
            ..Description::default()
        };

        // Classes, symbols and the like are numbered as a runtime first meets them. To have those numbers as
        // constants in the code, this binds the links in a runtime of its own, just as the executable will.
        let mut runtime = Runtime::new(Host::default(), Rc::new(EngineSlot::default()));
        let (linker, context, mut binder) = (Linker::new(program), Context::new(), Binder::default());
        let mut bindings = FxHashMap::default();
        for link in &links {
            let binding = if let Link::Traces(points) = link {
                description.traces.push(trace_table(points, &linker, &mut sites));
                Binding::Number(description.traces.len() as u64 - 1)
            } else if link.is_number() {
                let number = binder.bind(link, &context, &linker, &mut runtime);
                let number = number.map_err(|_| BuildError(format!("{link} is too large")))?;
                description.numbers.push((link.clone(), number));
                Binding::Number(number)
            } else {
                description.words.push(link.clone());
                Binding::Slot(description.words.len() - 1)
            };
            bindings.insert(link.clone(), binding);
        }
        let places = sites.into_iter().map(|(function, site)| place(function, site)).collect();
        let routines = routines.iter().map(|code| (code.routine().clone(), code.lir())).collect();
        Ok(Image { routines, description, places, bindings })
    }

    pub(crate) fn llvm_module(&self, pointers: Pointers) -> String {
        hako_llvm::module(&self.routines, self.description.words.len(), &|link| self.bindings[link], pointers)
    }

    pub(crate) fn cranelift_object(&self, verifies: bool) -> Vec<u8> {
        hako_cranelift::object(
            &self.routines,
            self.description.words.len(),
            &|link| self.bindings[link],
            verifies,
        )
    }
}

/// The MIR that the executable needs, which is none unless a routine is huge and must run in the VM. Then it is
/// that of every function, since the VM makes a callee's bytecode even if it hands the call over.
fn functions_for_vm<'a>(
    program: &dyn Program,
    routines: &[&'a Optimised],
    sites: &mut Numbered<(&'a FunctionRef, Site)>,
) -> FxHashMap<FunctionRef, Arc<hako_mir::Function>> {
    let is_huge = |name: &RoutineRef| program.function(&name.function).routines[name.routine].is_huge();
    if !routines.iter().any(|code| is_huge(code.routine())) {
        return FxHashMap::default();
    }
    let names: Numbered<&'a FunctionRef> = routines.iter().map(|code| &code.routine().function).collect();
    let with_places = |name: &'a FunctionRef| {
        let mut function = Arc::unwrap_or_clone(program.function(name));
        let insts = function.routines.values_mut().flat_map(|routine| &mut routine.insts);
        // A constant is never in a trace.
        for inst in insts.filter(|inst| !matches!(inst.op, Op::Const(_))) {
            inst.site = Site::new(sites.insert_full((name, inst.site)).0);
        }
        (name.clone(), Arc::new(function))
    };
    names.into_iter().map(with_places).collect()
}

fn named_boxes(function: &hako_mir::Function) -> impl Iterator<Item = &ItemRef> {
    let insts = function.routines.values().flat_map(|routine| &routine.insts);
    insts.filter_map(|inst| inst.op.named_box()).map(|item| &function.tables[item])
}

/// The boxes that the machine code or the start-up names.
fn boxes<'a>(startup: &'a Startup, links: &'a Numbered<Link>) -> Numbered<&'a ItemRef> {
    let linked = links.iter().filter_map(|link| match link {
        Link::Class(item) | Link::Box(item) | Link::Shared(item) => Some(item),
        _ => None,
    });
    let initialised = startup.steps.iter().filter_map(|step| match step {
        StartupStep::InitialiseShared(item) => Some(item),
        StartupStep::TopLevel(_) => None,
    });
    let receiver = startup.entry.iter().flat_map(|entry| &entry.receiver);
    linked
        .chain(initialised)
        .chain(receiver.map(|(Receiver::Shared(item) | Receiver::New(item))| item))
        .collect()
}

fn trace_table<'a>(
    points: &'a [TracePoint],
    linker: &Linker<'_>,
    sites: &mut Numbered<(&'a FunctionRef, Site)>,
) -> TraceTable {
    let mut frame = |(RoutineRef { function, routine }, site): &'a (RoutineRef, Site)| {
        (linker.function_id(function, *routine).0, sites.insert_full((function, *site)).0 as u32)
    };
    points.iter().map(|point| point.iter().map(&mut frame).collect()).collect()
}
