//! The life of the adapter: it is initialised, launches one program, reports its end, and is disconnected.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hako_base::{EntryPoint, Marking};
use hako_execute::{Request as RunRequest, execute};
use hako_hir::{Module, Severity, counted, load_order, test_entries};
use hako_loader::{EarlyEnd, RunSummary};
use hako_project::{Disk, Goal, compile};
use hako_queries::{Database, InternalError, Options};
use hako_report::render_run_error;
use hako_runtime::Console;
use serde::Deserialize;
use serde_json::json;

use crate::Debuggee;
use crate::client::{Answer, Client, ProgramOutput, Request};
use crate::session::{Session, capabilities};

/// The exit status of `hako` for a bug of its own.
const INTERNAL_ERROR: u8 = 70;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InitializeArguments {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LaunchArguments {
    program: PathBuf,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<PathBuf>,
    stdin: Option<PathBuf>,
    test: Option<String>,
    #[serde(default)]
    stop_on_entry: bool,
    #[serde(default)]
    no_debug: bool,
}

/// A program that has compiled, with all that its run needs.
struct Ready {
    debuggee: Debuggee,
    request: RunRequest,
    console: Console,
    arguments: LaunchArguments,
}

/// Serves one editor until it disconnects. The thread needs a large stack. A launch may change the working
/// directory of the process.
pub fn serve(input: impl Read + Send + 'static, output: impl Write + 'static) -> io::Result<()> {
    let client = Rc::new(Client::connect(input, Box::new(output))?);
    while let Some(request) = client.next_request() {
        let answer = match request.command.as_str() {
            "initialize" => initialize(&client, &request),
            "launch" => match prepare(&client, &request) {
                Ok(ready) => {
                    client.respond(&request, Ok(json!({})));
                    run(&client, ready);
                    continue;
                }
                Err(reason) => Err(reason),
            },
            "threads" => Ok(json!({ "threads": [] })),
            "attach" => Err("hako cannot attach to a running program; use `launch`".to_owned()),
            command => Err(format!("`{command}` cannot be answered, since no program is running")),
        };
        client.respond(&request, answer);
    }
    client.disconnect()
}

fn initialize(client: &Client, request: &Request) -> Answer {
    let arguments: InitializeArguments = request.arguments()?;
    client.first_line.set(arguments.lines_start_at1.unwrap_or(true).into());
    client.first_column.set(arguments.columns_start_at1.unwrap_or(true).into());
    Ok(capabilities())
}

fn prepare(client: &Rc<Client>, request: &Request) -> Result<Ready, String> {
    let arguments: LaunchArguments = request.arguments()?;
    let cannot =
        |action: &str, path: &Path, error: io::Error| format!("cannot {action} {}: {error}", path.display());
    if let Some(directory) = &arguments.cwd {
        std::env::set_current_dir(directory).map_err(|error| cannot("enter", directory, error))?;
    }
    let path = arguments.program.canonicalize().map_err(|error| cannot("read", &arguments.program, error))?;
    let stdin: Box<dyn BufRead> = match &arguments.stdin {
        Some(path) => {
            Box::new(BufReader::new(fs::File::open(path).map_err(|error| cannot("read", path, error))?))
        }
        None => Box::new(io::empty()),
    };

    let disk = Disk::new().map_err(|error| format!("cannot find the working directory: {error}"))?;
    let marking = if arguments.no_debug { Marking::None } else { Marking::Variables };
    let db = Database::new(Arc::new(disk), Options { marking, ..Options::default() });
    let program = db.program(&path);
    let compilation = compile(&db, &[program], Goal { least: Severity::Error, lower: false });
    for report in &compilation.reports {
        client.show("stderr", &(report.render(&db, false) + "\n"));
    }
    if let Some(first) = compilation.reports.first() {
        let (errors, message) = (counted(compilation.errors() as u32, "error"), &first.diagnostic.message);
        return Err(format!(
            "cannot compile because of {errors}: {}:{}: {message}",
            first.path, first.position.line
        ));
    }

    let entry = arguments.test.as_deref().map(|name| find_test(&db, program, name)).transpose()?;
    let console = Console {
        stdout: Box::new(ProgramOutput(client.clone(), "stdout")),
        stderr: Box::new(ProgramOutput(client.clone(), "stderr")),
        stdin,
        line_buffered: true,
        interrupt: client.interrupt.clone(),
        ..Console::default()
    };
    let request = RunRequest { entry, ..RunRequest::main(program, arguments.args.clone()) };
    Ok(Ready { debuggee: Debuggee::new(db, program), request, console, arguments })
}

/// The entry file's own tests come first.
fn find_test(db: &Database, program: Module, name: &str) -> Result<EntryPoint, String> {
    let mut tests = load_order(db, program).iter().rev().flat_map(|&module| test_entries(db, module));
    let test = tests.find(|entry| entry.function.key.plain_name() == name);
    test.cloned().ok_or_else(|| format!("the program has no test `{name}`"))
}

fn run(client: &Client, Ready { debuggee, request, console, arguments }: Ready) {
    let ended = InternalError::catch(|| {
        if arguments.no_debug {
            return Some(execute(&*debuggee.db(), &request, console).outcome);
        }
        debuggee.launch(request.entry.as_ref(), console, |launch, startup| {
            let session = Session::new(client, &debuggee, &arguments.program, arguments.stop_on_entry);
            session.configure(launch.linker())?;
            Some(launch.run_observed(&session, startup, &request.args))
        })
    });
    let status = match ended {
        Ok(None | Some(RunSummary { stop: Some(EarlyEnd::Interrupted), .. })) => None,
        Ok(Some(summary)) => {
            if let Some(EarlyEnd::Error(error)) = &summary.stop {
                client.show("stderr", &render_run_error(&*debuggee.db(), request.program, error, false));
            }
            Some(summary.status)
        }
        Err(error) => {
            client.show("stderr", &format!("{error}\n"));
            Some(INTERNAL_ERROR)
        }
    };
    if let Some(status) = status {
        client.event("exited", json!({ "exitCode": status }));
    }
    client.event("terminated", json!({}));
}
