//! Whole files and directories, by their paths.

entries! {
    Disk(DiskId):

    /// A file's text, or null if the file cannot be opened. Text that is not UTF-8 raises an `IOError`.
    Read: Function ["env.file.read"] (path: Text) -> OrNull(&String),
        flow: [], effects: [World, Fails];

    /// A file's text. Like all of `env.file` but `read`, and all of `env.dir`, it raises an `IOError` if it fails.
    ReadText: Function ["env.file.readText"] (path: Text, [encoding: Text]) -> String,
        flow: [], effects: [World, Fails];

    /// A file's bytes.
    ReadBytes: Function ["env.file.readBytes"] (path: Text) -> NewBytes,
        flow: [], effects: [World, Fails];

    /// Makes or overwrites a file.
    Write: Function ["env.file.write"] (path: Text, text: Text, [encoding: Text]) -> Null,
        flow: [], effects: [World, Fails];

    /// Makes or overwrites a file with an array of bytes.
    WriteBytes: Function ["env.file.writeBytes"] (path: Text, bytes: Array) -> Null,
        flow: [], effects: [World, Fails];

    /// Adds to the end of a file, which it makes if need be.
    Append: Function ["env.file.append"] (path: Text, text: Text, [encoding: Text]) -> Null,
        flow: [], effects: [World, Fails];

    /// As `env.file.write`, but in one step: if it fails or the program is killed, the old contents stay.
    Replace: Function ["env.file.replace"] (path: Text, text: Text, [encoding: Text]) -> Null,
        flow: [], effects: [World, Fails];

    /// Whether a file, a directory or anything else is at the path.
    Exists: Function ["env.file.exists"] (path: Text) -> Bool,
        flow: [], effects: [World, Fails];

    /// Whether a regular file is at the path.
    IsFile: Function ["env.file.isFile"] (path: Text) -> Bool,
        flow: [], effects: [World, Fails];

    /// A file's length in bytes.
    Size: Function ["env.file.size"] (path: Text) -> Int,
        flow: [], effects: [World, Fails];

    /// When a file last changed, in milliseconds since the start of 1970, UTC.
    Modified: Function ["env.file.modified"] (path: Text) -> Int,
        flow: [], effects: [World, Fails];

    /// The absolute path of a file or directory, with its links followed.
    RealPath: Function ["env.file.realPath"] (path: Text) -> String,
        flow: [], effects: [World, Fails];

    /// Copies a file and its permissions. A file at `to` is overwritten.
    Copy: Function ["env.file.copy"] (from: Text, to: Text) -> Null,
        flow: [], effects: [World, Fails];

    /// Moves a file or directory. A file at `to` is replaced in one step.
    Rename: Function ["env.file.rename"] (from: Text, to: Text) -> Null,
        flow: [], effects: [World, Fails];

    /// Removes a file or a link.
    Remove: Function ["env.file.remove"] (path: Text) -> Null,
        flow: [], effects: [World, Fails];

    /// Whether a directory is at the path.
    IsDirectory: Function ["env.dir.exists"] (path: Text) -> Bool,
        flow: [], effects: [World, Fails];

    /// Makes a directory and those above it, unless they are there.
    MakeDirectory: Function ["env.dir.make"] (path: Text) -> Null,
        flow: [], effects: [World, Fails];

    /// The names in a directory, in code point order.
    List: Function ["env.dir.list"] (path: Text) -> NewArray(&String),
        flow: [], effects: [World, Fails];

    /// The paths of all files below a directory, relative to it, in the order of `env.dir.list`. It does not
    /// enter a link to a directory.
    Walk: Function ["env.dir.walk"] (path: Text) -> NewArray(&String),
        flow: [], effects: [World, Fails];

    /// The absolute path of the working directory.
    CurrentDirectory: Function ["env.dir.current"] () -> String,
        flow: [], effects: [World, Fails];

    /// Changes the working directory for the rest of this run.
    ChangeDirectory: Function ["env.dir.change"] (path: Text) -> Null,
        flow: [], effects: [World, Fails];

    /// Makes a private, empty directory and gives its path. When the run ends, it is removed with all in it.
    TemporaryDirectory: Function ["env.dir.temporary"] () -> String,
        flow: [], effects: [World, Fails];

    /// Removes an empty directory.
    RemoveDirectory: Function ["env.dir.remove"] (path: Text) -> Null,
        flow: [], effects: [World, Fails];

    /// Removes a directory and all in it, if it is there. It follows no link in it, and refuses `/`, `.` and `..`.
    RemoveTree: Function ["env.dir.removeAll"] (path: Text) -> Null,
        flow: [], effects: [World, Fails];
}
