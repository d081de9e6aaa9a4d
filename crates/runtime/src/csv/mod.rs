//! CSV as spreadsheets save it.
//!
//! The `csv` crate accepts every input by design: a quote that is never closed takes the rest of the file into
//! one cell, and no error says so. A script must not misread silently, so the rows are split here.
//!
//! | Module | Job |
//! |---|---|
//! | `row` | splitting one row into cells |
//! | `separator` | finding out what separates the cells |
//! | `reader` | the rows of a table, and its header |
//! | `writer` | joining cells into rows |
//! | `formula` | keeping text from being run as a formula |

mod formula;
mod reader;
mod row;
mod separator;
mod writer;

use std::{fmt, io};

pub(crate) use self::reader::{ReadOptions, Reader};
pub(crate) use self::writer::{WriteOptions, Writer};

/// What is wrong with a text as CSV. It travels inside an [`io::Error`].
#[derive(Debug)]
pub(crate) struct Malformed(String);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Malformed {}

#[cold]
fn malformed(problem: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, Malformed(problem))
}
