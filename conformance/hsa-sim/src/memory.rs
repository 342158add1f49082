//! Memory from pools, and which agent can reach which address.

use crate::call::{Call, entries};
use crate::machine::{Agent, HOST_BYTES, PAGE, Pool};
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{Id, World};
use sim_kit::fill_with_junk;
use std::ops::Range;

pub struct Region {
    pub kind: Kind,
    pub size: usize,
    /// Those that can reach it now.
    pub agents: Vec<Agent>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Pool(Pool),
    /// Of an executable on this GPU.
    Variable(usize),
    /// An unregistered address reservation.
    Svm,
    /// A dma-buf that is mapped on this GPU.
    Graphics(usize),
}

/// `hsa_amd_pointer_info_t`.
#[derive(Default)]
#[repr(C)]
struct PointerInfo {
    size: u32,
    kind: u32,
    agent_base: usize,
    host_base: usize,
    length: usize,
    user_data: usize,
    owner: Id,
    flags: u32,
    registered: u32,
}

impl Region {
    pub fn is_variable(&self) -> bool {
        matches!(self.kind, Kind::Variable(_))
    }
}

/// New anonymous pages.
pub fn map(size: usize) -> Result<usize> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    if size > HOST_BYTES {
        return Err(OUT_OF_RESOURCES);
    }
    // SAFETY: a new mapping, wherever the kernel likes, of which no more than its size is written.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), size, access, flags, -1, 0);
        (start != libc::MAP_FAILED).then(|| fill_with_junk(start as usize, size));
        if start == libc::MAP_FAILED { Err(OUT_OF_RESOURCES) } else { Ok(start as usize) }
    }
}

impl World {
    /// The region that holds an address, and where it starts.
    pub fn region_at(&self, address: usize) -> Option<(usize, &Region)> {
        let (&start, region) = self.regions.range(..=address).next_back()?;
        (address - start < region.size).then_some((start, region))
    }

    /// Where the bytes are that an agent finds in a range, if it can reach them all.
    pub fn reach(&self, agent: Agent, address: usize, size: usize) -> Option<usize> {
        match self.region_at(address) {
            Some((start, region)) => (region.agents.contains(&agent)
                && size <= start + region.size - address)
                .then_some(address),
            None => self.locks.iter().find_map(|lock| lock.behind(agent, address, size)),
        }
    }

    /// Runs `change` on the arena of each address that is in one.
    pub fn for_arenas(&mut self, addresses: &[usize], change: fn(&mut sim_kit::Arena)) {
        let arenas = self.arenas.iter_mut();
        arenas.filter(|arena| addresses.iter().any(|it| arena.range.contains(it))).for_each(change);
    }

    /// Whether a pending packet or copy names an address in the range.
    pub fn is_in_use(&self, range: Range<usize>) -> bool {
        let of_packets = self.queues.values().flat_map(|queue| &queue.packets);
        let of_copies = self.copies.iter().flat_map(|copy| &copy.named);
        of_packets.flat_map(|it| &it.named).chain(of_copies).any(|address| range.contains(address))
    }

    pub fn free_region(&mut self, start: usize) {
        self.exports.remove(&start);
        match self.regions.remove(&start) {
            Some(Region { kind: Kind::Variable(gpu) | Kind::Graphics(gpu), .. })
            | Some(Region { kind: Kind::Pool(Pool { owner: Agent::Gpu(gpu), .. }), .. }) => {
                self.arenas[gpu].free(start);
            }
            // SAFETY: the region is a mapping of our own.
            Some(Region { size, .. }) => drop(unsafe { libc::munmap(start as _, size) }),
            None => {}
        }
    }

    fn describe(&self, address: usize) -> PointerInfo {
        let Some((start, region)) = self.region_at(address) else {
            let lock = self.locks.iter().filter(|it| it.holds(address)).max_by_key(|it| it.named);
            return lock.map_or_else(PointerInfo::default, |lock| PointerInfo {
                kind: 2,
                agent_base: lock.alias + lock.named % PAGE,
                host_base: lock.named,
                length: lock.size - lock.named % PAGE,
                registered: 1,
                ..PointerInfo::default()
            });
        };
        let info = PointerInfo { host_base: start, length: region.size, ..PointerInfo::default() };
        let (owner, flags) = match region.kind {
            Kind::Pool(pool) => (pool.owner, pool.flags),
            Kind::Variable(gpu) | Kind::Graphics(gpu) => (Agent::Gpu(gpu), 4),
            Kind::Svm if OPTIONS.version >= 12 => return PointerInfo { kind: 5, ..info },
            Kind::Svm => return PointerInfo::default(),
        };
        let (owner, kind) =
            (owner.handle(), if matches!(region.kind, Kind::Graphics(_)) { 3 } else { 1 });
        PointerInfo { kind, agent_base: start, owner, flags, registered: 1, ..info }
    }
}

impl Call {
    pub fn release(&mut self, start: usize) -> Result {
        let is_used = self.is_in_use(start..start + self.regions[&start].size);
        self.require(!is_used, "a pending packet or copy uses the memory")?;
        self.free_region(start);
        Ok(())
    }

    fn pool_of(&self, start: usize) -> Result<Pool> {
        match self.regions.get(&start) {
            Some(&Region { kind: Kind::Pool(pool), .. }) => Ok(pool),
            _ => Err(self.refuse(INVALID_ARGUMENT, "the address is not the start of pool memory")),
        }
    }
}

fn by_default(pool: Pool) -> Vec<Agent> {
    Agent::all().filter(|&agent| pool.access(agent) == 1).collect()
}

entries! {
    fn hsa_amd_memory_pool_allocate(call, pool: Id, size: usize, flags: u32, out: usize) {
        let pool = call.pool(pool)?;
        call.require(size > 0 && flags == 0 && out != 0, "the size, flags or result are wrong")?;
        if !pool.can_allocate() {
            return Err(call.refuse(INVALID_ALLOCATION, "the pool allows no allocation"));
        }
        let size = size.checked_next_multiple_of(PAGE).ok_or(INVALID_ALLOCATION)?;
        let start = match pool.owner {
            Agent::Gpu(gpu) => call.arenas[gpu].allocate_aligned(size, PAGE).ok_or(OUT_OF_RESOURCES)?,
            _ => map(size)?,
        };
        call.regions.insert(start, Region { kind: Kind::Pool(pool), size, agents: by_default(pool) });
        call.put(out, start)
    }

    fn hsa_amd_memory_pool_free(call, start: usize) {
        call.pool_of(start)?;
        call.release(start)
    }

    fn hsa_amd_agents_allow_access(call, count: u32, agents: *const Id, flags: usize, start: usize) {
        call.require(count > 0 && flags == 0, "there are no agents, or there are flags")?;
        let pool = call.pool_of(start)?;
        // The list replaces the earlier one.
        let mut allowed = by_default(pool);
        for handle in call.list(agents, count as usize)? {
            let agent = call.agent(handle)?;
            call.require(pool.access(agent) != 0, "an agent can never reach the pool")?;
            allowed.push(agent);
        }
        call.regions.entry(start).and_modify(|region| region.agents = allowed);
        Ok(())
    }

    fn hsa_amd_pointer_info(
        call, address: usize, out: *mut u32, allocate: usize, _count: usize, _agents: usize,
    ) {
        call.require(address != 0 && !out.is_null(), "a pointer is null")?;
        call.require(allocate == 0, "the simulator gives no list of agents")?;
        // SAFETY: the record starts with its size, and no more than that is written.
        unsafe {
            let size = out.read().min(size_of::<PointerInfo>() as u32);
            call.require(size > 0, "the record's size is not set")?;
            let info = PointerInfo { size, ..call.describe(address) };
            out.cast::<u8>().copy_from((&raw const info).cast(), size as usize);
        }
        Ok(())
    }
}
