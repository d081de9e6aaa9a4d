//! `HAKO_LOG` and `--stats`, both fed by the span that each query opens.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hako_driver::Executions;
use tracing::{Subscriber, span};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::Context;
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::output;

/// Each query's own time, without that of the queries it calls, summed over all threads.
static OWN_TIMES: Mutex<BTreeMap<&str, Duration>> = Mutex::new(BTreeMap::new());

pub(crate) fn start(stats: bool) {
    let filter = std::env::var("HAKO_LOG").ok().and_then(|text| {
        text.parse::<Targets>()
            .inspect_err(|error| output::say(format!("warning: HAKO_LOG is ignored: {error}")))
            .ok()
    });
    if stats || filter.is_some() {
        let log =
            tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_span_events(FmtSpan::CLOSE);
        let timer = Timer.with_filter(Targets::new().with_target("hako", tracing::Level::DEBUG));
        tracing_subscriber::registry()
            .with(filter.map(|filter| log.with_filter(filter)))
            .with(stats.then_some(timer))
            .init();
    }
}

/// Prints the table of `--stats`, and starts the times afresh.
pub(crate) fn print_stats(executions: &Executions) {
    let times = std::mem::take(&mut *OWN_TIMES.lock().unwrap_or_else(PoisonError::into_inner));
    output::say(format!("{:<20} {:>10} {:>10}", "query", "executions", "own ms"));
    for (query, count) in executions.counts() {
        // The time of a small look-up counts towards the query that made it.
        let time = times.get(query).map_or("-".to_owned(), |time| format!("{:.3}", time.as_secs_f64() * 1e3));
        output::say(format!("{query:<20} {count:>10} {time:>10}"));
    }
}

struct Timer;

thread_local! {
    /// When each open span began, and how long its children have taken.
    static OPEN: RefCell<Vec<(Instant, Duration)>> = const { RefCell::new(Vec::new()) };
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> tracing_subscriber::Layer<S> for Timer {
    fn on_enter(&self, _: &span::Id, _: Context<'_, S>) {
        OPEN.with_borrow_mut(|open| open.push((Instant::now(), Duration::ZERO)));
    }

    fn on_exit(&self, id: &span::Id, context: Context<'_, S>) {
        let Some((began, in_children)) = OPEN.with_borrow_mut(Vec::pop) else { return };
        let Some(metadata) = context.metadata(id) else { return };
        let elapsed = began.elapsed();
        OPEN.with_borrow_mut(|open| {
            if let Some((_, in_parents_children)) = open.last_mut() {
                *in_parents_children += elapsed;
            }
        });
        *OWN_TIMES.lock().unwrap_or_else(PoisonError::into_inner).entry(metadata.name()).or_default() +=
            elapsed - in_children;
    }
}
