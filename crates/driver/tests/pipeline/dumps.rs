//! The golden files of `test_data/pipeline`.
//!
//! An input's first line lists its dumps: `// dump: hir merged-mir.dot`. `all` means the text of every phase
//! that is not a back end's own.

use std::path::Path;

use hako_driver::dump::{Format, Phase};
use hako_driver::{Options, Severity};

use crate::support::{Project, check_goldens};

fn requests(word: &str) -> Vec<(Phase, &str)> {
    if word == "all" {
        let front_end = Phase::ALL.iter().take_while(|&&phase| phase != Phase::Bytecode);
        return front_end.chain(&[Phase::ExecutedValue]).map(|&phase| (phase, "txt")).collect();
    }
    let (name, ending) = word.split_once('.').unwrap_or((word, "txt"));
    vec![(Phase::from_name(name).unwrap_or_else(|| panic!("`{name}` is no phase")), ending)]
}

fn dumps(input: &Path) -> Vec<(String, String)> {
    dumps_of(&Project::load(input), input)
}

fn dumps_of(project: &Project, input: &Path) -> Vec<(String, String)> {
    assert_eq!(project.compile(Severity::Warning), "", "{}", input.display());
    let text = std::fs::read_to_string(input).unwrap();
    let words = text.lines().next().and_then(|line| line.strip_prefix("// dump:")).expect("a list of dumps");
    let dump = |(phase, ending): (Phase, &str)| {
        let format = match ending {
            "json" => Format::Json,
            "dot" => Format::Dot,
            _ => Format::Text,
        };
        (format!("{}.{ending}", phase.name()), project.dump(phase, None, format))
    };
    words.split_whitespace().flat_map(requests).map(dump).collect()
}

macro_rules! areas {
    ($($area:ident),*) => {$(
        #[test]
        fn $area() {
            check_goldens(concat!("pipeline/", stringify!($area)), dumps);
        }
    )*};
}

areas!(scanners, patterns, promotions, captures, updates, handlers, expressions, optimiser, loops);

/// With a limit so low that these short functions count as huge.
#[test]
fn split() {
    check_goldens("pipeline/split", |input| {
        let text = std::fs::read_to_string(input).unwrap();
        let options = Options { split_above: Some(100), ..Options::default() };
        dumps_of(&Project::with_options(options, &[("main.hako", &text)]), input)
    });
}
