//! Sources and manifests as editors save them.

use crate::support::{Finished, Sandbox};

const MANIFEST: &str = "[modules]\n  \"app.lib\" = \"mes données/bibliothèque.hako\"\n";
const LIBRARY: &str = "function greet() {\n  return \"é\" // why not\n}\n";
const MAIN: &str = "#!/usr/bin/env hako\nusing app.lib\nif true {\n  print(greet())\n}\n  print(1 / 0)\n";

#[test]
fn every_way_of_saving_gives_the_same_output_and_positions() {
    let ways: [fn(&str) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("  ", "\t\t"),
        |text| text.trim_end().to_owned(),
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t\t")),
    ];
    for save in ways {
        let sandbox = Sandbox::new(&[
            ("mon été/hako.toml", &save(MANIFEST)),
            ("mon été/mes données/bibliothèque.hako", &save(LIBRARY)),
            ("mon été/à faire.hako", &save(MAIN)),
        ]);
        let finished = Finished::of(sandbox.command("run").arg("mon été/à faire.hako"), b"");
        assert_eq!(finished.stdout, "é\n", "{finished:?}");
        assert!(finished.stderr.ends_with("  at <top> (mon été/à faire.hako:6:11)\n"), "{finished:?}");
        assert!(finished.stderr.contains("print(1 / 0)\n"), "{finished:?}");
    }
}

#[test]
fn other_encodings_are_named_as_not_utf8() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.chars().map(|character| character as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.replace('é', "e").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('é', "e").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let files = [
        ("main.hako", "using app.lib // é"),
        ("lib.hako", "print(\"é\")"),
        ("hako.toml", "[modules] # é\n\"app.lib\" = \"lib.hako\""),
    ];
    for encode in encodings {
        for (name, text) in files {
            let sandbox = Sandbox::new(&files);
            sandbox.write(name, encode(text));
            let finished = sandbox.hako("main.hako");
            finished.says(1, "this file is not UTF-8");
            finished.says(1, &format!("--> {name}:1:"));
            if name == "main.hako" {
                sandbox.hako("fmt main.hako").says(1, "main.hako: it is not UTF-8");
            }
        }
    }
}

#[test]
fn look_alikes_are_named() {
    for (text, status, message) in [
        ("print(“a”)", 1, "curly quote `“` (U+201C)"),
        ("print(‘a’)", 1, "curly quote `‘` (U+2018)"),
        ("print（1)", 1, "full-width `（` (U+FF08)"),
        ("print(\u{3000}1)", 0, "full-width space (U+3000)"),
        ("print(\u{a0}1)", 0, "no-break space (U+00A0)"),
    ] {
        let finished = Sandbox::of(text).hako("check main.hako");
        assert!(finished.status == Some(status) && finished.stderr.contains(message), "{finished:?}");
    }
}

#[test]
fn look_alikes_are_named_in_a_manifest() {
    for (line, message) in [
        ("log = “log.hako”", "curly quote `“` (U+201C)"),
        ("log\u{a0}= 'log.hako'", "no-break space (U+00A0)"),
        ("log =\u{3000}'log.hako'", "full-width space (U+3000)"),
    ] {
        let manifest = format!("[modules]\n{line}\n");
        let finished =
            Sandbox::new(&[("hako.toml", &manifest), ("main.hako", "using log")]).hako("main.hako");
        finished.says(1, message);
        finished.says(1, "hako.toml:2:");
    }
}

#[test]
fn carets_line_up_under_japanese_text() {
    let finished = Sandbox::of("print(\"日本語\" + 名前)").hako("main.hako");
    finished.says(1, &format!("1 | print(\"日本語\" + 名前)\n  | {}^^^^\n", " ".repeat(17)));
    let finished = Sandbox::of("print(\"日本語\" + 1 / 0)").hako("main.hako");
    finished.says(1, &format!("1 | print(\"日本語\" + 1 / 0)\n  | {}^\n", " ".repeat(19)));
}
