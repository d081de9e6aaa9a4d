//! All that must be known of an optimised routine to lay out the program, and to tell whether its machine code
//! has been made before. It is much smaller than the code, and can be kept from one build to the next.

use std::path::Path;

use hako_abi::Link;
use hako_base::{IdVec, RoutineRef, Site, relative_path};
use hako_lir::{Exit, Function, LinkId};
use hako_opt::Optimised;
use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::budget::Loops;
use hako_description::Numbered;

/// A switch with more cases than this gains from a search or a table, for which its cases must be constants.
const MOST_CASES_TESTED_IN_TURN: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Synopsis {
    pub(crate) name: RoutineRef,
    /// Its name in object files.
    pub(crate) symbol: String,
    /// Of its file's path relative to the project.
    pub(crate) file_hash: u64,
    /// The kinds of its inputs.
    pub(crate) inputs: Vec<u16>,
    /// Whether its code only hands the call to the VM.
    pub(crate) needs_vm: bool,
    /// The number of instructions.
    pub(crate) size: usize,
    /// Of the code, in which a link is only an index.
    pub(crate) code: Digest,
    /// `Link::Traces` is left empty, since the next two fields say the same in less room.
    pub(crate) links: IdVec<LinkId, Link>,
    pub(crate) traced: Vec<RoutineRef>,
    /// The frames of each point where the code can fail. A frame's routine is an index into `traced`.
    pub(crate) trace_points: Vec<Vec<(usize, Site)>>,
    /// The links that are cases of a wide switch.
    pub(crate) constants: Vec<LinkId>,
    pub(crate) loops: Loops,
}

impl Synopsis {
    /// `mir` is the routine that was optimised. Symbols depend on where a file lies relative to `root`.
    pub fn new(optimised: &Optimised, mir: &hako_mir::Routine, root: &Path) -> Synopsis {
        assert!(optimised.at_loop().is_none(), "an executable has only whole routines");
        let lir = optimised.lir();
        let (mut traced, mut trace_points) = (Numbered::default(), Vec::new());
        let mut links = lir.links.clone();
        for link in links.values_mut() {
            let Link::Traces(points) = link else { continue };
            let mut frame =
                |(routine, site): &(RoutineRef, Site)| (traced.insert_full(routine.clone()).0, *site);
            trace_points = points.iter().map(|point| point.iter().map(&mut frame).collect()).collect();
            *points = [].into();
        }
        let file = relative_path_digest(&optimised.routine().function.file, root);
        Synopsis {
            name: optimised.routine().clone(),
            symbol: symbol(optimised.routine(), file),
            file_hash: file.prefix(),
            inputs: optimised.inputs().iter().map(|kinds| kinds.0).collect(),
            needs_vm: mir.is_huge(),
            size: lir.blocks.values().map(|block| block.insts.len() + 1).sum(),
            code: code_digest(lir),
            links,
            traced: traced.into_iter().collect(),
            trace_points,
            constants: cases_of_wide_switches(lir),
            loops: Loops::of(lir),
        }
    }

    pub fn name(&self) -> &RoutineRef {
        &self.name
    }
}

fn code_digest(lir: &Function) -> Digest {
    // Every field is named, so that a new one cannot be forgotten. Emitters read neither of the last two.
    let Function { params, vars, blocks, scratch_bytes, links: _, sources: _, origins: _ } = lir;
    Digest::of(&(params, vars, blocks, scratch_bytes))
}

fn cases_of_wide_switches(lir: &Function) -> Vec<LinkId> {
    let cases = lir.blocks.values().flat_map(|block| match &block.exit {
        Exit::Switch { cases, .. } if cases.len() > MOST_CASES_TESTED_IN_TURN => &cases[..],
        _ => &[],
    });
    let distinct: Numbered<LinkId> = cases.map(|&(link, _)| link).collect();
    distinct.into_iter().collect()
}

/// It stays the same when the project is moved.
fn relative_path_digest(file: &Path, root: &Path) -> Digest {
    Digest::of(&relative_path(file, root))
}

/// Keeps only letters, digits and dots of the name, so nothing in it can be read as syntax. A hash makes it unique
/// without regard to the other routines.
fn symbol(name: &RoutineRef, file: Digest) -> String {
    const MOST_CHARACTERS: usize = 100;
    let hash = Digest::of(&(file, &name.function.key, name.routine)).prefix();
    let text = name.symbol_name();
    let plain =
        text.chars().map(|letter| if letter.is_ascii_alphanumeric() || letter == '.' { letter } else { '_' });
    format!("hako.{}.{hash:016x}", String::from_iter(plain.take(MOST_CHARACTERS)))
}
