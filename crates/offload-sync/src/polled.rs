//! A lock that wakes nobody, and that therefore costs one atomic instruction instead of two.

use crate::Spin;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::LockResult;
use std::sync::atomic::{AtomicBool, Ordering};

/// It has the interface of the standard mutex, which takes its place in a model.
#[derive(Default)]
pub struct PolledLock<T> {
    locked: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: `locked` gives the value to one thread at a time.
unsafe impl<T: Send> Sync for PolledLock<T> {}

/// Access to the value in a [`PolledMutex`](crate::PolledMutex).
pub struct PolledGuard<'a, T>(&'a PolledLock<T>, PhantomData<&'a mut T>);

impl<T> PolledLock<T> {
    #[inline]
    pub fn lock(&self) -> LockResult<PolledGuard<'_, T>> {
        let try_lock = || !self.locked.swap(true, Ordering::Acquire);
        if !try_lock() {
            Spin::until(|| !self.locked.load(Ordering::Relaxed) && try_lock());
        }
        Ok(PolledGuard(self, PhantomData))
    }

    pub fn get_mut(&mut self) -> LockResult<&mut T> {
        Ok(self.value.get_mut())
    }
}

impl<T> Deref for PolledGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for PolledGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for PolledGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.locked.store(false, Ordering::Release);
    }
}
