//! The pieces that every dump and message is printed with.

use std::fmt::{Display, Write};

use serde_json::Value as Json;

use crate::{IdVec, Literal, Site, Text, TextId};

/// Appends a line to a `String`, which cannot fail.
#[macro_export]
macro_rules! push_line {
    ($out:expr, $($format:tt)*) => {{
        use ::std::fmt::Write as _;
        let _ = writeln!($out, $($format)*);
    }};
}

/// A line of a dump, with the expression that it came from.
pub struct Line {
    pub text: String,
    pub site: Option<Site>,
}

impl Line {
    pub fn at(text: String, site: Site) -> Line {
        Line { text, site: site.visible() }
    }

    pub fn indented(self, levels: usize) -> Line {
        Line { text: "  ".repeat(levels) + &self.text, ..self }
    }
}

impl From<String> for Line {
    fn from(text: String) -> Line {
        Line { text, site: None }
    }
}

pub fn comma_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut list = String::new();
    for (index, item) in items.into_iter().enumerate() {
        let separator = if index > 0 { ", " } else { "" };
        let _ = write!(list, "{separator}{item}");
    }
    list
}

pub fn strings<T: Display>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// A literal as dumps show it. A string is quoted and escaped as in JSON.
pub fn literal(literal: Literal, texts: &IdVec<TextId, Text>) -> String {
    match literal {
        Literal::Null => "null".to_owned(),
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(bits) => format!("{:?}", f64::from_bits(bits)),
        Literal::String(text) => Json::from(texts[text].as_str()).to_string(),
    }
}
