//! `hako build`

use std::path::Path;

use hako_driver::build::{BuildError, Builder, Generator, Linkage, Work, infer};
use hako_driver::{Database, Db, Goal, Module, Severity};

use crate::cli::{Artefact, BuildArgs, Codegen, Cpu, Portability};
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
        (Artefact::Obj | Artefact::LlvmIr, _) if args.portability.is_static => {
            return Err(Failure::Usage("only an executable can be `--static`".to_owned()));
        }
        _ => {}
    }
    let program = inputs::program(db, &args.file)?;
    let goal = Goal { least: Severity::Error, lower: true };
    super::shown(db, progress::during("compiling", || hako_driver::compile(db, &[program], goal)))?;
    depfile::write(db, args.depfile.as_deref(), args.depfile_format, out)?;

    // Asking LLVM for its version takes as long as inferring the types of a large program, so the two overlap.
    let builder = std::thread::scope(|scope| {
        let codegen = args.codegen.filter(|_| !matches!(args.emit, Artefact::LlvmIr));
        let find = move || builder(codegen, args.portability, args.no_cache);
        let finding = std::thread::Builder::new().spawn_scoped(scope, find);
        progress::during("compiling", || infer(db, program));
        finding.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(find)
    })?;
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
        Artefact::Exe => progress::during("generating code", || make_executable(db, &builder, program, out))?,
    };
    if db.options().record_executions {
        output::say(describe(work));
    }
    Ok(Status::SUCCESS)
}

pub(super) fn make_executable(
    db: &Database,
    builder: &Builder,
    program: Module,
    out: &Path,
) -> CommandResult<Work> {
    let directory = out.parent().filter(|directory| *directory != "").unwrap_or(Path::new("."));
    let directory = directory.canonicalize().map_err(|error| Failure::on(out, "write", error))?;
    let (executable, work) = builder.executable(db, program, &directory).map_err(Failure::plain)?;
    output_file::write_executable(db, out, &executable)?;
    Ok(work)
}

pub(super) fn builder(
    codegen: Option<Codegen>,
    portability: Portability,
    no_cache: bool,
) -> CommandResult<Builder> {
    let generator = match codegen {
        Some(Codegen::Llvm) => Generator::llvm().map_err(Failure::plain)?,
        Some(Codegen::Cranelift) => Generator::cranelift(),
        None => Generator::llvm().unwrap_or_else(|_| Generator::cranelift()),
    };
    let generator = if portability.cpu == Cpu::Native { generator.for_this_processor() } else { generator };
    let linkage = if portability.is_static { Linkage::Static } else { Linkage::Dynamic };
    Ok(Builder { generator, linkage, cache: if no_cache { None } else { super::cache::open()? } })
}

pub(super) fn describe(work: Work) -> String {
    format!("generated {} of {}", work.generated, output::counted(work.routines, "routine"))
}

fn generate<T>(work: impl FnOnce() -> Result<T, BuildError>) -> CommandResult<T> {
    progress::during("generating code", work).map_err(Failure::plain)
}
