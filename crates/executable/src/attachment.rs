//! The end of a built executable: three parts, then the length of each and a mark, all as 64-bit words.
//!
//! The parts are the shared library, the description and the places. The copy of `hako` that wrote them is
//! the one that reads them, so the format has no versions.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use hako_base::{Id, Place, Site};
use memmap2::Mmap;

use crate::Image;
use crate::description::{Places, encode};

/// Unlike the executable's path, this stays right if the file is replaced or deleted.
const THIS_EXECUTABLE: &str = "/proc/self/exe";

const MARK: [u8; 8] = *b"\x89hako\r\n\x1a";

type Trailer = [[u8; 8]; 4];

/// A program that has been built, as the three parts that go after a copy of `hako`.
pub struct Executable([Vec<u8>; 3]);

impl Executable {
    /// `library` is the image's code, linked. `places` has the place of each of its [sites](Image::sites).
    pub fn new(image: &Image<'_>, library: Vec<u8>, places: impl IntoIterator<Item = Place>) -> Executable {
        Executable([library, encode(&image.description), encode(&Places::from_iter(places))])
    }

    pub fn write_to(&self, out: &mut File) -> io::Result<()> {
        io::copy(&mut File::open(THIS_EXECUTABLE)?, out)?;
        self.0.iter().try_for_each(|part| out.write_all(part))?;
        let [library, description, places] = self.0.each_ref().map(|part| (part.len() as u64).to_le_bytes());
        let trailer: Trailer = [library, description, places, MARK];
        out.write_all(trailer.as_flattened())
    }
}

/// The program that is attached to the running executable.
pub struct Attachment {
    file: File,
    lengths: [u64; 3],
}

/// The executable in memory. Only the pages that are read count towards the process's size.
pub(crate) struct Parts {
    bytes: Mmap,
    lengths: [u64; 3],
}

impl Attachment {
    /// `None` if this is plain `hako`.
    pub fn of_this_process() -> Option<Attachment> {
        let (mut file, mut trailer) = (File::open(THIS_EXECUTABLE).ok()?, Trailer::default());
        file.seek(SeekFrom::End(-(size_of::<Trailer>() as i64))).ok()?;
        file.read_exact(trailer.as_flattened_mut()).ok()?;
        let [lengths @ .., mark] = trailer;
        (mark == MARK).then(|| Attachment { file, lengths: lengths.map(u64::from_le_bytes) })
    }

    pub(crate) fn map(&self) -> io::Result<Parts> {
        // SAFETY: the system lets nobody write to an executable that is running.
        Ok(Parts { bytes: unsafe { Mmap::map(&self.file)? }, lengths: self.lengths })
    }

    /// Gives the place of each site in a trace of this program.
    pub fn places(&self) -> impl Fn(Site) -> Option<Place> {
        let places = self.map().ok().and_then(|parts| {
            let [_library, _description, places] = parts.split().ok()?;
            postcard::from_bytes::<Places>(places).ok()
        });
        move |site| places.as_ref()?.get(site.index())
    }
}

impl Parts {
    /// The library, the description and the places.
    pub(crate) fn split(&self) -> io::Result<[&[u8]; 3]> {
        let mut rest = &self.bytes[..self.bytes.len() - size_of::<Trailer>()];
        let mut parts = [&[][..]; 3];
        for (part, length) in parts.iter_mut().zip(self.lengths).rev() {
            let start = rest.len().checked_sub(length as usize).ok_or_else(damaged)?;
            (rest, *part) = rest.split_at(start);
        }
        Ok(parts)
    }
}

pub(crate) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the executable is damaged")
}
