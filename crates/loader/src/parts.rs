//! Sets of a program's functions and boxes, by their numbers.

use fixedbitset::FixedBitSet;
use hako_runtime::FunctionId;

use crate::BoxId;

/// What a run has used, or what an edit has changed. It has meaning only for one [`Links`](crate::Links).
#[derive(Default)]
pub struct Parts {
    pub(crate) routines: FixedBitSet,
    pub(crate) boxes: FixedBitSet,
}

impl Parts {
    #[inline]
    pub(crate) fn add_routine(&mut self, id: FunctionId) {
        self.routines.grow_and_insert(id.0 as usize);
    }

    #[inline]
    pub(crate) fn add_box(&mut self, id: BoxId) {
        self.boxes.grow_and_insert(id.0 as usize);
    }

    pub fn routines(&self) -> impl Iterator<Item = FunctionId> {
        self.routines.ones().map(|index| FunctionId(index as u32))
    }

    pub fn overlaps(&self, other: &Parts) -> bool {
        !self.routines.is_disjoint(&other.routines) || !self.boxes.is_disjoint(&other.boxes)
    }
}
