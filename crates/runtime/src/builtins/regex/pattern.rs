//! A compiled regular expression.

use std::cell::OnceCell;

use regex_automata::meta::{BuildError, Regex};
use regex_automata::util::captures::Captures;
use regex_automata::{Anchored, Input, PatternID};

use super::runs::Runs;
use crate::Outcome;
use crate::heap::{self, Weight};

/// What parsing takes for a pattern of nothing but classes such as `\w`. The library's own limit applies only after that.
const PARSING_BYTES_PER_BYTE: usize = 2500;
/// For what a search keeps for the next, which the library does not tell.
const CACHE_BYTES: usize = 16 << 10;

pub(crate) struct Pattern {
    source: Box<str>,
    pub(super) regex: Regex,
    /// Made when groups are first wanted. `None` if the pattern is not of that simple sort.
    runs: OnceCell<Option<Runs>>,
    _weight: Weight,
}

impl Pattern {
    /// Gives the pattern, or what is wrong with it.
    pub(super) fn new(source: &str) -> Outcome<Result<Pattern, String>> {
        heap::require_room(source.len() * PARSING_BYTES_PER_BYTE)?;
        let regex = match Regex::new(source) {
            Ok(regex) => regex,
            Err(error) => return Ok(Err(reason(&error))),
        };
        let _weight = Weight::of(regex.memory_usage() + CACHE_BYTES);
        heap::after_gaining_weight()?;
        // The slowest kind of search has a table with each group for each state.
        heap::require_room(regex.memory_usage() / 2 * regex.captures_len())?;
        Ok(Ok(Pattern { source: source.into(), regex, runs: OnceCell::new(), _weight }))
    }

    fn runs(&self) -> Option<&Runs> {
        self.runs.get_or_init(|| Runs::of(&regex_syntax::parse(&self.source).ok()?)).as_ref()
    }

    pub(super) fn first_match(&self, text: &str) -> Option<Captures> {
        // A match that can only be at the start needs no search.
        let span = if self.runs().is_some_and(Runs::is_anchored) {
            0..text.len()
        } else {
            self.regex.find(text)?.range()
        };
        Some(self.groups_at(text, span)).filter(Captures::is_match)
    }

    pub(super) fn matches(&self, text: &str) -> impl Iterator<Item = Captures> {
        self.regex.find_iter(text).map(|found| self.groups_at(text, found.range()))
    }

    /// Of the match that starts where `span` does, and lies within that.
    fn groups_at(&self, text: &str, span: std::ops::Range<usize>) -> Captures {
        let mut found = self.regex.create_captures();
        match self.runs().and_then(|runs| runs.match_at(text.as_bytes(), span.clone(), found.slots_mut())) {
            Some(has_matched) => found.set_pattern(has_matched.then_some(PatternID::ZERO)),
            None => {
                found.clear();
                self.regex.search_captures(&Input::new(text).span(span).anchored(Anchored::Yes), &mut found);
            }
        }
        found
    }
}

fn reason(error: &BuildError) -> String {
    match error.syntax_error() {
        // The library draws the pattern over several lines, and ends with the reason.
        Some(error) => error.to_string().rsplit("error: ").next().unwrap_or_default().to_owned(),
        None => "it is too large".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: &[&str] = &[
        "a", "b", "ab", "é", " ", ".", r"\w", r"\S", "[^a]", "(?i:k)", "^", "$", r"\b", r"\B", "(?m:$)", "()",
    ];
    const REPEATS: &[&str] = &["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0}"];

    fn valid(source: &str) -> Pattern {
        Pattern::new(source).ok().and_then(Result::ok).expect("the pattern is valid")
    }

    fn random_pattern(random: &mut fastrand::Rng, depth: u32) -> String {
        let piece = |_| {
            let atom = match random.u8(..6) {
                0 if depth > 0 => {
                    format!("({}|{})", random_pattern(random, depth - 1), random_pattern(random, 0))
                }
                1 | 2 if depth > 0 => format!("({})", random_pattern(random, depth - 1)),
                _ => PIECES[random.usize(..PIECES.len())].to_owned(),
            };
            atom + REPEATS[random.usize(..REPEATS.len())]
        };
        (0..=depth).map(piece).collect()
    }

    #[test]
    fn groups_are_those_that_the_library_finds() {
        let (mut random, mut simple_patterns) = (fastrand::Rng::with_seed(1), 0);
        let spans = |found: Captures| found.iter().collect::<Vec<_>>();
        for _ in 0..1200 {
            let pattern = valid(&random_pattern(&mut random, 2));
            simple_patterns += usize::from(pattern.runs().is_some());
            for _ in 0..20 {
                let letters = ['a', 'a', 'a', 'b', 'b', ' ', ' ', 'K', '\n', 'é'];
                let text: String =
                    (0..random.u8(..8)).map(|_| letters[random.usize(..letters.len())]).collect();
                let expected: Vec<_> = pattern.regex.captures_iter(&text).map(spans).collect();
                let context = format!("{:?} in {text:?}", pattern.source);
                assert_eq!(pattern.matches(&text).map(spans).collect::<Vec<_>>(), expected, "{context}");
                assert_eq!(pattern.first_match(&text).map(spans).as_ref(), expected.first(), "{context}");
            }
        }
        assert!(simple_patterns > 100, "only {simple_patterns} patterns were simple");
    }

    #[test]
    fn a_pattern_that_backtracks_much_is_left_to_the_library() {
        let (pattern, text) = (valid("^(a*)(a*)(a*)(a*)(a*)b"), "a".repeat(5000));
        assert!(pattern.first_match(&text).is_none());
    }
}
