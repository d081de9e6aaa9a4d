//! Times `hako lsp` as an editor sees it: from writing a message to having read the answer.
//!
//! ```text
//! cargo bench -p hako --bench editor                  a generated project of 100,000 lines
//! cargo bench -p hako --bench editor -- 1000000       one of that many lines
//! cargo bench -p hako --bench editor -- DIRECTORY     the project there, which is left as it is
//! ```
//!
//! Edits go to files that have a `local salt = N` line and a `return Box.method(…)` line.

#[path = "../tests/lsp/client.rs"]
mod client;
#[path = "../../../crates/driver/benches/incremental/project.rs"]
mod project;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hako_driver::Disk;
use serde_json::{Value, json};

use crate::client::{Client, uri};

const FILES: usize = 100;
const SALT: &str = "local salt = ";

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let argument = std::env::args().skip(1).find(|word| !word.starts_with("--"));
    let folder = match argument.map_or(Ok(100_000), |word| word.parse().map_err(|_| word)) {
        Ok(lines) => {
            for (path, text) in project::generate(lines) {
                fs::write(scratch.path().join(path.strip_prefix("/").unwrap()), text).unwrap();
            }
            scratch.path().to_owned()
        }
        Err(directory) => PathBuf::from(directory).canonicalize().unwrap(),
    };

    let began = Instant::now();
    let mut bench = Bench { client: Client::start(&folder), times: BTreeMap::new(), version: 0 };
    bench.client.request("workspace/symbol", json!({"query": "main"})).unwrap();
    bench.times.insert("start, compile and list symbols", vec![began.elapsed()]);
    Disk::walk(&folder, |_| {}).flatten().filter_map(|path| bench.work_in(&path)).take(FILES).count();

    for (what, times) in &mut bench.times {
        times.sort();
        let [median, worst] = [times.len() / 2, times.len() - 1].map(|at| times[at].as_secs_f64() * 1e3);
        println!("{what:<40} {median:>9.3} ms  (median of {}, worst {worst:.3})", times.len());
    }
}

struct Bench {
    client: Client,
    times: BTreeMap<&'static str, Vec<Duration>>,
    version: i32,
}

impl Bench {
    /// `None` if the file lacks the lines to edit.
    fn work_in(&mut self, path: &Path) -> Option<()> {
        let (uri, text) = (uri(path), fs::read_to_string(path).ok()?);
        let (salt_line, salt) =
            text.lines().enumerate().find_map(|(line, code)| Some((line, code.find(SALT)?)))?;
        let (call_line, dot) = text.lines().enumerate().find_map(|(line, code)| {
            code.trim_start().strip_prefix("return ").filter(|code| code.starts_with(char::is_uppercase))?;
            Some((line, code.find('.')?))
        })?;
        let at = |line, character| json!({"line": line, "character": character});
        self.client.open(&uri, &text);
        self.client.diagnostics(&uri, |params| params["version"] == 0);

        self.edit("edit to diagnostics", &uri, at(salt_line, salt + SALT.len()), "1", None);
        let method = json!({"textDocument": {"uri": uri}, "position": at(call_line, dot + 1)});
        let arguments = text.lines().nth(call_line)?.find('(')? + 1;
        let in_call = json!({"textDocument": {"uri": uri}, "position": at(call_line, arguments)});
        let screen = json!({"textDocument": {"uri": uri}, "range": {"start": at(0, 0), "end": at(60, 0)}});
        for (what, request, params) in [
            ("edit to definition", "definition", &method),
            ("edit to hover", "hover", &method),
            ("edit to highlights", "documentHighlight", &method),
            ("edit to signature help", "signatureHelp", &in_call),
            ("edit to inlay hints for 60 lines", "inlayHint", &screen),
            ("edit to folding ranges", "foldingRange", &screen),
        ] {
            self.edit(what, &uri, at(salt_line, salt + SALT.len()), "1", Some((request, params.clone())));
        }
        for (what, typed) in [
            ("edit to completion: names in scope", ""),
            ("edit to completion: members of a box", "me."),
            ("edit to completion: members of anything", "salt.f."),
        ] {
            let params = json!({"textDocument": {"uri": uri}, "position": at(salt_line + 1, typed.len())});
            self.edit(what, &uri, at(salt_line + 1, 0), &format!("{typed}\n"), Some(("completion", params)));
            self.client.change(&uri, -1, json!({"text": text}));
            self.client.diagnostics(&uri, |params| params["version"] == -1);
        }
        self.edit("edit to diagnostics: a syntax error", &uri, at(salt_line, salt + SALT.len()), "(", None);
        self.client.change(&uri, -1, json!({"text": text}));
        self.client.diagnostics(&uri, |params| params["version"] == -1);
        self.edit(
            "edit to diagnostics: a new function",
            &uri,
            at(text.lines().count(), 0),
            "function added() {}",
            None,
        );
        self.client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
        Some(())
    }

    /// Inserts text, and waits for the answer to the request or else for the diagnostics.
    fn edit(&mut self, what: &'static str, uri: &str, at: Value, text: &str, request: Option<(&str, Value)>) {
        self.version += 1;
        let (began, version) = (Instant::now(), self.version);
        self.client.change(uri, version, json!({"range": {"start": at, "end": at}, "text": text}));
        match request {
            Some((method, params)) => {
                let answer = self.client.request(&format!("textDocument/{method}"), params).unwrap();
                let is_empty = answer.is_null() || *answer.get("items").unwrap_or(&answer) == json!([]);
                assert!(!is_empty, "{what} found nothing");
            }
            None => _ = self.client.diagnostics(uri, |params| params["version"] == version),
        }
        self.times.entry(what).or_default().push(began.elapsed());
    }
}
