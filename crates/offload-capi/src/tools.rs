//! The C side of the tool interface, and the tools that the environment asks for.

use crate::arg::Callback;
use crate::convert::{self, c_handle, handle};
use crate::entry;
use offload_core::tools::{Call, Operation, Phase, Record, Tool};
use offload_core::with_runtime;
use offload_hal::{Result, env, error};
use offload_sys::*;
use offload_tools::Observer;
use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null;

/// What a library that `OFFLOAD_TOOLS` names must export.
const ENTRY_POINT: &CStr = c"olxToolStart";

/// The operation that the calling thread's API function is, with no operands yet.
pub fn call(operation: Operation) -> Call {
    let (function, location) = entry::site();
    Call { function, location, ..Call::new(operation) }
}

struct Subscriber(Box<dyn Observer>);

impl Tool for Subscriber {
    fn wants(&self, phase: Phase) -> bool {
        self.0.phases() & c_phase(phase).0 != 0
    }

    fn notify(&self, &Record { call, phase, id, start, end, error }: &Record<'_>) {
        let size = call.shape.map(convert::launch_size);
        let mut record = olx_tool_record_t::default();
        record.Operation = c_operation(call.operation);
        record.Phase = c_phase(phase);
        record.CorrelationId = id;
        record.StartTime = start;
        record.EndTime = end;
        record.Function = call.function.map_or(null(), CStr::as_ptr);
        record.CodeLocation = call.location as _;
        record.Error = error.map_or(OL_ERRC_SUCCESS, convert::error_code);
        record.Device = c_handle(call.device);
        record.Queue = c_handle(call.queue);
        record.Event = c_handle(call.event);
        record.Program = c_handle(call.program);
        record.Kernel = c_handle(call.kernel);
        record.KernelName = call.kernel_name.as_deref().map_or(null(), CStr::as_ptr);
        record.LaunchSize = size.as_ref().map_or(null(), std::ptr::from_ref);
        record.Address = call.address as _;
        record.Source = call.source as _;
        record.Size = call.size;
        record.AddressDevice = c_handle(call.address_device);
        record.SourceDevice = c_handle(call.source_device);
        // SAFETY: the location is the caller's, who is still in the call, and the rest is ours.
        unsafe { self.0.observe(&record) };
    }

    fn finish(&self) {
        self.0.finish();
    }
}

/// A program's callback.
struct Foreign {
    phases: olx_tool_phases_t,
    callback: Callback<olx_tool_cb_t>,
    data: usize,
}

impl Observer for Foreign {
    fn phases(&self) -> olx_tool_phases_t {
        self.phases
    }

    unsafe fn observe(&self, record: &olx_tool_record_t) {
        // SAFETY: the subscriber vouched for the callback.
        unsafe { (self.callback)(record, self.data as *mut c_void) };
    }
}

/// # Safety
///
/// The callback must be sound to call with `data`, on any thread.
pub unsafe fn subscribe(
    phases: olx_tool_phases_t,
    callback: Callback<olx_tool_cb_t>,
    data: *mut c_void,
) -> Result<olx_subscription_handle_t> {
    let known = [Phase::Begin, Phase::End, Phase::Executed].map(|phase| c_phase(phase).0);
    if convert::flags(phases, &known, "Phases", "olx_tool_phase_t")? == 0 {
        return Err(error!(InvalidEnumeration, "is 0; expected at least one phase").about("Phases"));
    }
    add(Foreign { phases, callback, data: data as usize })
}

fn add(observer: impl Observer + 'static) -> Result<olx_subscription_handle_t> {
    entry::watch_sites();
    with_runtime(|runtime| {
        Ok(c_handle(runtime.subscribe(Box::new(Subscriber(Box::new(observer))))))
    })
}

/// Subscribes the tools that the environment asks for to a runtime that has just started.
pub fn start() -> Result {
    // Like a switch, each of these is turned off by a value such as 0.
    let files = |name| env::path(name).filter(|_| env::flag(name));
    if let Some(path) = files("OFFLOAD_PROFILE") {
        let profiler = offload_tools::Profiler::open(&path, device_name).map_err(|cause| {
            error!(InvalidValue, "is {path:?}, which cannot be written: {cause}")
                .about("OFFLOAD_PROFILE")
        })?;
        add(profiler)?;
    }
    if env::flag("OFFLOAD_LEAK_CHECK") {
        add(offload_tools::LeakChecker::new(device_name))?;
    }
    let list = files("OFFLOAD_TOOLS").unwrap_or_default();
    let mut paths = list.as_bytes().split(|&byte| byte == b':').filter(|path| !path.is_empty());
    paths.try_for_each(|path| load(&CString::new(path).unwrap_or_default()))
}

/// The library is never unloaded, since its callback may be running.
fn load(path: &CStr) -> Result {
    // SAFETY: the user has asked for this library's code to run, and its entry point takes nothing.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL);
        let entry =
            if library.is_null() { library } else { libc::dlsym(library, ENTRY_POINT.as_ptr()) };
        if entry.is_null() {
            let cause = libc::dlerror().as_ref().map(|text| CStr::from_ptr(text).to_string_lossy());
            let error = error!(
                InvalidValue,
                "names {path:?}; expected a library that exports olxToolStart: {}",
                cause.unwrap_or_default()
            );
            return Err(error.about("OFFLOAD_TOOLS"));
        }
        std::mem::transmute::<*mut c_void, unsafe extern "C" fn()>(entry)();
    }
    Ok(())
}

fn device_name(device: ol_device_handle_t) -> String {
    with_runtime(|runtime| {
        let (_, info) = runtime.device_info(handle(device))?;
        Ok(format!("{} ({})", info.name, info.uid))
    })
    .unwrap_or_default()
}

/// Runs after the program's exit handlers and destructors, any of which may be the last shutdown.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn finish() {
        let finish = |runtime: &offload_core::Runtime| {
            runtime.finish_tools();
            Ok(())
        };
        let _ = std::panic::catch_unwind(|| with_runtime(finish));
    }
    finish
};

fn c_phase(phase: Phase) -> olx_tool_phase_t {
    match phase {
        Phase::Begin => OLX_TOOL_PHASE_BEGIN,
        Phase::End => OLX_TOOL_PHASE_END,
        Phase::Executed => OLX_TOOL_PHASE_EXECUTED,
    }
}

fn c_operation(operation: Operation) -> olx_tool_operation_t {
    match operation {
        Operation::DeviceStart => OLX_TOOL_OPERATION_DEVICE_START,
        Operation::DeviceEnd => OLX_TOOL_OPERATION_DEVICE_END,
        Operation::ProgramLoad => OLX_TOOL_OPERATION_PROGRAM_LOAD,
        Operation::ProgramUnload => OLX_TOOL_OPERATION_PROGRAM_UNLOAD,
        Operation::Allocate => OLX_TOOL_OPERATION_ALLOCATE,
        Operation::Free => OLX_TOOL_OPERATION_FREE,
        Operation::Adopt => OLX_TOOL_OPERATION_ADOPT,
        Operation::Disown => OLX_TOOL_OPERATION_DISOWN,
        Operation::Register => OLX_TOOL_OPERATION_REGISTER,
        Operation::Unregister => OLX_TOOL_OPERATION_UNREGISTER,
        Operation::Copy => OLX_TOOL_OPERATION_COPY,
        Operation::Fill => OLX_TOOL_OPERATION_FILL,
        Operation::Launch => OLX_TOOL_OPERATION_LAUNCH,
        Operation::HostFunction => OLX_TOOL_OPERATION_HOST_FUNCTION,
        Operation::Wait => OLX_TOOL_OPERATION_WAIT,
        Operation::QueueCreate => OLX_TOOL_OPERATION_QUEUE_CREATE,
        Operation::QueueDestroy => OLX_TOOL_OPERATION_QUEUE_DESTROY,
        Operation::EventCreate => OLX_TOOL_OPERATION_EVENT_CREATE,
        Operation::EventDestroy => OLX_TOOL_OPERATION_EVENT_DESTROY,
        Operation::Range => OLX_TOOL_OPERATION_RANGE,
    }
}
