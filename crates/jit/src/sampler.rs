//! Samples the calls that a thread is in, while it runs a program in the VM and in machine code.
//!
//! A timer interrupts the thread, and the signal's handler follows the thread's [trail](hako_vm::trail). A handler
//! may neither allocate nor wait, so it writes plain numbers to a buffer that has room for them. Another thread
//! empties that from time to time, and counts equal stacks.
//!
//! | Module | Job |
//! |---|---|
//! | `timer` | the signal and its handler, which are all that depends on the system |
//! | `walk` | finding the frames of the interrupted thread |

#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), path = "sampler/no_timer.rs")]
mod timer;
mod walk;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, iter, mem, thread};

use hako_base::{RoutineRef, Site};
use hako_cranelift::CodeMap;
use hako_opt::Optimised;
use hako_runtime::Chore;
use hako_vm::trail::{self, RoutineNames};
use rustc_hash::FxHashMap;

pub(crate) use self::timer::call_uncompiled_with_trail;
use self::walk::{Entry, Interruption, KnownPiece, MOST_ENTRIES, Pieces};
use crate::executable::Installed;

/// How often the buffer is emptied.
const COUNTING_PERIOD: Duration = Duration::from_millis(100);
/// The room of the buffer: enough for the deepest stacks, if emptying it is twice as late as it should be.
const BUFFER_SAMPLES: usize = 4096;
const BUFFER_ENTRIES: usize = 256 * MOST_ENTRIES;

/// Samples one run. Any thread may ask for the samples, also while the run goes on.
#[derive(Default)]
pub struct Sampler {
    recording: Mutex<Recording>,
    counts: Mutex<FxHashMap<Box<[Entry]>, u64>>,
    names: RoutineNames,
}

/// What the handler uses. If another has it just then, the handler takes no sample.
#[derive(Default)]
struct Recording {
    pieces: Pieces,
    buffer: Buffer,
    /// The processor time that the thread had used at the latest sample.
    used_time: Option<Duration>,
}

#[derive(Default)]
struct Buffer {
    /// Those of all samples, one after the other.
    entries: Vec<Entry>,
    /// Each sample's number of entries, and how many periods it stands for.
    samples: Vec<(usize, u64)>,
}

/// A stack, and how often the thread was found in it.
#[derive(Debug, Default)]
pub struct Sample {
    /// The innermost first. A function that was inlined has a frame of its own.
    pub frames: Vec<Frame>,
    /// Whether the stack was so deep that its outer frames are missing.
    pub is_cut_short: bool,
    pub chore: Option<Chore>,
    /// In [periods](Sampler::PERIOD).
    pub count: u64,
}

#[derive(Debug)]
pub struct Frame {
    pub routine: RoutineRef,
    pub site: Option<Site>,
    pub is_interpreted: bool,
    /// Whether it is waiting for the runtime. The interpreter counts only built-ins as that.
    pub is_in_runtime: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sampler {
    /// The least time between samples. It is not quite a millisecond, so that it keeps step with no other timer.
    pub const PERIOD: Duration = Duration::from_micros(997);

    /// Samples this thread during `run`. If the system refuses a timer or a thread, `run` is not called.
    pub fn sample<R>(&self, run: impl FnOnce() -> R) -> io::Result<R> {
        self.empty_buffer();
        thread::scope(|scope| {
            // Dropping the sender ends the counting thread.
            let (_is_running, has_ended) = mpsc::channel::<()>();
            thread::Builder::new().name("profiler".to_owned()).spawn_scoped(scope, move || {
                while has_ended.recv_timeout(COUNTING_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    self.empty_buffer();
                }
            })?;
            trail::keep(self.names.clone(), || timer::interrupt_during(self, run))
        })
    }

    /// Call it before the code first runs. The code must stay where it is until the run has ended.
    pub(crate) fn add_piece(&self, code: &Installed, map: CodeMap, optimised: Arc<Optimised>) {
        let start = code.address().addr();
        lock(&self.recording).pieces.add(KnownPiece { range: start..start + code.len(), map, optimised });
    }

    /// The handler's work. `used_time` is the processor time that the thread has used, and `interval` the
    /// number of periods for which the timer is set.
    ///
    /// # Safety
    /// `interruption` must describe this thread, which a signal has interrupted.
    #[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), expect(dead_code))]
    unsafe fn record(&self, interruption: Interruption, used_time: Duration, interval: u32) {
        let Ok(mut recording) = self.recording.try_lock() else { return };
        let Recording { pieces, buffer: Buffer { entries, samples }, used_time: earlier_time } =
            &mut *recording;
        if entries.capacity() - entries.len() < MOST_ENTRIES || samples.len() == samples.capacity() {
            return;
        }
        // A long system call holds the signal back, and then one sample stands for several periods. The clock on
        // the wall would also count those in which other processes had the processor.
        let elapsed = earlier_time
            .replace(used_time)
            .map_or(Duration::ZERO, |earlier| used_time.saturating_sub(earlier));
        let periods = elapsed.div_duration_f64(Sampler::PERIOD).round().max(interval.into()) as u64;

        let start = entries.len();
        // SAFETY: promised by the caller.
        unsafe { walk::walk(pieces, interruption, entries) };
        samples.push((entries.len() - start, periods));
    }

    fn empty_buffer(&self) {
        let mut counts = lock(&self.counts);
        let empty = Buffer {
            entries: Vec::with_capacity(BUFFER_ENTRIES),
            samples: Vec::with_capacity(BUFFER_SAMPLES),
        };
        let Buffer { entries, samples } = mem::replace(&mut lock(&self.recording).buffer, empty);
        let mut rest = entries.as_slice();
        for (length, periods) in samples {
            let stack = rest.split_off(..length).expect("each sample has its entries");
            *counts.entry(stack.into()).or_default() += periods;
        }
    }

    /// All that has been sampled so far, in no particular order.
    pub fn samples(&self) -> Vec<Sample> {
        self.empty_buffer();
        let (counts, names, recording) = (lock(&self.counts), lock(&self.names), lock(&self.recording));
        let mut samples = Vec::new();
        for (stack, &count) in counts.iter() {
            let mut sample = Sample { count, ..Sample::default() };
            for &entry in stack {
                match entry {
                    Entry::Chore(chore) => sample.chore = Some(chore),
                    Entry::CutShort => sample.is_cut_short = true,
                    Entry::Interpreted(frame) => sample.frames.push(Frame {
                        routine: names[&frame.function].clone(),
                        site: frame.site,
                        is_interpreted: true,
                        is_in_runtime: frame.is_in_builtin,
                    }),
                    Entry::Native { piece, origin, is_in_runtime } => {
                        let piece = recording.pieces.find(piece).expect("no piece is forgotten");
                        let innermost = sample.frames.len();
                        sample.frames.extend(inlined_frames(&piece.optimised, origin));
                        sample.frames[innermost].is_in_runtime = is_in_runtime;
                    }
                }
            }
            samples.push(sample);
        }
        samples
    }
}

/// The frames that one place in machine code stands for, the innermost first. There is at least one.
fn inlined_frames(code: &Optimised, origin: Option<hako_lir::OriginId>) -> Vec<Frame> {
    let frame = |routine: &RoutineRef, site| Frame {
        routine: routine.clone(),
        site,
        is_interpreted: false,
        is_in_runtime: false,
    };
    let Some(origin) = origin else { return vec![frame(code.routine(), None)] };
    let (places, sources) = (&code.lir().origins.places, &code.lir().sources);
    let chain = iter::successors(Some(places[origin]), |place| Some(places[place.caller?]));
    chain.map(|place| frame(&sources[place.source], place.site.visible())).collect()
}
