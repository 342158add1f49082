//! The user's cache of compiled images: one folder, with a file for each.
//!
//! An entry is written under another name and then renamed, so processes need no lock: a reader sees
//! all of one or nothing. It ends in a digest of its key and image, which catches what a crash of the
//! machine or a bad disk leaves. Its time of modification is that of its last use.
//!
//! An entry is native code, so neither it nor the folder is used if anyone else could write to it.

use crate::Error;
use crate::environment::{Environment, user};
use sha2::{Digest, Sha256};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const DEFAULT_BYTES: u64 = 256 << 20;
/// Files are counted in whole blocks, so that the limit also bounds their number.
const BLOCK_BYTES: u64 = 4096;
const DIGEST_BYTES: usize = 32;
/// Follows the key in the name of an entry, finished or not. No other file is ever removed.
const MARK: &str = ".image";

/// A digest of some byte strings.
pub struct Key([u8; DIGEST_BYTES]);

impl Key {
    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    fn file_name(&self) -> String {
        self.0.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + MARK
    }

    /// What the entry for `image` ends in.
    fn seal(&self, image: &[u8]) -> [u8; DIGEST_BYTES] {
        Self::of(&[&self.0, image]).0
    }
}

pub struct Cache {
    folder: File,
    limit: u64,
}

impl Cache {
    /// `None` if it is turned off, or there is no safe place for it.
    pub fn open(environment: &Environment) -> Result<Option<Self>, Error> {
        let limit = limit(environment)?;
        let folder = place(environment).filter(|_| limit > 0).and_then(|it| open_folder(&it));
        Ok(folder.map(|folder| Self { folder, limit }))
    }

    /// The folder that was checked, even if another has since taken its name.
    fn path(&self) -> PathBuf {
        format!("/proc/thread-self/fd/{}", self.folder.as_raw_fd()).into()
    }

    pub fn read(&self, key: &Key) -> Option<Vec<u8>> {
        let mut options = File::options();
        // Opening a named pipe would otherwise wait for a writer.
        options.read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        let mut file = options.open(self.path().join(key.file_name())).ok()?;
        file.metadata()
            .ok()
            .filter(|it| it.is_file() && is_private(it) && it.len() <= self.limit)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (image, seal) = bytes.split_last_chunk()?;
        if *seal != key.seal(image) {
            return None;
        }
        // A cache that cannot be written still serves what it has.
        let _ = file.set_modified(SystemTime::now());
        bytes.truncate(image.len());
        Some(bytes)
    }

    pub fn write(&self, key: &Key, image: &[u8]) {
        if room((image.len() + DIGEST_BYTES) as u64) <= self.limit {
            // Whatever goes wrong, the next load only has to compile again.
            let _ = self.add(key, image);
            let _ = self.trim();
        }
    }

    fn add(&self, key: &Key, image: &[u8]) -> io::Result<()> {
        let name = key.file_name();
        let mut draft = tempfile::Builder::new().prefix(&name).tempfile_in(self.path())?;
        draft.write_all(image)?;
        draft.write_all(&key.seal(image))?;
        // The file system's own clock is coarser, and would put this before an earlier `read`.
        draft.as_file().set_modified(SystemTime::now())?;
        Ok(draft.persist(self.path().join(name)).map(drop)?)
    }

    /// Removes the files that were used longest ago, until the rest fit. What a killed writer left
    /// ages like an entry. Each writer trims after it adds, so the last one leaves the limit kept.
    fn trim(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for file in fs::read_dir(self.path())? {
            let file = file?;
            let name = file.file_name();
            let is_ours = name.as_bytes().split_at_checked(2 * DIGEST_BYTES).is_some_and(|it| {
                it.0.iter().all(u8::is_ascii_hexdigit) && it.1.starts_with(MARK.as_bytes())
            });
            // Another process may have removed it already.
            if is_ours && let Ok(facts) = file.metadata() {
                files.push((facts.modified()?, room(facts.len()), name));
            }
        }
        let mut total = files.iter().fold(0, |sum: u64, file| sum.saturating_add(file.1));
        let mut oldest_first: BinaryHeap<_> = files.into_iter().map(Reverse).collect();
        while total > self.limit
            && let Some(Reverse((_, bytes, name))) = oldest_first.pop()
        {
            let _ = fs::remove_file(self.path().join(name));
            total = total.saturating_sub(bytes);
        }
        Ok(())
    }
}

fn room(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK_BYTES)
}

fn limit(environment: &Environment) -> Result<u64, Error> {
    let Some(value) = environment.get("OFFLOAD_CACHE_SIZE") else { return Ok(DEFAULT_BYTES) };
    value.to_string_lossy().trim().parse().map_err(|_| {
        Error::Setting(format!(
            "OFFLOAD_CACHE_SIZE is {value:?}; expected a whole number of bytes, or 0 for no cache"
        ))
    })
}

fn place(environment: &Environment) -> Option<PathBuf> {
    let absolute = |name| environment.get(name).map(Path::new).filter(|path| path.is_absolute());
    // Under `sudo` the home may be another user's, who could not use or remove what we made there.
    let is_ours = |home: &&Path| fs::metadata(home).is_ok_and(|it| it.uid() == user());
    (environment.get("OFFLOAD_CACHE_DIR").map(PathBuf::from))
        .or_else(|| Some(absolute("XDG_CACHE_HOME")?.join("liboffload")))
        .or_else(|| Some(absolute("HOME").filter(is_ours)?.join(".cache/liboffload")))
}

fn open_folder(path: &Path) -> Option<File> {
    let open = || File::options().read(true).custom_flags(libc::O_DIRECTORY).open(path);
    let create = || DirBuilder::new().recursive(true).mode(0o700).create(path);
    let folder = open().or_else(|_| create().and_then(|()| open())).ok()?;
    is_private(&folder.metadata().ok()?).then_some(folder)
}

/// An access list that lets anyone else write shows in the group's bits.
fn is_private(file: &Metadata) -> bool {
    file.uid() == user() && file.mode() & 0o022 == 0
}
