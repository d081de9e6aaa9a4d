//! The cache of `hako build`: it saves work, and never changes the result.

mod project;

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use self::project::Project;
use crate::build::generators;
use crate::support::{Finished, Sandbox, has_llvm};

const SMALL: &str = "function twice(n) { return n * 2 }\nprint(twice(21))";

/// What `--stats` says of one build.
#[derive(Debug, PartialEq)]
struct Counts {
    optimised: usize,
    generated: usize,
    routines: usize,
}

/// A sandbox with a cache of its own.
struct Cached {
    sandbox: Sandbox,
    codegen: &'static str,
}

impl Cached {
    fn small() -> Cached {
        Cached { sandbox: Sandbox::of(SMALL), codegen: "cranelift" }
    }

    fn of(project: &Project, codegen: &'static str) -> Cached {
        let cached = Cached { sandbox: Sandbox::new(&[]), codegen };
        cached.save(project);
        cached
    }

    fn save(&self, project: &Project) {
        project.files().iter().for_each(|(name, text)| self.sandbox.write(name, text));
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.sandbox.command(words);
        command.env("HAKO_CACHE_DIR", self.sandbox.path("cache")).env_remove("HAKO_CACHE_MEGABYTES");
        command
    }

    fn build_command(&self, words: &str) -> Command {
        self.command(&format!("build main.hako --verify --stats --codegen {} {words}", self.codegen))
    }

    fn build(&self) -> Counts {
        counts(&mut self.build_command("-o app"))
    }

    #[track_caller]
    fn assert_clean(&self, executables: &[&str]) {
        let clean = counts(&mut self.build_command("--no-cache -o clean"));
        assert_eq!((clean.optimised, clean.generated), (clean.routines, clean.routines));
        let clean = fs::read(self.sandbox.path("clean")).unwrap();
        for name in executables {
            assert!(
                fs::read(self.sandbox.path(name)).unwrap() == clean,
                "`{name}` differs from a clean build"
            );
        }
    }

    /// The output, the status and the trace are those of the VM.
    #[track_caller]
    fn assert_runs_right(&self) -> Finished {
        let seen = |finished: &Finished| {
            let trace = finished.stderr.lines().filter(|line| line.starts_with("  at "));
            (finished.status, finished.stdout.clone(), Vec::from_iter(trace.map(str::to_owned)))
        };
        let built = Finished::of(&mut Command::new(self.sandbox.path("app")), b"");
        assert_eq!(seen(&built), seen(&self.sandbox.hako("run --backend vm main.hako")));
        built
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries =
            walkdir::WalkDir::new(self.sandbox.path("cache")).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }
}

#[track_caller]
fn counts(build: &mut Command) -> Counts {
    let finished = Finished::of(build, b"");
    assert_eq!(finished.status, Some(0), "{finished:?}");
    let numbers = |start: &str| -> Vec<usize> {
        let line = finished.stderr.lines().find(|line| line.starts_with(start)).unwrap_or("0");
        line.split_whitespace().filter_map(|word| word.parse().ok()).collect()
    };
    let generated = numbers("generated ");
    Counts { optimised: numbers("optimised ")[0], generated: generated[0], routines: generated[1] }
}

#[test]
fn a_rebuild_does_only_what_the_edit_reached() {
    for codegen in generators() {
        let mut project = Project::new();
        let cached = Cached::of(&project, codegen);
        let routines = cached.build().routines;
        assert_eq!(cached.build(), Counts { optimised: 0, generated: 0, routines });

        cached
            .sandbox
            .write("m1.hako", "// Every line moves.\n".to_owned() + &cached.sandbox.read("m1.hako"));
        assert_eq!(cached.build(), Counts { optimised: 0, generated: 0, routines });
        assert!(cached.assert_runs_right().stderr.contains("m1.hako:"));

        // These are in the first module, so whatever they renumbered would show in all the others.
        let edits: [fn(&mut project::Function); 5] = [
            |function| function.literal = 5,
            |function| function.statements = 1,
            |function| function.callee = Some(40),
            |function| function.label = "a string that is new".to_owned(),
            |function| function.helper = Some("a_new_method".to_owned()),
        ];
        for edit in edits {
            edit(&mut project.functions[2]);
            cached.save(&project);
            let Counts { optimised, generated, .. } = cached.build();
            assert!(0 < generated && generated <= routines / 3, "{codegen}: {generated} of {routines}");
            // The rest of a unit has to be optimised too, before it can be generated.
            assert!(optimised <= generated + 4, "{codegen}: {optimised} for {generated}");
        }
        cached.assert_clean(&["app"]);
        cached.assert_runs_right();
    }
}

/// `HAKO_BUILD_ROUNDS` and `HAKO_BUILD_SEED` make a longer or another run of it.
#[test]
fn after_random_edits_a_cached_build_equals_a_clean_one() {
    let setting = |name, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(setting("HAKO_BUILD_SEED", 1));
    for codegen in generators() {
        let mut project = Project::new();
        let cached = Cached::of(&project, codegen);
        cached.build();
        let rounds = setting("HAKO_BUILD_ROUNDS", 6);
        for round in 0..if codegen == "llvm" { rounds.div_ceil(50) } else { rounds } {
            println!("{codegen}, round {round}");
            (0..rng.usize(1..6)).for_each(|_| project.edit(&mut rng));
            cached.save(&project);
            cached.build();
            cached.assert_clean(&["app"]);
            cached.assert_runs_right();
        }
    }
}

#[test]
fn generated_programs_run_right_when_they_are_divided() {
    let steps = "if total % 3 == 0 { parts.push(total) } total = total + parts.length()\n".repeat(40);
    // Code that runs only once is too small to fill several units.
    let function = |index| {
        format!(
            "function pad{index}(total) {{ local parts = []\n{steps}}}\nfor n in 1..3 {{ pad{index}(n) }}\n"
        )
    };
    let padding = String::from_iter((0..30).map(function));
    for codegen in generators() {
        let cached = Cached { sandbox: Sandbox::new(&[("padding.hako", &padding)]), codegen };
        for seed in 0..3 {
            let program = hako_difftest::generate(seed);
            cached.sandbox.write("main.hako", format!("using \"padding.hako\" as Padding\n{program}"));
            counts(&mut cached.build_command("--emit obj -o main.o"));
            let object = fs::read(cached.sandbox.path("main.o")).unwrap();
            assert!(String::from_utf8_lossy(&object).contains(".slots"), "the program is not divided");
            cached.build();
            cached.assert_runs_right();
        }
    }
}

#[test]
fn a_divided_program_gives_one_object_file() {
    let cached = Cached::of(&Project::new(), "cranelift");
    counts(&mut cached.build_command("--emit obj -o main.o"));
    let symbols = |flag| {
        Finished::of(Command::new("nm").arg(flag).arg(cached.sandbox.path("main.o")), b"").quiet_success()
    };
    assert_eq!(symbols("--undefined-only"), "");
    assert!(symbols("--defined-only").contains(" hako_entries\n"));
}

#[test]
fn damaged_files_are_ignored_and_made_again() {
    let cached = Cached::small();
    let first = cached.build();
    type Damage = fn(&mut Vec<u8>, &[u8]);
    let damages: [Damage; 4] = [
        |bytes, _| bytes.clear(),
        |bytes, _| bytes.truncate(bytes.len() - 1),
        |bytes, _| bytes[40] ^= 1,
        |bytes, another_file| *bytes = another_file.to_vec(),
    ];
    for damage in damages {
        let files = cached.files();
        let contents = Vec::from_iter(files.iter().map(|path| fs::read(path).unwrap()));
        for (index, path) in files.iter().enumerate() {
            let mut bytes = contents[index].clone();
            damage(&mut bytes, &contents[(index + 1) % files.len()]);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(cached.build(), first);
        cached.assert_clean(&["app"]);
    }
    assert_eq!(cached.build().generated, 0);
}

#[test]
fn a_cache_that_cannot_be_written_is_passed_over() {
    let cached = Cached::small();
    cached.sandbox.write("cache", "a file is in the way");
    let first = cached.build();
    assert_eq!(cached.build(), first);

    fs::remove_file(cached.sandbox.path("cache")).unwrap();
    cached.build();
    for path in cached.files() {
        fs::remove_file(&path).unwrap();
        fs::create_dir(&path).unwrap();
    }
    assert_eq!(cached.build(), first);
    assert_eq!(cached.files(), [] as [PathBuf; 0]);
    cached.assert_clean(&["app"]);
}

#[test]
fn the_cache_is_private_and_is_not_used_otherwise() {
    let cached = Cached::small();
    let first = cached.build();
    for entry in walkdir::WalkDir::new(cached.sandbox.path("cache")) {
        assert_eq!(entry.unwrap().metadata().unwrap().mode() & 0o077, 0);
    }
    fs::set_permissions(cached.sandbox.path("cache/code"), fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(cached.build(), first);
    assert!(Finished::of(&mut cached.command("cache"), b"").stderr.contains("is not private to you"));
}

#[test]
fn another_hako_takes_nothing_from_the_cache() {
    let cached = Cached::small();
    let first = cached.build();
    let other = cached.sandbox.path("other-hako");
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_hako")).arg(&other).status().unwrap().success());
    let mut build = Command::new(other);
    build.args(cached.build_command("-o app").get_args()).current_dir(cached.sandbox.path("."));
    assert_eq!(counts(build.env("HAKO_CACHE_DIR", cached.sandbox.path("cache"))), first);
}

#[test]
fn another_llvm_generates_again() {
    if !has_llvm() {
        return;
    }
    let cached = Cached { codegen: "llvm", ..Cached::small() };
    let path = std::env::var("PATH").unwrap();
    let build_with_wrappers = |comment: &str| {
        for directory in std::env::split_paths(&path) {
            for tool in fs::read_dir(directory).into_iter().flatten().flatten() {
                let name = tool.file_name().to_string_lossy().into_owned();
                if ["opt", "clang"].contains(&name.trim_end_matches(|c: char| c == '-' || c.is_ascii_digit()))
                {
                    // Another process writes it, since a file that a thread here has open cannot be run.
                    let script = format!("#!/bin/sh\n# {comment}\nexec '{}' \"$@\"\n", tool.path().display());
                    cached.sandbox.write("script", script);
                    let mut install = Command::new("install");
                    install
                        .args(["-D", "script", &format!("tools/{name}")])
                        .current_dir(cached.sandbox.path("."));
                    assert!(install.status().unwrap().success());
                }
            }
        }
        let tools = format!("{}:{path}", cached.sandbox.path("tools").display());
        [(); 2].map(|()| counts(cached.build_command("-o app").env("PATH", &tools)).generated)
    };
    assert_eq!(build_with_wrappers("one build"), [2, 0]);
    assert_eq!(build_with_wrappers("another of the same version"), [2, 0]);
}

#[test]
fn builds_that_run_at_once_or_are_killed_do_no_harm() {
    let cached = Cached::of(&Project::new(), "cranelift");
    let start =
        |name: &str| cached.build_command(&format!("-o {name}")).stderr(Stdio::null()).spawn().unwrap();
    for _ in 0..2 {
        let (before, mut build) = (cached.files().len(), start("killed"));
        while cached.files().len() < before + 3 && build.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        build.kill().unwrap();
        build.wait().unwrap();
    }
    let builds = ["a", "b"].map(start);
    Finished::of(&mut cached.command("cache clear"), b"").quiet_success();
    for mut build in builds {
        assert!(build.wait().unwrap().success());
    }
    cached.build();
    cached.assert_clean(&["a", "b", "app"]);
}

#[test]
fn the_cache_keeps_to_its_limit() {
    let cached = Cached::small();
    cached.build();
    // What killed builds could have left, many times as much as the limit allows.
    let leftovers =
        Vec::from_iter((0..64).flat_map(|shard| {
            (0..20).map(move |number| format!("cache/code/{shard:02}/{number}.unfinished"))
        }));
    leftovers.iter().for_each(|name| cached.sandbox.write(name, "x"));

    cached.sandbox.write("main.hako", SMALL.replace("21", "22"));
    let build = || counts(cached.build_command("-o app").env("HAKO_CACHE_MEGABYTES", "1"));
    let before = cached.files();
    assert_eq!(build().generated, 2);
    let after = cached.files();
    let added = after.iter().find(|path| !before.contains(path)).unwrap();
    let in_shard = after.iter().filter(|path| path.parent() == added.parent());
    let bytes: u64 = in_shard.map(|path| fs::metadata(path).unwrap().len().next_multiple_of(4096)).sum();
    assert!(bytes <= 1_000_000 / 64, "{bytes}");
    assert_eq!(build().generated, 0);

    let mut refused = cached.build_command("-o app");
    Finished::of(refused.env("HAKO_CACHE_MEGABYTES", "lots"), b"").says(2, "must be a whole number");
}

#[test]
fn the_cache_can_be_shown_cleared_and_left_alone() {
    let cached = Cached::small();
    // Without hako's own variable, XDG's decides.
    let hako = |words: &str| {
        let mut command = cached.command(words);
        command.env_remove("HAKO_CACHE_DIR").env("XDG_CACHE_HOME", cached.sandbox.path("cache"));
        Finished::of(command.env("HOME", cached.sandbox.path("home")), b"").quiet_success()
    };
    let place = cached.sandbox.path("cache/hako");
    let shown = |files: usize| format!("{}\n0.0 MB in {files} files, of at most 512 MB\n", place.display());
    hako("build main.hako --codegen cranelift --no-cache -o app");
    assert_eq!((hako("cache clear"), hako("cache")), (String::new(), shown(0)));
    assert!(!cached.sandbox.path("cache").exists());

    hako("build main.hako --codegen cranelift -o app");
    assert_eq!(hako("cache"), shown(2));
    cached.sandbox.write("cache/hako/code/00/notes.txt", "not hako's");
    hako("cache clear");
    assert_eq!(cached.files(), [cached.sandbox.path("cache/hako/code/00/notes.txt")]);
}
