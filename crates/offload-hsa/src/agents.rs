//! The machine's agents, and choosing memory pools by their properties.

use crate::runtime::ffi::*;
use crate::runtime::{Failure, Outcome, Plain, Runtime, ask, collect, if_known};

/// The least alignment of every pool that is chosen.
pub(crate) const POOL_ALIGNMENT: usize = 4096;

/// The agents that we use. A machine may have others, such as neural engines.
#[derive(Clone, Default)]
pub(crate) struct Agents {
    pub(crate) cpus: Vec<hsa_agent_t>,
    pub(crate) gpus: Vec<hsa_agent_t>,
}

/// A pool that can be allocated from.
pub(crate) struct Pool {
    handle: hsa_amd_memory_pool_t,
    /// The GPUs that its memory is opened to: all that can reach it.
    pub(crate) users: Vec<hsa_agent_t>,
}

/// The pools that serve one GPU.
pub(crate) struct Pools {
    /// The GPU's own memory.
    pub(crate) device: Pool,
    /// Host memory that the GPU and the host can share while a kernel runs.
    pub(crate) host: Pool,
    pub(crate) arguments: Pool,
    /// The nearest CPU.
    pub(crate) host_owner: hsa_agent_t,
    pub(crate) device_bytes: usize,
    pub(crate) max_allocation_bytes: usize,
    /// The shared memory of a compute unit.
    pub(crate) shared_bytes: usize,
}

impl Agents {
    pub(crate) fn find(hsa: &Runtime) -> Outcome<Self> {
        let mut found = Self::default();
        // SAFETY: the callback and its data belong together.
        for agent in collect(|visit, data| unsafe { hsa.hsa_iterate_agents(visit, data) })? {
            let features = || hsa.agent_info::<u32>(agent, HSA_AGENT_INFO_FEATURE);
            match hsa.agent_info(agent, HSA_AGENT_INFO_DEVICE)? {
                HSA_DEVICE_TYPE_CPU => found.cpus.push(agent),
                HSA_DEVICE_TYPE_GPU if features()? & HSA_AGENT_FEATURE_KERNEL_DISPATCH != 0 => {
                    found.gpus.push(agent);
                }
                _ => {}
            }
        }
        Ok(found)
    }

    pub(crate) fn pools_of(&self, hsa: &Runtime, gpu: hsa_agent_t) -> Outcome<Pools> {
        let nearest = if_known(hsa.agent_info(gpu, HSA_AMD_AGENT_INFO_NEAREST_CPU))?;
        let mut cpus = self.cpus.clone();
        cpus.sort_by_key(|cpu| Some(cpu.handle) != nearest);
        let host_owner = *cpus.first().ok_or(lacking(&"finding a CPU"))?;
        let of_cpus = cpus.into_iter().map(|cpu| all_pools(hsa, cpu));
        let (own, of_cpus) = (all_pools(hsa, gpu)?, of_cpus.collect::<Outcome<Vec<_>>>()?.concat());

        let (fine, for_arguments) = (
            HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
            HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
        );
        let pick = |pools, wanted, unwanted| self.pick(hsa, gpu, pools, wanted, unwanted);
        let device = pick(&own, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, 0)?;
        let device = device.ok_or(lacking(&"finding a pool of device memory"))?;
        let arguments =
            pick(&of_cpus, for_arguments, 0)?.ok_or(lacking(&"finding a pool for arguments"))?;
        // Memory for arguments is not cached, so it is the second choice for anything else.
        let host = match pick(&of_cpus, fine, for_arguments)? {
            Some(pool) => pool,
            None => pick(&of_cpus, fine, 0)?.ok_or(lacking(&"finding a pool of host memory"))?,
        };
        let mut shared_bytes = 0;
        for &pool in &own {
            if pool_info::<u32>(hsa, pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT)?
                == HSA_AMD_SEGMENT_GROUP
            {
                shared_bytes = pool_info(hsa, pool, HSA_AMD_MEMORY_POOL_INFO_SIZE)?;
            }
        }
        let size = |attribute| pool_info(hsa, device.handle, attribute);
        Ok(Pools {
            device_bytes: size(HSA_AMD_MEMORY_POOL_INFO_SIZE)?,
            max_allocation_bytes: size(HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE)?,
            device,
            host,
            arguments,
            host_owner,
            shared_bytes,
        })
    }

    /// The first pool that has the flag `wanted`, lacks `unwanted`, and is within the GPU's reach.
    fn pick(
        &self,
        hsa: &Runtime,
        gpu: hsa_agent_t,
        pools: &[hsa_amd_memory_pool_t],
        wanted: u32,
        unwanted: u32,
    ) -> Outcome<Option<Pool>> {
        for &handle in pools {
            let word = |attribute| pool_info::<u32>(hsa, handle, attribute);
            let size = |attribute| pool_info::<usize>(hsa, handle, attribute);
            let suits = word(HSA_AMD_MEMORY_POOL_INFO_SEGMENT)? == HSA_AMD_SEGMENT_GLOBAL
                && word(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)? & (wanted | unwanted) == wanted
                && word(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)? != 0
                && size(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT)? >= POOL_ALIGNMENT;
            if !suits {
                continue;
            }
            let mut pool = Pool { handle, users: Vec::new() };
            for &agent in &self.gpus {
                let attribute = HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS;
                // SAFETY: `ask` has room for the attribute.
                let access: u32 = ask(|value| unsafe {
                    hsa.hsa_amd_agent_memory_pool_get_info(agent, handle, attribute, value)
                })?;
                if access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED {
                    pool.users.push(agent);
                }
            }
            if pool.users.contains(&gpu) {
                return Ok(Some(pool));
            }
        }
        Ok(None)
    }
}

impl Pool {
    /// Allocates memory that all of the pool's users can reach.
    pub(crate) fn allocate(&self, hsa: &Runtime, size: usize) -> Outcome<usize> {
        let (mut memory, count) = (std::ptr::null_mut(), self.users.len() as u32);
        // SAFETY: the runtime writes one address and reads the list. Nothing else has the memory.
        unsafe {
            hsa.hsa_amd_memory_pool_allocate(self.handle, size, 0, &mut memory)?;
            hsa.hsa_amd_agents_allow_access(count, self.users.as_ptr(), std::ptr::null(), memory)
                .inspect_err(|_| _ = hsa.hsa_amd_memory_pool_free(memory))?;
        }
        Ok(memory as usize)
    }
}

fn lacking(call: &'static &'static str) -> Failure {
    Failure { call, status: HSA_STATUS_ERROR_INVALID_MEMORY_POOL }
}

fn all_pools(hsa: &Runtime, agent: hsa_agent_t) -> Outcome<Vec<hsa_amd_memory_pool_t>> {
    // SAFETY: the callback and its data belong together.
    collect(|visit, data| unsafe { hsa.hsa_amd_agent_iterate_memory_pools(agent, visit, data) })
}

fn pool_info<T: Plain>(
    hsa: &Runtime,
    pool: hsa_amd_memory_pool_t,
    attribute: hsa_amd_memory_pool_info_t,
) -> Outcome<T> {
    // SAFETY: `ask` has room for any attribute that we name.
    ask(|value| unsafe { hsa.hsa_amd_memory_pool_get_info(pool, attribute, value) })
}
