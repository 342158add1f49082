//! Locked host memory, which GPUs see at another address.
//!
//! No second mapping of private pages can be made, so the other address holds a copy. The two are
//! reconciled before and after each kernel, which is all that a coarse-grained mapping promises.

use crate::call::entries;
use crate::machine::{Agent, PAGE};
use crate::memory::{Kind, map};
use crate::status::*;
use crate::world::{Id, finding};
use sim_kit::host::{self, is_mapped};
use std::slice;

pub struct Lock {
    /// The address that it was made with.
    pub named: usize,
    /// The start of that page: the driver maps no less.
    pub host: usize,
    pub alias: usize,
    pub size: usize,
    agents: Vec<Agent>,
    /// What both held when they were last reconciled. Empty until a kernel runs.
    agreed: Vec<u8>,
}

impl Lock {
    pub fn holds(&self, address: usize) -> bool {
        (self.named..self.host + self.size).contains(&address)
            || address.wrapping_sub(self.alias) < self.size
    }

    /// The host's address for a range of the alias, if the agent can reach that.
    pub fn behind(&self, agent: Agent, address: usize, size: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.alias);
        (offset < self.size && size <= self.size - offset && self.agents.contains(&agent))
            .then(|| self.host + offset)
    }

    /// Gives each side the bytes that the other has changed.
    pub fn reconcile(&mut self) {
        let mut seen = vec![0; self.size];
        // A program may give memory back while its unlocking still waits for other work.
        if !host::read(self.host, &mut seen) {
            return;
        }
        // SAFETY: this is the mapping that was made for the lock.
        let alias = unsafe { slice::from_raw_parts_mut(self.alias as *mut u8, self.size) };
        if self.agreed.is_empty() {
            self.agreed = seen;
            return alias.copy_from_slice(&self.agreed);
        }
        let pages = seen.chunks(PAGE).zip(alias.chunks_mut(PAGE)).zip(self.agreed.chunks_mut(PAGE));
        for (((seen, alias), agreed), page) in pages.zip((self.host..).step_by(PAGE)) {
            if seen == agreed && alias == agreed {
                continue;
            }
            for (((&seen, alias), agreed), at) in seen.iter().zip(alias).zip(agreed).zip(page..) {
                if *alias != *agreed {
                    *agreed = *alias;
                    // SAFETY: the byte is mapped, and a kernel has written it.
                    unsafe { (at as *mut u8).write(*agreed) };
                } else if seen != *agreed {
                    (*agreed, *alias) = (seen, seen);
                }
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that was made for the lock.
        unsafe { libc::munmap(self.alias as _, self.size) };
    }
}

entries! {
    fn hsa_amd_memory_lock(call, host: usize, size: usize, agents: *const Id, count: i32, out: usize) {
        call.require(host != 0 && size > 0 && out != 0, "the range or the result is null")?;
        let listed = call.list(agents, count as usize)?.into_iter().map(|it| call.agent(it));
        let agents = match count {
            0 => Agent::all().collect(),
            _ => listed.collect::<Result<_>>()?,
        };
        let is_svm = matches!(call.region_at(host), Some((_, it)) if matches!(it.kind, Kind::Svm));
        call.require(!is_svm, "the memory is shared virtual memory")?;
        if !is_mapped(host, size) || call.arenas.iter().any(|arena| arena.range.contains(&host)) {
            return Err(OUT_OF_RESOURCES);
        }
        let (named, slack) = (host, host % PAGE);
        let (host, size) = (host - slack, size + slack);
        let alias = map(size)?;
        call.locks.push(Lock { named, host, alias, size, agents, agreed: Vec::new() });
        call.put(out, alias + slack)
    }

    fn hsa_amd_memory_unlock(call, host: usize) {
        let Some(index) = call.locks.iter().rposition(|lock| lock.named == host) else {
            return Err(call.refuse(INVALID_ARGUMENT, "no lock starts at this host address"));
        };
        let Lock { alias, size, .. } = call.locks[index];
        // Without SVM the driver's library finds no lock then, and ROCr does not pass that on.
        if call.locks.iter().any(|lock| lock.named == host && lock.size != size) {
            finding("hsa_amd_memory_unlock: locks of several sizes start here, so none is undone");
            return Ok(());
        }
        call.require(!call.is_in_use(alias..alias + size), "a pending packet or copy uses it")?;
        call.locks.remove(index);
        Ok(())
    }
}
