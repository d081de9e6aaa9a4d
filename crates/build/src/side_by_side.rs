//! Keeps a second core busy during a step that can use only one.

use hako_queries::{Database, workers};

/// Does two jobs, at the same time if there are workers.
pub(crate) fn both<A: Send, B: Send>(
    db: &Database,
    first: impl FnOnce(&Database) -> A + Send,
    second: impl FnOnce(&Database) -> B + Send,
) -> (A, B) {
    let Some(pool) = workers() else { return (first(db), second(db)) };
    let (for_first, for_second) = (db.clone(), db.clone());
    pool.join(move || first(&for_first), move || second(&for_second))
}
