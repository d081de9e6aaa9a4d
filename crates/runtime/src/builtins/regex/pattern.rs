//! A compiled regular expression.

use std::cell::OnceCell;

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_automata::{Anchored, Input, PatternID};

use super::runs::Runs;

pub(crate) struct Pattern {
    source: Box<str>,
    pub(super) regex: Regex,
    /// Made when groups are first wanted. `None` if the pattern is not of that simple sort.
    runs: OnceCell<Option<Runs>>,
}

impl Pattern {
    /// Fails with the reason.
    pub(super) fn new(source: &str) -> Result<Pattern, String> {
        let regex = Regex::new(source).map_err(|error| match error.syntax_error() {
            // The library draws the pattern over several lines, and ends with the reason.
            Some(error) => error.to_string().rsplit("error: ").next().unwrap_or_default().to_owned(),
            None => "it is too large".to_owned(),
        })?;
        Ok(Pattern { source: source.into(), regex, runs: OnceCell::new() })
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

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: &[&str] = &[
        "a", "b", "ab", "é", " ", ".", r"\w", r"\S", "[^a]", "(?i:k)", "^", "$", r"\b", r"\B", "(?m:$)", "()",
    ];
    const REPEATS: &[&str] = &["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0}"];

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
            let pattern = Pattern::new(&random_pattern(&mut random, 2)).expect("the pattern is valid");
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
        let (pattern, text) =
            (Pattern::new("^(a*)(a*)(a*)(a*)(a*)b").expect("it is valid"), "a".repeat(5000));
        assert!(pattern.first_match(&text).is_none());
    }
}
