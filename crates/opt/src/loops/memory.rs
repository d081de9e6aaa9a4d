//! Which loads a fast version can make before the loop.
//!
//! A fast version makes no call, so only its own stores change memory, and their regions say where. A load
//! from an invariant address that none of them can touch gives an invariant.
//!
//! It must also be [safe](super::hoisting) to make that load early.
//!
//! A place that the loop stores to is a *cell* if nothing else that it stores to can be the same place. A
//! cell's value is carried in a variable. The stores are still made, so leaving the loop needs no extra work.

use hako_lir::{Address, BinaryOpcode, Inst, Operand, Region, Type, Var, Width};

use super::guard::no_result;
use super::hoisting::Hoisting;
use super::version::{Path, Walk};

/// More invariants than this would only be loaded from the stack instead.
const MOST_HOISTED_LOADS: u32 = 32;
const MOST_CELLS: usize = 6;

pub(super) struct Cell {
    address: Address,
    /// It is treated as an original variable, which the guard loads.
    pub(super) var: Var,
    is_loaded: bool,
}

fn is_element(address: Address) -> bool {
    matches!(address.region, Region::Element | Region::Unboxed | Region::Number | Region::NoNumber)
}

/// The pairs of different regions that overlap. Any other part of a region counts as a region of its own here,
/// since the lowering names the part wherever it stores to one.
const OVERLAPPING: [[Region; 2]; 4] = [
    [Region::Number, Region::Element],
    [Region::Number, Region::Unboxed],
    [Region::NoNumber, Region::Element],
    [Region::FixedEntry, Region::Map],
];

pub(super) fn may_overlap(a: Address, b: Address) -> bool {
    match (a.region, a.base, b.base) {
        _ if a.region == Region::Any || b.region == Region::Any => true,
        _ if a.region != b.region => {
            OVERLAPPING.iter().any(|pair| pair.contains(&a.region) && pair.contains(&b.region))
        }
        (Region::Global, Operand::Link(one), Operand::Link(other)) if one != other => false,
        // These offsets count from the start of an object or a global, and the accesses are of whole parts.
        (Region::ArrayHead | Region::Slot(_) | Region::FixedEntry | Region::Global, ..) => {
            a.offset == b.offset
        }
        _ => true,
    }
}

impl Walk<'_> {
    pub(super) fn find_cells(&mut self) {
        let cycle = self.subject.cycle;
        for &store @ (address, ty) in &cycle.stores {
            let is_fixed = address.base.as_var().is_none_or(|base| !cycle.assigned.contains(&base));
            let is_cell = matches!(
                address.region,
                Region::Slot(_) | Region::FixedEntry | Region::Global | Region::ArrayHead
            ) && address.width == Width::Word
                && is_fixed
                && cycle.stores.iter().all(|&other| other == store || !may_overlap(address, other.0));
            let is_new = self.cells.iter().all(|cell| cell.address != address);
            if is_cell && is_new && self.cells.len() < MOST_CELLS {
                self.cells.push(Cell { address, var: self.function.vars.push(ty), is_loaded: false });
            }
        }
    }

    pub(super) fn store(&mut self, path: &mut Path, store: Inst) {
        let Inst::Store { to, value } = store else { unreachable!("a cycle has no call") };
        if let Some(cell) = self.cells.iter().find(|cell| cell.address == to) {
            path.values.insert(cell.var, value);
        }
        self.store_total(path, to, value);
        self.push(path.block, store);
    }

    /// The value at the address, unless the loop has to load it. `original` is the load's result.
    pub(super) fn load(&mut self, path: &mut Path, from: Address, original: Var) -> Option<Operand> {
        if !self.is_invariant(from.base) {
            return None;
        }
        let ty = self.function.vars[original];
        let value = (self.load_cell(path, from, ty))
            .or_else(|| self.load_total(path, from, original))
            .or_else(|| self.hoist_load(path, from, ty));
        self.gains.loads += u32::from(value.is_some());
        // What is loaded from these regions makes no hoisted load safe: an element's tag speaks only of its own
        // payload, and `hoist_load` sees to an array's length. Nothing is hoisted from a map, which is all that
        // a map's head and a key's hint lead to, and code that follows a type test makes its own test of the class.
        let guards_no_load = matches!(
            from.region,
            Region::Count
                | Region::Volatile
                | Region::FreeList
                | Region::ArrayHead
                | Region::Element
                | Region::Unboxed
                | Region::Number
                | Region::NoNumber
                | Region::Map
                | Region::Hint
        );
        path.hoisting.bar_if(value.is_none() && !(guards_no_load && self.gains.loads < MOST_HOISTED_LOADS));
        value
    }

    /// For an instruction that stays in the loop. "Both strings are long" is a single test of the two words' bits,
    /// and what follows it loads from the invariant one too. A word that has been folded to a constant is never
    /// loaded from. A constant tag would leave no such trace, so the lowering merges no tags to guard a load.
    pub(super) fn may_hide_invariant_test(&self, inst: &Inst) -> bool {
        let Inst::Binary { op: BinaryOpcode::Or | BinaryOpcode::And, a, b, .. } = *inst else { return false };
        [a, b].into_iter().any(|operand| operand.as_var().is_some() && self.is_invariant(operand))
    }

    fn load_cell(&mut self, path: &Path, from: Address, ty: Type) -> Option<Operand> {
        let cell = self.cells.iter_mut().find(|cell| cell.address == from)?;
        if !cell.is_loaded && path.hoisting == Hoisting::Allowed {
            cell.is_loaded = true;
            self.function.blocks[self.guard.end].insts.push(Inst::Load { to: cell.var, from });
        }
        // A Float is stored over a number that may have been an Integer, and is read as a word.
        let held = cell.is_loaded.then(|| path.values[&cell.var])?;
        Some(self.converted(path.block, held, ty))
    }

    fn hoist_load(&mut self, path: &Path, from: Address, ty: Type) -> Option<Operand> {
        let load = Inst::Load { to: no_result(), from };
        if let Some(earlier) = self.guard.result_of(&load, ty) {
            return Some(earlier);
        }
        let stores = &self.subject.cycle.stores;
        let may_hoist = self.may_load_in_guard(path, from)
            && self.gains.loads < MOST_HOISTED_LOADS
            && stores.iter().all(|&(store, _)| !may_overlap(from, store));
        may_hoist.then(|| self.hoist(load, ty))
    }

    /// Whether that is safe for an invariant address, whatever the loop may store there.
    pub(super) fn may_load_in_guard(&self, path: &Path, from: Address) -> bool {
        let stores = &self.subject.cycle.stores;
        let is_suitable = match from.region {
            // If a length changes, the bounds check has stayed in the loop.
            _ if is_element(from) => stores.iter().all(|(store, _)| store.region != Region::ArrayHead),
            Region::Constant
            | Region::RecordId
            | Region::Slot(_)
            | Region::FixedEntry
            | Region::Global
            | Region::ArrayHead
            | Region::Text => true,
            _ => false,
        };
        // A constant is no address. It is the payload of a value that a test in the loop will turn away.
        is_suitable && path.hoisting == Hoisting::Allowed && !matches!(from.base, Operand::Int(_))
    }
}
