//! Hands batches of seeds to copies of this program, so that a crash is one more fault with a known seed.

use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use hako_difftest::shrink;

use crate::Args;
use crate::worker::{PASSED, PASSED_IN_PART};

/// Batches grow until one takes this long.
const BATCH_TIME: Duration = Duration::from_secs(2);

const PROGRESS_EVERY: u64 = 10_000;

struct Run<'a> {
    args: &'a Args,
    started: Instant,
    next_seed: AtomicU64,
    checked: AtomicU64,
    in_part: AtomicU64,
    faults: AtomicU64,
}

/// Gives whether no fault was found.
pub(crate) fn run(args: &Args) -> io::Result<bool> {
    let [checked, in_part, faults] = Default::default();
    let run = Run { args, started: Instant::now(), next_seed: args.first.into(), checked, in_part, faults };
    let jobs = args.jobs.map_or_else(|| thread::available_parallelism().map(usize::from), Ok)?;
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..jobs).map(|_| scope.spawn(|| run.take_batches())).collect();
        jobs.into_iter().try_for_each(|job| job.join().expect("a job does not panic"))
    })?;
    run.print_totals();
    Ok(run.faults.into_inner() == 0)
}

impl Run<'_> {
    fn take_batches(&self) -> io::Result<()> {
        let last = self.args.count.map_or(u64::MAX, |count| self.args.first.saturating_add(count));
        let (mut seeds, mut size) = (0..0, 4);
        while self.faults.load(Relaxed) < self.args.faults
            && self.args.seconds.is_none_or(|limit| self.started.elapsed().as_secs() < limit)
        {
            if seeds.is_empty() {
                let first = self.next_seed.fetch_add(size, Relaxed);
                seeds = first..last.min(first + size);
            }
            if seeds.is_empty() {
                break;
            }
            let started = Instant::now();
            let answer = Answer::to(["--worker", &format!("{},{}", seeds.start, seeds.end)])?;
            if started.elapsed() < BATCH_TIME {
                size *= 2;
            }
            let passed = answer.output.lines().take_while(|line| line.starts_with(PASSED));
            self.in_part
                .fetch_add(passed.clone().filter(|&line| line == PASSED_IN_PART).count() as u64, Relaxed);
            let mut done = passed.count() as u64;
            if !answer.status.success() {
                self.faults.fetch_add(1, Relaxed);
                self.report(seeds.start + done, answer)?;
                done += 1;
            }
            seeds.start += done;
            let checked_before = self.checked.fetch_add(done, Relaxed);
            if (checked_before + done) / PROGRESS_EVERY > checked_before / PROGRESS_EVERY {
                self.print_totals();
            }
        }
        Ok(())
    }

    fn report(&self, seed: u64, mut answer: Answer) -> io::Result<()> {
        let (mut input, summary) = (self.args.input(seed), answer.summary());
        println!("seed {seed}: {summary}");
        if !self.args.no_shrink {
            let file = tempfile::NamedTempFile::new()?;
            input = shrink(&input, |candidate| {
                let path = file.path().to_string_lossy();
                let tried = fs::write(&file, candidate).and_then(|()| Answer::to(["--file", &path]));
                let Ok(tried) = tried else { return false };
                let has_same_fault = !tried.status.success() && tried.summary() == summary;
                if has_same_fault {
                    answer = tried;
                }
                has_same_fault
            });
        }
        let detail: Vec<_> =
            answer.output.lines().skip_while(|line| line.starts_with(PASSED)).skip(1).collect();
        println!("{}\n{}---- the input of seed {seed}\n{input}\n----", detail.join("\n"), answer.errors);
        Ok(())
    }

    fn print_totals(&self) {
        let [checked, in_part, faults] =
            [&self.checked, &self.in_part, &self.faults].map(|count| count.load(Relaxed));
        let seconds = self.started.elapsed().as_secs();
        println!("{checked} inputs in {seconds} s: {faults} with a fault, {in_part} checked only in part");
    }
}

struct Answer {
    status: ExitStatus,
    output: String,
    errors: String,
}

impl Answer {
    /// Runs this program again, with more arguments.
    fn to(more: [&str; 2]) -> io::Result<Answer> {
        let ended = Command::new(env::current_exe()?).args(env::args_os().skip(1)).args(more).output()?;
        let [output, errors] =
            [ended.stdout, ended.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Answer { status: ended.status, output, errors })
    }

    fn summary(&self) -> String {
        let fault = self.output.lines().find(|line| !line.starts_with(PASSED));
        fault.map_or_else(|| format!("it crashes with {}", self.status), str::to_owned)
    }
}
