//! Projects in memory, and golden files under `test_data`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_driver::dump::{Format, Phase, dump};
use hako_driver::{
    Backend, Captured, Console, Contents, Database, Execution, Goal, MemoryFiles, Module, Options, Request,
    Severity, compile, execute,
};

pub(crate) struct Project {
    pub(crate) db: Database,
    pub(crate) program: Module,
}

fn absolute(name: &str) -> PathBuf {
    Path::new("/").join(name)
}

impl Project {
    /// The first file is the entry.
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        Project::with_options(Options::default(), files)
    }

    pub(crate) fn on(backend: Backend, text: &str) -> Project {
        Project::with_options(Options { backend, ..Options::default() }, &[("main.hako", text)])
    }

    pub(crate) fn with_options(options: Options, files: &[(&str, &str)]) -> Project {
        let memory = MemoryFiles::default();
        files.iter().for_each(|&(name, text)| memory.write(absolute(name), text));
        let db =
            Database::new(Arc::new(memory), Options { verify: true, record_executions: true, ..options });
        Project { program: db.program(&absolute(files[0].0)), db }
    }

    pub(crate) fn of(text: &str) -> Project {
        Project::new(&[("main.hako", text)])
    }

    /// A source file, or a directory with a `main.hako`.
    pub(crate) fn load(path: &Path) -> Project {
        let mut paths = if path.is_dir() { entries(path) } else { vec![path.to_owned()] };
        paths.sort_by_key(|path| !path.ends_with("main.hako"));
        let texts: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
        let names = paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap());
        Project::new(&names.zip(texts.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    pub(crate) fn set(&mut self, name: &str, contents: Contents) {
        let file = self.db.file(&absolute(name));
        assert!(self.db.set_contents(file, contents), "the edit changes nothing");
    }

    pub(crate) fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.db.file(&absolute(name)).contents(&self.db).shown().replace(old, new);
        self.set(name, Contents::Text(text));
    }

    /// Lowers every function, broken ones too, and renders the diagnostics.
    pub(crate) fn compile(&self, least: Severity) -> String {
        let reports = compile(&self.db, &[self.program], Goal { least, lower: true }).reports;
        reports.iter().map(|report| report.render(&self.db, false) + "\n").collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn dump(&self, phase: Phase, function: Option<&str>, format: Format) -> String {
        dump(&self.db, self.program, phase, function, format).unwrap()
    }

    /// Also gives what the program printed.
    pub(crate) fn run(&self) -> (Execution, String) {
        assert_eq!(self.compile(Severity::Error), "");
        let stdout = Captured::default();
        let console = Console { stdout: Box::new(stdout.clone()), ..Console::default() };
        (execute(&self.db, &Request::main(self.program, Vec::new()), console), stdout.text())
    }
}

pub(crate) fn test_data(directory: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test_data").join(directory)
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// `goldens` gives the ending and the text of each file that belongs beside an input. Reports all that
/// differ, and all that belong to no input.
pub(crate) fn check_goldens(directory: &str, goldens: impl Fn(&Path) -> Vec<(String, String)> + Sync) {
    let is_input = |path: &PathBuf| path.is_dir() || path.extension().is_some_and(|ending| ending == "hako");
    let (inputs, mut orphans): (Vec<_>, Vec<_>) =
        entries(&test_data(directory)).into_iter().partition(is_input);
    assert!(!inputs.is_empty(), "{directory} has no inputs");
    let mut different = Vec::new();
    for input in &inputs {
        for (ending, actual) in hako_driver::with_large_stack(|| goldens(input)) {
            let path = input.with_extension(ending);
            orphans.retain(|other| *other != path);
            if catch_unwind(AssertUnwindSafe(|| expect_test::expect_file![&path].assert_eq(&actual))).is_err()
            {
                different.push(path);
            }
        }
    }
    assert!(different.is_empty(), "these differ; UPDATE_EXPECT=1 rewrites them: {different:#?}");
    assert!(orphans.is_empty(), "these belong to no input: {orphans:#?}");
}
