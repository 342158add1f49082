//! The order in which locks may be taken.

/// A thread that holds a lock may only take locks further down this list. Debug builds check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The commands whose times have yet to be reported to tools.
    Timelines,
    /// The symbols that a program has handed out.
    Symbols,
    /// The host ranges registered with a device.
    Registrations,
    /// A table of handles, or of allocations.
    Table,
    /// The order in which a queue gets its host functions and its waits for events.
    Dependencies,
    /// The core's record of busy queues and of what waits for them.
    Pending,
    /// The core's record of what one queue has been given.
    History,
    /// The turn to submit to a GPU queue, which is held across driver calls.
    Submission,
    /// The commands of one backend queue.
    Queue,
    /// The state of one backend event.
    Event,
    /// The work that one HSA stream has in flight.
    Stream,
    /// The hardware queues of an HSA device.
    Rings,
    /// The turn to write packets to one of those.
    Ring,
    /// A list, cache or table that is only locked to be read or changed.
    Leaf,
    /// A thread pool's tasks and threads.
    Pool,
}

/// Proof that this thread took a lock in order. Dropping it forgets the lock.
pub(crate) struct Held(#[cfg(all(debug_assertions, not(loom)))] Rank);

#[cfg(all(debug_assertions, not(loom)))]
mod checked {
    use super::{Held, Rank};
    use std::cell::Cell;

    thread_local!(static HELD: Cell<u32> = const { Cell::new(0) });

    impl Held {
        #[track_caller]
        pub(crate) fn acquire(rank: Rank) -> Self {
            let held = HELD.get();
            assert!(
                held >> rank as u32 == 0,
                "{rank:?} lock taken out of order (holding {held:#b})"
            );
            HELD.set(held | 1 << rank as u32);
            Self(rank)
        }
    }

    impl Drop for Held {
        fn drop(&mut self) {
            HELD.set(HELD.get() & !(1 << self.0 as u32));
        }
    }

    #[test]
    #[should_panic(expected = "Table lock taken out of order")]
    fn a_lock_taken_out_of_order_is_caught() {
        let _pool = Held::acquire(Rank::Pool);
        let _table = Held::acquire(Rank::Table);
    }
}

#[cfg(not(all(debug_assertions, not(loom))))]
impl Held {
    #[inline]
    pub(crate) fn acquire(_: Rank) -> Self {
        Self()
    }
}
