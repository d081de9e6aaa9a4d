//! Each `.hako` file in `tests/data` holds cases divided by `// ---` lines. Its `.txt` file shows
//! each case's messages and what the typed views make of it.

use std::{fmt::Write, fs, path::PathBuf};

use expect_test::{expect, expect_file};
use hako_syntax::{LineIndex, parse};

use crate::outline::outline;

pub(crate) fn data_file(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn check(name: &str, is_valid: bool) {
    let source = fs::read_to_string(data_file(&format!("{name}.hako"))).unwrap();
    let mut out = String::new();
    for case in source.split("// ---\n") {
        let (parsed, lines) = (parse(case), LineIndex::new(case));
        assert_eq!(parsed.root().text(), case);
        assert_eq!(parsed.has_errors(), !is_valid, "{case}{:?}", parsed.errors());
        if !is_valid {
            out.extend(case.lines().map(|line| format!("> {line}\n")));
        }
        for error in parsed.errors() {
            let at = lines.line_col(error.range.start());
            writeln!(out, "{:?} {}:{}: {}", error.severity, at.line, at.col, error.message).unwrap();
            if let Some(hint) = &error.hint {
                writeln!(out, "  hint: {hint}").unwrap();
            }
        }
        writeln!(out, "{}", outline(parsed.file())).unwrap();
    }
    expect_file![data_file(&format!("{name}.txt"))].assert_eq(&out);
}

#[test]
fn valid_programs() {
    for name in ["declarations", "statements", "expressions"] {
        check(name, true);
    }
}

#[test]
fn invalid_programs() {
    for name in ["characters", "mistakes", "recovery"] {
        check(name, false);
    }
}

#[test]
fn trivia_stay_outside_nodes() {
    expect![[r#"
        SourceFile@0..32
          Comment@0..4 "// a"
          Function@5..26
            Name@5..6 "f"
            ParamList@6..9
              LParen@6..7 "("
              Name@7..8 "x"
              RParen@8..9 ")"
            Block@10..26
              LBrace@10..11 "{"
              FieldExpr@12..16
                NameRef@12..13 "x"
                Dot@13..14 "."
                Name@14..16 "if"
              Comment@17..24 "/* b */"
              RBrace@25..26 "}"
          Comment@27..31 "// c"
    "#]]
    .assert_eq(&parse("// a\nf(x) { x.if /* b */ } // c\n").root().debug_tree());
}

#[test]
fn usings_are_listed_from_any_depth() {
    let text = "using a.b-c as X\nbox B {\n  using 'd/\\u0065.hako'\n  m() { using if.g\n as }\n}";
    let parsed = parse(text);
    let mut usings = Vec::new();
    for using in parsed.usings() {
        let alias = using.alias.as_ref().map(|(name, range)| (name.as_str(), &text[*range]));
        usings.push((&text[using.range], using.target.as_str(), &text[using.target_range], alias));
    }
    assert_eq!(
        usings,
        [
            ("using a.b-c as X", "a.b-c", "a.b-c", Some(("X", "X"))),
            ("using 'd/\\u0065.hako'", "d/e.hako", "'d/\\u0065.hako'", None),
            ("using if.g", "if.g", "if.g", None),
        ]
    );
}

#[test]
fn only_the_operator_counts_as_weak() {
    assert!(parse("f(weak x)").has_weak());
    assert!(!parse("box B { weak parent }\nx.weak()").has_weak());
}
