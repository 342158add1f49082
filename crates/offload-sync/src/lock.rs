//! Locks with a [`Rank`] and no poisoning: a caught panic fails one call, not every later one.

#[cfg(not(loom))]
use crate::polled::{PolledGuard, PolledLock};
use crate::rank::{Held, Rank};
#[cfg(loom)]
use loom::sync as imp;
#[cfg(loom)]
use loom::sync::{Mutex as PolledLock, MutexGuard as PolledGuard};
use std::ops::{Deref, DerefMut};
#[cfg(not(loom))]
use std::sync as imp;
use std::sync::PoisonError;
use std::time::Duration;

/// Access to a locked value.
pub struct Guard<G> {
    inner: G,
    held: Held,
}

/// Access to the value in a [`Mutex`].
pub type MutexGuard<'a, T> = Guard<imp::MutexGuard<'a, T>>;

/// Access to the value in a [`PolledMutex`].
pub type PolledMutexGuard<'a, T> = Guard<PolledGuard<'a, T>>;

impl<G: Deref> Deref for Guard<G> {
    type Target = G::Target;

    #[inline]
    fn deref(&self) -> &G::Target {
        &self.inner
    }
}

impl<G: DerefMut> DerefMut for Guard<G> {
    #[inline]
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.inner
    }
}

/// A lock with one holder at a time.
pub struct Mutex<T> {
    rank: Rank,
    inner: imp::Mutex<T>,
}

impl<T> Mutex<T> {
    /// Guards `value`.
    pub fn new(rank: Rank, value: T) -> Self {
        Self { rank, inner: imp::Mutex::new(value) }
    }

    /// Waits for the lock.
    #[inline]
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let held = Held::acquire(self.rank);
        Guard { inner: self.inner.lock().unwrap_or_else(PoisonError::into_inner), held }
    }
}

/// A [`Mutex`] whose waiters poll, so that releasing it is a plain store. For one that is taken on a
/// hot path and seldom wanted by two threads.
pub struct PolledMutex<T> {
    rank: Rank,
    inner: PolledLock<T>,
}

impl<T: Default> PolledMutex<T> {
    /// Guards a default value.
    pub fn new(rank: Rank) -> Self {
        Self { rank, inner: PolledLock::default() }
    }

    /// Waits for the lock.
    #[inline]
    #[track_caller]
    pub fn lock(&self) -> PolledMutexGuard<'_, T> {
        let held = Held::acquire(self.rank);
        Guard { inner: self.inner.lock().unwrap_or_else(PoisonError::into_inner), held }
    }

    /// The value, for an owner that needs no lock.
    pub fn get_mut(&mut self) -> &mut T {
        self.inner.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A lock with many readers or one writer.
pub struct RwLock<T> {
    rank: Rank,
    inner: imp::RwLock<T>,
}

impl<T> RwLock<T> {
    /// Guards `value`.
    pub fn new(rank: Rank, value: T) -> Self {
        Self { rank, inner: imp::RwLock::new(value) }
    }

    /// Waits for shared access.
    #[inline]
    #[track_caller]
    pub fn read(&self) -> Guard<imp::RwLockReadGuard<'_, T>> {
        let held = Held::acquire(self.rank);
        Guard { inner: self.inner.read().unwrap_or_else(PoisonError::into_inner), held }
    }

    /// Waits for exclusive access.
    #[inline]
    #[track_caller]
    pub fn write(&self) -> Guard<imp::RwLockWriteGuard<'_, T>> {
        let held = Held::acquire(self.rank);
        Guard { inner: self.inner.write().unwrap_or_else(PoisonError::into_inner), held }
    }
}

/// A place to sleep until the value in a [`Mutex`] changes. Waits may end early.
#[derive(Default)]
pub struct Condvar(imp::Condvar);

impl Condvar {
    /// Releases the lock, sleeps, and takes it again.
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        let Guard { inner, held } = guard;
        Guard { inner: self.0.wait(inner).unwrap_or_else(PoisonError::into_inner), held }
    }

    /// As [`Self::wait`], for at most `limit`. Also says whether the time ran out.
    pub fn wait_for<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        limit: Duration,
    ) -> (MutexGuard<'a, T>, bool) {
        let Guard { inner, held } = guard;
        let (inner, result) =
            self.0.wait_timeout(inner, limit).unwrap_or_else(PoisonError::into_inner);
        (Guard { inner, held }, result.timed_out())
    }

    /// Wakes one sleeper. Costs a system call even if there is none.
    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    /// Wakes every sleeper. Costs a system call even if there is none.
    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}
