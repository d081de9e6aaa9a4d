//! Which loads a fast version can make before the loop.
//!
//! A fast version makes no call, so only its own stores change memory, and their regions say where. A load
//! from an invariant address that none of them can touch gives an invariant.
//!
//! It must also be safe to make that load early. What makes a load safe is the tests before it: that a value
//! is an array, that a record is of some box, that an index is in range. If the address is invariant then so
//! are those tests, and the walk has moved them to the guard first. Where it could not, because a test had to
//! stay in the loop or a load that a test may read did, the path hoists no further load. Nor does it once
//! an invariant's bits have been merged with others, since one test of those may stand for a test of each.
//!
//! A place that the loop stores to is a *cell* if nothing else that it stores to can be the same place. A
//! cell's value is carried in a variable. The stores are still made, so leaving the loop needs no extra work.

use hako_lir::{Address, BinaryOpcode, Inst, Operand, Region, Type, Var, Width};

use super::guard::no_result;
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

fn may_overlap(a: Address, b: Address) -> bool {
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
        self.push(path.block, store);
    }

    /// The value at the address, unless the loop has to load it.
    pub(super) fn load(&mut self, path: &mut Path, from: Address, ty: Type) -> Option<Operand> {
        if !self.is_invariant(from.base) {
            return None;
        }
        let value = self.load_cell(path, from, ty).or_else(|| self.hoist_load(path, from, ty));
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
        path.may_hoist_loads &= value.is_some() || guards_no_load && self.gains.loads < MOST_HOISTED_LOADS;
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
        let cell =
            self.cells.iter_mut().find(|cell| cell.address == from && self.function.vars[cell.var] == ty)?;
        if !cell.is_loaded && path.may_hoist_loads {
            cell.is_loaded = true;
            self.function.blocks[self.guard.end].insts.push(Inst::Load { to: cell.var, from });
        }
        cell.is_loaded.then(|| path.values[&cell.var])
    }

    fn hoist_load(&mut self, path: &Path, from: Address, ty: Type) -> Option<Operand> {
        let load = Inst::Load { to: no_result(), from };
        if let Some(earlier) = self.guard.result_of(&load, ty) {
            return Some(earlier);
        }
        let stores = || self.subject.cycle.stores.iter().map(|&(address, _)| address);
        let is_suitable = match from.region {
            // If a length changes, the bounds check has stayed in the loop.
            _ if is_element(from) => stores().all(|store| store.region != Region::ArrayHead),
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
        let may_hoist = is_suitable
            && path.may_hoist_loads
            && self.gains.loads < MOST_HOISTED_LOADS
            && !matches!(from.base, Operand::Int(_))
            && stores().all(|store| !may_overlap(from, store));
        may_hoist.then(|| self.hoist(load, ty))
    }
}
