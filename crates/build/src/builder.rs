//! The steps of a build: lay the program out, get each unit's object file, and link them.

use hako_base::{FunctionRef, Place, Site};
use hako_executable::{
    BuildError, Digest, Division, Executable, Generator, Image, Synopsis, SystemLinker, Unit,
};
use hako_hir::Module;
use hako_opt::{Optimised, Settings, Thrift};
use hako_queries::inference::startup;
use hako_queries::{Database, Db, DbProgram, parallel_map, workers};

use crate::Cache;
use crate::synopses::{Subject, optimised, synopses};

/// Builds programs, which must have no errors. The result is the same with a cache as without.
///
/// If the database is [interrupted](Database::interrupt), a build unwinds as a cancelled query does.
pub struct Builder {
    pub generator: Generator,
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
    pub fn executable(&self, db: &Database, program: Module) -> Result<(Executable, Work), BuildError> {
        let linker = SystemLinker::find()?;
        self.with_image(db, program, self.generator.division(), |image| {
            // One core often has nothing to do while the other waits for LLVM or the linker.
            let (linked, places) = both(
                db,
                |db| {
                    let (objects, work) = self.objects(db, program, image)?;
                    Ok((linker.library(image, &objects, db.interrupt())?, work))
                },
                |db| places_of_sites(db, program, image),
            );
            let (library, work) = linked?;
            Ok((Executable::new(image, library, places), work))
        })
    }

    /// A position-independent object file that defines `hako_context` and `hako_entries`.
    pub fn object(&self, db: &Database, program: Module) -> Result<(Vec<u8>, Work), BuildError> {
        self.with_image(db, program, self.generator.division(), |image| {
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
        self.with_image(db, program, Division::Undivided, |image| {
            let unit = &image.units()[0];
            Ok(self.generator.llvm_ir(unit, &code_of(db, subject(db, program), unit)))
        })
    }

    fn with_image<T>(
        &self,
        db: &Database,
        program: Module,
        division: Division,
        emit: impl FnOnce(&Image<'_>) -> Result<T, BuildError>,
    ) -> Result<T, BuildError> {
        let _trim = TrimAtEnd(self.cache.as_ref());
        let synopses: Vec<Synopsis> = synopses(db, subject(db, program), self.cache.as_ref());
        let startup = startup(db, program, None);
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
        DbProgram { db, program }.places(run[0].0, sites).expect("the code comes from functions that exist")
    });
    places.into_iter().flatten().collect()
}

/// Does two jobs, at the same time if there are workers.
fn both<A: Send, B: Send>(
    db: &Database,
    first: impl FnOnce(&Database) -> A + Send,
    second: impl FnOnce(&Database) -> B + Send,
) -> (A, B) {
    let Some(pool) = workers() else { return (first(db), second(db)) };
    let (for_first, for_second) = (db.clone(), db.clone());
    pool.join(move || first(&for_first), move || second(&for_second))
}
