//! Gives one name to the sections that the same roots reach, so that the linker merges them.
//!
//! The runtime comes with a section for each function and constant, and sorting out those tens of thousands would take
//! most of each link. But an executable can only choose among a few roots, so the sorting is done once, here. The
//! grouping decides how small an executable is, and never whether it works.

use std::collections::{HashMap, HashSet};

use object::elf::{FileHeader64, SHF_MERGE, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{NativeEndian, pod};

use crate::Result;

/// The first of these that a section's name starts with tells the linker where to put it.
const PREFIXES: [&str; 7] =
    [".text.unlikely.", ".text.", ".rodata.", ".data.rel.ro", ".data.", ".bss.", ".gcc_except_table."];

type Header = SectionHeader64<NativeEndian>;

pub(crate) type Names = HashSet<Vec<u8>>;

pub(crate) fn names(object: &[u8]) -> Result<Names> {
    Ok(sections(object)?.into_iter().map(|(name, _)| name.to_vec()).collect())
}

/// `reached` has the names of the sections that each root reaches. The first root is in every executable.
pub(crate) fn group(object: &mut [u8], reached: &[Names]) -> Result<()> {
    let mut first_of_group = HashMap::new();
    let mut headers = Vec::new();
    for (name, mut header) in sections(object)? {
        // Equal constants are shared within a section of this kind, and only if it holds nothing else.
        let is_shared = header.sh_flags(NativeEndian) & u64::from(SHF_MERGE) != 0;
        let prefix = PREFIXES.iter().find(|prefix| name.starts_with(prefix.as_bytes()));
        if let Some(prefix) = prefix.filter(|_| !is_shared) {
            let is_optional = !reached[0].contains(name);
            let roots: Vec<_> = reached.iter().map(|names| is_optional && names.contains(name)).collect();
            let group = (prefix, header.sh_flags(NativeEndian), roots);
            header.sh_name = *first_of_group.entry(group).or_insert(header.sh_name);
        }
        headers.push(header);
    }
    let start = FileHeader64::<NativeEndian>::parse(&*object)?.e_shoff(NativeEndian) as usize;
    let table = pod::bytes_of_slice(&headers);
    object[start..start + table.len()].copy_from_slice(table);
    Ok(())
}

fn sections(object: &[u8]) -> Result<Vec<(&[u8], Header)>> {
    let table = FileHeader64::<NativeEndian>::parse(object)?.sections(NativeEndian, object)?;
    table.iter().map(|header| Ok((table.section_name(NativeEndian, header)?, *header))).collect()
}
