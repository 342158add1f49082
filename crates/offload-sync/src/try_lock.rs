//! A lock that wakes nobody, and that therefore costs one atomic instruction instead of two.

use crate::Spin;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The pause between two tries of a lock that has been taken for a while.
const NAP: Duration = Duration::from_micros(50);

/// A value that one thread at a time can borrow. It has no rank, since trying it cannot deadlock.
#[derive(Default)]
pub struct TryLock<T> {
    locked: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: `locked` gives the value to one thread at a time.
unsafe impl<T: Send> Sync for TryLock<T> {}

/// Access to the value in a [`TryLock`].
pub struct TryGuard<'a, T>(&'a TryLock<T>, PhantomData<&'a mut T>);

impl<T> TryLock<T> {
    /// Takes the lock, unless it is taken.
    #[inline]
    pub fn try_lock(&self) -> Option<TryGuard<'_, T>> {
        let was_locked = self.locked.swap(true, Ordering::Acquire);
        (!was_locked).then(|| TryGuard(self, PhantomData))
    }

    #[cold]
    pub(crate) fn lock_by_polling(&self) -> TryGuard<'_, T> {
        let mut spin = Spin::eager();
        loop {
            if !self.locked.load(Ordering::Relaxed)
                && let Some(guard) = self.try_lock()
            {
                return guard;
            } else if !spin.pause() {
                std::thread::sleep(NAP);
            }
        }
    }
}

impl<T> Deref for TryGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for TryGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for TryGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.locked.store(false, Ordering::Release);
    }
}
