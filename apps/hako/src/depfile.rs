//! `--depfile`: the files that an output was made from, as a rule that Make or Ninja reads.
//!
//! The two read plain names alike. But Make takes `*`, `?`, `[`, `~` and `%` as patterns unless they are
//! escaped, and Ninja takes those escapes as part of the name.

use std::path::Path;

use hako_driver::Database;

use crate::cli::DepfileFormat;
use crate::failure::{CommandResult, Failure};
use crate::output_file;

/// A name that no escape can make the build tool read as it is.
struct Unwritable<'a>(&'a str);

/// Call it before `target` is written: a build tool takes a newer target to mean that all went well.
pub(crate) fn write(
    db: &Database,
    depfile: Option<&Path>,
    format: DepfileFormat,
    target: &Path,
) -> CommandResult<()> {
    let Some(depfile) = depfile else { return Ok(()) };
    if output_file::is_same_place(depfile, target) {
        return Err(Failure::Usage("`--depfile` and `--output` name the same file".to_owned()));
    }
    let (target, inputs) = (target.display().to_string(), db.inputs());
    let rules = match format {
        DepfileFormat::Make => make_rules(&target, &inputs),
        DepfileFormat::Ninja => rule(&target, &inputs, ninja_name, ninja_name),
    };
    let rules = rules.map_err(|Unwritable(name)| {
        Failure::on(depfile, "write", format_args!("a rule cannot hold the name {name:?}"))
    })?;
    output_file::write_text(db, depfile, &rules)
}

type Escape = fn(&str) -> Result<String, Unwritable<'_>>;

fn rule<'a>(
    target: &'a str,
    inputs: &'a [String],
    as_target: Escape,
    as_input: Escape,
) -> Result<String, Unwritable<'a>> {
    let mut rule = as_target(target)? + ":";
    for input in inputs {
        rule += " \\\n  ";
        rule += &as_input(input)?;
    }
    Ok(rule + "\n")
}

fn make_rules<'a>(target: &'a str, inputs: &'a [String]) -> Result<String, Unwritable<'a>> {
    // Make expands a target's wildcards first, and that removes the escape of its `%`.
    if target.contains('%') && has_wildcard(target) {
        return Err(Unwritable(target));
    }
    let mut rules = rule(target, inputs, make_target, make_prerequisite)? + "\n";
    // With an empty rule for each input, Make does not stop when one has been deleted.
    for input in inputs {
        rules += &make_target(input)?;
        rules += ":\n";
    }
    Ok(rules)
}

fn make_target(name: &str) -> Result<String, Unwritable<'_>> {
    let escaped = escape_with_backslash(&make_prerequisite(name)?, &['%']);
    // `&:` would be read as one sign.
    Ok(if escaped.ends_with('&') { escaped + " " } else { escaped })
}

fn make_prerequisite(name: &str) -> Result<String, Unwritable<'_>> {
    let is_archive_member = name.ends_with(')');
    let is_special_target = name
        .strip_prefix('.')
        .is_some_and(|rest| rest.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_'));
    if is_garbled(name) || name.contains([';', '|', '=']) || is_archive_member || is_special_target {
        return Err(Unwritable(name));
    }
    let literal = if has_wildcard(name) { pattern_matching_only(name) } else { name.to_owned() };
    Ok(escape_with_backslash(&literal, &[' ', '#', ':']).replace('$', "$$"))
}

fn has_wildcard(name: &str) -> bool {
    name.contains(['*', '?', '[']) || name.starts_with('~')
}

fn pattern_matching_only(name: &str) -> String {
    let mut pattern = String::new();
    for character in name.chars() {
        match character {
            '~' if pattern.is_empty() => pattern += "[~]",
            '*' | '?' | '[' | '\\' => pattern.extend(['\\', character]),
            _ => pattern.push(character),
        }
    }
    pattern
}

fn ninja_name(name: &str) -> Result<String, Unwritable<'_>> {
    // Ninja ends a name at any of these, and has no escape for them.
    let is_split = name.contains(['"', '&', '\'', '*', ';', '<', '>', '?', '^', '`', '|']);
    let has_ambiguous_backslash = ["\\#", "\\:", "\\$"].iter().any(|pair| name.contains(pair));
    if is_garbled(name) || is_split || has_ambiguous_backslash || name.ends_with(':') {
        return Err(Unwritable(name));
    }
    Ok(escape_with_backslash(name, &[' ', '#', ':']).replace('$', "$$"))
}

/// It would break its line, lose its end, or was not UTF-8 and so is not the file's real name.
fn is_garbled(name: &str) -> bool {
    name.contains(char::is_control)
        || name.contains(char::REPLACEMENT_CHARACTER)
        || name.ends_with(['\\', ' '])
}

/// Puts a backslash before each special character, and doubles those that already stand right before it.
fn escape_with_backslash(name: &str, special: &[char]) -> String {
    let mut escaped = String::new();
    let mut backslashes_before = 0;
    for character in name.chars() {
        if special.contains(&character) {
            escaped += &"\\".repeat(backslashes_before + 1);
        }
        backslashes_before = if character == '\\' { backslashes_before + 1 } else { 0 };
        escaped.push(character);
    }
    escaped
}
