//! How many teams and threads a GPU kernel gets.

use crate::abi::LaunchShape;
use crate::ol;
use crate::report::{Result, setting};
use offload_sys::*;

/// Without a clause, a team has this many warps.
const DEFAULT_WARPS: u32 = 4;
/// Teams for each compute unit, when nothing is known of the work.
const DEFAULT_TEAMS_PER_UNIT: u32 = 4;
/// Enough to keep a unit full. Longer loops give each thread several iterations.
const MAX_TEAMS_PER_UNIT: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A kernel in the style of CUDA, which runs exactly as asked.
    Bare,
    /// One extra warp runs the sequential parts, and hands parallel regions to the rest.
    Generic,
    /// Every thread runs everything.
    Spmd,
    /// Written as generic, and turned into SPMD by the optimizer. Teams still share out the loop.
    GenericSpmd,
    /// Each thread runs one iteration, so the grid must cover the loop.
    NoLoop,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bare => "bare",
            Self::Generic => "generic",
            Self::Spmd => "SPMD",
            Self::GenericSpmd => "generic-SPMD",
            Self::NoLoop => "no-loop",
        }
    }
}

/// What the compiler says of a kernel.
#[derive(Clone, Copy)]
pub struct Configuration {
    pub mode: Mode,
    pub min_threads: u32,
    pub max_threads: u32,
    pub max_teams: u32,
}

/// What a device and the environment allow.
pub struct Limits {
    warp: u32,
    units: u32,
    max_threads: u32,
    max_teams: u32,
    /// `OMP_NUM_TEAMS`, which stands in for a missing clause.
    default_teams: Option<u32>,
    /// `OMP_TEAMS_THREAD_LIMIT`, likewise.
    default_threads: Option<u32>,
    pub dynamic_shared_bytes: u32,
}

pub fn launch_size(
    teams: [u32; 3],
    threads: [u32; 3],
    shared: u32,
) -> ol_kernel_launch_size_args_t {
    let extents =
        |it: [u32; 3]| ol_dimensions_t { x: it[0].max(1), y: it[1].max(1), z: it[2].max(1) };
    ol_kernel_launch_size_args_t {
        Dimensions: 3,
        NumGroups: extents(teams),
        GroupSize: extents(threads),
        DynSharedMemory: shared as usize,
    }
}

impl Limits {
    pub fn of(device: ol::Device) -> Result<Self> {
        let positive = |name| setting(name).and_then(|it| it.try_into().ok()).filter(|&it| it > 0);
        let max_threads = device.property(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?;
        Ok(Self {
            warp: device.property(OLX_DEVICE_INFO_WARP_SIZE)?,
            units: device.property(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?,
            max_threads,
            // AMD counts a grid's threads in 32 bits.
            max_teams: u32::MAX / u32::max(max_threads, 2),
            default_teams: positive("OMP_NUM_TEAMS"),
            default_threads: positive("OMP_TEAMS_THREAD_LIMIT"),
            dynamic_shared_bytes: positive("LIBOMPTARGET_SHARED_MEMORY_SIZE").unwrap_or(0),
        })
    }

    pub fn grid(
        &self,
        kernel: &Configuration,
        shape: &LaunchShape,
        trips: u64,
    ) -> ol_kernel_launch_size_args_t {
        let shared = shape.dynamic_shared_bytes.max(self.dynamic_shared_bytes);
        if kernel.mode == Mode::Bare {
            return launch_size(shape.teams, shape.threads, shared);
        }
        let clause = |asked: u32| Some(asked).filter(|&asked| asked as i32 > 0);
        let threads = match clause(shape.threads[0]).or(self.default_threads) {
            Some(limit) if kernel.mode == Mode::Generic => limit.saturating_add(self.warp),
            Some(limit) => limit,
            None => kernel.min_threads.max(DEFAULT_WARPS * self.warp),
        };
        let threads = threads.min(kernel.max_threads).min(self.max_threads).max(1);
        let narrow = |teams: u64| u32::try_from(teams).unwrap_or(u32::MAX);
        let covering = narrow(trips.div_ceil(threads.into()));
        if kernel.mode == Mode::NoLoop && trips > 0 {
            return launch_size([covering, 1, 1], [threads, 1, 1], shared);
        }
        let most = self.default_teams.unwrap_or(self.units * MAX_TEAMS_PER_UNIT);
        let teams = clause(shape.teams[0]).unwrap_or(match kernel.mode {
            _ if trips == 0 => self.default_teams.unwrap_or(self.units * DEFAULT_TEAMS_PER_UNIT),
            Mode::Spmd => covering.min(most),
            _ => narrow(trips).min(most),
        });
        launch_size(
            [teams.min(kernel.max_teams).min(self.max_teams), 1, 1],
            [threads, 1, 1],
            shared,
        )
    }
}
