//! Reading and writing TOML.

entries! {
    Toml(TomlId):

    /// The map that a TOML text describes. Dates and times come as Strings. Bad TOML raises a `ValueError`.
    Parse: Function ["TOML.parse"] (text: Text) -> NewMap(&NewTree),
        flow: [], effects: [Fails];

    /// TOML for a map, instance or record that holds more of those, arrays, Strings, numbers, Bools and dates.
    Stringify: Function ["TOML.stringify"] (value: Any) -> String,
        flow: [], effects: [Fails];

    /// A TOML reader that records a problem where `TOML.parse` raises one.
    NewDocument: Constructor ["TOMLBox"] () -> Library(Owner::Toml),
        flow: [], effects: [];

    /// Reads a TOML text, replacing the earlier one, and tells whether it was good.
    DocumentParse: Toml ["parse"] (text: Text) -> Bool,
        flow: [], effects: [ChangesReceiver];

    /// What was wrong with the last text, or the empty string.
    DocumentError: Toml ["error"] () -> String,
        flow: [], effects: [];

    /// The value at a path such as `server.port`, as TOML text, or the empty string if there is none.
    DocumentGet: Toml ["get"] (path: Text) -> String,
        flow: [], effects: [];

    /// The whole document as JSON; `{}` if it was bad.
    DocumentToJson: Toml ["toJSON", "toJson"] () -> String,
        flow: [], effects: [Fails];
}
