//! Starting and stopping the runtime, its versions, and its handlers of page faults.

use crate::call::{OWNER, entries};
use crate::machine::Agent;
use crate::options::OPTIONS;
use crate::signal::UNCHECKED;
use crate::status::{self, *};
use crate::world::{World, finding};
use std::ffi::c_char;
use std::sync::atomic::Ordering;

/// Not the rate of any real clock, so a client that assumes one waits for the wrong time.
pub const TICKS_PER_SECOND: u64 = 10_000_000;

pub fn ticks() -> u64 {
    sim_kit::clock() / (1_000_000_000 / TICKS_PER_SECOND)
}

pub type EventHandler = (unsafe extern "C" fn(*const [u64; 4], usize) -> Status, usize);

/// Tells each handler of a page fault. As in ROCr, the process aborts unless one takes it on.
pub fn report_page_fault(handlers: &[EventHandler], gpu: usize, address: usize) {
    const PAGE_NOT_PRESENT: u64 = 1;
    let event = [0, Agent::Gpu(gpu).handle() as u64, address as u64, PAGE_NOT_PRESENT];
    // SAFETY: each handler came with its data.
    if handlers.iter().filter(|(handle, data)| unsafe { handle(&event, *data) } == 0).count() == 0 {
        finding(format_args!("no handler took on the page fault at {address:#x}"));
        std::process::abort();
    }
}

impl World {
    /// Destroys whatever is left, once no thread is.
    fn clear(&mut self) {
        for (count, kind) in self.live_objects().into_iter().filter(|&(count, _)| count > 0) {
            finding(format_args!("hsa_shut_down: {count} {kind} were never released"));
        }
        self.queues.clear();
        self.copies.clear();
        self.locks.clear();
        self.handlers.clear();
        self.event_handlers.clear();
        self.is_deaf = false;
        self.symbols.clear();
        self.executables.clear();
        self.readers.clear();
        while let Some(&signal) = self.signals.keys().next() {
            self.destroy_signal(signal);
        }
        while let Some(&start) = self.regions.keys().next() {
            self.free_region(start);
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_status_string(status: Status, out: *mut *const c_char) -> Status {
    let Some(name) = status::name(status).filter(|_| !out.is_null()) else {
        return INVALID_ARGUMENT;
    };
    // SAFETY: the caller passes room for a pointer.
    unsafe { out.write(name.as_ptr()) };
    0
}

entries! {
    fn hsa_init(call) {
        if call.users == 0 {
            // Another thread's shutdown may still be under way.
            call.wait_until(|world| world.users > 0 || OWNER.load(Ordering::Relaxed) == 0);
        }
        call.users += 1;
        OWNER.store(std::process::id(), Ordering::Relaxed);
        UNCHECKED.store(!OPTIONS.checks, Ordering::Relaxed);
        Ok(())
    }

    fn hsa_shut_down(call) {
        call.users -= 1;
        if call.users == 0 {
            call.wait_until(|world| world.threads.is_empty());
            if !call.copies.is_empty() {
                finding("hsa_shut_down: copies are still pending");
            }
            call.clear();
            OWNER.store(0, Ordering::Relaxed);
            crate::world::changed();
        }
        Ok(())
    }

    fn hsa_system_get_info(call, attribute: u32, out: usize) {
        match attribute {
            0 | 1 => call.put(out, 1u16),
            2 => call.put(out, ticks()),
            3 => call.put(out, TICKS_PER_SECOND),
            0x201 => call.put(out, OPTIONS.svm),
            0x204 if OPTIONS.version > 0 => call.put(out, true),
            0x206 if OPTIONS.version > 0 => call.put(out, OPTIONS.xnack),
            0x207 if OPTIONS.version > 0 => call.put(out, 1u16),
            0x208 if OPTIONS.version > 0 => call.put(out, OPTIONS.version),
            // Asking is the only way to learn what a runtime knows, so this is no finding.
            _ => Err(INVALID_ARGUMENT),
        }
    }

    fn hsa_amd_register_system_event_handler(
        call, handle: Option<unsafe extern "C" fn(*const [u64; 4], usize) -> Status>, data: usize,
    ) {
        let handle = handle.ok_or_else(|| call.refuse(INVALID_ARGUMENT, "the handler is null"))?;
        call.event_handlers.push((handle, data));
        Ok(())
    }
}
