//! How a back end gets the MIR and the declarations of a program.

use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, Site};

use crate::Function;

/// Where a back end gets its code. Each request is recorded as a dependency of the run, so a back end should
/// ask only for what it needs: an edit to anything else then leaves the run's result valid.
pub trait Program {
    fn function(&self, function: &FunctionRef) -> Arc<Function>;
    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl>;
    /// Where a site is in the source. This is recorded as no dependency, so a run that asks is never replayed.
    fn place(&self, function: &FunctionRef, site: Site) -> Option<Place>;
    /// Whether `weak` is written anywhere. If not, nothing can observe when an object is freed.
    fn uses_weak(&self) -> bool;
}
