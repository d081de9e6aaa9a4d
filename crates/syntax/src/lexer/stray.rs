//! Characters outside the ASCII syntax: letters of other scripts, look-alikes and mistakes.

use super::{Lexer, range};
use crate::{SyntaxError, SyntaxKind};

impl Lexer<'_> {
    /// The kind and end of a token that starts with any character which the main `match` does not know.
    #[cold]
    pub(super) fn unusual(&mut self, start: usize) -> (SyntaxKind, usize) {
        let rest = &self.text[start..];
        let character = rest.chars().next().expect("the lexer stops at the end of the text");
        if character.is_alphabetic() {
            return self.word(start);
        }
        // Repeats of the same character are one token, and one message.
        let run_end = self.text.len() - rest.trim_start_matches(character).len();
        let name = describe_character(character);
        if character.is_whitespace() {
            let warning = SyntaxError::warning(range(start, run_end), format!("{name} in code"));
            self.out.warnings.push(warning.with_hint("it reads as a space; write an ordinary one"));
            return (SyntaxKind::Whitespace, run_end);
        }

        let first_end = start + character.len_utf8();
        let mut error = SyntaxError::new(range(start, first_end), format!("unexpected {name}"));
        error.hint = ascii_twin(character).map(|twin| format!("write `{twin}` instead"));
        self.out.errors.push(error);
        // Text between two wrong quotes is one mistake, not a row of names.
        let closers: &[char] = match character {
            '“' | '”' | '„' | '＂' => &['”', '“', '＂', '"', '\n'],
            '‘' | '’' | '＇' => &['’', '‘', '＇', '\'', '\n'],
            '`' => &['`', '\n'],
            _ => return (SyntaxKind::Stray, run_end),
        };
        match self.text[first_end..].match_indices(closers).next() {
            Some((len, closer)) if closer != "\n" => (SyntaxKind::Str, first_end + len + closer.len()),
            _ => (SyntaxKind::Stray, first_end),
        }
    }
}

/// Names a character so that it can be told from the one it resembles.
pub fn describe_character(character: char) -> String {
    let code = format!("U+{:04X}", u32::from(character));
    match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => format!("no-break space ({code})"),
        '\u{3000}' => format!("full-width space ({code})"),
        '\u{200b}'..='\u{200d}' | '\u{2060}' => format!("zero-width character ({code})"),
        '\u{feff}' => format!("byte order mark ({code})"),
        '“' | '”' | '„' | '‘' | '’' => format!("curly quote `{character}` ({code})"),
        '！'..='～' => format!("full-width `{character}` ({code})"),
        '`' => format!("backtick ({code})"),
        _ if character.is_whitespace() => format!("unusual space ({code})"),
        // Control and formatting characters would garble the terminal.
        _ if !character.is_ascii_graphic() && character.escape_debug().len() > 1 => {
            format!("character {code}")
        }
        _ => format!("character `{character}` ({code})"),
    }
}

/// The ASCII character that was probably meant.
fn ascii_twin(character: char) -> Option<char> {
    match character {
        '“' | '”' | '„' | '`' => Some('"'),
        '‘' | '’' => Some('\''),
        '‐'..='―' | '−' => Some('-'),
        '×' => Some('*'),
        '、' => Some(','),
        '。' => Some('.'),
        '！'..='～' => char::from_u32(u32::from(character) - u32::from('！') + u32::from('!')),
        _ => None,
    }
}
