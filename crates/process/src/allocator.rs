//! The allocator: how much address space it reserves, and where its heap has huge pages.
//!
//! mimalloc takes its memory from *arenas*, which are large ranges of address space that it reserves ahead.

/// A command must make this its global allocator, or put it behind its own.
pub use mimalloc::MiMalloc as Allocator;

/// Rust's own start-up allocates before `main` begins, which makes the first arena. So the loader calls
/// [`configure`] earlier still, though after mimalloc's own initialiser, which has a higher priority.
// SAFETY: the section holds pointers to C functions, and this one needs nothing of Rust's start-up.
#[cfg(target_os = "linux")]
#[unsafe(link_section = ".init_array")]
#[used]
static CONFIGURE: extern "C" fn() = configure;

#[cfg(target_os = "linux")]
extern "C" fn configure() {
    #[cfg(target_env = "gnu")]
    share_one_c_heap();

    // An arena of the usual size, a gibibyte, could leave a limited process no room for its stacks.
    const MOST_ARENA_BYTES: usize = 1 << 30;
    let affordable = hako_base::address_space_limit() / 8;
    let arena_bytes = affordable.min(MOST_ARENA_BYTES);
    mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, (arena_bytes >> 10) as _);

    reserve_arena_with_huge_pages(arena_bytes);
}

/// glibc reserves 64 MiB for each thread that calls `malloc`. Every thread does, though only as it starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn share_one_c_heap() {
    // SAFETY: the call takes no pointers, and no other thread is running.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

/// Huge pages make a large compile a third faster, but clearing the first few would take longer than a short
/// program runs. So mimalloc is built not to ask for them, and we ask for all but the start of its first arena.
#[cfg(target_os = "linux")]
fn reserve_arena_with_huge_pages(arena_bytes: usize) {
    use mimalloc::{Arena, ReserveOptions};
    use rustix::mm::{Advice, madvise};

    // A short run that starts the compiler's thread spreads over some 24 MiB, though it touches little of that.
    const SMALL_HEAP: usize = 32 << 20;

    // If any of these calls is refused, we are only slower.
    let options = ReserveOptions { commit: true, ..ReserveOptions::default() };
    let Some(arena) = Arena::reserve_from_os(arena_bytes, options) else { return };
    let area = arena.area();
    let Some(length) = area.len().checked_sub(SMALL_HEAP) else { return };
    _ = rustix::thread::disable_transparent_huge_pages(false);
    // SAFETY: the range lies within the arena, which is never unmapped, and this advice changes no contents.
    _ = unsafe { madvise(area.byte_add(SMALL_HEAP).as_ptr().cast(), length, Advice::LinuxHugepage) };
}

/// Call this just before exiting. mimalloc would otherwise give its free memory back range by range, when the
/// system is about to take all of it at once.
pub(crate) fn keep_freed_memory() {
    const NEVER: std::ffi::c_long = -1;
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, NEVER);
}
