//! What the compiler calls for pieces of syntax that have no instruction of their own.

impl SyntaxId {
    pub fn name(self) -> &'static str {
        crate::EntryId::Syntax(self).builtin().name()
    }
}

entries! {
    Syntax(SyntaxId):

    /// What `for x in collection` indexes with `length()` and `get(index)`.
    Items: Syntax ["<items>"] (collection: Any) -> ItemsOf(&collection),
        flow: [], effects: [Fails];

    /// Reads the next line, and gives how many there have been. So it stays ahead of the loop's count until the
    /// input is over.
    ReadAhead: Lines ["length"] () -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// The line that was read last.
    LastLine: Lines ["get"] (index: Int) -> String,
        flow: [], effects: [];

    /// As `length` of lines.
    ReadRecordAhead: Records ["length"] () -> Int,
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// Hands over the record that was read last.
    LastRecord: Records ["get"] (index: Int) -> NewMap(&String),
        flow: [], effects: [ChangesReceiver];

    /// Whether the value fits the pattern `Ok(_)`.
    IsOk: Syntax ["<is ok>"] (value: Any) -> Bool,
        flow: [], effects: [];

    /// Whether the value fits the pattern `Err(_)`.
    IsErr: Syntax ["<is err>"] (value: Any) -> Bool,
        flow: [], effects: [];

    /// The value or error of a Result.
    ResultPayload: Syntax ["<result payload>"] (result: Library(Result)) -> PayloadOf(&result),
        flow: [], effects: [];

    /// Raises the error for `Option::Some(null)`.
    NullInSome: Syntax ["<null in some>"] () -> Never,
        flow: [], effects: [Fails];

    /// Raises the error for `value with { … }`, where the value is no record with those fields.
    CannotCopy: Syntax ["<cannot copy>"] (value: Any) -> Never,
        flow: [], effects: [Fails];

    /// Raises the error for an index outside a `static const` table.
    OutsideTable: Syntax ["<outside table>"] (table: Text, index: Int) -> Never,
        flow: [], effects: [Fails];
}
