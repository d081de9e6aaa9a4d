//! Reading and writing JSON.

entries! {
    Json(JsonId):

    /// The value that a JSON text describes. Bad JSON, or a number out of range, raises a `ValueError`. The
    /// option `numbersAsText` is `"big"` or `"all"`.
    Parse: Function ["JSON.parse"] (text: Text, [options: Map]) -> NewTree,
        flow: [], effects: [Fails];

    /// JSON for a value, with a map's keys in order. It has no spaces, unless `indent` gives a number of them
    /// for each level, from 1 to 16. An instance or record is written as its fields.
    Stringify: Function ["JSON.stringify"] (value: Any, [indent: Int]) -> String,
        flow: [], effects: [Fails];

    /// The same as `JSON.stringify`.
    StringToJson: String ["stringify"] () -> String,
        flow: [], effects: [];

    /// The same as `JSON.stringify`.
    ArrayToJson: Array ["toJSON", "toJson"] () -> String,
        flow: [], effects: [Fails];

    /// The same as `JSON.stringify`.
    MapToJson: Map ["toJSON", "toJson"] () -> String,
        flow: [], effects: [Fails];

    /// A JSON reader that records a problem where `JSON.parse` raises one.
    NewDocument: Constructor ["JsonDocBox"] () -> Library(Owner::JsonDoc),
        flow: [], effects: [];

    /// Reads a JSON text, replacing the earlier one. The options are those of `JSON.parse`.
    DocumentParse: JsonDoc ["parse"] (text: Text, [options: Map]) -> Null,
        flow: [], effects: [ChangesReceiver, Fails];

    /// What was wrong with the last text, or the empty string.
    DocumentError: JsonDoc ["error"] () -> String,
        flow: [], effects: [];

    /// The node for the whole text, which is a null node if it was bad.
    DocumentRoot: JsonDoc ["root"] () -> Library(Owner::JsonNode),
        flow: [], effects: [];

    /// One of `null`, `bool`, `int`, `real`, `string`, `array` and `object`.
    NodeKind: JsonNode ["kind"] () -> String,
        flow: [], effects: [];

    /// An object's member, or a null node.
    NodeGet: JsonNode ["get"] (key: Text) -> Library(Owner::JsonNode),
        flow: [], effects: [];

    /// An array's element, or a null node.
    NodeAt: JsonNode ["at"] (index: Int) -> Library(Owner::JsonNode),
        flow: [], effects: [];

    /// The number of elements or members; 0 for other kinds.
    NodeSize: JsonNode ["size"] () -> Int,
        flow: [], effects: [];

    /// A string node's text; empty for other kinds.
    NodeStr: JsonNode ["str"] () -> String,
        flow: [], effects: [];

    /// An int node's value; 0 for other kinds.
    NodeInt: JsonNode ["int"] () -> Int,
        flow: [], effects: [];

    /// A bool node's value; false for other kinds.
    NodeBool: JsonNode ["bool"] () -> Bool,
        flow: [], effects: [];
}
