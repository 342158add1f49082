//! Finding the `olcc` to run. What it writes is run as native code, so it must be one to trust.

use crate::Error;
use crate::environment::{Environment, user};
use once_cell::race::OnceBox;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const ROOT: libc::uid_t = 0;

/// The one that `OFFLOAD_OLCC` names, or else the one that came with this library, or else the first
/// on `PATH`.
pub fn olcc(environment: &Environment) -> Result<PathBuf, Error> {
    if let Some(named) = environment.get("OFFLOAD_OLCC") {
        let path = std::path::absolute(named).ok().filter(|path| is_program(path));
        return path.ok_or_else(|| {
            Error::Setting(format!("OFFLOAD_OLCC is {named:?}; expected the path of an olcc"))
        });
    }
    if environment.is_privileged && runs_as_its_caller() {
        return Err(Error::Tool(
            "this program has privileges that would not protect olcc from its caller; load an \
             image that olcc has built beforehand"
                .into(),
        ));
    }
    let own = own_folder().into_iter().flat_map(companions);
    let searched = std::env::split_paths(environment.get("PATH").unwrap_or_default());
    // A relative entry would let the current folder supply the compiler.
    let searched = searched.filter(|folder| folder.is_absolute()).map(|it| it.join("olcc"));
    let mut candidates = own.filter(|path| is_no_strangers(path)).chain(searched);
    let is_usable = |it: &PathBuf| is_program(it) && (!environment.is_privileged || is_guarded(it));
    candidates.find(is_usable).ok_or_else(|| missing(environment))
}

fn missing(environment: &Environment) -> Error {
    let place = own_folder().and_then(|folder| companions(folder).next());
    let place = place.unwrap_or_else(|| "/usr/bin/olcc".into());
    let others = if environment.is_privileged {
        ", where only root or the owner of this set-uid program can change it"
    } else {
        " or on PATH, or set OFFLOAD_OLCC to it"
    };
    Error::Tool(format!(
        "there is no olcc: install liboffload's kernel compiler as {}{others}",
        place.display()
    ))
}

/// Where `olcc` may be if this code is in `folder`: in an installed tree, or beside a program.
fn companions(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_lib = |it: &&Path| it.ends_with("lib") || it.ends_with("lib64");
    // The deepest folder of libraries is `lib/offload/compat`.
    let prefix = folder.ancestors().take(3).find(is_lib).and_then(Path::parent);
    prefix.map(|it| it.join("bin/olcc")).into_iter().chain([folder.join("olcc")])
}

/// The folder of the library or program that holds this code.
///
/// The kernel is asked, since `dladdr` takes the loader's lock and gives the name that the file was
/// loaded by. That may be a link or relative to an earlier folder, and for a program is `argv[0]`.
fn own_folder() -> Option<&'static Path> {
    static FOLDER: OnceBox<PathBuf> = OnceBox::new();
    let look = || {
        let here = own_folder as *const () as usize;
        let lines = BufReader::new(File::open("/proc/thread-self/maps").ok()?).split(b'\n');
        let line = lines.map_while(Result::ok).find(|it| covers(it, here) == Some(true))?;
        let file = &line[line.iter().position(|&byte| byte == b'/')?..];
        Some(Box::new(Path::new(OsStr::from_bytes(file)).parent()?.to_owned()))
    };
    FOLDER.get_or_try_init(|| look().ok_or(())).ok().map(PathBuf::as_path)
}

/// Whether a line of the process's map is about `address`.
fn covers(line: &[u8], address: usize) -> Option<bool> {
    let mut fields = line.split(|byte| b"- ".contains(byte));
    let mut number = || usize::from_str_radix(str::from_utf8(fields.next()?).ok()?, 16).ok();
    Some((number()?..number()?).contains(&address))
}

fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// A program may be run from a folder such as `/tmp`, where anyone can put an `olcc` beside it.
fn is_no_strangers(path: &Path) -> bool {
    let installer = own_folder().and_then(|it| fs::metadata(it).ok()).map_or(ROOT, |it| it.uid());
    fs::symlink_metadata(path).is_ok_and(|file| [ROOT, user(), installer].contains(&file.uid()))
}

/// Whether only root and this process's user can change what `path` names. The caller of a set-uid
/// program can link it into a folder of their own, so being beside it proves nothing.
fn is_guarded(path: &Path) -> bool {
    let is_closed = |(height, part): (usize, &Path)| {
        fs::metadata(part).is_ok_and(|it| {
            // Others can add to a sticky folder, but cannot replace the folder in it that we use.
            let is_sticky = height > 1 && it.mode() & libc::S_ISVTX != 0;
            [ROOT, user()].contains(&it.uid()) && (it.mode() & 0o022 == 0 || is_sticky)
        })
    };
    let all_closed = |path: &Path| path.ancestors().enumerate().all(is_closed);
    all_closed(path) && path.canonicalize().is_ok_and(|real| all_closed(&real))
}

/// With a group or a capability as its only privilege, a program would start an `olcc` whose
/// temporary files belong to the caller.
fn runs_as_its_caller() -> bool {
    // SAFETY: `getauxval` has no preconditions.
    let caller = unsafe { libc::getauxval(libc::AT_UID) };
    user() != ROOT && libc::c_ulong::from(user()) == caller
}
