//! A report on each loop of a function.

use hako_base::{LoopId, Site};
use hako_hir::body::{Body, LocalId, Loop, site_of};
use hako_hir::{Function, line_index};
use hako_queries::Db;
use hako_syntax::TextSize;

use crate::speed::Speed;
use crate::{optimised, structure};

const LONGEST_HEAD: usize = 70;

pub(crate) struct LoopReport {
    pub(crate) line: u32,
    /// The start of the loop's source.
    pub(crate) head: String,
    /// Each topic with its notes. A topic without any is left out.
    pub(crate) topics: Vec<(&'static str, Vec<Note>)>,
}

pub(crate) struct Note {
    pub(crate) text: String,
    /// The line that it speaks of, if not the loop's own.
    pub(crate) line: Option<u32>,
}

impl From<String> for Note {
    fn from(text: String) -> Note {
        Note { text, line: None }
    }
}

/// A function, and the means to point into its source.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) function: Function<'db>,
    pub(crate) body: &'db Body,
}

impl<'db> Subject<'db> {
    pub(crate) fn new(db: &'db dyn Db, function: Function<'db>) -> Subject<'db> {
        Subject { db, function, body: function.body(db) }
    }

    pub(crate) fn line_at(self, offset: TextSize) -> u32 {
        line_index(self.db, self.function.module(self.db).file(self.db)).line_col(offset).line
    }

    pub(crate) fn line(self, site: Site) -> u32 {
        self.line_at(self.function.site_range(self.db, site).start())
    }

    /// The line on which a variable gets its first value, unless that comes from a caller.
    pub(crate) fn declaration_line(self, local: LocalId) -> Option<u32> {
        self.body.locals[local].initialiser.map(|value| self.line(site_of(value)))
    }

    /// In backticks, as the source spells it. The hidden counter of `for i in …` is shown as `i`.
    pub(crate) fn name(self, local: LocalId) -> String {
        format!("`{}`", self.body.texts[self.body.locals[local].name.stem])
    }

    /// The first line of the code at `site`, shortened and without its `{`.
    fn head(self, site: Site) -> String {
        let source = self.function.module(self.db).file(self.db).contents(self.db).shown();
        let rest = source[self.function.site_range(self.db, site)].chars();
        let mut first_line = rest.take_while(|&letter| letter != '\n');
        let head: String = first_line.by_ref().take(LONGEST_HEAD).collect();
        let ellipsis = if first_line.next().is_some() { "…" } else { "" };
        head.trim_end().trim_end_matches('{').trim_end().to_owned() + ellipsis
    }
}

/// In source order.
pub(crate) fn reports<'db>(db: &'db dyn Db, function: Function<'db>) -> Vec<LoopReport> {
    let subject = Subject::new(db, function);
    if subject.body.loops.is_empty() {
        return Vec::new();
    }
    let speed = Speed::new(subject);
    let mut done = optimised::notes(subject);
    let report = |(id, node): (LoopId, &Loop)| {
        let site = node.site();
        let (types, slow) = speed.of(id);
        let mut topics = vec![
            ("pattern", vec![structure::pattern(subject, id)]),
            ("carried", structure::carried(subject, id, |local| speed.kinds_at_round_start(id, local))),
            ("captured", structure::captured(subject, id)),
            ("promoted", structure::promoted(subject, id)),
            ("types", types),
            ("optimised", done.remove(&id).unwrap_or_default()),
            ("slow", slow),
        ];
        topics.retain(|(_, notes)| !notes.is_empty());
        LoopReport { line: subject.line(site), head: subject.head(site), topics }
    };
    subject.body.loops.iter().map(report).collect()
}
