//! Running a program from its first initialiser to its exit status.

use hako_base::{EntryPoint, Id, Receiver, RunError, Site, Startup, StartupStep, TraceFrame};
use hako_runtime::{self as runtime, Array, Runtime, Str, Trace, Value};

use crate::{EarlyEnd, Linker, RunSummary};

/// Runs the start-up steps and the entry point, calling all code through the runtime's engine.
pub fn run(linker: &Linker<'_>, runtime: &mut Runtime, startup: &Startup, args: &[String]) -> RunSummary {
    let ending = run_steps(linker, runtime, startup, args).map_err(|_| runtime.take_stop());
    conclude(linker, runtime, ending)
}

/// Like [`run`], for a prompt: only a top-level `return` gives a result, and that may be any value.
pub fn evaluate(linker: &Linker<'_>, runtime: &mut Runtime, startup: &Startup) -> RunSummary {
    let (mut ending, mut result) =
        (run_steps(linker, runtime, startup, &[]).map_err(|_| runtime.take_stop()), None);
    if let Err((runtime::Stop::Halt(value), _)) = &ending {
        match shown_text(runtime, value) {
            Ok(text) => result = Some(text),
            Err(_) => ending = Err(runtime.take_stop()),
        }
    }
    RunSummary { result, ..conclude(linker, runtime, ending) }
}

fn conclude(
    linker: &Linker<'_>,
    runtime: &mut Runtime,
    mut ending: Result<Value, (runtime::Stop, Trace)>,
) -> RunSummary {
    if runtime.flush().is_err() {
        let failed_output = runtime.take_stop();
        // The program's own error says more than the loss of its output.
        if matches!(ending, Ok(_) | Err((runtime::Stop::Halt(_) | runtime::Stop::Exit(_), _))) {
            ending = Err(failed_output);
        }
    }
    let (status, result, stop) = match ending {
        Ok(result) | Err((runtime::Stop::Halt(result), _)) => {
            (exit_status(&result), plain_text(runtime, &result), None)
        }
        Err((runtime::Stop::Exit(status), _)) => (status, None, Some(EarlyEnd::Exit)),
        Err((runtime::Stop::Interrupted, _)) => (1, None, Some(EarlyEnd::Interrupted)),
        Err((runtime::Stop::Output(error), _)) => {
            (1, None, Some(EarlyEnd::OutputFailed { kind: error.kind(), message: error.to_string() }))
        }
        Err((stop, trace)) => (1, None, Some(EarlyEnd::Error(run_error(linker, runtime, &stop, &trace)))),
    };
    RunSummary { status, result, stop, used_world: runtime.used_world() }
}

fn run_steps(
    linker: &Linker<'_>,
    runtime: &mut Runtime,
    startup: &Startup,
    args: &[String],
) -> runtime::Outcome {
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
    startup.entry.as_ref().map_or(Ok(Value::NULL), |entry| call_entry(linker, runtime, entry, args))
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
    let text = runtime.text(value)?;
    Ok(if value.is_string() { format!("{text:?}") } else { text.to_string() })
}

fn run_error(linker: &Linker<'_>, runtime: &Runtime, stop: &runtime::Stop, trace: &Trace) -> RunError {
    let (kind, message, hint) = match stop {
        runtime::Stop::Error(error) => {
            (error.kind().name(), error.message().to_string(), runtime.hint(error))
        }
        _ => ("", stop.to_string(), None),
    };
    let (inner, omitted_frames, outer) = trace.parts();
    let frames = inner.iter().chain(outer).map(|frame| {
        let (function, routine) = linker.routine(frame.function);
        TraceFrame { function, routine, site: Site::new(frame.site as usize) }
    });
    RunError { kind: kind.to_owned(), message, hint, trace: frames.collect(), omitted_frames }
}
