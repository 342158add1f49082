//! Copies and fills. Of the copies whose dependencies are met, the engine takes the newest.

use crate::call::entries;
use crate::machine::Agent;
use crate::memory::Kind;
use crate::options::OPTIONS;
use crate::signal::Links;
use crate::status::*;
use crate::world::{self, Guard, Id, new_id};
use sim_kit::Arena;
use std::time::Instant;

pub struct Copy {
    id: Id,
    /// The destination and the source, as the caller named them.
    pub named: [usize; 2],
    /// Where their bytes are.
    real: [usize; 2],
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

fn run_engine(_: Id) -> Guard {
    let mut world = world::lock();
    while world.users > 0 {
        let mut ready = world.copies.iter().filter(|copy| copy.links.are_met());
        let (oldest, newest) = (ready.next(), ready.next_back());
        let delay = oldest.and_then(|copy| world.delay_until(copy.due));
        let Some(&Copy { id, real, size, .. }) = newest.or(oldest).filter(|_| delay.is_none())
        else {
            world = world::sleep(world, delay);
            continue;
        };
        let fails = std::mem::take(&mut world.fails_next_copy);
        world.for_arenas(&real, Arena::open);
        drop(world);
        // SAFETY: the ranges were checked, and cannot be released while the copy is listed.
        unsafe { move_bytes(real, if fails { 0 } else { size }) };
        world = world::lock();
        world.for_arenas(&real, Arena::close);
        if let Some(index) = world.copies.iter().position(|copy| copy.id == id) {
            let copy = world.copies.remove(index);
            world.unlink(&copy.links, if fails { -2 } else { -1 });
        }
    }
    world
}

entries! {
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
            for (real, address) in real.iter_mut().zip([to, from]) {
                let why = format_args!("an agent cannot reach the {size} bytes at {address:#x}");
                let found = call.reach(agent, address, size);
                *real = found.ok_or_else(|| call.refuse(INVALID_ARGUMENT, why))?;
            }
        }
        call.require(real[0].abs_diff(real[1]) >= size, "the ranges overlap")?;
        call.start("hsa-sim-copies", 0, run_engine)?;
        let links = Links { dependencies, completion: Some(completion) };
        call.link(&links).map_err(|why| call.refuse(INVALID_SIGNAL, why))?;
        let due = Instant::now() + OPTIONS.delay;
        call.copies.push(Copy { id: new_id(), named: [to, from], real, size, links, due });
        world::changed();
        Ok(())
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
