//! `FileBox`, and the standard streams.

entries! {
    File(FileId):

    /// Access to one file or pipe at a time. With a path, it opens that as `open` does, but raises an `IOError`
    /// if it cannot. Without, nothing is open at first.
    New: Constructor ["FileBox"] ([path: Text, mode: Text, encoding: Text]) -> Library(Owner::File),
        flow: [], effects: [World, Fails];

    /// Standard input, to read like a file.
    StandardInput: Function ["env.stdin"] ([encoding: Text]) -> Library(Owner::File),
        flow: [], effects: [Fails];

    /// Standard output, to write like a file.
    StandardOutput: Function ["env.stdout"] ([encoding: Text]) -> Library(Owner::File),
        flow: [], effects: [Fails];

    /// Standard error, to write like a file.
    StandardError: Function ["env.stderr"] () -> Library(Owner::File),
        flow: [], effects: [];

    /// Writes the value's text on standard output, with no line ending.
    ConsoleWrite: Console ["write"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Sends on what has been printed, where that goes to a file or a pipe.
    ConsoleFlush: Console ["flush"] () -> Null,
        flow: [], effects: [Prints];

    /// Opens a file to read (`r`, the default), overwrite (`w`), append (`a`) or update (`rw`). Gives 1, or 0
    /// if it cannot.
    Open: File ["open"] (path: Text, [mode: Text, encoding: Text]) -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];

    /// The next `count` characters, or fewer at the end. Without a count, all of the file's text or what is left
    /// of a pipe's, and null if nothing is open for reading.
    Read: File ["read"] ([count: Int]) -> OrNull(&String),
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// The next line, without its ending. Gives null at the end.
    ReadLine: File ["readLine"] () -> OrNull(&String),
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// As `read`, but gives an array of bytes.
    ReadBytes: File ["readBytes"] ([count: Int]) -> OrNull(&NewBytes),
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// Writes the value's text, and gives the number of bytes. Failure raises an `IOError`.
    Write: File ["write"] (value: Any) -> Int,
        flow: [Shows(value)], effects: [World, ChangesReceiver, Fails, Prints];

    /// As `write`, with an LF after the text.
    WriteLine: File ["writeLine"] ([value: Any]) -> Int,
        flow: [Shows(value)], effects: [World, ChangesReceiver, Fails, Prints];

    /// Writes an array of bytes, and gives their number. Failure raises an `IOError`.
    WriteBytes: File ["writeBytes"] (bytes: Array) -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];

    /// Hands what has been written to the system, so that other programs see it.
    Flush: File ["flush"] () -> Null,
        flow: [], effects: [World, Fails, Prints];

    /// Flushes, and waits until the file is on the disk, where it survives a power cut.
    Sync: File ["sync"] () -> Null,
        flow: [], effects: [World, Fails, Prints];

    /// Moves to a byte offset from the `"start"` (the default), the `"current"` position or the `"end"`, and
    /// gives the new position.
    Seek: File ["seek"] (offset: Int, [from: Text]) -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];

    /// The byte offset of the next read or write.
    Position: File ["position"] () -> Int,
        flow: [], effects: [World, Fails, Prints];

    /// The file's length in bytes.
    Size: File ["size"] () -> Int,
        flow: [], effects: [World, Fails, Prints];

    /// Cuts the file to this many bytes, or fills it up with zeros. The position stays.
    Truncate: File ["truncate"] (size: Int) -> Null,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];

    /// Whether anything is at the path, or at the one that `open` last received.
    Exists: File ["exists"] ([path: Text]) -> Bool,
        flow: [], effects: [World];

    /// Flushes and closes the file, if one is open. A failed flush raises an `IOError`.
    Close: File ["close"] () -> Null,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];
}
