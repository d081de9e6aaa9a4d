//! `hako debug`

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use crate::failure::{CommandResult, Failure, Status};

pub(super) fn debug() -> CommandResult {
    match take_standard_streams().and_then(|(input, output)| hako_debug::serve(input, output)) {
        Ok(()) => Ok(Status::SUCCESS),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Failure::Silent),
        Err(error) => Err(Failure::Error(format!("cannot talk to the editor: {error}"))),
    }
}

/// The program runs in this process, and could break the protocol by opening `/dev/stdin` or `/dev/stdout`. So the
/// protocol gets copies of the two, and they themselves become an empty input and standard error.
fn take_standard_streams() -> io::Result<(File, File)> {
    let input = take_over(io::stdin().as_fd(), File::open("/dev/null")?.as_fd())?;
    Ok((input, take_over(io::stdout().as_fd(), io::stderr().as_fd())?))
}

fn take_over(stream: BorrowedFd<'_>, replacement: BorrowedFd<'_>) -> io::Result<File> {
    let copy = stream.try_clone_to_owned()?;
    // SAFETY: both descriptors are open, and `stream` stays so.
    if unsafe { libc::dup2(replacement.as_raw_fd(), stream.as_raw_fd()) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(copy.into())
}
