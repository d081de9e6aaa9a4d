//! `BufferBox`.

entries! {
    Buffer(BufferId):

    /// An empty sequence of bytes.
    New: Constructor ["BufferBox"] () -> Library(Owner::Buffer),
        flow: [], effects: [];

    /// The number of bytes.
    Length: Buffer ["length", "len", "size"] () -> Int,
        flow: [], effects: [];

    /// Removes every byte.
    Clear: Buffer ["clear"] () -> Null,
        flow: [], effects: [ChangesReceiver];

    /// Adds an array of bytes at the end, and gives the new length.
    Write: Buffer ["write"] (bytes: Array) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Adds the bytes of a buffer at the end, and gives the new length.
    Append: Buffer ["append"] (buffer: Library(Buffer)) -> Int,
        flow: [], effects: [ChangesReceiver];

    /// An array of the bytes, which stay in the buffer.
    ReadAll: Buffer ["readAll"] () -> NewBytes,
        flow: [], effects: [];

    /// Takes up to `count` bytes off the front, as an array.
    Read: Buffer ["read"] (count: Int) -> NewBytes,
        flow: [], effects: [ChangesReceiver];

    /// A copy of the bytes from `start` up to `end`.
    Slice: Buffer ["slice"] (start: Int, end: Int) -> Library(Owner::Buffer),
        flow: [], effects: [];

    /// Adds a number at the end, low byte first, and gives the new length.
    WriteU8: Buffer ["writeU8"] (value: Int) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Adds a number at the end, low byte first, and gives the new length.
    WriteU16: Buffer ["writeU16"] (value: Int) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Adds a number at the end, low byte first, and gives the new length.
    WriteU32: Buffer ["writeU32"] (value: Int) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Adds a number at the end, low byte first, and gives the new length.
    WriteU64: Buffer ["writeU64"] (value: Int) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Adds a number at the end, low byte first, and gives the new length.
    WriteF32: Buffer ["writeF32"] (value: Number) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// Adds a number at the end, low byte first, and gives the new length.
    WriteF64: Buffer ["writeF64"] (value: Number) -> Int,
        flow: [], effects: [ChangesReceiver];

    /// The number that starts at a byte offset, low byte first.
    ReadU8: Buffer ["readU8"] (offset: Int) -> Int,
        flow: [], effects: [Fails];

    /// The number that starts at a byte offset, low byte first.
    ReadU16: Buffer ["readU16"] (offset: Int) -> Int,
        flow: [], effects: [Fails];

    /// The number that starts at a byte offset, low byte first.
    ReadU32: Buffer ["readU32"] (offset: Int) -> Int,
        flow: [], effects: [Fails];

    /// The number that starts at a byte offset, low byte first.
    ReadU64: Buffer ["readU64"] (offset: Int) -> Int,
        flow: [], effects: [Fails];

    /// The number that starts at a byte offset, low byte first.
    ReadF32: Buffer ["readF32"] (offset: Int) -> Float,
        flow: [], effects: [Fails];

    /// The number that starts at a byte offset, low byte first.
    ReadF64: Buffer ["readF64"] (offset: Int) -> Float,
        flow: [], effects: [Fails];
}
