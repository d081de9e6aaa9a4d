//! Finishing what must not be lost when SIGINT, SIGTERM or SIGHUP ends the process.
//!
//! The program's own thread cannot do that. It may be blocked in a system call, or spinning in machine code
//! that never looks at a flag. So the main thread, which has nothing else to do, waits for a signal, does the last
//! work, and then lets the signal kill the process, whose parent sees the same death as if nothing had been caught.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::{io, thread};

/// The signal handler itself sets this, before the waiting thread has woken.
static IS_DYING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Waits for a signal and acts on it.
type Vigil = Box<dyn FnOnce() + Send>;

static VIGIL: Mutex<Option<Vigil>> = Mutex::new(None);
static HAS_VIGIL: Condvar = Condvar::new();

static IS_CATCHING: AtomicBool = AtomicBool::new(false);

/// Has `last_work` run on the main thread when a signal comes, once the program's files are written. A process
/// may call this once, before it runs a program.
pub fn before_dying(last_work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let vigil = catch_signals(last_work)
        .map_err(|error| io::Error::other(format!("cannot catch signals: {error}")))?;
    *VIGIL.lock().unwrap_or_else(PoisonError::into_inner) = Some(vigil);
    HAS_VIGIL.notify_one();
    IS_CATCHING.store(true, Ordering::Relaxed);
    Ok(())
}

/// Has signals caught from when a program first buffers a file, if they are not caught by then.
pub(crate) fn guard_files() {
    hako_runtime::when_files_need_rescue(|| {
        IS_CATCHING.load(Ordering::Relaxed) || before_dying(|| {}).is_ok()
    });
}

/// What the main thread does until another thread or a signal ends the process.
pub(crate) fn stand_by() -> ! {
    loop {
        let slot = VIGIL.lock().unwrap_or_else(PoisonError::into_inner);
        let filled = HAS_VIGIL.wait_while(slot, |slot| slot.is_none());
        let vigil = filled.unwrap_or_else(PoisonError::into_inner).take();
        if let Some(vigil) = vigil {
            vigil();
        }
    }
}

/// Never returns once a signal has come. Call it before exiting, or the process could outrun the waiting
/// thread and end as if there had been no signal.
pub fn wait_if_dying() {
    while IS_DYING.load(Ordering::SeqCst) {
        thread::park();
    }
}

#[cfg(unix)]
fn catch_signals(last_work: impl FnOnce() + Send + 'static) -> io::Result<Vigil> {
    use std::time::Duration;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    /// How long the last work may take. It blocks for ever on a full pipe that nobody reads.
    const PATIENCE: Duration = Duration::from_secs(2);

    // A signal that the parent has us ignore, as `nohup` does, stays ignored. One that has a handler, as
    // Ctrl-C has at the prompt, keeps it.
    let fatal: Vec<_> = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| is_fatal(signal)).collect();
    let mut signals = Signals::new(&fatal)?;
    for &signal in &fatal {
        signal_hook::flag::register(signal, IS_DYING.clone())?;
    }
    Ok(Box::new(move || {
        let Some(signal) = signals.forever().next() else { return };
        // This fails only for a signal that it does not know.
        let die = move || _ = emulate_default_handler(signal);
        let deadline = thread::Builder::new().stack_size(128 << 10).spawn(move || {
            thread::sleep(PATIENCE);
            die();
        });
        if deadline.is_ok() {
            hako_runtime::finish_files_before_dying();
            last_work();
        }
        die();
    }))
}

#[cfg(unix)]
fn is_fatal(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_DFL
    }
}

/// These signals exist only on Unix.
#[cfg(not(unix))]
fn catch_signals(_: impl FnOnce() + Send + 'static) -> io::Result<Vigil> {
    Ok(Box::new(|| {}))
}
