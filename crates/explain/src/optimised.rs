//! What the optimiser did with a loop or a routine.

use hako_abi::Tag;
use hako_base::{RoutineRef, Site};
use hako_opt::{Allocation, Gains, Optimised, Settings};
use hako_queries::inference::routine_facts;
use hako_queries::optimise::{Unit, optimised};

use crate::repeats::{Cause, Repeat, routine_name};
use crate::reports::Note;
use crate::subject::Subject;

/// The code of any routine in the subject's program, if a run can reach it.
pub(crate) fn code<'db>(subject: Subject<'db>, routine: &RoutineRef) -> Option<&'db Optimised> {
    let (db, key) = (subject.db, subject.started(routine.clone()));
    routine_facts(db, key)?;
    Some(optimised(db, Unit::new(db, key, None, Settings { records_origins: true, ..Settings::default() })))
}

pub(crate) fn is_inlined(routine: &RoutineRef, host: &Optimised) -> bool {
    let lir = host.lir();
    if routine != host.routine() {
        return lir.sources.contains(routine);
    }
    lir.origins
        .places
        .values()
        .any(|origin| origin.caller.is_some() && lir.sources[origin.source] == *routine)
}

pub(crate) fn describe_inlining(routine: &RoutineRef, repeat: &Repeat, is_inlined: bool) -> String {
    match &repeat.cause {
        _ if !is_inlined => "it is not inlined there".to_owned(),
        _ if repeat.caller == *routine => {
            "it is inlined into itself once, which saves half of its calls".to_owned()
        }
        Cause::Builtin(name) => format!("`{name}` has become a loop, with this code inlined"),
        _ => format!("it is inlined into {}", routine_name(&repeat.caller)),
    }
}

/// An object that is made for a site of some routine.
pub(crate) struct Made<'db> {
    pub(crate) site: Site,
    pub(crate) allocation: &'db Allocation,
    /// The inlined routine that makes it, unless the site itself does.
    maker: Option<&'db RoutineRef>,
}

/// What `code` allocates for `routine`, which is its own or is inlined into it.
pub(crate) fn allocations<'db>(code: &'db Optimised, routine: &RoutineRef) -> Vec<Made<'db>> {
    let (places, sources) = (&code.lir().origins.places, &code.lir().sources);
    let made = |allocation: &'db Allocation| {
        let innermost = places[allocation.origin];
        let mut frames = std::iter::successors(Some(innermost), |origin| Some(places[origin.caller?]));
        let own = frames.find(|origin| sources[origin.source] == *routine)?;
        let maker = (own != innermost).then(|| &sources[innermost.source]);
        Some(Made { site: own.site, allocation, maker })
    };
    code.allocations().iter().filter_map(made).collect()
}

impl Made<'_> {
    pub(crate) fn describe(&self) -> String {
        let object = match (self.allocation.tag, &self.allocation.type_name) {
            (_, Some(name)) => &format!("a new `{name}`"),
            (Tag::Array, _) => "an array",
            (Tag::Map, _) => "a map",
            (Tag::Closure, _) => "a closure",
            (Tag::Cell, _) => "a variable that a closure shares",
            (Tag::Future, _) => "a future",
            _ => "a Result or JSON node",
        };
        let maker = self.maker.map(|maker| format!(", by {}", routine_name(maker))).unwrap_or_default();
        format!("{object} is allocated{maker}")
    }
}

/// `gains` are those of a loop's fast version, if it has one.
pub(crate) fn describe(gains: Option<Gains>) -> Vec<Note> {
    let Some(Gains { tests, loads, position_tests, searches, is_vectorised }) = gains else {
        return vec![
            "no fast version: each round has a call or an inner loop, or nothing to save".to_owned().into(),
        ];
    };
    let counted = |count: u32, noun: &str| match count {
        0 => None,
        1 => Some(format!("1 {noun}")),
        _ => Some(format!("{count} {noun}s")),
    };
    let saved: Vec<_> = [counted(tests, "test"), counted(loads, "load")].into_iter().flatten().collect();
    let lines = [
        (!saved.is_empty()).then(|| format!("a fast version saves {} in each round", saved.join(" and "))),
        (position_tests > 1).then(|| format!("one test of the position stands for {position_tests}")),
        searches.then(|| "it passes over ASCII text 16 bytes at a time".to_owned()),
        is_vectorised.then(|| "it does 4 rounds at a time, with vector instructions".to_owned()),
    ];
    lines.into_iter().flatten().map(Note::from).collect()
}
