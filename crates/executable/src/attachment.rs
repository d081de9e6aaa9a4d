//! The object file that tells an executable's start about its program.

use std::path::Path;

use hako_abi::Link;
use hako_base::{Place, with_paths_relative_to};
use hako_cranelift::DataWord;
use hako_description::{ATTACHMENT_SYMBOL, Places};
use hako_runtime::builtins::Part;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::Image;

/// The name that `hako-start` gives it.
const INTERPRETER_SYMBOL: &str = "hako_part_interpreter";

impl Image<'_> {
    /// `places` has the place of each of the [sites](Image::sites). Sources are named as seen from `project`.
    pub fn attachment(&self, places: impl IntoIterator<Item = Place>, project: &Path) -> Vec<u8> {
        let encoded = with_paths_relative_to(project, || {
            [encode(&self.description), encode(&Places::from_iter(places)), encode(&self.functions)]
        });
        let mut words = Vec::new();
        for bytes in &encoded {
            words.extend([DataWord::AddressOfBytes(bytes), DataWord::Number(bytes.len() as u64)]);
        }
        // The VM makes its own calls of built-ins, which are not among the links.
        let needs_vm = !self.functions.is_empty();
        let address =
            |is_needed, symbol| if is_needed { DataWord::AddressOf(symbol) } else { DataWord::Number(0) };
        words.push(address(needs_vm, INTERPRETER_SYMBOL));
        let (reached, symbols) =
            (self.parts(), Part::OPTIONAL.map(|part| format!("hako_part_{part:?}").to_lowercase()));
        for (part, symbol) in Part::OPTIONAL.iter().zip(&symbols) {
            words.push(address(needs_vm || reached.contains(part), symbol));
        }
        hako_cranelift::data(ATTACHMENT_SYMBOL, &words)
    }

    /// Code calls a built-in through a link to it, or has the runtime look a method up by its name.
    fn parts(&self) -> FxHashSet<Part> {
        let mut parts = FxHashSet::default();
        for link in
            self.description.addresses.iter().chain(self.description.numbers.iter().map(|(link, _)| link))
        {
            match link {
                &Link::Builtin { index, .. } => _ = parts.insert(Part::of(hako_builtins::ALL[index].id)),
                Link::Symbol(name) => parts.extend(Part::of_method(name)),
                _ => {}
            }
        }
        parts
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("descriptions are plain data")
}
