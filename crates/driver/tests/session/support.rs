//! A project in memory, with a session that follows it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_driver::{
    Backend, Captured, Console, Database, Execution, Executions, Goal, MemoryFiles, Module, Options, Request,
    Session, Severity, execute,
};

pub(crate) const GOAL: Goal = Goal { least: Severity::Lint, lower: true };

pub(crate) struct Project {
    pub(crate) files: Arc<MemoryFiles>,
    pub(crate) session: Session,
    hints: BTreeSet<PathBuf>,
}

impl Project {
    /// Compiled once.
    pub(crate) fn new(root: &str, texts: &[(impl AsRef<str>, impl AsRef<str>)]) -> Project {
        Project::with_backend(root, texts, Backend::default())
    }

    pub(crate) fn with_backend(
        root: &str,
        texts: &[(impl AsRef<str>, impl AsRef<str>)],
        backend: Backend,
    ) -> Project {
        let files = Arc::new(MemoryFiles::default());
        texts.iter().for_each(|(path, text)| files.write(path.as_ref(), text.as_ref()));
        let db = Database::new(
            files.clone(),
            Options { record_executions: true, verify: true, backend, ..Options::default() },
        );
        let session = Session::new(db, vec![root.into()], GOAL);
        let mut project = Project { files, session, hints: BTreeSet::new() };
        project.compile();
        project
    }

    pub(crate) fn write(&mut self, path: &str, text: &str) -> &mut Project {
        self.files.write(path, text);
        self.hints.insert(path.into());
        self
    }

    pub(crate) fn remove(&mut self, path: &str) -> &mut Project {
        self.files.remove(Path::new(path));
        self.hints.insert(path.into());
        self
    }

    pub(crate) fn update(&mut self) -> BTreeSet<PathBuf> {
        self.session.update(&std::mem::take(&mut self.hints))
    }

    pub(crate) fn compile(&mut self) -> Executions {
        self.session.db().take_executions();
        self.update();
        self.session.compile().unwrap();
        self.session.db().take_executions()
    }

    pub(crate) fn messages(&self) -> Vec<String> {
        let reports = self.session.reports();
        reports
            .map(|report| format!("{}:{} {}", report.path, report.position.line, report.diagnostic.message))
            .collect()
    }

    pub(crate) fn run(&self) -> (Execution, String) {
        run(self.session.db(), self.session.programs()[0])
    }
}

pub(crate) fn run(db: &Database, program: Module) -> (Execution, String) {
    let stdout = Captured::default();
    let console = Console { stdout: Box::new(stdout.clone()), ..Console::default() };
    (execute(db, &Request::main(program, Vec::new()), console), stdout.text())
}
