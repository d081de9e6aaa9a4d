//! The edges of JSON and files.

use crate::support::{function, method, runtime, show};

#[test]
fn json_keeps_its_edges() {
    let rt = &mut runtime();
    let mut round_trip = |text: &str| {
        show(rt, |rt| {
            function(rt, "JSON.parse", &[text.into()])
                .and_then(|value| function(rt, "JSON.stringify", &[value]))
        })
    };
    assert_eq!(
        round_trip(r#" {"9": {"a": 1, "a": [ ]}, "10": [{}, null]} "#),
        r#"{"10":[{},null],"9":{"a":[]}}"#
    );
    assert_eq!(round_trip("[-0, -0.0, 1e2, 9223372036854775807]"), "[0,-0.0,100.0,9223372036854775807]");
    assert_eq!(round_trip(r#""\ud83e\udd80\u001F\/\b""#), r#""🦀\u001f/\b""#);
    assert!(round_trip("1e999").starts_with("ValueError: the JSON number 1e999 is out of range"));
    for bad in [
        "",
        " ",
        "[1,]",
        "[1",
        "{\"a\"}",
        "{,}",
        "1 2",
        "01",
        "1.",
        "-",
        "NaN",
        "]",
        "\"\n\"",
        r#""\ud83e""#,
        "tru",
    ] {
        assert!(round_trip(bad).starts_with("ValueError: bad JSON on line"), "{bad}");
    }
}

#[test]
#[expect(clippy::disallowed_methods)]
fn reading_a_file_does_not_move_the_writes() {
    let (rt, directory) = (&mut runtime(), tempfile::tempdir().unwrap());
    let path = directory.path().join("notes");
    std::fs::write(&path, "12345").unwrap();
    let (file, path) = (function(rt, "FileBox", &[]).unwrap(), path.to_str().unwrap());
    let mut call = |name, args: &[&str]| {
        show(rt, |rt| method(rt, &file, name, &Vec::from_iter(args.iter().map(|&arg| arg.into()))))
    };
    assert_eq!([call("open", &[path, "rwb"]), call("write", &["a"]), call("read", &[])], ["1", "1", "a2345"]);
    assert_eq!([call("write", &["é"]), call("read", &[])], ["2", "aé45"]);
    assert_eq!([call("open", &[path, "a"]), call("read", &[]), call("open", &[path])], ["1", "null", "1"]);
    assert!(call("write", &[""]).starts_with("IOError"));
}
