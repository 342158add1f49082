//! Hearing of a fault. The runtime reports it on a thread of its own, where we only take a note.
//!
//! A queue's error harms one GPU, until the runtime is shut down. A page fault or a reset *loses* all
//! GPUs for the rest of the process. The kernel driver never runs our work on that GPU again, and ROCr
//! reports only the first such event, so a wait for another GPU could no longer tell that it is in vain.

use crate::runtime::ffi::*;
use crate::runtime::{Failure, Outcome, Runtime};
use offload_hal::{Error, FailureKind, error};
use offload_sync::{Mutex, Rank};
use std::ffi::c_void;
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock, OnceLock, Weak};

/// The GPUs in use. The runtime has no way to remove a handler, so that must not point to them.
static WATCHED: LazyLock<Mutex<Vec<Weak<Fault>>>> =
    LazyLock::new(|| Mutex::new(Rank::Leaf, Vec::new()));

/// The event that lost the GPUs. It is set under the lock of [`WATCHED`].
static LOSS: OnceLock<Cause> = OnceLock::new();

/// If so, no ring may be destroyed and the runtime may not be shut down, which destroys its own: older
/// versions never return from destroying one that had a page fault, and we cannot tell which had.
pub(crate) fn has_lost_gpus() -> bool {
    LOSS.get().is_some()
}

/// The first thing that went wrong on one GPU, if anything has.
pub(crate) struct Fault {
    agent: hsa_agent_t,
    first: OnceLock<Cause>,
}

#[derive(Clone)]
pub(crate) enum Cause {
    Queue(hsa_status_t),
    Page {
        address: u64,
        reasons: u32,
    },
    Reset,
    Copy,
    /// The runtime did not take a copy that we had already accepted.
    Refusal(Error),
}

impl Fault {
    /// Starts listening for the faults of a GPU. Without a listener, ROCr aborts the process.
    pub(crate) fn watch(hsa: &Runtime, agent: hsa_agent_t) -> Outcome<Arc<Self>> {
        if !hsa.reports_faults.load(Ordering::Acquire) {
            let no_data = std::ptr::null_mut();
            // SAFETY: the handler stays, because this library is never unloaded.
            match unsafe { hsa.hsa_amd_register_system_event_handler(Some(on_event), no_data) } {
                // An old runtime takes one handler, and so says that it has one already.
                Ok(()) | Err(Failure { status: HSA_STATUS_ERROR, .. }) => {}
                Err(failure) => return Err(failure),
            }
            hsa.reports_faults.store(true, Ordering::Release);
        }
        let mut watched = WATCHED.lock();
        let fault = Arc::new(Self { agent, first: LOSS.clone() });
        watched.retain(|fault| fault.strong_count() > 0);
        watched.push(Arc::downgrade(&fault));
        Ok(fault)
    }

    pub(crate) fn note(&self, cause: Cause) {
        self.first.get_or_init(|| cause);
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&Cause> {
        self.first.get()
    }
}

impl Cause {
    /// A failed assertion is a trap to the runtime, so the kernel's own report of one says more.
    #[cold]
    pub(crate) fn error(&self, hsa: &Runtime, assertion: Option<&str>) -> Error {
        const LOST: &str = "no AMD GPU can be used again in this process";
        let text = match *self {
            Self::Queue(status) => assertion
                .map_or_else(|| hsa.explain(Failure { call: &"a kernel", status }), String::from),
            Self::Page { address, reasons } => {
                let is_read_only = reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY != 0;
                let what = if is_read_only { "read-only" } else { "out of its reach" };
                format!(
                    "a page fault at {address:#x}, which is {what} (reasons {reasons:#x}); {LOST}"
                )
            }
            Self::Reset => format!("a GPU was reset after a hang or a memory error; {LOST}"),
            Self::Copy => "a copy failed".into(),
            Self::Refusal(ref refusal) => format!("a copy could not be started: {refusal}"),
        };
        let kind = match self {
            Self::Page { .. } => FailureKind::Address,
            Self::Queue(_) if assertion.is_some() => FailureKind::Assertion,
            _ => FailureKind::Other,
        };
        error!(BackendFailure, "the device has faulted and accepts no more work: {text}")
            .of_kind(kind)
    }
}

/// # Safety
///
/// `fault` must point to a [`Fault`].
pub(crate) unsafe extern "C" fn on_queue_error(
    status: hsa_status_t,
    _: *mut hsa_queue_t,
    fault: *mut c_void,
) {
    // SAFETY: by the caller's guarantee.
    unsafe { &*fault.cast::<Fault>() }.note(Cause::Queue(status));
}

/// Claims the faults of the GPUs that we use. Those of others stay for their own users to handle.
unsafe extern "C" fn on_event(event: *const hsa_amd_event_t, _: *mut c_void) -> hsa_status_t {
    // SAFETY: the runtime passes a valid record, whose type says which part of the union is set.
    let (agent, cause) = unsafe {
        let details = &raw const (*event).__bindgen_anon_1;
        match (*event).event_type {
            HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
                let fault = (*details).memory_fault;
                let (address, reasons) = (fault.virtual_address, fault.fault_reason_mask);
                (fault.agent, Cause::Page { address, reasons })
            }
            HSA_AMD_GPU_HW_EXCEPTION_EVENT => ((*details).hw_exception.agent, Cause::Reset),
            _ => return HSA_STATUS_ERROR,
        }
    };
    let (watched, mut status) = (WATCHED.lock(), HSA_STATUS_ERROR);
    let cause = LOSS.get_or_init(|| cause);
    for fault in watched.iter().filter_map(Weak::upgrade) {
        fault.note(cause.clone());
        if fault.agent == agent {
            status = HSA_STATUS_SUCCESS;
        }
    }
    status
}
