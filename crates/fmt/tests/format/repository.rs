//! The programs that people read here are formatted.

use std::fs;
use std::path::Path;

use hako_driver::Disk;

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
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut examples = Vec::new();
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        if page.extension().is_some_and(|ending| ending == "md") {
            let markdown = fs::read_to_string(&page).unwrap();
            let fences = markdown.split("\n```hako\n").skip(1).map(|rest| rest.split("```").next().unwrap());
            examples
                .extend(fences.map(|code| (format!("an example in {}", page.display()), code.to_owned())));
        }
    }
    assert_formatted(&examples);
}
