//! `target` regions. A result other than zero makes the program run its host version.

use super::data::{dependences, on_device};
use crate::abi::{
    Clauses, Dependence, FAILURE, Ident, KernelArguments, LaunchShape, MapType, Mapper,
};
use crate::launch::Region;
use crate::libomp::{self, Policy};
use crate::loader::Object;
use crate::ompt::{self, Construct};
use crate::report::{self, Error, Location, Result, error};
use crate::runtime::runtime;
use std::cell::Cell;
use std::ffi::c_char;
use std::ptr::null;
use std::sync::Once;

/// The number of teams that means that there is no `teams` construct.
const NO_TEAMS: i32 = -1;

thread_local!(static NEXT_TRIP_COUNT: Cell<u64> = const { Cell::new(0) });

#[inline]
pub unsafe fn launch(place: Location, clause: i64, token: usize, region: &Region) -> i32 {
    let is_nowait = region.shape.flags & LaunchShape::NOWAIT != 0;
    let run = || {
        on_device("a target region", place, clause, |device| {
            let outcome = device.kernel(token).and_then(|kernel| {
                let Some(kernel) = kernel else { return Ok(false) };
                ompt::region(Construct::TARGET.nowait(is_nowait), device.number, || {
                    // SAFETY: the region is the one whose token this is.
                    unsafe { device.run(&kernel, region) }
                        .map(|()| true)
                        .map_err(|cause| error!("{cause} (kernel {:?})", kernel.name))
                })
            });
            match outcome {
                Ok(true) => Ok(true),
                _ => after_failure(outcome.err(), token, is_nowait),
            }
        })
    };
    let is_done = if is_nowait { runtime().nowait_regions.count(run) } else { run() };
    if is_done == Some(true) { 0 } else { FAILURE }
}

/// Decides on a region that failed, or with no `cause` had no kernel. False leaves it to the host.
#[cold]
fn after_failure(cause: Option<Error>, token: usize, is_nowait: bool) -> Result<bool> {
    let (libraries, object) = (runtime().libraries(), Object::containing(token));
    let is_registered = libraries.iter().any(|it| it.kernels.contains_key(&token));
    let has_table = object.is_some() && libraries.iter().any(|it| it.object == object);
    match cause {
        // libomp runs the tasks that other threads have left, even after the images have gone. The
        // host's version would work on stale data, so these end with the process, as their threads do.
        _ if is_nowait && !is_registered && !has_table && runtime().has_lost_library() => {
            static WARNING: Once = Once::new();
            WARNING.call_once(|| {
                report::print(format_args!(
                    "warning: the program is ending, so pending nowait regions are dropped; wait for \
                     them with taskwait"
                ))
            });
            Ok(true)
        }
        Some(cause) => Err(cause),
        None if has_table && !is_registered => Err(error!(
            "the program's table of regions lacks it, as happens when clang 19 or older compiled its \
             file; compile that again with version 22"
        )),
        // A shared object's destructors of the lowest priorities run after it has unregistered.
        None if libomp::policy() != Policy::Mandatory => Ok(false),
        None => Err(error!("OMP_TARGET_OFFLOAD is mandatory, but no registered library has it")),
    }
}

fn shape(teams: i32, threads: i32) -> LaunchShape {
    let teams = if teams == NO_TEAMS { 1 } else { teams.max(0) as u32 };
    LaunchShape {
        teams: [teams, 0, 0],
        threads: [threads.max(0) as u32, 0, 0],
        ..LaunchShape::default()
    }
}

#[inline]
unsafe fn read(teams: i32, threads: i32, arguments: *const KernelArguments) -> Region {
    // SAFETY: every version has the fields before the shape.
    unsafe {
        let (version, by_value) = ((*arguments).version, shape(teams, threads));
        let mut shape = if version >= 2 { (*arguments).shape } else { by_value };
        if teams == NO_TEAMS {
            shape.teams[0] = 1;
        }
        Region {
            clauses: (*arguments).clauses,
            count: (*arguments).count as usize,
            shape,
            trip_count: (*arguments).trip_count,
            takes_environment: version >= 3,
        }
    }
}

pub unsafe extern "C" fn kernel(
    place: *const Ident,
    device: i64,
    teams: i32,
    threads: i32,
    token: usize,
    arguments: *const KernelArguments,
) -> i32 {
    // SAFETY: the arguments describe a region.
    unsafe { launch(Location::new(place), device, token, &read(teams, threads, arguments)) }
}

pub unsafe extern "C" fn kernel_nowait(
    place: *const Ident,
    device: i64,
    teams: i32,
    threads: i32,
    token: usize,
    arguments: *const KernelArguments,
    waits: i32,
    list: *const Dependence,
    unaliased_waits: i32,
    unaliased: *const Dependence,
) -> i32 {
    // SAFETY: the arguments describe a region.
    unsafe {
        libomp::wait_for(dependences([(waits, list), (unaliased_waits, unaliased)]));
        let mut region = read(teams, threads, arguments);
        region.shape.flags |= LaunchShape::NOWAIT;
        launch(Location::new(place), device, token, &region)
    }
}

/// The calls of earlier compilers, which differ in the groups of parameters that they have.
macro_rules! earlier {
    ($(
        $name:ident($($place:ident)?; $($names:ident $mappers:ident)?; $($teams:ident $threads:ident)?;
        $($waits:ident $list:ident $unaliased_waits:ident $unaliased:ident)?);
    )*) => {$(
        pub unsafe extern "C" fn $name(
            $($place: *const Ident,)?
            device: i64,
            token: usize,
            count: i32,
            bases: *mut usize,
            begins: *const usize,
            sizes: *const i64,
            types: *const MapType,
            $($names: *const *const c_char, $mappers: *const Option<Mapper>,)?
            $($teams: i32, $threads: i32,)?
            $($waits: i32, $list: *const Dependence, $unaliased_waits: i32, $unaliased: *const Dependence,)?
        ) -> i32 {
            // The first element is the parameter if there is one, and otherwise the default.
            let [(names, mappers), ..] = [$(($names, $mappers),)? (null(), null())];
            let [(teams, threads), ..] = [$(($teams, $threads),)? (NO_TEAMS, 0)];
            let [place, ..] = [$($place,)? null()];
            let [lists, ..] = [$(Some([($waits, $list), ($unaliased_waits, $unaliased)]),)? None];
            let region = Region {
                clauses: Clauses { bases, begins, sizes, types, names, mappers },
                count: count.max(0) as usize,
                shape: LaunchShape { flags: lists.map_or(0, |_| LaunchShape::NOWAIT), ..shape(teams, threads) },
                trip_count: NEXT_TRIP_COUNT.take(),
                takes_environment: false,
            };
            // SAFETY: the arguments describe a region.
            unsafe {
                libomp::wait_for(lists.map(|lists| dependences(lists)).unwrap_or_default());
                launch(Location::new(place), device, token, &region)
            }
        }
    )*};
}

earlier! {
    older(place; names mappers;;);
    older_nowait(place; names mappers;; waits list unaliased_waits unaliased);
    older_teams(place; names mappers; teams threads;);
    older_teams_nowait(place; names mappers; teams threads; waits list unaliased_waits unaliased);
    oldest(;;;);
    oldest_nowait(;;; waits list unaliased_waits unaliased);
    oldest_teams(;; teams threads;);
    oldest_teams_nowait(;; teams threads; waits list unaliased_waits unaliased);
}

pub extern "C" fn older_trip_count(_place: *const Ident, device: i64, trip_count: u64) {
    oldest_trip_count(device, trip_count);
}

pub extern "C" fn oldest_trip_count(_device: i64, trip_count: u64) {
    NEXT_TRIP_COUNT.set(trip_count);
}

/// libomp polls a target task whose work outlived its body. Ours never does.
pub extern "C" fn query(pending: Option<&mut usize>) {
    if let Some(pending) = pending {
        *pending = 0;
    }
}

/// libomp calls this at task scheduling points, for work that is in no task. All of ours is in one.
pub extern "C" fn synchronize() {}

pub extern "C" fn refuse_replay() -> i32 {
    report::print(format_args!("error: kernels cannot be recorded or replayed"));
    FAILURE
}
