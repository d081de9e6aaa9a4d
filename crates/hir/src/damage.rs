//! What a file's syntax errors put in doubt, so that no further error is reported because of them.

use hako_mir::Text;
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

    let mut is_outside = vec![true; errors.len()];
    let mut regions = Vec::new();
    let mut is_broken = Vec::new();
    for &range in definitions {
        let [first, last] = [range.start(), range.end()].map(|end| errors.partition_point(|&at| at < end));
        is_outside[first..last].fill(false);
        is_broken.push(first < last);
        regions.extend((first < last).then_some(range));
    }
    is_broken.push(is_outside.contains(&true));

    let lines = LineIndex::new(text);
    let outside = errors.iter().zip(is_outside).filter(|&(_, is_outside)| is_outside);
    regions.extend(outside.filter_map(|(&at, _)| lines.line_range(lines.line_col(at).line)));
    regions.dedup();
    let names = regions.into_iter().flat_map(|region| text[region].lines()).flat_map(leading_words);
    (Damage::Names(names.map(Text::from).collect()), is_broken)
}

/// A declaration's name comes before its parameters, body or value.
fn leading_words(line: &str) -> impl Iterator<Item = &str> {
    let head = line.split(['(', '{', '=']).next().unwrap_or(line);
    head.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
