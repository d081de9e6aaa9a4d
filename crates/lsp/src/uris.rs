//! Between URIs and paths.
//!
//! Editors disagree on which characters of a path they escape, and some leave `[` or a space as it is. A strict
//! parser would refuse those documents, so a URI is only split and decoded.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) fn of_path(path: &Path) -> Uri {
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)).into()
}

/// The path as the editor spells it, which may lead through links. A document that is no file of this machine,
/// such as `untitled:1`, gets a name in the root directory.
pub(crate) fn written_path(uri: &Uri) -> PathBuf {
    match local_path(&uri.0) {
        Some(path) => OsString::from_vec(percent_decode_str(path).collect()).into(),
        None => format!("/{}", percent_encode(uri.0.as_bytes(), NON_ALPHANUMERIC)).into(),
    }
}

/// The `/path` of `file:/path`, `file:///path` or `file://localhost/path`.
fn local_path(uri: &str) -> Option<&str> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    path.starts_with('/').then_some(path)
}

/// Resolves the links in as much of the path as exists.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        let rest = path.strip_prefix(existing).ok()?;
        Some(existing.canonicalize().ok()?.iter().chain(rest).collect())
    });
    resolved.unwrap_or_else(|| path.to_owned())
}
