//! The simulator against a client that breaks the rules. A check that cannot fail proves nothing.

use crate::harness::*;
use std::sync::atomic::{AtomicU32, Ordering};

const IN_ORDER: u32 = 0x1502;
const UNORDERED: u32 = 0x1402;

static QUEUE_ERROR: AtomicU32 = AtomicU32::new(0);

extern "C" fn on_error(status: u32, _: usize, _: usize) {
    QUEUE_ERROR.store(status, Ordering::SeqCst);
}

/// Calls a function whose last parameter is its result, and which must succeed.
macro_rules! get {
    ($name:ident($($argument:expr),*)) => {{
        let mut result = 0usize;
        assert_eq!(hsa!($name($($argument,)* &raw mut result)), 0);
        result
    }};
}

fn allocate(pool: usize) -> usize {
    let memory = get!(hsa_amd_memory_pool_allocate(pool, 4096, 0));
    assert_eq!(hsa!(hsa_amd_agents_allow_access(1, [GPU].as_ptr(), 0, memory)), 0);
    memory
}

fn signal() -> usize {
    get!(hsa_signal_create(1, 0, 0))
}

fn wait(signal: usize) {
    while hsa!(hsa_signal_wait_scacquire(signal, 2, 1, 1000, 0)) == 1
        && QUEUE_ERROR.load(Ordering::SeqCst) == 0
    {}
}

/// A client of the bare runtime, with `kernels.c` loaded.
struct Client {
    queue: usize,
    executable: usize,
    word: usize,
}

/// The words of a packet, and its argument block.
type Spoil = fn(&mut [u32; 16], &mut [u64; 64]);

impl Client {
    fn start() -> Self {
        let (bundle, code) = (standard_image(), image("gfx942").leak());
        hsa!(hsa_init());
        control("OfferBundle", (bundle.as_ptr() as usize, bundle.len()));
        let reader = get!(hsa_code_object_reader_create_from_memory(code.as_ptr(), code.len()));
        let executable = get!(hsa_executable_create_alt(0, 0, 0));
        get!(hsa_executable_load_agent_code_object(executable, GPU, reader, 0));
        hsa!(hsa_executable_freeze(executable, 0));
        let queue = get!(hsa_queue_create(GPU, 64, 0, on_error as *const (), 0, 0, 0));
        let client = Self { queue, executable, word: allocate(HOST_POOL) };
        wait(client.dispatch("amdgcn.device.init", IN_ORDER, 0, |_, block| *block = one_thread(0)));
        unsafe { (client.word as *mut u32).write(0) };
        client
    }

    /// Launches one thread with the word and `second` as its arguments, and gives the signal.
    fn dispatch(&self, kernel: &str, header: u32, second: u64, spoil: Spoil) -> usize {
        let name = format!("{kernel}.kd\0");
        let symbol =
            get!(hsa_executable_get_symbol_by_name(self.executable, name.as_ptr(), [GPU].as_ptr()));
        let object = get!(hsa_executable_symbol_get_info(symbol, 22));
        let (arguments, done) = (allocate(KERNARG_POOL), signal());
        let block = unsafe { &mut *(arguments as *mut [u64; 64]) };
        *block = one_thread(1);
        block[0] = self.word as u64;
        if second > 0 {
            block[1] = second;
        }
        let mut words =
            [header | 1 << 16, 1 | 1 << 16, 1, 1, 1, 1, 1 << 14, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        for (at, value) in [(8, object), (10, arguments), (14, done)] {
            [words[at], words[at + 1]] = [value as u32, (value >> 32) as u32];
        }
        spoil(&mut words, block);
        let index = hsa!(hsa_queue_add_write_index_relaxed(self.queue, 1)) as usize;
        let [_, slots, doorbell] = unsafe { *(self.queue as *const [usize; 3]) };
        unsafe { (slots as *mut [u32; 16]).add(index).write(words) };
        hsa!(hsa_signal_store_screlease(doorbell, index));
        done
    }

    fn value(&self) -> u32 {
        unsafe { *(self.word as *const u32) }
    }
}

/// A block with the hidden arguments of one thread, from that word on.
fn one_thread(first: usize) -> [u64; 64] {
    let mut block = [0; 64];
    block[first..first + 3].copy_from_slice(&[1 | 1 << 32, 1 | 1 << 32 | 1 << 48, 1]);
    block[first + 8] = 1;
    block
}

#[test]
fn what_is_not_ordered_is_reversed() {
    isolated("delay=100000000", || {
        let client = Client::start();
        for (header, expected) in [(IN_ORDER, 3 + 2), (UNORDERED, (5 * 3 + 2) * 3 + 1)] {
            let signals = [1, 2].map(|addend| client.dispatch("step", header, addend, |_, _| ()));
            signals.into_iter().for_each(wait);
            assert_eq!(client.value(), expected);
        }
        let (middle, signals) = (allocate(DEVICE_POOL), [signal(), signal()]);
        hsa!(hsa_amd_memory_async_copy(middle, GPU, client.word, GPU, 4, 0, 0, signals[0]));
        hsa!(hsa_amd_memory_async_copy(client.word, GPU, middle, GPU, 4, 0, 0, signals[1]));
        signals.into_iter().for_each(wait);
        assert_eq!((client.value(), control("Findings", ())), (0xcdcd_cdcd, 0));
    });
}

#[test]
fn a_bad_packet_kills_its_queue() {
    let cases: [(u32, Spoil); 10] = [
        (0, |_, _| ()),
        (0x1009, |words, _| words[0] = IN_ORDER & 0x1ff | 1 << 16),
        (0x1009, |words, _| words[12] = 1),
        (0x100d, |words, _| words[0] = IN_ORDER),
        (0x100d, |words, _| words[3] = 0),
        (0x1003, |words, _| words[7] = 65 << 10),
        (0x1010, |words, _| words[8] += 1),
        (0x1001, |words, _| words[10] += 8),
        (0x1001, |_, block| block[1] = 0),
        // The dynamic shared memory is in the packet, but not in the hidden arguments.
        (0x1001, |words, _| words[7] = 4),
    ];
    for (index, (status, spoil)) in cases.into_iter().enumerate() {
        isolated(&format!("delay={index}"), || {
            wait(Client::start().dispatch("reverse", IN_ORDER, 0, spoil));
            assert_eq!(QUEUE_ERROR.load(Ordering::SeqCst), status);
            assert_eq!(control("Findings", ()), u32::from(status != 0));
        });
    }
}

#[test]
fn each_misuse_of_pending_work_or_of_memory_is_a_finding() {
    isolated("delay=100000000", || {
        let client = Client::start();
        let (done, spare) = (client.dispatch("step", IN_ORDER, 1, |_, _| ()), signal());
        let (device, pageable) = (allocate(DEVICE_POOL), [0u8; 4]);
        let closed = get!(hsa_amd_memory_pool_allocate(HOST_POOL, 4096, 0));
        let copy = |from: usize, count: u32, list: *const usize, signal: usize| {
            hsa!(hsa_amd_memory_async_copy(device, GPU, from, GPU, 4, count, list, signal))
        };
        let null = std::ptr::null();
        let mistakes: [&dyn Fn() -> u32; 11] = [
            &|| hsa!(hsa_signal_destroy(done)),
            &|| hsa!(hsa_signal_store_relaxed(done, 1)),
            &|| hsa!(hsa_amd_memory_pool_free(client.word)),
            &|| hsa!(hsa_executable_destroy(client.executable)),
            &|| copy(client.word, 0, null, done),
            &|| copy(client.word, 0, &raw const done, spare),
            &|| copy(pageable.as_ptr() as usize, 0, null, spare),
            &|| copy(closed, 0, null, spare),
            &|| copy(device + 2, 0, null, spare),
            &|| hsa!(hsa_amd_memory_unlock(pageable.as_ptr())),
            &|| hsa!(hsa_queue_destroy(client.queue)),
        ];
        for (index, mistake) in mistakes.into_iter().enumerate() {
            mistake();
            assert_eq!(control("Findings", ()) as usize, index + 1);
        }
        hsa!(hsa_shut_down());
        assert!(control("Findings", ()) as usize > mistakes.len(), "the leaks");
    });
}

#[test]
fn what_would_leak_or_stall_in_rocr_is_a_finding() {
    isolated("delay=100000000", || {
        hsa!(hsa_init());
        let (bytes, device) = ([0u8; 8], allocate(DEVICE_POOL));
        for size in [4, 8] {
            get!(hsa_amd_memory_lock(bytes.as_ptr(), size, 0, 0));
        }
        assert_eq!((hsa!(hsa_amd_memory_unlock(bytes.as_ptr())), control("Findings", ())), (0, 1));
        for count in 1..=65 {
            hsa!(hsa_amd_memory_async_copy(device, GPU, device + 4, GPU, 4, 0, 0, signal()));
            assert_eq!(control("Findings", ()), 1 + count / 65);
        }
    });
}

#[test]
fn an_old_version_cannot_destroy_a_queue_that_had_a_page_fault() {
    extern "C" fn on_event(_: usize, _: usize) -> u32 {
        QUEUE_ERROR.store(1, Ordering::SeqCst);
        0
    }
    for (settings, findings) in [("version=1.6", 1), ("version=1.14", 0)] {
        isolated(settings, || {
            let client = Client::start();
            hsa!(hsa_amd_register_system_event_handler(on_event as *const (), 0));
            wait(client.dispatch("step", IN_ORDER, 1, |_, block| block[0] = 8));
            hsa!(hsa_queue_destroy(client.queue));
            assert_eq!(control("Findings", ()), findings);
        });
    }
}

#[test]
fn svm_is_filled_wrongly_and_has_rules_of_its_own() {
    isolated("", || {
        hsa!(hsa_init());
        let svm = made!(hsa_amd_vmem_address_reserve(8192, 0, 1));
        for (memory, expected) in [(svm, 0x0404_0404), (allocate(HOST_POOL), 0x0102_0304)] {
            assert_eq!(hsa!(hsa_amd_memory_fill(memory, 0x0102_0304, 1)), 0);
            assert_eq!(unsafe { *(memory as *const u32) }, expected);
        }
        let twice = [0x200, GPU, 0x200, GPU];
        assert_eq!(hsa!(hsa_amd_svm_attributes_set(svm, 8192, twice.as_ptr(), 2)), 0x100d);
        assert_eq!(hsa!(hsa_amd_memory_lock(svm, 8192, 0, 0, twice.as_ptr())), 0x1001);
        assert_eq!(hsa!(hsa_amd_memory_pool_free(svm)), 0x1001);
        assert_eq!(hsa!(hsa_amd_vmem_address_free(svm, 4096)), 0x1001);
        assert_eq!(hsa!(hsa_amd_vmem_address_free(svm, 8192)), 0);
    });
}

#[test]
fn timing_rows_and_dma_bufs_have_their_rules() {
    isolated("", || {
        let client = Client::start();
        let (done, device, mut out) =
            (client.dispatch("step", IN_ORDER, 1, |_, _| ()), allocate(DEVICE_POOL), [0usize; 2]);
        wait(done);
        let (out, origin, range) = (out.as_mut_ptr() as usize, [0u32; 3], [4u32, 2, 1]);
        let rows = |from: usize, pitch: usize, direction: u32| {
            let ([to, from], origin) = ([[device, pitch, 64], [from, pitch, 64]], origin.as_ptr());
            let (to, from, range) = (to.as_ptr(), from.as_ptr(), range.as_ptr());
            hsa!(hsa_amd_memory_async_copy_rect(
                to,
                origin,
                from,
                origin,
                range,
                GPU,
                direction,
                0,
                0,
                signal()
            ))
        };
        let mistakes: [&dyn Fn() -> u32; 8] = [
            &|| hsa!(hsa_amd_profiling_get_dispatch_time(GPU, done, out)),
            &|| hsa!(hsa_amd_profiling_set_profiler_enabled(client.queue, 1)),
            &|| rows(client.word, 6, 1),
            &|| rows(client.word, 8, 2),
            &|| rows(device + 8, 8, 3),
            &|| hsa!(hsa_amd_portable_export_dmabuf(client.word, 4, out, out + 8)),
            &|| hsa!(hsa_amd_interop_unmap_buffer(device)),
            &|| hsa!(hsa_amd_svm_prefetch_async(device, 4, GPU, 0, 0, signal())),
        ];
        for (index, mistake) in mistakes.into_iter().enumerate() {
            assert!(mistake() != 0 && control("Findings", ()) as usize == index + 1, "{index}");
        }
        assert_eq!(hsa!(hsa_amd_portable_export_dmabuf(device, 4, out, out + 8)), 0);
        assert_ne!(unsafe { *((out + 8) as *const usize) }, 0, "a small allocation's offset");
        assert_eq!(rows(device + 4, 8, 3), 0);
    });
}

#[test]
fn the_host_cannot_touch_device_memory() {
    let output = in_child("", || {
        hsa!(hsa_init());
        unsafe { (allocate(DEVICE_POOL) as *mut u8).write_volatile(1) };
    });
    if let Some(output) = output {
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && report.contains("the host touched device memory"));
    }
}
