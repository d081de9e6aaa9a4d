//! Reading and writing files, pipes and the standard streams.
//!
//! | Module | Job |
//! |---|---|
//! | `stream` | what a `FileBox` has open, and its operations |
//! | `input` | lines, characters and bytes from any source |
//! | `sources` | where bytes come from, and flushing what must be seen before a read |
//! | `charset` | named encodings, and turning their bytes into UTF-8 |
//! | `writer` | buffered writing that the program cannot tell from unbuffered |
//! | `rescue` | what another thread finishes when a signal ends the process |

mod charset;
mod input;
mod rescue;
mod sources;
mod stream;
mod writer;

use std::fmt::Display;
use std::io;

pub(crate) use self::charset::Charset;
pub(crate) use self::input::{Endings, Input};
pub(crate) use self::rescue::TemporaryDirectory;
pub use self::rescue::{finish_files_before_dying, when_files_need_rescue};
pub(crate) use self::sources::StandardInput;
pub(crate) use self::stream::{Access, Standard, Stream};
pub(crate) use self::writer::Writers;
use crate::csv::Malformed;
use crate::{ErrorKind, Failure, Runtime};

/// Lets code that gives an `io::Result` make Strings and arrays. Those fail only when memory runs out.
impl From<Failure> for io::Error {
    fn from(_: Failure) -> io::Error {
        io::ErrorKind::OutOfMemory.into()
    }
}

impl Runtime {
    /// Raises the error "cannot `action`: `cause`".
    #[cold]
    pub(crate) fn cannot(&mut self, action: impl Display, cause: io::Error) -> Failure {
        if cause.kind() == io::ErrorKind::OutOfMemory {
            return Failure::OUT_OF_MEMORY;
        }
        let is_bad_csv = cause.get_ref().is_some_and(|inner| inner.is::<Malformed>());
        let kind = if is_bad_csv { ErrorKind::ValueError } else { ErrorKind::IoError };
        self.raise(kind, format_args!("cannot {action}: {cause}"))
    }
}
