//! What a running program does with a file, which watch mode wants to know.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileUse {
    /// It asks only whether the file exists.
    LookFor,
    Read,
    /// It makes, changes or removes the file.
    Write,
}
