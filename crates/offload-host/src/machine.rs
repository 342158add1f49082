//! What the operating system says about the processor and its memory.

use crate::cgroup::Cgroups;
use offload_sync::CpuSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};

pub struct Machine {
    pub model: String,
    pub vendor: String,
    /// Zero for a maker that we do not know.
    pub vendor_id: u32,
    /// Zero if the system does not say.
    pub clock_mhz: u32,
    /// The physical memory, or the control group's limit if that is lower.
    pub memory_bytes: u64,
    /// The second-level cache of one core. Zero if the system does not say.
    pub cache_bytes: u64,
    pub cpus: Option<CpuSet>,
    /// The cores that the affinity mask and the control group's quota both allow.
    pub usable_cores: usize,
}

/// How `/proc/cpuinfo` names a maker, with its usual name and its PCI id.
const VENDORS: &[(&str, &str, u32)] = &[
    ("GenuineIntel", "Intel", 0x8086),
    ("AuthenticAMD", "AMD", 0x1022),
    ("HygonGenuine", "Hygon", 0x1d94),
    ("0x41", "Arm", 0x13b5),
];

impl Machine {
    pub fn probe() -> Self {
        let processor = first_processor();
        let field = |names: &[&str]| {
            let found = processor.iter().find(|(name, _)| names.contains(&name.as_str()));
            found.map(|(_, value)| value.as_str())
        };
        let maker = field(&["vendor_id", "CPU implementer"]).unwrap_or("unknown");
        let known = VENDORS.iter().find(|vendor| vendor.0 == maker);
        let current_mhz = || Some(field(&["cpu MHz"])?.parse::<f64>().ok()? as u32);
        let (cpus, cgroups) = (CpuSet::of_process(), Cgroups::of_process());
        let quota = cgroups.cores().map_or(usize::MAX, |cores| cores as usize);
        Self {
            model: field(&["model name"]).unwrap_or(std::env::consts::ARCH).to_owned(),
            vendor: known.map_or(maker, |vendor| vendor.1).to_owned(),
            vendor_id: known.map_or(0, |vendor| vendor.2),
            clock_mhz: highest_mhz().or_else(current_mhz).unwrap_or(0),
            memory_bytes: physical_memory().min(cgroups.memory_bytes().unwrap_or(u64::MAX)),
            cache_bytes: system_number(libc::_SC_LEVEL2_CACHE_SIZE).unwrap_or(0),
            usable_cores: cpus.as_ref().map_or(1, CpuSet::count).min(quota),
            cpus,
        }
    }
}

/// The first entry of `/proc/cpuinfo`. Reading the rest takes milliseconds on a large machine.
fn first_processor() -> Vec<(String, String)> {
    let Ok(file) = File::open("/proc/cpuinfo") else { return Vec::new() };
    let field = |line: String| {
        line.split_once(':').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
    };
    BufReader::with_capacity(1024, file).lines().map_while(Result::ok).map_while(field).collect()
}

fn highest_mhz() -> Option<u32> {
    let khz = fs::read_to_string("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq").ok()?;
    Some(khz.trim().parse::<u32>().ok()? / 1000)
}

fn system_number(name: libc::c_int) -> Option<u64> {
    // SAFETY: `sysconf` has no preconditions.
    u64::try_from(unsafe { libc::sysconf(name) }).ok()
}

fn physical_memory() -> u64 {
    let page_bytes = crate::memory::page_bytes() as u64;
    system_number(libc::_SC_PHYS_PAGES).map_or(u64::MAX, |pages| pages * page_bytes)
}

/// What Linux could give this process without swapping, within its control group's limit.
pub fn free_memory() -> u64 {
    let bytes = |file, field| {
        let text = fs::read_to_string(file).ok()?;
        let kib = text.lines().find_map(|line| line.strip_prefix(field))?.strip_suffix("kB")?;
        Some(kib.trim().parse::<u64>().ok()? << 10)
    };
    let limit = Cgroups::of_process().memory_bytes().unwrap_or(u64::MAX);
    let left = limit.saturating_sub(bytes("/proc/self/status", "VmRSS:").unwrap_or(0));
    bytes("/proc/meminfo", "MemAvailable:").map_or(left, |available| available.min(left))
}
