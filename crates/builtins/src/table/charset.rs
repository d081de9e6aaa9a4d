//! Text to bytes and back.

entries! {
    Charset(CharsetId):

    /// The text as an array of bytes, in UTF-8 or the named encoding. A character that this lacks raises a
    /// `ValueError`.
    Encode: String ["encode"] ([encoding: Text]) -> NewBytes,
        flow: [], effects: [Fails];

    /// The text that these bytes spell in UTF-8 or the named encoding. Bad bytes raise a `ValueError`.
    Decode: Array ["decode"] ([encoding: Text]) -> String,
        flow: [], effects: [Fails];
}
