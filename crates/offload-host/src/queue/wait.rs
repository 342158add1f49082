//! Waiting for a ticket, and announcing that one has completed.

use super::QueueState;
use super::drive::Role;
use super::failures::Failures;
use offload_hal::Error;
use offload_sync::Spin;
use offload_sync::atomic::{Ordering, fence};
use std::sync::Arc;

impl QueueState {
    /// Helps with the work up to `ticket` while there is any to take, then polls, then sleeps.
    #[inline]
    pub(super) fn wait_for(self: &Arc<Self>, ticket: u64) {
        let unfinished = || self.completed() < ticket;
        let mut spin = Spin::eager();
        while unfinished() {
            if let Some(claim) = self.turn.claim_as_waiter(unfinished) {
                self.take_turn(claim, Role::Waiter(ticket));
                spin = Spin::eager();
            } else if !spin.pause() {
                self.sleep(ticket);
            }
        }
    }

    /// Sleeps until `ticket` may have completed, or there may be work to take.
    fn sleep(&self, ticket: u64) {
        let inbox = self.input.inbox.lock();
        self.output.wake_at.fetch_min(ticket, Ordering::Relaxed);
        // Pairs with the fence in `wake_sleepers`: we see the news, or it sees the request.
        fence(Ordering::SeqCst);
        if self.completed() < ticket && !self.turn.is_ready_for_waiters() {
            drop(self.output.progressed.wait(inbox));
        }
    }

    /// Wakes the sleepers if one waits for `ticket` or an earlier one.
    #[inline]
    pub(super) fn wake_sleepers(&self, ticket: u64) {
        fence(Ordering::SeqCst);
        if self.output.wake_at.load(Ordering::Relaxed) <= ticket {
            let inbox = self.input.inbox.lock();
            // Sleepers for later tickets ask again.
            self.output.wake_at.store(u64::MAX, Ordering::Relaxed);
            drop(inbox);
            self.output.progressed.notify_all();
        }
    }

    /// Announces that the owner's current step has finished.
    #[inline]
    pub(super) fn complete_step(&self) {
        let ticket = self.current_ticket();
        self.output.completed.store(ticket, Ordering::Release);
        self.wake_sleepers(ticket);
    }

    /// The ticket of the step that the calling thread owns or shares.
    #[inline]
    pub(super) fn current_ticket(&self) -> u64 {
        self.output.completed.load(Ordering::Relaxed) + 1
    }

    #[cold]
    pub(super) fn fail_step(&self, error: Error) {
        self.first_failure.offer(&error);
        let mut failures = self.output.failures.lock();
        failures.add(self.current_ticket(), error);
        self.output.has_failures.store(true, Ordering::Relaxed);
    }

    /// Looks at the failures of completed steps, at the cost of one load if there are none.
    #[inline]
    pub(super) fn with_failures(
        &self,
        look: impl FnOnce(&mut Failures) -> Option<Error>,
    ) -> Option<Error> {
        if !self.output.has_failures.load(Ordering::Relaxed) {
            return None;
        }
        let mut failures = self.output.failures.lock();
        let found = look(&mut failures);
        self.output.has_failures.store(!failures.is_empty(), Ordering::Relaxed);
        found
    }
}
