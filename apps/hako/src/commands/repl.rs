//! `hako repl`

use std::io::{self, BufReader, IsTerminal};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use hako_driver::repl::{Evaluation, Repl, is_unfinished, with_repl};
use hako_driver::{Console, EarlyEnd, Options, render_run_error};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use crate::cli::CompileFlags;
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output};
use hako_process::{standard_streams, unbuffered_streams};

const HISTORY_ENTRIES: usize = 1_000;

pub(super) fn repl(flags: CompileFlags) -> CommandResult {
    // The editor and the program take turns at standard input, so neither may read ahead of the other.
    let stdin = Box::new(BufReader::with_capacity(1, io::stdin()));
    let is_interactive = io::stdin().is_terminal();
    let streams =
        if is_interactive { unbuffered_streams() } else { standard_streams().map_err(Failure::plain)? };
    let console = Console { stdin, ..streams };
    if is_interactive {
        let interrupt = console.interrupt.clone();
        ctrlc::set_handler(move || interrupt.store(true, Ordering::Relaxed))
            .map_err(|error| Failure::Error(format!("cannot catch Ctrl-C: {error}")))?;
        output::say(concat!("hako ", env!("CARGO_PKG_VERSION"), ". Ctrl-C stops a run, and Ctrl-D leaves."));
    }
    let mut prompt = Prompt::new(is_interactive).map_err(cannot_read)?;
    let options = Options { verify: flags.verify, ..Options::default() };
    with_repl(inputs::disk()?, options, console, |repl| {
        let mut has_failed = false;
        while let Some(text) = prompt.read().map_err(cannot_read)? {
            match repl.evaluate(&text, output::show_reports) {
                Evaluation::Finished(None) => {}
                Evaluation::Finished(Some(value)) => output::print(&(value + "\n"))?,
                Evaluation::Refused => has_failed = true,
                Evaluation::Stopped { stop: EarlyEnd::Exit, status } => return Ok(Status(status)),
                Evaluation::Stopped { stop, .. } => {
                    report(repl, &stop)?;
                    has_failed = true;
                }
            }
        }
        // A person has seen the errors and moved on; a script has not.
        Ok(if has_failed && !is_interactive { Status::FAILURE } else { Status::SUCCESS })
    })
}

fn report(repl: &Repl<'_>, stop: &EarlyEnd) -> CommandResult<()> {
    match stop {
        EarlyEnd::Error(error) => {
            let (db, program) = repl.program();
            output::say(render_run_error(&*db, program, error, output::wants_colour()).trim_end())
        }
        EarlyEnd::OutputFailed { kind, message } => return Err(Failure::of_output(*kind, message)),
        EarlyEnd::Interrupted | EarlyEnd::Exit => output::say("interrupted"),
    }
    Ok(())
}

fn cannot_read(error: ReadlineError) -> Failure {
    Failure::Error(format!("cannot read the input: {error}"))
}

/// The line editor. History is a convenience, so a file that cannot be read or written goes unremarked.
struct Prompt {
    editor: DefaultEditor,
    history: Option<PathBuf>,
    is_interactive: bool,
}

impl Prompt {
    fn new(is_interactive: bool) -> rustyline::Result<Prompt> {
        let mut editor =
            DefaultEditor::with_config(Config::builder().max_history_size(HISTORY_ENTRIES)?.build())?;
        let history = std::env::home_dir().filter(|_| is_interactive).map(|home| home.join(".hako_history"));
        if let Some(path) = &history {
            _ = editor.load_history(path);
        }
        Ok(Prompt { editor, history, is_interactive })
    }

    /// As many lines as make one input. `None` at the end.
    fn read(&mut self) -> rustyline::Result<Option<String>> {
        let mut text = String::new();
        while text.is_empty() || is_unfinished(&text) {
            let prompt = match (self.is_interactive, text.is_empty()) {
                (false, _) => "",
                (true, true) => ">>> ",
                (true, false) => "... ",
            };
            match self.editor.readline(prompt) {
                Ok(line) if text.is_empty() && line.trim().is_empty() => {}
                Ok(line) => text.extend([&line, "\n"]),
                Err(ReadlineError::Interrupted) => text.clear(),
                Err(ReadlineError::Eof) if text.is_empty() => return Ok(None),
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error),
            }
        }
        self.editor.add_history_entry(text.trim_end())?;
        if let Some(path) = &self.history {
            _ = self.editor.append_history(path);
        }
        Ok(Some(text))
    }
}
