//! Giving a regular file new contents, so that it is never seen half written.
//!
//! The usual way is to write a new file and rename it over the old one. That alone would change the file's
//! owner, mode and attributes, so those are copied. It would also part the file from its hard links, so a
//! file that has any is overwritten where it is, as is one whose owner we may not give to a new file.

#![expect(clippy::disallowed_methods)]

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use tempfile::{Builder, TempPath};
use xattr::FileExt as _;

/// How the name of the new file starts, until it takes the place of the old one.
pub const TEMPORARY_PREFIX: &str = ".hako-";

/// `path` is absolute, and no symbolic link.
pub fn set_contents(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, None, |file| file.write_all(bytes), || overwrite(path, bytes))
}

/// Gives `path` the contents and the mode of the file `source`.
pub(crate) fn copy(source: &Path, path: &Path) -> io::Result<()> {
    let fill = |file: &mut File| io::copy(&mut File::open(source)?, file).map(drop);
    replace(path, Some(fs::metadata(source)?.permissions()), fill, || fs::copy(source, path).map(drop))
}

/// Has `fill` write the file that replaces `path`, or else has `overwrite` change that where it is.
fn replace(
    path: &Path,
    mode: Option<Permissions>,
    fill: impl Fn(&mut File) -> io::Result<()>,
    overwrite: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) => old,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return put_new_file(path, if mode.is_some() { 0o600 } else { 0o666 }, |file| {
                fill(file)?;
                mode.clone().map_or(Ok(()), |mode| file.set_permissions(mode))
            });
        }
        Err(error) => return Err(error),
    };
    if old.nlink() > 1 {
        return overwrite();
    }
    let replaced = put_new_file(path, 0o600, |file| {
        fill(file)?;
        fchown(&*file, Some(old.uid()), Some(old.gid()))?;
        copy_attributes(path, file)?;
        file.set_permissions(mode.clone().unwrap_or(old.permissions()))
    });
    match replaced {
        Err(error) if forbids_replacing(error.kind()) => overwrite(),
        other => other,
    }
}

/// The directory is closed to us, the file is a mount point, or its owner or attributes cannot be copied.
fn forbids_replacing(error: ErrorKind) -> bool {
    use ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, ResourceBusy, Unsupported};
    matches!(error, PermissionDenied | ReadOnlyFilesystem | ResourceBusy | InvalidInput | Unsupported)
}

/// Has `fill` write a new file, which then takes the place of whatever is at `path`. The umask limits `mode`.
pub fn put_new_file(path: &Path, mode: u32, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<()> {
    let directory = path.parent().expect("the path is absolute, and names a file");
    let finished = match fill_unnamed_file(directory, mode, &fill)? {
        Some(finished) => finished,
        None => {
            let permissions = Permissions::from_mode(mode);
            let created =
                Builder::new().prefix(TEMPORARY_PREFIX).permissions(permissions).tempfile_in(directory);
            // The full message would name the temporary file, which means nothing to the user.
            let (mut file, name) = created.map_err(|error| error.kind())?.into_parts();
            fill(&mut file)?;
            name
        }
    };
    finished.persist(path).map_err(|failure| failure.error)
}

/// Writes a file that has no name until it is whole, so that a process which is killed meanwhile leaves
/// nothing behind. Gives `None` where the system cannot do that.
#[cfg(target_os = "linux")]
fn fill_unnamed_file(
    directory: &Path,
    mode: u32,
    fill: impl Fn(&mut File) -> io::Result<()>,
) -> io::Result<Option<TempPath>> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let Ok(mut file) = open(directory, flags, mode.into()).map(File::from) else { return Ok(None) };
    fill(&mut file)?;
    // A link cannot replace a file, so it gets a temporary name for the moment until it is renamed.
    let by_descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link_as = |name: &Path| Ok(linkat(CWD, &by_descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    let linked = Builder::new().prefix(TEMPORARY_PREFIX).make_in(directory, link_as);
    Ok(linked.ok().map(tempfile::NamedTempFile::into_temp_path))
}

#[cfg(not(target_os = "linux"))]
fn fill_unnamed_file(
    _: &Path,
    _: u32,
    _: impl Fn(&mut File) -> io::Result<()>,
) -> io::Result<Option<TempPath>> {
    Ok(None)
}

/// Extended attributes include access control lists, of which a new file may have inherited one.
fn copy_attributes(from: &Path, to: &File) -> io::Result<()> {
    let wanted: Vec<OsString> = match xattr::list(from) {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(()),
        names => names?.collect(),
    };
    for inherited in to.list_xattr()?.filter(|name| !wanted.contains(name)) {
        to.remove_xattr(inherited)?;
    }
    for name in wanted {
        if let Some(value) = xattr::get(from, &name)?
            && to.get_xattr(&name)?.as_ref() != Some(&value)
        {
            to.set_xattr(&name, &value)?;
        }
    }
    Ok(())
}

/// Changes the file itself. If that fails, its old contents are put back.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;

    // The file grows first, so that a full disk shows before any of the old bytes are gone.
    let (over_old, beyond_old) = bytes.split_at(old.len().min(bytes.len()));
    let written = file
        .write_all_at(beyond_old, old.len() as u64)
        .and_then(|()| file.write_all_at(over_old, 0))
        .and_then(|()| file.set_len(bytes.len() as u64));
    if written.is_err() {
        // The first error is the one to report. Wherever writing worked a moment ago, it should work again.
        _ = file.set_len(old.len() as u64);
        _ = file.write_all_at(&old, 0);
    }
    written
}
