//! Shared virtual memory: address reservations that agents are given access to.

use crate::call::{entries, run};
use crate::machine::{Agent, PAGE};
use crate::memory::{Kind, Region, map};
use crate::options::OPTIONS;
use crate::signal::Links;
use crate::status::*;
use crate::world::Id;

const NO_REGISTER: u64 = 1;
const AGENT_ACCESSIBLE: u64 = 0x200;

export_since!(4, hsa_amd_vmem_address_reserve = reserve);
export_since!(4, hsa_amd_vmem_address_free = free);

extern "C" fn reserve(out: usize, size: usize, address: u64, flags: u64) -> Status {
    run("hsa_amd_vmem_address_reserve", |call| {
        call.require(OPTIONS.version >= 10, "this version cannot leave a range unregistered")?;
        call.require(
            flags == NO_REGISTER && address == 0,
            "only unregistered ranges are simulated",
        )?;
        call.require(size > 0 && size.is_multiple_of(PAGE), "the size is not whole pages")?;
        let agents = Agent::all().filter(|agent| matches!(agent, Agent::Cpu(_))).collect();
        let start = map(size)?;
        call.regions.insert(start, Region { kind: Kind::Svm, size, agents });
        call.put(out, start)
    })
}

extern "C" fn free(start: usize, size: usize) -> Status {
    run("hsa_amd_vmem_address_free", |call| {
        let Some(&Region { kind: Kind::Svm, size: reserved, .. }) = call.regions.get(&start) else {
            return Err(call.refuse(INVALID_ALLOCATION, "no reservation starts at this address"));
        };
        call.require(size == reserved, "the size is not the one that was reserved")?;
        call.release(start)
    })
}

entries! {
    fn hsa_amd_svm_prefetch_async(
        call, start: usize, size: usize, agent: Id, count: u32, _dependencies: usize, completion: Id,
    ) {
        let agent = call.agent(agent)?;
        let is_svm = matches!(call.region_at(start), Some((_, it)) if matches!(it.kind, Kind::Svm));
        let is_open = size > 0 && call.reach(agent, start, size).is_some();
        call.require(is_svm && is_open, "it is no shared virtual memory that the agent can reach")?;
        call.require(count == 0 && completion != 0, "only a signal of its own is simulated")?;
        let links = Links { dependencies: Vec::new(), completion: Some(completion) };
        call.start_copy(None, [start; 2], Vec::new(), 0, links)
    }

    fn hsa_amd_svm_attributes_set(call, start: usize, size: usize, pairs: *const [u64; 2], count: usize) {
        call.require(OPTIONS.svm, "the driver has no shared virtual memory")?;
        let is_whole = |region: &Region| matches!(region.kind, Kind::Svm) && region.size == size;
        call.require(call.regions.get(&start).is_some_and(is_whole), "it is no whole reservation")?;
        let mut agents = Vec::new();
        for [attribute, value] in call.list(pairs, count)? {
            call.require(attribute == AGENT_ACCESSIBLE, "only access is simulated")?;
            let agent = call.agent(value as usize)?;
            call.require(agent != Agent::Other, "the agent is neither a CPU nor a GPU")?;
            if agents.contains(&agent) {
                return Err(call.refuse(INCOMPATIBLE_ARGUMENTS, "an agent is named twice"));
            }
            agents.push(agent);
        }
        call.regions.entry(start).and_modify(|region| region.agents.extend(agents));
        Ok(())
    }
}
