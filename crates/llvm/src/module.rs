//! A program, or a part of one, as an LLVM module.

use hako_abi::context;
use hako_base::print::comma_list;
use hako_base::push_line;
use hako_lir::{CONTEXT_SYMBOL, Callee, ENTRIES_SYMBOL, Extent, Inst, Object, ObjectRoutine, Region};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::function;
use crate::types::{self, PAIR, Pointers};

pub(crate) const EMPTY_NODE: &str = "!0";
const REGION_ROOT: &str = "!1";
const FIRST_REGION_NODE: usize = 2;

const DECLARATIONS: &str = r#"declare double @llvm.fabs.f64(double)
declare i64 @llvm.cttz.i64(i64, i1)
declare double @llvm.sqrt.f64(double)
declare i64 @llvm.fptosi.sat.i64.f64(double)

attributes #0 = { nounwind "probe-stack"="inline-asm" }
"#;

pub fn module(object: &Object<'_>, pointers: Pointers) -> String {
    let mut out = String::new();
    // `clang` and `llc` replace this with the target's own layout. But an older `opt` needs to be told.
    push_line!(out, r#"target datalayout = "e-m:e-i64:64-n32:64-S128""#);
    push_line!(out, r#"target triple = "{}-unknown-linux-gnu""#, std::env::consts::ARCH);
    let array = |bytes: usize| format!("[{bytes} x i8]");
    let (context, slots) = match object.extent {
        Extent::WholeProgram => {
            let context = array(context::slot_offset(object.slots));
            push_line!(out, "\n@{CONTEXT_SYMBOL} = dso_local global {context} zeroinitializer, align 64");
            define_entries(&mut out, object, pointers);
            (context, None)
        }
        Extent::Part { slots: symbol } => {
            let (context, slots) = (array(context::SIZE), array(object.slots * size_of::<u64>()));
            push_line!(out, "\n@{CONTEXT_SYMBOL} = external dso_local global {context}, align 64");
            push_line!(out, "@{symbol} = external hidden global {slots}, align 8");
            declare_callees(&mut out, object);
            (context, Some(format!("{} @{symbol}", pointers.to(slots))))
        }
    };

    let context = format!("{} @{CONTEXT_SYMBOL}", pointers.to(context));
    let mut module = Module { out, pointers, context, slots, regions: Regions::default() };
    for routine in &object.routines {
        hako_base::blame(&routine.name.function, || function::write(&mut module, routine));
    }
    let Module { mut out, regions, .. } = module;
    push_line!(out, "{DECLARATIONS}\n{EMPTY_NODE} = !{{}}\n{REGION_ROOT} = !{{!\"regions\"}}");
    out + &regions.nodes
}

fn define_entries(out: &mut String, object: &Object<'_>, pointers: Pointers) {
    let address = pointers.to("i8");
    let entry = |routine: &ObjectRoutine<'_>| {
        let ty = pointers.to(types::function(PAIR, routine.lir.params.len()));
        format!("{address} bitcast ({ty} @{} to {address})", routine.symbol)
    };
    let entries: Vec<_> = object.routines.iter().map(entry).collect();
    let (count, entries) = (entries.len(), comma_list(&entries));
    push_line!(out, "@{ENTRIES_SYMBOL} = constant [{count} x {address}] [{entries}]\n");
}

/// Declares the routines that are called here and defined in other parts.
fn declare_callees(out: &mut String, object: &Object<'_>) {
    let mut known: FxHashSet<&str> = object.routines.iter().map(|routine| routine.symbol).collect();
    for routine in &object.routines {
        for inst in routine.lir.blocks.values().flat_map(|block| &block.insts) {
            if let Inst::Call { callee: Callee::Routine(link), args, .. } = inst
                && let Some(symbol) = routine.links[*link].callee
                && known.insert(symbol)
            {
                push_line!(
                    out,
                    "declare hidden {PAIR} @{symbol}({}) #0",
                    comma_list(vec!["i64"; args.len()])
                );
            }
        }
    }
}

/// What the functions share while they are written.
pub(crate) struct Module {
    pub(crate) out: String,
    pub(crate) pointers: Pointers,
    /// The context's symbol, with its type before it.
    pub(crate) context: String,
    /// The same for the slots of a part. A whole program has them after its context.
    pub(crate) slots: Option<String>,
    pub(crate) regions: Regions,
}

/// Accesses in different regions never overlap. LLVM learns that from its type-based alias analysis, to which
/// each region is shown as a type. Each needs two metadata nodes: the type, and the tag that accesses carry.
#[derive(Default)]
pub(crate) struct Regions {
    tags: FxHashMap<Region, usize>,
    nodes: String,
}

impl Regions {
    /// The number of the node that marks an access to the region.
    pub(crate) fn tag(&mut self, region: Region) -> usize {
        let ty = FIRST_REGION_NODE + 2 * self.tags.len();
        *self.tags.entry(region).or_insert_with(|| {
            push_line!(self.nodes, "!{ty} = !{{!\"{region:?}\", {REGION_ROOT}, i64 0}}");
            push_line!(self.nodes, "!{} = !{{!{ty}, !{ty}, i64 0}}", ty + 1);
            ty + 1
        })
    }
}
