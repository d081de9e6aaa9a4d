//! Interrupts a thread at regular times, on Linux for x86-64.
//!
//! The timer goes by the clock on the wall. One that counts processor time fires only at the kernel's ticks, which
//! may be 10 ms apart, and would hide the time that a program spends waiting.

use std::arch::naked_asm;
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;
use std::{io, mem, ptr};

use hako_abi::Pair;
use hako_vm::trail;

use super::Sampler;
use super::walk::Interruption;
use crate::engine::call_uncompiled;

/// A sample costs the program some tens of microseconds. So once a short run has had enough, they come less often.
const FREQUENT_SAMPLES: u32 = 40;
const PERIODS_BETWEEN_LATER_SAMPLES: u32 = 4;

thread_local! {
    /// The timer, and how many samples it has caused. While it runs, only the handler uses this.
    static PROGRESS: Cell<(libc::timer_t, u32)> = const { Cell::new((ptr::null_mut(), 0)) };
    /// Null unless this thread is being sampled.
    static SAMPLER: AtomicPtr<Sampler> = const { AtomicPtr::new(ptr::null_mut()) };
}

/// Has `sampler` record this thread at regular times, until `work` has ended.
pub(super) fn interrupt_during<R>(sampler: &Sampler, work: impl FnOnce() -> R) -> io::Result<R> {
    handle_signal()?;
    let timer = Timer::new()?;
    PROGRESS.set((timer.0, 0));
    SAMPLER.with(|current| current.store(ptr::from_ref(sampler).cast_mut(), Ordering::SeqCst));
    // SAFETY: the timer exists.
    check(unsafe { schedule(timer.0, 1) })?;
    Ok(work())
}

fn check(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The handler stays for good, since a signal that is still on its way would otherwise end the process.
fn handle_signal() -> io::Result<()> {
    // SAFETY: all zeros are a valid action and an empty set, and the handler does only what a handler may.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        check(libc::sigaction(libc::SIGPROF, &raw const action, ptr::null_mut()))?;

        // A process inherits the signals that its parent has blocked.
        let mut signals: libc::sigset_t = mem::zeroed();
        check(libc::sigaddset(&raw mut signals, libc::SIGPROF))?;
        check(libc::sigprocmask(libc::SIG_UNBLOCK, &raw const signals, ptr::null_mut()))
    }
}

/// Sends `SIGPROF` to the thread that made it. Dropping it ends that thread's sampling.
struct Timer(libc::timer_t);

impl Timer {
    fn new() -> io::Result<Timer> {
        let mut id = ptr::null_mut();
        // SAFETY: all zeros are a valid event, and both pointers are good for the call.
        unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = libc::SIGPROF;
            event.sigev_notify_thread_id = libc::gettid();
            check(libc::timer_create(libc::CLOCK_MONOTONIC, &raw mut event, &raw mut id))?;
        }
        Ok(Timer(id))
    }
}

/// Has the timer fire each time that so many periods have passed. Gives the system's status.
///
/// # Safety
/// The timer must exist.
unsafe fn schedule(timer: libc::timer_t, periods: u32) -> c_int {
    let interval = libc::timespec { tv_sec: 0, tv_nsec: (Sampler::PERIOD * periods).subsec_nanos().into() };
    let schedule = libc::itimerspec { it_interval: interval, it_value: interval };
    // SAFETY: promised by the caller, and the pointer is good for the call.
    unsafe { libc::timer_settime(timer, 0, &raw const schedule, ptr::null_mut()) }
}

impl Drop for Timer {
    fn drop(&mut self) {
        SAMPLER.with(|current| current.store(ptr::null_mut(), Ordering::SeqCst));
        // SAFETY: the timer exists, and is not used again.
        unsafe { libc::timer_delete(self.0) };
    }
}

unsafe extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the sampler outlives the timer, which clears the pointer. With `SA_SIGINFO`, `context` has the
    // registers of this thread as the signal found it.
    unsafe {
        let Some(sampler) = SAMPLER.with(|current| current.load(Ordering::SeqCst)).as_ref() else { return };
        // The interrupted code may be about to read it.
        let errno = *libc::__errno_location();

        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        let [instruction, stack_pointer, frame_pointer] = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP]
            .map(|register| registers[register as usize] as usize);
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time);
        let used_time = Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
        let (timer, earlier_samples) = PROGRESS.get();
        let periods = if earlier_samples < FREQUENT_SAMPLES { 1 } else { PERIODS_BETWEEN_LATER_SAMPLES };
        sampler.record(Interruption { instruction, stack_pointer, frame_pointer }, used_time, periods);
        PROGRESS.set((timer, earlier_samples.saturating_add(1)));
        if earlier_samples == FREQUENT_SAMPLES - 1 {
            schedule(timer, PERIODS_BETWEEN_LATER_SAMPLES);
        }

        *libc::__errno_location() = errno;
    }
}

/// Takes the place of [`call_uncompiled`] in a sampled run. Machine code writes its stack pointer to the trail
/// before it calls a helper, but doing so before each call of a routine would slow it down.
///
/// # Safety
/// As for [`call_uncompiled`].
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_uncompiled_with_trail(
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
) -> Pair {
    /// The six arguments as they were pushed, and the return address that lies above them.
    type Pushed = [u64; 7];

    unsafe extern "C" fn note_and_call(pushed: *mut Pushed) -> Pair {
        trail::note_stack_pointer(pushed.wrapping_add(1).cast());
        // SAFETY: the code below has pushed the words, and its caller has promised the rest.
        unsafe {
            let [a, b, c, d, e, f, _] = *pushed;
            call_uncompiled(a, b, c, d, e, f)
        }
    }

    naked_asm!(
        "push r9", "push r8", "push rcx", "push rdx", "push rsi", "push rdi",
        "mov rdi, rsp",
        // A call needs the stack aligned to 16 bytes.
        "sub rsp, 8",
        "call {note_and_call}",
        "add rsp, 56",
        "ret",
        note_and_call = sym note_and_call,
    )
}
