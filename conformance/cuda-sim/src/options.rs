//! The settings in `CUDA_SIM`, a list such as `devices=1,arch=sm_80`.

use sim_kit::Injection;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

pub static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let mut options = Options::default();
    sim_kit::read_settings("CUDA_SIM", USAGE, |setting| options.set(setting));
    options
});

const USAGE: &str = "devices=0..16, arch=sm_NN, uuid=HEX, driver=MAJOR.MINOR, memory=MIB, delay=MICROSECONDS, depth=N, \
    pageable=eager|late|mixed, peers=on|off, extras=on|off, misalign=on|off, exit=early|late, checks=on|off, \
    guard=on|off, fail=FUNCTION:NTH:STATUS[:TIMES], report=FILE";

pub struct Options {
    pub devices: usize,
    pub sm: u32,
    /// That of the first device. The others count up from it.
    pub uuid: u128,
    /// As `cuDriverGetVersion` gives it.
    pub driver: u32,
    pub memory: usize,
    /// Whether the host's access to that memory faults.
    pub guard: bool,
    /// How long work waits to run if nobody waits for it.
    pub delay: Duration,
    /// How many pending operations fill a stream, so that recording an event in it blocks.
    pub depth: u64,
    pub pageable: Pageable,
    pub peers: bool,
    /// Whether the GPUs have prefetching, cooperative launches and virtual memory.
    pub extras: bool,
    /// Whether pinned allocations are aligned to only 64 bytes.
    pub misalign: bool,
    /// Whether the driver shuts down in an exit handler of its own.
    pub exits_early: bool,
    /// Without checks, the calls that a benchmark times do nothing at all.
    pub checks: bool,
    pub fail: Option<Injection>,
    /// A file that findings are appended to.
    pub report: Option<PathBuf>,
}

/// When a copy of pageable memory touches that memory.
#[derive(Clone, Copy)]
pub enum Pageable {
    /// An upload reads it at once. Either direction then blocks until the stream has drained.
    Eager,
    /// When its turn in the stream comes, long after the call has returned.
    Late,
    /// Each way in turn.
    Mixed,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            devices: 2,
            sm: 90,
            uuid: u128::from_be_bytes(*b"simulated gpu #0"),
            driver: 12090,
            memory: 8 << 30,
            guard: true,
            delay: Duration::from_millis(1),
            depth: u64::MAX,
            pageable: Pageable::Mixed,
            peers: true,
            extras: true,
            misalign: false,
            exits_early: false,
            checks: true,
            fail: None,
            report: None,
        }
    }
}

impl Options {
    fn set(&mut self, setting: &str) -> Option<()> {
        match setting.split_once('=')? {
            ("devices", count) => self.devices = count.parse().ok().filter(|&count| count <= 16)?,
            ("arch", name) => self.sm = name.strip_prefix("sm_")?.parse().ok()?,
            ("uuid", digits) => self.uuid = u128::from_str_radix(digits, 16).ok()?,
            ("driver", version) => {
                let (major, minor) = version.split_once('.')?;
                let [major, minor] = [major, minor].map(|part| part.parse::<u8>().ok());
                self.driver = u32::from(major?) * 1000 + u32::from(minor?) * 10;
            }
            ("memory", mib) => self.memory = (mib.parse::<u32>().ok()?.max(1) as usize) << 20,
            ("delay", micros) => {
                self.delay = Duration::from_micros(micros.parse::<u32>().ok()?.into())
            }
            ("depth", count) => self.depth = count.parse().ok().filter(|&count| count > 0)?,
            ("pageable", "eager") => self.pageable = Pageable::Eager,
            ("pageable", "late") => self.pageable = Pageable::Late,
            ("pageable", "mixed") => self.pageable = Pageable::Mixed,
            ("peers", switch @ ("on" | "off")) => self.peers = switch == "on",
            ("extras", switch @ ("on" | "off")) => self.extras = switch == "on",
            ("misalign", switch @ ("on" | "off")) => self.misalign = switch == "on",
            ("guard", switch @ ("on" | "off")) => self.guard = switch == "on",
            ("checks", switch @ ("on" | "off")) => self.checks = switch == "on",
            ("exit", time @ ("early" | "late")) => self.exits_early = time == "early",
            ("fail", what) => self.fail = Some(Injection::parse(what)?),
            ("report", path) => self.report = Some(path.into()),
            _ => return None,
        }
        Some(())
    }
}
