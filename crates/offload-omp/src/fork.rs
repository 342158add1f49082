//! What the child of a `fork` keeps.
//!
//! liboffload's handles die in a child, and other threads may hold our locks, so the child gets a
//! new runtime. A CPU device's memory and images are the process's own and stay where they are. So
//! the child takes over its mappings and globals. A GPU keeps its number, and cannot be used.

use crate::device::Device;
use crate::map::SavedBlock;
use crate::module::Module;
use crate::runtime::{self, Runtime};
use std::cell::Cell;
use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The parent's devices by number, with `None` for a GPU.
///
/// Its references keep other threads from freeing what it lists before the fork. The child never
/// drops them, since that would hand the parent's objects to its own liboffload.
pub type Inheritance = Arc<[Option<SavedDevice>]>;

pub struct SavedDevice {
    pub uid: CString,
    modules: Vec<Module>,
    blocks: Vec<SavedBlock>,
}

impl Device {
    pub fn save(&self) -> Option<SavedDevice> {
        self.is_cpu().then(|| SavedDevice {
            uid: self.uid.clone(),
            modules: self.modules.save(),
            blocks: self.table.save(),
        })
    }

    /// Fills this new device of the child's, which no other thread can see yet.
    pub fn restore(&'static self, saved: &SavedDevice, runtime: &Runtime) {
        let variables = self.modules.restore(&saved.modules, &runtime.libraries());
        self.restore_blocks(&saved.blocks, &variables);
    }
}

thread_local!(static FOR_CHILD: Cell<*mut Runtime> = const { Cell::new(null_mut()) });

static IS_CHILD: AtomicBool = AtomicBool::new(false);

pub fn is_child() -> bool {
    IS_CHILD.load(Relaxed)
}

pub fn watch() {
    // SAFETY: the handlers live as long as the process.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child)) };
}

extern "C" fn before_fork() {
    FOR_CHILD.set(runtime::current().map_or(null_mut(), |it| Box::into_raw(it.for_child())));
}

extern "C" fn in_parent() {
    let unused = FOR_CHILD.replace(null_mut());
    if !unused.is_null() {
        // SAFETY: `before_fork` has just made the box.
        drop(unsafe { Box::from_raw(unused) });
    }
}

extern "C" fn in_child() {
    IS_CHILD.store(true, Relaxed);
    // SAFETY: it is null, or a box that `before_fork` has leaked.
    if let Some(runtime) = unsafe { FOR_CHILD.replace(null_mut()).as_ref() } {
        runtime.make_current();
    }
}
