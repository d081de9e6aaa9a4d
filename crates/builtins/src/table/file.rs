//! Files.

entries! {
    File(FileId):

    /// A file's text, or null if the file cannot be opened. Text that is not UTF-8 raises an `IOError`.
    ReadPath: Function ["env.file.read"] (path: Text) -> OrNull(&String),
        flow: [], effects: [World, Fails];

    /// Access to one file at a time. Nothing is open at first.
    New: Constructor ["FileBox"] () -> Library(Owner::File),
        flow: [], effects: [];

    /// Opens a file to read (`r`, the default), overwrite (`w`), append (`a`) or update (`rw`). Gives 1, or 0
    /// if it cannot.
    Open: File ["open"] (path: Text, [mode: Text]) -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// All of the file's text, or what is left of a pipe's. Null if nothing is open for reading. Text that is
    /// not UTF-8 raises an `IOError`.
    Read: File ["read"] () -> OrNull(&String),
        flow: [], effects: [World, Fails];

    /// All of the file's bytes as an array, or what is left of a pipe's. Null if nothing is open for reading.
    ReadBytes: File ["readBytes"] () -> OrNull(&NewArray(&Int)),
        flow: [], effects: [World, Fails];

    /// Writes the value's text, and gives the number of bytes. Failure raises an `IOError`.
    Write: File ["write"] (value: Any) -> Int,
        flow: [Shows(value)], effects: [World, ChangesReceiver, Fails];

    /// Writes an array of bytes, and gives their number. Failure raises an `IOError`.
    WriteBytes: File ["writeBytes"] (bytes: Array) -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// Whether anything is at the path, or at the one that `open` last received.
    Exists: File ["exists"] ([path: Text]) -> Bool,
        flow: [], effects: [World];

    /// Closes the file, if one is open.
    Close: File ["close"] () -> Null,
        flow: [], effects: [World, ChangesReceiver];
}
