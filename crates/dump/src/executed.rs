//! The `executed-value` dump: the result of running a program with no arguments and no input.

use hako_base::push_line;
use hako_execute::{Captured, Console, Request, execute};
use hako_hir::Module;
use hako_loader::EarlyEnd;
use hako_queries::Db;
use serde_json::json;

use super::Format;

pub(super) fn dump(db: &dyn Db, program: Module, format: Format) -> String {
    let (stdout, stderr) = (Captured::default(), Captured::default());
    let console =
        Console { stdout: Box::new(stdout.clone()), stderr: Box::new(stderr.clone()), ..Console::default() };
    let outcome = execute(db, &Request::main(program, Vec::new()), console).outcome;
    let error = match &outcome.stop {
        Some(EarlyEnd::Error(error)) if error.kind.is_empty() => Some(error.message.clone()),
        Some(EarlyEnd::Error(error)) => Some(format!("{}: {}", error.kind, error.message)),
        _ => None,
    };
    let (stdout, stderr) = (stdout.text(), stderr.text());
    if format == Format::Json {
        let object = json!({
            "exit": outcome.status,
            "result": outcome.result,
            "error": error,
            "stdout": stdout,
            "stderr": stderr,
        });
        return format!("{object:#}\n");
    }
    let mut out = format!("exit: {}\n", outcome.status);
    for (name, value) in [("result", outcome.result), ("error", error)] {
        if let Some(value) = value {
            push_line!(out, "{name}: {value}");
        }
    }
    for (name, text) in [("stdout", stdout), ("stderr", stderr)].iter().filter(|(_, text)| !text.is_empty()) {
        push_line!(out, "{name}:");
        for line in text.lines() {
            push_line!(out, "  {line}");
        }
    }
    out
}
