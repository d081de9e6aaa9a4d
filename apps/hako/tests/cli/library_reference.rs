//! Keeps the reference part of `docs/guide/library.md` equal to the table of built-ins.

use hako_builtins::{self as builtins, Builtin, Effect, Owner};

use crate::support::repository;

const MARKER: &str = "<!-- The rest of this page is generated from the table of built-ins. -->\n";

const INTRODUCTION: &str = "
## Reference

An argument in `[brackets]` is optional, and `...` stands for any number of them. An empty \"Gives\" means that the type varies. † marks what can reach outside the program other than by printing.
";

fn heading(owner: Owner) -> String {
    match owner {
        Owner::Function => "Functions".to_owned(),
        Owner::Constructor => "Constructors".to_owned(),
        Owner::Any | Owner::Scalar | Owner::Number | Owner::Instance | Owner::Enum => {
            format!("Methods of every {}", owner.name())
        }
        _ => owner.name().to_owned(),
    }
}

fn row(builtin: &Builtin) -> String {
    let new = if builtin.owner == Owner::Constructor { "new " } else { "" };
    let world = if builtin.has(Effect::World) { " †" } else { "" };
    let possible = builtin.result.owners().unwrap_or_default();
    let result = possible.into_iter().map(Owner::short_name).collect::<Vec<_>>().join(" or ");
    let aliases = match &builtin.names[1..] {
        [] => String::new(),
        names => format!(" Also `{}`.", names.join("`, `")),
    };
    let description = builtin.doc.replace('|', "\\|");
    format!("| `{new}{builtin}`{world} | {result} | {description}{aliases} |\n")
}

#[test]
fn is_current() {
    let path = repository("docs/guide/library.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (written, _) = page.split_once(MARKER).expect("the page has its marker");
    let mut page = [written, MARKER, INTRODUCTION].concat();
    for &owner in Owner::ALL.iter().filter(|owner| !owner.is_hidden()) {
        let rows: String = builtins::all().filter(|builtin| builtin.owner == owner).map(row).collect();
        if !rows.is_empty() {
            page +=
                &format!("\n### {}\n\n| Call | Gives | Description |\n|---|---|---|\n{rows}", heading(owner));
        }
    }
    expect_test::expect_file![path].assert_eq(&page);
}
