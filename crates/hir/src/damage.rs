//! Which names a file's syntax errors may have hidden.
//!
//! A broken declaration drops out of the outline, and each use of it, in any file, would then be reported as
//! an unknown name. So the outline records the words near each error, and `check` stays silent about those.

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

/// The file's damage, and for each of the `definitions` whether it holds an error. That list has one more
/// flag at its end, for the text outside them all. It is empty if there are no errors.
pub(crate) fn assess(contents: &Contents, parse: &Parse, definitions: &[TextRange]) -> (Damage, Vec<bool>) {
    let Contents::Text(text) = contents else { return (Damage::Total, Vec::new()) };
    let errors = parse.errors().iter().filter(|error| error.is_error());
    let errors: Vec<_> = errors.map(|error| error.range.start()).collect();
    if errors.is_empty() {
        return (Damage::None, Vec::new());
    }

    let lines = LineIndex::new(text);
    let mut is_outside = vec![true; errors.len()];
    let mut is_broken = Vec::new();
    let mut suspect_lines = Vec::new();
    for &range in definitions {
        let first_error = errors.partition_point(|&at| at < range.start());
        let end_of_errors = errors.partition_point(|&at| at < range.end());
        is_outside[first_error..end_of_errors].fill(false);
        let has_error = first_error < end_of_errors;
        is_broken.push(has_error);
        if !has_error {
            continue;
        }
        let start = lines.line_col(range.start());
        let mut own_lines = text[range].lines();
        // An error in the heading may have cost the definition some of its parameters.
        if let Some(heading) = own_lines.next()
            && lines.line_col(errors[first_error]).line == start.line
        {
            suspect_lines.push(heading);
        }
        // A line that is indented no further than the heading may be the next declaration, swallowed by this
        // one.
        for line in own_lines {
            let indentation = line.len() - line.trim_start().len();
            if indentation < start.col as usize {
                suspect_lines.push(line);
            }
        }
    }
    is_broken.push(is_outside.contains(&true));

    // An error outside every definition may be in a declaration that the parser could not read at all.
    let mut last_line = None;
    for (&at, is_outside) in errors.iter().zip(is_outside) {
        if is_outside
            && let Some(line) = lines.line_range(lines.line_col(at).line)
            && last_line != Some(line)
        {
            suspect_lines.push(&text[line]);
            last_line = Some(line);
        }
    }

    let names: FxHashSet<_> = suspect_lines.into_iter().flat_map(leading_words).map(Text::from).collect();
    // An error deep in a body puts no name in doubt. The outline then stays equal to that of the unbroken
    // file, and no other file has to be checked again.
    let damage = if names.is_empty() { Damage::None } else { Damage::Names(names) };
    (damage, is_broken)
}

/// The words of a line that could be a declaration's name: those before any parameters, body or value.
fn leading_words(line: &str) -> impl Iterator<Item = &str> {
    let head = line.split(['(', '{', '=']).next().unwrap_or(line);
    head.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
