//! `PathBox`.

entries! {
    Path(PathId):

    /// Functions on the text of paths, which never look at the disk. They also work without `new`.
    New: Constructor ["PathBox"] () -> Library(Owner::Path),
        flow: [], effects: [];

    /// The two parts with a `/` between them, unless the first ends in one.
    Join: Path ["join"] (directory: Text, name: Text) -> String,
        flow: [], effects: [];

    /// The path without its last part.
    Dirname: Path ["dirname"] (path: Text) -> String,
        flow: [], effects: [];

    /// The last part of the path.
    Basename: Path ["basename"] (path: Text) -> String,
        flow: [], effects: [];

    /// The ending of the last part, dot included, or the empty string.
    Extname: Path ["extname"] (path: Text) -> String,
        flow: [], effects: [];

    /// Whether the path begins with `/`.
    IsAbs: Path ["isAbs", "is_abs"] (path: Text) -> Bool,
        flow: [], effects: [];

    /// The path with `.`, `..` and repeated separators worked out.
    Normalize: Path ["normalize"] (path: Text) -> String,
        flow: [], effects: [];
}
