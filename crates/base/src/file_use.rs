//! What a running program does with a file, which watch mode wants to know.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileUse {
    /// It asks only whether the file exists, or is a directory.
    LookFor,
    /// It asks for the file's size or time.
    Inspect,
    Read,
    /// It asks for the names in the directory.
    List,
    /// It makes, changes or removes the file or directory.
    Write,
}
