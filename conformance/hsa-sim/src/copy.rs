//! Copies and fills.
//!
//! ROCr has a few copy queues for each GPU, which all its clients share. Here a GPU has one, with the
//! worst of both cases: a copy that waits for a signal holds up all later ones, as in one queue, and
//! of those in front of it the newest runs first, as they may in several.

use crate::call::{Call, entries};
use crate::machine::Agent;
use crate::memory::Kind;
use crate::options::OPTIONS;
use crate::signal::Links;
use crate::status::*;
use crate::world::{self, Guard, Id, World, finding, new_id};
use sim_kit::Arena;
use std::time::Instant;

/// The size of the queue in which ROCr runs copies as kernels.
const QUEUE_PACKETS: usize = 64;
const BARRIER_SIGNALS: usize = 5;

pub struct Copy {
    id: Id,
    /// The GPU in whose queue it is. A prefetch is in none.
    gpu: Option<usize>,
    packets: usize,
    /// The destination and the source, as the caller named them.
    pub named: [usize; 2],
    /// Where the bytes of each row are.
    rows: Vec<[usize; 2]>,
    size: usize,
    links: Links,
    due: Instant,
}

/// # Safety
///
/// Both ranges must be accessible.
unsafe fn move_bytes([to, from]: [usize; 2], size: usize) {
    // SAFETY: by the caller's guarantee.
    unsafe { (to as *mut u8).copy_from(from as *const u8, size) };
}

impl World {
    fn copies_of(&self, gpu: Option<usize>) -> impl Iterator<Item = &Copy> {
        self.copies.iter().filter(move |copy| gpu.is_some() && copy.gpu == gpu)
    }

    /// The copies that could run now, oldest first.
    fn ready_copies(&self) -> impl Iterator<Item = &Copy> {
        let mut stopped = self.evicted.clone();
        self.copies.iter().filter(move |copy| {
            stopped.extend(copy.gpu.filter(|_| !copy.links.are_met()));
            copy.gpu.is_none_or(|gpu| !stopped.contains(&gpu))
        })
    }

    /// Stops all queues of a GPU for good. Its copies keep their places, but use nothing any more.
    pub fn evict(&mut self, gpu: usize) {
        self.evicted.push(gpu);
        let stopped = self.copies.iter_mut().filter(|copy| copy.gpu == Some(gpu));
        let links = stopped.map(|copy| {
            copy.named = [0; 2];
            std::mem::take(&mut copy.links)
        });
        links.collect::<Vec<_>>().iter().for_each(|links| self.unlink(links, 0));
    }
}

fn run_engine(_: Id) -> Guard {
    let mut world = world::lock();
    while world.users > 0 {
        let (oldest, newest) = (world.ready_copies().next(), world.ready_copies().last());
        let delay = oldest.and_then(|copy| world.delay_until(copy.due));
        let Some(&Copy { id, named, size, ref rows, .. }) = newest.filter(|_| delay.is_none())
        else {
            world = world::sleep(world, delay);
            continue;
        };
        let rows = rows.clone();
        let fails = std::mem::take(&mut world.fails_next_copy);
        world.for_arenas(&named, Arena::open);
        drop(world);
        // SAFETY: the ranges were checked, and cannot be released while the copy is listed.
        rows.into_iter().for_each(|row| unsafe { move_bytes(row, if fails { 0 } else { size }) });
        world = world::lock();
        world.for_arenas(&named, Arena::close);
        if let Some(index) = world.copies.iter().position(|copy| copy.id == id) {
            let copy = world.copies.remove(index);
            world.unlink(&copy.links, if fails { -2 } else { -1 });
        }
    }
    world
}

/// `hsa_pitched_ptr_t`.
#[repr(C)]
struct Pitched {
    base: usize,
    row: usize,
    slice: usize,
}

/// The longest pitch that the copy engines take. The header does not say.
const MAX_PITCH: usize = 1 << 19;

impl Call {
    /// Where the bytes are that an agent finds in a range.
    fn reached(&self, agent: Agent, address: usize, size: usize) -> Result<usize> {
        let why = format_args!("an agent cannot reach the {size} bytes at {address:#x}");
        self.reach(agent, address, size).ok_or_else(|| self.refuse(INVALID_ARGUMENT, why))
    }

    /// Waits as for a packet of ROCr's own at the end of a GPU's copy queue.
    pub fn pass_copy_queue(&mut self, gpu: usize) {
        let end = new_id();
        self.wait_for_work(|world| {
            !world.evicted.contains(&gpu) && world.copies_of(Some(gpu)).all(|copy| copy.id > end)
        });
    }

    pub fn start_copy(
        &mut self,
        gpu: Option<usize>,
        named: [usize; 2],
        rows: Vec<[usize; 2]>,
        size: usize,
        links: Links,
    ) -> Result {
        self.require(!sim_kit::rows_overlap(&rows, size), "the ranges overlap")?;
        self.start("hsa-sim-copies", 0, run_engine)?;
        let packets = 1 + links.dependencies.len().div_ceil(BARRIER_SIGNALS);
        let has_room = |world: &World| {
            world.copies_of(gpu).map(|copy| copy.packets).sum::<usize>() + packets <= QUEUE_PACKETS
        };
        if !has_room(self) {
            finding("a GPU's copy queue is full, so ROCr spins with the GPU's copies locked");
            self.wait_for_work(has_room);
        }
        self.link(&links).map_err(|why| self.refuse(INVALID_SIGNAL, why))?;
        let due = Instant::now() + OPTIONS.delay;
        self.copies.push(Copy { id: new_id(), gpu, packets, named, rows, size, links, due });
        if let Some(gpu) = gpu.filter(|gpu| self.evicted.contains(gpu)) {
            self.evict(gpu);
        }
        world::changed();
        Ok(())
    }

    /// The first byte of one side of a rectangle, as it was named and where it is.
    fn corner(
        &self,
        agent: Agent,
        side: &Pitched,
        origin: [u32; 3],
        range: [usize; 3],
    ) -> Result<[usize; 2]> {
        let (&Pitched { base, row, slice }, [x, y, z]) = (side, origin.map(|it| it as usize));
        self.require((base | row | slice).is_multiple_of(4), "an address or pitch is misaligned")?;
        self.require(x + range[0] <= row && (y + range[1]) * row <= slice, "a pitch is too short")?;
        // Not a finding, since only trying shows it.
        if row > MAX_PITCH && range[1] > 1 {
            return Err(INVALID_ARGUMENT);
        }
        let start = base + z * slice + y * row + x;
        let size = (range[2] - 1) * slice + (range[1] - 1) * row + range[0];
        Ok([start, self.reached(agent, start, size)?])
    }
}

entries! {
    fn hsa_amd_memory_async_copy_rect(
        call, to: &Pitched, to_origin: &[u32; 3], from: &Pitched, from_origin: &[u32; 3],
        range: &[u32; 3], agent: Id, direction: u32, count: u32, dependencies: *const Id, completion: Id,
    ) {
        let dependencies = call.list(dependencies, count as usize)?;
        let gpu = call.gpu(agent)?;
        let (agent, range) = (Agent::Gpu(gpu), range.map(|it| it as usize));
        call.require(completion != 0 && !range.contains(&0), "there is no signal or no range")?;
        let [named_to, real_to] = call.corner(agent, to, *to_origin, range)?;
        let [named_from, real_from] = call.corner(agent, from, *from_origin, range)?;
        let is_on_gpu = |address| {
            let kind = call.region_at(address).map(|(_, region)| region.kind);
            u32::from(call.arenas.iter().any(|arena| arena.range.contains(&address)) || matches!(kind, Some(Kind::Variable(_))))
        };
        let expected = is_on_gpu(named_from) << 1 | is_on_gpu(named_to);
        call.require(direction == expected && direction != 0, "the direction is wrong")?;
        let places = (0..range[2]).flat_map(|z| (0..range[1]).map(move |y| (y, z)));
        let rows = places.map(|(y, z)| {
            [real_to + z * to.slice + y * to.row, real_from + z * from.slice + y * from.row]
        });
        let links = Links { dependencies, completion: Some(completion) };
        call.start_copy(Some(gpu), [named_to, named_from], rows.collect(), range[0], links)
    }

    fn hsa_amd_memory_async_copy(
        call, to: usize, receiver: Id, from: usize, sender: Id, size: usize,
        count: u32, dependencies: *const Id, completion: Id,
    ) {
        let dependencies = call.list(dependencies, count as usize)?;
        let agents = [call.agent(receiver)?, call.agent(sender)?];
        call.require(completion != 0, "there is no completion signal")?;
        // ROCr then leaves the signal as it is, for ever.
        if size == 0 {
            return Ok(());
        }
        let mut real = [0; 2];
        for agent in agents {
            real = [call.reached(agent, to, size)?, call.reached(agent, from, size)?];
        }
        // The sender makes the copy if it is a GPU.
        let gpu = agents.iter().rev().find_map(|it| if let Agent::Gpu(gpu) = it { Some(*gpu) } else { None });
        let links = Links { dependencies, completion: Some(completion) };
        call.start_copy(gpu, [to, from], vec![real], size, links)
    }

    fn hsa_memory_copy(call, to: usize, from: usize, size: usize) {
        call.require(to != 0 && from != 0, "a pointer is null")?;
        call.for_arenas(&[to, from], Arena::open);
        // SAFETY: this call takes any memory of the caller's.
        unsafe { move_bytes([to, from], size) };
        call.for_arenas(&[to, from], Arena::close);
        Ok(())
    }

    fn hsa_amd_memory_fill(call, start: usize, value: u32, count: usize) {
        call.require(start.is_multiple_of(4), "the address is not aligned")?;
        let found = Agent::all().find_map(|agent| call.reach(agent, start, count.saturating_mul(4)));
        let real = found.ok_or_else(|| call.refuse(INVALID_ALLOCATION, "the range is unknown"))?;
        // Where no GPU does the work, ROCr repeats only the low byte.
        let is_done_by_host = call.region_at(start).is_some_and(|(_, region)| {
            matches!(region.kind, Kind::Svm)
                || !region.agents.iter().any(|agent| matches!(agent, Agent::Gpu(_)))
        });
        let value = if is_done_by_host { u32::from_ne_bytes([value as u8; 4]) } else { value };
        call.for_arenas(&[real], Arena::open);
        // SAFETY: the range was checked, and is open.
        unsafe { std::slice::from_raw_parts_mut(real as *mut u32, count) }.fill(value);
        call.for_arenas(&[real], Arena::close);
        Ok(())
    }
}
