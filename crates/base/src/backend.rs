//! The user's choice of what runs a program. A database carries it without knowing any back end.

/// On a machine for which there is no JIT, each of these is the VM.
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
    /// Compile where the time is likely to come back.
    Thrifty,
    /// Compile once a routine has run its own length about this many times, whatever that costs.
    After(u32),
}
