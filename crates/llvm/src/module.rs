//! A whole program as one LLVM module.

use hako_mir::print::comma_list;
use hako_mir::{IdVec, push_line};
use hako_opt::lir::{Function, LinkId, Region};
use rustc_hash::FxHashMap;

use crate::function;

pub struct Routine<'a> {
    /// For profilers and debuggers. It can be any text.
    pub name: String,
    pub lir: &'a Function,
    pub links: IdVec<LinkId, Binding>,
}

#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// That of a routine is its index in the module.
    Number(u64),
    /// The word at this offset in the context.
    Word(usize),
}

pub(crate) const EMPTY_NODE: &str = "!0";
const REGION_ROOT: &str = "!1";
const FIRST_REGION_NODE: usize = 2;

const DECLARATIONS: &str = r#"declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare i64 @llvm.fptosi.sat.i64.f64(double)

attributes #0 = { nounwind "probe-stack"="inline-asm" }
"#;

/// The module defines `hako_context`, zeroed and of this size, and `hako_entries`, each routine's address.
pub fn module(routines: &[Routine<'_>], context_bytes: usize) -> String {
    let symbols: Vec<_> = routines.iter().enumerate().map(|(index, it)| symbol(index, &it.name)).collect();
    let mut out = String::new();
    // The code generators put in the target's full layout. Older optimisers go by this one.
    push_line!(out, r#"target datalayout = "e-m:e-i64:64-n32:64-S128""#);
    push_line!(out, r#"target triple = "{}-unknown-linux-gnu""#, std::env::consts::ARCH);
    push_line!(out, "\n@hako_context = dso_local global [{context_bytes} x i8] zeroinitializer, align 64");
    let entries: Vec<_> = symbols.iter().map(|symbol| format!("ptr {symbol}")).collect();
    push_line!(out, "@hako_entries = constant [{} x ptr] [{}]\n", entries.len(), comma_list(&entries));

    let mut regions = Regions::default();
    for (routine, symbol) in routines.iter().zip(&symbols) {
        function::write(&mut out, routine, symbol, &symbols, &mut regions);
    }
    push_line!(out, "{DECLARATIONS}\n{EMPTY_NODE} = !{{}}\n{REGION_ROOT} = !{{!\"regions\"}}");
    out + &regions.nodes
}

/// Keeps only letters and digits of the name, so nothing in it can be read as syntax.
fn symbol(index: usize, name: &str) -> String {
    const MOST_CHARACTERS: usize = 100;
    let plain =
        name.chars().take(MOST_CHARACTERS).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' });
    format!("@r{index}.{}", String::from_iter(plain))
}

/// Each region is a type of its own to LLVM's type-based alias analysis.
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
