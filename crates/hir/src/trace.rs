//! The span that a query opens when it executes, which `HAKO_LOG` prints and `--stats` times.

use std::fmt::{self, Display};

use crate::{Db, Definition, File, Function, Module, NameInModule};

/// Opens a span for the rest of the query's body. `#[tracing::instrument]` will not do: salsa moves that
/// attribute off the body.
#[macro_export]
macro_rules! trace_query {
    ($name:literal, $db:expr, $key:expr) => {
        $crate::trace_query!(target: module_path!(), $name, $db, $key);
    };
    (target: $target:expr, $name:literal, $db:expr, $key:expr) => {
        let _span = tracing::debug_span!(target: $target, $name, of = %$crate::Traced::traced($key, $db)).entered();
    };
}

/// A query's key as a log names it.
pub trait Traced: Copy {
    fn write(self, db: &dyn Db, f: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// Reads the database only if it is printed, so that timing a query adds nothing to its dependencies.
    fn traced(self, db: &dyn Db) -> impl Display {
        fmt::from_fn(move |f| self.write(db, f))
    }
}

impl Traced for File {
    fn write(self, db: &dyn Db, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&db.sources().shown(self.path(db)))
    }
}

impl Traced for Module {
    fn write(self, db: &dyn Db, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file(db).write(db, f)
    }
}

impl Traced for Definition<'_> {
    fn write(self, db: &dyn Db, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key(db).fmt(f)
    }
}

impl Traced for Function<'_> {
    fn write(self, db: &dyn Db, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.key(db), self.module(db).traced(db))
    }
}

impl Traced for NameInModule<'_> {
    fn write(self, db: &dyn Db, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.name(db), self.module(db).traced(db))
    }
}
