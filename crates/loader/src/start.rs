//! Running a program from its first initialiser to its exit status.

use hako_base::{EntryPoint, Receiver, RunError, Startup, StartupStep};
use hako_runtime::{self as runtime, Array, Runtime, Str, Trace, Value};

use crate::{EarlyEnd, Linker, RunSummary};

/// The result of the entry point or of a top-level `return`, or why there is none.
type Ending = Result<Value, (runtime::Stop, Trace)>;

/// Runs the start-up steps and the entry point, calling all code through the runtime's engine.
pub fn run(linker: &Linker<'_>, runtime: &mut Runtime, startup: &Startup, args: &[String]) -> RunSummary {
    let started = run_steps(linker, runtime, startup);
    let reached_entry = started.is_ok();
    let result = started.and_then(|()| match &startup.entry {
        Some(entry) => call_entry(linker, runtime, entry, args),
        None => Ok(Value::NULL),
    });
    RunSummary { reached_entry, ..conclude_call(linker, runtime, result) }
}

/// Like [`run`], for a prompt: only a top-level `return` gives a result, and that may be any value.
///
/// A prompt shows an expression by returning it, so an `Err` is a failure only if `may_return`, which says
/// that the input itself has a `return` or a `?`.
pub fn evaluate(
    linker: &Linker<'_>,
    runtime: &mut Runtime,
    startup: &Startup,
    may_return: bool,
) -> RunSummary {
    if run_steps(linker, runtime, startup).is_ok() {
        return conclude(linker, runtime, Ok(Value::NULL)).showing(None);
    }
    let (ending, shown) = match take_halt(runtime) {
        Ok(value) if may_return && matches!(value.as_result(), Some(Err(_))) => (Ok(value), None),
        Ok(value) => match shown_text(runtime, &value) {
            Ok(text) => (Ok(Value::NULL), Some(text)),
            Err(_) => (Err(runtime.take_stop()), None),
        },
        stopped => (stopped, None),
    };
    conclude(linker, runtime, ending).showing(shown)
}

/// What a run that ended with this call would come to. The runtime may be used again afterwards.
pub fn conclude_call(linker: &Linker<'_>, runtime: &mut Runtime, outcome: runtime::Outcome) -> RunSummary {
    let ending = outcome.or_else(|_| take_halt(runtime));
    conclude(linker, runtime, ending)
}

impl RunSummary {
    fn showing(self, result: Option<String>) -> RunSummary {
        RunSummary { result, ..self }
    }
}

/// Takes the pending stop. That of a top-level `return` is no failure, and carries a result.
fn take_halt(runtime: &mut Runtime) -> Ending {
    match runtime.take_stop() {
        (runtime::Stop::Halt(result), _) => Ok(result),
        stop => Err(stop),
    }
}

fn conclude(linker: &Linker<'_>, runtime: &mut Runtime, ending: Ending) -> RunSummary {
    let result = ending.as_ref().ok().and_then(|result| plain_text(runtime, result));
    // The reason's text may come from the program's own `toString`, which can print or fail.
    let judged = ending.and_then(|result| match result.as_result() {
        Some(Err(reason)) => match runtime.text(reason) {
            Ok(reason) => Ok((1, Some(EarlyEnd::Error(RunError::returned(reason.to_string()))))),
            Err(_) => Err(runtime.take_stop()),
        },
        _ => Ok((exit_status(&result), None)),
    });
    let (mut status, mut stop) = judged.unwrap_or_else(|stopped| describe_stop(linker, runtime, stopped));
    if runtime.flush().is_err() {
        let failed_output = runtime.take_stop();
        // The program's own error says more than the loss of its output.
        if matches!(stop, None | Some(EarlyEnd::Exit)) {
            (status, stop) = describe_stop(linker, runtime, failed_output);
        }
    }
    if runtime.settle_files().is_err() {
        let (lost_write, trace) = runtime.take_stop();
        match &mut stop {
            Some(EarlyEnd::Error(own_error)) => own_error.message += &format!("\nand then: {lost_write}"),
            _ => (status, stop) = describe_stop(linker, runtime, (lost_write, trace)),
        }
    }
    let result = result.filter(|_| stop.is_none());
    RunSummary { status, result, stop, reached_entry: false, used_world: runtime.used_world() }
}

/// The exit status, and the stop as plain data.
fn describe_stop(
    linker: &Linker<'_>,
    runtime: &Runtime,
    (stop, trace): (runtime::Stop, Trace),
) -> (u8, Option<EarlyEnd>) {
    match stop {
        runtime::Stop::Exit(status) => (status, Some(EarlyEnd::Exit)),
        runtime::Stop::Interrupted => (1, Some(EarlyEnd::Interrupted)),
        runtime::Stop::Output(error) => {
            (1, Some(EarlyEnd::OutputFailed { kind: error.kind(), message: error.to_string() }))
        }
        stop => (1, Some(EarlyEnd::Error(run_error(linker, runtime, &stop, &trace)))),
    }
}

fn run_steps(linker: &Linker<'_>, runtime: &mut Runtime, startup: &Startup) -> runtime::Outcome<()> {
    runtime.declare_plugins(&startup.plugins);
    for step in &startup.steps {
        match step {
            StartupStep::InitialiseShared(item) => {
                let id = linker.box_id(item);
                let instance = linker.shared_instance(runtime, id)?;
                linker.class(runtime, id)?.initialise_shared(runtime, instance)?
            }
            StartupStep::TopLevel(code) => runtime.call_function(linker.main_id(code), &Value::NULL, &[])?,
        };
    }
    Ok(())
}

fn call_entry(
    linker: &Linker<'_>,
    runtime: &mut Runtime,
    entry: &EntryPoint,
    args: &[String],
) -> runtime::Outcome {
    let receiver = match &entry.receiver {
        None => Value::NULL,
        Some(Receiver::Shared(item)) => linker.shared_instance(runtime, linker.box_id(item))?,
        Some(Receiver::New(item)) => {
            let id = linker.box_id(item);
            let instance = linker.class(runtime, id)?.instantiate(runtime)?;
            if let Some(constructor) = linker.constructor(runtime, id, 0)? {
                runtime.call_function(constructor, &instance, &[])?;
            }
            instance
        }
    };
    receiver.as_instance().map_or(Ok(()), |instance| runtime.check_alive(instance))?;
    let words = Array::new();
    args.iter().try_for_each(|word| words.push(Str::new(word)?.into()))?;
    let passed = entry.function.key.arity.min(1) as usize;
    runtime.call_function(linker.main_id(&entry.function), &receiver, &[words.into()][..passed])
}

fn exit_status(result: &Value) -> u8 {
    result.as_int().map_or(u8::from(result.as_bool() == Some(true)), |status| status as u8)
}

/// The text of a value whose text takes none of the program's code.
fn plain_text(runtime: &mut Runtime, value: &Value) -> Option<String> {
    let is_plain = value.is_string() || !value.is_counted();
    is_plain.then(|| shown_text(runtime, value).ok()).flatten()
}

fn shown_text(runtime: &mut Runtime, value: &Value) -> runtime::Outcome<String> {
    runtime.inspect(value).map(|text| text.to_string())
}

fn run_error(linker: &Linker<'_>, runtime: &Runtime, stop: &runtime::Stop, trace: &Trace) -> RunError {
    let (kind, message, hint) = match stop {
        runtime::Stop::Error(error) => {
            (error.kind().name(), error.message().to_string(), runtime.hint(error))
        }
        _ => ("", stop.to_string(), None),
    };
    RunError { kind: kind.to_owned(), message, hint, ..linker.traced(trace) }
}
