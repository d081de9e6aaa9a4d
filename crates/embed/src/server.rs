//! The script's side of the coroutine: compiling the program, starting it, and taking in edits.

mod calls;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use corosensei::Yielder;
use hako_hir::{Contents, Db as _, FileSystem, Module, Severity};
use hako_project::{Goal, Session};
use hako_queries::{COMPILER_STACK_BYTES, Database, Options};
use hako_runtime::{self as runtime, Console, Host, HostFunctions, Permissions};

use self::calls::Calls;
use crate::messages::{Change, Mailbox, Order, Reply, Report, Request};
use crate::sources::Sources;
use crate::{Error, Stopper};

/// An endless recursion fills this, so it is smaller than a whole process would get.
const PROGRAM_STACK_BYTES: usize = 16 << 20;
pub(crate) const STACK_BYTES: usize = COMPILER_STACK_BYTES + PROGRAM_STACK_BYTES;

pub(crate) struct Setup {
    pub(crate) entry: PathBuf,
    pub(crate) sources: Arc<Sources>,
    pub(crate) functions: HostFunctions,
    pub(crate) permissions: Permissions,
    pub(crate) memory_limit: usize,
    pub(crate) output: Rc<RefCell<Box<dyn Write>>>,
    pub(crate) stopper: Stopper,
}

struct Server<'a> {
    host: &'a Yielder<Request, Reply>,
    setup: Setup,
    mailbox: Rc<Mailbox>,
    session: Session,
}

/// A change that has been made to the sources, and that the database has not yet seen.
struct Staged {
    hints: BTreeSet<PathBuf>,
    /// The text that each file had, if it had any.
    before: Vec<(PathBuf, Option<String>)>,
}

/// What is left to do when a run is over.
enum Sequel {
    Report(Error),
    Apply(Staged),
    End,
}

pub(crate) fn serve(
    host: &Yielder<Request, Reply>,
    mut request: Request,
    setup: Setup,
    mailbox: Rc<Mailbox>,
) {
    let db = Database::new(setup.sources.clone(), Options { is_embedded: true, ..Options::default() });
    let session = Session::new(db, vec![setup.entry.clone()], Goal { least: Severity::Error, lower: false });
    let mut server = Server { host, setup, mailbox, session };
    loop {
        let Request::Other(order) = request else { unreachable!("a script is started before it is called") };
        let sequel = match *order {
            Order::Start => server.compile().map_or_else(Sequel::Report, |program| server.run(program)),
            Order::Change(change) if let Some(staged) = server.stage(&change) => Sequel::Apply(staged),
            Order::Change(_) => {
                request = host.suspend(Report::Unchanged.into());
                continue;
            }
            Order::FailCall => unreachable!("a script is started before it is called"),
            Order::End => Sequel::End,
        };
        let ended = |error| Report::Failed { error, is_running: false };
        let report = match sequel {
            Sequel::Report(error) => ended(error),
            Sequel::Apply(staged) => server.apply(staged).map_or_else(ended, |()| Report::Changed),
            Sequel::End => return,
        };
        request = host.suspend(report.into());
    }
}

impl Server<'_> {
    fn compile(&mut self) -> Result<Module, Error> {
        self.session.compile().expect("nothing interrupts the database");
        let reports: Vec<_> =
            self.session.reports().map(|report| report.render(self.session.db(), false)).collect();
        match self.session.programs() {
            &[program] if reports.is_empty() => Ok(program),
            [] => Err(Error::Setup(format!("cannot read {}", self.setup.entry.display()))),
            _ => Err(Error::Compile(reports.join("\n\n"))),
        }
    }

    /// `None` if the program would be the same.
    fn stage(&self, change: &Change) -> Option<Staged> {
        let (db, sources) = (self.session.db(), &self.setup.sources);
        let mut hints = BTreeSet::new();
        let mut before = Vec::new();
        let mut remember = |path: &Path| {
            let seen = db.sources().known_file(path).map(|file| file.contents(db));
            let text = match (sources.in_memory.read(path), seen) {
                (Contents::Text(text), _) => Some(text),
                (_, Some(Contents::Text(text))) => Some(text.clone()),
                _ => None,
            };
            before.push((path.to_owned(), text));
        };
        match change {
            Change::Edit(files) => {
                for (name, text) in files {
                    let path = sources.path_of(name);
                    remember(&path);
                    sources.in_memory.write(&path, text);
                    hints.insert(path);
                }
            }
            Change::Reload if sources.disk.is_some() => {
                for file in db.sources().known_files().into_iter().map(|file| file.path(db)) {
                    remember(file);
                    if file.is_file() && !sources.supplied.contains(&**file) {
                        sources.in_memory.remove(file);
                    }
                }
                hints.insert(PathBuf::from("/"));
            }
            Change::Reload => {}
        }
        self.session.observer().sees_change(&hints).then_some(Staged { hints, before })
    }

    /// If the new sources have errors, the old ones come back.
    fn apply(&mut self, Staged { hints, before }: Staged) -> Result<(), Error> {
        self.session.update(&hints);
        let Err(error) = self.compile() else { return Ok(()) };
        for (path, text) in before.into_iter().rev() {
            match text {
                Some(text) => self.setup.sources.in_memory.write(path, text),
                None => self.setup.sources.in_memory.remove(&path),
            }
        }
        self.session.update(&hints);
        Err(error)
    }

    /// Starts the program, and answers calls for as long as it can go on.
    fn run(&self, program: Module) -> Sequel {
        let (setup, db) = (&self.setup, self.session.db());
        let output = || Box::new(SharedOutput(setup.output.clone()));
        let host = Host {
            console: Console {
                stdout: output(),
                stderr: output(),
                interrupt: setup.stopper.alarm.clone(),
                ..Console::default()
            },
            stack_bytes: PROGRAM_STACK_BYTES,
            permissions: setup.permissions,
            functions: Some(setup.functions.clone()),
            ..Host::default()
        };
        let mut sequel = None;
        let summary = hako_execute::serve(db, program, host, |linker, runtime, startup| {
            let started = hako_loader::run(linker, runtime, startup, &[]);
            // Machine code takes the globals to be defined, so nothing is called unless start-up has come to its end.
            if !started.reached_entry || started.stop.is_some() {
                return started;
            }
            let ending = Calls::new(self, program, linker, runtime, startup).answer();
            ending.map(|next| sequel = Some(next)).err().map_or(started, |ended| *ended)
        });
        sequel.unwrap_or_else(|| {
            runtime::recover_heap();
            setup.stopper.reset();
            Sequel::Report(Error::of(db, program, &summary))
        })
    }
}

/// The host's writer outlasts each run, and takes both of its streams.
struct SharedOutput(Rc<RefCell<Box<dyn Write>>>);

impl Write for SharedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.borrow_mut().flush()
    }
}
