//! A whole program as one LLVM module.

use hako_abi::{Binding, Link, context};
use hako_base::print::comma_list;
use hako_base::{RoutineRef, push_line};
use hako_lir::{Function, Region};
use rustc_hash::FxHashMap;

use crate::budget::worth_optimising;
use crate::function;
use crate::types::{self, PAIR, Pointers};

pub(crate) const EMPTY_NODE: &str = "!0";
const REGION_ROOT: &str = "!1";
const FIRST_REGION_NODE: usize = 2;

const OPTIMISED: &str = "#0";
const UNOPTIMISED: &str = "#1";

const DECLARATIONS: &str = r#"declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare i64 @llvm.fptosi.sat.i64.f64(double)

attributes #0 = { nounwind "probe-stack"="inline-asm" }
attributes #1 = { nounwind "probe-stack"="inline-asm" noinline optnone }
"#;

/// The module defines two global symbols. `hako_context` is zeroed room for a [`context`] and then `slots`
/// words, and `hako_entries` has the address of each routine, in order.
///
/// `routines` must include all that any of them calls.
pub fn module(
    routines: &[(RoutineRef, &Function)],
    slots: usize,
    binding: &dyn Fn(&Link) -> Binding,
    pointers: Pointers,
) -> String {
    let symbols: FxHashMap<_, _> =
        routines.iter().enumerate().map(|(index, (name, _))| (name, symbol(index, name))).collect();
    let context = format!("[{} x i8]", context::slot_offset(slots));
    let mut out = String::new();
    // `clang` and `llc` replace this with the target's own layout. But an older `opt` needs to be told.
    push_line!(out, r#"target datalayout = "e-m:e-i64:64-n32:64-S128""#);
    push_line!(out, r#"target triple = "{}-unknown-linux-gnu""#, std::env::consts::ARCH);
    push_line!(out, "\n@hako_context = dso_local global {context} zeroinitializer, align 64");
    let address = pointers.to("i8");
    let entry = |(name, lir): &(RoutineRef, &Function)| {
        let ty = pointers.to(types::function(PAIR, lir.params.len()));
        format!("{address} bitcast ({ty} {} to {address})", symbols[name])
    };
    let entries: Vec<_> = routines.iter().map(entry).collect();
    push_line!(out, "@hako_entries = constant [{} x {address}] [{}]\n", entries.len(), comma_list(&entries));

    let context = format!("{} @hako_context", pointers.to(context));
    let mut module = Module { out, symbols, binding, pointers, context, regions: Regions::default() };
    let chosen = worth_optimising(routines.iter().map(|&(_, lir)| lir));
    for ((name, lir), is_optimised) in routines.iter().zip(chosen) {
        let attributes = if is_optimised { OPTIMISED } else { UNOPTIMISED };
        hako_base::blame(&name.function, || function::write(&mut module, name, lir, attributes));
    }
    let Module { mut out, regions, .. } = module;
    push_line!(out, "{DECLARATIONS}\n{EMPTY_NODE} = !{{}}\n{REGION_ROOT} = !{{!\"regions\"}}");
    out + &regions.nodes
}

/// What the functions share while they are written.
pub(crate) struct Module<'a> {
    pub(crate) out: String,
    pub(crate) symbols: FxHashMap<&'a RoutineRef, String>,
    pub(crate) binding: &'a dyn Fn(&Link) -> Binding,
    pub(crate) pointers: Pointers,
    /// The context's symbol, with its type before it.
    pub(crate) context: String,
    pub(crate) regions: Regions,
}

/// Keeps only letters and digits of the name, so nothing in it can be read as syntax.
fn symbol(index: usize, name: &RoutineRef) -> String {
    const MOST_CHARACTERS: usize = 100;
    let name = name.to_string();
    let plain = name
        .chars()
        .take(MOST_CHARACTERS)
        .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
    format!("@r{index}.{}", String::from_iter(plain))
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
