//! A file in the Trace Event format that Perfetto opens, written as the run goes.
//!
//! It is a JSON array, which viewers also accept without its end if the process is killed.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display, Write as _};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const BUFFER_BYTES: usize = 64 << 10;
const END: &str = "\n]\n";

/// The first process to write a profile, and the latest. They differ in the child of a fork.
static FIRST_WRITER: AtomicU32 = AtomicU32::new(0);
static LATEST_WRITER: AtomicU32 = AtomicU32::new(0);

pub struct Timeline {
    pub path: PathBuf,
    file: File,
    buffer: String,
    separator: &'static str,
    failure: Option<io::Error>,
}

impl Timeline {
    /// A runtime that is not the process's first continues the file of the one before.
    pub fn open(pattern: &OsStr) -> io::Result<Self> {
        let process = std::process::id();
        let first = FIRST_WRITER.compare_exchange(0, process, Relaxed, Relaxed).err();
        let path = expand(pattern, process, first.is_some_and(|first| first != process));
        let is_sequel = LATEST_WRITER.swap(process, Relaxed) == process;
        let mut options = OpenOptions::new();
        let mut file =
            options.read(is_sequel).write(true).create(true).truncate(false).open(&path)?;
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

/// Puts the process id in place of `%p`, or failing that at the end for the child of a fork.
fn expand(pattern: &OsStr, process: u32, is_child: bool) -> PathBuf {
    let (mut rest, mut path) = (pattern.as_bytes(), Vec::new());
    while let Some(at) = rest.windows(2).position(|pair| pair == b"%p") {
        path.extend([&rest[..at], process.to_string().as_bytes()].concat());
        rest = &rest[at + 2..];
    }
    let suffix = if is_child && path.is_empty() { format!(".{process}") } else { String::new() };
    OsString::from_vec([&path, rest, suffix.as_bytes()].concat()).into()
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
