//! What each thread looked up for its latest launches, copies and events.
//!
//! Finding an object in a table takes four locked instructions, and a launch or a copy needs three
//! or four objects. That is most of the cost of either. So a thread keeps what it found, and when
//! it names the same things again it pays one locked instruction, on a cache line of its own.
//!
//! Whoever takes an object out of a table then [forgets](Threads::forget) it: it marks every
//! thread's memory stale, so that no later call uses the object, and empties it, so that nothing
//! is kept alive. A thread that is in a call empties its own as it leaves.

use crate::event::KnownQueue;
use crate::handle::EventHandles;
use crate::launch::KnownLaunch;
use crate::lifecycle::Instance;
use crate::thread_word;
use crate::transfer::KnownCopy;
use offload_hal::cold_path;
use offload_sync::{Mutex, Rank, Spin, TryLock};
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// The lookups that one thread has kept.
#[derive(Default)]
pub struct Recent {
    pub(crate) launches: Entries<KnownLaunch>,
    pub(crate) copies: Entries<KnownCopy>,
    pub(crate) queues: Entries<KnownQueue>,
    pub(crate) event_handles: EventHandles,
}

const ENTRIES: usize = 8;

/// A few entries, of which a new one replaces the oldest.
pub(crate) struct Entries<T> {
    entries: [Option<T>; ENTRIES],
    next: usize,
    /// Where a search starts, so that a loop over any number of entries takes two tries for each.
    last_found: usize,
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self { entries: Default::default(), next: 0, last_found: 0 }
    }
}

impl<T> Entries<T> {
    #[inline(always)]
    pub fn find(&mut self, fits: impl Fn(&T) -> bool) -> Option<&mut T> {
        let mut index = self.last_found % ENTRIES;
        while !matches!(&self.entries[index], Some(entry) if fits(entry)) {
            cold_path();
            index = (index + 1) % ENTRIES;
            if index == self.last_found {
                return None;
            }
        }
        self.last_found = index;
        self.entries[index].as_mut()
    }

    pub fn lacks(&self, fits: impl Fn(&T) -> bool) -> bool {
        !self.entries.iter().flatten().any(fits)
    }

    pub fn insert(&mut self, entry: T) {
        self.entries[self.next] = Some(entry);
        self.next = (self.next + 1) % ENTRIES;
    }

    fn clear(&mut self) {
        self.entries.iter_mut().for_each(|entry| *entry = None);
        self.next = 0;
    }
}

impl Recent {
    fn clear(&mut self) {
        self.launches.clear();
        self.copies.clear();
        self.queues.clear();
    }
}

/// One thread's memory, where other threads can reach it.
#[derive(Default)]
pub(crate) struct Slot {
    stale: AtomicBool,
    contents: TryLock<Contents>,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub recent: Recent,
    /// The runtime that `recent` is about. It is last, so that it outlives that.
    pub instance: Option<Arc<Instance>>,
}

/// Owns a thread's slot, to which [`thread_word`] points for as long as this lives.
struct Mine(Arc<Slot>);

thread_local! {
    static MINE: Mine = {
        let slot = Arc::<Slot>::default();
        thread_word::set(Arc::as_ptr(&slot).cast());
        Mine(slot)
    };
}

impl Drop for Mine {
    fn drop(&mut self) {
        thread_word::set(std::ptr::null());
    }
}

impl Slot {
    /// Lends out the calling thread's memory, if it is `wanted`. There is none for a moment while
    /// another thread empties it, and none once the thread has begun to exit.
    #[inline]
    pub fn with_mine<R>(
        wanted: bool,
        call: impl FnOnce(Option<(&Arc<Self>, &mut Contents)>) -> R,
    ) -> R {
        let slot = wanted.then(|| MINE.try_with(|mine| &raw const mine.0).ok()).flatten();
        // SAFETY: a thread's local is not destroyed while that thread is inside this function.
        let slot = slot.map(|slot| unsafe { &*slot });
        let mut mine = slot.and_then(|slot| Some((slot, slot.contents.try_lock()?)));
        let result = call(mine.as_mut().map(|(slot, contents)| (*slot, slot.freshened(contents))));
        drop(mine);
        slot.inspect(|slot| slot.leave());
        result
    }

    /// The same with less to do, for a call that can be made another way if this gives `None`.
    #[inline(always)]
    pub fn with_mine_if_fresh<R>(call: impl FnOnce(&mut Contents) -> Option<R>) -> Option<R> {
        // SAFETY: as above.
        let slot: &Self = unsafe { thread_word::get().cast::<Self>().as_ref() }?;
        let mut contents = slot.contents.try_lock()?;
        let result = if slot.stale.load(Ordering::Relaxed) { None } else { call(&mut contents) };
        drop(contents);
        slot.leave();
        result
    }

    /// Call after letting go, so that a thread which found the lock taken is heard. That needs no fence:
    /// if this read overtakes the release, [`Self::clear`] is still polling when the release lands.
    #[inline(always)]
    fn leave(&self) {
        #[cold]
        fn freshen(slot: &Slot) {
            if let Some(mut contents) = slot.contents.try_lock() {
                slot.freshened(&mut contents);
            }
        }
        if self.stale.load(Ordering::Relaxed) {
            freshen(self);
        }
    }

    #[inline]
    fn freshened<'c>(&self, contents: &'c mut Contents) -> &'c mut Contents {
        if self.stale.load(Ordering::Relaxed) && self.stale.swap(false, Ordering::Acquire) {
            contents.recent.clear();
        }
        contents
    }

    /// Empties the memory, or leaves that to its thread if it is still in a call after `patience`.
    fn clear(&self, patience: Duration) {
        self.stale.store(true, Ordering::Release);
        let (mut spin, mut deadline) = (Spin::eager(), None);
        loop {
            if let Some(mut contents) = self.contents.try_lock() {
                return contents.recent.clear();
            }
            if !spin.pause() {
                let now = Instant::now();
                if now >= *deadline.get_or_insert(now + patience) {
                    return;
                }
            }
        }
    }
}

/// In the child of a fork, leaks what the one thread remembers of its parent's runtime.
pub(crate) fn abandon() {
    let _ = MINE.try_with(|Mine(slot)| {
        slot.contents.try_lock().map(|mut it| mem::forget(mem::take(&mut *it)))
    });
}

/// The threads that remember something of one runtime.
pub(crate) struct Threads(Mutex<Vec<Weak<Slot>>>);

impl Threads {
    pub fn new() -> Self {
        Self(Mutex::new(Rank::Spares, Vec::new()))
    }

    pub fn add(&self, slot: &Arc<Slot>) {
        let mut slots = self.0.lock();
        slots.retain(|slot| slot.strong_count() > 0);
        slots.push(Arc::downgrade(slot));
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// Call with the reference that has just been taken out of a table.
    #[inline]
    pub fn forget<T>(&self, object: &Arc<T>) {
        self.forget_within(object, Duration::ZERO);
    }

    /// The same, and waits that long for each thread that is in a call to let go of the object.
    #[inline]
    pub fn forget_within<T>(&self, object: &Arc<T>, patience: Duration) {
        // Usually nobody remembers it, or only this thread does.
        if Arc::strong_count(object) > 1 {
            let _ = MINE.try_with(|Mine(slot)| slot.clear(patience));
        }
        if Arc::strong_count(object) > 1 {
            self.slots().iter().for_each(|slot| slot.clear(patience));
        }
    }

    /// Makes the threads that are in no call let go of a runtime that is ending.
    pub fn detach_from(&self, ending: &Arc<Instance>) {
        for slot in self.slots() {
            let Some(mut contents) = slot.contents.try_lock() else { continue };
            if contents.instance.as_ref().is_some_and(|instance| Arc::ptr_eq(instance, ending)) {
                *contents = Contents::default();
            }
        }
    }
}
