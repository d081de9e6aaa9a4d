//! `EncodingBox`: bytes written as base64 or hex.

entries! {
    Encoding(EncodingId):

    /// Base64 and hex. Its methods also work without `new`.
    New: Constructor ["EncodingBox"] () -> Library(Owner::Encoding),
        flow: [], effects: [];

    /// Base64, with padding, for a String or an array of bytes.
    Base64Encode: Encoding ["base64Encode"] (data: Any) -> String,
        flow: [], effects: [Fails];

    /// Base64 with `-` and `_` and no padding, as URLs and file names need it.
    Base64UrlEncode: Encoding ["base64UrlEncode"] (data: Any) -> String,
        flow: [], effects: [Fails];

    /// The UTF-8 text that either kind of base64 stands for.
    Base64Decode: Encoding ["base64Decode"] (text: Text) -> String,
        flow: [], effects: [Fails];

    /// The bytes that either kind of base64 stands for.
    Base64DecodeBytes: Encoding ["base64DecodeBytes"] (text: Text) -> NewBytes,
        flow: [], effects: [Fails];

    /// Two small hex digits for each byte of a String or an array of bytes.
    HexEncode: Encoding ["hexEncode"] (data: Any) -> String,
        flow: [], effects: [Fails];

    /// The UTF-8 text that hex digits stand for.
    HexDecode: Encoding ["hexDecode"] (text: Text) -> String,
        flow: [], effects: [Fails];

    /// The bytes that hex digits stand for.
    HexDecodeBytes: Encoding ["hexDecodeBytes"] (text: Text) -> NewBytes,
        flow: [], effects: [Fails];

    /// The text's UTF-8, as an array of bytes.
    ToUtf8Bytes: Encoding ["toUtf8Bytes"] (text: Text) -> NewBytes,
        flow: [], effects: [];

    /// The text that these bytes spell in UTF-8. Bad bytes raise a `ValueError`.
    FromUtf8Bytes: Encoding ["fromUtf8Bytes"] (bytes: Array) -> String,
        flow: [], effects: [Fails];
}
