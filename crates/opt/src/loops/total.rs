//! A *total*: an element at an invariant position that the loop keeps updating, as in `c[i][j] += a[i][k] * b[k][j]`.
//!
//! Each round would wait for the store of the round before to come back from memory. So the value is carried in a
//! variable too, like that of a [cell](super::memory). That takes a loop which stores to no other element. The
//! address is computed in the loop, so only a walk shows that, and the next walk checks it again.

use hako_lir::{Address, Inst, Operand, Region, Type, Var, Width};

use super::memory::may_overlap;
use super::version::{Path, Walk};

#[derive(Default)]
pub(super) struct Total {
    /// It is treated as an original variable, which the guard loads. `None` unless the walk assumes a total.
    pub(super) var: Option<Var>,
    /// Known once the guard has the load.
    address: Option<Address>,
    /// Whether a store may have changed the element, and not the variable.
    is_stale: bool,
    /// The loads of unboxed elements that could be made before the loop, each with its original result.
    loads: Vec<(Address, Var)>,
    /// Every store that the copy makes.
    stores: Vec<(Address, Type)>,
}

impl Walk<'_> {
    /// Gives the value, if this is the load of the total. `original` is its result in the general version.
    pub(super) fn load_total(&mut self, path: &Path, from: Address, original: Var) -> Option<Operand> {
        if (from.region, from.width) != (Region::Unboxed, Width::Word) || !self.may_load_in_guard(path, from)
        {
            return None;
        }
        self.total.loads.push((from, original));
        let var = self.total.var.filter(|&var| self.function.vars[var] == self.function.vars[original])?;
        if self.total.address.is_none() && self.assumptions.carriers.total_load == Some(original) {
            self.total.address = Some(from);
            self.total.is_stale = self.total.stores.iter().any(|&(earlier, _)| may_overlap(from, earlier));
            self.push(self.guard.end, Inst::Load { to: var, from });
        }
        (self.total.address == Some(from)).then(|| path.values[&var])
    }

    pub(super) fn store_total(&mut self, path: &mut Path, to: Address, value: Operand) {
        let ty = self.function.type_of(value);
        self.total.stores.push((to, ty));
        let Some((var, address)) = self.total.var.zip(self.total.address) else { return };
        if (to, ty) == (address, self.function.vars[var]) {
            path.values.insert(var, value);
        } else {
            self.total.is_stale |= may_overlap(address, to);
        }
    }

    /// The original result of a load whose element could be a total.
    pub(super) fn possible_total(&self) -> Option<Var> {
        let is_total = |&&(address, original): &&(Address, Var)| {
            let own = (address, self.function.vars[original]);
            let stores = &self.total.stores;
            stores.contains(&own)
                && stores.iter().all(|&store| store == own || !may_overlap(address, store.0))
        };
        self.total.loads.iter().find(is_total).map(|&(_, original)| original)
    }

    /// False if the walk has assumed a total in vain, and its copy must not be used.
    pub(super) fn keeps_total(&self) -> bool {
        self.total.var.is_none() || (self.total.address.is_some() && !self.total.is_stale)
    }
}
