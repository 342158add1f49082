//! Running a command from inside a program that does not expect it.
//!
//! - All that goes in and out is in memory files. With no pipe there is no `SIGPIPE`, and no end that
//!   another thread's `fork` could keep open; and a killed program leaves no file behind.
//! - The exit status is lost if the program ignores `SIGCHLD` or reaps every child itself. So a shell
//!   stands in between, and writes it down.
//! - `std::process` would need a `fork` to give the child `SIGCHLD` back, which would run the
//!   program's fork handlers and copy its page tables. `posix_spawn` does neither.

use crate::environment::Environment;
use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::{mem, ptr};

/// The name under which the command can write [`Outcome::output`].
pub const OUTPUT: &str = "/proc/self/fd/3";

const SHELL: &CStr = c"/bin/sh";
/// The command is passed as arguments, so the shell never reads it as a script.
const SCRIPT: &str = r#""$@" 4>&-; echo $? >&4"#;
/// The child is given the standard three, the output and the status.
const DESCRIPTORS: usize = 5;

pub struct Outcome {
    /// As a shell has it, with 128 added to a signal. `None` if the shell was killed too.
    pub status: Option<u8>,
    pub output: Vec<u8>,
    /// Its standard output and standard error.
    pub messages: Vec<u8>,
}

/// Runs `command` with `input` as its standard input, and waits for it.
pub fn run(command: &[&OsStr], environment: &Environment, input: &[u8]) -> io::Result<Outcome> {
    let (mut source, messages) = (memory_file()?, memory_file()?);
    let (output, status) = (memory_file()?, memory_file()?);
    source.write_all(input)?;
    source.rewind()?;

    // Without `-p` a shell becomes the caller of a set-uid program, who could then forge the output.
    let flags = if environment.is_privileged { "-pc" } else { "-c" };
    let words = ["sh", flags, SCRIPT, "sh"].map(OsStr::new);
    let words = words.iter().chain(command).map(|word| CString::new(word.as_bytes()));
    let variables = environment.all();
    let variables =
        variables.map(|it| CString::new([it.0.as_bytes(), it.1.as_bytes()].join(&b'=')));
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let variables = variables.collect::<Result<Vec<_>, _>>()?;
    let child = spawn(&words, &variables, [&source, &messages, &messages, &output, &status])
        .map_err(|cause| io::Error::other(format!("cannot start {SHELL:?}: {cause}")))?;
    wait(child);

    let status = String::from_utf8_lossy(&contents(&status)?).trim().parse().ok();
    Ok(Outcome { status, output: contents(&output)?, messages: contents(&messages)? })
}

/// Its descriptor is above those that the child is given, even if the program has closed some of
/// them. Otherwise putting one in place could overwrite another.
fn memory_file() -> io::Result<File> {
    let own = |descriptor| match descriptor {
        // SAFETY: the descriptor was just opened, and has no other owner.
        0.. => Ok(unsafe { File::from_raw_fd(descriptor) }),
        _ => Err(io::Error::last_os_error()),
    };
    // SAFETY: the name is a C string.
    let file = own(unsafe { libc::memfd_create(c"offload-olcc".as_ptr(), libc::MFD_CLOEXEC) })?;
    // SAFETY: the descriptor is open, and this request takes a number.
    own(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_DUPFD_CLOEXEC, DESCRIPTORS as c_int) })
}

fn contents(file: &File) -> io::Result<Vec<u8>> {
    let (mut bytes, size) = (Vec::new(), file.metadata()?.len() as usize);
    bytes.try_reserve_exact(size)?;
    bytes.resize(size, 0);
    file.read_exact_at(&mut bytes, 0).map(|()| bytes)
}

/// Starts the shell with no signal blocked, and able to wait for its own children.
fn spawn(
    words: &[CString],
    variables: &[CString],
    files: [&File; DESCRIPTORS],
) -> io::Result<libc::pid_t> {
    let list = |strings: &[CString]| -> Vec<*mut c_char> {
        strings.iter().map(|it| it.as_ptr().cast_mut()).chain([ptr::null_mut()]).collect()
    };
    let (words, variables) = (list(words), list(variables));
    let (mut child, mut code) = (0, 0);
    // SAFETY: the three structures are plain data, initialized before use and destroyed after. Both
    // lists end in null, and their strings outlive the call.
    unsafe {
        let (mut actions, mut attributes, mut signals) = mem::zeroed();
        libc::posix_spawn_file_actions_init(&mut actions);
        libc::posix_spawnattr_init(&mut attributes);
        libc::sigemptyset(&mut signals);
        libc::posix_spawnattr_setsigmask(&mut attributes, &signals);
        libc::sigaddset(&mut signals, libc::SIGCHLD);
        libc::posix_spawnattr_setsigdefault(&mut attributes, &signals);
        let flags = libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF;
        libc::posix_spawnattr_setflags(&mut attributes, flags as _);
        for (file, number) in files.iter().zip(0..) {
            if code == 0 {
                code =
                    libc::posix_spawn_file_actions_adddup2(&mut actions, file.as_raw_fd(), number);
            }
        }
        if code == 0 {
            let (words, variables) = (words.as_ptr(), variables.as_ptr());
            code = libc::posix_spawn(
                &mut child,
                SHELL.as_ptr(),
                &actions,
                &attributes,
                words,
                variables,
            );
        }
        libc::posix_spawnattr_destroy(&mut attributes);
        libc::posix_spawn_file_actions_destroy(&mut actions);
    }
    if code == 0 { Ok(child) } else { Err(io::Error::from_raw_os_error(code)) }
}

/// Returns once the child has ended. If someone else reaps it, the call fails just then.
fn wait(child: libc::pid_t) {
    // SAFETY: the status may be null.
    while unsafe { libc::waitpid(child, ptr::null_mut(), 0) } < 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
}
