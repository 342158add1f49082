//! The `interop` construct. No task surrounds these calls, so they honour dependences themselves.

use super::data::{dependences, on_device};
use crate::abi::{self, Dependence, FAILURE, Ident};
use crate::interop::Interop;
use crate::libomp;
use crate::report::Location;
use crate::routine::attempt;
use crate::runtime::runtime;
use std::ptr::null;

/// `omp_interop_none`.
const NONE: usize = 0;
const TARGETSYNC: i32 = 1;
const NOWAIT: u32 = 2;

/// One item of `prefer_type`. Every queue is in order, so its attributes decide nothing.
#[repr(C)]
pub struct Preference {
    runtime: i32,
    attributes: u32,
    reserved: i64,
}

#[repr(C)]
pub struct Context {
    version: u32,
    flags: u32,
    thread: i32,
}

#[repr(C)]
pub struct Dependences {
    count: i32,
    unaliased_count: i32,
    list: *const Dependence,
    unaliased: *const Dependence,
}

unsafe fn listed(pack: Option<&Dependences>) -> Vec<Dependence> {
    let lists = pack.map(|it| [(it.count, it.list), (it.unaliased_count, it.unaliased)]);
    // SAFETY: each list has its count.
    lists.map(|lists| unsafe { dependences(lists) }).unwrap_or_default()
}

pub unsafe extern "C" fn get(
    place: *const Ident,
    kind: i32,
    clause: i64,
    count: i32,
    preferences: *const Preference,
    context: Option<&Context>,
    pack: Option<&Dependences>,
) -> usize {
    // SAFETY: the records outlive the call.
    let (place, preferences, waits) =
        unsafe { (Location::new(place), abi::array(preferences, count), listed(pack)) };
    if is_nowait(context) && !waits.is_empty() {
        // The object needs nothing from those tasks, but later ones are ordered through this one.
        libomp::defer(waits, || ());
    } else {
        libomp::wait_for(waits);
    }
    let preferred: Vec<_> = preferences.iter().map(|it| it.runtime as isize).collect();
    let made = on_device("an interop construct", place, clause, |device| {
        Ok(attempt("interop", NONE, || {
            Ok(runtime().interops.insert(Interop::new(device, kind == TARGETSYNC, &preferred)?))
        }))
    });
    made.unwrap_or(NONE)
}

fn is_nowait(context: Option<&Context>) -> bool {
    context.is_some_and(|context| context.flags & NOWAIT != 0)
}

fn finish(interop: Option<&Interop>, handle: usize) -> i32 {
    interop.map_or(FAILURE, |it| attempt("interop", FAILURE, || it.finish(handle).map(|()| 0)))
}

pub unsafe extern "C" fn wait(
    _place: *const Ident,
    handle: usize,
    context: Option<&Context>,
    pack: Option<&Dependences>,
) -> i32 {
    // SAFETY: the lists outlive the call.
    let (waits, interop) = (unsafe { listed(pack) }, runtime().interops.get(handle));
    if !is_nowait(context) {
        libomp::wait_for(waits);
        return finish(interop.as_deref(), handle);
    }
    let status = if interop.is_some() { 0 } else { FAILURE };
    libomp::defer(waits, move || _ = finish(interop.as_deref(), handle));
    status
}

/// It blocks even with `nowait`: the tasks that it depends on may still read the program's variable,
/// which is reset when this returns.
pub unsafe extern "C" fn release(
    _place: *const Ident,
    handle: usize,
    _context: Option<&Context>,
    pack: Option<&Dependences>,
) -> i32 {
    // SAFETY: the lists outlive the call.
    libomp::wait_for(unsafe { listed(pack) });
    // Callbacks may still read its properties.
    let status = finish(runtime().interops.get(handle).as_deref(), handle);
    runtime().interops.remove(handle);
    status
}

pub extern "C" fn add_callback(
    handle: usize,
    function: Option<extern "C" fn(usize, usize)>,
    data: usize,
) -> i32 {
    let found = runtime().interops.get(handle).zip(function);
    found.map_or(super::properties::OTHER, |(interop, function)| {
        interop.add_callback((function, data));
        0
    })
}

fn records(
    thread: i32,
    count: i32,
    list: *const Dependence,
    nowait: i32,
) -> (Context, Dependences) {
    let context = Context { version: 0, flags: if nowait != 0 { NOWAIT } else { 0 }, thread };
    (context, Dependences { count, unaliased_count: 0, list, unaliased: null() })
}

/// For `init(target, targetsync: x)` clang passes only `target`, so every object gets a queue.
pub unsafe extern "C" fn older_init(
    place: *const Ident,
    thread: i32,
    variable: *mut usize,
    _kind: i32,
    device: i32,
    count: i32,
    list: *const Dependence,
    nowait: i32,
) {
    let (context, pack) = records(thread, count, list, nowait);
    // SAFETY: the arguments outlive the call.
    unsafe {
        *variable = get(place, TARGETSYNC, device.into(), 0, null(), Some(&context), Some(&pack))
    };
}

pub unsafe extern "C" fn older_use(
    place: *const Ident,
    thread: i32,
    variable: *const usize,
    _device: i32,
    count: i32,
    list: *const Dependence,
    nowait: i32,
) {
    let (context, pack) = records(thread, count, list, nowait);
    // SAFETY: the arguments outlive the call.
    unsafe { wait(place, *variable, Some(&context), Some(&pack)) };
}

pub unsafe extern "C" fn older_destroy(
    place: *const Ident,
    thread: i32,
    variable: *mut usize,
    _device: i32,
    count: i32,
    list: *const Dependence,
    nowait: i32,
) {
    let (context, pack) = records(thread, count, list, nowait);
    // SAFETY: the arguments outlive the call.
    unsafe {
        release(place, *variable, Some(&context), Some(&pack));
        *variable = NONE;
    }
}
