//! Changing the case of text.
//!
//! For each character outside ASCII, the standard library searches a table. Its answers are remembered here for
//! the first code points, which hold the Latin, Greek, Cyrillic and Armenian alphabets.

use std::sync::atomic::{AtomicU16, Ordering};

const REMEMBERED: usize = 0x800;

/// For each code point, the one that it becomes. 0 if that is not known yet, or if it becomes several.
type Answers = [AtomicU16; REMEMBERED];

static UPPER: Answers = [const { AtomicU16::new(0) }; REMEMBERED];
static LOWER: Answers = [const { AtomicU16::new(0) }; REMEMBERED];

pub(super) fn upper(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_uppercase() } else { changed(text, &UPPER, char::to_uppercase) }
}

pub(super) fn lower(text: &str) -> String {
    // What a capital sigma becomes depends on its place in the word.
    if text.is_ascii() || text.contains('Σ') {
        text.to_lowercase()
    } else {
        changed(text, &LOWER, char::to_lowercase)
    }
}

fn changed<I: ExactSizeIterator<Item = char>>(
    text: &str,
    answers: &Answers,
    change: fn(char) -> I,
) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        let answer = answers.get(character as usize);
        let known = answer.map(|answer| answer.load(Ordering::Relaxed)).filter(|&code| code != 0);
        if let Some(known) = known.and_then(|code| char::from_u32(code.into())) {
            result.push(known);
            continue;
        }
        let replacements = change(character);
        let answer = answer.filter(|_| replacements.len() == 1);
        for replacement in replacements {
            result.push(replacement);
            if let (Some(answer), Ok(code)) = (answer, u16::try_from(replacement)) {
                answer.store(code, Ordering::Relaxed);
            }
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remembered_answers_are_the_librarys() {
        let characters = String::from_iter(('\0'..'\u{2200}').filter(|&character| character != 'Σ'));
        for text in [&characters, &characters, "ΟΔΟΣ ΣΤΟ ΦΩΣ", "Straße İ", "Plain"] {
            assert_eq!((upper(text), lower(text)), (text.to_uppercase(), text.to_lowercase()));
        }
    }
}
