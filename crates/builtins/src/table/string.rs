//! Methods of Strings.

entries! {
    String(StringId):

    /// The character with this code point. A number that is no character raises a `ValueError`.
    FromCharCode: Function ["String.fromCharCode", "StringBox.fromCharCode"] (code: Int) -> String,
        flow: [], effects: [Fails];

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

    /// -1, 0 or 1, as this string comes before the other in code point order, equals it or comes after it.
    CompareTo: String ["compareTo"] (other: Text) -> Int,
        flow: [], effects: [];

    /// A copy with `new` in place of every `old`.
    Replace: String ["replace", "replaceAll", "replace_all"] (old: Text, new: Text) -> String,
        flow: [], effects: [];

    /// The pieces between separators, empty ones too. An empty separator splits into characters. With a
    /// limit, there are at most that many pieces, and the last has all that is left.
    Split: String ["split"] (separator: Text, [limit: Int]) -> NewArray(&String),
        flow: [], effects: [Fails];

    /// The lines, without their `\n` or `\r\n`. A final line ending adds no empty line.
    Lines: String ["lines"] () -> NewArray(&String),
        flow: [], effects: [];

    /// The string with white space cut from both ends.
    Trim: String ["trim"] () -> String,
        flow: [], effects: [];

    /// The string with white space cut from its start.
    TrimStart: String ["trimStart"] () -> String,
        flow: [], effects: [];

    /// The string with white space cut from its end.
    TrimEnd: String ["trimEnd"] () -> String,
        flow: [], effects: [];

    /// The string with `fill`, or spaces, put before it until it has `length` code points.
    PadStart: String ["padStart"] (length: Int, [fill: Text]) -> String,
        flow: [], effects: [Fails];

    /// The string with `fill`, or spaces, put after it until it has `length` code points.
    PadEnd: String ["padEnd"] (length: Int, [fill: Text]) -> String,
        flow: [], effects: [Fails];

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
