//! Hashes that stand for contents: two values with one digest are taken to be equal.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Another build of hako may give another digest, since Rust does not fix what [`Hash`] writes.
    pub fn of(value: &impl Hash) -> Digest {
        let mut collector = Collector(Vec::with_capacity(1024));
        value.hash(&mut collector);
        Digest::of_bytes(&collector.0)
    }

    pub fn of_bytes(bytes: &[u8]) -> Digest {
        Digest(blake3::hash(bytes).into())
    }

    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The first 64 bits.
    pub fn prefix(&self) -> u64 {
        u64::from_be_bytes(*self.0.first_chunk().expect("a digest is longer than a word"))
    }
}

/// In hexadecimal.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

/// Gathers a value's many small pieces, since BLAKE3 is quick only on long input.
struct Collector(Vec<u8>);

impl Hasher for Collector {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        Digest::of_bytes(&self.0).prefix()
    }
}
