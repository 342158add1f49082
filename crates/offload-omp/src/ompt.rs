//! Tells an OMPT tool about devices, regions, launches and data operations.
//!
//! libomp finds the tool and keeps its callbacks. They are fetched for each event, so a tool may
//! change them at any time. With no tool, an event costs one load and one branch.

use crate::libomp;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::transmute_copy;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// An `ompt_data_t`, which the tool may write.
type Data = *mut u64;
type Lookup = unsafe extern "C" fn(*const c_char) -> *const c_void;

const BEGIN: c_int = 1;
const END: c_int = 2;
const NO_ADDRESS: usize = usize::MAX;

/// Names each callback's number in `ompt_callbacks_t`, and its signature.
macro_rules! callbacks {
    ($($name:ident = $number:literal ($($parameter:ty),*);)*) => {$(
        fn $name() -> Option<extern "C" fn($($parameter),*)> {
            let mut callback = 0;
            let is_set = (host()?.get_callback)($number, &mut callback) != 0;
            // SAFETY: OpenMP gives this callback this signature, and null is `None`.
            is_set.then(|| unsafe { transmute_copy::<usize, Option<_>>(&callback) })?
        }
    )*};
}

callbacks! {
    on_target = 8 (Construct, c_int, c_int, Data, u64, usize);
    on_data_op = 9 (u64, u64, Operation, usize, c_int, usize, c_int, usize, usize);
    on_submit = 10 (u64, u64, c_uint);
    on_initialize = 12 (c_int, *const c_char, usize, Lookup, *const c_char);
    on_finalize = 13 (c_int);
    on_load = 14 (c_int, *const c_char, i64, usize, usize, usize, usize, u64);
    on_unload = 15 (c_int, u64);
    on_target_emi = 33 (Construct, c_int, c_int, Data, Data, Data, usize);
    on_data_op_emi = 34 (c_int, Data, Data, Data, Operation, usize, c_int, usize, c_int, usize, usize);
    on_submit_emi = 35 (c_int, Data, Data, c_uint);
}

/// libomp's entry points.
struct Host {
    get_callback: extern "C" fn(c_int, &mut usize) -> c_int,
    task_data: extern "C" fn() -> Data,
    target_task_data: extern "C" fn() -> Data,
}

static HOST: OnceLock<Host> = OnceLock::new();
/// The exports' first instruction reads it too.
pub static IS_ACTIVE: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Where the program called us.
    static CALLER: Cell<usize> = const { Cell::new(0) };
    /// The `target_data` of the construct that this thread is in.
    static REGION: Cell<Data> = const { Cell::new(null_mut()) };
}

#[inline]
fn is_active() -> bool {
    IS_ACTIVE.load(Ordering::Relaxed)
}

fn host() -> Option<&'static Host> {
    HOST.get().filter(|_| is_active())
}

/// A number for a region, an operation or a module. Zero is `ompt_id_none`.
pub fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub extern "C" fn set_caller(address: usize) {
    CALLER.set(address);
}

pub fn caller() -> usize {
    CALLER.get()
}

/// Asks libomp whether there is a tool.
pub fn connect() {
    #[repr(C)]
    struct Client(unsafe extern "C" fn(Lookup, c_int, Data) -> c_int, extern "C" fn(Data), u64);

    unsafe extern "C" fn initialize(lookup: Lookup, _host_number: c_int, _: Data) -> c_int {
        // SAFETY: these are libomp's names for functions of these types, and null is `None`.
        let find = || unsafe {
            Some(Host {
                get_callback: transmute_copy::<_, Option<_>>(&lookup(
                    c"ompt_get_callback".as_ptr(),
                ))?,
                task_data: transmute_copy::<_, Option<_>>(&lookup(c"ompt_get_task_data".as_ptr()))?,
                target_task_data: transmute_copy::<_, Option<_>>(&lookup(
                    c"ompt_get_target_task_data".as_ptr(),
                ))?,
            })
        };
        let Some(host) = find() else { return 0 };
        HOST.get_or_init(|| host);
        IS_ACTIVE.store(true, Ordering::Release);
        1
    }

    extern "C" fn finalize(_: Data) {
        IS_ACTIVE.store(false, Ordering::Release);
    }

    static CLIENT: Client = Client(initialize, finalize, 0);
    // SAFETY: it is an `ompt_start_tool_result_t` that lives for ever, and libomp only reads it.
    unsafe { libomp::ompt_libomp_connect((&raw const CLIENT).cast()) };
}

pub fn device_initialized(number: c_int, architecture: &CStr, handle: usize) {
    /// Devices have no tracing interface, so there is nothing to find.
    extern "C" fn lookup(_name: *const c_char) -> *const c_void {
        null()
    }
    if let Some(callback) = on_initialize() {
        callback(number, architecture.as_ptr(), handle, lookup, null());
    }
}

pub fn device_finalized(number: c_int) {
    if let Some(callback) = on_finalize() {
        callback(number);
    }
}

pub fn loaded(number: c_int, image: usize, size: usize, module: u64) {
    if let Some(callback) = on_load() {
        callback(number, null(), -1, NO_ADDRESS, size, image, NO_ADDRESS, module);
    }
}

pub fn unloaded(number: c_int, module: u64) {
    if let Some(callback) = on_unload() {
        callback(number, module);
    }
}

/// `ompt_target_t`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Construct(c_int);

impl Construct {
    pub const TARGET: Self = Self(1);
    pub const ENTER_DATA: Self = Self(2);
    pub const EXIT_DATA: Self = Self(3);
    pub const UPDATE: Self = Self(4);

    pub fn nowait(self, is_nowait: bool) -> Self {
        Self(self.0 + if is_nowait { 8 } else { 0 })
    }
}

/// Runs a construct between its two events.
#[inline]
pub fn region<R>(construct: Construct, device: c_int, body: impl FnOnce() -> R) -> R {
    let Some(host) = is_active().then(host).flatten() else { return body() };
    let (extended, caller) = (on_target_emi(), caller());
    let (task, target_task) = ((host.task_data)(), (host.target_task_data)());
    let id = if extended.is_some() { 0 } else { new_id() };
    let data = Cell::new(id);
    let announce = |endpoint| match (extended, on_target()) {
        (Some(it), _) => it(construct, endpoint, device, task, target_task, data.as_ptr(), caller),
        (None, Some(it)) => it(construct, endpoint, device, task, id, caller),
        (None, None) => {}
    };
    let outer = REGION.replace(data.as_ptr());
    announce(BEGIN);
    let result = body();
    announce(END);
    REGION.set(outer);
    result
}

/// Lends the current `target_data` and its value. A routine has a blank one, since tools follow
/// the pointer without looking.
fn in_region<R>(body: impl FnOnce(Data, u64) -> R) -> R {
    let mut blank = 0;
    let data = Some(REGION.get()).filter(|data| !data.is_null()).unwrap_or(&raw mut blank);
    // SAFETY: it is `blank`, or the cell of a `region` further up this stack.
    body(data, unsafe { *data })
}

/// Runs a kernel between its events.
#[inline]
pub fn submit<R>(teams: u32, body: impl FnOnce() -> R) -> R {
    if !is_active() {
        return body();
    }
    in_region(|data, region| {
        let mut id = new_id();
        let Some(callback) = on_submit_emi() else {
            if let Some(callback) = on_submit() {
                callback(region, id, teams);
            }
            return body();
        };
        callback(BEGIN, data, &raw mut id, teams);
        let result = body();
        callback(END, data, &raw mut id, teams);
        result
    })
}

/// `ompt_target_data_op_t`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Operation {
    Allocate = 1,
    ToDevice = 2,
    FromDevice = 3,
    Delete = 4,
    Associate = 5,
    Disassociate = 6,
}

/// An address and the number of its device.
pub type Operand = (usize, c_int);

/// Runs a data operation between its events. `body` may fill in the destination's address.
#[inline]
pub fn data_operation<R>(
    operation: Operation,
    operands: impl FnOnce() -> [Operand; 2],
    bytes: usize,
    body: impl FnOnce(&mut usize) -> R,
) -> R {
    let Some(host) = is_active().then(host).flatten() else { return body(&mut 0) };
    let [(from, from_device), (mut to, to_device)] = operands();
    let (caller, task, mut id) = (caller(), (host.target_task_data)(), new_id());
    in_region(|data, region| {
        let Some(callback) = on_data_op_emi() else {
            let result = body(&mut to);
            if let Some(callback) = on_data_op() {
                callback(region, id, operation, from, from_device, to, to_device, bytes, caller);
            }
            return result;
        };
        let id = &raw mut id;
        let announce = |at, to| {
            callback(at, task, data, id, operation, from, from_device, to, to_device, bytes, caller)
        };
        announce(BEGIN, to);
        let result = body(&mut to);
        announce(END, to);
        result
    })
}
