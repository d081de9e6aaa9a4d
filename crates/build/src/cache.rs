//! Files that are kept from one build to the next, each under a key.
//!
//! It is only a cache, so whatever goes wrong with it makes a build slower and nothing else.
//!
//! | Danger | Answer |
//! |---|---|
//! | another build of hako | the identity of the running executable is part of each file's name |
//! | builds that run at once, or are killed | a file gets its name only when it is whole; there are no locks |
//! | damage | a file ends in a checksum of its name and contents |
//! | other users | the directory is private, and only files that the user owns are read |
//! | growth | each of the *shards*, its subdirectories, keeps to its share of the limit |
//!
//! With shards, a build that adds one file has to list only a small part of the cache to keep it in bounds.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use hako_executable::{Digest, file_identity};

/// One for each bit of [`Cache::grown_shards`].
const SHARDS: u64 = 64;

/// A file counts as a whole number of these, as it does on most disks.
const BLOCK_BYTES: u64 = 4096;

/// The permissions of the group and of others.
const NOT_PRIVATE: u32 = 0o077;

const ENTRY_SUFFIX: &str = ".entry";
const UNFINISHED_SUFFIX: &str = ".unfinished";

pub struct Cache {
    /// It holds the shards.
    directory: PathBuf,
    limit_bytes: u64,
    /// Stands for this build of hako.
    compiler: Digest,
    /// A bit for each shard that has been written to since it was last trimmed.
    grown_shards: AtomicU64,
}

#[derive(Clone, Copy, Default)]
pub struct CacheUsage {
    pub files: usize,
    pub bytes: u64,
}

impl Cache {
    /// `hako` in the user's cache directory.
    pub fn default_place() -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("hako"))
    }

    /// Makes the directory if need be. Fails if that cannot be done, or if others could use it.
    pub fn open(place: &Path, limit_bytes: u64) -> io::Result<Cache> {
        let directory = shards_directory(place);
        make_private_directory(&directory)?;
        let metadata = fs::metadata(&directory)?;
        if !is_ours(&metadata) || metadata.mode() & NOT_PRIVATE != 0 {
            return Err(io::Error::other(format!("{} is not private to you", directory.display())));
        }
        let compiler = file_identity(Path::new("/proc/self/exe"))?;
        Ok(Cache { directory, limit_bytes, compiler, grown_shards: AtomicU64::new(0) })
    }

    pub fn usage(place: &Path) -> io::Result<CacheUsage> {
        let files = all_files(place)?;
        Ok(CacheUsage { files: files.len(), bytes: files.iter().map(|file| file.bytes).sum() })
    }

    /// Removes the files that builds have put there, and no others.
    pub fn clear(place: &Path) -> io::Result<()> {
        all_files(place)?.iter().try_for_each(|file| remove(&file.path))
    }

    pub(crate) fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let name = self.name(key);
        let mut file = File::open(self.path(name)).ok()?;
        let metadata = file.metadata().ok()?;
        if !is_ours(&metadata) || metadata.len() > self.shard_limit() {
            return None;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (contents, stored_checksum) = bytes.split_last_chunk()?;
        if checksum(name, contents).as_bytes() != stored_checksum {
            return None;
        }
        // The time says when the file was last of use, so that eviction spares it.
        _ = file.set_modified(SystemTime::now());
        bytes.truncate(contents.len());
        Some(bytes)
    }

    /// A failure only means that the next build has more to do.
    pub(crate) fn put(&self, key: Digest, contents: &[u8]) {
        let name = self.name(key);
        let checksum = checksum(name, contents);
        if bytes_on_disk((contents.len() + checksum.as_bytes().len()) as u64) > self.shard_limit() {
            return;
        }
        self.grown_shards.fetch_or(1 << shard_of(name), Ordering::Relaxed);
        let write = || -> io::Result<()> {
            let shard = shard_directory(&self.directory, shard_of(name));
            make_private_directory(&shard)?;
            let mut file =
                tempfile::Builder::new().prefix("").suffix(UNFINISHED_SUFFIX).tempfile_in(shard)?;
            file.write_all(contents)?;
            file.write_all(checksum.as_bytes())?;
            file.persist(self.path(name))?;
            Ok(())
        };
        _ = write();
    }

    /// Evicts the files that were used longest ago from each shard that has outgrown its share. What a killed
    /// build left unfinished goes the same way.
    pub(crate) fn trim(&self) {
        let grown = self.grown_shards.swap(0, Ordering::Relaxed);
        for shard in (0..SHARDS).filter(|shard| grown & (1 << shard) != 0) {
            let mut files = files_in(&shard_directory(&self.directory, shard)).unwrap_or_default();
            files.sort_by_key(|file| std::cmp::Reverse(file.last_used));
            let mut total = 0;
            for file in files {
                total += file.bytes;
                if total > self.shard_limit() {
                    _ = remove(&file.path);
                }
            }
        }
    }

    fn name(&self, key: Digest) -> Digest {
        Digest::of(&(self.compiler, key))
    }

    fn path(&self, name: Digest) -> PathBuf {
        shard_directory(&self.directory, shard_of(name)).join(format!("{name}{ENTRY_SUFFIX}"))
    }

    fn shard_limit(&self) -> u64 {
        self.limit_bytes / SHARDS
    }
}

fn shards_directory(place: &Path) -> PathBuf {
    place.join("code")
}

fn shard_of(name: Digest) -> u64 {
    name.prefix() % SHARDS
}

fn shard_directory(shards: &Path, shard: u64) -> PathBuf {
    shards.join(format!("{shard:02}"))
}

fn checksum(name: Digest, contents: &[u8]) -> Digest {
    Digest::of(&(name, Digest::of_bytes(contents)))
}

fn bytes_on_disk(length: u64) -> u64 {
    length.max(1).next_multiple_of(BLOCK_BYTES)
}

fn is_ours(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}

fn make_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Another build may have removed it first.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

struct KeptFile {
    path: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

fn all_files(place: &Path) -> io::Result<Vec<KeptFile>> {
    let mut files = Vec::new();
    for shard in 0..SHARDS {
        files.extend(files_in(&shard_directory(&shards_directory(place), shard))?);
    }
    Ok(files)
}

fn files_in(shard: &Path) -> io::Result<Vec<KeptFile>> {
    let entries = match fs::read_dir(shard) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    // A file may go at any moment, and is then left out.
    let kept_file = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        let is_kept =
            metadata.is_file() && (name.ends_with(ENTRY_SUFFIX) || name.ends_with(UNFINISHED_SUFFIX));
        let last_used = metadata.modified().ok()?;
        is_kept.then(|| KeptFile { path: entry.path(), bytes: bytes_on_disk(metadata.len()), last_used })
    };
    Ok(entries.filter_map(kept_file).collect())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn eviction_takes_what_was_used_longest_ago() {
        let place = tempfile::tempdir().unwrap();
        let cache = Cache::open(place.path(), SHARDS * 2 * BLOCK_BYTES).unwrap();
        let in_one_shard =
            (0..).map(|number| Digest::of(&number)).filter(|&key| shard_of(cache.name(key)) == 0);
        let keys: Vec<_> = in_one_shard.take(3).collect();
        for (seconds, &key) in (1..).zip(&keys) {
            cache.put(key, b"code");
            let file = File::open(cache.path(cache.name(key))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        assert_eq!(cache.get(keys[0]).unwrap(), b"code");
        cache.trim();
        assert_eq!(Vec::from_iter(keys.iter().map(|&key| cache.get(key).is_some())), [true, false, true]);
    }
}
