//! Boxes that live in shared libraries, by the TypeBox protocol of `docs/guide/plugins.md`.
//!
//! | Module | Job |
//! |---|---|
//! | `library` | loading a library, and calling into it |
//! | `wire` | the bytes of arguments and replies |
//! | `instance` | one instance of a plugin's box: its end, and the values that it has been lent |
//! | `calls` | `new` and method calls, and their errors |

mod calls;
mod instance;
mod library;
mod wire;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use hako_base::{PluginBox, PluginLibrary};
use rustc_hash::FxHashMap;

pub(crate) use self::instance::PluginInstance;
use self::instance::Registry;
use self::library::TypeBox;
use crate::{ErrorKind, Outcome, Runtime, Symbol};

/// The plugins of one run.
#[derive(Default)]
pub(crate) struct Plugins {
    declared: Arc<[PluginLibrary]>,
    loaded: Vec<Rc<LoadedBox>>,
    singletons: Vec<Rc<PluginInstance>>,
    registry: OnceCell<Rc<Registry>>,
    /// Kept from call to call, for the arguments and the reply.
    buffers: (Vec<u8>, Vec<u8>),
}

/// A box whose library has been loaded.
struct LoadedBox {
    name: Symbol,
    /// The position of its library among those that are declared.
    library: usize,
    declaration: PluginBox,
    code: TypeBox,
    /// The id of each method that has been called, if the box has it.
    method_ids: RefCell<FxHashMap<Symbol, Option<u32>>>,
}

impl Drop for Plugins {
    fn drop(&mut self) {
        if let Some(registry) = self.registry.get() {
            registry.end_all_loans();
        }
    }
}

impl Plugins {
    /// The first box that `is_wanted`, as the positions of its library and of itself in that. The library at
    /// `preferred` is searched before the others.
    fn find(&self, preferred: usize, is_wanted: impl Fn(&PluginBox) -> bool) -> Option<(usize, usize)> {
        let in_library =
            |library: usize| Some((library, self.declared.get(library)?.boxes.iter().position(&is_wanted)?));
        in_library(preferred).or_else(|| (0..self.declared.len()).find_map(in_library))
    }

    fn registry(&self) -> &Rc<Registry> {
        self.registry.get_or_init(Rc::default)
    }
}

impl Runtime {
    /// Says where the plugins are. None is loaded until the program makes one of its boxes.
    pub fn declare_plugins(&mut self, libraries: &Arc<[PluginLibrary]>) {
        self.plugins.declared = libraries.clone();
    }

    fn load_plugin_box(&mut self, (library, position): (usize, usize)) -> Outcome<Rc<LoadedBox>> {
        let declared = self.plugins.declared.clone();
        let declaration = &declared[library].boxes[position];
        let name = self.intern(&declaration.name);
        if let Some(known) =
            self.plugins.loaded.iter().find(|known| (known.library, known.name) == (library, name))
        {
            return Ok(known.clone());
        }
        let code = TypeBox::load(&declared[library], &declaration.name).map_err(|cause| {
            self.raise(
                ErrorKind::IoError,
                format_args!("cannot load the plugin for `{}`: {cause}", declaration.name),
            )
        })?;
        let loaded = Rc::new(LoadedBox {
            name,
            library,
            declaration: declaration.clone(),
            code,
            method_ids: RefCell::default(),
        });
        self.plugins.loaded.push(loaded.clone());
        Ok(loaded)
    }
}
