//! Text that shows a programmer what a value is.
//!
//! A value's ordinary text is for a program's users: `"1"`, `1` and `1.0` look alike there, and a map or an
//! instance shows nothing of what it holds. This text is close to the source that would make the value.

use super::Contents;
use crate::builtins::iso_text;
use crate::{Outcome, Runtime, Str, Tag, Value};

/// How many levels of objects are shown unless the program asks for another number.
pub(crate) const USUAL_DEPTH: usize = 32;

/// A value in an error message is cut to this many characters.
const LONGEST_IN_MESSAGE: usize = 500;

impl Runtime {
    /// The result of `inspect(value)`.
    pub fn inspect(&mut self, value: &Value) -> Outcome<Str> {
        self.inspect_to_depth(value, USUAL_DEPTH)
    }

    pub(crate) fn inspect_to_depth(&mut self, value: &Value, depth: usize) -> Outcome<Str> {
        Inspector::new(self, depth, usize::MAX).finish(value)
    }

    /// For an error message, which should stay readable however large the value is.
    pub(crate) fn inspect_briefly(&mut self, value: &Value) -> Outcome<Str> {
        let text = Inspector::new(self, USUAL_DEPTH, LONGEST_IN_MESSAGE).finish(value)?;
        let mut brief = text.substring(0, LONGEST_IN_MESSAGE as i64)?;
        brief.push_str(if text.len() > LONGEST_IN_MESSAGE { "..." } else { "" })?;
        Ok(brief)
    }
}

/// Whether a key can be written without quotes, as in `{ name: 1 }` and `map.name`.
pub(super) fn is_plain_name(text: &str) -> bool {
    text.starts_with(|ch: char| !ch.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

struct Inspector<'r> {
    runtime: &'r mut Runtime,
    out: Str,
    /// The addresses of the objects whose contents are being written, outermost first.
    open: Vec<u64>,
    depth: usize,
    /// No further element is begun once the text has more characters than this.
    enough: usize,
}

impl Inspector<'_> {
    fn new(runtime: &mut Runtime, depth: usize, enough: usize) -> Inspector<'_> {
        Inspector { runtime, out: Str::EMPTY, open: Vec::new(), depth, enough }
    }

    fn finish(mut self, value: &Value) -> Outcome<Str> {
        self.value(value).map(|()| self.out)
    }

    fn value(&mut self, value: &Value) -> Outcome<()> {
        if let Some(string) = value.as_str() {
            self.string(string)
        } else if let Some(number) = value.as_float() {
            self.out.push_fmt(format_args!("{number:?}"))
        } else if !value.is_counted() {
            self.runtime.write_text(&mut self.out, value)
        } else if self.open.contains(&value.payload()) {
            self.out.push_str("<cycle>")
        } else if let Some(contents) = self.runtime.contents(value)? {
            self.container(value, &contents)
        } else {
            self.opaque(value)
        }
    }

    fn string(&mut self, string: &Str) -> Outcome<()> {
        let text = string.text();
        self.out.push_str("\"")?;
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\') {
            self.out.push_str(&text)?;
        } else {
            text.chars().take(self.enough).try_for_each(|ch| self.character(ch))?;
        }
        self.out.push_str("\"")
    }

    fn character(&mut self, ch: char) -> Outcome<()> {
        // These would make two different strings look alike.
        let is_invisible = ch.is_control()
            || ch.is_whitespace() && ch != ' '
            || matches!(ch, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
            || matches!(ch, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match ch {
            '"' | '\\' | '\n' | '\r' | '\t' => self.out.push_fmt(format_args!("{}", ch.escape_default())),
            _ if is_invisible => self.out.push_fmt(format_args!("\\u{:04x}", u32::from(ch))),
            _ => self.out.append(&Str::from_char(ch)),
        }
    }

    /// What stands before the contents: the name of a box or a variant, and nothing for an array or map.
    fn label(&mut self, value: &Value) -> Outcome<()> {
        if let Some(result) = value.as_result() {
            self.out.push_str(if result.is_ok() { "Ok" } else { "Err" })
        } else if let Some(value) = value.as_enum() {
            self.runtime.write_variant_name(&mut self.out, value)
        } else if matches!(value.tag(), Tag::Array | Tag::Map) {
            Ok(())
        } else {
            self.out.append(&self.runtime.type_name(value))
        }
    }

    fn container(&mut self, value: &Value, contents: &Contents) -> Outcome<()> {
        self.runtime.check_stack()?;
        self.runtime.poll()?;
        self.label(value)?;
        let (open, close, empty) = match (value.tag(), contents) {
            (Tag::Array, _) => ("[", "]", "[]"),
            (Tag::Map, _) => ("{ ", " }", "{}"),
            (_, Contents::Named(_)) => (" { ", " }", " {}"),
            (_, Contents::Listed(_)) => ("(", ")", ""),
        };
        if contents.len() == 0 {
            return self.out.push_str(empty);
        }
        self.out.push_str(open)?;
        if self.open.len() >= self.depth {
            self.out.push_str("...")?;
        } else {
            self.open.push(value.payload());
            self.items(contents)?;
            self.open.pop();
        }
        self.out.push_str(close)
    }

    fn items(&mut self, contents: &Contents) -> Outcome<()> {
        for index in 0..contents.len() {
            if self.out.len() > self.enough {
                break;
            }
            if index > 0 {
                self.out.push_str(", ")?;
            }
            if let Some(name) = contents.name(index) {
                if is_plain_name(&name.text()) {
                    self.out.append(name)?
                } else {
                    self.string(name)?
                }
                self.out.push_str(": ")?;
            }
            self.value(&contents.value(index))?;
        }
        Ok(())
    }

    fn opaque(&mut self, value: &Value) -> Outcome<()> {
        if let Some(date) = value.as_date() {
            self.out.push_fmt(format_args!("DateTimeBox({})", iso_text(date)))
        } else if let Some(error) = value.as_error() {
            self.out.push_fmt(format_args!("{}(", error.kind().name()))?;
            self.string(error.message())?;
            self.out.push_str(")")
        } else if value.as_instance().is_some() {
            self.out.push_fmt(format_args!("{}(finalised)", self.runtime.type_name(value)))
        } else {
            self.runtime.write_text(&mut self.out, value)
        }
    }
}
