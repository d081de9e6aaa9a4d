//! The ids of a function's parts, which mean the same in every phase from its body to its machine code.

use crate::{Id, define_id};

define_id!(
    /// A loop of the source function. The plan's facts about the loop are found under the same id.
    LoopId, "loop"
);
define_id!(
    /// The function's own code, or one of the closures written in it.
    RoutineId, "routine"
);
define_id!(
    /// The expression that an instruction came from. The function's source map gives its position.
    Site, "site"
);

impl RoutineId {
    /// The function's own code.
    pub fn main() -> RoutineId {
        RoutineId::new(0)
    }
}

impl Site {
    /// The site of an instruction that the source does not have. If that fails, it adds no frame to the trace.
    pub fn hidden() -> Site {
        Site::new(u32::MAX as usize - 1)
    }

    /// `None` if the site is [hidden](Site::hidden).
    pub fn visible(self) -> Option<Site> {
        (self != Site::hidden()).then_some(self)
    }
}
