//! `RegexBox`.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex};
use regex_automata::util::interpolate;

use hako_builtins::{Owner, RegexId};

use super::Code::{self, Plain};
use super::call::{Call, done, done_text, done_texts};
use crate::heap::pool;
use crate::objects::{Library, State};
use crate::{Array, ErrorKind, Key, Map, Outcome, Str, Value};

/// A run remembers this many patterns, since programs often make the same one in a loop.
const MOST_REMEMBERED: usize = 32;

pub(super) const fn code(id: RegexId) -> Code {
    match id {
        RegexId::New => Plain(|call| done(Library::new(Owner::Regex, State::Regex(compile(call)?.into())))),
        RegexId::Escape => Plain(|call| done_text(&regex::escape(&call.string(0)?.text()))),
        RegexId::Compile => Plain(|call| {
            *slot(call).borrow_mut() = compile(call)?;
            done(())
        }),
        RegexId::IsMatch => Plain(|call| search(call, |regex, text| done(regex.is_match(text)))),
        RegexId::Find => Plain(|call| {
            search(call, |regex, text| done_text(regex.find(text).map_or("", |found| found.as_str())))
        }),
        RegexId::FindAll => Plain(|call| {
            search(call, |regex, text| done_texts(regex.find_iter(text).map(|found| found.as_str())))
        }),
        RegexId::Groups => Plain(|call| {
            search(call, |regex, text| regex.captures(text).map_or(done(()), |found| groups(&found)))
        }),
        RegexId::NamedGroups => Plain(|call| search(call, named_groups)),
        RegexId::AllGroups => Plain(|call| search(call, all_groups)),
        RegexId::ReplaceAll => Plain(replace_all),
        RegexId::ReplaceWith => Plain(replace_with),
        RegexId::Split => Plain(|call| search(call, |regex, text| done_texts(regex.split(text)))),
    }
}

fn slot<'a>(call: &Call<'a>) -> &'a RefCell<Option<Rc<Regex>>> {
    let State::Regex(slot) = call.state() else { unreachable!() };
    slot
}

/// The pattern in the first argument, if there is one.
fn compile(call: &mut Call<'_>) -> Outcome<Option<Rc<Regex>>> {
    if call.args.is_empty() {
        return Ok(None);
    }
    let pattern = call.string(0)?;
    if let Some(regex) = call.runtime.regexes.get(&*pattern.text()) {
        return Ok(Some(regex.clone()));
    }
    let regex = Regex::new(&pattern.text()).map(Rc::new).map_err(|error| {
        // The library draws the pattern over several lines, and ends with the reason.
        let report = error.to_string();
        let reason = report.rsplit("error: ").next().unwrap_or_default();
        call.runtime.raise(ErrorKind::ValueError, format_args!("bad pattern {pattern:?}: {reason}"))
    })?;
    if call.runtime.regexes.len() == MOST_REMEMBERED {
        call.runtime.regexes.clear();
    }
    call.runtime.regexes.insert(pattern.to_string(), regex.clone());
    Ok(Some(regex))
}

fn pattern(call: &mut Call<'_>) -> Outcome<Rc<Regex>> {
    let regex = slot(call).borrow().clone();
    regex.ok_or_else(|| call.fail(ErrorKind::StateError, "needs a pattern: call `compile` first"))
}

fn search(call: &mut Call<'_>, run: impl FnOnce(&Regex, &str) -> Outcome) -> Outcome {
    let text = call.string(0)?;
    run(&*pattern(call)?, &text.text())
}

/// The text of a group, or null if it took no part in the match.
fn group(found: &Captures<'_>, number: usize) -> Outcome {
    found.get(number).map_or(done(()), |group| done_text(group.as_str()))
}

fn groups(found: &Captures<'_>) -> Outcome {
    let groups = Array::filled(found.len(), &Value::NULL)?;
    for number in 0..found.len() {
        groups.set(number as i64, group(found, number)?)?;
    }
    done(groups)
}

fn named_groups(regex: &Regex, text: &str) -> Outcome {
    let Some(found) = regex.captures(text) else { return done(()) };
    let groups = Map::with_room(found.len() - 1);
    for (number, name) in regex.capture_names().enumerate() {
        if let Some(name) = name {
            groups.set(Key::string(&Str::new(name)?), group(&found, number)?)?;
        }
    }
    done(groups)
}

fn all_groups(regex: &Regex, text: &str) -> Outcome {
    let matches = Array::new();
    for found in regex.captures_iter(text) {
        pool::check_memory()?;
        matches.push(groups(&found)?)?;
    }
    done(matches)
}

fn replace_with(call: &mut Call<'_>) -> Outcome {
    let (text, function) = (call.string(0)?, call.closure(1)?);
    replace(&*pattern(call)?, &text.text(), |found, result| {
        let replacement = call.runtime.call_value(function, &[groups(found)?])?;
        if replacement.is_string() || replacement.as_number().is_some() {
            return call.runtime.write_text(result, &replacement);
        }
        let found = call.runtime.describe_type(&replacement);
        Err(call.fail(ErrorKind::TypeError, format_args!("needs a String from `function`, not {found}")))
    })
}

fn replace_all(call: &mut Call<'_>) -> Outcome {
    let template = call.string(1)?;
    let unknown = slot(call).borrow().as_ref().and_then(|regex| unknown_group(regex, &template.text()));
    if let Some(group) = unknown {
        let advice =
            "write `${1}x` for a group followed by a letter, digit or `_`, and `$$` for a dollar sign";
        let problem = format_args!("finds no group `{group}` in the pattern: {advice}");
        return Err(call.fail(ErrorKind::ValueError, problem));
    }
    let (template, mut filled) = (template.text(), String::new());
    search(call, |regex, text| {
        replace(regex, text, |found, result| {
            filled.clear();
            found.expand(&template, &mut filled);
            result.push_str(&filled)
        })
    })
}

/// A group that the template names and the pattern lacks. The library would insert nothing for it.
fn unknown_group(regex: &Regex, template: &str) -> Option<String> {
    if !template.contains('$') {
        return None;
    }
    let (mut unknown_number, mut unknown_name) = (None, None);
    let check_number = |number: usize, _: &mut String| {
        if number >= regex.captures_len() {
            unknown_number = Some(number.to_string());
        }
    };
    let check_name = |name: &str| {
        if !regex.capture_names().any(|known| known == Some(name)) {
            unknown_name = Some(name.to_owned());
        }
        None
    };
    // This is the reader of templates that `Captures::expand` uses.
    interpolate::string(template, check_number, check_name, &mut String::new());
    unknown_name.or(unknown_number)
}

/// Unlike `Regex::replace_all`, it fails cleanly if the result does not fit in memory.
fn replace(
    regex: &Regex,
    text: &str,
    mut add_replacement: impl FnMut(&Captures<'_>, &mut Str) -> Outcome<()>,
) -> Outcome {
    let (mut result, mut copied) = (Str::EMPTY, 0);
    for found in regex.captures_iter(text) {
        result.push_str(&text[copied..found.get_match().start()])?;
        add_replacement(&found, &mut result)?;
        copied = found.get_match().end();
    }
    result.push_str(&text[copied..])?;
    done(result)
}
