//! Running another program to its end.
//!
//! A child that fills one of its pipes stops until that is read. So its input, output and errors are all served
//! by one loop, which waits for whichever is ready, and looks at the clock and the interrupt flag meanwhile.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::Permit;
use super::paths::with_spare_descriptors;
use crate::builtins::call::Call;
use crate::{Failure, Outcome, Runtime};

/// The longest wait between two looks at the interrupt flag.
const NAP: Duration = Duration::from_millis(5);

pub(crate) struct Job {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) directory: Option<String>,
    /// Variables to set, or with `None` to remove.
    pub(crate) variables: Vec<(String, Option<String>)>,
    pub(crate) input: Vec<u8>,
    pub(crate) time_limit: Option<Duration>,
    /// Whether the output is kept. If not, it is printed as it comes.
    pub(crate) captures: bool,
}

pub(crate) struct Ended {
    /// As a shell gives it: 128 and the signal's number if a signal ended the program.
    pub(crate) status: i32,
    pub(crate) output: Vec<u8>,
    pub(crate) errors: Vec<u8>,
}

impl Call<'_> {
    pub(in crate::builtins) fn run_program(&mut self, permit: Permit, job: &Job) -> Outcome<Ended> {
        self.world(permit);
        self.runtime.settle_files()?;
        self.runtime.flush()?;
        let child = self.spawn(job).map_err(|cause| cannot_run(self.runtime, job, cause))?;
        Running::new(child, job).finish(self.runtime)
    }

    fn spawn(&self, job: &Job) -> io::Result<Child> {
        let mut command = Command::new(&job.program);
        command.args(&job.arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(if job.input.is_empty() { Stdio::null() } else { Stdio::piped() });
        for (name, value) in &self.runtime.environment {
            command.env(&*name.text(), &*value.text());
        }
        for (name, value) in &job.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let own_directory = self.runtime.working_directory.as_deref();
        if let Some(directory) =
            job.directory.as_ref().map(|path| self.resolve(path)).as_deref().or(own_directory)
        {
            // The system's error would not say whether the directory or the program is missing.
            if !directory.is_dir() {
                let name = job.directory.as_ref().map_or(directory, Path::new);
                return Err(io::Error::other(format!("{} is no directory", name.display())));
            }
            command.current_dir(directory);
        }
        with_spare_descriptors(|| command.spawn())
    }
}

fn cannot_run(runtime: &mut Runtime, job: &Job, cause: io::Error) -> Failure {
    runtime.cannot(format_args!("run {}", job.program), cause)
}

/// Kills all that a process has started, where the system can list that. A process group would be simpler, but the
/// terminal would then not send Ctrl-C to the child, nor let it ask for a password.
fn kill_with_descendants(process: Pid) {
    // Once it has stopped it starts no more, and its children keep their numbers until it goes.
    _ = kill_process(process, Signal::STOP);
    for thread in
        fs::read_dir(format!("/proc/{}/task", process.as_raw_nonzero())).into_iter().flatten().flatten()
    {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children
            .split_whitespace()
            .filter_map(|child| Pid::from_raw(child.parse().ok()?))
            .for_each(kill_with_descendants);
    }
    _ = kill_process(process, Signal::KILL);
}

/// Dropping it kills the child, so that none outlives an error or an interrupt.
struct Running<'j> {
    child: Child,
    job: &'j Job,
    began: Instant,
    /// Standard input, output and error, for as long as each is open.
    pipes: [Option<File>; 3],
    unwritten_input: &'j [u8],
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            kill_with_descendants(Pid::from_child(&self.child));
        }
        _ = self.child.wait();
    }
}

impl<'j> Running<'j> {
    fn new(mut child: Child, job: &'j Job) -> Running<'j> {
        let pipes = [
            child.stdin.take().map(OwnedFd::from),
            child.stdout.take().map(OwnedFd::from),
            child.stderr.take().map(OwnedFd::from),
        ];
        let pipes = pipes.map(|pipe| pipe.map(File::from));
        Running { child, job, began: Instant::now(), pipes, unwritten_input: &job.input }
    }

    fn finish(mut self, runtime: &mut Runtime) -> Outcome<Ended> {
        let job = self.job;
        let (mut output, mut errors) = (Vec::new(), Vec::new());
        while self.pipes.iter().any(Option::is_some) {
            self.check_time(runtime)?;
            self.serve_pipes(&mut output, &mut errors).map_err(|cause| cannot_run(runtime, job, cause))?;
            if !job.captures {
                runtime.print(&std::mem::take(&mut output))?;
                runtime.print_error(&std::mem::take(&mut errors))?;
            }
        }
        // A program mostly closes its pipes by ending, so the first pauses are short.
        let mut pause = Duration::from_micros(10);
        loop {
            if let Some(ending) = self.child.try_wait().map_err(|cause| cannot_run(runtime, job, cause))? {
                let status = ending.code().unwrap_or_else(|| 128 + ending.signal().unwrap_or(0));
                return Ok(Ended { status, output, errors });
            }
            self.check_time(runtime)?;
            thread::sleep(pause);
            pause = NAP.min(pause * 2);
        }
    }

    fn check_time(&self, runtime: &mut Runtime) -> Outcome<()> {
        runtime.poll()?;
        match self.job.time_limit {
            Some(limit) if self.began.elapsed() >= limit => {
                let cause = format!("it took more than {} ms, and was killed", limit.as_millis());
                Err(cannot_run(runtime, self.job, io::Error::other(cause)))
            }
            _ => Ok(()),
        }
    }

    /// Waits a little for a pipe to be ready, and serves those that are.
    fn serve_pipes(&mut self, output: &mut Vec<u8>, errors: &mut Vec<u8>) -> io::Result<()> {
        let is_ready = self.ready_pipes()?;
        let [input_pipe, output_pipe, error_pipe] = &mut self.pipes;
        if let Some(pipe) = input_pipe.as_mut().filter(|_| is_ready[0]) {
            // A pipe that is ready takes this much without blocking.
            let piece = &self.unwritten_input[..self.unwritten_input.len().min(libc::PIPE_BUF)];
            self.unwritten_input = match pipe.write(piece) {
                Ok(count) => &self.unwritten_input[count..],
                // A program need not read all of its input.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => &[],
                Err(error) => return Err(error),
            };
            input_pipe.take_if(|_| self.unwritten_input.is_empty());
        }
        for (open, received, is_ready) in
            [(output_pipe, output, is_ready[1]), (error_pipe, errors, is_ready[2])]
        {
            if let Some(pipe) = open.as_mut().filter(|_| is_ready) {
                let mut piece = [0; 16 << 10];
                let count = pipe.read(&mut piece)?;
                received.try_reserve(count)?;
                received.extend_from_slice(&piece[..count]);
                open.take_if(|_| count == 0);
            }
        }
        Ok(())
    }

    /// A pipe whose other end is closed is ready too.
    fn ready_pipes(&self) -> io::Result<[bool; 3]> {
        let mut requests = [0, 1, 2].map(|number: usize| libc::pollfd {
            // `poll` passes over a negative descriptor.
            fd: self.pipes[number].as_ref().map_or(-1, File::as_raw_fd),
            events: if number == 0 { libc::POLLOUT } else { libc::POLLIN },
            revents: 0,
        });
        // SAFETY: the pointer and the count are those of `requests`.
        let count = unsafe { libc::poll(requests.as_mut_ptr(), 3, NAP.as_millis() as libc::c_int) };
        let error = io::Error::last_os_error();
        if count < 0 && error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
        Ok(requests.map(|request| request.revents != 0))
    }
}
