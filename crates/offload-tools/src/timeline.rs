//! A file in the Trace Event format that Perfetto opens, written as the run goes.
//!
//! It is a JSON array, which viewers also accept without its end if the process is killed.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display, Write as _};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

const BUFFER_BYTES: usize = 64 << 10;
const END: &str = "\n]\n";

/// The process that last wrote a profile, which a fork's child can tell from itself, and whether it
/// had to add its id to the name.
static LATEST_WRITER: AtomicU32 = AtomicU32::new(0);
static HAS_SUFFIX: AtomicBool = AtomicBool::new(false);

pub struct Timeline {
    pub path: PathBuf,
    file: File,
    buffer: String,
    separator: &'static str,
    failure: Option<io::Error>,
}

impl Timeline {
    /// A runtime that is not the process's first continues the file of the one before. A process
    /// whose parent has written the file, or that finds another writing it, adds its id to the name.
    pub fn open(pattern: &OsStr) -> io::Result<Self> {
        let process = std::process::id();
        let latest = LATEST_WRITER.swap(process, Relaxed);
        let (is_sequel, mut path) = (latest == process, expand(pattern, process));
        let is_shared_name = path.as_os_str() == pattern;
        let has_suffix = if is_sequel { HAS_SUFFIX.load(Relaxed) } else { latest != 0 };
        let open = |path: &PathBuf| {
            OpenOptions::new().read(is_sequel).write(true).create(true).truncate(false).open(path)
        };
        let plain = (!(has_suffix && is_shared_name)).then(|| open(&path)).transpose()?;
        let plain = plain.filter(claim);
        HAS_SUFFIX.store(plain.is_none(), Relaxed);
        let mut file = match plain {
            Some(file) => file,
            None => {
                path.as_mut_os_string().push(format!(".{process}"));
                open(&path)?
            }
        };
        let is_continued = is_sequel && step_back_over_end(&mut file).unwrap_or(false);
        if !is_continued && file.metadata()?.is_file() {
            file.set_len(0)?;
            file.rewind()?;
        }
        let separator = if is_continued { ",\n" } else { "[\n" };
        Ok(Self { path, file, buffer: String::new(), separator, failure: None })
    }

    /// Adds an event with these members.
    pub fn add(&mut self, members: fmt::Arguments<'_>) {
        let separator = std::mem::replace(&mut self.separator, ",\n");
        let _ = write!(self.buffer, "{separator}{{{members}}}");
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.file.write_all(self.buffer.as_bytes()).err();
        }
        self.buffer.clear();
    }

    /// Ends the array, which must have an event, and reports the first write that failed.
    pub fn close(&mut self) -> io::Result<()> {
        self.buffer.push_str(END);
        self.flush();
        self.failure.take().map_or(Ok(()), Err)
    }
}

/// Locks a regular file until it is closed. Says false only if another process has it.
fn claim(file: &File) -> bool {
    // Unlike one of `flock`, this lock does not pass to a fork's child.
    // SAFETY: the descriptor is open.
    let lock = || unsafe { libc::lockf(file.as_raw_fd(), libc::F_TLOCK, 0) } == 0;
    let is_taken =
        || matches!(io::Error::last_os_error().raw_os_error(), Some(libc::EAGAIN | libc::EACCES));
    !file.metadata().is_ok_and(|it| it.is_file()) || lock() || !is_taken()
}

/// Puts the process id in place of `%p`.
fn expand(pattern: &OsStr, process: u32) -> PathBuf {
    let (mut rest, mut path) = (pattern.as_bytes(), Vec::new());
    while let Some(at) = rest.windows(2).position(|pair| pair == b"%p") {
        path.extend([&rest[..at], process.to_string().as_bytes()].concat());
        rest = &rest[at + 2..];
    }
    OsString::from_vec([&path, rest].concat()).into()
}

fn step_back_over_end(file: &mut File) -> io::Result<bool> {
    let (position, mut tail) = (SeekFrom::End(-(END.len() as i64)), [0; END.len()]);
    file.seek(position)?;
    file.read_exact(&mut tail)?;
    file.seek(position)?;
    Ok(tail == END.as_bytes())
}

/// Nanoseconds, shown in the format's unit with none lost.
pub struct Microseconds(pub u64);

impl Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
