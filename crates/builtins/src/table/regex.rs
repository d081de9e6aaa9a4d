//! `RegexBox`.

entries! {
    Regex(RegexId):

    /// A regular expression, written as for Rust's `regex` crate.
    New: Constructor ["RegexBox"] ([pattern: Text]) -> Library(Owner::Regex),
        flow: [], effects: [Fails];

    /// Replaces the pattern. A bad one raises a `ValueError`.
    Compile: Regex ["compile"] (pattern: Text) -> Null,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Whether any part of the text matches.
    IsMatch: Regex ["isMatch", "test"] (text: Text) -> Bool,
        flow: [], effects: [Fails];

    /// The first match, or the empty string.
    Find: Regex ["find"] (text: Text) -> String,
        flow: [], effects: [Fails];

    /// Every match, in order.
    FindAll: Regex ["findAll"] (text: Text) -> NewArray(&String),
        flow: [], effects: [Fails];

    /// The text with every match replaced. In the replacement, `$1`, `$name` or `${name}` inserts a group and
    /// `$$` a dollar sign. A group that does not exist raises a `ValueError`.
    ReplaceAll: Regex ["replaceAll", "replace"] (text: Text, replacement: Text) -> String,
        flow: [], effects: [Fails];

    /// What is left around the matches.
    Split: Regex ["split"] (text: Text) -> NewArray(&String),
        flow: [], effects: [Fails];
}
