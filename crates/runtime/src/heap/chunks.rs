//! Where pages come from: chunks of 64 pages, which the global allocator gives and takes back.
//!
//! A page has to be aligned to its size. Asking for each page alone could waste as much again on that.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::page::{Contents, PAGE_BYTES, Page};

const PAGES_IN_CHUNK: usize = u64::BITS as usize;
const ALL_VACANT: u64 = u64::MAX;
const CHUNK_LAYOUT: Layout = match Layout::from_size_align(PAGES_IN_CHUNK * PAGE_BYTES, PAGE_BYTES) {
    Ok(layout) => layout,
    Err(_) => panic!("a page's size is a power of two"),
};

#[derive(Clone, Copy, Default)]
struct Chunk {
    /// `None` once the chunk has been freed. Its number then waits for a new chunk.
    memory: Option<NonNull<u8>>,
    /// A bit for each page that is not in use. A freed chunk has none.
    vacant: u64,
}

#[derive(Default)]
pub(super) struct Chunks {
    chunks: Vec<Chunk>,
    /// No chunk before this one has a vacant page. Taking the first lets the later chunks drain.
    search_from: usize,
    /// The chunk that emptied last. It is kept, so that a heap whose size hovers at the edge of a chunk
    /// does not get and free one each time.
    spare: Option<usize>,
    /// The chunk whose pages are being walked. It is not freed before the walk moves on.
    walked: Option<usize>,
}

impl Chunks {
    /// Gives `None` if memory has run out.
    pub(super) fn take_page(&mut self, cell_size: usize, contents: Contents) -> Option<Page> {
        let with_room = (self.search_from..self.chunks.len()).find(|&number| self.chunks[number].vacant != 0);
        let number = with_room.or_else(|| self.add_chunk())?;
        self.search_from = number;
        if self.spare == Some(number) {
            self.spare = None;
        }

        let chunk = &mut self.chunks[number];
        let index = chunk.vacant.trailing_zeros() as usize;
        chunk.vacant &= !(1 << index);
        // SAFETY: the page lies in the chunk, which is aligned for it, and was vacant.
        Some(unsafe {
            Page::format(chunk.memory?.add(index * PAGE_BYTES), number as u32, cell_size, contents)
        })
    }

    fn add_chunk(&mut self) -> Option<usize> {
        self.chunks.try_reserve(1).ok()?;
        // SAFETY: the size is not zero.
        let memory = NonNull::new(unsafe { alloc::alloc(CHUNK_LAYOUT) })?;
        let number = self.chunks.iter().position(|chunk| chunk.memory.is_none()).unwrap_or_else(|| {
            self.chunks.push(Chunk::default());
            self.chunks.len() - 1
        });
        self.chunks[number] = Chunk { memory: Some(memory), vacant: ALL_VACANT };
        Some(number)
    }

    /// # Safety
    /// The page must be empty, and only a walk that is at its chunk may look at it again.
    pub(super) unsafe fn give_back(&mut self, page: Page) {
        let number = page.chunk as usize;
        let chunk = &mut self.chunks[number];
        let start = chunk.memory.expect("the page's chunk has not been freed");
        chunk.vacant |= 1 << ((page.memory().addr().get() - start.addr().get()) / PAGE_BYTES);
        self.search_from = self.search_from.min(number);
        self.retire_if_empty(number);
    }

    /// Makes an empty chunk the spare, and frees the one that was the spare before.
    fn retire_if_empty(&mut self, number: usize) {
        let may_go = self.walked != Some(number) && self.spare != Some(number);
        if may_go && self.chunks[number].vacant == ALL_VACANT {
            self.free_spare();
            self.spare = Some(number);
        }
    }

    fn free_spare(&mut self) {
        let Some(number) = self.spare.take() else { return };
        let memory = std::mem::take(&mut self.chunks[number]).memory.expect("the spare has memory");
        // SAFETY: `add_chunk` allocated it with this layout, and none of its pages is in use.
        unsafe { alloc::dealloc(memory.as_ptr(), CHUNK_LAYOUT) };
    }

    /// Frees all that is only kept for later.
    pub(super) fn shrink(&mut self) {
        self.free_spare();
        if self.chunks.iter().all(|chunk| chunk.memory.is_none()) {
            *self = Chunks::default();
        }
    }

    /// Moves a walk to the chunk with this number, and gives the pages that are in use there. They stay
    /// readable until the next call, even if they become empty. Gives `None` past the last chunk.
    pub(super) fn walk_to(&mut self, number: usize) -> Option<impl Iterator<Item = Page> + use<>> {
        if let Some(left) = self.walked.take() {
            self.retire_if_empty(left);
        }
        let Chunk { memory, vacant } = *self.chunks.get(number)?;
        self.walked = Some(number);
        let in_use = (0..PAGES_IN_CHUNK).filter(move |index| vacant & (1 << index) == 0);
        // SAFETY: a page that is in use lies in the chunk, and has been formatted.
        Some(in_use.map_while(move |index| Some(unsafe { Page::around(memory?.add(index * PAGE_BYTES)) })))
    }
}
