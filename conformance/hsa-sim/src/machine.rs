//! The agents and their pools, listed so that the first of anything is the wrong one to take.

use crate::call::{Call, Visit, entries};
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::Id;

pub const PAGE: usize = 4096;
pub const SHARED_BYTES: usize = 64 << 10;
pub const MAX_GROUP_THREADS: usize = 1024;
pub const MAX_QUEUES: usize = 128;
pub const HOST_BYTES: usize = 64 << 30;
pub const WAVES_PER_UNIT: usize = 32;
/// Few, since each group of a cooperative launch takes a thread here.
pub const COOPERATIVE_UNITS: usize = 4;
const CPUS: usize = 2;

pub const KERNARG: u32 = 1;
const FINE: u32 = 2;
const COARSE: u32 = 4;
/// In place of flags: the pool that stands for shared memory.
const GROUP: u32 = 0;

const FIRST_AGENT: Id = 0xa000;
const FIRST_ISA: Id = 0xc000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Cpu(usize),
    /// One that takes no kernels, such as a neural engine.
    Other,
    Gpu(usize),
}

#[derive(Clone, Copy)]
pub struct Pool {
    pub owner: Agent,
    pub flags: u32,
}

impl Agent {
    pub fn all() -> impl Iterator<Item = Self> {
        let gpus = (0..OPTIONS.devices).map(Self::Gpu);
        [Self::Other].into_iter().chain((0..CPUS).map(Self::Cpu)).chain(gpus)
    }

    pub fn handle(self) -> Id {
        let index = match self {
            Self::Other => 0,
            Self::Cpu(index) => 1 + index,
            Self::Gpu(index) => 1 + CPUS + index,
        };
        FIRST_AGENT + index * 16
    }

    fn pools(self) -> impl Iterator<Item = Pool> {
        let flags: &[u32] = match self {
            Self::Cpu(_) => &[COARSE, FINE | KERNARG, FINE],
            Self::Other => &[],
            Self::Gpu(_) => &[GROUP, FINE, COARSE],
        };
        flags.iter().map(move |&flags| Pool { owner: self, flags })
    }
}

impl Pool {
    fn handle(self) -> Id {
        self.owner.handle() << 8 | self.flags as Id
    }

    pub fn can_allocate(self) -> bool {
        self.flags != GROUP
    }

    /// 0 for never, 1 for by default and 2 for on request.
    pub fn access(self, agent: Agent) -> u32 {
        match (self.owner, agent) {
            _ if self.owner == agent => 1,
            (Agent::Cpu(_), Agent::Cpu(_)) => 1,
            (Agent::Cpu(_), Agent::Gpu(_)) => 2,
            (Agent::Gpu(_), Agent::Gpu(_)) if OPTIONS.peers && self.flags == COARSE => 2,
            _ => 0,
        }
    }
}

impl Call {
    pub fn agent(&self, handle: Id) -> Result<Agent> {
        let found = Agent::all().find(|agent| agent.handle() == handle);
        found.ok_or_else(|| self.refuse(INVALID_AGENT, "there is no such agent"))
    }

    pub fn gpu(&self, handle: Id) -> Result<usize> {
        match self.agent(handle)? {
            Agent::Gpu(index) => Ok(index),
            _ => Err(self.refuse(INVALID_AGENT, "the agent is no GPU")),
        }
    }

    pub fn pool(&self, handle: Id) -> Result<Pool> {
        let found = Agent::all().flat_map(Agent::pools).find(|pool| pool.handle() == handle);
        found.ok_or_else(|| self.refuse(INVALID_MEMORY_POOL, "there is no such pool"))
    }

    fn put_gpu_info(&self, index: usize, attribute: u32, out: usize) -> Result {
        let number = match attribute {
            0 => return self.put_text(out, OPTIONS.processor.name, 64),
            7 => return self.put(out, [MAX_GROUP_THREADS as u16; 3]),
            9 => return self.put(out, max_groups()),
            18 => return self.put(out, [32u32 << 10, 4 << 20, 256 << 20, 0]),
            24 => return self.put(out, true),
            0xa015 if OPTIONS.version > 0 => {
                return self.put(out, self.arenas[index].free_bytes() as u64);
            }
            0xa010 => return self.put(out, OPTIONS.cooperative),
            0xa009 => return self.put_text(out, "Simulated AMD GPU", 64),
            0xa011 => return self.put_text(out, &format!("GPU-{:016x}", 0x51a0 + index), 21),
            0xa113 if OPTIONS.version > 0 => {
                return self.put(out, Agent::Cpu(index % CPUS).handle());
            }
            2 => 1,
            4 | 15 => 0,
            6 => OPTIONS.lanes,
            8 => MAX_GROUP_THREADS as u32,
            10 => u32::MAX,
            11 => 32,
            0xa00a => WAVES_PER_UNIT as u32,
            12 => MAX_QUEUES as u32,
            13 => OPTIONS.ring.min(64),
            14 => OPTIONS.ring,
            0xa000 => 0x74a1,
            0xa001 => 128,
            0xa002 => 304,
            0xa003 => 2100,
            0xa004 => (CPUS + index) as u32,
            0xa006 => (0x18 + index as u32) << 8,
            0xa007 => 8192,
            0xa008 => 1300,
            0xa00f => 0,
            0xa00b => 4,
            0xa014 => COOPERATIVE_UNITS as u32,
            0xa016 if OPTIONS.processor.name == "gfx90a" => return self.put(out, 25_000_000u64),
            0xa016 => return self.put(out, 100_000_000u64),
            _ => return Err(INVALID_ARGUMENT),
        };
        self.put(out, number)
    }
}

/// The most groups along each axis. Later versions give HIP's limits where the header says threads.
pub fn max_groups() -> [u32; 3] {
    if OPTIONS.version > 6 { [i32::MAX as u32, 65535, 65535] } else { [u32::MAX; 3] }
}

/// A GPU's own instruction set, and from version 1.12 on its generic one.
fn isa_names() -> Vec<String> {
    let (processor, xnack) = (OPTIONS.processor, if OPTIONS.xnack { '+' } else { '-' });
    let modes = if processor.has_modes { format!(":sramecc+:xnack{xnack}") } else { String::new() };
    let generic = processor.family.filter(|_| OPTIONS.version >= 12).map(|family| family.0);
    let names = [processor.name].into_iter().chain(generic);
    names.map(|name| format!("amdgcn-amd-amdhsa--{name}{modes}")).collect()
}

entries! {
    fn hsa_iterate_agents(call, visit: Visit, data: usize) {
        call.visit(Agent::all().map(Agent::handle).collect(), visit, data)
    }

    fn hsa_agent_get_info(call, agent: Id, attribute: u32, out: usize) {
        match (call.agent(agent)?, attribute) {
            (Agent::Cpu(_), 17) => call.put(out, 0u32),
            (Agent::Gpu(_), 17) => call.put(out, 1u32),
            (Agent::Other, 17) => call.put(out, 2u32),
            (_, 1) => call.put_text(out, "AMD", 64),
            (_, 18) => call.put(out, [32u32 << 10, 4 << 20, 0, 0]),
            (_, 21 | 22) => call.put(out, 1u16),
            (Agent::Gpu(index), _) => call.put_gpu_info(index, attribute, out),
            (_, 2) => call.put(out, 2u32),
            _ => Err(INVALID_ARGUMENT),
        }
    }

    fn hsa_agent_iterate_isas(call, agent: Id, visit: Visit, data: usize) {
        let count = if matches!(call.agent(agent)?, Agent::Gpu(_)) { isa_names().len() } else { 0 };
        call.visit((FIRST_ISA..FIRST_ISA + count).collect(), visit, data)
    }

    fn hsa_isa_get_info_alt(call, isa: Id, attribute: u32, out: usize) {
        let name = isa_names().into_iter().nth(isa.wrapping_sub(FIRST_ISA));
        let name = name.ok_or_else(|| call.refuse(INVALID_ISA, "there is no such ISA"))?;
        match attribute {
            // ROCr counts the NUL, though the header says that it does not.
            0 => call.put(out, name.len() as u32 + 1),
            1 => call.put_text(out, &name, name.len() + 1),
            _ => Err(INVALID_ARGUMENT),
        }
    }

    fn hsa_amd_agent_iterate_memory_pools(call, agent: Id, visit: Visit, data: usize) {
        let pools = call.agent(agent)?.pools().map(Pool::handle).collect();
        call.visit(pools, visit, data)
    }

    fn hsa_amd_memory_pool_get_info(call, pool: Id, attribute: u32, out: usize) {
        let pool = call.pool(pool)?;
        let size = match pool.owner {
            _ if pool.flags == GROUP => SHARED_BYTES,
            Agent::Gpu(_) => OPTIONS.memory,
            _ => HOST_BYTES,
        };
        match attribute {
            0 => call.put(out, if pool.flags == GROUP { 3u32 } else { 0 }),
            1 => call.put(out, pool.flags),
            2 | 16 => call.put(out, size),
            5 => call.put(out, pool.can_allocate()),
            6 | 7 => call.put(out, if pool.can_allocate() { PAGE } else { 0 }),
            15 => call.put(out, matches!(pool.owner, Agent::Cpu(_))),
            _ => Err(INVALID_ARGUMENT),
        }
    }

    fn hsa_amd_agent_memory_pool_get_info(call, agent: Id, pool: Id, attribute: u32, out: usize) {
        let access = call.pool(pool)?.access(call.agent(agent)?);
        if attribute == 0 { call.put(out, access) } else { Err(INVALID_ARGUMENT) }
    }
}
