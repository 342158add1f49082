//! A queue's packet processor. It starts every packet that it may, and runs the newest of them.

use crate::locks::Lock;
use crate::machine::Agent;
use crate::packet::Job;
use crate::queue::Queue;
use crate::status::*;
use crate::system::{report_page_fault, ticks};
use crate::world::{self, Guard, Id, finding};
use offload_exec::Workspace;
use sim_kit::{Arena, twin};
use std::sync::atomic::Ordering;

pub const NAME: &str = "hsa-sim-queue";

/// How a queue ends.
enum Failure {
    Status(Status),
    PageFault(usize),
}

impl Queue {
    /// Frees the slots of the packets that may start, long before they finish. Gives their number.
    fn start_packets(&mut self) -> usize {
        let passed = self.ring.read_index.load(Ordering::Relaxed);
        let mut count = 0;
        for packet in &self.packets {
            if packet.index >= passed {
                if packet.has_barrier_bit && count > 0 {
                    break;
                } else if self.ring.read(packet.index) != packet.words {
                    finding(format_args!("packet {}: it changed after the doorbell", packet.index));
                }
                self.ring.pass(packet.index);
            }
            count += 1;
            // Nothing starts behind a barrier packet until that has finished.
            if packet.job.is_none() {
                break;
            }
        }
        count
    }
}

pub fn run(id: Id) -> Guard {
    let (mut world, mut workspace) = (world::lock(), Workspace::new());
    while world.users > 0 && !world.queues[&id].is_dead {
        if let Some(status) = world.queues[&id].error {
            return fail(world, id, Failure::Status(status));
        }
        if world.evicted.contains(&world.queues[&id].gpu) {
            world = world::sleep(world, None);
            continue;
        }
        let delay = world.queues[&id].packets.front().and_then(|it| world.delay_until(it.due));
        let queue = world.queues.get_mut(&id).expect("a queue outlives its processor");
        let started = if delay.is_none() { queue.start_packets() } else { 0 };
        let Some(at) = queue.packets.range(..started).rposition(|it| it.links.are_met()) else {
            world = world::sleep(world, delay);
            continue;
        };
        let (started, gpu, is_profiled) = (ticks(), queue.gpu, queue.is_profiled);
        if let Some(job) = queue.packets[at].job.clone() {
            let outcome;
            (world, outcome) = execute(world, id, &job, &mut workspace);
            if let Err(failure) = outcome {
                return fail(world, id, failure);
            }
        }
        let packet = world.queues.get_mut(&id).and_then(|queue| queue.packets.remove(at));
        let completion = packet.as_ref().and_then(|packet| packet.links.completion);
        if let Some(record) = completion.and_then(|signal| world.signals.get_mut(&signal)) {
            record.times = is_profiled.then(|| (gpu, [started, ticks()]));
        }
        packet.inspect(|packet| world.unlink(&packet.links, -1));
    }
    world
}

fn execute(
    mut world: Guard,
    id: Id,
    job: &Job,
    workspace: &mut Workspace,
) -> (Guard, std::result::Result<(), Failure>) {
    let (gpu, (block, expected)) = (world.queues[&id].gpu, &job.block);
    // SAFETY: a block with bytes was checked, and cannot be freed while its packet is listed.
    let now = || unsafe { std::slice::from_raw_parts(*block as *const u8, expected.len()) };
    if !expected.is_empty() && sim_kit::host::snapshot(now()) != *expected {
        finding("a kernel's arguments changed before it ran");
    }
    // The twin could reach these, so only its parameters show what a GPU would fault on.
    let is_closed = |&&address: &&usize| {
        (world.region_at(address).is_some() || world.locks.iter().any(|it| it.holds(address)))
            && world.reach(Agent::Gpu(gpu), address, 1).is_none()
    };
    if let Some(&address) = job.pointers.iter().find(is_closed) {
        return (world, Err(Failure::PageFault(address)));
    }
    let Some((_module, kernel)) = &job.twin else { return (world, Ok(())) };

    let opened = [&job.pointers[..], &[world.arenas[gpu].range.start]].concat();
    world.for_arenas(&opened, Arena::open);
    world.locks.iter_mut().for_each(Lock::reconcile);
    drop(world);
    // SAFETY: the twin is alive and its launch was checked. A stray access is caught.
    let outcome = unsafe {
        match job.runs_at_once {
            true => sim_kit::run_together(kernel, expected, job.shape),
            false => twin::run(kernel, expected, job.shape, workspace),
        }
    };
    let mut world = world::lock();
    world.for_arenas(&opened, Arena::close);
    world.locks.iter_mut().for_each(Lock::reconcile);
    let failure = |fault| match fault {
        offload_exec::Fault::Address(address, _) => Failure::PageFault(address),
        _ => Failure::Status(EXCEPTION),
    };
    (world, outcome.map_err(failure))
}

/// Kills the queue, and tells the client from this thread.
fn fail(mut world: Guard, id: Id, failure: Failure) -> Guard {
    world.abort(id);
    let (Queue { gpu, on_error, .. }, handlers) =
        (&world.queues[&id], world.event_handlers.clone());
    let (gpu, (on_error, data), was_deaf) = (*gpu, *on_error, world.is_deaf);
    if let Failure::PageFault(_) = failure {
        world.queues.entry(id).and_modify(|queue| queue.has_page_faulted = true);
        world.is_deaf = true;
        world.evict(gpu);
    }
    drop(world);
    match (failure, on_error) {
        (Failure::PageFault(_), _) if was_deaf => {}
        (Failure::PageFault(address), _) => report_page_fault(&handlers, gpu, address),
        // SAFETY: the callback came with its data.
        (Failure::Status(status), Some(on_error)) => unsafe { on_error(status, id, data) },
        (Failure::Status(status), None) => {
            finding(format_args!("a queue without a callback failed with status {status:#x}"));
            std::process::abort();
        }
    }
    world::lock()
}
