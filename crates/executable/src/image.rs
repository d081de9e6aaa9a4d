//! A program laid out for an executable: what each link is bound to, and the description that says so.

use std::rc::Rc;
use std::sync::Arc;

use hako_abi::{Binding, Kinds, Link, TracePoint};
use hako_base::{FunctionRef, Id, ItemRef, Op, Place, Receiver, RoutineRef, Site, Startup, StartupStep};
use hako_lir::Function;
use hako_llvm::Pointers;
use hako_loader::Linker;
use hako_mir::Program;
use hako_runtime::{Host, Runtime};
use hako_runtime_interface::{Binder, Context};
use rustc_hash::FxHashMap;

use crate::BuildError;
use crate::description::{Declarations, Description, Numbered, Places};
use crate::start::Code;

pub struct Routine<'a> {
    pub name: &'a RoutineRef,
    pub inputs: &'a [Kinds],
    pub lir: &'a Function,
}

pub struct Image<'a> {
    routines: Vec<(RoutineRef, &'a Function)>,
    pub(crate) description: Description,
    pub(crate) places: Places,
    bindings: FxHashMap<Link, Binding>,
}

impl<'a> Image<'a> {
    /// `routines` are all that a run can reach.
    pub fn new(
        program: &dyn Program,
        startup: Startup,
        routines: &[Routine<'a>],
        place: impl Fn(&FunctionRef, Site) -> Place,
    ) -> Result<Image<'a>, BuildError> {
        let mut links: Numbered<_> = routines.iter().map(|it| Link::Routine(it.name.clone())).collect();
        links.extend(routines.iter().flat_map(|it| it.lir.links.values().cloned()));
        let mut sites = Numbered::default();
        let functions = functions_for_vm(program, routines, &mut sites);
        let boxes =
            boxes(&startup, &links).into_iter().chain(functions.values().flat_map(|it| named_boxes(it)));
        let boxes = boxes.map(|item| (item.clone(), program.box_decl(item))).collect();
        let mut description = Description {
            declarations: Declarations { functions, boxes, uses_weak: program.uses_weak() },
            inputs: routines.iter().map(|it| it.inputs.iter().map(|kinds| kinds.0).collect()).collect(),
            startup,
            ..Description::default()
        };

        // A rehearsal of what the executable does when it starts.
        let mut runtime = Runtime::new(Host::default(), Rc::new(Code::NONE));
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
        let routines = routines.iter().map(|it| (it.name.clone(), it.lir)).collect();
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

/// If a routine is huge, the MIR of all that it might call, since the VM translates a routine before it
/// hands the call on.
fn functions_for_vm<'a>(
    program: &dyn Program,
    routines: &[Routine<'a>],
    sites: &mut Numbered<(&'a FunctionRef, Site)>,
) -> FxHashMap<FunctionRef, Arc<hako_mir::Function>> {
    if !routines.iter().any(|it| program.function(&it.name.function).routines[it.name.routine].is_huge()) {
        return FxHashMap::default();
    }
    let names: Numbered<&'a FunctionRef> = routines.iter().map(|it| &it.name.function).collect();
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
) -> Vec<Vec<(u32, u32)>> {
    let mut frame = |(RoutineRef { function, routine }, site): &'a (RoutineRef, Site)| {
        (linker.function_id(function, *routine).0, sites.insert_full((function, *site)).0 as u32)
    };
    points.iter().map(|point| point.iter().map(&mut frame).collect()).collect()
}
