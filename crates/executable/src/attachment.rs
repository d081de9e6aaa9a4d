//! The object file that tells an executable's start about its program.

use std::path::Path;

use hako_abi::Link;
use hako_base::{Place, with_paths_relative_to};
use hako_cranelift::DataWord;
use hako_description::{ATTACHMENT_SYMBOL, Places};
use hako_runtime::builtins::Part;
use serde::Serialize;

use crate::Image;

/// In the attachment's order, with the symbols that `hako-start` gives them.
const PARTS: [(Part, &str); 3] =
    [(Part::Dates, "hako_part_dates"), (Part::Regex, "hako_part_regex"), (Part::Toml, "hako_part_toml")];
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
        words.extend(PARTS.map(|(part, symbol)| address(needs_vm || self.calls_into(part), symbol)));
        hako_cranelift::data(ATTACHMENT_SYMBOL, &words)
    }

    fn calls_into(&self, part: Part) -> bool {
        let is_in_part = |link: &Link| matches!(*link, Link::Builtin { index, .. } if Part::of(hako_builtins::ALL[index].id) == part);
        self.description.addresses.iter().any(is_in_part)
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("descriptions are plain data")
}
