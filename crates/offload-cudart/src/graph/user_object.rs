//! User objects: a destructor that runs when neither the program, a graph nor a pending launch has the object.

use crate::api::types::{cudaHostFn_t, cudaUserObject_t};
use crate::device::Device;
use crate::status::{Result, given};
use crate::stream::new_handle;
use crate::{Table, runtime};
use offload_client::{Event, Queue};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::{Arc, LazyLock, Weak};

static OBJECTS: LazyLock<Table<usize, Weak<UserObject>>> = LazyLock::new(Table::default);
/// The program's own.
pub static OWN: Mutex<References> = Mutex::new(References(BTreeMap::new()));

pub struct UserObject {
    handle: usize,
    device: &'static Device,
    destructor: unsafe extern "C" fn(*mut c_void),
    data: usize,
}

/// The objects that one owner has, with its count of each.
#[derive(Clone, Default)]
pub struct References(BTreeMap<usize, (Arc<UserObject>, u64)>);

/// # Safety
///
/// The destructor must be sound with its data, on any thread.
pub unsafe fn create(
    data: *mut c_void,
    destructor: cudaHostFn_t,
    count: c_uint,
) -> Result<cudaUserObject_t> {
    let (destructor, count) = (given(destructor, "destroy")?, checked(count)?);
    let (handle, device) = (new_handle(), runtime::current()?);
    let object = Arc::new(UserObject { handle, device, destructor, data: data as usize });
    OBJECTS.insert(handle, Arc::downgrade(&object));
    OWN.lock().0.insert(handle, (object, count));
    Ok(handle as _)
}

pub fn get(handle: cudaUserObject_t) -> Result<Arc<UserObject>> {
    let found = OBJECTS.get(&(handle as usize)).and_then(|object| object.upgrade());
    found.ok_or_else(|| super::unknown("user object", handle as _))
}

fn checked(count: c_uint) -> Result<u64> {
    require!(
        count as c_int > 0,
        cudaErrorInvalidValue,
        "the count is {count}; expected 1 to {}",
        c_int::MAX
    );
    Ok(count.into())
}

impl References {
    pub fn retain(&mut self, object: Arc<UserObject>, count: c_uint) -> Result {
        checked(count).map(|count| self.0.entry(object.handle).or_insert((object, 0)).1 += count)
    }

    pub fn release(&mut self, handle: cudaUserObject_t, count: c_uint) -> Result {
        let (key, count) = (handle as usize, checked(count)?);
        match self.0.get_mut(&key) {
            Some((_, held)) if *held > count => *held -= count,
            Some((_, held)) if *held == count => _ = self.0.remove(&key),
            _ => {
                return Err(failure!(
                    cudaErrorInvalidValue,
                    "count is {count}; expected at most the references that are held to {handle:?}"
                ));
            }
        }
        Ok(())
    }

    pub fn objects(&self) -> impl Iterator<Item = Arc<UserObject>> {
        self.0.values().map(|(object, _)| Arc::clone(object))
    }
}

/// Runs a function on a thread of the library, after an event if there is one. A wait for the device covers it.
fn run_later(device: &Device, event: Option<Event>, function: impl FnOnce() + Send + 'static) {
    if let Ok(queue) = Queue::new(device.handle) {
        let _ = event.map_or(Ok(()), |event| queue.after(event));
        let _ = queue.call(function).and(queue.destroy());
    }
}

/// Keeps objects until a launch has ended.
pub fn release_after(objects: Vec<Arc<UserObject>>, end: Event) {
    if let Some(first) = objects.first().filter(|_| end.is_complete() == Ok(false)) {
        run_later(first.device, Some(end), move || drop(objects));
    }
}

impl Drop for UserObject {
    /// The last owner may be holding a lock, so the program's code runs elsewhere.
    fn drop(&mut self) {
        OBJECTS.remove(&self.handle);
        let Self { destructor, data, .. } = *self;
        // SAFETY: whoever made the object vouched for the destructor and its data.
        run_later(self.device, None, move || unsafe { destructor(data as _) });
    }
}
