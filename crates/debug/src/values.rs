//! The text and the parts of a value. Looking at a value must not change the run, so no `toString` or computed
//! property is called.

use std::ops::Range;

use hako_runtime::{Contents, Runtime, Str, Value};

/// How much of a String is shown, in characters: by itself, and inside another value.
const MOST_CHARACTERS: usize = 10_000;
const MOST_INNER_CHARACTERS: usize = 40;
/// How many parts of a value its text shows.
const MOST_PARTS: usize = 10;
/// Listing any of a map's entries sorts them all, which is not worth doing for the text of a larger one.
const MOST_PREVIEWED_ENTRIES: usize = 10_000;

/// The number of elements or entries of an array or map, which an editor may ask for a page at a time.
pub(crate) fn indexed_count(value: &Value) -> Option<usize> {
    value.as_array().map(|array| array.len()).or_else(|| Some(value.as_map()?.len()))
}

/// The elements, entries, fields or payloads whose positions are in `range`, each with its name.
pub fn parts(runtime: &Runtime, value: &Value, range: Range<usize>) -> Vec<(String, Value)> {
    let contents = match value.as_weak().map(|weak| weak.upgrade()) {
        Some(target) if !target.is_null() => Some(Contents::Named(vec![("target".into(), target)])),
        // If memory runs out here, the program will say so when it goes on.
        _ => runtime.contents(value).unwrap_or_default(),
    };
    match contents {
        None => Vec::new(),
        Some(Contents::Listed(values)) => {
            let indices = range.start..range.end.min(values.len());
            indices.map(|index| (format!("[{index}]"), values.get(index as i64))).collect()
        }
        Some(Contents::Named(entries)) => {
            let is_map = value.as_map().is_some();
            let shown = |name: Str| if is_map { quoted(&name, MOST_CHARACTERS) } else { name.to_string() };
            let wanted = entries.into_iter().take(range.end).skip(range.start);
            wanted.map(|(name, part)| (shown(name), part)).collect()
        }
    }
}

/// One line that shows the value and its first few parts.
pub fn preview(runtime: &mut Runtime, value: &Value) -> String {
    if let Some(text) = value.as_str() {
        return quoted(text, MOST_CHARACTERS);
    }
    let Some((open, close)) = brackets(runtime, value) else { return plain_text(runtime, value) };
    if let Some(map) = value.as_map().filter(|map| map.len() > MOST_PREVIEWED_ENTRIES) {
        return format!("{open}{} entries{close}", map.len());
    }
    let mut shown = Vec::new();
    for (index, (name, part)) in parts(runtime, value, 0..MOST_PARTS + 1).into_iter().enumerate() {
        shown.push(match index {
            MOST_PARTS => "…".to_owned(),
            // A position goes without saying.
            _ if name.starts_with('[') => brief(runtime, &part),
            _ => format!("{name}: {}", brief(runtime, &part)),
        });
    }
    format!("{open}{}{close}", shown.join(", "))
}

/// The text of a value inside another, without its own parts.
fn brief(runtime: &mut Runtime, value: &Value) -> String {
    match (value.as_str(), brackets(runtime, value)) {
        (Some(text), _) => quoted(text, MOST_INNER_CHARACTERS),
        (_, Some((open, close))) if indexed_count(value) == Some(0) => format!("{open}{close}"),
        (_, Some((open, close))) => format!("{open}…{close}"),
        (_, None) => plain_text(runtime, value),
    }
}

/// What stands before and after the parts, for a kind of value whose text shows them.
fn brackets(runtime: &Runtime, value: &Value) -> Option<(String, &'static str)> {
    Some(if value.as_array().is_some() {
        ("[".to_owned(), "]")
    } else if value.as_map().is_some() {
        ("{".to_owned(), "}")
    } else if let Some(instance) = value.as_instance() {
        let state = if instance.is_dead() { "finalised " } else { "" };
        (format!("{state}{} {{", runtime.type_name(value)), "}")
    } else if let Some(variant) = value.as_enum().filter(|variant| !variant.payload().is_empty()) {
        let spec = runtime.variant(variant.variant());
        let (enumeration, name) = (runtime.symbol_text(spec.enum_name), runtime.symbol_text(spec.name));
        // A record's variant has no name.
        let name = if name.is_empty() { enumeration.to_string() } else { format!("{enumeration}::{name}") };
        if spec.fields.is_empty() { (name + "(", ")") } else { (name + " {", "}") }
    } else if let Some(result) = value.as_result() {
        (if result.is_ok() { "Ok(" } else { "Err(" }.to_owned(), ")")
    } else {
        value.as_future()?;
        ("Future(".to_owned(), ")")
    })
}

/// For a value whose text shows no other value.
fn plain_text(runtime: &mut Runtime, value: &Value) -> String {
    match runtime.text(value) {
        Ok(text) => text.to_string(),
        Err(_) => format!("<{}>", runtime.take_stop().0),
    }
}

fn quoted(string: &Str, most_characters: usize) -> String {
    let text = string.text();
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{string:?}"),
    }
}
