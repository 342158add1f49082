//! What the code that `ol-nvcc` adds to an object file calls. No header declares these.

use crate::status::print;
use crate::{runtime, unit};
use offload_kernel_abi::unit::{Unit, VERSION};
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A constructor has no result, and a program without its kernels must not seem to run.
fn abort(reason: std::fmt::Arguments) -> ! {
    print(reason);
    std::process::abort()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __offloadRegisterUnit(unit: &Unit) {
    if unit.version != VERSION {
        abort(format_args!("this program was built by a later ol-nvcc; upgrade liboffload"));
    }
    if runtime::check_process().is_ok() {
        // SAFETY: the unit's destructor unregisters it.
        let _ = catch_unwind(AssertUnwindSafe(|| unsafe { unit::register(unit) }));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __offloadUnregisterUnit(unit: &Unit) {
    if runtime::check_process().is_ok() {
        // SAFETY: it is the unit that was registered.
        let _ = catch_unwind(AssertUnwindSafe(|| unsafe { unit::unregister(unit) }));
    }
}

#[unsafe(no_mangle)]
extern "C" fn __offloadManagedAddress(host: *const c_void) -> *mut c_void {
    match catch_unwind(|| unit::managed_address(host as usize)) {
        Ok(Ok(address)) => address as _,
        Ok(Err(failure)) => {
            abort(format_args!("cannot use a managed variable: {}", failure.reason))
        }
        Err(_) => abort(format_args!("cannot use a managed variable: internal error")),
    }
}
