//! The only way from a built-in to a file or directory, so that the host learns of each one before it is used.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hako_base::FileUse;

use super::Permit;
use crate::builtins::call::Call;
use crate::streams::{Access, TemporaryDirectory};
use crate::{Outcome, replace};

impl Call<'_> {
    /// For reading. The program sees all that it has written so far.
    pub(in crate::builtins) fn file<'p>(
        &mut self,
        permit: Permit,
        path: &'p str,
        usage: FileUse,
    ) -> NotedPath<'p> {
        self.world(permit);
        self.runtime.writers.flush_all();
        let path = self.resolve(path);
        (self.runtime.host.on_file_use)(&path, usage);
        NotedPath(path)
    }

    /// For making, changing or removing. It raises an error if an earlier write has been lost.
    pub(in crate::builtins) fn file_to_change<'p>(
        &mut self,
        permit: Permit,
        path: &'p str,
    ) -> Outcome<NotedPath<'p>> {
        self.runtime.settle_files()?;
        Ok(self.file(permit, path, FileUse::Write))
    }

    /// The path as the system must be given it, since a run has a working directory of its own.
    pub(super) fn resolve<'p>(&self, path: &'p str) -> Cow<'p, Path> {
        match &self.runtime.working_directory {
            // The empty path names nothing, and must not come to name the directory.
            Some(directory) if !path.is_empty() => directory.join(path).into(),
            _ => Path::new(path).into(),
        }
    }

    pub(in crate::builtins) fn working_directory(&mut self, permit: Permit) -> io::Result<PathBuf> {
        self.world(permit);
        self.runtime.working_directory.clone().map_or_else(std::env::current_dir, Ok)
    }

    /// The directory lasts until the run ends.
    pub(in crate::builtins) fn make_temporary_directory(&mut self, permit: Permit) -> io::Result<PathBuf> {
        use std::os::unix::fs::PermissionsExt;

        self.world(permit);
        let private = fs::Permissions::from_mode(0o700);
        let directory =
            TemporaryDirectory::new(tempfile::Builder::new().prefix("hako-").permissions(private).tempdir()?);
        let path = directory.path().to_owned();
        (self.runtime.host.on_file_use)(&path, FileUse::Write);
        self.runtime.temporary_directories.push(directory);
        Ok(path)
    }
}

/// A path that the host has been told of. Whatever a built-in does with a file is a method of this.
pub(crate) struct NotedPath<'p>(Cow<'p, Path>);

/// One name in a directory.
pub(crate) struct DirectoryEntry {
    pub(crate) name: String,
    /// A link to a directory is not one, so that a walk stays inside its tree and ends.
    pub(crate) is_directory: bool,
    /// A link to a file is one.
    pub(crate) is_file: bool,
}

/// If no more files can be open, those that only cycles hold are closed before `attempt` counts as failed.
pub(super) fn with_spare_descriptors<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    attempt().or_else(|error| match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE) => {
            crate::collect_cycles();
            attempt()
        }
        _ => Err(error),
    })
}

impl NotedPath<'_> {
    pub(crate) fn open(self, access: Access) -> io::Result<(File, PathBuf)> {
        let mut options = File::options();
        match access {
            Access::Read => options.read(true),
            Access::Overwrite => options.write(true).create(true).truncate(true),
            Access::Append => options.append(true).create(true),
            Access::Update => options.read(true).write(true).create(true),
        };
        Ok((with_spare_descriptors(|| options.open(&self.0))?, self.0.into_owned()))
    }

    /// Follows links.
    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        self.0.metadata()
    }

    pub(crate) fn real_path(&self) -> io::Result<PathBuf> {
        self.0.canonicalize()
    }

    /// In the order of their names.
    pub(crate) fn entries(&self) -> io::Result<Vec<DirectoryEntry>> {
        let mut entries = Vec::new();
        for entry in with_spare_descriptors(|| self.0.read_dir())? {
            let entry = entry?;
            let name = entry.file_name().into_string();
            let name = name.map_err(|name| io::Error::other(format!("the name {name:?} is not UTF-8")))?;
            let kind = entry.file_type()?;
            let is_file = kind.is_file() || kind.is_symlink() && entry.path().is_file();
            entries.push(DirectoryEntry { name, is_directory: kind.is_dir(), is_file });
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    pub(crate) fn make_directory(&self) -> io::Result<()> {
        // Another process may have made it just now.
        fs::create_dir(&self.0).or_else(|error| if self.0.is_dir() { Ok(()) } else { Err(error) })
    }

    pub(crate) fn remove_file(&self) -> io::Result<()> {
        fs::remove_file(&self.0)
    }

    pub(crate) fn remove_empty_directory(&self) -> io::Result<()> {
        fs::remove_dir(&self.0)
    }

    /// Links are removed, and not followed.
    pub(crate) fn remove_tree(&self) -> io::Result<()> {
        // With a final `/`, the system would follow a link of that name, and empty the directory behind it.
        let without_final_slash = self.0.components().as_path();
        with_spare_descriptors(|| fs::remove_dir_all(without_final_slash))
    }

    /// The file that a write reaches, by a path that does not end in a link. `None` if that is no regular file.
    fn regular_destination(&self) -> io::Result<Option<PathBuf>> {
        match self.metadata() {
            Ok(metadata) => metadata.is_file().then(|| self.real_path()).transpose(),
            // The links cannot be a ring, since that is another error.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let mut path = std::path::absolute(&self.0)?;
                while let Ok(target) = path.read_link() {
                    path.pop();
                    path.push(target);
                }
                Ok(Some(path))
            }
            Err(error) => Err(error),
        }
    }

    pub(crate) fn replace_contents(&self, bytes: &[u8]) -> io::Result<()> {
        let destination =
            self.regular_destination()?.ok_or_else(|| io::Error::other("it is no regular file"))?;
        with_spare_descriptors(|| replace::set_contents(&destination, bytes))
    }

    /// A copy of a regular file appears whole or not at all.
    pub(crate) fn copy_to(&self, target: &NotedPath<'_>) -> io::Result<()> {
        let source = self.metadata()?;
        // Opening the target would empty the source.
        if target.metadata().is_ok_and(|target| (target.dev(), target.ino()) == (source.dev(), source.ino()))
        {
            return Err(io::Error::other("they are the same file"));
        }
        let destination = if source.is_file() { target.regular_destination()? } else { None };
        with_spare_descriptors(|| match &destination {
            Some(destination) => replace::copy(&self.0, destination),
            None => fs::copy(&self.0, &target.0).map(drop),
        })
    }

    /// A file also moves to another file system, where it appears whole before the original goes.
    pub(crate) fn rename_to(&self, target: &NotedPath<'_>) -> io::Result<()> {
        let Err(error) = fs::rename(&self.0, &target.0) else { return Ok(()) };
        let source = match self.0.symlink_metadata() {
            Ok(source) if error.kind() == io::ErrorKind::CrossesDevices && source.is_file() => source,
            _ => return Err(error),
        };
        if target.0.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        replace::put_new_file(&std::path::absolute(&target.0)?, 0o600, |copy| {
            io::copy(&mut File::open(&self.0)?, copy)?;
            copy.set_permissions(source.permissions())?;
            copy.set_modified(source.modified()?)?;
            copy.sync_all()
        })?;
        self.remove_file()
    }
}
