//! `RegexBox`.

use crate::Type;

/// The text of a match and then of each group, or null for a group that took no part in it.
const GROUPS: Type = Type::NewArray(&Type::OrNull(&Type::String));

entries! {
    Regex(RegexId):

    /// A regular expression, written as for Rust's `regex` crate.
    New: Constructor ["RegexBox"] ([pattern: Text]) -> Library(Owner::Regex),
        flow: [], effects: [Fails];

    /// A pattern that matches just this text.
    Escape: Function ["RegexBox.escape"] (text: Text) -> String,
        flow: [], effects: [];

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

    /// An array of the first match and its groups, or null if nothing matches. A group that took no part in
    /// the match is null.
    Groups: Regex ["groups"] (text: Text) -> OrNull(&GROUPS),
        flow: [], effects: [Fails];

    /// A map of the first match's named groups, or null if nothing matches.
    NamedGroups: Regex ["namedGroups"] (text: Text) -> OrNull(&NewMap(&OrNull(&String))),
        flow: [], effects: [Fails];

    /// For every match, the array that `groups` would give.
    AllGroups: Regex ["allGroups"] (text: Text) -> NewArray(&GROUPS),
        flow: [], effects: [Fails];

    /// The text with every match replaced. In the replacement, `$1`, `$name` or `${name}` inserts a group and
    /// `$$` a dollar sign. A group that does not exist raises a `ValueError`.
    ReplaceAll: Regex ["replaceAll", "replace"] (text: Text, replacement: Text) -> String,
        flow: [], effects: [Fails];

    /// The text with every match replaced by the String or number that the function gives for its `groups`.
    ReplaceWith: Regex ["replaceWith"] (text: Text, function: Closure) -> String,
        flow: [Calls { closure: function, arguments: &[GROUPS] }], effects: [Fails];

    /// What is left around the matches.
    Split: Regex ["split"] (text: Text) -> NewArray(&String),
        flow: [], effects: [Fails];
}
