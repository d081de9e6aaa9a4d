//! `hako build`

use hako_driver::build::{BuildError, Builder, Generator, Work};
use hako_driver::{Database, Db, Goal, Severity};

use crate::cli::{Artefact, BuildArgs, Codegen, Cpu};
use crate::failure::{CommandResult, Failure, Status};
use crate::{depfile, inputs, output, output_file, progress};

pub(super) fn build(db: &Database, args: &BuildArgs) -> CommandResult {
    let out = args.output.as_path();
    match (args.emit, args.codegen) {
        (Artefact::LlvmIr, Some(Codegen::Cranelift)) => {
            return Err(Failure::Usage("Cranelift makes no LLVM IR".to_owned()));
        }
        (Artefact::Exe | Artefact::Obj, _) if out == output_file::STANDARD_OUTPUT => {
            return Err(Failure::Usage("only `--emit llvm-ir` can go to standard output".to_owned()));
        }
        _ => {}
    }
    let program = inputs::program(db, &args.file)?;
    // Asking LLVM for its version takes as long as compiling thousands of lines, so the two overlap.
    let (compilation, builder) = std::thread::scope(|scope| {
        let codegen = args.codegen.filter(|_| !matches!(args.emit, Artefact::LlvmIr));
        let find = move || builder(codegen, args.no_cache);
        let finding = std::thread::Builder::new().spawn_scoped(scope, find);
        let goal = Goal { least: Severity::Error, lower: true };
        let compilation = progress::during("compiling", || hako_driver::compile(db, &[program], goal));
        let found = finding.ok().and_then(|thread| thread.join().ok());
        (compilation, found.unwrap_or_else(find))
    });
    super::shown(db, compilation)?;
    depfile::write(db, args.depfile.as_deref(), args.depfile_format, out)?;

    let mut builder = builder?;
    if args.cpu == Cpu::Native {
        builder.generator = builder.generator.for_this_processor();
    }
    let work = match args.emit {
        Artefact::LlvmIr => {
            let text = generate(|| builder.llvm_ir(db, program))?;
            output_file::write_text(db, out, &text)?;
            return Ok(Status::SUCCESS);
        }
        Artefact::Obj => {
            let (object, work) = generate(|| builder.object(db, program))?;
            output_file::write_bytes(db, out, &object)?;
            work
        }
        Artefact::Exe => {
            let (executable, work) = generate(|| builder.executable(db, program))?;
            output_file::write_executable(db, out, |file| executable.write_to(file))?;
            work
        }
    };
    if db.options().record_executions {
        output::say(describe(work));
    }
    Ok(Status::SUCCESS)
}

pub(super) fn builder(codegen: Option<Codegen>, no_cache: bool) -> CommandResult<Builder> {
    let generator = match codegen {
        Some(Codegen::Llvm) => Generator::llvm().map_err(failure)?,
        Some(Codegen::Cranelift) => Generator::cranelift(),
        None => Generator::llvm().unwrap_or_else(|_| Generator::cranelift()),
    };
    Ok(Builder { generator, cache: if no_cache { None } else { super::cache::open()? } })
}

pub(super) fn describe(work: Work) -> String {
    format!("generated {} of {}", work.generated, output::counted(work.routines, "routine"))
}

pub(super) fn failure(error: BuildError) -> Failure {
    Failure::Error(error.to_string())
}

fn generate<T>(work: impl FnOnce() -> Result<T, BuildError>) -> CommandResult<T> {
    progress::during("generating code", work).map_err(failure)
}
