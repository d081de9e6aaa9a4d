//! How the fields of references are serialised, for the description that an executable carries.

use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};

thread_local! {
    /// Serde passes no context to a field, so it waits here.
    static ROOT: RefCell<Option<PathBuf>> = const { RefCell::new(None) };
}

/// Has every absolute path that `serialise` meets written relative to `root`.
pub fn with_paths_relative_to<T>(root: &Path, serialise: impl FnOnce() -> T) -> T {
    let outer = ROOT.replace(Some(root.to_owned()));
    let result = serialise();
    ROOT.set(outer);
    result
}

/// The way from `root` to `path`. Both must be canonical.
pub fn relative_path(path: &Path, root: &Path) -> PathBuf {
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let steps_up = root.components().skip(shared).map(|_| Component::ParentDir);
    steps_up.chain(path.components().skip(shared)).collect()
}

/// Serde's own encoding of a path fails unless it is UTF-8. This one keeps the operating system's bytes.
pub(crate) mod path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        super::ROOT.with_borrow(|root| match root {
            Some(root) if path.is_absolute() => {
                super::relative_path(path, root).as_os_str().serialize(serializer)
            }
            _ => path.as_os_str().serialize(serializer),
        })
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Path>, D::Error> {
        OsString::deserialize(deserializer).map(|path| PathBuf::from(path).into())
    }
}
