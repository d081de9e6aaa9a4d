//! Reading JSON. Writing it is the job of `json_writer`.

use std::cell::RefCell;

use json_event_parser::{JsonEvent, SliceJsonParser};

use hako_builtins::{JsonId, Owner};

use super::Code::{self, Plain};
use super::call::{Call, done, done_text};
use super::json_writer::stringify;
use crate::heap::pool;
use crate::objects::{Library, State};
use crate::{Array, ErrorKind, Key, Map, Outcome, Str, Tag, Value};

pub(super) const fn code(id: JsonId) -> Code {
    match id {
        JsonId::Parse => Plain(|call| {
            parse_arguments(call)?.map_err(|problem| call.runtime.raise(ErrorKind::ValueError, problem))
        }),
        JsonId::Stringify => Plain(|call| {
            let indent = if call.args.len() > 1 { call.int_within(1, 0..=16)? } else { 0 };
            stringify(call.runtime, &call.args[0], indent as usize)
        }),
        JsonId::StringToJson => Plain(|call| stringify(call.runtime, call.this, 0)),
        JsonId::ArrayToJson => Plain(|call| stringify(call.runtime, call.this, 0)),
        JsonId::MapToJson => Plain(|call| stringify(call.runtime, call.this, 0)),
        JsonId::NewDocument => {
            Plain(|_| done(Library::new(Owner::JsonDoc, State::JsonDoc(Ok(Value::NULL).into()))))
        }
        JsonId::DocumentParse => Plain(|call| {
            *document(call).borrow_mut() = parse_arguments(call)?;
            done(call.this_as(Value::as_library).reweigh()?)
        }),
        JsonId::DocumentError => {
            Plain(|call| done_text(document(call).borrow().as_ref().err().map_or("", String::as_str)))
        }
        JsonId::DocumentRoot => Plain(|call| node(document(call).borrow().as_ref().ok().cloned())),
        JsonId::NodeKind => Plain(|call| done_text(kind(content(call)))),
        JsonId::NodeGet => Plain(|call| {
            call.string(0)
                .and_then(|key| node(content(call).as_map().and_then(|map| map.get(Key::string(&key)))))
        }),
        JsonId::NodeAt => Plain(|call| {
            call.int(0).and_then(|index| node(content(call).as_array().map(|array| array.get(index))))
        }),
        JsonId::NodeSize => Plain(|call| {
            done(
                content(call)
                    .as_array()
                    .map(Array::len)
                    .or(content(call).as_map().map(Map::len))
                    .unwrap_or(0),
            )
        }),
        JsonId::NodeStr => Plain(|call| done(content(call).as_str().cloned().unwrap_or_default())),
        JsonId::NodeInt => Plain(|call| done(content(call).as_int().unwrap_or(0))),
        JsonId::NodeBool => Plain(|call| done(content(call).as_bool().unwrap_or(false))),
    }
}

fn document<'a>(call: &Call<'a>) -> &'a RefCell<Result<Value, String>> {
    let State::JsonDoc(document) = call.state() else { unreachable!() };
    document
}

fn content<'a>(call: &Call<'a>) -> &'a Value {
    &call.this_as(Value::as_library).slots()[0]
}

#[inline(always)]
fn node(content: Option<Value>) -> Outcome {
    done(Library::json_node(content.into()))
}

fn kind(content: &Value) -> &'static str {
    match content.tag() {
        Tag::Bool => "bool",
        Tag::Int => "int",
        Tag::Float => "real",
        Tag::ShortString | Tag::String => "string",
        Tag::Array => "array",
        Tag::Map => "object",
        _ => "null",
    }
}

/// Which numbers are given as Strings, spelled as they were written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NumbersAsText {
    None,
    /// Those beyond the range of their type.
    Big,
    All,
}

/// Parses the first argument with the options in the second.
fn parse_arguments(call: &mut Call<'_>) -> Outcome<Result<Value, String>> {
    let (source, mut as_text) = (call.string(0)?, NumbersAsText::None);
    if call.args.len() > 1 {
        for (option, choice) in call.typed(1, "a Map", Value::as_map)?.sorted_entries()? {
            as_text = match (&*option.text(), choice.as_str().map(Str::text).as_deref()) {
                ("numbersAsText", Some("big")) => NumbersAsText::Big,
                ("numbersAsText", Some("all")) => NumbersAsText::All,
                _ => {
                    let known = r#"`numbersAsText: "big"` or `numbersAsText: "all"`"#;
                    let problem = format_args!("takes the option {known}, not `{option}: {choice:?}`");
                    return Err(call.fail(ErrorKind::ValueError, problem));
                }
            };
        }
    }
    parse(&source, as_text)
}

/// An Integer if it is written without a fraction or exponent, and otherwise a Float. `None` if that type
/// cannot hold it.
fn number(written: &str) -> Option<Value> {
    if let Ok(integer) = written.parse() {
        return Some(Value::int(integer));
    }
    if !written.contains(['.', 'e', 'E']) {
        return None;
    }
    let float: f64 = written.parse().ok()?;
    let mut digits = written.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    let has_vanished = float == 0.0 && digits.any(|digit| matches!(digit, b'1'..=b'9'));
    (float.is_finite() && !has_vanished).then(|| float.into())
}

/// Gives the value, or what is wrong with the text.
fn parse(source: &Str, as_text: NumbersAsText) -> Outcome<Result<Value, String>> {
    let source = source.text();
    // Unfinished arrays and maps, each with the key that it will be stored under.
    let mut open: Vec<(Value, Str)> = Vec::new();
    let (mut root, mut key) = (Value::NULL, Str::EMPTY);
    for event in SliceJsonParser::new(source.as_bytes()) {
        pool::check_memory()?;
        let value = match event {
            Err(error) => {
                let place = line_and_column(&source, error.location().start.offset as usize);
                return Ok(Err(format!("bad JSON on {place}: {}", error.message())));
            }
            Ok(JsonEvent::ObjectKey(text)) => {
                key = Str::new(&text)?;
                continue;
            }
            Ok(start @ (JsonEvent::StartArray | JsonEvent::StartObject)) => {
                let container =
                    if start == JsonEvent::StartArray { Array::new().into() } else { Map::new().into() };
                open.push((container, key.clone()));
                continue;
            }
            Ok(JsonEvent::EndArray | JsonEvent::EndObject) => {
                let container;
                (container, key) = open.pop().expect("the parser pairs brackets");
                container
            }
            Ok(JsonEvent::Null) => Value::NULL,
            Ok(JsonEvent::Boolean(truth)) => truth.into(),
            Ok(JsonEvent::String(text)) => Str::new(&text)?.into(),
            Ok(JsonEvent::Number(text)) => match (number(&text), as_text) {
                (_, NumbersAsText::All) | (None, NumbersAsText::Big) => Str::new(&text)?.into(),
                (Some(number), _) => number,
                (None, NumbersAsText::None) => {
                    let advice = r#"parse with `{ numbersAsText: "big" }` to get it as a String"#;
                    return Ok(Err(format!("the JSON number {text} is out of range: {advice}")));
                }
            },
        };
        match open.last().map(|(parent, _)| (parent.as_array(), parent.as_map())) {
            Some((Some(array), _)) => array.push(value)?,
            Some((_, Some(map))) => map.set(Key::string(&key), value)?,
            _ => root = value,
        }
    }
    Ok(Ok(root))
}

/// Says where a byte offset is in a text, as in `line 3, column 7`.
pub(super) fn line_and_column(text: &str, offset: usize) -> String {
    let before = text[..text.floor_char_boundary(offset)].trim_start_matches('\u{feff}');
    let (line, start_of_line) = (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default());
    format!("line {line}, column {}", start_of_line.chars().count() + 1)
}
