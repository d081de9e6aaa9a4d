//! Loading a plugin, and calling into it. A plugin is native code, and is trusted as the process itself is.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CString, c_char};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hako_base::PluginLibrary;

const ABI_TAG: u32 = 0x5459_4258;
const VERSION: u16 = 1;

const BUFFER_TOO_SHORT: i32 = -1;
/// Some plugins do their work again when they are called with a longer buffer, so the first is generous. Only the
/// part that is written takes memory.
const FIRST_BUFFER_BYTES: usize = 1 << 20;
const MOST_REPLY_BYTES: usize = u32::MAX as usize;
/// A reply may grow between two calls, but one that never fits is a fault.
const MOST_TRIES: usize = 8;

type Resolve = unsafe extern "C" fn(method: *const c_char) -> u32;
type Invoke = unsafe extern "C" fn(u32, u32, *const u8, usize, *mut u8, *mut usize) -> i32;

#[derive(Clone, Copy)]
#[repr(C)]
struct Heading {
    abi_tag: u32,
    version: u16,
    struct_size: u16,
}

/// What `nyash_typebox_<Box>` holds.
#[derive(Clone, Copy)]
#[repr(C)]
struct Descriptor {
    heading: Heading,
    name: *const c_char,
    resolve: Option<Resolve>,
    invoke: Option<Invoke>,
    capabilities: u64,
}

/// It is never unloaded, since it may have started threads.
struct Library {
    path: PathBuf,
    code: libloading::Library,
    /// Tests run on several threads, and a plugin need not be ready for that.
    turn: Mutex<()>,
}

/// By canonical path.
static LIBRARIES: Mutex<BTreeMap<PathBuf, &'static Library>> = Mutex::new(BTreeMap::new());

/// The code of one box.
pub(super) struct TypeBox {
    library: &'static Library,
    resolve: Option<Resolve>,
    invoke: Invoke,
}

/// Why a call gave no reply.
pub(super) enum Refusal {
    Status(i32),
    Malformed(String),
}

impl Library {
    #[expect(clippy::disallowed_methods, reason = "making a plugin's box has marked the run")]
    fn find(declared: &PluginLibrary) -> Result<&'static Library, String> {
        let candidates: Vec<_> = declared.paths.iter().map(|path| declared.directory.join(path)).collect();
        let Some(path) = candidates.iter().find_map(|path| path.canonicalize().ok()) else {
            let places: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
            return Err(format!("there is no file {}", places.join(" or ")));
        };
        let mut libraries = LIBRARIES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = libraries.get(&path) {
            return Ok(known);
        }
        let library = Box::leak(Box::new(Library::open(&path)?));
        libraries.insert(path, library);
        Ok(library)
    }

    fn open(path: &Path) -> Result<Library, String> {
        use libloading::os::unix::{Library as Opened, RTLD_LOCAL, RTLD_NOW};

        // A symbol that is missing must be an error now, and not the end of the process at some later call.
        // SAFETY: the manifest names this library as a plugin, whose initialisers are trusted.
        let opened = unsafe { Opened::open(Some(path), RTLD_NOW | RTLD_LOCAL) };
        let code =
            libloading::Library::from(opened.map_err(|error| error.source().unwrap_or(&error).to_string())?);
        // SAFETY: the protocol gives the function this signature.
        let status = unsafe {
            code.get::<unsafe extern "C" fn() -> i32>("nyash_plugin_init").map_or(0, |init| init())
        };
        if status != 0 {
            // It may have started something before it failed.
            std::mem::forget(code);
            return Err(format!("`nyash_plugin_init` of {} gave {status}", path.display()));
        }
        Ok(Library { path: path.to_owned(), code, turn: Mutex::new(()) })
    }
}

impl TypeBox {
    pub(super) fn load(declared: &PluginLibrary, name: &str) -> Result<TypeBox, String> {
        let library = Library::find(declared)?;
        let (symbol, path) = (format!("nyash_typebox_{name}"), library.path.display());
        // SAFETY: any symbol can be taken as an address.
        let found = unsafe { library.code.get::<*const Descriptor>(&symbol) };
        let address = *found.map_err(|_| format!("{path} does not export `{symbol}`"))?;
        // SAFETY: every version of the protocol starts the symbol with this heading.
        let Heading { abi_tag, version, struct_size } = unsafe { address.cast::<Heading>().read_unaligned() };
        let problem = if abi_tag != ABI_TAG {
            format!("is no TypeBox: its tag is {abi_tag:#x}, not {ABI_TAG:#x}")
        } else if version != VERSION {
            format!("has version {version}, not {VERSION}")
        } else if usize::from(struct_size) < size_of::<Descriptor>() {
            format!("has {struct_size} bytes, not {}", size_of::<Descriptor>())
        } else {
            // SAFETY: the heading says that all the fields are there.
            match unsafe { address.read_unaligned() } {
                Descriptor { resolve, invoke: Some(invoke), .. } => {
                    return Ok(TypeBox { library, resolve, invoke });
                }
                _ => "has no `invoke_id`".to_owned(),
            }
        };
        Err(format!("`{symbol}` in {path} {problem}"))
    }

    /// `None` if the library does not say. Birth is no method, so its id means the same.
    pub(super) fn resolve(&self, method: &str) -> Option<u32> {
        let (resolve, method) = (self.resolve?, CString::new(method).ok()?);
        let _turn = self.library.turn.lock();
        // SAFETY: the protocol gives the function this signature, and the name ends in a zero.
        Some(unsafe { resolve(method.as_ptr()) }).filter(|&id| id != 0)
    }

    /// Gives the reply, which lies at the start of `buffer`.
    pub(super) fn invoke<'b>(
        &self,
        (instance, method): (u32, u32),
        arguments: &[u8],
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8], Refusal> {
        if buffer.len() != FIRST_BUFFER_BYTES {
            *buffer = vec![0; FIRST_BUFFER_BYTES];
        }
        for _ in 0..MOST_TRIES {
            match self.invoke_once((instance, method), arguments, buffer) {
                (0, length) if length <= buffer.len() => return Ok(&buffer[..length]),
                (0, length) => {
                    return Err(Refusal::Malformed(format!(
                        "it claims {length} bytes of a buffer of {}",
                        buffer.len()
                    )));
                }
                (BUFFER_TOO_SHORT, needed) => {
                    let more = needed
                        .checked_sub(buffer.len())
                        .filter(|&more| more > 0 && needed <= MOST_REPLY_BYTES);
                    if more.is_none_or(|more| buffer.try_reserve_exact(more).is_err()) {
                        let had = buffer.len();
                        return Err(Refusal::Malformed(format!(
                            "it asks for {needed} bytes in place of {had}"
                        )));
                    }
                    buffer.resize(needed, 0);
                }
                (status, _) => return Err(Refusal::Status(status)),
            }
        }
        Err(Refusal::Malformed("it asks for a longer buffer again and again".to_owned()))
    }

    /// Gives the status, and the length that the plugin has stated. `buffer` must have at least eight bytes.
    pub(super) fn invoke_once(
        &self,
        (instance, method): (u32, u32),
        arguments: &[u8],
        buffer: &mut [u8],
    ) -> (i32, usize) {
        // A method without a result may touch neither the buffer nor its length. No earlier reply may show then.
        buffer[..8].fill(0);
        let mut length = buffer.len();
        let _turn = self.library.turn.lock();
        // SAFETY: the protocol gives the function this signature, and both buffers have the stated lengths.
        let status = unsafe {
            (self.invoke)(
                instance,
                method,
                arguments.as_ptr(),
                arguments.len(),
                buffer.as_mut_ptr(),
                &raw mut length,
            )
        };
        let is_untouched = status == 0 && method != 0 && length == buffer.len() && buffer[..8] == [0; 8];
        (status, if is_untouched { 0 } else { length })
    }
}
