//! A project of a chosen size, from the generator in `test_data/scale`. That is a script, and needs Python 3.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const GENERATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test_data/scale/make_project");

/// The text of each file, under a path such as `/util.hako`.
pub(crate) fn generate(lines: usize) -> BTreeMap<PathBuf, String> {
    let directory = tempfile::tempdir().unwrap();
    let mut generator = Command::new(GENERATOR);
    generator.arg(directory.path()).args(["--lines", &lines.to_string()]);
    let status = generator.status().expect("the generator can be started");
    assert!(status.success(), "{GENERATOR} failed");

    let mut files = BTreeMap::new();
    for entry in fs::read_dir(directory.path()).unwrap() {
        let entry = entry.unwrap();
        files.insert(Path::new("/").join(entry.file_name()), fs::read_to_string(entry.path()).unwrap());
    }
    files
}
