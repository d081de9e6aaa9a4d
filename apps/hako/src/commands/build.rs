//! `hako build`

use hako_driver::build::{BuildError, Generator, Image};
use hako_driver::{Database, Db, Goal, Module, Severity};

use crate::cli::{Artefact, BuildArgs, Codegen};
use crate::failure::{CommandResult, Failure, Status};
use crate::{depfile, inputs, output_file, progress};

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
    let goal = Goal { least: Severity::Error, lower: true };
    super::shown(db, progress::during("compiling", || hako_driver::compile(db, &[program], goal)))?;
    depfile::write(db, args.depfile.as_deref(), args.depfile_format, out)?;

    let cranelift = || Generator::Cranelift { verifies: db.options().verify };
    let generator = || match args.codegen {
        Some(Codegen::Llvm) => Generator::llvm(),
        Some(Codegen::Cranelift) => Ok(cranelift()),
        None => Ok(Generator::llvm().unwrap_or_else(|_| cranelift())),
    };
    match args.emit {
        Artefact::LlvmIr => {
            let text = generate(db, program, |image| Ok(image.llvm_ir()))?;
            output_file::write_text(db, out, &text)?;
        }
        Artefact::Obj => {
            let object = generate(db, program, |image| image.object(&generator()?))?;
            output_file::write_bytes(db, out, &object)?;
        }
        Artefact::Exe => {
            let executable = generate(db, program, |image| image.executable(&generator()?))?;
            output_file::write_executable(db, out, |file| executable.write_to(file))?;
        }
    }
    Ok(Status::SUCCESS)
}

fn generate<T>(
    db: &Database,
    program: Module,
    emit: impl FnOnce(&Image<'_>) -> Result<T, BuildError>,
) -> CommandResult<T> {
    progress::during("generating code", || hako_driver::build::build(db, program, emit))
        .map_err(|error| Failure::Error(error.to_string()))
}
