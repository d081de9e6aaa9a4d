//! How the fields of references are serialised, for the description that an executable carries.

/// Serde's own encoding of a path fails unless it is UTF-8. This one keeps the operating system's bytes.
pub(crate) mod path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Path>, D::Error> {
        OsString::deserialize(deserializer).map(|path| PathBuf::from(path).into())
    }
}
