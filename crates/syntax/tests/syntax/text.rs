//! Files as people save them, the values of literals, and positions.

use hako_syntax::{LineCol, LineIndex, TextSize, Utf16Position, literal, parse};

use crate::outline::outline;

#[test]
fn encodings_and_line_endings_change_nothing() {
    let plain = "if a {\n  return // why\n  \"x\ny\"\n}\n";
    let saved = format!(
        "\u{feff}#!/usr/bin/env hako\r\n{}",
        plain.trim_end().replace('\n', "\r\n").replace("  ", "\t")
    );
    let parsed = parse(&saved);
    assert_eq!(parsed.errors(), []);
    assert_eq!(parsed.root().text(), saved);
    assert_eq!(outline(parsed.file()), outline(parse(plain).file()));
}

#[test]
fn lines_that_end_in_cr_alone_are_refused() {
    let parsed = parse("// why\rprint(1)\r");
    assert!(matches!(parsed.errors(), [only] if only.message == "this file's lines end in CR alone"));
}

#[test]
fn strings_decode() {
    for (token, value) in [
        (r#""\n\t\r\b\f\\\"\'\/""#, "\n\t\r\u{8}\u{c}\\\"'/"),
        (r"'\u00e9\ud83d\ude00\u0041\u0042'", "é😀AB"),
        (r"'\d \u12 \u+123 \ud83d \ude00\ud83d\u0041 \é'", r"\d \u12 \u+123 \ud83d \ude00\ud83dA \é"),
        ("'a\r\nb\rc\\\r\n'", "a\nb\rc\\\n"),
        ("r\"\\n\r\n\"", "\\n\n"),
        (r###"r##"#"#"##"###, "#\"#"),
        ("''", ""),
    ] {
        assert_eq!(literal::string(token), value, "{token}");
    }
}

#[test]
fn integers_decode_up_to_the_limits() {
    assert_eq!(literal::integer("0000000000000000000000007", false), Some(7));
    assert_eq!(literal::integer("0x7fffFFFFffffFFFF", false), Some(i64::MAX));
    assert_eq!(literal::integer("0x8000000000000000", false), None);
    assert_eq!(literal::integer("9223372036854775808", true), Some(i64::MIN));
    assert_eq!(literal::integer("9223372036854775809", true), None);
}

#[test]
fn positions_count_code_points() {
    let text = "\u{feff}aé\r\n日本😀x\n\nz";
    let lines = LineIndex::new(text);
    let mut expected = LineCol { line: 1, col: 1 };
    assert_eq!(lines.line_col(0.into()), expected);
    for (offset, character) in text.char_indices().skip(1).chain([(text.len(), '\n')]) {
        let offset = TextSize::new(offset as u32);
        assert_eq!(lines.line_col(offset), expected);
        expected.col += 1;
        if character == '\n' {
            assert_eq!(lines.line_range(expected.line).map(|line| line.end()), Some(offset));
            expected = LineCol { line: expected.line + 1, col: 1 };
        }
    }
    assert_eq!(lines.line_range(expected.line), None);
}

#[test]
fn an_editors_positions_count_utf16_code_units() {
    let text = "a😀é\r\n\r\n箱x\ry\n😀😀";
    let lines = LineIndex::for_editor(text, false);
    let mut expected = Utf16Position { line: 0, column: 0 };
    for (offset, character) in text.char_indices() {
        if character == '\n' && text[..offset].ends_with('\r') {
            continue;
        }
        let offset = TextSize::new(offset as u32);
        assert_eq!((lines.utf16_position(offset), lines.offset(expected)), (expected, offset));
        expected = match character {
            '\r' | '\n' => Utf16Position { line: expected.line + 1, column: 0 },
            _ => Utf16Position { column: expected.column + character.len_utf16() as u32, ..expected },
        };
    }
    assert_eq!(expected, Utf16Position { line: 4, column: 4 });
}

#[test]
fn a_position_that_does_not_exist_is_moved_to_one_that_does() {
    let lines = LineIndex::for_editor("a😀\r\nb", false);
    let positions = [(0, 2), (0, u32::MAX), (7, 0)].map(|(line, column)| Utf16Position { line, column });
    assert_eq!(positions.map(|position| u32::from(lines.offset(position))), [1, 5, 8]);
}
