//! The programs that people read here are formatted.

use std::fs;
use std::path::Path;

use hako_driver::Disk;
use walkdir::WalkDir;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The name and text of each source file below a directory of the repository.
pub(crate) fn sources(directory: &str) -> Vec<(String, String)> {
    let mut paths: Vec<_> =
        Disk::walk(&Path::new(ROOT).join(directory), |_| {}).map(Result::unwrap).collect();
    paths.sort();
    paths
        .iter()
        .filter_map(|path| Some((path.display().to_string(), fs::read_to_string(path).ok()?)))
        .collect()
}

#[track_caller]
fn assert_formatted(programs: &[(String, String)]) {
    assert!(!programs.is_empty());
    for (name, text) in programs {
        assert_eq!(hako_fmt::format(text).as_ref(), Ok(text), "{name} is not as `hako fmt` leaves it");
    }
}

#[test]
fn examples_and_benchmarks_are_formatted() {
    assert_formatted(&sources("apps/examples"));
    assert_formatted(&sources("test_data/bench"));
}

#[test]
fn the_manual_is_formatted() {
    let docs = WalkDir::new(Path::new(ROOT).join("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let pages = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let mut examples = Vec::new();
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let markdown = fs::read_to_string(&page).unwrap();
        for after_fence in markdown.split("\n```hako\n").skip(1) {
            let code = after_fence.split("```").next().unwrap();
            examples.push((format!("an example in {}", page.display()), code.to_owned()));
        }
    }
    assert_formatted(&examples);
}
