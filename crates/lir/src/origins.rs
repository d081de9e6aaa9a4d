//! Where in the source the instructions come from, for the page of `explain` and for profiles.
//!
//! Passes move, copy and drop instructions all the time, and would each have to keep positions right. So a position
//! belongs to a variable, which passes leave alone, and an instruction takes that of the variable that it assigns.
//! One that assigns none, such as a store, takes that of the instruction before it. A block may consist of a
//! branch alone, so its exit has a position of its own.

use hako_base::{IdVec, Site, define_id};

use crate::{Block, Var};

define_id!(OriginId, "origin");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// An index into [`Function::sources`](crate::Function::sources).
    pub source: usize,
    pub site: Site,
    /// The call that this code was inlined at.
    pub caller: Option<OriginId>,
}

/// Empty unless the optimiser was asked to record origins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins {
    pub places: IdVec<OriginId, Origin>,
    /// Ends at the last variable that has an origin.
    by_var: IdVec<Var, Option<OriginId>>,
}

impl Origins {
    pub fn new(places: IdVec<OriginId, Origin>) -> Origins {
        Origins { places, by_var: IdVec::default() }
    }

    pub fn of(&self, var: Var) -> Option<OriginId> {
        *self.by_var.get(var)?
    }

    /// A variable that has an origin keeps it.
    pub fn note(&mut self, var: Var, origin: Option<OriginId>) {
        if origin.is_none() || self.places.is_empty() {
            return;
        }
        while self.by_var.get(var).is_none() {
            self.by_var.push(None);
        }
        self.by_var[var] = self.by_var[var].or(origin);
    }

    /// `copy` holds what `original` would in another version of the same code.
    pub fn note_copy(&mut self, copy: Var, original: Var) {
        self.note(copy, self.of(original));
    }

    /// `new_ids` has the new id of each variable that is still used.
    pub fn renumber(&mut self, new_ids: &IdVec<Var, Option<Var>>) {
        for (old, &origin) in std::mem::take(&mut self.by_var).iter() {
            if let Some(new) = new_ids[old] {
                self.note(new, origin);
            }
        }
    }

    /// The origin of each of the block's instructions, and then that of its exit.
    pub fn in_block(&self, block: &Block) -> Vec<Option<OriginId>> {
        let own = || block.insts.iter().map(|inst| inst.results().find_map(|var| self.of(var)));
        let mut latest = own().flatten().next().or(block.exit_origin);
        let inherit = |origin: Option<OriginId>| {
            latest = origin.or(latest);
            latest
        };
        own().chain([block.exit_origin]).map(inherit).collect()
    }

    /// The site in the function's own routine: for inlined code, that of the outermost call.
    pub fn outermost_site(&self, mut origin: OriginId) -> Site {
        while let Some(caller) = self.places[origin].caller {
            origin = caller;
        }
        self.places[origin].site
    }
}
