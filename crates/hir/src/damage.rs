//! What a file's syntax errors put in doubt, so that no further error is reported because of them.

use hako_base::Text;
use hako_syntax::{LineIndex, Parse, TextRange};
use rustc_hash::FxHashSet;

use crate::Contents;

/// What others have to assume about a file's declarations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Damage {
    #[default]
    None,
    /// The names that the text around the errors may have been meant to declare.
    Names(FxHashSet<Text>),
    /// The file could not be read, and may declare anything.
    Total,
}

impl Damage {
    pub(crate) fn may_hide(&self, name: &str) -> bool {
        match self {
            Damage::None => false,
            Damage::Names(names) => names.contains(name),
            Damage::Total => true,
        }
    }
}

/// Also says which of the `definitions` hold an error. The flag after theirs is for the rest of the file.
pub(crate) fn assess(contents: &Contents, parse: &Parse, definitions: &[TextRange]) -> (Damage, Vec<bool>) {
    let Contents::Text(text) = contents else { return (Damage::Total, Vec::new()) };
    let errors: Vec<_> =
        parse.errors().iter().filter(|it| it.is_error()).map(|it| it.range.start()).collect();
    if errors.is_empty() {
        return (Damage::None, Vec::new());
    }

    let lines = LineIndex::new(text);
    let mut is_outside = vec![true; errors.len()];
    let mut is_broken = Vec::new();
    let mut suspects = Vec::new();
    for &range in definitions {
        let [first, last] = [range.start(), range.end()].map(|end| errors.partition_point(|&at| at < end));
        is_outside[first..last].fill(false);
        is_broken.push(first < last);
        if first < last {
            let start = lines.line_col(range.start());
            let mut own_lines = text[range].lines();
            // The heading may have lost parameters, and a line no deeper than it may be a swallowed neighbour.
            suspects.extend(own_lines.next().filter(|_| lines.line_col(errors[first]).line == start.line));
            suspects
                .extend(own_lines.filter(|line| line.len() - line.trim_start().len() < start.col as usize));
        }
    }
    is_broken.push(is_outside.contains(&true));

    let outside = errors.iter().zip(is_outside).filter(|&(_, is_outside)| is_outside);
    let mut outside: Vec<_> =
        outside.filter_map(|(&at, _)| lines.line_range(lines.line_col(at).line)).collect();
    outside.dedup();
    suspects.extend(outside.into_iter().map(|line| &text[line]));
    let names: FxHashSet<_> = suspects.into_iter().flat_map(leading_words).map(Text::from).collect();
    // So an error within a body leaves the outline as it was, and no other file is checked again.
    (if names.is_empty() { Damage::None } else { Damage::Names(names) }, is_broken)
}

/// A declaration's name comes before its parameters, body or value.
fn leading_words(line: &str) -> impl Iterator<Item = &str> {
    let head = line.split(['(', '{', '=']).next().unwrap_or(line);
    head.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
