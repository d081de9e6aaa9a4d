//! `RegexBox`.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use regex::Regex;
use regex_automata::util::interpolate;

use hako_builtins::{Owner, RegexId};

use super::Code::{self, Plain};
use super::call::{Call, done, done_text, done_texts};
use crate::objects::{Library, State};
use crate::{ErrorKind, Outcome, Str};

/// A run remembers this many patterns, since programs often make the same one in a loop.
const MOST_REMEMBERED: usize = 32;

pub(super) const fn code(id: RegexId) -> Code {
    match id {
        RegexId::New => Plain(|c| done(Library::new(Owner::Regex, State::Regex(compile(c)?.into())))),
        RegexId::Compile => Plain(|c| {
            *slot(c).borrow_mut() = compile(c)?;
            done(())
        }),
        RegexId::IsMatch => Plain(|c| search(c, |regex, text| done(regex.is_match(text)))),
        RegexId::Find => {
            Plain(|c| search(c, |regex, text| done_text(regex.find(text).map_or("", |found| found.as_str()))))
        }
        RegexId::FindAll => {
            Plain(|c| search(c, |regex, text| done_texts(regex.find_iter(text).map(|found| found.as_str()))))
        }
        RegexId::ReplaceAll => Plain(replace_all),
        RegexId::Split => Plain(|c| search(c, |regex, text| done_texts(regex.split(text)))),
    }
}

fn slot<'a>(c: &Call<'a>) -> &'a RefCell<Option<Rc<Regex>>> {
    let State::Regex(slot) = c.state() else { unreachable!() };
    slot
}

/// The pattern in the first argument, if there is one.
fn compile(c: &mut Call<'_>) -> Outcome<Option<Rc<Regex>>> {
    if c.args.is_empty() {
        return Ok(None);
    }
    let pattern = c.string(0)?;
    if let Some(regex) = c.runtime.regexes.get(&*pattern.text()) {
        return Ok(Some(regex.clone()));
    }
    let regex = Regex::new(&pattern.text()).map(Rc::new).map_err(|error| {
        // The library draws the pattern over several lines, and ends with the reason.
        let report = error.to_string();
        let reason = report.rsplit("error: ").next().unwrap_or_default();
        c.runtime.raise(ErrorKind::ValueError, format_args!("bad pattern {pattern:?}: {reason}"))
    })?;
    if c.runtime.regexes.len() == MOST_REMEMBERED {
        c.runtime.regexes.clear();
    }
    c.runtime.regexes.insert(pattern.to_string(), regex.clone());
    Ok(Some(regex))
}

fn search(c: &mut Call<'_>, run: impl FnOnce(&Regex, &str) -> Outcome) -> Outcome {
    let text = c.string(0)?;
    match Ref::filter_map(slot(c).borrow(), Option::as_ref) {
        Ok(regex) => run(&regex, &text.text()),
        Err(_) => Err(c.fail(ErrorKind::StateError, "needs a pattern: call `compile` first")),
    }
}

fn replace_all(c: &mut Call<'_>) -> Outcome {
    let template = c.string(1)?;
    let unknown = slot(c).borrow().as_ref().and_then(|regex| unknown_group(regex, &template.text()));
    if let Some(group) = unknown {
        let advice =
            "write `${1}x` for a group followed by a letter, digit or `_`, and `$$` for a dollar sign";
        let problem = format_args!("finds no group `{group}` in the pattern: {advice}");
        return Err(c.fail(ErrorKind::ValueError, problem));
    }
    search(c, |regex, text| replace(regex, text, &template.text()))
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
fn replace(regex: &Regex, text: &str, template: &str) -> Outcome {
    let (mut result, mut filled, mut copied) = (Str::EMPTY, String::new(), 0);
    for groups in regex.captures_iter(text) {
        filled.clear();
        groups.expand(template, &mut filled);
        result.push_str(&text[copied..groups.get_match().start()])?;
        result.push_str(&filled)?;
        copied = groups.get_match().end();
    }
    result.push_str(&text[copied..])?;
    done(result)
}
