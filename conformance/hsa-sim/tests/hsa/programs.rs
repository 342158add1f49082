//! Choosing code objects, and launching their kernels.

use crate::api::*;
use crate::harness::*;

#[test]
fn code_loads_on_exactly_the_gpus_that_it_suits() {
    let targets = ["gfx942", "gfx942:xnack+", "gfx9-4-generic", "gfx1100"];
    for (settings, suits) in [
        ("arch=gfx942", [true, false, true, false]),
        ("arch=gfx942:xnack+", [true, true, true, false]),
        ("arch=gfx950,version=1.6", [false, false, true, false]),
        ("arch=gfx1100", [false, false, false, true]),
    ] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let out = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 256).unwrap();
            for (target, suits) in targets.into_iter().zip(suits) {
                let loaded = Program::load(out.1, &bundle_of(&[target]));
                if !suits {
                    assert_fails(loaded, OL_ERRC_INVALID_BINARY, &[target, "olcc --target gfx"]);
                    continue;
                }
                loaded.unwrap().launch(NOW, c"reverse", &[out.0], (64, 256)).unwrap();
                assert_eq!(runtime.read_word(out).unwrap(), 63);
            }
        });
    }
}

#[test]
fn code_that_the_runtime_refuses_gives_way_to_the_next_best() {
    on_simulator("version=1.0", || {
        let runtime = Runtime::start();
        let refusal = Program::load(runtime.gpus[0], &image("gfx9-4-generic"));
        assert_fails(refusal, OL_ERRC_INVALID_BINARY, &["version 6", "extension 1.0"]);
    });
    on_simulator("fail=hsa_executable_load_agent_code_object:1:4112", || {
        let runtime = Runtime::start();
        let program = Program::load(runtime.gpus[0], &bundle_of(&["gfx9-4-generic", "gfx942"]));
        assert_eq!(runtime.read_word(program.unwrap().variable(c"Started").unwrap()).unwrap(), 7);
    });
}

#[test]
fn argument_blocks_of_different_sizes_can_alternate() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let out = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        let (program, queue) = (Program::standard(out.1).unwrap(), queue(out.1).unwrap());
        for round in 1..4 {
            let large: Vec<_> = [out.0].into_iter().chain([round; 1000]).collect();
            program.run(queue, c"last_of", &large).unwrap();
            (0..round).for_each(|_| program.run(queue, c"step", &[out.0, 0]).unwrap());
            sync(queue).unwrap();
            assert_eq!(runtime.read_word(out).unwrap(), round as u32 * 3u32.pow(round as u32));
        }
    });
}

#[test]
fn a_grid_of_more_threads_than_a_packet_can_count_is_refused() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let program = Program::load(runtime.gpus[0], &image("gfx942")).unwrap();
        let kernel = program.symbol(c"trap", OL_SYMBOL_KIND_KERNEL).unwrap();
        let launch = |x| {
            let shape = ol_kernel_launch_size_args_t {
                Dimensions: 1,
                NumGroups: ol_dimensions_t { x, y: 1, z: 1 },
                GroupSize: ol_dimensions_t { x: 1024, y: 1, z: 1 },
                DynSharedMemory: 0,
            };
            check(unsafe { olLaunchKernel(NOW, program.1, kernel, std::ptr::null(), 0, &shape) })
        };
        // With no twin, the launch is only checked.
        launch((1 << 22) - 1).unwrap();
        assert_fails(launch(1 << 22), OL_ERRC_INVALID_SIZE, &["NumGroups", "counts threads"]);
        let hidden = program.symbol(c"amdgcn.device.init", OL_SYMBOL_KIND_KERNEL);
        assert_fails(hidden, OL_ERRC_NOT_FOUND, &[]);
    });
}

#[test]
fn the_agents_limits_on_a_grid_count_groups() {
    for (settings, has_hips_limits) in [("version=1.6", false), ("version=1.14", true)] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            // With no twin, a launch is checked and runs nothing.
            let program = Program::load(runtime.gpus[0], &image("gfx942")).unwrap();
            let kernel = program.symbol(c"trap", OL_SYMBOL_KIND_KERNEL).unwrap();
            let launch = |axis: usize, groups: u32, threads: u32| {
                let along = |extent| {
                    let [x, y, z] = std::array::from_fn(|it| if it == axis { extent } else { 1 });
                    ol_dimensions_t { x, y, z }
                };
                let mut shape = one_group(1, 0);
                (shape.NumGroups, shape.GroupSize) = (along(groups), along(threads));
                check(unsafe {
                    olLaunchKernel(NOW, program.1, kernel, std::ptr::null(), 0, &shape)
                })
            };
            for (axis, limit) in [i32::MAX as u32, 65535, 65535].into_iter().enumerate() {
                launch(axis, 4096, 16).unwrap();
                launch(axis, limit, 2).unwrap();
                assert_eq!(launch(axis, limit + 1, 1).is_err(), has_hips_limits);
            }
            launch(0, (1 << 24) - 1, 256).unwrap();
        });
    }
}

#[test]
fn a_simulator_of_64_lanes_takes_no_twin_of_32() {
    isolated("lanes=64", || {
        assert_eq!(control("Findings", ()), 0);
        let runtime = Runtime::start();
        assert_eq!(device_info::<u32>(runtime.gpus[0], OLX_DEVICE_INFO_WARP_SIZE), 64);
        assert_fails(Program::standard(runtime.gpus[0]), OL_ERRC_INVALID_BINARY, &[]);
        assert_eq!(control("Findings", ()), 1);
    });
}
