//! Shared virtual memory: address reservations that agents are given access to.

use crate::call::{entries, run};
use crate::machine::{Agent, PAGE};
use crate::memory::{Kind, Region, map};
use crate::options::OPTIONS;
use crate::status::*;

const NO_REGISTER: u64 = 1;
const AGENT_ACCESSIBLE: u64 = 0x200;

/// Exports a function that `dlsym` finds only from a version of the extension on. The symbol is an
/// indirect function, so the loader asks us for its address, and takes null for an answer.
macro_rules! export_since {
    ($version:literal, $symbol:ident = $function:ident) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        extern "C" fn $symbol() {
            extern "C" fn resolve() -> *const () {
                if OPTIONS.version >= $version { $function as _ } else { std::ptr::null() }
            }
            std::arch::naked_asm!(
                concat!(".type ", stringify!($symbol), ", %gnu_indirect_function"),
                concat!(jump!(), " {}"),
                sym resolve
            )
        }
    };
}
#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "b"
    };
}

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
