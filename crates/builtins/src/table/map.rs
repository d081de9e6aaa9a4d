//! Maps.

use crate::{Flow, Type};

/// A value of the map that the method is called on.
const VALUE: Type = Type::ValueOf(&Type::Receiver);

/// For a method that gives way to a closure which the map holds under the method's name.
const CALLS_OWN_KEY: Flow = Flow::Calls { closure: VALUE, arguments: &[] };

entries! {
    Map(MapId):

    /// An empty map. Its keys are Strings; a number, Bool or null is used as its text.
    New: Constructor ["MapBox"] () -> NewMap(&Never),
        flow: [], effects: [];

    /// The value under a key, or null if there is none.
    Get: Map ["get", "getField"] (key: Key) -> OrNull(&VALUE),
        flow: [], effects: [];

    /// The value under a key, or `default` if there is none.
    GetOr: Map ["getOr"] (key: Key, default: Any) -> Either(&[VALUE, default]),
        flow: [], effects: [];

    /// Puts a value, even null, under a key.
    Set: Map ["set", "setField"] (key: Key, value: Any) -> Null,
        flow: [Stores { value, into: Receiver }], effects: [];

    /// Whether the key is present.
    Has: Map ["has", "contains"] (key: Key) -> Bool,
        flow: [], effects: [];

    /// Removes a key, and tells whether it was present.
    Delete: Map ["delete", "remove"] (key: Key) -> Bool,
        flow: [RemovesFrom(Receiver)], effects: [];

    /// The number of keys.
    Size: Map ["size", "len", "length"] () -> Int,
        flow: [], effects: [];

    /// Whether there are no keys.
    IsEmpty: Map ["isEmpty", "is_empty"] () -> Bool,
        flow: [], effects: [];

    /// The keys, as Strings in code point order.
    Keys: Map ["keys"] () -> NewArray(&String),
        flow: [], effects: [];

    /// The values, ordered by their keys.
    Values: Map ["values"] () -> NewArray(&VALUE),
        flow: [], effects: [];

    /// An array of `[key, value]` pairs, ordered by their keys. A closure under the key `entries` is called
    /// instead.
    Entries: Map ["entries"] () -> Either(&[NewArray(&NewArray(&Either(&[String, VALUE]))), Returned]),
        flow: [CALLS_OWN_KEY], effects: [Fails];

    /// A new map of the same keys and values. A closure under the key `copy` is called instead.
    Copy: Map ["copy"] () -> Either(&[NewMap(&VALUE), Returned]),
        flow: [CALLS_OWN_KEY], effects: [Fails];

    /// Removes every key.
    Clear: Map ["clear"] () -> Null,
        flow: [RemovesFrom(Receiver)], effects: [];
}
