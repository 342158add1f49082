//! Starting the driver, and the facts about its devices, which are those of an H100.

use crate::call::{OWNER, Out, UNCHECKED, entries};
use crate::image::MAX_THREADS;
use crate::options::OPTIONS;
use crate::status::{self, *};
use crate::world;
use std::ffi::c_char;
use std::sync::atomic::Ordering;

pub const MAX_GROUP: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const DEFAULT_SHARED: usize = 48 << 10;
pub const MAX_PITCH: usize = i32::MAX as usize;
pub const MULTIPROCESSORS: usize = 132;

/// The most shared memory that a kernel can opt in to.
pub fn max_shared() -> usize {
    match OPTIONS.sm {
        ..70 => DEFAULT_SHARED,
        70..80 => 64 << 10,
        80 => 163 << 10,
        90..110 => 227 << 10,
        _ => 99 << 10,
    }
}

fn attribute(attribute: usize, device: usize) -> Option<usize> {
    Some(match attribute {
        1 => MAX_THREADS,
        2..=4 => MAX_GROUP[attribute - 2] as usize,
        5..=7 => MAX_GRID[attribute - 5] as usize,
        8 => DEFAULT_SHARED,
        9 | 12 => 64 << 10, // constant memory, registers
        10 => 32,           // warp size
        11 => MAX_PITCH,
        13 => 1_980_000, // clock, in kHz
        16 => MULTIPROCESSORS,
        33 => 0x18 + device, // PCI bus
        37 => 5120,          // memory bus
        38 => 50 << 20,      // second-level cache
        36 => 2_619_000,     // memory clock
        39 => 2048,          // threads on a multiprocessor
        75 => OPTIONS.sm as usize / 10,
        76 => OPTIONS.sm as usize % 10,
        97 => max_shared(),
        // Overlap, mapping, concurrent kernels, unified addresses, managed and registered memory.
        15 | 19 | 31 | 41 | 83 | 91 => 1,
        // Prefetching, cooperative launches, and virtual memory with file descriptors.
        89 | 95 | 102 | 103 => OPTIONS.extras.into(),
        14..=140 => 0,
        _ => return None,
    })
}

extern "C" fn shut_down() {
    if OWNER.load(Ordering::Relaxed) == std::process::id() {
        world::lock().has_exited = true;
    }
}

entries! {
    fn cuInit(call, flags: u32) {
        std::sync::LazyLock::force(&crate::image::ENVIRONMENT);
        call.require(flags == 0, "the flags must be 0")?;
        if call.devices.is_empty() {
            return Err(NO_DEVICE);
        }
        if OWNER.swap(std::process::id(), Ordering::Relaxed) == 0 {
            UNCHECKED.store(!OPTIONS.checks, Ordering::Relaxed);
            let arenas = call.devices.iter().map(|device| device.arena.range.clone());
sim_kit::trap::install(arenas.collect(), |text| world::finding(text));
            if OPTIONS.exits_early {
                // SAFETY: the library is never unloaded.
                unsafe { libc::atexit(shut_down) };
            }
        }
        Ok(())
    }

    fn cuDriverGetVersion(call, version: Out<u32>) {
        call.put(version, OPTIONS.driver)
    }

    fn cuDeviceGetCount(call, count: Out<i32>) {
        call.put(count, OPTIONS.devices as i32)
    }

    fn cuDeviceGet(call, device: Out<i32>, ordinal: i32) {
        call.ordinal(ordinal)?;
        call.put(device, ordinal)
    }

    fn cuDeviceGetName(call, name: *mut u8, capacity: i32, device: i32) {
        call.ordinal(device)?;
        call.require(!name.is_null() && capacity > 0, "there is no room for the name")?;
        let mut text = format!("Simulated sm_{} GPU", OPTIONS.sm).into_bytes();
        text.truncate(capacity as usize - 1);
        text.push(0);
        // SAFETY: the caller passes `capacity` writable bytes.
        unsafe { name.copy_from(text.as_ptr(), text.len()) };
        Ok(())
    }

    fn cuDeviceGetUuid(call, uuid: Out<[u8; 16]>, device: i32) {
        call.put(uuid, self::uuid(call.ordinal(device)?))
    }

    fn cuDeviceGetUuid_v2(call, uuid: Out<[u8; 16]>, device: i32) {
        call.since(11040)?;
        call.put(uuid, self::uuid(call.ordinal(device)?))
    }

    fn cuDeviceTotalMem_v2(call, bytes: Out<usize>, device: i32) {
        call.ordinal(device)?;
        call.put(bytes, OPTIONS.memory)
    }

    fn cuDeviceGetAttribute(call, value: Out<i32>, which: u32, device: i32) {
        let device = call.ordinal(device)?;
        call.put(value, attribute(which as usize, device).ok_or(INVALID_VALUE)? as i32)
    }

    fn cuDeviceCanAccessPeer(call, can: Out<i32>, device: i32, peer: i32) {
        let differ = call.ordinal(device)? != call.ordinal(peer)?;
        call.put(can, (differ && OPTIONS.peers).into())
    }
}

fn uuid(device: usize) -> [u8; 16] {
    OPTIONS.uuid.wrapping_add(device as u128).to_be_bytes()
}

fn describe(status: Status, which: usize, out: Out<*const c_char>) -> Status {
    let text = status::describe(status).map(|strings| strings[which].as_ptr());
    out.offer(text.unwrap_or(std::ptr::null()));
    text.map_or(INVALID_VALUE, |_| 0)
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorName(status: Status, name: Out<*const c_char>) -> Status {
    describe(status, 0, name)
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(status: Status, text: Out<*const c_char>) -> Status {
    describe(status, 1, text)
}
