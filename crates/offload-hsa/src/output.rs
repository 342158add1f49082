//! What kernels print, and the text of a failed assertion.
//!
//! Kernels add records to one buffer in host memory for each GPU, by the rules in olcc's
//! `amd/print.c`. It is emptied whenever somebody looks whether work has finished.

use crate::gpu::{Gpu, NAP};
use crate::runtime::Runtime;
use offload_hal::Result;
use offload_print::Arguments;
use offload_sync::{Mutex, Rank};
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64};

/// The pointer through which a program finds the buffer, if it prints or asserts.
pub(crate) const VARIABLE: &str = "__offload_print_buffer";
const CAPACITY: usize = 4 << 20;

/// The start of the buffer, which the records follow.
#[repr(C)]
struct Buffer {
    /// The bytes that kernels have asked for, which may be more than there are.
    reserved: AtomicU64,
    capacity: u64,
}

/// The start of a record.
#[repr(C)]
struct Header {
    bytes: AtomicU32,
    kind: AtomicU16,
    argument_bytes: AtomicU16,
}

const UNFINISHED: u16 = 0;
const TEXT: u16 = 1;
const ASSERTION: u16 = 2;

pub(crate) struct Output {
    /// The address of the buffer, once a program needs it.
    buffer: OnceLock<usize>,
    /// The offset of the first record that has not been read.
    next: Mutex<usize>,
    /// The first to have failed.
    pub(crate) assertion: OnceLock<String>,
}

impl Default for Output {
    fn default() -> Self {
        let next = Mutex::new(Rank::Leaf, 0);
        Self { buffer: OnceLock::new(), next, assertion: OnceLock::new() }
    }
}

impl Output {
    /// The value for [`VARIABLE`].
    pub(crate) fn address(&self, gpu: &Gpu) -> Result<usize> {
        let _turn = self.next.lock();
        if let Some(&address) = self.buffer.get() {
            return Ok(address);
        }
        let size = size_of::<Buffer>() + CAPACITY + size_of::<Header>();
        let address = gpu.facts.pools.host.allocate(&gpu.hsa, size).map_err(|it| gpu.error(it))?;
        // SAFETY: the memory has that size, and nobody else knows it yet.
        unsafe {
            (address as *mut u8).write_bytes(0, size);
            (*(address as *mut Buffer)).capacity = CAPACITY as u64;
        }
        Ok(*self.buffer.get_or_init(|| address))
    }

    /// Prints all that has been written so far.
    #[inline]
    pub(crate) fn drain(&self, gpu: &Gpu) {
        let Some(&address) = self.buffer.get() else { return };
        // SAFETY: the buffer lasts as long as the GPU.
        let buffer = unsafe { &*(address as *const Buffer) };
        if buffer.reserved.load(Acquire) != 0 {
            self.read_all(gpu, buffer, address + size_of::<Buffer>());
        }
    }

    #[cold]
    fn read_all(&self, gpu: &Gpu, buffer: &Buffer, records: usize) {
        let mut next = self.next.lock();
        let (end, mut text) = (buffer.reserved.load(Acquire) as usize, Vec::new());
        while *next < end {
            // SAFETY: each record that was read ended within the capacity, on a multiple of 8.
            let header = unsafe { &*((records + *next) as *const Header) };
            // Finished work may have records behind those of a kernel that is still writing.
            while header.kind.load(Acquire) == UNFINISHED && gpu.fault.get().is_none() {
                std::thread::sleep(NAP);
            }
            let (kind, bytes) = (header.kind.load(Acquire), header.bytes.load(Relaxed) as usize);
            // The record that did not fit has no size.
            if bytes == 0 || bytes % 8 != 0 || bytes > CAPACITY - *next {
                break;
            }
            if kind != UNFINISHED {
                // SAFETY: the record is within the buffer, and its writer is done with it.
                let all = unsafe { std::slice::from_raw_parts((records + *next) as _, bytes) };
                let formatted = format(all, header.argument_bytes.load(Relaxed).into());
                match (kind, formatted) {
                    (TEXT, Some(formatted)) => text.extend(formatted),
                    (ASSERTION, Some(formatted)) => {
                        _ = self.assertion.set(String::from_utf8_lossy(&formatted).into());
                    }
                    _ => {}
                }
            }
            *next += bytes;
        }
        offload_print::write(&text);

        // Kernels that a fault has yet to stop may still write.
        if gpu.fault.get().is_some() || end == 0 {
            return;
        }
        let is_full = *next < end;
        let used = *next + if is_full { size_of::<Header>() } else { 0 };
        // SAFETY: all these bytes have been read, and no kernel gets them before the reset.
        unsafe { (records as *mut u8).write_bytes(0, used) };
        if is_full {
            // Whoever has come since then has found no room either.
            buffer.reserved.store(0, Release);
            let _ = writeln!(
                std::io::stderr(),
                "offload: kernels printed more than {} MiB between two waits; the rest is lost",
                CAPACITY >> 20
            );
            *next = 0;
        } else if buffer.reserved.compare_exchange(end as u64, 0, AcqRel, Relaxed).is_ok() {
            *next = 0;
        }
    }

    /// # Safety
    ///
    /// No kernel may use the buffer any more.
    pub(crate) unsafe fn destroy(&self, hsa: &Runtime) {
        if let Some(&address) = self.buffer.get() {
            // SAFETY: by the caller's guarantee.
            let _ = unsafe { hsa.hsa_amd_memory_pool_free(address as _) };
        }
    }
}

/// The text of a record, unless a kernel has damaged it.
fn format(all: &[u8], argument_bytes: usize) -> Option<Vec<u8>> {
    let (arguments, rest) = all[size_of::<Header>()..].split_at_checked(argument_bytes)?;
    let format = CStr::from_bytes_until_nul(rest).ok()?.to_bytes();
    Some(offload_print::format(format, &mut Record { all, arguments }).0)
}

struct Record<'a> {
    all: &'a [u8],
    arguments: &'a [u8],
}

// SAFETY: each string ends within the record.
unsafe impl Arguments for Record<'_> {
    fn read(&mut self, offset: usize, size: usize) -> Option<&[u8]> {
        self.arguments.get(offset..offset + size)
    }

    fn string(&mut self, offset: usize) -> Option<*const c_char> {
        Some(CStr::from_bytes_until_nul(self.all.get(offset..)?).ok()?.as_ptr())
    }
}
