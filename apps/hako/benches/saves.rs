//! Times `hako watch --run` as its user sees it: from a save to the result of the run.
//!
//! ```text
//! cargo bench -p hako --bench saves                     generated projects of 1,000 and 100,000 lines
//! cargo bench -p hako --bench saves -- 1000 1000000     those of these sizes
//! cargo bench -p hako --bench saves -- DIRECTORY…       the projects there, which are copied
//! ```
//!
//! Each time is also given as a multiple of the first project's. A generated program calls each of its methods
//! once, and then spends its time in one loop. A directory needs a `main.hako`, and edits go to the files that have
//! a line `local salt = N`. `HAKO` names another executable to measure.

#[path = "../../../crates/driver/benches/incremental/project.rs"]
mod project;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use hako_driver::Disk;
use serde_json::Value;

const SALT: &str = "local salt = ";

/// Each kind of edit, and what it puts in the place of the first [`SALT`]. `#` is a new number.
const EDITS: [(&str, &str); 3] = [
    ("a changed literal", "local salt = #"),
    ("an added statement", "local extra = # * 2\n    local salt = extra % 2 + "),
    ("an added call", "local salt = added(#) % 2 + "),
];

/// Every file that can be edited gets this, for the added call.
const ADDED: &str = "\nfunction added(n) { return n + 1 }\n";

const SAVES: usize = 9;

/// Nobody saves again at once.
const PAUSE: Duration = Duration::from_millis(30);

const MAIN: &str = "using \"part0.hako\" as Part0
function main() {
  print(Part0.run(\"a few words\", 12))
  local salt = 1
  local sum = 0
  for i in 0..20000000 { sum = (sum * 5 + i * salt) % 65519 }
  print(sum)
}
";

/// By paths that count from the project's directory.
type Files = BTreeMap<PathBuf, String>;

fn main() {
    let mut projects: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if projects.is_empty() {
        projects = vec!["1000".to_owned(), "100000".to_owned()];
    }
    let mut first_times = BTreeMap::new();
    for name in projects {
        println!("{name}");
        for (what, time) in measure(name.parse().map_or_else(|_| read(Path::new(&name)), generate)) {
            let first = *first_times.entry(what.clone()).or_insert(time);
            println!(
                "  {what:<44} {:>9.1} ms {:>7.2}",
                time.as_secs_f64() * 1e3,
                time.div_duration_f64(first)
            );
        }
    }
}

fn generate(lines: usize) -> Files {
    let files = project::generate(lines).into_iter();
    let files =
        files.map(|(path, text)| (path.strip_prefix("/").unwrap().to_owned(), with_run_method(&text)));
    files.chain([("main.hako".into(), MAIN.to_owned())]).collect()
}

/// Adds to a file's box a method that calls each of its steps, and the same method of each part that it imports.
fn with_run_method(text: &str) -> String {
    let steps = text.lines().filter_map(|line| line.strip_prefix("  step")?.split_once('('));
    let steps = steps.map(|(number, _)| format!(" + me.step{number}(text, size)"));
    let parts = text.lines().filter_map(|line| line.split_once(" as Part"));
    let parts = parts.map(|(_, number)| format!(" + Part{number}.run(text, size)"));
    let calls: String = steps.chain(parts).collect();
    format!("{}  run(text, size) {{ return 0{calls} }}\n}}\n", text.strip_suffix("}\n").unwrap())
}

fn read(directory: &Path) -> Files {
    let paths = Disk::walk(directory, |_| {}).map(Result::unwrap);
    paths
        .map(|path| (path.strip_prefix(directory).unwrap().to_owned(), fs::read_to_string(&path).unwrap()))
        .collect()
}

/// The median time of each kind of edit in each kind of file.
fn measure(mut files: Files) -> Vec<(String, Duration)> {
    let scratch = tempfile::tempdir().unwrap();
    for (path, text) in &mut files {
        text.extend(text.contains(SALT).then_some(ADDED));
        let path = scratch.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let began = Instant::now();
    let mut watch = Watch::start(scratch.path());
    let mut times = vec![("the first compile and run".to_owned(), began.elapsed())];

    let main = files.remove_entry(Path::new("main.hako")).expect("there is a main.hako");
    let mut others: Vec<_> = files.into_iter().filter(|(_, text)| text.contains(SALT)).collect();
    // In these projects, the shortest file is the one that all others use.
    let shortest = (0..others.len()).min_by_key(|&index| others[index].1.len()).expect("a file has salt");
    let shared = others.remove(shortest);
    let mut others = others.iter().cycle().step_by(7);
    for (edit, replacement) in EDITS {
        for (place, file) in
            [("main.hako", Some(&main)), ("the shared file", Some(&shared)), ("another file", None)]
        {
            let mut samples: Vec<_> = (0..SAVES)
                .map(|_| watch.time_edit(file.or_else(|| others.next()).unwrap(), replacement))
                .collect();
            samples.sort();
            times.push((format!("{edit} in {place}"), samples[SAVES / 2]));
        }
    }
    times
}

struct Watch {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    directory: PathBuf,
    saves: usize,
}

impl Watch {
    /// Returns once the first run has ended.
    fn start(directory: &Path) -> Watch {
        let hako = std::env::var_os("HAKO").unwrap_or(env!("CARGO_BIN_EXE_hako").into());
        let mut command = Command::new(hako);
        command.args(["watch", "main.hako", "--run", "--format", "json"]).current_dir(directory);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut watch = Watch { child, lines, directory: directory.to_owned(), saves: 0 };
        watch.await_run();
        watch
    }

    fn await_run(&mut self) {
        let line: Value = serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap();
        assert!(line["run"]["exit"] == 0 && line["run"]["replayed"] == false, "{line}");
    }

    fn time_edit(&mut self, (path, text): &(PathBuf, String), replacement: &str) -> Duration {
        std::thread::sleep(PAUSE);
        self.saves += 1;
        let edited = text.replacen(SALT, &replacement.replace('#', &self.saves.to_string()), 1);
        let began = Instant::now();
        fs::write(self.directory.join(path), edited).unwrap();
        self.await_run();
        began.elapsed()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
