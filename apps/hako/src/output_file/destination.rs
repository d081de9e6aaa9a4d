//! What an output path leads to.
//!
//! `/dev/stdout` looks like a symbolic link to the file that the shell opened. To replace that file, or even
//! to open it again, would destroy what `>> log` meant to keep. So links are followed one at a time, and a
//! name in a directory of descriptors is where the search ends.

use std::fs::{self, File};
use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    /// A regular file or the place for a new one, by a path without symbolic links.
    File(PathBuf),
    /// One that this process has open.
    Descriptor(RawFd),
    /// Something to open and append to: a device, a pipe, or another process's descriptor.
    Stream(PathBuf),
}

impl Destination {
    pub(super) fn of(path: &Path) -> io::Result<Destination> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let ends_in_slash = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            let (directory, name) = match (path.parent(), path.file_name()) {
                (Some(directory), Some(name)) if !ends_in_slash => (directory, name),
                _ => return Err(io::ErrorKind::IsADirectory.into()),
            };
            let directory = directory.canonicalize()?;
            let entry = directory.join(name);
            let file_type = match fs::symlink_metadata(&entry) {
                Ok(metadata) => metadata.file_type(),
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Destination::File(entry)),
                Err(error) => return Err(error),
            };
            if directory.ends_with("fd") && (directory.starts_with("/proc") || directory == *"/dev/fd") {
                let number = name.to_str().and_then(|name| name.parse().ok());
                let own_number = number.filter(|_| lists_own_descriptors(&directory));
                return Ok(own_number.map_or(Destination::Stream(entry), Destination::Descriptor));
            }
            if file_type.is_file() {
                return Ok(Destination::File(entry));
            }
            if !file_type.is_symlink() {
                return Ok(Destination::Stream(entry));
            }
            path = directory.join(fs::read_link(&entry)?);
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

fn lists_own_descriptors(directory: &Path) -> bool {
    directory == "/dev/fd" || fs::canonicalize("/proc/self").is_ok_and(|own| directory.starts_with(own))
}

/// The copy shares the descriptor's position, and appends if that does. `number` is that of a
/// [`Destination::Descriptor`].
pub(super) fn duplicate(number: RawFd) -> io::Result<File> {
    // SAFETY: the system has just listed the descriptor as open, and no other thread is working.
    let descriptor = unsafe { BorrowedFd::borrow_raw(number) };
    descriptor.try_clone_to_owned().map(File::from)
}
