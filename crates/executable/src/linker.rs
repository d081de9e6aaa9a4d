//! The system's linker.

use std::process::Command;
use std::sync::atomic::AtomicBool;

use crate::tools::{ask, filter, in_memory_failed};
use crate::{BuildError, Image};

const C_COMPILER: &str = "cc";

/// `main` and the runtime. See the build script.
static START: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/start.o"));

/// The linker has one standard input, so the objects go into an archive there.
const INPUT: [&str; 3] = ["--whole-archive", "/proc/self/fd/0", "--no-whole-archive"];

/// Whether an executable needs the C library where it runs, or holds its own copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Dynamic,
    Static,
}

/// The C compiler's linker. It is run directly, because the compiler would make temporary files.
pub struct SystemLinker {
    path: String,
    /// How to name standard output to it.
    output: &'static str,
    packs_relocations: bool,
}

impl SystemLinker {
    pub fn find() -> Result<SystemLinker, BuildError> {
        let missing = |_| {
            BuildError(format!(
                "cannot find the linker `{C_COMPILER}`\n\
                 Install a C compiler (on Debian and Ubuntu: `apt install gcc libc6-dev`)."
            ))
        };
        let path = ask(C_COMPILER, &["-print-prog-name=ld"]).map_err(missing)?.trim_end().to_owned();
        let version = ask(&path, &["--version"])?;
        // GNU's linkers would make a file called `-`, and the others a temporary file beside the one named.
        let output = if version.starts_with("GNU") { "/proc/self/fd/1" } else { "-" };
        // Gold refuses the option. Other linkers that do not know it only warn.
        let packs_relocations = cfg!(packs_relocations) && !version.starts_with("GNU gold");
        Ok(SystemLinker { path, output, packs_relocations })
    }

    /// `objects` are those of the image's units, and its [attachment](Image::attachment).
    pub fn executable(
        &self,
        image: &Image<'_>,
        objects: &[Vec<u8>],
        linkage: Linkage,
        interrupt: &AtomicBool,
    ) -> Result<Vec<u8>, BuildError> {
        self.link(&self.arguments_for_executable(linkage)?, image, objects, Some(START), interrupt)
    }

    /// One object file of `objects`, which are those of the image's units.
    pub fn object(
        &self,
        image: &Image<'_>,
        objects: &[Vec<u8>],
        interrupt: &AtomicBool,
    ) -> Result<Vec<u8>, BuildError> {
        let arguments: Vec<_> =
            ["-r", "-o", self.output].into_iter().chain(INPUT).map(str::to_owned).collect();
        self.link(&arguments, image, objects, None, interrupt)
    }

    /// Only the C compiler knows where the C library and its start files are. With `-###` it prints the command that
    /// it would run, last among the lines that start with a space.
    fn arguments_for_executable(&self, linkage: Linkage) -> Result<Vec<String>, BuildError> {
        let kind = if linkage == Linkage::Static { "-static-pie" } else { "-pie" };
        let options =
            format!("-Wl,--gc-sections,-z,noexecstack,-z,relro,-z,now,{},--as-needed", INPUT.join(","));
        let packing: &[&str] = if self.packs_relocations { &["-Wl,-z,pack-relative-relocs"] } else { &[] };
        let libraries = ["-static-libgcc", "-lm", "-lpthread", "-ldl"];
        let request =
            [&["-###", "-fno-use-linker-plugin", kind, "-o", self.output, &options][..], packing, &libraries]
                .concat();
        let answer = ask(C_COMPILER, &request)?;
        match answer.lines().rfind(|line| line.starts_with(' ')).and_then(shlex::split).as_deref() {
            Some([_linker, arguments @ ..]) => Ok(arguments.to_vec()),
            _ => Err(BuildError(format!(
                "`{C_COMPILER} -###` does not say how to link\n{}",
                answer.trim_end()
            ))),
        }
    }

    fn link(
        &self,
        arguments: &[String],
        image: &Image<'_>,
        objects: &[Vec<u8>],
        start: Option<&[u8]>,
        interrupt: &AtomicBool,
    ) -> Result<Vec<u8>, BuildError> {
        let (mut archive, tables) = (ar::Builder::new(Vec::new()), tables(image));
        for (index, object) in objects.iter().chain(&tables).map(Vec::as_slice).chain(start).enumerate() {
            let header = ar::Header::new(format!("{index}.o").into_bytes(), object.len() as u64);
            archive.append(&header, object).map_err(in_memory_failed)?;
        }
        let mut linker = Command::new(&self.path);
        linker.args(arguments);
        filter(linker, &archive.into_inner().map_err(in_memory_failed)?, interrupt)
    }
}

/// The object file that joins the units, unless there is one that holds the whole program.
fn tables(image: &Image<'_>) -> Option<Vec<u8>> {
    let parts = image.units().iter().map(|unit| Some((unit.slots_symbol.as_deref()?, unit.slots.len())));
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    let routines: Vec<_> = image.routines.iter().map(|routine| routine.symbol.as_str()).collect();
    Some(hako_cranelift::tables(&routines, &parts))
}
