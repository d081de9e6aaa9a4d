//! `hako compile`

use std::path::Path;
use std::time::Instant;

use hako_driver::dump::{Format, emit_mir};
use hako_driver::{Database, Goal, Severity};

use crate::cli::{CompileArgs, MirFormat};
use crate::failure::{CommandResult, Status};
use crate::output::counted;
use crate::{depfile, inputs, output, output_file, progress};

pub(super) fn compile(db: &Database, args: &CompileArgs) -> CommandResult {
    let began = Instant::now();
    let compiled = progress::during("compiling", || {
        let programs = inputs::programs(db, &args.paths)?;
        Ok(hako_driver::compile(db, &programs, Goal { least: Severity::Warning, lower: true }))
    });
    let compiled = super::shown(db, compiled?)?;
    let standard_output = Path::new(output_file::STANDARD_OUTPUT);
    let target = match &args.output {
        Some(path) => Some(path.as_path()),
        None if args.emit.is_some() => Some(standard_output),
        None => None,
    };
    if let Some(path) = target {
        let format = match args.emit {
            None | Some(MirFormat::Mir) => Format::Text,
            Some(MirFormat::MirJson) => Format::Json,
        };
        depfile::write(db, args.depfile.as_deref(), args.depfile_format, path)?;
        output_file::write_text(db, path, &emit_mir(db, &compiled.modules, format))?;
    }
    if !target.is_some_and(output_file::is_standard_output) {
        let (functions, files) =
            (counted(compiled.functions, "function"), counted(compiled.file_count(db), "file"));
        output::print(&format!(
            "compiled {functions} from {files} in {}\n",
            output::duration(began.elapsed())
        ))?;
    }
    Ok(Status::SUCCESS)
}
