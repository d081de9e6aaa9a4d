//! The text form of the facts about loops, made from their JSON so that the two cannot differ.

use hako_mir::print::comma_list;
use hako_mir::push_line;
use serde_json::Value as Json;

/// Each object's first value heads it, and each other field that is not empty gets a line.
pub(super) fn outline_text(objects: &Json) -> String {
    let mut out = String::new();
    for object in objects.as_array().into_iter().flatten().filter_map(Json::as_object) {
        let mut fields = object.iter();
        push_line!(out, "{}", fields.next().map(|(_, head)| inline(head)).unwrap_or_default());
        for (key, value) in fields {
            match value {
                Json::Array(items) if items.first().is_some_and(Json::is_object) => {
                    push_line!(out, "  {key}:");
                    items.iter().for_each(|item| push_line!(out, "    {}", row(item)));
                }
                Json::Array(items) if items.is_empty() => {}
                Json::Null => {}
                _ => push_line!(out, "  {key}: {}", inline(value)),
            }
        }
    }
    out
}

/// `first: key value, key value`
fn row(object: &Json) -> String {
    let mut fields = object.as_object().into_iter().flatten();
    let head = fields.next().map(|(_, head)| inline(head)).unwrap_or_default();
    format!("{head}: {}", pairs(fields))
}

fn pairs<'a>(fields: impl Iterator<Item = (&'a String, &'a Json)>) -> String {
    comma_list(
        fields.filter(|(_, value)| !value.is_null()).map(|(key, value)| format!("{key} {}", inline(value))),
    )
}

fn inline(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Array(items) => comma_list(items.iter().map(inline)),
        Json::Object(fields) => pairs(fields.iter()),
        _ => value.to_string(),
    }
}
