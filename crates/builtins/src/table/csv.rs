//! Reading and writing CSV.

entries! {
    Csv(CsvId):

    /// The rows of a CSV text, each an array of Strings. The options are those of `CsvReaderBox`.
    Parse: Function ["CSV.parse"] (text: Text, [options: Map]) -> NewArray(&NewArray(&String)),
        flow: [], effects: [Fails];

    /// The rows after the header, each a map from the names of the columns to Strings.
    ParseRecords: Function ["CSV.parseRecords"] (text: Text, [options: Map]) -> NewArray(&NewMap(&String)),
        flow: [], effects: [Fails];

    /// The CSV text of an array of arrays or maps. The options are those of `CsvWriterBox`.
    Stringify: Function ["CSV.stringify"] (rows: Array, [options: Map]) -> String,
        flow: [], effects: [Fails];

    /// Reads CSV from a path or a FileBox, a row at a time. The options are `separator`, `columns`, `skip`,
    /// `trim`, `ragged`, `formulas` and `encoding`.
    NewReader: Constructor ["CsvReaderBox"] (source: Any, [options: Map]) -> Library(Owner::CsvReader),
        flow: [], effects: [World, Fails];

    /// The next row as an array of Strings, or null at the end. Malformed CSV raises a `ValueError`.
    ReadRow: CsvReader ["readRow"] () -> OrNull(&NewArray(&String)),
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// The next row as a map from `columns()` to Strings, or null at the end. `loop record in reader` gives these.
    ReadRecord: CsvReader ["readRecord"] () -> OrNull(&NewMap(&String)),
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// The names in the header. The first call of this or of `readRecord` takes the next row as that.
    Columns: CsvReader ["columns"] () -> NewArray(&String),
        flow: [], effects: [World, ChangesReceiver, Fails];

    /// The line on which the last row that was read starts, counted from 1.
    Line: CsvReader ["line"] () -> Int,
        flow: [], effects: [];

    /// Closes the file.
    CloseReader: CsvReader ["close"] () -> Null,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];

    /// Writes CSV to a path, which it overwrites, or to a FileBox. The options are `separator`, `columns`, `crlf`,
    /// `formulas` and `encoding`.
    NewWriter: Constructor ["CsvWriterBox"] (target: Any, [options: Map]) -> Library(Owner::CsvWriter),
        flow: [], effects: [World, Fails, Prints];

    /// Writes an array of cells, or a map by the names of the columns. A cell is a String, number, Bool or null.
    Write: CsvWriter ["write"] (row: Any) -> Null,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];

    /// Flushes and closes the file. A failed flush raises an `IOError`.
    CloseWriter: CsvWriter ["close"] () -> Null,
        flow: [], effects: [World, ChangesReceiver, Fails, Prints];
}
