//! What both backends must do alike: sharing memory, timing, and cooperative launches.
//!
//! [`simulator!`](crate::simulator) lists those functions that are whole tests.

use crate::api::*;
use crate::child::*;
use std::ffi::c_void;
use std::fs::{self, File};
use std::os::fd::{AsRawFd, FromRawFd};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, ptr, thread};

pub const EXPORTED: olx_external_memory_t = OLX_EXTERNAL_MEMORY_EXPORTED;

pub fn open_descriptors() -> usize {
    fs::read_dir("/proc/self/fd").unwrap().count()
}

/// A file in memory that no driver has made.
pub fn plain_file(size: u64) -> File {
    let file = unsafe { File::from_raw_fd(libc::memfd_create(c"plain".as_ptr(), 0)) };
    file.set_len(size).unwrap();
    file
}

/// Makes the driver calls for timing, rows, cooperative launches, native handles and sharing. Gives
/// an exposed queue.
pub fn use_extensions(runtime: &Runtime, program: Program) -> Result<Queue> {
    let (gpu, queue) = (program.1, queue(program.1)?);
    let (original, start) = (allocate_exportable(gpu, 64)?, timed_event(queue)?);
    let alias = import(gpu, EXPORTED, &export(original)?, 64)?;
    fill(queue, original, &[0], 64)?;
    native_queue(queue)?;
    program.meet(queue, [original.0, 0], Some(2))?;
    copy_rows(queue, [alias.0 + 4, 16, 32], [alias.0, 8, 16], [4, 2, 1])?;
    let end = timed_event(queue)?;
    check(unsafe { olxFlushQueue(queue) })?;
    sync(queue)?;
    native_event(event(self::queue(gpu)?)?)?;
    assert!(milliseconds(start, end)? > 0.0);
    assert_eq!(runtime.read_word(original.at(4))?, 2);
    Ok(queue)
}

pub fn another_process_shares_exported_memory() {
    const IS_IMPORTER: &str = "SIM_TEST_IMPORTER";
    on_simulator("", || {
        let runtime = Runtime::start();
        let (gpu, size) = (runtime.gpus[1], 3 << 20);
        if env::var_os(IS_IMPORTER).is_some() {
            let memory = import(gpu, EXPORTED, &std::io::stdin(), size).unwrap();
            return copy(NOW, memory, memory.at(size - 4), 4).unwrap();
        }
        let memory = allocate_exportable(gpu, size).unwrap();
        runtime.write(memory.at(size - 4), &77u32.to_le_bytes()).unwrap();
        let mut importer = Command::new(env::current_exe().unwrap());
        importer.args(env::args().skip(1)).env(IS_IMPORTER, "1").stdout(Stdio::null());
        assert!(importer.stdin(export(memory).unwrap()).status().unwrap().success());
        assert_eq!(runtime.read_word(memory).unwrap(), 77);
    });
}

pub fn exported_memory_outlives_its_allocation_and_no_descriptor_leaks() {
    on_simulator("", || {
        let (before, runtime) = (open_descriptors(), Runtime::start());
        let gpu = runtime.gpus[0];
        let memory = allocate_exportable(gpu, 100).unwrap();
        runtime.write(memory, &[9; 100]).unwrap();
        let file = export(memory).unwrap();
        assert_eq!(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GETFD) }, libc::FD_CLOEXEC);
        memory.free().unwrap();

        for size in [(2 << 20) + 1, usize::MAX >> 1] {
            assert_fails(import(gpu, EXPORTED, &file, size), OL_ERRC_INVALID_SIZE, &["Size"]);
        }
        for wrong in [File::open("/dev/null").unwrap(), plain_file(2 << 20)] {
            let refusal = import(gpu, EXPORTED, &wrong, 100);
            assert_fails(refusal, OL_ERRC_INVALID_ARGUMENT, &["Descriptor"]);
        }
        let imported = import(gpu, EXPORTED, &file, 100).unwrap();
        drop(file);
        assert_eq!(runtime.read(imported, 100).unwrap(), [9; 100]);
        assert_fails(export(imported), OL_ERRC_INVALID_ARGUMENT, &["Ptr"]);
        drop(runtime);
        assert_eq!(open_descriptors(), before);
    });
}

pub fn the_most_cooperative_groups_meet_and_one_that_faults_strands_none() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let (program, queue) =
            (Program::standard(runtime.gpus[0]).unwrap(), queue(runtime.gpus[0]).unwrap());
        let arrived = allocate(program.1, OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        fill(queue, arrived, &[0], 4).unwrap();
        let most = program.meet(queue, [arrived.0, 0], None).unwrap();
        let copied = allocate(program.1, OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        copy(queue, copied, arrived, 4).unwrap();
        sync(queue).unwrap();
        assert!(most > 2 && runtime.read_word(copied).unwrap() == most);
        assert_fails(
            program.meet(queue, [arrived.0, 0], Some(most + 1)),
            OL_ERRC_INVALID_SIZE,
            &[],
        );

        fill(queue, arrived, &[0], 4).unwrap();
        program.meet(queue, [arrived.0, 8], Some(3)).unwrap();
        assert_fails(sync(queue), OL_ERRC_BACKEND_FAILURE, &[]);
    });
}

fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Checks that the times which a tool gets for a host function enclose it, and that it is enclosed
/// by the calls. `pause` comes between two such checks.
pub fn check_times(pause: impl FnOnce()) {
    /// How far from the host's clock the library may take the device's to be, on a busy machine.
    const SLACK: u64 = 2_000_000;
    static TIMES: Mutex<Vec<u64>> = Mutex::new(Vec::new());
    static REPORTS: Mutex<Vec<[u64; 2]>> = Mutex::new(Vec::new());
    unsafe extern "C" fn note(record: *const olx_tool_record_t, _: *mut c_void) {
        REPORTS.lock().unwrap().push(unsafe { [(*record).StartTime, (*record).EndTime] });
    }
    let runtime = Runtime::start();
    let (queue, phases) = (queue(runtime.gpus[0]).unwrap(), OLX_TOOL_PHASE_EXECUTED.0 as _);
    check(unsafe { olxSubscribe(phases, Some(note), ptr::null_mut(), ptr::null_mut()) }).unwrap();
    let round = || {
        let note_time = || TIMES.lock().unwrap().push(now());
        host_function(queue, move || {
            note_time();
            thread::sleep(Duration::from_millis(20));
            note_time();
        })
        .unwrap();
        sync(queue).unwrap();
        note_time();
        thread::sleep(Duration::from_millis(20));
    };
    round();
    pause();
    round();
    drop(runtime);
    let (times, reports) = (TIMES.lock().unwrap(), REPORTS.lock().unwrap());
    assert_eq!(reports.len(), 2);
    for (&[start, end], times) in reports.iter().zip(times.chunks(3)) {
        let is_right =
            start < times[0] + SLACK && (times[1] - SLACK..times[2] + SLACK).contains(&end);
        assert!(is_right, "{start} to {end} for {times:?}");
    }
}

pub fn asking_about_an_address_starts_no_device() {
    on_simulator("", || {
        let (runtime, mut bytes) = (Runtime::start(), [1u8, 0]);
        let start = bytes.as_mut_ptr();
        let calls = trace(|| {
            check(unsafe { olxMemcpy(NOW, start.add(1).cast(), start.cast(), 1) }).unwrap()
        });
        let asks = ["cuDevicePrimaryCtxGetState", "hsa_amd_pointer_info"];
        assert!(!calls.is_empty() && calls.iter().all(|call| asks.contains(&&**call)), "{calls:?}");
        assert_eq!((bytes, runtime.gpus.len()), ([1, 1], 2));
    });
}

pub fn a_held_copy_of_many_rows_takes_no_memory_for_each() {
    const ROWS: usize = 4 << 20;
    let peak_bytes = || unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as usize * 1024
    };
    on_simulator("", || {
        let (runtime, from, mut to) = (Runtime::start(), [7u8, 0].repeat(ROWS), vec![1u8; ROWS]);
        let (queue, (open, gate)) = (queue(runtime.gpus[0]).unwrap(), std::sync::mpsc::channel());
        host_function(queue, move || gate.recv().unwrap()).unwrap();
        let (before, places) = (peak_bytes(), [to.as_mut_ptr() as usize, from.as_ptr() as usize]);
        copy_rows(queue, [places[0], 1, 0], [places[1], 2, 0], [1, ROWS, 1]).unwrap();
        assert!(peak_bytes() - before < 8 * ROWS);
        open.send(()).unwrap();
        sync(queue).unwrap();
        assert!(!to.contains(&1) && !to.contains(&0));
    });
}
