//! A program laid out for an executable.
//!
//! Optimised code names classes, constants and other routines through *links*. Before machine code can be made,
//! each link must be *bound*: either to a number that goes into the code, or to a word of memory that the
//! executable fills in when it starts. An image finds what each link stands for, and makes the description from
//! which the executable finds the same again.

use std::rc::Rc;
use std::sync::Arc;

use hako_abi::Link;
use hako_base::{FunctionRef, Id, IdVec, ItemRef, Op, Receiver, RoutineRef, Site, Startup, StartupStep};
use hako_lir::LinkId;
use hako_loader::Linker;
use hako_mir::Program;
use hako_runtime::{Host, Runtime};
use hako_runtime_interface::{Binder, Context};
use hako_vm::EngineSlot;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::units::{self, Division, Unit};
use crate::{BuildError, Synopsis};
use hako_description::{Description, Functions, Numbered, TraceTable, Word};

/// Every site that a trace may show, with the number of a routine of its function. In the executable, a site is
/// known by its number here.
type Sites = Numbered<(usize, Site)>;

pub struct Image<'a> {
    pub(crate) description: Description,
    pub(crate) functions: Functions,
    /// In the order of their entries.
    pub(crate) routines: Vec<&'a Synopsis>,
    units: Vec<Unit<'a>>,
    sites: Sites,
}

/// A routine, with what its links stand for.
pub(crate) struct Linked<'a> {
    pub(crate) synopsis: &'a Synopsis,
    pub(crate) words: IdVec<LinkId, Word>,
}

impl<'a> Image<'a> {
    /// `routines` are all that a run can reach, in any order.
    pub fn new(
        program: &dyn Program,
        startup: Startup,
        mut routines: Vec<&'a Synopsis>,
        division: Division,
    ) -> Result<Image<'a>, BuildError> {
        let links = order_links(&mut routines);
        let entries: FxHashMap<&RoutineRef, usize> =
            routines.iter().enumerate().map(|(number, routine)| (&routine.name, number)).collect();

        let mut sites = Sites::default();
        let functions = functions_for_vm(program, &routines, &mut sites);
        let boxes_for_vm = functions.values().flat_map(|function| named_boxes(function));
        let needed_boxes = boxes(&startup, &links).into_iter().chain(boxes_for_vm);
        let boxes = needed_boxes.map(|item| (item.clone(), program.box_decl(item))).collect();
        let mut description = Description {
            boxes,
            uses_weak: program.uses_weak(),
            inputs: routines.iter().map(|routine| routine.inputs.clone()).collect(),
            traces: routines.iter().map(|routine| trace_table(routine, &entries, &mut sites)).collect(),
            startup,
            ..Description::default()
        };

        let words = bind(program, &routines, &links, &mut description)?;
        let link = |(number, &synopsis): (usize, &&'a Synopsis)| {
            let word = |link: &Link| match link {
                Link::Traces(_) => Word::Number(number as u64),
                Link::Routine(routine) => Word::Number(entries[routine] as u64),
                _ => words[links.get_index_of(link).expect("all other links are listed")],
            };
            Linked { synopsis, words: synopsis.links.values().map(word).collect() }
        };
        let linked: Vec<_> = routines.iter().enumerate().map(link).collect();
        let units = units::divide(&linked, &description.startup, division);
        description.slots = units.iter().flat_map(|unit| &unit.slots).copied().collect();
        Ok(Image { description, functions, routines, units, sites })
    }

    /// The pieces in which the code is generated.
    pub fn units(&self) -> &[Unit<'a>] {
        &self.units
    }

    /// The sites whose places the executable needs.
    pub fn sites(&self) -> impl Iterator<Item = (&'a FunctionRef, Site)> {
        self.sites.iter().map(|&(routine, site)| (&self.routines[routine].name.function, site))
    }
}

/// Puts the routines in the order of their entries. Gives the other links, but for the trace tables, in the
/// order in which they are to be bound.
///
/// Numbers are given out in these orders. Those that are always constants in the code go first, and by name, so
/// that they change only when another of their kind comes or goes.
fn order_links<'a>(routines: &mut [&'a Synopsis]) -> Numbered<&'a Link> {
    let constants: FxHashSet<&Link> = routines
        .iter()
        .flat_map(|&routine| routine.constants.iter().map(|&link| &routine.links[link]))
        .collect();
    let (mut classes, mut closures) = (Vec::new(), FxHashSet::default());
    for link in constants {
        match link {
            Link::Class(item) => classes.push((item, link)),
            Link::Routine(closure) => _ = closures.insert(closure),
            _ => {}
        }
    }
    classes.sort_by_key(|&(item, _)| (item.file.as_os_str(), &item.name));
    routines.sort_by_cached_key(|&routine| {
        (!closures.contains(&routine.name), routine.name.function.file.as_os_str(), &routine.symbol)
    });

    let all = routines.iter().flat_map(|&routine| routine.links.values());
    let others = all.filter(|link| !matches!(link, Link::Routine(_) | Link::Traces(_)));
    classes.into_iter().map(|(_, link)| link).chain(others).collect()
}

/// Gives what each of `links` stands for, and lists them and the routines in the description.
///
/// Classes, symbols and the like are numbered as a runtime first meets them. To know those numbers now, this
/// binds the links in a runtime of its own, just as the executable will.
fn bind(
    program: &dyn Program,
    routines: &[&Synopsis],
    links: &Numbered<&Link>,
    description: &mut Description,
) -> Result<Vec<Word>, BuildError> {
    let mut runtime = Runtime::new(Host::default(), Rc::new(EngineSlot::default()));
    let (linker, context, mut binder) = (Linker::new(program), Context::new(), Binder::default());
    let mut bind = |link: Link| {
        if !link.is_number() {
            description.addresses.push(link);
            return Ok(Word::Address(description.addresses.len() - 1));
        }
        let number = binder.bind(&link, &context, &linker, &mut runtime);
        let number = number.map_err(|_| BuildError(format!("{link} is too large")))?;
        description.numbers.push((link, number));
        Ok(Word::Number(number))
    };
    for routine in routines {
        bind(Link::Routine(routine.name.clone()))?;
    }
    links.iter().map(|&link| bind(link.clone())).collect()
}

/// The MIR that the executable needs, which is none unless a routine is huge and must run in the VM. Then it is
/// that of every function, since the VM makes a callee's bytecode even if it hands the call over.
fn functions_for_vm(program: &dyn Program, routines: &[&Synopsis], sites: &mut Sites) -> Functions {
    let mut functions = Functions::default();
    if !routines.iter().any(|routine| routine.needs_vm) {
        return functions;
    }
    for (number, routine) in routines.iter().enumerate() {
        functions.entry(routine.name.function.clone()).or_insert_with_key(|name| {
            let mut function = Arc::unwrap_or_clone(program.function(name));
            let insts = function.routines.values_mut().flat_map(|routine| &mut routine.insts);
            // A constant or a hidden instruction is never in a trace.
            for inst in insts.filter(|inst| !matches!(inst.op, Op::Const(_)) && inst.site.visible().is_some())
            {
                inst.site = Site::new(sites.insert_full((number, inst.site)).0);
            }
            Arc::new(function)
        });
    }
    functions
}

fn named_boxes(function: &hako_mir::Function) -> impl Iterator<Item = &ItemRef> {
    let insts = function.routines.values().flat_map(|routine| &routine.insts);
    insts.filter_map(|inst| inst.op.named_box()).map(|item| &function.tables[item])
}

/// The boxes that the machine code or the start-up names.
fn boxes<'a>(startup: &'a Startup, links: &Numbered<&'a Link>) -> Numbered<&'a ItemRef> {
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

fn trace_table(routine: &Synopsis, entries: &FxHashMap<&RoutineRef, usize>, sites: &mut Sites) -> TraceTable {
    let numbers: Vec<usize> = routine.traced.iter().map(|name| entries[name]).collect();
    let mut frame = |&(traced, site): &(usize, Site)| {
        let number = numbers[traced];
        (number as u32, sites.insert_full((number, site)).0 as u32)
    };
    routine.trace_points.iter().map(|point| point.iter().map(&mut frame).collect()).collect()
}
