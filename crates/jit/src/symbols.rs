//! Tells `perf` and `gdb` the names of the machine code that this process makes.
//!
//! Both take names from the files that a process has mapped, and this code lies in none. So `perf` reads lines of
//! text from `/tmp/perf-PID.map`. And `gdb` stops in a function with an agreed name, to read a small object file
//! from a list with an agreed name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::{hint, process, ptr};

use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use crate::executable::Installed;

/// `None` unless names are published. Its lock also guards the list for `gdb`.
static PERF_MAP: Mutex<Option<File>> = Mutex::new(None);

/// From now on, `perf` and `gdb` learn the name of all code that is installed. No name is ever withdrawn, so this
/// suits a process that makes one run.
pub fn publish_symbols() -> io::Result<()> {
    let path = format!("/tmp/perf-{}.map", process::id());
    // An earlier process may have had this id. And anybody could have put a link there, so the file must be new.
    _ = fs::remove_file(&path);
    let map =
        File::create_new(&path).map_err(|error| io::Error::new(error.kind(), format!("{path}: {error}")))?;
    *PERF_MAP.lock().unwrap_or_else(PoisonError::into_inner) = Some(map);
    Ok(())
}

/// Does nothing unless [`publish_symbols`] has been called.
pub(crate) fn publish(code: &Installed, name: impl FnOnce() -> String) {
    let Some(map) = &mut *PERF_MAP.lock().unwrap_or_else(PoisonError::into_inner) else { return };
    let (name, address, length) = (name(), code.address().addr() as u64, code.len() as u64);
    // A full disk loses the name, which is no reason to stop the program.
    _ = map.write_all(format!("{address:x} {length:x} {name}\n").as_bytes());
    // SAFETY: the lock is held.
    unsafe { tell_debugger(symbol_file(&name, address, length).leak()) };
}

/// An ELF file with one function. It has none of the code, but says where that is.
fn symbol_file(name: &str, address: u64, length: u64) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);

    writer.reserve_file_header();
    let (text, text_name) = (writer.reserve_section_index(), writer.add_section_name(b".text"));
    let symbol_name = writer.add_string(name.as_bytes());
    writer.reserve_symbol_index(Some(text));
    writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab();
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let header = FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: if cfg!(target_arch = "x86_64") { elf::EM_X86_64 } else { elf::EM_AARCH64 },
        e_entry: 0,
        e_flags: 0,
    };
    writer.write_file_header(&header).expect("a vector has room");
    writer.write_null_symbol();
    writer.write_symbol(&Sym {
        name: Some(symbol_name),
        section: Some(text),
        st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
        st_other: elf::STV_DEFAULT,
        st_shndx: 0,
        st_value: 0,
        st_size: length,
    });
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    writer.write_section_header(&SectionHeader {
        name: Some(text_name),
        sh_type: elf::SHT_NOBITS,
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: address,
        sh_offset: 0,
        sh_size: length,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    });
    // Only the null symbol is local.
    writer.write_symtab_section_header(1);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    file
}

// The names and layouts below are those of "JIT Compilation Interface" in gdb's manual.

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    /// The entry that `action` is about.
    relevant: *mut CodeEntry,
    first: *mut CodeEntry,
}

#[repr(C)]
struct CodeEntry {
    next: *mut CodeEntry,
    previous: *mut CodeEntry,
    file: *const u8,
    file_bytes: u64,
}

const REGISTER: u32 = 1;

// SAFETY: no library that hako links defines this symbol or the next.
#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor =
    Descriptor { version: 1, action: 0, relevant: ptr::null_mut(), first: ptr::null_mut() };

/// The debugger has a breakpoint here.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn register_code() {
    // The compiler must take it that the descriptor is read.
    hint::black_box(&raw const DESCRIPTOR);
}

/// # Safety
/// No other thread may be in this function.
unsafe fn tell_debugger(file: &'static [u8]) {
    // SAFETY: promised by the caller, and entries are never freed.
    unsafe {
        let next = DESCRIPTOR.first;
        let entry =
            CodeEntry { next, previous: ptr::null_mut(), file: file.as_ptr(), file_bytes: file.len() as u64 };
        let entry = Box::into_raw(Box::new(entry));
        if let Some(next) = next.as_mut() {
            next.previous = entry;
        }
        DESCRIPTOR = Descriptor { version: 1, action: REGISTER, relevant: entry, first: entry };
    }
    register_code();
}
