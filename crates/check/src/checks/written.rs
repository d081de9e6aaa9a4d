//! What the syntax alone shows: types that do not exist, and escapes that this language does not have.

use hako_base::Text;
use hako_hir::{Diagnostic, Suggestion, TypeRef, WarningKind, functions, lookup, parse};
use hako_queries::Db;
use hako_syntax::{Element, SyntaxKind, TextRange, TextSize, Token, ast};
use rustc_hash::FxHashSet;

use super::warning;
use crate::annotations::{Annotation, builtin_type_names, type_arguments};
use crate::view::View;

pub(super) struct Written {
    pub(super) warnings: Vec<Diagnostic>,
    /// Whether any `local` has an annotation.
    pub(super) has_annotated_variables: bool,
}

pub(super) fn check(db: &dyn Db, view: &View<'_>) -> Written {
    let file = view.own.module.file(db);
    let mut found = Written { warnings: Vec::new(), has_annotated_variables: false };
    let (mut annotations, mut type_parameters) = (Vec::new(), FxHashSet::default());
    // In a regular expression these escapes work.
    let text = file.contents(db).shown();
    let may_have_escapes = text.contains('\\') && !text.contains("RegexBox");

    let summaries = functions(db, view.own.module).iter().zip(&view.own.declarations.summaries);
    let plain_functions: FxHashSet<TextSize> = summaries
        .filter(|(_, summary)| !summary.has_types_or_escapes)
        .map(|(function, _)| function.definition(db))
        .filter(|definition| SyntaxKind::from(definition.green(db).kind()) == SyntaxKind::Function)
        .map(|definition| definition.offset(db))
        .collect();

    let mut pending = vec![parse(db, file).root()];
    while let Some(parent) = pending.pop() {
        for child in parent.children() {
            match (child, child.kind()) {
                (Element::Token(string), SyntaxKind::Str) if may_have_escapes => {
                    found.warnings.extend(escapes(string))
                }
                (Element::Token(_), _) | (_, SyntaxKind::Error | SyntaxKind::Contract) => {}
                (_, SyntaxKind::Function) if plain_functions.contains(&child.range().start()) => {}
                // Those of a declaration are its parameters.
                (_, SyntaxKind::TypeArgs) if parent.kind() != SyntaxKind::Type => {
                    type_parameters.extend(type_arguments(parent).flat_map(ast::Type::path).map(Token::text))
                }
                (Element::Node(_), SyntaxKind::Type) if parent.kind() == SyntaxKind::NewExpr => {}
                (Element::Node(node), kind) => {
                    if let Some(written) = ast::Type::cast(node) {
                        annotations.push((written, parent.kind()));
                    }
                    found.has_annotated_variables |=
                        (parent.kind(), kind) == (SyntaxKind::LocalStmt, SyntaxKind::Type);
                    pending.push(node);
                }
            }
        }
    }

    let may_lack_types = view.own.declarations.has_missing_imports || parse(db, file).has_errors();
    for (written, parent) in annotations {
        view.names_type(db, written.path().map(|name| name.text().into()).collect());
        // Name resolution checks a box's parents, and an interface need not be declared.
        let is_in_heading = matches!(parent, SyntaxKind::FromClause | SyntaxKind::ImplementsClause);
        if !is_in_heading && !may_lack_types {
            found.warnings.extend(unknown_type(db, view, written, &type_parameters));
        }
    }
    found
}

fn unknown_type(
    db: &dyn Db,
    view: &View<'_>,
    written: ast::Type<'_>,
    parameters: &FxHashSet<&str>,
) -> Option<Diagnostic> {
    let (module, name) = (view.own.module, written.path().next_back()?);
    // A function cannot declare its type parameters, so one capital letter is taken to be one.
    let is_parameter = parameters.contains(name.text()) || name.text().len() == 1;
    if is_parameter || Annotation::named(db, module, &TypeRef::of(written).path).is_some() {
        return None;
    }
    // The name may be one that another file's error hides.
    if view.word(&Text::from(name.text())).may_be_stored() {
        return None;
    }
    let suggestion = view.suggest(
        name.text(),
        builtin_type_names().chain(parameters.iter().copied()).chain(lookup::declared_names(db, module)),
    );
    let message = format!("there is no type `{}`", name.text());
    Some(warning(WarningKind::UnknownType, name.range(), message).suggest(suggestion))
}

/// `\u{1F600}`, `\x1b` and `\033`, which keep their backslash.
fn escapes(string: Token<'_>) -> Vec<Diagnostic> {
    let (text, mut found) = (string.text(), Vec::new());
    let mut rest = if text.starts_with('r') { "" } else { text };
    while let Some(backslash) = rest.find('\\') {
        let escape = &rest[backslash..];
        if let Some((length, character)) = foreign_escape(escape) {
            let start = string.range().start() + TextSize::of(text) - TextSize::of(escape);
            let range = TextRange::at(start, TextSize::new(length as u32));
            let units = character
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect::<String>();
            let message = format!("`{}` is not an escape, and stays as it is written", &escape[..length]);
            let suggestion = Suggestion::replacing(format!("write `{units}`"), units);
            found.push(warning(WarningKind::UnknownEscape, range, message).suggest(Some(suggestion)));
        }
        // The character after a backslash never begins another escape.
        rest = &escape[escape.ceil_char_boundary(2)..];
    }
    found
}

/// The length of the escape that `text` starts with, and what it means in other languages.
fn foreign_escape(text: &str) -> Option<(usize, char)> {
    let (digits, length) = match text.as_bytes() {
        [_, b'0', b'3', b'3', ..] => ("1b", 4),
        [_, b'x', ..] => (text.get(2..4)?, 4),
        [_, b'u', b'{', rest @ ..] => {
            let count = rest.iter().take(7).position(|&byte| byte == b'}')?;
            (&text[3..3 + count], count + 4)
        }
        _ => return None,
    };
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    Some((length, char::from_u32(code)?))
}
