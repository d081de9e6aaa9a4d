//! Records which queries salsa executed, for `--stats` and for the tests of what an edit costs. It listens to
//! salsa's own events, so a query that gives a remembered result is not counted.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use salsa::{DatabaseKeyIndex, Event, EventKind};

#[derive(Default)]
pub(crate) struct Recorder {
    executed: Mutex<Vec<DatabaseKeyIndex>>,
    /// The work that is no query, but is counted like one.
    others: Mutex<Executions>,
    validations: AtomicUsize,
}

/// The key of each execution, by the query's name.
#[derive(Debug, Default)]
pub struct Executions(BTreeMap<String, Vec<salsa::Id>>);

impl Recorder {
    pub(crate) fn into_callback(self: Arc<Self>) -> Box<dyn Fn(Event) + Send + Sync> {
        Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                self.executed.lock().unwrap_or_else(PoisonError::into_inner).push(database_key);
            } else if let EventKind::DidValidateMemoizedValue { .. } = event.kind {
                self.validations.fetch_add(1, Ordering::Relaxed);
            }
        })
    }

    pub(crate) fn add(&self, name: &str, key: salsa::Id) {
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        others.0.entry(name.to_owned()).or_default().push(key);
    }

    pub(crate) fn take_validations(&self) -> usize {
        self.validations.swap(0, Ordering::Relaxed)
    }

    /// What has been executed since the last call.
    pub(crate) fn take(&self, db: &dyn salsa::Database) -> Executions {
        let mut executed = std::mem::take(&mut *self.executed.lock().unwrap_or_else(PoisonError::into_inner));
        // Salsa calls a query an *ingredient*. Group by that, so that each name is looked up once.
        executed.sort_unstable_by_key(|key| key.ingredient_index());
        let mut keys_by_query = BTreeMap::new();
        for group in executed.chunk_by(|left, right| left.ingredient_index() == right.ingredient_index()) {
            let name = db.ingredient_debug_name(group[0].ingredient_index()).into_owned();
            keys_by_query.insert(name, group.iter().map(|key| key.key_index()).collect());
        }
        let mut executions = Executions(keys_by_query);
        executions.extend(std::mem::take(&mut self.others.lock().unwrap_or_else(PoisonError::into_inner)));
        executions
    }
}

impl Executions {
    /// The name of each query that was executed, and how often, sorted by name.
    pub fn counts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().map(|(name, keys)| (name.as_str(), keys.len()))
    }

    /// Adds what was executed later.
    pub fn extend(&mut self, later: Executions) {
        for (name, keys) in later.0 {
            self.0.entry(name).or_default().extend(keys);
        }
    }

    pub fn keys(&self, query: &str) -> &[salsa::Id] {
        self.0.get(query).map_or(&[], Vec::as_slice)
    }
}
