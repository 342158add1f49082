//! A launch as a program that uses the HSA runtime by itself makes it: from one thread, with a
//! signal and an argument block made beforehand for each launch of a batch.

use crate::symbols::symbols;
use crate::{BATCH, Operation, Subject};
use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

const PACKETS: u32 = 1024;
const BLOCK_BYTES: usize = 512;
/// A one-dimensional dispatch, in order, with system-wide fences.
const HEADER: u32 = 0x1_1502;

const AGENT_NAME: u32 = 0;
const AGENT_DEVICE: u32 = 17;
const DEVICE_GPU: usize = 1;
const POOL_FLAGS: u32 = 1;
const FLAG_KERNARG: usize = 1;
const SYMBOL_KERNEL_OBJECT: u32 = 22;
const LESS_THAN: u32 = 2;

type Visit = unsafe extern "C" fn(usize, *mut Vec<usize>) -> u32;

symbols!(Runtime -> u32 {
    hsa_init();
    hsa_iterate_agents(Visit, *mut Vec<usize>);
    hsa_agent_get_info(usize, u32, *mut usize);
    hsa_amd_agent_iterate_memory_pools(usize, Visit, *mut Vec<usize>);
    hsa_amd_memory_pool_get_info(usize, u32, *mut usize);
    hsa_amd_memory_pool_allocate(usize, usize, u32, *mut usize);
    hsa_amd_agents_allow_access(u32, *const usize, usize, usize);
    hsa_queue_create(usize, u32, u32, usize, usize, u32, u32, *mut usize);
    hsa_signal_create(i64, u32, usize, *mut usize);
    hsa_code_object_reader_create_from_memory(*const u8, usize, *mut usize);
    hsa_executable_create_alt(u32, u32, usize, *mut usize);
    hsa_executable_load_agent_code_object(usize, usize, usize, usize, *mut usize);
    hsa_executable_freeze(usize, usize);
    hsa_executable_get_symbol_by_name(usize, *const c_char, *const usize, *mut usize);
    hsa_executable_symbol_get_info(usize, u32, *mut usize);
});
symbols!(Counters -> u64 {
    hsa_queue_add_write_index_relaxed(usize, u64);
    hsa_signal_wait_scacquire(usize, u32, i64, u64, u32);
});
symbols!(Stores -> () {
    hsa_signal_silent_store_relaxed(usize, i64);
    hsa_signal_store_screlease(usize, i64);
});

pub struct Bare {
    counters: Counters,
    stores: Stores,
    pub device_name: String,
    queue: usize,
    kernel: usize,
    blocks: usize,
    signals: Vec<usize>,
}

fn check(status: u32) -> Result<()> {
    ensure!(status == 0, "a call of the HSA runtime failed with status {status:#x}");
    Ok(())
}

/// The value of up to 8 bytes that a call writes.
fn get(call: impl FnOnce(*mut usize) -> u32) -> Result<usize> {
    let mut value = 0;
    check(call(&mut value)).map(|()| value)
}

unsafe extern "C" fn collect(item: usize, items: *mut Vec<usize>) -> u32 {
    // SAFETY: `open` passes its vector.
    unsafe { (*items).push(item) };
    0
}

impl Bare {
    pub fn open(code: &'static [u8]) -> Result<Self> {
        let (mut agents, mut pools, mut name) = (Vec::new(), Vec::new(), [0u8; 64]);
        // SAFETY: the library is never unloaded, and each call is as AMD's header declares it.
        unsafe {
            let library = Library::new("libhsa-runtime64.so.1").context("no HSA runtime")?;
            let library = ManuallyDrop::new(library);
            let hsa = Runtime::load(&library)?;
            check((hsa.hsa_init)())?;
            check((hsa.hsa_iterate_agents)(collect, &mut agents))?;
            let kind = |agent| get(|to| (hsa.hsa_agent_get_info)(agent, AGENT_DEVICE, to)).ok();
            let gpu = *agents.iter().find(|&&it| kind(it) == Some(DEVICE_GPU)).context("no GPU")?;
            check((hsa.hsa_agent_get_info)(gpu, AGENT_NAME, name.as_mut_ptr().cast()))?;
            for &agent in &agents {
                check((hsa.hsa_amd_agent_iterate_memory_pools)(agent, collect, &mut pools))?;
            }
            let flags = |pool| get(|to| (hsa.hsa_amd_memory_pool_get_info)(pool, POOL_FLAGS, to));
            let pool = pools.iter().find(|&&it| flags(it).is_ok_and(|it| it & FLAG_KERNARG != 0));
            let (pool, size) = (*pool.context("no pool for arguments")?, (BATCH + 1) * BLOCK_BYTES);
            let blocks = get(|to| (hsa.hsa_amd_memory_pool_allocate)(pool, size, 0, to))?;
            check((hsa.hsa_amd_agents_allow_access)(1, &gpu, 0, blocks))?;

            let read = hsa.hsa_code_object_reader_create_from_memory;
            let reader = get(|to| read(code.as_ptr(), code.len(), to))?;
            let program = get(|to| (hsa.hsa_executable_create_alt)(0, 0, 0, to))?;
            check((hsa.hsa_executable_load_agent_code_object)(
                program,
                gpu,
                reader,
                0,
                null_mut(),
            ))?;
            check((hsa.hsa_executable_freeze)(program, 0))?;
            let find = hsa.hsa_executable_get_symbol_by_name;
            let symbol = get(|to| find(program, c"store00.kd".as_ptr(), &gpu, to))?;
            let signal = |_| get(|to| (hsa.hsa_signal_create)(0, 0, 0, to));
            Ok(Self {
                counters: Counters::load(&library)?,
                stores: Stores::load(&library)?,
                device_name: CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned(),
                queue: get(|to| (hsa.hsa_queue_create)(gpu, PACKETS, 0, 0, 0, !0, !0, to))?,
                kernel: get(|to| {
                    (hsa.hsa_executable_symbol_get_info)(symbol, SYMBOL_KERNEL_OBJECT, to)
                })?,
                blocks,
                signals: (0..BATCH).map(signal).collect::<Result<_>>()?,
            })
        }
    }
}

impl Subject for Bare {
    fn repeat(&self, operation: Operation, count: usize) -> Result<()> {
        ensure!(matches!(operation, Operation::Launch), "only launches are measured over HSA");
        // SAFETY: a batch fits in the ring, and its signals and blocks are idle. The block after
        // theirs is what the kernel writes.
        unsafe {
            let [_, slots, doorbell] = *(self.queue as *const [usize; 3]);
            for (turn, &signal) in self.signals[..count].iter().enumerate() {
                let (block, out) =
                    (self.blocks + turn * BLOCK_BYTES, self.blocks + BATCH * BLOCK_BYTES);
                // The two arguments, and then one group of one thread in one dimension.
                let mut arguments = [0; 34];
                arguments[..5].copy_from_slice(&[
                    out,
                    count,
                    1 | 1 << 32,
                    1 | 1 << 32 | 1 << 48,
                    1,
                ]);
                arguments[10] = 1;
                (block as *mut [usize; 34]).write(arguments);

                (self.stores.hsa_signal_silent_store_relaxed)(signal, 1);
                let index = (self.counters.hsa_queue_add_write_index_relaxed)(self.queue, 1);
                let slot = (slots as *mut [usize; 8]).add(index as usize % PACKETS as usize);
                slot.cast::<u32>().add(1).write(1 | 1 << 16);
                let rest = [1 | 1 << 32, 1 | 1 << 32, 0, self.kernel, block, 0, signal];
                slot.cast::<usize>().add(1).cast::<[usize; 7]>().write(rest);
                AtomicU32::from_ptr(slot.cast()).store(HEADER, Ordering::Release);
                (self.stores.hsa_signal_store_screlease)(doorbell, index as i64);
            }
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        let (wait, last) = (self.counters.hsa_signal_wait_scacquire, self.signals[BATCH - 1]);
        // SAFETY: the signal is live.
        while unsafe { wait(last, LESS_THAN, 1, u64::MAX, 0) } > 0 {}
        Ok(())
    }
}
