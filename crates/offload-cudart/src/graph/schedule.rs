//! Shares a graph's nodes out among queues, and runs them there.
//!
//! A node goes behind only its own ancestors, in a new queue if need be, so that a branch that is blocked
//! holds up no other. A vector clock tells which queues those are, and which edges need an event.

use super::flat::{END, Flat, START};
use super::operation::Operation;
use crate::device::Device;
use crate::event::Record;
use crate::status::Result;
use offload_client::Queue;
use offload_sys::OLX_EVENT_FLAGS_NONE;
use smallvec::SmallVec;

/// Further branches take turns in these, avoiding those behind a host function or a wait for an event. An
/// NVIDIA GPU has no more queues in its hardware.
const MAX_QUEUES: usize = 32;

pub struct Schedule {
    steps: Vec<Step>,
    /// The device of each queue. The first queue is that of the stream, and has the start and the end.
    pub devices: Vec<&'static Device>,
    /// The other queues.
    own: Vec<Queue>,
    event_count: usize,
}

struct Step {
    place: usize,
    queue: usize,
    /// The events to wait for first, and the one to record afterwards.
    waits: SmallVec<[usize; 2]>,
    event: Option<usize>,
}

/// For each queue, the latest step there that is known to have ended. Steps count from 1.
#[derive(Clone, Default)]
struct Clock(SmallVec<[u32; 4]>);

impl Clock {
    fn covers(&self, queue: usize, step: usize) -> bool {
        self.0.get(queue).is_some_and(|&latest| latest as usize > step)
    }

    fn includes(&self, other: &Self) -> bool {
        other.0.iter().enumerate().all(|(queue, latest)| self.0.get(queue).unwrap_or(&0) >= latest)
    }

    fn advance(&mut self, queue: usize, latest: u32) {
        self.0.resize(self.0.len().max(queue + 1), 0);
        self.0[queue] = self.0[queue].max(latest);
    }

    fn merge(&mut self, other: &Self) {
        other.0.iter().enumerate().rev().for_each(|(queue, &latest)| self.advance(queue, latest));
    }
}

impl Schedule {
    /// `order` has each place after its dependencies. `home` is the device of the stream.
    pub fn new(flat: &Flat, order: &[usize], home: &'static Device) -> Result<Self> {
        let mut it =
            Self { steps: Vec::new(), devices: vec![home], own: Vec::new(), event_count: 0 };
        let (mut clocks, mut step_of) = (Vec::<Clock>::new(), vec![0; order.len()]);
        // Like `clocks`, but of only the steps that the program can hold up.
        let mut gates = Vec::<Clock>::new();
        // The last step in each queue.
        let mut tails = vec![0];
        for (step, &place) in order.iter().enumerate() {
            let node = &flat.nodes[place];
            let mut earlier: SmallVec<[_; 4]> =
                node.dependencies.iter().map(|&it| step_of[it]).collect();
            // The latest may make a wait for the others needless.
            earlier.sort_unstable_by(|a, b| b.cmp(a));
            let mut ancestors = Clock::default();
            earlier.iter().for_each(|&other| ancestors.merge(&clocks[other]));

            let (device, count) = (node.operation.device(), tails.len());
            let suits =
                |&queue: &usize| device.is_none_or(|own| own.ordinal == it.devices[queue].ordinal);
            let nearest = earlier.iter().map(|&other| it.steps[other].queue).chain(0..count);
            let free = nearest.filter(suits).find(|&queue| ancestors.covers(queue, tails[queue]));
            let cost = |&queue: &usize| (!ancestors.includes(&gates[tails[queue]]), tails[queue]);
            let shared =
                || (0..count).filter(|it| count >= MAX_QUEUES && suits(it)).min_by_key(cost);
            let queue = if place == START || place == END { Some(0) } else { free.or_else(shared) };

            let at_tail = |all: &[Clock]| {
                queue.and_then(|it| all.get(tails[it]).cloned()).unwrap_or_default()
            };
            let (mut clock, mut gate) = (at_tail(&clocks), at_tail(&gates));
            if queue.is_none() {
                it.add_queue(device.unwrap_or(home))?;
                tails.push(step);
            }
            let (queue, mut waits) = (queue.unwrap_or(count), SmallVec::new());
            for other in earlier {
                if !clock.covers(it.steps[other].queue, other) {
                    waits.push(it.event_after(other));
                    clock.merge(&clocks[other]);
                    gate.merge(&gates[other]);
                }
            }
            clock.advance(queue, step as u32 + 1);
            if matches!(*node.operation, Operation::Host(_) | Operation::Wait(_)) {
                gate.advance(queue, step as u32 + 1);
            }
            clocks.push(clock);
            gates.push(gate);
            (step_of[place], tails[queue]) = (step, step);
            it.steps.push(Step { place, queue, waits, event: None });
        }
        Ok(it)
    }

    fn add_queue(&mut self, device: &'static Device) -> Result {
        self.own.push(Queue::new(device.handle)?);
        self.devices.push(device);
        Ok(())
    }

    fn event_after(&mut self, step: usize) -> usize {
        *self.steps[step].event.get_or_insert_with(|| {
            self.event_count += 1;
            self.event_count - 1
        })
    }

    /// Adds the operation of each place, if it has one, so that later work in `first` comes after all.
    ///
    /// If one is refused the rest are left out, but the queues are still joined.
    pub fn run<'a>(
        &self,
        first: Queue,
        operation: impl Fn(usize) -> Option<&'a Operation>,
    ) -> Result {
        let mut events: Vec<Option<Record>> = (0..self.event_count).map(|_| None).collect();
        let mut outcome = Ok(());
        for step in &self.steps {
            let queue = step.queue.checked_sub(1).map_or(first, |index| self.own[index]);
            step.waits
                .iter()
                .flat_map(|&event| &events[event])
                .try_for_each(|it| queue.after(it.0))?;
            if let (Ok(()), Some(operation)) = (&outcome, operation(step.place)) {
                outcome = operation.add_to(queue, self.devices[step.queue]);
            }
            if let Some(event) = step.event {
                events[event] = Some(Record(queue.event(OLX_EVENT_FLAGS_NONE)?));
            }
        }
        outcome
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        self.own.iter().for_each(|queue| _ = queue.destroy());
    }
}
