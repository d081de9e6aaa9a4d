//! `hako watch --build`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hako_driver::build::{Builder, Work};
use hako_driver::{InternalError, Session, main_program};

use crate::cli::WatchArgs;
use crate::commands::build::{builder, make_executable};
use crate::failure::{CommandResult, Failure};
use crate::output_file;

/// An executable that is kept current.
pub(super) struct Target<'a> {
    args: &'a WatchArgs,
    output: &'a Path,
    builder: Builder,
}

/// How one build ended. Unless it is `Done`, the executable is as it was.
pub(super) enum Built {
    Done { output: PathBuf, work: Work, time: Duration },
    Failed(String),
    Interrupted,
}

impl<'a> Target<'a> {
    /// `None` without `--build`.
    pub(super) fn of(args: &'a WatchArgs) -> CommandResult<Option<Target<'a>>> {
        let Some(output) = args.build.as_deref() else { return Ok(None) };
        if output_file::is_standard_output(output) {
            return Err(Failure::Usage("an executable cannot go to standard output".to_owned()));
        }
        Ok(Some(Target { args, output, builder: builder(args.codegen, args.portability, args.no_cache)? }))
    }

    /// The session must have no errors.
    pub(super) fn build(&self, session: &Session) -> Built {
        let (db, programs, began) = (session.db(), session.programs(), Instant::now());
        let Some(program) = main_program(db, programs) else {
            let (path, count) = (self.args.path.display(), programs.len());
            return Built::Failed(format!("{path} holds {count} programs; name the file to build"));
        };
        match InternalError::catch(|| {
            db.unless_interrupted(|| make_executable(db, &self.builder, program, self.output))
        }) {
            Ok(Some(Ok(work))) => Built::Done { output: self.output.to_owned(), work, time: began.elapsed() },
            Ok(None) => Built::Interrupted,
            Ok(Some(Err(Failure::Error(reason) | Failure::Usage(reason)))) => Built::Failed(reason),
            Ok(Some(Err(Failure::Silent))) => {
                Built::Failed(format!("nothing reads {}", self.output.display()))
            }
            Ok(Some(Err(Failure::Internal(error)))) | Err(error) => Built::Failed(error.to_string()),
        }
    }
}
