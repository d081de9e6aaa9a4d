//! Methods of Strings.

entries! {
    String(StringId):

    /// The number of code points.
    Length: String ["length", "len", "size"] () -> Int,
        flow: [], effects: [];

    /// Whether the length is 0.
    IsEmpty: String ["isEmpty", "is_empty"] () -> Bool,
        flow: [], effects: [];

    /// The part from `start` up to `end`, or to the end of the string. Bounds outside the string are moved to
    /// its ends.
    Substring: String ["substring", "slice"] (start: Int, [end: Int]) -> String,
        flow: [], effects: [];

    /// The character at a position, or the empty string if there is none.
    CharAt: String ["charAt", "get"] (index: Int) -> String,
        flow: [], effects: [];

    /// The code point at a position, or -1 if there is none.
    CharCodeAt: String ["charCodeAt"] (index: Int) -> Int,
        flow: [], effects: [];

    /// Where `part` first occurs, searching forwards from `from`, or -1.
    IndexOf: String ["indexOf", "find"] (part: Text, [from: Int]) -> Int,
        flow: [], effects: [];

    /// Where `part` last occurs, searching backwards from `from`, or -1.
    LastIndexOf: String ["lastIndexOf"] (part: Text, [from: Int]) -> Int,
        flow: [], effects: [];

    /// Whether `part` occurs anywhere.
    Contains: String ["contains"] (part: Text) -> Bool,
        flow: [], effects: [];

    /// Whether the string begins with `prefix`.
    StartsWith: String ["startsWith", "starts_with"] (prefix: Text) -> Bool,
        flow: [], effects: [];

    /// Whether the string ends with `suffix`.
    EndsWith: String ["endsWith", "ends_with"] (suffix: Text) -> Bool,
        flow: [], effects: [];

    /// A copy with `new` in place of every `old`.
    Replace: String ["replace", "replaceAll", "replace_all"] (old: Text, new: Text) -> String,
        flow: [], effects: [];

    /// The pieces between separators, empty ones too. An empty separator splits into characters.
    Split: String ["split"] (separator: Text) -> NewArray(&String),
        flow: [], effects: [];

    /// The string with white space cut from both ends.
    Trim: String ["trim"] () -> String,
        flow: [], effects: [];

    /// The string in upper case, by Unicode's rules.
    ToUpperCase: String ["toUpperCase", "toUpper", "to_upper"] () -> String,
        flow: [], effects: [];

    /// The string in lower case, by Unicode's rules.
    ToLowerCase: String ["toLowerCase", "toLower", "to_lower"] () -> String,
        flow: [], effects: [];

    /// The string followed by the value's text.
    Concat: String ["concat"] (value: Any) -> String,
        flow: [Shows(value)], effects: [];

    /// The string `count` times over.
    Repeat: String ["repeat"] (count: Int) -> String,
        flow: [], effects: [];

    /// Reads a decimal Integer, ignoring white space around it. Gives null if it is not one, or is too large.
    ToInteger: String ["toInteger", "to_integer"] () -> OrNull(&Int),
        flow: [], effects: [];

    /// Reads a decimal number, ignoring white space around it. Gives null if it is not one, or is too large.
    ToFloat: String ["toFloat"] () -> OrNull(&Float),
        flow: [], effects: [];

    /// Whether the string has any characters.
    ToBool: String ["toBool"] () -> Bool,
        flow: [], effects: [];
}
