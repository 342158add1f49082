//! The settings in `HSA_SIM`, a list such as `devices=1,arch=gfx90a:xnack+`.

use sim_kit::Injection;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

pub static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let mut options = Options::default();
    sim_kit::read_settings("HSA_SIM", USAGE, |setting| options.set(setting));
    options
});

const USAGE: &str = "devices=0..16, arch=gfx90a|gfx942|gfx950|gfx1100[:xnack+], \
    version=1.0|1.6|1.12|1.14, lanes=32|64, svm=on|off, ring=PACKETS, memory=MIB, delay=MICROSECONDS, \
    peers=on|off, cooperative=on|off, checks=on|off, \
    guard=on|off, fail=FUNCTION:NTH:STATUS[:TIMES], report=FILE";

pub struct Processor {
    pub name: &'static str,
    /// Its number in a code object's flags.
    pub number: u8,
    /// The name and number of its generic target.
    pub family: Option<(&'static str, u8)>,
    /// Whether it has the modes sramecc, which is on, and xnack.
    pub has_modes: bool,
}

static PROCESSORS: [Processor; 4] = [
    Processor { name: "gfx942", number: 0x4c, family: Some(GFX9_4), has_modes: true },
    Processor { name: "gfx950", number: 0x4f, family: Some(GFX9_4), has_modes: true },
    Processor { name: "gfx90a", number: 0x3f, family: None, has_modes: true },
    Processor { name: "gfx1100", number: 0x41, family: Some(GFX11), has_modes: false },
];
const GFX9_4: (&str, u8) = ("gfx9-4-generic", 0x5f);
const GFX11: (&str, u8) = ("gfx11-generic", 0x54);

pub struct Options {
    pub devices: usize,
    pub processor: &'static Processor,
    pub xnack: bool,
    /// The minor version of AMD's extension.
    pub version: u16,
    /// The width of a twin's warps, which GPUs report as theirs.
    pub lanes: u32,
    /// Whether the kernel driver supports shared virtual memory.
    pub svm: bool,
    /// The most packets in a queue.
    pub ring: u32,
    pub memory: usize,
    /// Whether the host's access to that memory faults.
    pub guard: bool,
    /// How long work waits to run if nobody waits for it.
    pub delay: Duration,
    pub peers: bool,
    /// Whether the GPUs have a cooperative queue.
    pub cooperative: bool,
    /// Without checks, a doorbell completes its packets at once and runs nothing.
    pub checks: bool,
    pub fail: Option<Injection>,
    /// A file that findings are appended to.
    pub report: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            devices: 2,
            processor: &PROCESSORS[0],
            xnack: false,
            version: 14,
            lanes: 32,
            svm: true,
            ring: 1 << 17,
            memory: 8 << 30,
            guard: true,
            delay: Duration::from_millis(1),
            peers: true,
            cooperative: true,
            checks: true,
            fail: None,
            report: None,
        }
    }
}

impl Options {
    fn set(&mut self, setting: &str) -> Option<()> {
        let (name, value) = setting.split_once('=')?;
        let number = || value.parse::<u32>().ok();
        let switch = || ["off", "on"].iter().position(|&word| word == value).map(|at| at == 1);
        match name {
            "devices" => self.devices = number().filter(|&count| count <= 16)? as usize,
            "arch" => {
                let name = value.strip_suffix(":xnack+").unwrap_or(value);
                self.processor = PROCESSORS.iter().find(|processor| processor.name == name)?;
                self.xnack = name != value;
            }
            "version" => {
                let minor = value.strip_prefix("1.")?.parse().ok();
                self.version = minor.filter(|minor| [0, 6, 12, 14].contains(minor))?;
            }
            "lanes" => self.lanes = number().filter(|lanes| [32, 64].contains(lanes))?,
            "svm" => self.svm = switch()?,
            "ring" => self.ring = number().filter(|&size| size > 1 && size.is_power_of_two())?,
            "memory" => self.memory = (number()?.max(1) as usize) << 20,
            "delay" => self.delay = Duration::from_micros(number()?.into()),
            "peers" => self.peers = switch()?,
            "cooperative" => self.cooperative = switch()?,
            "guard" => self.guard = switch()?,
            "checks" => self.checks = switch()?,
            "fail" => self.fail = Some(Injection::parse(value)?),
            "report" => self.report = Some(value.into()),
            _ => return None,
        }
        Some(())
    }
}
