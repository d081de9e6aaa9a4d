//! An address space that exists only as bookkeeping.
//!
//! A program can do nothing with an address but read and write the word there, so only the words that it has
//! touched are kept. No address is given out twice, so a use after `free` is always noticed.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Misuse;

pub(super) const PAGE_SIZE: i64 = 4096;
const WORD_SIZE: i64 = 8;
const BLOCK_ALIGNMENT: i64 = 16;

/// No address is below this, so that a small number is never mistaken for one.
const FIRST_ADDRESS: i64 = 1 << 32;

/// A larger request fails, as it would on a real machine.
const LARGEST_REQUEST: i64 = 1 << 40;

#[derive(Default)]
pub(super) struct Memory {
    /// How much of the address space has been given out.
    used: i64,
    blocks: Ranges,
    reserved: Ranges,
    committed: Ranges,
    words: BTreeMap<i64, i64>,
}

impl Memory {
    /// About how many bytes the books take.
    pub(super) fn weight(&self) -> usize {
        32 * (self.blocks.0.len() + self.reserved.0.len() + self.committed.0.len() + self.words.len())
    }

    /// New addresses. A gap is left before them, so that running past the end of a block hits no other.
    fn fresh(&mut self, size: i64, alignment: i64) -> Option<Range<i64>> {
        if !(1..=LARGEST_REQUEST).contains(&size) {
            return None;
        }
        let start = round_up((FIRST_ADDRESS + self.used).checked_add(alignment)?, alignment)?;
        let end = start.checked_add(size)?;
        self.used = end - FIRST_ADDRESS;
        Some(start..end)
    }

    pub(super) fn allocate(&mut self, size: i64) -> Option<i64> {
        let block = self.fresh(if size == 0 { 1 } else { size }, BLOCK_ALIGNMENT)?;
        self.blocks.insert(block.clone());
        Some(block.start)
    }

    fn block_at(&self, address: i64) -> Result<Range<i64>, Misuse> {
        let end =
            self.blocks.0.get(&address).ok_or(Misuse { address, problem: "where no live block starts" })?;
        Ok(address..*end)
    }

    /// If there is no room for the new block, the old one stays.
    pub(super) fn reallocate(&mut self, address: i64, size: i64) -> Result<Option<i64>, Misuse> {
        if address == 0 {
            return Ok(self.allocate(size));
        }
        let old = self.block_at(address)?;
        let Some(new) = self.allocate(size) else { return Ok(None) };
        let words = self.words.range(old).map(|(&at, &word)| (at - address, word));
        let kept: Vec<_> = words.filter(|(offset, _)| *offset < size).collect();
        self.words.extend(kept.into_iter().map(|(offset, word)| (new + offset, word)));
        self.free(address)?;
        Ok(Some(new))
    }

    pub(super) fn free(&mut self, address: i64) -> Result<(), Misuse> {
        if address != 0 {
            let block = self.block_at(address)?;
            self.blocks.remove(block.clone());
            self.forget_words(block);
        }
        Ok(())
    }

    pub(super) fn reserve(&mut self, length: i64) -> Option<i64> {
        let pages = self.fresh(round_up(length, PAGE_SIZE)?, PAGE_SIZE)?;
        self.reserved.insert(pages.clone());
        Some(pages.start)
    }

    /// The whole pages from `base` on that hold `length` bytes, if all of them are reserved.
    fn reserved_pages(&self, base: i64, length: i64) -> Option<Range<i64>> {
        let pages = base..base.checked_add(round_up(length, PAGE_SIZE)?)?;
        (length > 0 && base % PAGE_SIZE == 0 && self.reserved.covers(&pages)).then_some(pages)
    }

    pub(super) fn commit(&mut self, base: i64, length: i64) -> Option<()> {
        self.reserved_pages(base, length).map(|pages| self.committed.insert(pages))
    }

    pub(super) fn decommit(&mut self, base: i64, length: i64) -> Option<()> {
        self.reserved_pages(base, length).map(|pages| self.committed.remove(pages))
    }

    pub(super) fn unreserve(&mut self, base: i64, length: i64) -> Option<()> {
        let pages = self.reserved_pages(base, length)?;
        self.committed.remove(pages.clone());
        self.reserved.remove(pages.clone());
        self.forget_words(pages);
        Some(())
    }

    /// A word that was never written is 0.
    pub(super) fn word(&mut self, address: i64) -> Result<&mut i64, Misuse> {
        let bytes = address..address.saturating_add(WORD_SIZE);
        if !self.blocks.covers(&bytes) && !self.committed.covers(&bytes) {
            return Err(Misuse {
                address,
                problem: "where no live block or committed page has room for a word",
            });
        }
        if address % WORD_SIZE != 0 {
            return Err(Misuse { address, problem: "which is not a multiple of 8" });
        }
        Ok(self.words.entry(address).or_default())
    }

    fn forget_words(&mut self, addresses: Range<i64>) {
        self.words.extract_if(addresses, |_, _| true).for_each(drop);
    }
}

fn round_up(number: i64, unit: i64) -> Option<i64> {
    Some(number.checked_add(unit - 1)? / unit * unit)
}

/// A set of addresses, as the end of each range by its start. No two ranges overlap or touch.
#[derive(Default)]
struct Ranges(BTreeMap<i64, i64>);

impl Ranges {
    fn covers(&self, range: &Range<i64>) -> bool {
        self.0.range(..=range.start).next_back().is_some_and(|(_, &end)| range.end <= end)
    }

    fn insert(&mut self, mut range: Range<i64>) {
        // Take in each range that overlaps or touches it, from the last to the first.
        while let Some((&start, &end)) = self.0.range(..=range.end).next_back()
            && end >= range.start
        {
            self.0.remove(&start);
            range = range.start.min(start)..range.end.max(end);
        }
        self.0.insert(range.start, range.end);
    }

    fn remove(&mut self, range: Range<i64>) {
        while let Some((&start, &end)) = self.0.range(..range.end).next_back()
            && end > range.start
        {
            self.0.remove(&start);
            let remainders = [(start, range.start), (range.end, end)];
            self.0.extend(remainders.into_iter().filter(|(start, end)| start < end));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ranges;

    #[test]
    fn ranges_agree_with_a_flag_for_each_address() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut ranges, mut flags) = (Ranges::default(), [false; 32]);
        for _ in 0..2_000 {
            let start = rng.usize(..flags.len());
            let end = rng.usize(start + 1..=flags.len().min(start + 8));
            let range = start as i64..end as i64;
            assert_eq!(ranges.covers(&range), flags[start..end].iter().all(|&flag| flag));
            let inserts = rng.bool();
            flags[start..end].fill(inserts);
            if inserts { ranges.insert(range) } else { ranges.remove(range) }
        }
    }
}
