//! The user's choice of what runs a program. A database carries it without knowing any back end.

/// What runs a program. On a machine for which there is no JIT, every choice falls back to the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Starts in the VM, and compiles what turns hot.
    Auto(Tiering),
    Vm,
    /// Compiles each routine when it is first called, unless it is very long.
    Jit,
}

impl Default for Backend {
    fn default() -> Backend {
        Backend::Auto(Tiering::Thrifty)
    }
}

/// When a routine moves from the VM to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiering {
    /// Compile what is hot on another thread, and never wait for it.
    Thrifty,
    /// Compile once a routine has run its own length about this many times, and wait for its code.
    After(u32),
    /// As `After`, but on the other thread. The VM goes on for about this many more calls or rounds and then waits,
    /// so that even a short test meets that thread's code.
    ThreadedAfter(u32),
}
