//! Handles are numbers to look up, so one that is stale or of another kind is an error and no crash.

use crate::{Failure, Result, Status};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What C has as a pointer to an incomplete type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(usize);

impl Handle {
    /// It never stands for an object.
    pub const NULL: Self = Self(0);
}

/// The live objects of one kind.
pub struct Handles<T> {
    objects: Mutex<BTreeMap<Handle, Arc<Mutex<T>>>>,
    maker: &'static str,
    unknown: Status,
}

impl<T> Handles<T> {
    /// `maker` is the export that makes them, and `unknown` the status for any other handle.
    pub const fn new(maker: &'static str, unknown: Status) -> Self {
        Self { objects: Mutex::new(BTreeMap::new()), maker, unknown }
    }

    /// Makes an object, and stores its handle.
    pub fn create(&self, place: Option<&mut Handle>, make: impl FnOnce() -> Result<T>) -> Result {
        // All kinds count together, and from a number that no small integer is mistaken for.
        static NEXT: AtomicUsize = AtomicUsize::new(1 << 32);
        let null =
            || Failure::new(self.unknown, "the handle's address is null; expected a pointer");
        let place = place.ok_or_else(null)?;
        let object = Arc::new(Mutex::new(make()?));
        *place = Handle(NEXT.fetch_add(1, Relaxed));
        self.objects.lock().insert(*place, object);
        Ok(())
    }

    /// Lends an object to one thread at a time.
    pub fn with<R>(&self, handle: Handle, action: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let object = self.objects.lock().get(&handle).cloned();
        action(&mut object.ok_or_else(|| self.not_live(handle))?.lock())
    }

    /// A copy of an object.
    pub fn get(&self, handle: Handle) -> Result<T>
    where
        T: Copy,
    {
        self.with(handle, |it| Ok(*it))
    }

    /// Ends a handle.
    pub fn destroy(&self, handle: Handle) -> Result {
        let object = self.objects.lock().remove(&handle);
        object.map(drop).ok_or_else(|| self.not_live(handle))
    }

    fn not_live(&self, Handle(number): Handle) -> Failure {
        let reason = format!("a handle is {number:#x}; expected a live one from {}", self.maker);
        Failure::new(self.unknown, reason)
    }
}
