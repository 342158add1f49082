//! Running a test in a process of its own on the simulator, and talking to the simulator.

use crate::SIMULATED;
use libloading::Library;
use offload_image::bundle::{self, Kind, Member};
use std::ffi::{CString, OsStr};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Output};
use std::sync::{LazyLock, Once};
use std::{env, fs, thread};

/// Set in the child, to the folder of its parent's files.
const FOLDER: &str = "SIM_TEST_FOLDER";
const FINISHED: &str = "the body of the test has finished";
/// A child that runs for this long has hung.
const HANG_SECONDS: u32 = 600;

/// The backend finds this under the driver's name once it is loaded.
pub static SIMULATOR: LazyLock<Library> = LazyLock::new(|| load_simulator(SIMULATED.driver));

pub fn load_simulator(driver: &str) -> Library {
    let path = env::current_exe().unwrap().with_file_name(format!("lib{driver}_sim.so"));
    unsafe { Library::new(path) }.unwrap()
}

/// Calls a function of the simulator, each of whose arguments is passed as a `usize`.
#[macro_export]
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        let arguments = ($($argument as usize,)*);
        $crate::child::Arguments::call(arguments, stringify!($name))
    }};
}

pub trait Arguments {
    /// Gives the low half of the result, which is all of a status.
    fn call(self, name: &str) -> u32;
}

macro_rules! arguments {
    (@word $name:ident) => { usize };
    ($(($($name:ident)*))*) => {$(
        impl Arguments for ($(arguments!(@word $name),)*) {
            fn call(self, function: &str) -> u32 {
                let ($($name,)*) = self;
                type Function = unsafe extern "C" fn($(arguments!(@word $name)),*) -> u32;
                unsafe { SIMULATOR.get::<Function>(function).unwrap()($($name),*) }
            }
        }
    )*};
}
arguments!(() (a) (a b) (a b c) (a b c d) (a b c d e) (a b c d e f) (a b c d e f g h));
arguments!((a b c d e f g h i j) (a b c d e f g h i j k));

/// Calls a function whose first parameter is its result, and which must succeed.
#[macro_export]
macro_rules! made {
    ($name:ident($($argument:expr),*)) => {{
        let mut result = 0usize;
        assert_eq!($crate::call!($name(&raw mut result $(, $argument)*)), 0);
        result
    }};
}

/// Runs `body` in a child process with these settings, and gives that process's output. The child
/// itself runs the whole test again, and gets `None` here.
pub fn in_child(settings: &str, body: impl FnOnce()) -> Option<Output> {
    if env::var_os(FOLDER).is_some() {
        if env::var(SIMULATED.settings).unwrap() == settings {
            unsafe { libc::alarm(HANG_SECONDS) };
            body();
            println!("{FINISHED}");
        }
        return None;
    }
    static BUILT: Once = Once::new();
    BUILT.call_once(build_kernels_once_per_run);
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
    child.env("OFFLOAD_OLCC", xtask::shell::target().join("release/olcc"));
    Some(child.env(FOLDER, folder()).env(SIMULATED.settings, settings).output().unwrap())
}

/// Nextest gives each test a process. Two of them may build at once, since files appear whole.
fn build_kernels_once_per_run() {
    let (run, stamp) = (env::var("NEXTEST_RUN_ID").ok(), file("run"));
    if run.is_none() || fs::read_to_string(&stamp).ok() != run {
        // The CUDA simulator compiles PTX with it.
        xtask::install::build_packages().unwrap();
        (SIMULATED.build_kernels)();
        fs::write(stamp, run.unwrap_or_default()).unwrap();
    }
}

/// As [`in_child`], and the child must pass.
pub fn isolated(settings: &str, body: impl FnOnce()) {
    let Some(Output { status, stdout, stderr }) = in_child(settings, body) else { return };
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    let passed = status.success() && stdout.contains(FINISHED);
    assert!(passed, "with {}={settings}: {status}\n{stdout}\n{stderr}", SIMULATED.settings);
    stdout.lines().filter(|line| line.starts_with("note:")).for_each(|line| println!("{line}"));
}

/// As [`isolated`], on the simulator, which must end with no finding and nothing left over.
pub fn on_simulator(settings: &str, body: impl FnOnce()) {
    isolated(settings, || {
        LazyLock::force(&SIMULATOR);
        body();
        assert_clean();
    });
}

/// Calls one of the functions that only a simulator has.
pub fn control(name: &str, arguments: impl Arguments) -> u32 {
    arguments.call(&format!("{}Sim{name}", SIMULATED.driver))
}

#[track_caller]
pub fn assert_clean() {
    assert_eq!((control("Findings", ()), control("LiveObjects", ())), (0, 0), "findings, leaks");
}

/// Makes the `nth` call from now of a driver function, or of any for `*`, fail.
pub fn fail(function: &str, nth: usize, status: u32) {
    let function = CString::new(function).unwrap();
    control("Fail", (function.as_ptr() as usize, nth, status as usize));
}

/// The driver calls that are made during `action`. One that was made to fail ends in `!`, and the
/// later ones of its thread in `+`.
pub fn trace(action: impl FnOnce()) -> Vec<String> {
    control("TakeTrace", ([0u8].as_mut_ptr() as usize, 0));
    action();
    take_trace()
}

/// The same for the calls since the last use of this. The first use starts the tracing.
pub fn take_trace() -> Vec<String> {
    let mut text = vec![0u8; 1 << 20];
    let size = control("TakeTrace", (text.as_mut_ptr() as usize, text.len())) as usize;
    str::from_utf8(&text[..size]).unwrap().split_whitespace().map(String::from).collect()
}

/// `quick`, or `long` under `cargo xtask stress`.
pub fn scaled(quick: u64, long: u64) -> u64 {
    if env::var("OFFLOAD_STRESS").is_ok_and(|value| value == "1") { long } else { quick }
}

/// How often a function is among the calls.
pub fn count(calls: &[String], function: &str) -> usize {
    calls.iter().filter(|call| call.trim_end_matches(['!', '+']) == function).count()
}

pub fn folder() -> PathBuf {
    let own = || Path::new(SIMULATED.temporary).join(format!("{}-sim", SIMULATED.driver));
    env::var_os(FOLDER).map_or_else(own, PathBuf::from)
}

/// A path that no other process uses.
pub fn scratch(name: &str) -> PathBuf {
    folder().join(format!("{}-{name}", process::id()))
}

pub fn run(program: impl AsRef<OsStr>, arguments: &[&dyn AsRef<OsStr>]) {
    let status = Command::new(program).args(arguments.iter().map(|it| it.as_ref())).status();
    assert!(status.unwrap().success());
}

/// A file that `build_kernels` has made.
pub fn file(name: &str) -> PathBuf {
    folder().join(name)
}

pub fn image(name: &str) -> Vec<u8> {
    fs::read(file(name)).unwrap()
}

/// A bundle of such files, and the CPU's.
pub fn bundle_of(names: &[&str]) -> Vec<u8> {
    let images: Vec<_> = names.iter().chain(&["cpu.bin"]).map(|name| image(name)).collect();
    let member = |image| (Kind::Object, Member { triple: "", arch: "", image });
    bundle::write(&images.iter().map(Vec::as_slice).map(member).collect::<Vec<_>>())
}
