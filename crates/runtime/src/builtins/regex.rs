//! `RegexBox`.

mod pattern;
mod runs;

use std::cell::RefCell;
use std::rc::Rc;

use regex_automata::PatternID;
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_automata::util::interpolate;

use hako_builtins::{Owner, RegexId};

pub(crate) use self::pattern::Pattern;
use super::Code::{self, Plain};
use super::call::{Call, done, done_text, done_texts};
use crate::heap::pool;
use crate::objects::{Library, State};
use crate::{Array, ErrorKind, Key, Map, Outcome, Str, Value};

/// A run remembers this many patterns, since programs often make the same one in a loop.
const MOST_REMEMBERED: usize = 32;
const MOST_REMEMBERED_BYTES: usize = 16 << 20;

pub(super) const fn code(id: RegexId) -> Code {
    match id {
        RegexId::New => Plain(|call| done(Library::new(Owner::Regex, State::Regex(compile(call)?.into())))),
        RegexId::Escape => Plain(|call| done_text(&regex_syntax::escape(&call.string(0)?.text()))),
        RegexId::Compile => Plain(|call| {
            *slot(call).borrow_mut() = compile(call)?;
            done(())
        }),
        RegexId::IsMatch => Plain(|call| search(call, |pattern, text| done(pattern.regex.is_match(text)))),
        RegexId::Find => Plain(|call| {
            search(call, |pattern, text| {
                done_text(pattern.regex.find(text).map_or("", |found| &text[found.range()]))
            })
        }),
        RegexId::FindAll => Plain(|call| {
            search(call, |pattern, text| {
                done_texts(pattern.regex.find_iter(text).map(|found| &text[found.range()]))
            })
        }),
        RegexId::Groups => Plain(|call| {
            search(call, |pattern, text| {
                pattern.first_match(text).map_or(done(()), |found| groups(&found, text))
            })
        }),
        RegexId::NamedGroups => Plain(|call| search(call, named_groups)),
        RegexId::AllGroups => Plain(|call| search(call, all_groups)),
        RegexId::ReplaceAll => Plain(replace_all),
        RegexId::ReplaceWith => Plain(replace_with),
        RegexId::Split => Plain(|call| {
            search(call, |pattern, text| {
                done_texts(pattern.regex.split(text).map(|part| &text[part.range()]))
            })
        }),
    }
}

fn slot<'a>(call: &Call<'a>) -> &'a RefCell<Option<Rc<Pattern>>> {
    let State::Regex(slot) = call.state() else { unreachable!() };
    slot
}

/// The pattern in the first argument, if there is one.
fn compile(call: &mut Call<'_>) -> Outcome<Option<Rc<Pattern>>> {
    if call.args.is_empty() {
        return Ok(None);
    }
    let pattern = call.string(0)?;
    if let Some(regex) = call.runtime.regexes.get(&*pattern.text()) {
        return Ok(Some(regex.clone()));
    }
    let regex = Pattern::new(&pattern.text())?.map(Rc::new).map_err(|reason| {
        call.runtime.raise(ErrorKind::ValueError, format_args!("bad pattern {pattern:?}: {reason}"))
    })?;
    let remembered_bytes: usize = call.runtime.regexes.values().map(|known| known.regex.memory_usage()).sum();
    if call.runtime.regexes.len() == MOST_REMEMBERED || remembered_bytes > MOST_REMEMBERED_BYTES {
        call.runtime.regexes.clear();
    }
    call.runtime.regexes.insert(pattern.to_string(), regex.clone());
    Ok(Some(regex))
}

fn pattern(call: &mut Call<'_>) -> Outcome<Rc<Pattern>> {
    let regex = slot(call).borrow().clone();
    regex.ok_or_else(|| call.fail(ErrorKind::StateError, "needs a pattern: call `compile` first"))
}

fn search(call: &mut Call<'_>, run: impl FnOnce(&Pattern, &str) -> Outcome) -> Outcome {
    let text = call.string(0)?;
    run(&*pattern(call)?, &text.text())
}

/// The text of a group, or null if it took no part in the match.
fn group(found: &Captures, number: usize, text: &str) -> Outcome {
    found.get_group(number).map_or(done(()), |group| done_text(&text[group.range()]))
}

fn groups(found: &Captures, text: &str) -> Outcome {
    let groups = Array::filled(found.group_len(), &Value::NULL)?;
    for number in 0..found.group_len() {
        groups.set(number as i64, group(found, number, text)?)?;
    }
    done(groups)
}

fn named_groups(pattern: &Pattern, text: &str) -> Outcome {
    let Some(found) = pattern.first_match(text) else { return done(()) };
    let groups = Map::with_room(found.group_len() - 1);
    for (number, name) in found.group_info().pattern_names(PatternID::ZERO).enumerate() {
        if let Some(name) = name {
            groups.set(Key::string(&Str::new(name)?), group(&found, number, text)?)?;
        }
    }
    done(groups)
}

fn all_groups(pattern: &Pattern, text: &str) -> Outcome {
    let matches = Array::new();
    for found in pattern.matches(text) {
        pool::check_memory()?;
        matches.push(groups(&found, text)?)?;
    }
    done(matches)
}

fn replace_with(call: &mut Call<'_>) -> Outcome {
    let (text, function) = (call.string(0)?, call.closure(1)?);
    let text = text.text();
    replace(&*pattern(call)?, &text, |found, result| {
        let replacement = call.runtime.call_value(function, &[groups(found, &text)?])?;
        if replacement.is_string() || replacement.as_number().is_some() {
            return call.runtime.write_text(result, &replacement);
        }
        let found = call.runtime.describe_type(&replacement);
        Err(call.fail(ErrorKind::TypeError, format_args!("needs a String from `function`, not {found}")))
    })
}

fn replace_all(call: &mut Call<'_>) -> Outcome {
    let (text, template, pattern) = (call.string(0)?, call.string(1)?, pattern(call)?);
    let template = Template::read(&pattern.regex, &template.text()).map_err(|group| {
        let advice =
            "write `${1}x` for a group followed by a letter, digit or `_`, and `$$` for a dollar sign";
        call.fail(ErrorKind::ValueError, format_args!("finds no group `{group}` in the pattern: {advice}"))
    })?;
    let text = text.text();
    replace(&pattern, &text, |found, result| {
        for (before, group) in &template.groups {
            result.push_str(before)?;
            result.push_str(found.get_group(*group).map_or("", |group| &text[group.range()]))?;
        }
        result.push_str(&template.end)
    })
}

/// The replacement of `replaceAll`.
struct Template {
    /// The number of each group that it names, with the text before that.
    groups: Vec<(String, usize)>,
    end: String,
}

impl Template {
    /// Fails with a group that the pattern lacks.
    fn read(regex: &Regex, template: &str) -> Result<Template, String> {
        let (mut groups, mut end, mut unknown_name) = (Vec::new(), String::new(), None);
        let add_group = |number, before: &mut String| groups.push((std::mem::take(before), number));
        let number_of = |name: &str| {
            let number = regex.group_info().to_index(PatternID::ZERO, name);
            if number.is_none() {
                unknown_name = Some(name.to_owned());
            }
            number
        };
        interpolate::string(template, add_group, number_of, &mut end);
        let unknown_number = groups.iter().rfind(|&&(_, number)| number >= regex.captures_len());
        match unknown_name.or(unknown_number.map(|(_, number)| number.to_string())) {
            Some(group) => Err(group),
            None => Ok(Template { groups, end }),
        }
    }
}

/// It fails cleanly if the result does not fit in memory.
fn replace(
    pattern: &Pattern,
    text: &str,
    mut add_replacement: impl FnMut(&Captures, &mut Str) -> Outcome<()>,
) -> Outcome {
    let (mut result, mut copied) = (Str::EMPTY, 0);
    for found in pattern.matches(text) {
        let whole = found.get_match().expect("the iterator gives only matches");
        result.push_str(&text[copied..whole.start()])?;
        add_replacement(&found, &mut result)?;
        copied = whole.end();
    }
    result.push_str(&text[copied..])?;
    done(result)
}
