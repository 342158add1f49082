//! The live events.
//!
//! Most events are short-lived and known to one thread. So unlike a [`Table`](crate::handle::Table),
//! this has locks that are cheap to release, and keeps the first event of each shard unhashed.

use crate::event::Event;
use crate::handle::{Handle, HandleMap, Kind, no_room};
use offload_hal::Result;
use offload_sync::{Padded, PolledMutex, Rank};

const SHARDS: usize = 64;

pub(crate) struct EventTable([Padded<PolledMutex<Shard>>; SHARDS]);

#[derive(Default)]
struct Shard {
    first: Option<(Handle, Event)>,
    others: HandleMap<Event>,
}

impl Shard {
    #[cold]
    fn add_other(&mut self, handle: Handle, event: Event) -> Option<Event> {
        match self.others.try_reserve(1) {
            Ok(()) => self.others.insert(handle, event),
            Err(_) => Some(event),
        }
    }

    #[cold]
    fn remove_other(&mut self, handle: Handle) -> Option<Event> {
        self.others.remove(&handle)
    }
}

impl EventTable {
    pub fn new() -> Self {
        Self(std::array::from_fn(|_| Padded(PolledMutex::new(Rank::Table))))
    }

    #[inline]
    fn shard(&self, handle: Handle) -> &PolledMutex<Shard> {
        &self.0[handle.0 as usize % SHARDS]
    }

    /// Adds what `make` gives. It is called last, so that the event is built in its place.
    #[inline(always)]
    pub fn insert(&self, handle: Handle, make: impl FnOnce() -> Event) -> Result<Handle> {
        let mut shard = self.shard(handle).lock();
        if shard.first.is_none() {
            shard.first = Some((handle, make()));
            return Ok(handle);
        }
        // Dropping an event takes locks, so not under ours.
        let refused = shard.add_other(handle, make());
        drop(shard);
        refused.map_or(Ok(handle), |_| Err(no_room()))
    }

    pub fn find(&self, handle: Handle) -> Option<Event> {
        let shard = self.shard(handle).lock();
        let first = shard.first.as_ref().filter(|it| it.0 == handle).map(|it| &it.1);
        first.or_else(|| shard.others.get(&handle)).cloned()
    }

    pub fn get(&self, handle: Handle, subject: &'static str) -> Result<Event> {
        self.find(handle).ok_or_else(|| Kind::Event.rejection(handle, subject))
    }

    #[inline(always)]
    pub fn remove(&self, handle: Handle, subject: &'static str) -> Result<Event> {
        let mut shard = self.shard(handle).lock();
        match shard.first.take_if(|it| it.0 == handle) {
            Some((_, event)) => Ok(event),
            None => {
                shard.remove_other(handle).ok_or_else(|| Kind::Event.rejection(handle, subject))
            }
        }
    }
}
