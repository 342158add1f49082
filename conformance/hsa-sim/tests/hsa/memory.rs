//! Managed memory with and without SVM, pinning, peers and other libraries' memory.

use crate::api::*;
use crate::harness::*;
use crate::queues::stall;
use std::sync::atomic::Ordering;

const RESERVE: &str = "hsa_amd_vmem_address_reserve";
const SVM_SWITCH: &str = "LIBOMPTARGET_AMDGPU_SHARED_ALLOC_SVM";

fn is_accessible(device: Device, memory: Buffer, size: usize) -> bool {
    output(|to| unsafe { olxMemIsAccessible(device, memory.0 as _, size, to) }).unwrap()
}

fn use_managed_memory(runtime: &Runtime) {
    const SIZE: usize = (2 << 20) + 12;
    let (gpu, peer) = (runtime.gpus[0], runtime.gpus[1]);
    let managed = allocate(gpu, OL_ALLOC_TYPE_MANAGED, SIZE).unwrap();
    let device = allocate(gpu, OL_ALLOC_TYPE_DEVICE, SIZE).unwrap();
    let bytes = || unsafe { std::slice::from_raw_parts_mut(managed.0 as *mut u8, SIZE) };
    let (own, inner) = (queue(gpu).unwrap(), managed.at(SIZE - 4));
    let base = output(|to: *mut usize| unsafe {
        olGetMemInfo(inner.0 as _, OL_MEM_INFO_BASE, 8, to.cast())
    });
    assert_eq!(base.unwrap(), managed.0);
    assert!(is_accessible(peer, inner, 4) && !is_accessible(gpu, inner, 5));
    assert_fails(register(gpu, managed, 64), OL_ERRC_INVALID_ARGUMENT, &["expected host memory"]);

    fill(own, managed, &[1, 2, 3, 4], SIZE).unwrap();
    fill(own, managed.at(8), &[5, 6, 7, 8], 4000).unwrap();
    copy(own, device, managed, SIZE).unwrap();
    fill(own, managed, &[0], SIZE).unwrap();
    copy(own, managed, device, SIZE).unwrap();
    sync(own).unwrap();
    let mut expected = [1, 2, 3, 4].repeat(SIZE / 4);
    expected[8..4008].copy_from_slice(&[5, 6, 7, 8].repeat(1000));
    assert!(bytes() == expected && runtime.read(managed, SIZE).unwrap() == expected);

    bytes()[SIZE - 4..].copy_from_slice(&1u32.to_le_bytes());
    for device in [gpu, peer] {
        Program::standard(device).unwrap().run(NOW, c"step", &[inner.0, 1]).unwrap();
    }
    assert_eq!(bytes()[SIZE - 4..], 13u32.to_le_bytes());
    managed.free().unwrap();
}

#[test]
fn managed_memory_is_svm_only_where_that_works_and_is_right_everywhere() {
    for settings in ["version=1.0", "version=1.6", "version=1.12", "svm=off", "version=1.14"] {
        on_simulator(settings, || {
            for switch in ["", "false", "1"] {
                unsafe { std::env::set_var(SVM_SWITCH, switch) };
                let calls = trace(|| use_managed_memory(&Runtime::start()));
                let reserved = usize::from(settings == "version=1.14" && switch != "false");
                assert_eq!(count(&calls, RESERVE), reserved);
                assert_eq!(count(&calls, "hsa_amd_vmem_address_free"), reserved);
                assert_eq!(count(&calls, "hsa_amd_memory_lock"), 0);
            }
        });
    }
}

#[test]
fn a_full_device_gives_back_its_cached_blocks() {
    on_simulator("memory=4", || {
        let runtime = Runtime::start();
        let take = |size| allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, size);
        let blocks = [1 << 20; 4].map(|size| take(size).unwrap());
        assert_fails(take(1), OL_ERRC_OUT_OF_RESOURCES, &["asking for 4096 bytes"]);
        blocks.into_iter().for_each(|block| block.free().unwrap());
        take(3 << 20).unwrap();
    });
}

#[test]
fn pinned_memory_is_copied_directly_by_either_of_its_addresses() {
    on_simulator("", || {
        let (runtime, mut bytes) = (Runtime::start(), vec![0u8; 3 << 20]);
        let (gpu, host) = (runtime.gpus[0], runtime.pageable(&mut bytes));
        let device = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 3 << 20).unwrap();
        let alias = output(|to| unsafe { olMemRegister(gpu, host.0 as _, 3 << 20, 0, to) });
        let alias = Buffer(alias.unwrap() as usize, gpu);
        assert_ne!(alias.0, host.0);
        for (name, value) in [(host, 1), (alias, 2)] {
            fill(NOW, device, &[value], 3 << 20).unwrap();
            let calls = trace(|| copy(NOW, name.at(1), device, (3 << 20) - 1).unwrap());
            assert_eq!(count(&calls, "hsa_amd_memory_async_copy"), 1);
            assert!(bytes[0] == 0 && bytes[1..].iter().all(|&byte| byte == value));
        }
        assert_fails(
            copy(NOW, alias.at(1), device, 3 << 20),
            OL_ERRC_INVALID_SIZE,
            &["registered"],
        );
    });
}

#[test]
fn a_lock_outlives_every_pin_that_starts_at_its_address() {
    on_simulator("", || {
        let (runtime, mut bytes) = (Runtime::start(), vec![9u8; 8192]);
        let (host, [first, second]) =
            (runtime.pageable(&mut bytes), [0, 1].map(|it| runtime.gpus[it]));
        register(first, host, 100).unwrap();
        register(second, host, 8192).unwrap();
        unregister(first, host).unwrap();
        let device = allocate(second, OL_ALLOC_TYPE_DEVICE, 8192).unwrap();
        copy(NOW, device, Buffer(host.0, second), 8192).unwrap();
        assert_eq!(runtime.read(device, 8192).unwrap(), bytes);

        let pinned = allocate(first, OL_ALLOC_TYPE_HOST, 64).unwrap();
        let calls = trace(|| register(second, pinned, 64).unwrap());
        assert_eq!(count(&calls, "hsa_amd_memory_lock"), 0);
    });
}

#[test]
fn pins_of_growing_sizes_at_one_address_are_all_undone() {
    on_simulator("svm=off", || {
        let (runtime, mut bytes) = (Runtime::start(), vec![0u8; 5 * 4096]);
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        let (page, busy) = (bytes.as_ptr().align_offset(4096), queue(gpu).unwrap());
        for (offset, foreign_size) in [(0, 0), (4, 0), (4092, 0), (0, 4), (8, 4)] {
            let (host, mut unused) = (runtime.pageable(&mut bytes).at(page + offset), 0usize);
            let word = |at: usize| host.at(at).0 as *mut u32;
            if foreign_size > 0 {
                assert_eq!(
                    hsa!(hsa_amd_memory_lock(host.0, foreign_size, 0, 0, &raw mut unused)),
                    0
                );
            }
            // Pending work keeps each pin beyond its registration.
            let flag = stall(program, busy);
            for size in [8, 12, 16, 20, 24, 4000, 8192] {
                let seen = output(|to| unsafe { olMemRegister(gpu, host.0 as _, size, 0, to) });
                for at in [0, size - 4] {
                    unsafe { word(at).write(size as u32) };
                    program.run(NOW, c"step", &[seen.clone().unwrap() as usize + at, 1]).unwrap();
                    assert_eq!(unsafe { word(at).read() }, size as u32 * 3 + 1);
                }
                unregister(gpu, host).unwrap();
            }
            flag.store(1, Ordering::SeqCst);
            sync(busy).unwrap();
            if foreign_size > 0 {
                assert_eq!(hsa!(hsa_amd_memory_unlock(host.0)), 0);
            }
        }
    });
}

#[test]
fn peers_copy_directly_if_they_can_and_through_the_host_if_not() {
    for (settings, copies) in [("peers=on", 1), ("peers=off", 2)] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let [near, far] = [0, 1].map(|it| allocate(runtime.gpus[it], KINDS[0], 4).unwrap());
            assert_eq!(is_accessible(near.1, far, 4), copies == 1);
            runtime.write(near, &[1, 2, 3, 4]).unwrap();
            let calls = trace(|| copy(NOW, far, near, 4).unwrap());
            assert_eq!(count(&calls, "hsa_amd_memory_async_copy"), copies);
            assert_eq!(runtime.read(far, 4).unwrap(), [1, 2, 3, 4]);

            // No peer can reach a program's variable.
            let variable = Program::standard(near.1).unwrap().variable(c"Started").unwrap();
            assert!(is_accessible(near.1, variable, 4) && !is_accessible(far.1, variable, 4));
            copy(NOW, far, variable, 4).unwrap();
            assert_eq!(runtime.read_word(far).unwrap(), 7);
        });
    }
}

#[test]
fn overlapping_ranges_of_a_device_are_copied_as_by_memmove() {
    on_simulator("", || {
        let (runtime, size) = (Runtime::start(), (3 << 20) + 5);
        let mut expected: Vec<u8> = (0..size + 9).map(|at| (at % 251) as u8).collect();
        let memory = allocate(runtime.gpus[0], KINDS[0], expected.len()).unwrap();
        runtime.write(memory, &expected).unwrap();
        for (to, from) in [(9, 0), (2, 7)] {
            copy(NOW, memory.at(to), memory.at(from), size).unwrap();
            expected.copy_within(from..from + size, to);
            assert!(runtime.read(memory, expected.len()).unwrap() == expected);
        }
    });
}

#[test]
fn another_librarys_device_memory_can_be_used() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let mut address = 0usize;
        assert_eq!(hsa!(hsa_amd_memory_pool_allocate(DEVICE_POOL, 4096, 0, &raw mut address)), 0);
        let foreign = Buffer(address, runtime.gpus[0]);
        runtime.write(foreign.at(4092), &[5, 0, 0, 0]).unwrap();
        assert_eq!(runtime.read_word(foreign.at(4092)).unwrap(), 5);
        assert!(
            is_accessible(foreign.1, foreign, 4096) && !is_accessible(foreign.1, foreign, 4097)
        );
        assert!(!is_accessible(runtime.gpus[1], foreign, 1));
        assert_fails(register(foreign.1, foreign, 8), OL_ERRC_INVALID_ARGUMENT, &["is a GPU's"]);
        hsa!(hsa_amd_memory_pool_free(address));
    });
}
