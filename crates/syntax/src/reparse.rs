//! Parses a file again after an edit.
//!
//! Most edits lie in the body of one function, and then only that function is parsed. What a function means depends
//! on nothing around it but whether it stands in a box. That is not so for recovery, so this takes a file that had no
//! errors and a function that has none.

use rowan::{GreenNode, TextRange, TextSize};

use crate::parser::lone_carriage_returns;
use crate::{MAX_SOURCE_LEN, Node, Parse, SyntaxKind, parse};

impl Parse {
    /// Equal to [`parse`] of `text`, and shares what has not changed with this tree, which is that of `own_text`.
    pub fn edited(&self, own_text: &str, text: &str) -> Parse {
        self.with_one_function_parsed(own_text, text).unwrap_or_else(|| parse(text).sharing_with(&self.green))
    }

    fn with_one_function_parsed(&self, own_text: &str, text: &str) -> Option<Parse> {
        if !self.errors.is_empty() || text.len() > MAX_SOURCE_LEN || lone_carriage_returns(text).is_some() {
            return None;
        }
        let replaced = replaced_range(own_text.as_bytes(), text.as_bytes());
        let (item_index, item) = child_around(self.root(), replaced)?;
        let member = if item.kind() == SyntaxKind::BoxDecl { child_around(item, replaced) } else { None };
        let function = member.map_or(item, |(_, member)| member);
        let (_, body) = child_around(function, replaced)?;
        let (start, end) = (function.range().start(), function.range().end());
        if (function.kind(), body.kind()) != (SyntaxKind::Function, SyntaxKind::Block)
            || self.usings.last().is_some_and(|using| using.range.end() > start)
            || (self.has_weak && own_text[function.range()].contains("weak"))
        {
            return None;
        }

        let bytes_after = own_text.len() - usize::from(end);
        let (parsed, has_weak) =
            parse_function(&text[start.into()..text.len() - bytes_after], member.is_some())?;
        let new_item = match member {
            Some((index, _)) => item.to_green().replace_child(index, parsed.into()),
            None => parsed,
        };
        let green = self.green.replace_child(item_index, new_item.into());
        Some(Parse { green, has_weak: self.has_weak || has_weak, ..self.clone() })
    }
}

/// The part of `old` that is left without the bytes with which `new` starts and ends too.
fn replaced_range(old: &[u8], new: &[u8]) -> TextRange {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let from_back = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = old.len() - from_back.take_while(|(old, new)| old == new).count();
    TextRange::new((start as u32).into(), (end as u32).into())
}

/// The child that has a byte on each side of the range, with its position among the children.
fn child_around(parent: Node<'_>, range: TextRange) -> Option<(usize, Node<'_>)> {
    let mut nodes =
        parent.children().enumerate().filter_map(|(index, child)| Some((index, child.into_node()?)));
    nodes.find(|(_, node)| node.range().start() < range.start() && range.end() < node.range().end())
}

/// The tree of a text that is one flawless function, and whether it has a `weak`.
fn parse_function(text: &str, is_method: bool) -> Option<(GreenNode, bool)> {
    let (before, after) = if is_method { ("box B {\n", "\n}") } else { ("", "\n") };
    let parsed = parse(&[before, text, after].concat());
    if !parsed.errors.is_empty() || !parsed.usings.is_empty() {
        return None;
    }
    let whole = TextRange::at(TextSize::of(before), TextSize::of(text));
    let parent = if is_method { child_around(parsed.root(), whole)?.1 } else { parsed.root() };
    let function = parent.children().find(|child| child.range() == whole)?.into_node()?;
    (function.kind() == SyntaxKind::Function).then(|| (function.to_green(), parsed.has_weak))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_flawless_edit_in_a_body_is_parsed_apart() {
        let old = "using a\nfunction f(x) { return 1 }\nstatic box B {\n  m() { return 2 }\n}\nprint(3)\n";
        let is_parsed_apart =
            |from, to| parse(old).with_one_function_parsed(old, &old.replace(from, to)).is_some();
        for (from, to) in [("1", "11"), ("return 2", ""), ("2", "weak me // é\n")] {
            assert!(is_parsed_apart(from, to), "{to}");
        }
        for (from, to) in [("(x)", "(y)"), ("3", "4"), ("1", "("), ("2", "2 }\n  n() {"), ("2", "2 //")] {
            assert!(!is_parsed_apart(from, to), "{to}");
        }
    }
}
