//! The allocator, and where its heap has huge pages.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Huge pages make a large compile a third faster, but clearing the first few would take longer than a short
/// program runs. So mimalloc starts without them, and its first arena gets them from some megabytes on.
#[cfg(target_os = "linux")]
pub(crate) fn use_huge_pages_for_a_large_heap() {
    use rustix::mm::{Advice, madvise};

    const HUGE_PAGE: usize = 2 << 20;
    const SMALL_HEAP: usize = 14 << 20;
    const ARENA: usize = 1 << 30;

    let near_the_start = Box::new(0_u8);
    let first_huge =
        (&raw const *near_the_start).map_addr(|at| (at + SMALL_HEAP).next_multiple_of(HUGE_PAGE));
    // A kernel that refuses either call only makes us slower.
    _ = rustix::thread::disable_transparent_huge_pages(false);
    // SAFETY: this advice changes the contents of no memory, whatever the range.
    _ = unsafe { madvise(first_huge.cast_mut().cast(), ARENA - 2 * SMALL_HEAP, Advice::LinuxHugepage) };
}
