//! Running as a hardened or limited process.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, io};

use crate::build::generators;
use crate::support::{Finished, Sandbox};

const HAKO: &str = env!("CARGO_BIN_EXE_hako");

const HOT: &str = "
    function step(total, n) { return (total + n) % 1000 }
    local total = 0
    for n in 0..300001 { total = step(total, n) }
    print([1, 2].map(fn(n) { return total + n }))";

#[test]
fn hako_and_what_it_builds_can_load_at_any_address() {
    /// Where an ELF file gives its type, and the type of one that is position-independent.
    const TYPE_OFFSET: usize = 16;
    const ET_DYN: u16 = 3;

    let sandbox = Sandbox::of("print(1)");
    sandbox.hako("build main.hako -o app").quiet_success();
    for executable in [HAKO.into(), sandbox.path("app")] {
        assert_eq!(fs::read(executable).unwrap()[TYPE_OFFSET..][..2], ET_DYN.to_ne_bytes());
    }
}

#[test]
fn without_executable_memory_a_run_stays_in_the_vm() {
    let sandbox = Sandbox::of(HOT);
    for options in ["", "--backend jit", "--compile-after 1", "--compile-threaded-after 1"] {
        let mut command = sandbox.command(&format!("run {options} main.hako"));
        // SAFETY: the closure only makes system calls.
        unsafe { command.pre_exec(refuse_to_make_memory_executable) };
        assert_eq!(Finished::of(&mut command, b"").quiet_success(), "[1, 2]\n");
    }
}

/// A filter like that of systemd's `MemoryDenyWriteExecute`: `mprotect` with `PROT_EXEC` fails.
fn refuse_to_make_memory_executable() -> io::Result<()> {
    use std::mem::offset_of;

    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, seccomp_data};

    let step = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
    let mut filter = [
        load(offset_of!(seccomp_data, nr)),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mprotect as u32, 3),
        load(offset_of!(seccomp_data, args) + 2 * size_of::<u64>()),
        step(BPF_JMP | BPF_JSET, libc::PROT_EXEC as u32, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    rustix::thread::set_no_new_privs(true)?;
    // SAFETY: the program and its filter outlive the call.
    match unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn within(megabytes: usize, sandbox: &Sandbox, program: &str, words: &str) -> Finished {
    println!("{program} {words} in {megabytes} MB");
    let mut command = Command::new("sh");
    command.args(["-ec", &format!("ulimit -v {megabytes}000; exec \"$0\" \"$@\""), program]);
    Finished::of(command.args(words.split_whitespace()).current_dir(sandbox.path(".")), b"")
}

/// It has imports, which are compiled in parallel, recurses deeply, and fills some tens of megabytes.
fn ordinary_project() -> Sandbox {
    let main = "using \"count.hako\"
        local rows = []
        for n in 0..200000 { rows.push([n, \"row number \" + n]) }
        print(count(10000) + rows.length())";
    let count = "function count(n) { if n == 0 { return 0 } return count(n - 1) + 1 }
        function test_count() { return count(2) == 2 }";
    Sandbox::new(&[("main.hako", main), ("count.hako", count)])
}

#[test]
fn programs_run_in_any_address_space_from_500_megabytes() {
    let sandbox = ordinary_project();
    for megabytes in [500, 700, 1100, 1200, 1300, 1600, 2100] {
        for backend in ["vm", "jit"] {
            let finished = within(megabytes, &sandbox, HAKO, &format!("run --backend {backend} main.hako"));
            assert_eq!(finished.quiet_success(), "210000\n");
        }
    }
}

#[test]
fn commands_work_in_500_megabytes() {
    let sandbox = ordinary_project();
    for words in ["check .", "compile .", "test count.hako", "fmt .", "explain main.hako", "repl"] {
        let finished = within(500, &sandbox, HAKO, words);
        assert_eq!(finished.status, Some(0), "{finished:?}");
    }
    for codegen in generators() {
        within(500, &sandbox, HAKO, &format!("build main.hako --codegen {codegen} -o app")).quiet_success();
        assert_eq!(within(500, &sandbox, "./app", "").quiet_success(), "210000\n");
    }
}

#[test]
fn running_out_of_a_small_address_space_ends_cleanly() {
    let sandbox = Sandbox::new(&[
        ("deep.hako", "function endless(n) { return endless(n + 1) + 1 }\nendless(0)"),
        ("greedy.hako", "local all = null\nloop(true) { all = [all, \"x\".repeat(400)] }"),
    ]);
    for backend in ["vm", "jit"] {
        within(500, &sandbox, HAKO, &format!("run --backend {backend} deep.hako")).says(1, "stack overflow");
        within(500, &sandbox, HAKO, &format!("run --backend {backend} greedy.hako")).says(1, "out of memory");
    }
}

#[test]
fn llvm_is_not_told_that_a_helper_with_a_cache_only_reads() {
    let sandbox =
        Sandbox::of("function main(args) { print(args[0].indexOf(args[1])) print(args[0].charAt(9)) }");
    let ir = sandbox.hako("build main.hako --emit llvm-ir -o -").quiet_success();
    assert!(ir.contains("willreturn") && !ir.contains("readonly"), "{ir}");
}
