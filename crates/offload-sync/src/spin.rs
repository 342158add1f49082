//! Polling for a short while before going to sleep.

use std::time::{Duration, Instant};

/// How long to poll. Waking a sleeper takes tens of microseconds, so gaps shorter than a few
/// wake-ups are cheaper to sit out.
const PATIENCE: Duration = Duration::from_micros(200);

/// The longest gap between two polls, in `pause` instructions: about a microsecond. Each poll pulls
/// a cache line away from the thread that is doing the work.
const LONGEST_PAUSE: u32 = 48;

/// The pause between two polls of something that has been pending for longer, and wakes nobody.
#[cfg(not(loom))]
const NAP: Duration = Duration::from_micros(100);

/// Paces a polling loop.
pub struct Spin {
    pauses: u32,
    deadline: Option<Instant>,
}

impl Spin {
    /// For a result that may be moments away: polls quickly at first.
    pub fn eager() -> Self {
        Self { pauses: 3, deadline: None }
    }

    /// For work that its submitter may well do sooner itself: polls at the slowest rate throughout.
    pub fn lazy() -> Self {
        Self { pauses: LONGEST_PAUSE, deadline: None }
    }

    /// Polls until `is_done`: quickly at first, and then with a nap in between.
    #[cold]
    pub fn until(mut is_done: impl FnMut() -> bool) {
        let mut spin = Self::eager();
        while !is_done() {
            if !spin.pause() {
                #[cfg(loom)]
                loom::thread::yield_now();
                #[cfg(not(loom))]
                std::thread::sleep(NAP);
            }
        }
    }

    /// Lets a moment pass. Returns false once it is time to sleep instead.
    pub fn pause(&mut self) -> bool {
        // A model has no clock, and polling only adds interleavings that sleeping covers.
        if cfg!(loom) {
            return false;
        }
        for _ in 0..self.pauses {
            std::hint::spin_loop();
        }
        if self.pauses < LONGEST_PAUSE {
            self.pauses *= 2;
            return true;
        }
        // With more busy threads than cores, the core goes to one that has something to do.
        std::thread::yield_now();
        let now = Instant::now();
        now < *self.deadline.get_or_insert(now + PATIENCE)
    }
}
