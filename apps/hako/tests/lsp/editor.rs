//! A project in an editor.
//!
//! So that every test meets them, lines end in CRLF and each line that is no comment begins with an emoji
//! in a comment. A place is written `file: text`, with `|` in the text where the cursor is.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use lsp_server::ResponseError;
use serde_json::{Value, json};

use crate::client::{Client, uri};

const PREFIX: &str = "/*😀é*/";

pub(crate) const LIBRARY: &str = "\
// Small helpers.
static box Util {
  // Keeps `n` below the limit.
  // It never fails.
  clamp(n, limit) { return n % limit }
}
box Shape {
  size: Integer = 1
  area() { return me.size }
  twice() { return area() * 2 }
}
box Square from Shape {
  birth(side) { me.side = side }
  area() { return me.side * me.side + from Shape.area() }
}
enum Token { End, Word { text: String } }
function helper(x) { return x }
";

pub(crate) const MAIN: &str = "\
using \"lib/the util.hako\" as Util
function main() {
  local total = Util.clamp(7, 5)
  local square = new Square(total)
  local read = fn(t) { match t { End => total, Word { text } => text.length() } }
  print(square.area() + helper(read(Token::End)))
}
";

pub(crate) const UTIL: &str = "lib/the util.hako";

pub(crate) fn dressed(text: &str) -> String {
    let is_plain = |line: &str| line.trim_start().starts_with("//") || line.starts_with("using");
    text.lines().map(|line| format!("{}{line}\r\n", if is_plain(line) { "" } else { PREFIX })).collect()
}

pub(crate) fn undressed(text: &str) -> String {
    text.replace(PREFIX, "").replace("\r\n", "\n")
}

pub(crate) fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

pub(crate) fn offsets(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |wanted: &Value| {
        (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted).unwrap()
    };
    offset(&range["start"])..offset(&range["end"])
}

pub(crate) struct Editor {
    pub(crate) client: Client,
    pub(crate) texts: BTreeMap<String, String>,
    version: i32,
    folder: tempfile::TempDir,
}

impl Editor {
    /// The files are on the disk, and the first is open.
    pub(crate) fn with(files: &[(&str, &str)]) -> Editor {
        let folder = tempfile::tempdir().unwrap();
        let texts: BTreeMap<_, _> =
            files.iter().map(|(name, text)| (name.to_string(), dressed(text))).collect();
        for (name, text) in &texts {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut editor = Editor { client: Client::start(folder.path()), texts, version: 0, folder };
        editor.open(files[0].0, files[0].1);
        editor
    }

    pub(crate) fn sample() -> Editor {
        Editor::with(&[("main.hako", MAIN), (UTIL, LIBRARY)])
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        uri(&self.path(name))
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_owned(), dressed(text));
        self.client.open(&self.uri(name), &dressed(text));
    }

    /// Gives the file's diagnostics afterwards.
    pub(crate) fn replace(&mut self, name: &str, old: &str, new: &str) -> Vec<String> {
        let text = self.texts.get_mut(name).unwrap();
        let start = text.find(old).unwrap();
        let range = json!({"start": position(text, start), "end": position(text, start + old.len())});
        text.replace_range(start..start + old.len(), new);
        self.version += 1;
        let version = self.version;
        self.client.change(&self.uri(name), version, json!({"range": range, "text": new}));
        self.diagnostics(name, |params| params["version"] == version)
    }

    pub(crate) fn diagnostics(&mut self, name: &str, wanted: impl Fn(&Value) -> bool) -> Vec<String> {
        let found = self.client.diagnostics(&self.uri(name), wanted);
        let shown = list(&found).iter().map(|diagnostic| {
            format!(
                "{} {}",
                self.marked(&self.uri(name), &diagnostic["range"]),
                diagnostic["message"].as_str().unwrap()
            )
        });
        shown.collect()
    }

    /// Sends a request about a place, with the fields of `more`.
    pub(crate) fn ask(&mut self, method: &str, place: &str, mut more: Value) -> Result<Value, ResponseError> {
        let (name, around) = place.split_once(": ").unwrap();
        let text = &self.texts[name];
        let offset = text.find(&around.replace('|', "")).expect(place) + around.find('|').unwrap();
        more["position"] = position(text, offset);
        more["range"] = json!({"start": more["position"], "end": more["position"]});
        more["textDocument"] = json!({"uri": self.uri(name)});
        self.client.request(&format!("textDocument/{method}"), more)
    }

    /// The texts of all files, as they would be after a `WorkspaceEdit`.
    pub(crate) fn edited(&self, edit: &Value) -> BTreeMap<String, String> {
        let mut texts = self.texts.clone();
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let text = texts.get_mut(self.name_of(uri)).unwrap();
            for edit in list(edits).iter().rev() {
                text.replace_range(offsets(text, &edit["range"]), edit["newText"].as_str().unwrap());
            }
        }
        texts
    }

    pub(crate) fn name_of(&self, uri: &str) -> &str {
        self.texts.keys().find(|name| self.uri(name) == uri).expect(uri)
    }

    /// `file:line [text]`
    pub(crate) fn marked(&self, uri: &str, range: &Value) -> String {
        let (name, line) = (self.name_of(uri), range["start"]["line"].as_u64().unwrap() + 1);
        format!("{name}:{line} [{}]", &self.texts[name][offsets(&self.texts[name], range)])
    }

    pub(crate) fn location(&self, location: &Value) -> String {
        self.marked(location["uri"].as_str().unwrap(), &location["range"])
    }
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
