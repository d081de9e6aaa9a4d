//! Reading and writing TOML.

use std::cell::{Cell, RefCell};

use hako_builtins::{Owner, TomlId};

use super::Code::{self, Plain};
use super::call::{Call, done, done_text};
use super::date::iso_text;
use super::json::line_and_column;
use super::json_writer;
use crate::heap::{self, pool};
use crate::objects::{Library, State};
use crate::ops::Contents;
use crate::{Array, ErrorKind, Failure, Key, Map, Outcome, Runtime, Str, Tag, Value};

/// The reader takes no deeper nesting, so the writer makes none.
const DEEPEST: usize = 78;
/// What the reader takes for a text of nothing but short values.
const READING_BYTES_PER_BYTE: usize = 100;

pub(super) const fn code(id: TomlId) -> Code {
    match id {
        TomlId::Parse => Plain(|call| match parse(&call.string(0)?.text())? {
            Ok(document) => from_toml(call.runtime, &document),
            Err(problem) => Err(call.runtime.raise(ErrorKind::ValueError, problem)),
        }),
        TomlId::Stringify => Plain(stringify),
        TomlId::NewDocument => Plain(|_| {
            let empty = Ok(toml::Table::new().into());
            done(Library::new(Owner::Toml, State::Toml(RefCell::new(empty), Cell::new(0))))
        }),
        TomlId::DocumentParse => Plain(replace_document),
        TomlId::DocumentError => {
            Plain(|call| done_text(document(call).borrow().as_ref().err().map_or("", String::as_str)))
        }
        TomlId::DocumentGet => Plain(get),
        TomlId::DocumentToJson => Plain(|call| {
            let value = match &*document(call).borrow() {
                Ok(document) => from_toml(call.runtime, document)?,
                Err(_) => Map::new().into(),
            };
            json_writer::stringify(call.runtime, &value, 0)
        }),
    }
}

fn document<'a>(call: &Call<'a>) -> &'a RefCell<Result<toml::Value, String>> {
    let State::Toml(document, _) = call.state() else { unreachable!() };
    document
}

fn replace_document(call: &mut Call<'_>) -> Outcome {
    let (text, State::Toml(document, text_length)) = (call.string(0)?, call.state()) else { unreachable!() };
    *document.borrow_mut() = parse(&text.text())?;
    text_length.set(text.byte_len());
    call.this_as(Value::as_library).reweigh()?;
    done(document.borrow().is_ok())
}

fn get(call: &mut Call<'_>) -> Outcome {
    let (path, document) = (call.string(0)?, document(call).borrow());
    let found = document
        .as_ref()
        .ok()
        .and_then(|root| path.text().split_terminator('.').try_fold(root, |table, key| table.get(key)));
    done_text(&found.map(toml::Value::to_string).unwrap_or_default())
}

/// Gives the table, or what is wrong with the text.
fn parse(text: &str) -> Outcome<Result<toml::Value, String>> {
    heap::require_room(text.len() * READING_BYTES_PER_BYTE)?;
    // The reader would keep each CR in a string of several lines, so its value would depend on the editor.
    let text = &text.replace("\r\n", "\n");
    Ok(text.parse().map(toml::Value::Table).map_err(|error: toml::de::Error| match error.span() {
        Some(span) => format!("bad TOML on {}: {}", line_and_column(text, span.start), error.message()),
        None => format!("bad TOML: {}", error.message()),
    }))
}

fn from_toml(runtime: &mut Runtime, value: &toml::Value) -> Outcome {
    runtime.check_stack()?;
    pool::check_memory()?;
    match value {
        toml::Value::String(text) => done_text(text),
        toml::Value::Integer(number) => done(*number),
        toml::Value::Float(number) => done(*number),
        toml::Value::Boolean(truth) => done(*truth),
        toml::Value::Datetime(date) => done_text(&date.to_string()),
        toml::Value::Array(elements) => {
            let array = Array::new();
            elements.iter().try_for_each(|element| array.push(from_toml(runtime, element)?))?;
            done(array)
        }
        toml::Value::Table(table) => {
            let map = Map::with_room(table.len());
            for (key, value) in table {
                map.set(Key::string(&Str::new(key)?), from_toml(runtime, value)?)?;
            }
            done(map)
        }
    }
}

fn stringify(call: &mut Call<'_>) -> Outcome {
    let root = &call.args[0];
    match to_toml(call.runtime, root, "", 0, &mut 0)? {
        toml::Value::Table(table) => done_text(&table.to_string()),
        _ => {
            let found = call.runtime.describe_type(root);
            Err(call.fail(ErrorKind::TypeError, format_args!("needs a map, instance or record, not {found}")))
        }
    }
}

/// `key` is the nearest one above the value, for a message. `taken` counts the bytes of the tree so far, in which
/// a value stands as often as it is referred to.
fn to_toml(
    runtime: &mut Runtime,
    value: &Value,
    key: &str,
    depth: usize,
    taken: &mut usize,
) -> Outcome<toml::Value> {
    runtime.poll()?;
    *taken += size_of::<toml::Value>() + key.len() + value.as_str().map_or(0, |text| text.byte_len());
    heap::require_room(*taken)?;
    if depth > DEEPEST {
        let problem = format!("a value that contains itself or is nested more than {DEEPEST} deep");
        return Err(refuse(runtime, ErrorKind::ValueError, &problem, key));
    }
    if let Some(scalar) = scalar_to_toml(value) {
        return Ok(scalar);
    }
    match (value.tag(), runtime.contents(value)?) {
        (Tag::Array, Some(Contents::Listed(elements))) => {
            let elements = elements.iter().map(|element| to_toml(runtime, &element, key, depth + 1, taken));
            elements.collect::<Outcome<_>>().map(toml::Value::Array)
        }
        (_, Some(Contents::Named(entries))) => {
            let entries = entries.iter().map(|(key, value)| {
                Ok((key.to_string(), to_toml(runtime, value, &key.text(), depth + 1, taken)?))
            });
            entries.collect::<Outcome<_>>().map(toml::Value::Table)
        }
        _ => {
            let found = format!("a value of type {}", runtime.describe_type(value));
            Err(refuse(runtime, ErrorKind::TypeError, &found, key))
        }
    }
}

fn scalar_to_toml(value: &Value) -> Option<toml::Value> {
    match value.tag() {
        Tag::Bool => value.as_bool().map(Into::into),
        Tag::Int => value.as_int().map(Into::into),
        Tag::Float => value.as_float().map(Into::into),
        Tag::ShortString | Tag::String => value.as_str().map(|text| text.to_string().into()),
        _ => iso_text(value.as_date()?).parse().ok().map(toml::Value::Datetime),
    }
}

#[cold]
fn refuse(runtime: &mut Runtime, kind: ErrorKind, what: &str, key: &str) -> Failure {
    let place = if key.is_empty() { String::new() } else { format!(", as under the key {key:?}") };
    runtime.raise(kind, format_args!("TOML cannot hold {what}{place}"))
}
