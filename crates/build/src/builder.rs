//! The steps of a build: lay the program out, get each unit's object file, and link them.

use std::path::Path;

use hako_base::{FunctionRef, Place, PluginLibrary, Site, Startup, relative_path};
use hako_executable::{
    BuildError, Digest, Division, Generator, Image, Linkage, Synopsis, SystemLinker, Unit,
};
use hako_hir::{Module, load_order, makes_plugin_box, project_directory};
use hako_opt::{Optimised, Settings, Thrift};
use hako_queries::inference::startup;
use hako_queries::{Database, Db, DbProgram, parallel_map};

use crate::Cache;
use crate::side_by_side::both;
use crate::synopses::{Subject, optimised, synopses};

/// Builds programs, which must have no errors. The result is the same with a cache as without.
///
/// If the database is [interrupted](Database::interrupt), a build unwinds as a cancelled query does.
pub struct Builder {
    pub generator: Generator,
    pub linkage: Linkage,
    pub cache: Option<Cache>,
}

/// How much a build had to do.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    /// All that a run can reach.
    pub routines: usize,
    /// Those whose machine code was not in the cache.
    pub generated: usize,
}

impl Builder {
    /// `directory` is the canonical path of where it will lie, from which it finds its plugins.
    pub fn executable(
        &self,
        db: &Database,
        program: Module,
        directory: &Path,
    ) -> Result<(Vec<u8>, Work), BuildError> {
        let (linker, startup) = (SystemLinker::find()?, startup_from(db, program, directory));
        if self.linkage == Linkage::Static && !startup.plugins.is_empty() {
            return Err(BuildError(
                "a static executable cannot load plugins, and this program uses one".to_owned(),
            ));
        }
        self.with_image(db, program, startup, self.generator.division(), |image| {
            // One core often has nothing to do while the other waits for LLVM.
            let (generated, attachment) = both(
                db,
                |db| self.objects(db, program, image),
                |db| image.attachment(places_of_sites(db, program, image), project_directory(db, program)),
            );
            let (mut objects, work) = generated?;
            objects.push(attachment);
            Ok((linker.executable(image, &objects, self.linkage, db.interrupt())?, work))
        })
    }

    /// A position-independent object file that defines `hako_context` and `hako_entries`.
    pub fn object(&self, db: &Database, program: Module) -> Result<(Vec<u8>, Work), BuildError> {
        self.with_image(db, program, startup(db, program, None), self.generator.division(), |image| {
            let (mut objects, work) = self.objects(db, program, image)?;
            let object = match image.units() {
                [only] if only.is_whole_program() => objects.remove(0),
                _ => SystemLinker::find()?.object(image, &objects, db.interrupt())?,
            };
            Ok((object, work))
        })
    }

    /// The whole program as one module.
    pub fn llvm_ir(&self, db: &Database, program: Module) -> Result<String, BuildError> {
        self.with_image(db, program, startup(db, program, None), Division::Undivided, |image| {
            let unit = &image.units()[0];
            Ok(self.generator.llvm_ir(unit, &code_of(db, subject(db, program), unit)))
        })
    }

    fn with_image<T>(
        &self,
        db: &Database,
        program: Module,
        startup: Startup,
        division: Division,
        emit: impl FnOnce(&Image<'_>) -> Result<T, BuildError>,
    ) -> Result<T, BuildError> {
        let _trim = TrimAtEnd(self.cache.as_ref());
        let synopses: Vec<Synopsis> = synopses(db, subject(db, program), self.cache.as_ref());
        let image = Image::new(&DbProgram { db, program }, startup, synopses.iter().collect(), division)?;
        let result = emit(&image);
        // A tool that was stopped has failed, but that is no error of the build.
        db.unwind_if_interrupted();
        result
    }

    /// The object file of each unit, in order.
    fn objects(
        &self,
        db: &Database,
        program: Module,
        image: &Image<'_>,
    ) -> Result<(Vec<Vec<u8>>, Work), BuildError> {
        let (cache, units, verifies) = (self.cache.as_ref(), image.units(), db.options().verify);
        let key = |unit: &Unit<'_>| Digest::of(&(self.generator.key(unit), verifies));
        let kept = parallel_map(db, units, |_, unit| cache?.get(key(unit)));

        // These are mapped apart from the rest, so that a few of them are still spread over the cores.
        let missing: Vec<_> =
            units.iter().zip(&kept).filter(|(_, kept)| kept.is_none()).map(|(unit, _)| unit).collect();
        let generated = parallel_map(db, &missing, |db, unit| {
            let object = self.generator.object(
                unit,
                &code_of(db, subject(db, program), unit),
                verifies,
                db.interrupt(),
            )?;
            if let Some(cache) = cache {
                cache.put(key(unit), &object);
            }
            Ok(object)
        });

        let work = Work {
            routines: units.iter().map(|unit| unit.routines().len()).sum(),
            generated: missing.iter().map(|unit| unit.routines().len()).sum(),
        };
        let mut generated = generated.into_iter();
        let object =
            |kept: Option<Vec<u8>>| kept.map_or_else(|| generated.next().expect("it was missing"), Ok);
        Ok((kept.into_iter().map(object).collect::<Result<_, BuildError>>()?, work))
    }
}

/// With the plugins as an executable in `directory` sees them, and with none if it can make no box of theirs.
fn startup_from(db: &Database, program: Module, directory: &Path) -> Startup {
    let startup = startup(db, program, None);
    let needs_plugins = load_order(db, program).iter().any(|&module| makes_plugin_box(db, module));
    let seen_from_there = |library: &PluginLibrary| PluginLibrary {
        directory: relative_path(&library.directory, directory).into(),
        ..library.clone()
    };
    Startup {
        plugins: startup.plugins.iter().filter(|_| needs_plugins).map(seen_from_there).collect(),
        ..startup
    }
}

fn subject(db: &Database, program: Module) -> Subject {
    let settings =
        Settings { checks_kinds: db.options().verify, thrift: Thrift::OutsideLoops, ..Settings::default() };
    Subject { program, settings }
}

/// Keeps the cache within its limit, even if the build fails or is interrupted.
struct TrimAtEnd<'a>(Option<&'a Cache>);

impl Drop for TrimAtEnd<'_> {
    fn drop(&mut self) {
        if let Some(cache) = self.0 {
            cache.trim();
        }
    }
}

fn code_of<'db>(db: &'db Database, subject: Subject, unit: &Unit<'_>) -> Vec<&'db Optimised> {
    unit.routines().map(|routine| &**optimised(db, subject, routine)).collect()
}

fn places_of_sites(db: &Database, program: Module, image: &Image<'_>) -> Vec<Place> {
    let sites: Vec<(&FunctionRef, Site)> = image.sites().collect();
    let runs: Vec<_> = sites.chunk_by(|(a, _), (b, _)| std::ptr::eq(*a, *b)).collect();
    let places = parallel_map(db, &runs, |db, run| {
        let sites = run.iter().map(|&(_, site)| site);
        let places = DbProgram { db, program }
            .places(run[0].0, sites)
            .expect("the code comes from functions that exist");
        let path = relative_path(&run[0].0.file, project_directory(db, program)).display().to_string();
        places.into_iter().map(|place| Place { path: path.clone(), ..place }).collect::<Vec<_>>()
    });
    places.into_iter().flatten().collect()
}
