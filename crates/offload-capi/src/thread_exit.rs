//! Runs the library's thread-local destructors, in place of glibc's `__cxa_thread_atexit_impl`.
//!
//! glibc's takes the loader's lock, so a worker's first use of a thread-local would deadlock with a
//! plugin that waits for it from a constructor. It also aborts when memory is short. The link step
//! redirects the standard library's calls here, with `--wrap`.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU32, Ordering};

type Destructor = unsafe extern "C" fn(*mut c_void);

/// A thread's destructors form a list, newest first.
struct Node {
    destructor: Destructor,
    object: *mut c_void,
    next: *mut Node,
}

/// The key of that list, made without a lock so that a fork cannot interrupt it.
fn key() -> Option<libc::pthread_key_t> {
    static KEY: AtomicU32 = AtomicU32::new(u32::MAX);
    if KEY.load(Ordering::Acquire) == u32::MAX {
        let mut key = 0;
        // SAFETY: `key` is writable, and `run_all` lives as long as the process.
        if unsafe { libc::pthread_key_create(&mut key, Some(run_all)) } != 0 {
            return None;
        }
        if KEY.compare_exchange(u32::MAX, key, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread's key won, so nobody has used this one.
            unsafe { libc::pthread_key_delete(key) };
        }
    }
    Some(KEY.load(Ordering::Acquire))
}

unsafe extern "C" fn run_all(list: *mut c_void) {
    let mut next = list.cast::<Node>();
    while !next.is_null() {
        // SAFETY: each node is a box in this list alone, whose destructor suits its object.
        unsafe {
            let node = Box::from_raw(next);
            (node.destructor)(node.object);
            next = node.next;
        }
    }
}

/// If the destructor cannot be noted, the object merely leaks when its thread ends.
#[unsafe(export_name = "__wrap___cxa_thread_atexit_impl")]
unsafe extern "C" fn register(
    destructor: Destructor,
    object: *mut c_void,
    _library: *mut c_void,
) -> c_int {
    let Some(key) = key() else { return -1 };
    // SAFETY: the key is live, and its value is null or this thread's list.
    unsafe {
        let next = libc::pthread_getspecific(key).cast();
        let node = Box::into_raw(Box::new(Node { destructor, object, next }));
        libc::pthread_setspecific(key, node.cast())
    }
}
