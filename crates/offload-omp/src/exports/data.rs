//! `target data`, `enter data`, `exit data` and `update`, and what mappers call back.

use crate::abi::{self, Clauses, Dependence, Ident, MapType, Mapper};
use crate::device::Device;
use crate::map::{Expansion, Items};
use crate::ompt::{self, Construct};
use crate::report::{self, Location, Name, Result, Topic, info};
use crate::{ending, libomp, runtime::runtime};
use std::ffi::c_char;
use std::ptr::null;

pub const BEGIN: usize = 0;
pub const END: usize = 1;
pub const UPDATE: usize = 2;

const KINDS: [(&str, Construct); 3] = [
    ("the start of a data environment", Construct::ENTER_DATA),
    ("the end of a data environment", Construct::EXIT_DATA),
    ("a target update", Construct::UPDATE),
];

/// Runs `body` on a construct's device, and ends the program if it fails. Gives `None` for the host.
#[inline]
pub fn on_device<T>(
    what: &str,
    place: Location,
    clause: i64,
    body: impl FnOnce(&'static Device) -> Result<T>,
) -> Option<T> {
    let device = runtime().device_for_construct(clause);
    let device =
        device.unwrap_or_else(|error| report::fatal(format_args!("{what} at {place}: {error}")))?;
    info!(Arguments, device, "{what} at {place}");
    let outcome = body(device);
    if Topic::Table.is_wanted() {
        device.print_table();
    }
    Some(outcome.unwrap_or_else(|error| {
        report::fatal(format_args!("{what} at {place}, on device {}: {error}", device.number))
    }))
}

/// The two lists of dependences that `nowait` calls take. Clang passes none, since it makes a task.
pub unsafe fn dependences(lists: [(i32, *const Dependence); 2]) -> Vec<Dependence> {
    // SAFETY: each list has its count.
    lists.map(|(count, first)| unsafe { abi::array(first, count) }).concat()
}

#[inline]
unsafe fn run<const KIND: usize>(
    place: *const Ident,
    clause: i64,
    count: i32,
    clauses: Clauses,
    is_nowait: bool,
) {
    let ((what, construct), count) = (KINDS[KIND], count.max(0) as usize);
    if is_nowait {
        ending::note_nowait();
    }
    // SAFETY: the arguments describe a construct.
    let body = |device: &'static Device| unsafe {
        if KIND == UPDATE {
            return device.update(&clauses, count);
        }
        let mut items = Items::new(KIND == BEGIN);
        items.gather(device, &clauses, count)?;
        if KIND == END {
            return device.exit(&mut items.list);
        }
        device.enter(&mut items.list)?;
        for item in items.list.iter().filter(|item| item.kind.has(MapType::RETURN)) {
            *clauses.bases.add(item.clause as usize) = item.translate(item.address_in_use()?);
        }
        Ok(())
    };
    // SAFETY: the record outlives the call.
    on_device(what, unsafe { Location::new(place) }, clause, |device| {
        ompt::region(construct.nowait(is_nowait), device.number, || body(device))
    });
}

pub unsafe extern "C" fn construct<const KIND: usize>(
    place: *const Ident,
    device: i64,
    count: i32,
    bases: *mut usize,
    begins: *const usize,
    sizes: *const i64,
    types: *const MapType,
    names: *const *const c_char,
    mappers: *const Option<Mapper>,
) {
    let clauses = Clauses { bases, begins, sizes, types, names, mappers };
    // SAFETY: the arguments describe a construct.
    unsafe { run::<KIND>(place, device, count, clauses, false) }
}

pub unsafe extern "C" fn nowait<const KIND: usize>(
    place: *const Ident,
    device: i64,
    count: i32,
    bases: *mut usize,
    begins: *const usize,
    sizes: *const i64,
    types: *const MapType,
    names: *const *const c_char,
    mappers: *const Option<Mapper>,
    waits: i32,
    list: *const Dependence,
    unaliased_waits: i32,
    unaliased: *const Dependence,
) {
    // SAFETY: the arguments describe a construct.
    unsafe {
        libomp::wait_for(dependences([(waits, list), (unaliased_waits, unaliased)]));
        run::<KIND>(
            place,
            device,
            count,
            Clauses { bases, begins, sizes, types, names, mappers },
            true,
        );
    }
}

pub unsafe extern "C" fn oldest<const KIND: usize>(
    device: i64,
    count: i32,
    bases: *mut usize,
    begins: *const usize,
    sizes: *const i64,
    types: *const MapType,
) {
    // SAFETY: the arguments describe a construct.
    unsafe { construct::<KIND>(null(), device, count, bases, begins, sizes, types, null(), null()) }
}

pub unsafe extern "C" fn oldest_nowait<const KIND: usize>(
    device: i64,
    count: i32,
    bases: *mut usize,
    begins: *const usize,
    sizes: *const i64,
    types: *const MapType,
    waits: i32,
    list: *const Dependence,
    unaliased_waits: i32,
    unaliased: *const Dependence,
) {
    let clauses = Clauses { bases, begins, sizes, types, names: null(), mappers: null() };
    // SAFETY: the arguments describe a construct.
    unsafe {
        libomp::wait_for(dependences([(waits, list), (unaliased_waits, unaliased)]));
        run::<KIND>(null(), device, count, clauses, true);
    }
}

pub unsafe extern "C" fn push_component(
    expansion: &mut Expansion,
    base: usize,
    begin: usize,
    size: i64,
    kind: MapType,
    name: *const c_char,
) {
    // SAFETY: the name is a constant of the library whose construct this is.
    expansion.push(base, begin, size, kind, unsafe { Name::new(name) });
}

pub extern "C" fn count_components(expansion: &Expansion) -> i64 {
    expansion.count() as i64
}
