//! User objects.

use super::*;
use crate::graph::store;
use crate::graph::user_object::{self, OWN};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaUserObjectCreate(
    object_out: Option<&mut cudaUserObject_t>,
    ptr: *mut c_void,
    destroy: cudaHostFn_t,
    initialRefcount: c_uint,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        require!(
            flags == cudaUserObjectFlags::cudaUserObjectNoDestructorSync as c_uint,
            cudaErrorInvalidValue,
            "flags is {flags}; expected cudaUserObjectNoDestructorSync"
        );
        // SAFETY: the caller vouches for the destructor and its data.
        answer(object_out, "object_out", || unsafe {
            user_object::create(ptr, destroy, initialRefcount)
        })
    })
}

/// Defaults: count = 1
#[unsafe(no_mangle)]
pub extern "C" fn cudaUserObjectRetain(object: cudaUserObject_t, count: c_uint) -> cudaError_t {
    call(|| OWN.lock().retain(user_object::get(object)?, count))
}

/// Defaults: count = 1
#[unsafe(no_mangle)]
pub extern "C" fn cudaUserObjectRelease(object: cudaUserObject_t, count: c_uint) -> cudaError_t {
    call(|| OWN.lock().release(object, count))
}

/// Defaults: count = 1, flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphRetainUserObject(
    graph: cudaGraph_t,
    object: cudaUserObject_t,
    count: c_uint,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        check_flags(flags, cudaUserObjectRetainFlags::cudaGraphUserObjectMove as c_uint)?;
        let (kept, mut store) = (user_object::get(object)?, store());
        let graph = store.graph(graph)?;
        if flags != 0 {
            OWN.lock().release(object, count)?;
        }
        graph.objects.retain(kept, count)
    })
}

/// Defaults: count = 1
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphReleaseUserObject(
    graph: cudaGraph_t,
    object: cudaUserObject_t,
    count: c_uint,
) -> cudaError_t {
    call(|| store().graph(graph)?.objects.release(object, count))
}
