//! What the manifests say of plugins: shared libraries whose boxes a program can make.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Text, encoding};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PluginLibrary {
    /// That of its manifest.
    #[serde(with = "encoding::path")]
    pub directory: Arc<Path>,
    /// Where it may be, in the order of trying. A relative path starts at `directory`.
    pub paths: Vec<PathBuf>,
    pub boxes: Vec<PluginBox>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PluginBox {
    pub name: Text,
    /// What a handle calls this box.
    pub type_id: Option<u32>,
    /// Whether every `new` of a run gives the same instance.
    pub is_singleton: bool,
    pub methods: Vec<PluginMethod>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PluginMethod {
    pub name: Text,
    /// It counts only if the library itself does not know the name.
    pub id: Option<u32>,
    pub returns_result: bool,
    /// How each argument is sent. `None`, or no entry, leaves that to the value.
    pub arguments: Vec<Option<WireType>>,
}

/// A type of the protocol that a value does not take unless the manifest asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WireType {
    I32,
    F32,
    F64,
    Bytes,
}

impl WireType {
    pub fn named(name: &str) -> Option<WireType> {
        match name {
            "i32" => Some(WireType::I32),
            "f32" => Some(WireType::F32),
            "f64" => Some(WireType::F64),
            "bytes" => Some(WireType::Bytes),
            _ => None,
        }
    }
}

impl PluginBox {
    pub fn method(&self, name: &str) -> Option<&PluginMethod> {
        self.methods.iter().find(|method| method.name == name)
    }
}
