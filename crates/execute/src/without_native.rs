//! What stands for `native` in a build without the feature `jit`.

use hako_base::Startup;
use hako_loader::RunSummary;
use hako_queries::Db;
use hako_vm::{Driver, Launch};

use crate::Request;

#[derive(Default)]
pub(crate) struct CodeCache(());

impl CodeCache {
    pub(crate) fn note_edit(&mut self) {}

    pub(crate) fn bytes(&self) -> usize {
        0
    }
}

pub(crate) enum Sampler {}

pub(crate) fn run(
    _: &dyn Db,
    _: (&Request, &Startup),
    (launch, _): (Launch<'_>, &mut CodeCache),
    _: Option<&Sampler>,
    drive: Driver<'_>,
) -> RunSummary {
    launch.run(None, drive)
}
