//! A run of steps and their payloads, in buffers that are reused so that a launch allocates nothing.

use super::event::HostEvent;
use crate::operation::Operation;
use offload_hal::{Event, HostFunction, Result, error};
use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// A buffer that a backlog has grown beyond this is given back once it is empty.
const KEPT_BYTES: usize = 1 << 20;

pub enum Step {
    Run(Operation),
    Call(HostFunction),
    Record(Arc<HostEvent>),
    Wait(Arc<dyn Event>),
}

#[derive(Default)]
pub struct Batch {
    /// Each step, and where in `payloads` its own starts.
    steps: VecDeque<(Step, usize)>,
    /// In words, because kernels expect their arguments aligned to 8.
    payloads: Vec<MaybeUninit<u64>>,
}

impl Batch {
    #[inline]
    pub fn push(&mut self, step: Step, payload: &[u8]) -> Result {
        let (start, words) = (self.payloads.len(), payload.len().div_ceil(size_of::<u64>()));
        if self.steps.try_reserve(1).and_then(|()| self.payloads.try_reserve(words)).is_err() {
            return Err(error!(OutOfResources, "no memory for another command in this queue"));
        }
        // SAFETY: `words` more are reserved, and `MaybeUninit` lets the last be partly unwritten.
        unsafe {
            let end = self.payloads.as_mut_ptr().add(start).cast::<u8>();
            end.copy_from_nonoverlapping(payload.as_ptr(), payload.len());
            self.payloads.set_len(start + words);
        }
        self.steps.push_back((step, start));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The next step and its payload, which stays where it is until [`Self::reset`].
    #[inline]
    pub fn front(&self) -> Option<(&Step, *const u8)> {
        let (step, start) = self.steps.front()?;
        Some((step, self.payloads[*start..].as_ptr().cast()))
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Step> {
        self.steps.pop_front().map(|(step, _)| step)
    }

    /// Readies a batch whose steps have all been popped for filling again.
    #[inline]
    pub fn reset(&mut self) {
        self.steps.clear();
        self.payloads.clear();
        let steps = self.steps.capacity() * size_of::<(Step, usize)>();
        if steps.max(self.payloads.capacity() * size_of::<u64>()) > KEPT_BYTES {
            *self = Self::default();
        }
    }
}
