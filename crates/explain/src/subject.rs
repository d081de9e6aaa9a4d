//! The function that is being explained.

use std::cmp::Reverse;

use hako_base::{Id, LoopId, RoutineId, RoutineRef, Site};
use hako_hir::body::{Body, LocalId, site_of};
use hako_hir::{Function, Module, line_index};
use hako_queries::Db;
use hako_queries::inference::{Mode, Start, StartedRoutine};
use hako_syntax::TextSize;

const LONGEST_HEAD: usize = 70;

/// A report must not depend on the edits that came before it.
pub(crate) fn exact_start(db: &dyn Db, program: Module) -> Start<'_> {
    Start::new(db, program, None, Mode::Exact)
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

    pub(crate) fn routine_ref(self, routine: RoutineId) -> RoutineRef {
        RoutineRef { function: self.function.reference(self.db), routine }
    }

    pub(crate) fn program(self) -> Module {
        self.function.module(self.db).root(self.db)
    }

    /// The key under which any routine of the program has its facts and its code.
    pub(crate) fn started(self, routine: RoutineRef) -> StartedRoutine<'db> {
        StartedRoutine::new(self.db, exact_start(self.db, self.program()), routine)
    }

    /// For each expression: the innermost loop around it in its own routine.
    pub(crate) fn innermost_loops(self) -> InnermostLoops {
        let loops = self.body.loops.iter().map(|(id, node)| (&node.extent.exprs, Some(id)));
        let routines = self.body.routines.values().map(|routine| (&routine.extent.exprs, None));
        // What is inside another comes later, and so overwrites it. A closure's expressions lie within its loop's.
        let mut nested: Vec<_> = routines.chain(loops).collect();
        nested.sort_by_key(|(exprs, _)| Reverse(exprs.len()));
        let mut by_expr = vec![None; self.body.exprs.len()];
        for (exprs, id) in nested {
            by_expr[exprs.start as usize..exprs.end as usize].fill(id);
        }
        InnermostLoops(by_expr)
    }

    fn source(self) -> &'db str {
        self.function.module(self.db).file(self.db).contents(self.db).shown()
    }

    /// The first line of the code at `site`.
    pub(crate) fn head(self, site: Site) -> String {
        shortened(&self.source()[self.function.site_range(self.db, site)])
    }

    /// The function's own first line, from its name on.
    pub(crate) fn signature(self) -> String {
        shortened(&self.source()[self.function.site_range(self.db, Site::hidden()).start().into()..])
    }
}

pub(crate) struct InnermostLoops(Vec<Option<LoopId>>);

impl InnermostLoops {
    pub(crate) fn around(&self, site: Site) -> Option<LoopId> {
        *self.0.get(site.index())?
    }
}

/// The start of the first line, without its `{`.
fn shortened(code: &str) -> String {
    let mut first_line = code.chars().take_while(|&letter| letter != '\n');
    let head: String = first_line.by_ref().take(LONGEST_HEAD).collect();
    let ellipsis = if first_line.next().is_some() { "…" } else { "" };
    head.trim_end().trim_end_matches('{').trim_end().to_owned() + ellipsis
}
