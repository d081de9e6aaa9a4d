//! What a host decides before it loads a script.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hako_project::{Disk, MemoryFiles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::host_functions::{HostFunction, dispatcher};
use crate::server::Setup;
use crate::sources::Sources;
use crate::{Error, Permissions, Script, Stopper, Value};

/// By default a script may print to standard output, and reach nothing else outside itself but the clock.
pub struct Builder {
    names: FxHashMap<String, u32>,
    functions: Vec<HostFunction>,
    files: Vec<(PathBuf, String)>,
    permissions: Permissions,
    memory_limit: usize,
    output: Box<dyn Write>,
    stopper: Stopper,
}

impl Default for Builder {
    fn default() -> Builder {
        Builder {
            names: FxHashMap::default(),
            functions: Vec::new(),
            files: Vec::new(),
            permissions: Permissions::default(),
            memory_limit: hako_runtime::MAX_HEAP_BYTES,
            output: Box::new(io::stdout()),
            stopper: Stopper::default(),
        }
    }
}

impl Builder {
    /// The name of the file that [`Builder::load_text`] makes.
    pub const MAIN_FILE: &str = "main.hako";

    pub fn new() -> Builder {
        Builder::default()
    }

    /// Lets the script call `name(…)`, unless it declares a function of that name itself. An `Err` raises a `Panic`
    /// with that message, which the script can catch.
    pub fn function(
        mut self,
        name: &str,
        function: impl FnMut(&[Value]) -> Result<Value, String> + 'static,
    ) -> Builder {
        self.names.insert(name.to_owned(), self.functions.len() as u32);
        self.functions.push(Box::new(function));
        self
    }

    /// Adds a file in memory, which the script can import by that name. It hides one on the disk.
    pub fn source(mut self, name: impl Into<PathBuf>, text: impl Into<String>) -> Builder {
        self.files.push((name.into(), text.into()));
        self
    }

    pub fn allow(self, permissions: Permissions) -> Builder {
        Builder { permissions, ..self }
    }

    /// A script whose values take more than this many bytes fails with [`Error::OutOfMemory`].
    pub fn memory_limit(self, bytes: usize) -> Builder {
        Builder { memory_limit: bytes, ..self }
    }

    /// Takes all that the script prints, its warnings and errors too.
    pub fn output(self, output: impl Write + 'static) -> Builder {
        Builder { output: Box::new(output), ..self }
    }

    /// The script's own. It is there already, so that top-level code can be stopped too.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Compiles the text, and runs its top-level code. It can import only what [`Builder::source`] has added.
    pub fn load_text(self, text: impl Into<String>) -> Result<Script, Error> {
        let root = PathBuf::from("/");
        self.source(Builder::MAIN_FILE, text).load(root.join(Builder::MAIN_FILE), root, None)
    }

    /// Compiles the file, and runs its top-level code. Unless it may use files, it can import only from its own
    /// directory and below.
    pub fn load_file(self, path: impl AsRef<Path>) -> Result<Script, Error> {
        let unreadable = |error| Error::Setup(format!("cannot read {}: {error}", path.as_ref().display()));
        let entry = path.as_ref().canonicalize().map_err(unreadable)?;
        let root = entry
            .parent()
            .filter(|_| entry.is_file())
            .ok_or_else(|| unreadable(io::ErrorKind::IsADirectory.into()))?;
        let readable = if self.permissions.files { Path::new("/") } else { root };
        let disk = (Disk::new().map_err(unreadable)?, readable.to_owned());
        self.load(entry.clone(), root.to_owned(), Some(disk))
    }

    fn load(self, entry: PathBuf, root: PathBuf, disk: Option<(Disk, PathBuf)>) -> Result<Script, Error> {
        if let Some(name) = self.names.keys().find(|name| hako_builtins::function(name).is_some()) {
            return Err(Error::Setup(format!(
                "`{name}` is a built-in function, so the host's would never be called"
            )));
        }
        let (in_memory, supplied) = (MemoryFiles::default(), FxHashSet::default());
        let mut sources = Sources { root, in_memory, supplied, disk, host_functions: self.names };
        for (name, text) in self.files {
            let path = sources.path_of(&name);
            sources.in_memory.write(&path, text);
            sources.supplied.insert(path);
        }
        Script::new(Setup {
            entry,
            sources: Arc::new(sources),
            functions: dispatcher(self.functions, self.memory_limit, self.stopper.clone()),
            permissions: self.permissions,
            memory_limit: self.memory_limit,
            output: Rc::new(RefCell::new(self.output)),
            stopper: self.stopper,
        })
    }
}
