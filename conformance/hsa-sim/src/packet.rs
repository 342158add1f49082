//! Reading AQL packets, and checking a dispatch against its kernel's own metadata.

use crate::code::Kernel;
use crate::executable::{CONSTRUCTORS, Symbol, Twin};
use crate::machine::{Agent, COOPERATIVE_UNITS, KERNARG, SHARED_BYTES, WAVES_PER_UNIT, max_groups};
use crate::memory::Kind;
use crate::options::OPTIONS;
use crate::queue::Words;
use crate::signal::Links;
use crate::status::*;
use crate::world::{Id, World};
use sim_kit::twin::number;
use std::time::Instant;

pub const INVALID: u32 = 1;
const DISPATCH: usize = 2;
const BARRIER_AND: usize = 3;
const BARRIER_BIT: usize = 1 << 8;
/// Acquiring and releasing at system scope.
const SYSTEM_FENCES: usize = 0b1010;

pub struct Packet {
    pub index: u64,
    /// As it was when the doorbell rang.
    pub words: Words,
    /// Whether it waits for all earlier packets of its queue to finish.
    pub has_barrier_bit: bool,
    pub links: Links,
    /// The addresses that it is known to use.
    pub named: Vec<usize>,
    /// `None` for a barrier.
    pub job: Option<Job>,
    pub due: Instant,
}

#[derive(Clone)]
pub struct Job {
    pub executable: Id,
    pub twin: Option<Twin>,
    /// Where the argument block is, and what it held when the doorbell rang.
    pub block: (usize, Vec<u8>),
    /// The values of the parameters that are pointers.
    pub pointers: Vec<usize>,
    /// The groups, the threads of each, and the dynamic shared memory.
    pub shape: ([u32; 3], [u32; 3], u32),
    /// Whether its groups all run at once. They need room for that, and a process that holds the
    /// cooperative queue, since the driver gives the GPU to only one of those at a time.
    pub runs_at_once: bool,
}

/// The status for the queue's callback, and the rule that was broken.
type Checked<T = ()> = std::result::Result<T, (Status, String)>;

fn require(holds: bool, status: Status, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err((status, otherwise.into())) }
}

impl World {
    pub fn fetch(&mut self, gpu: usize, queue: Id, index: u64, words: Words) -> Checked<Packet> {
        let bytes = words.map(u32::to_le_bytes).concat();
        let field = |offset, size| number(&bytes, offset, size).unwrap_or_default();
        let (header, format) = (field(0, 2), INVALID_PACKET_FORMAT);
        let completion = Some(field(56, 8)).filter(|&signal| signal != 0);
        let (mut links, mut job) = (Links { dependencies: Vec::new(), completion }, None);
        require(header >> 13 == 0 && field(48, 8) == 0, format, "a reserved field is set")?;
        match header & 0xff {
            DISPATCH => {
                // Our memory is coherent, so results would never show a missing fence.
                require(header >> 9 == SYSTEM_FENCES, format, "its fences are not system-wide")?;
                job = Some(self.read_dispatch(gpu, queue, field)?);
            }
            BARRIER_AND => {
                require(field(2, 6) == 0, format, "a reserved field is set")?;
                let signals = (8..48).step_by(8).map(|offset| field(offset, 8));
                links.dependencies = signals.filter(|&signal| signal != 0).collect();
            }
            _ => return Err((format, "its header is not that of a dispatch or a barrier".into())),
        }
        self.link(&links).map_err(|why| (format, why.to_owned()))?;
        let named = job.iter().flat_map(|job| job.pointers.iter().chain([&job.block.0]));
        Ok(Packet {
            index,
            words,
            has_barrier_bit: header & BARRIER_BIT != 0,
            links,
            named: named.copied().collect(),
            job,
            due: Instant::now() + OPTIONS.delay,
        })
    }

    fn read_dispatch(
        &mut self,
        gpu: usize,
        queue: Id,
        field: impl Fn(usize, usize) -> usize,
    ) -> Checked<Job> {
        let is_here = |id| self.executables.get(id).is_some_and(|it| it.is_frozen && it.gpu == gpu);
        let (executable, kernel, twin) = match self.symbols.get(&field(32, 8)) {
            Some(Symbol::Kernel { executable, kernel, twin }) if is_here(executable) => {
                (*executable, kernel.clone(), twin.clone())
            }
            _ => return Err((INVALID_CODE_OBJECT, "its kernel is not loaded on this GPU".into())),
        };
        let (dimensions, private, shared) = (field(2, 2), field(24, 4), field(28, 4));
        let group = [0, 1, 2].map(|axis| field(4 + 2 * axis, 2));
        let threads = [0, 1, 2].map(|axis| field(12 + 4 * axis, 4));
        let used = (0..3).rfind(|&axis| threads[axis] > 1 || group[axis] > 1).unwrap_or(0) + 1;
        require(field(10, 2) == 0, INVALID_PACKET_FORMAT, "a reserved field is set")?;
        require((used..=3).contains(&dimensions), INCOMPATIBLE_ARGUMENTS, "too few dimensions")?;
        require(!threads.contains(&0), INCOMPATIBLE_ARGUMENTS, "its grid is empty")?;
        let fits = (1..=kernel.max_threads).contains(&group.iter().product());
        require(fits, INVALID_ARGUMENT, "its group is empty or too large for the kernel")?;
        let is_even = (0..3).all(|axis| threads[axis].is_multiple_of(group[axis]));
        require(is_even, INVALID_ARGUMENT, "partial groups are not simulated")?;
        let fits = (kernel.shared_bytes..=SHARED_BYTES).contains(&shared);
        require(fits, INVALID_ALLOCATION, "its shared memory is too small or too large")?;
        let least_private =
            kernel.private_bytes.max(if kernel.has_dynamic_stack { 1024 } else { 0 });
        require(private >= least_private, INVALID_ALLOCATION, "its stack is too small")?;

        let (grid, dynamic) =
            ([0, 1, 2].map(|it| threads[it] / group[it]), shared - kernel.shared_bytes);
        let fits = (0..3).all(|axis| grid[axis] <= max_groups()[axis] as usize);
        require(fits, INCOMPATIBLE_ARGUMENTS, "it has more groups than the agent allows")?;
        let waves = group.iter().product::<usize>().div_ceil(kernel.lanes);
        let resident =
            COOPERATIVE_UNITS * (WAVES_PER_UNIT / waves).min(SHARED_BYTES / shared.max(1));
        let groups = grid.iter().fold(1usize, |all, &it| all.saturating_mul(it));
        let may_run = !self.queues[&queue].is_cooperative() || groups <= resident;
        require(may_run, INVALID_ARGUMENT, "its groups cannot all run at once")?;
        let runs_at_once = (2..=resident).contains(&groups)
            && self.queues.values().any(|queue| queue.gpu == gpu && queue.is_cooperative());
        let bytes = self.read_block(gpu, field(40, 8), &kernel)?;
        let mut pointers = Vec::new();
        for (kind, offset, size) in &kernel.arguments {
            let value = number(&bytes, *offset, 8.min(*size)).unwrap_or_default();
            let axis = kind.bytes().last().unwrap_or(b'x').saturating_sub(b'x') as usize % 3;
            let is_right = match kind.trim_end_matches(['x', 'y', 'z']) {
                "global_buffer" => {
                    pointers.push(value);
                    true
                }
                "hidden_block_count_" => value == grid[axis],
                "hidden_group_size_" => value == group[axis],
                "hidden_grid_dims" => (used..=3).contains(&value),
                "hidden_dynamic_lds_size" => value == dynamic,
                "hidden_queue_ptr" => [0, queue].contains(&value),
                // The rest are offsets, remainders, and services that are not simulated.
                other => !other.starts_with("hidden_") || value == 0,
            };
            require(is_right, INVALID_ARGUMENT, &format!("its {kind} is {value:#x}"))?;
        }

        let loaded = self.executables.get_mut(&executable).expect("it was just found");
        loaded.needs_constructing &= kernel.name != CONSTRUCTORS;
        require(
            !loaded.needs_constructing,
            INVALID_ARGUMENT,
            "the constructors have not been run",
        )?;
        let narrow = |extents: [usize; 3]| extents.map(|extent| extent as u32);
        let shape = (narrow(grid), narrow(group), dynamic as u32);
        Ok(Job { executable, twin, block: (field(40, 8), bytes), pointers, shape, runs_at_once })
    }

    fn read_block(&self, gpu: usize, address: usize, kernel: &Kernel) -> Checked<Vec<u8>> {
        let (size, alignment) = (kernel.block_bytes, kernel.block_alignment.max(16));
        if size == 0 {
            return Ok(Vec::new());
        }
        let kind = self.region_at(address).map(|(_, region)| region.kind);
        let is_right = matches!(kind, Some(Kind::Pool(pool)) if pool.flags & KERNARG != 0)
            && self.reach(Agent::Gpu(gpu), address, size).is_some()
            && address.is_multiple_of(alignment);
        let rule = "its arguments are not aligned, in the kernarg pool, and within the GPU's reach";
        require(is_right, INVALID_ARGUMENT, rule)?;
        // SAFETY: the range is in host memory of our own.
        Ok(sim_kit::host::snapshot(unsafe { std::slice::from_raw_parts(address as _, size) }))
    }
}
