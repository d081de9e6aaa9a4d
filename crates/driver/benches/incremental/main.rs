//! Times cold and incremental compiles, through the session that `hako watch` uses.
//!
//! ```text
//! cargo bench -p hako-driver                  a generated project of 100,000 lines
//! cargo bench -p hako-driver -- 1000000       one of that many lines
//! cargo bench -p hako-driver -- DIRECTORY     the .hako files there, which are copied and left as they are
//! ```
//!
//! The files are held in memory. An edit changes the number in a `local salt = N` line or adds a method
//! above it, so the files of a directory need such lines.

mod project;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hako_driver::{Database, Disk, Goal, MemoryFiles, Options, Session, Severity, with_large_stack};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SALT: &str = "local salt = ";

fn main() {
    let argument = std::env::args().skip(1).find(|word| !word.starts_with("--"));
    let files = match argument.as_deref().map(|word| word.parse().map_err(|_| word)) {
        None => project::generate(100_000),
        Some(Ok(lines)) => project::generate(lines),
        Some(Err(directory)) => read(Path::new(directory)),
    };
    with_large_stack(|| measure(&files));
}

fn read(directory: &Path) -> BTreeMap<PathBuf, String> {
    let files = Disk::walk(directory, |_| {}).map(|path| {
        let path = path?;
        let text = std::fs::read_to_string(&path)?;
        std::io::Result::Ok((Path::new("/").join(path.strip_prefix(directory).unwrap_or(&path)), text))
    });
    files.collect::<Result<_, _>>().expect("the directory can be read")
}

fn measure(files: &BTreeMap<PathBuf, String>) {
    let mut bench = Bench::cold(files);
    let mut editable: Vec<_> = files.iter().filter(|(_, text)| text.contains(SALT)).collect();
    // The file that the most others import comes last.
    let mut importers: BTreeMap<&str, usize> = BTreeMap::new();
    let usings = files.values().flat_map(|text| text.lines()).filter(|line| line.starts_with("using"));
    usings
        .filter_map(|line| line.split('"').nth(1))
        .for_each(|file| *importers.entry(file).or_default() += 1);
    editable.sort_by_cached_key(|(path, _)| importers.get(&*path.file_name()?.to_string_lossy()).copied());
    let [first_edits @ .., leaf, shared] = &editable[..] else {
        return println!("to time edits, two files need a line `{SALT}N`");
    };

    let times = first_edits.iter().take(20).map(|(path, text)| bench.save(path, salted(text, 1)));
    report("first edit to a file", times.collect());
    for (path, text) in [leaf, shared] {
        let mut time = |what: &str, count, edit: &dyn Fn(usize) -> String| {
            let times = (1..=count).map(|round| bench.save(path, edit(round))).collect();
            report(&format!("{what} in {}", path.strip_prefix("/").unwrap_or(path).display()), times);
            bench.save(path, text.to_string());
        };
        time("edit a function", 200, &|round| salted(text, round));
        time("add a method", 20, &|round| at_method(text, &format!("added{round}() {{ return 1 }}\n  ")));
        time("rename a method", 20, &|round| at_method(text, &format!("renamed{round}_")));
    }
}

fn salted(text: &str, round: usize) -> String {
    text.replacen(SALT, &format!("{SALT}{round}"), 1)
}

/// Inserts text before the name of the first method that has salt.
fn at_method(text: &str, inserted: &str) -> String {
    let parameters = text[..text.find(SALT).unwrap_or_default()].rfind('(').unwrap_or_default();
    let name = text[..parameters].rfind(char::is_whitespace).map_or(0, |space| space + 1);
    format!("{}{inserted}{}", &text[..name], &text[name..])
}

struct Bench {
    disk: Arc<MemoryFiles>,
    session: Session,
}

impl Bench {
    fn cold(files: &BTreeMap<PathBuf, String>) -> Bench {
        let disk = Arc::new(MemoryFiles::default());
        files.iter().for_each(|(path, text)| disk.write(path, text));
        let began = Instant::now();
        let db = Database::new(disk.clone(), Options::default());
        let mut session = Session::new(db, vec!["/".into()], Goal { least: Severity::Mistake, lower: true });
        session.compile().expect("nothing interrupts it");
        let time = began.elapsed();
        let lines: usize = files.values().map(|text| text.lines().count()).sum();
        println!("{lines} lines, {:?}", session.totals());
        report("cold compile", vec![time]);
        Bench { disk, session }
    }

    fn save(&mut self, path: &Path, text: String) -> Duration {
        self.disk.write(path, text);
        let hints = BTreeSet::from([path.to_owned()]);
        let began = Instant::now();
        self.session.update(&hints);
        self.session.compile().expect("nothing interrupts it");
        began.elapsed()
    }
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    if let Some(median) = times.get(times.len() / 2) {
        println!("{what:<36} {:>10.3} ms  (median of {})", median.as_secs_f64() * 1e3, times.len());
    }
}
