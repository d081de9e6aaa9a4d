//! Timing commands that must print the same.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use wait4::Wait4;

/// A program and its first arguments.
#[derive(Clone)]
pub(crate) struct Runner(pub(crate) Vec<PathBuf>);

impl Runner {
    /// The seconds of CPU time, over all threads, and the output.
    fn run(&self, args: &[&str]) -> (f64, Vec<u8>) {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).args(args).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let mut output = Vec::new();
        child.stdout.take().expect("it is piped").read_to_end(&mut output).expect("a readable pipe");
        let ended = child.wait4().expect("it was started");
        assert!(ended.status.success(), "{command:?} failed");
        ((ended.rusage.utime + ended.rusage.stime).as_secs_f64(), output)
    }
}

/// Each runner's best time. They take turns, so that a busy spell slows all of them alike.
pub(crate) fn race(runners: &[Runner], args: &[&str], rounds: u32) -> Vec<f64> {
    let (mut best, mut first_output) = (vec![f64::INFINITY; runners.len()], None);
    for _ in 0..rounds {
        for (runner, best) in runners.iter().zip(&mut best) {
            let (seconds, output) = runner.run(args);
            let agrees = *first_output.get_or_insert_with(|| output.clone()) == output;
            assert!(agrees, "{:?} and {:?} print different things for {args:?}", runners[0].0, runner.0);
            *best = best.min(seconds);
        }
    }
    best
}
