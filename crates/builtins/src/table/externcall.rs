//! The symbols that `externcall "symbol"(…)` can call.

entries! {
    Extern(ExternId):

    /// The address of a new block, or 0.
    Alloc: Syntax ["externcall \"hako_mem_alloc\""] (size: Int) -> Int,
        flow: [], effects: [];

    /// Moves a block to a new one of this size. Gives its address, or 0.
    Realloc: Syntax ["externcall \"hako_mem_realloc\""] (address: Int, size: Int) -> Int,
        flow: [], effects: [Fails];

    /// Frees a block, unless the address is 0.
    Free: Syntax ["externcall \"hako_mem_free\""] (address: Int) -> Int,
        flow: [], effects: [Fails];

    /// The size of a page.
    PageSize: Syntax ["externcall \"hako_osvm_page_size_i64\""] () -> Int,
        flow: [], effects: [];

    /// The address of new pages that cannot be used yet, or 0.
    Reserve: Syntax ["externcall \"hako_osvm_reserve_bytes_i64\""] (length: Int) -> Int,
        flow: [], effects: [];

    /// Makes reserved pages usable. Gives a status.
    Commit: Syntax ["externcall \"hako_osvm_commit_bytes_i64\""] (base: Int, length: Int) -> Int,
        flow: [], effects: [];

    /// Makes them unusable again. Gives a status.
    Decommit: Syntax ["externcall \"hako_osvm_decommit_bytes_i64\""] (base: Int, length: Int) -> Int,
        flow: [], effects: [];

    /// Gives reserved pages back. Gives a status.
    Unreserve: Syntax ["externcall \"hako_osvm_unreserve_bytes_i64\""] (base: Int, length: Int) -> Int,
        flow: [], effects: [];

    /// The value of a numbered slot.
    SlotLoad: Syntax ["externcall \"hako_atomic_slot_load_i64\""] (slot: Int) -> Int,
        flow: [], effects: [];

    /// Sets a slot. Gives a status.
    SlotStore: Syntax ["externcall \"hako_atomic_slot_store_i64\""] (slot: Int, value: Int) -> Int,
        flow: [], effects: [];

    /// Adds to a slot, and gives what it held.
    SlotAdd: Syntax ["externcall \"hako_atomic_slot_fetch_add_i64\""] (slot: Int, amount: Int) -> Int,
        flow: [], effects: [];

    /// Sets a slot if it holds `old`, and gives what it held.
    SlotSwap: Syntax ["externcall \"hako_atomic_slot_cas_i64\""] (slot: Int, old: Int, new: Int) -> Int,
        flow: [], effects: [];

    /// The word at an address.
    Load: Syntax ["externcall \"hako_atomic_ptr_load_ordered\""] (address: Int, order: Int) -> Int,
        flow: [], effects: [Fails];

    /// Sets the word at an address. Gives a status.
    Store: Syntax ["externcall \"hako_atomic_ptr_store_ordered\""]
        (address: Int, value: Int, order: Int) -> Int,
        flow: [], effects: [Fails];

    /// Sets the word at an address if it is `old`, and gives what it was.
    Swap: Syntax ["externcall \"hako_atomic_ptr_cas_ordered\""]
        (address: Int, old: Int, new: Int, order: Int, failure_order: Int) -> Int,
        flow: [], effects: [Fails];

    /// The value of one of the thread's own slots.
    CacheGet: Syntax ["externcall \"hako_tls_cache_slot_get_i64\""] (slot: Int) -> Int,
        flow: [], effects: [];

    /// Sets one of the thread's own slots. Gives a status.
    CacheSet: Syntax ["externcall \"hako_tls_cache_slot_set_i64\""] (slot: Int, value: Int) -> Int,
        flow: [], effects: [];

    /// The number of the one thread, which is 0.
    Worker: Syntax ["externcall \"hako_worker_current_id_i64\""] (lane: Int) -> Int,
        flow: [], effects: [];

    /// A memory fence, which one thread cannot observe. Gives 0.
    Barrier: Syntax ["externcall \"hako_barrier_touch_i64\""] (order: Int) -> Int,
        flow: [], effects: [];

    /// The status of the last call that failed, or 0.
    LastError: Syntax ["externcall \"hako_last_error\""] (unused: Int) -> Int,
        flow: [], effects: [];

    /// The number of leading zero bits.
    LeadingZeros: Syntax ["externcall \"hako_intrin_clz_i64\""] (value: Int) -> Int,
        flow: [], effects: [];

    /// The number of trailing zero bits.
    TrailingZeros: Syntax ["externcall \"hako_intrin_ctz_i64\""] (value: Int) -> Int,
        flow: [], effects: [];

    /// The number of bits that are 1.
    Ones: Syntax ["externcall \"hako_intrin_popcnt_i64\""] (value: Int) -> Int,
        flow: [], effects: [];
}
