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
        RegexId::New => Plain(|call| done(Library::new(Owner::Regex, State::Regex(compile(call)?.into())))),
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
        RegexId::ReplaceAll => Plain(replace_all),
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

fn search(call: &mut Call<'_>, run: impl FnOnce(&Regex, &str) -> Outcome) -> Outcome {
    let text = call.string(0)?;
    match Ref::filter_map(slot(call).borrow(), Option::as_ref) {
        Ok(regex) => run(&regex, &text.text()),
        Err(_) => Err(call.fail(ErrorKind::StateError, "needs a pattern: call `compile` first")),
    }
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
    search(call, |regex, text| replace(regex, text, &template.text()))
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
