//! Finding the runtime, its versions, and living beside other backends.

use crate::api::*;
use crate::harness::*;

fn platform_text(property: ol_platform_info_t) -> String {
    let _runtime = Runtime::start();
    let mut platforms = Vec::<ol_platform_handle_t>::new();
    check(unsafe { olxIteratePlatforms(Some(collect), (&raw mut platforms).cast()) }).unwrap();
    text(|size, to| unsafe { olGetPlatformInfo(platforms[1], property, size, to) })
}

#[test]
fn debians_real_runtime_gives_devices_or_says_why_not() {
    isolated("", || {
        let reason = platform_text(OLX_PLATFORM_INFO_ABSENCE_REASON);
        let has_driver =
            ["/dev/kfd", "/dev/dxg"].iter().any(|it| std::path::Path::new(it).exists());
        let is_loaded =
            std::fs::read_to_string("/proc/self/maps").unwrap().contains("libhsa-runtime64");
        let lacks_driver = reason.starts_with("there is no AMD GPU driver");
        assert_eq!([is_loaded, !lacks_driver], [has_driver; 2], "{reason}");
        // Once it is loaded, that reason comes only after every function that we need has been found.
        let _real = unsafe { libloading::Library::new("libhsa-runtime64.so.1") }.unwrap();
        for _ in 0..2 {
            assert_eq!(platform_text(OLX_PLATFORM_INFO_ABSENCE_REASON), reason);
        }
    });
}

#[test]
fn an_unusable_runtime_is_explained() {
    for (settings, reason) in [
        ("devices=0", "the HSA runtime reports no GPU"),
        ("fail=hsa_init:1:4096", "hsa_init failed with status 0x1000: HSA_STATUS_ERROR"),
        ("fail=hsa_agent_iterate_isas:2:77", "GPU 1: hsa_agent_iterate_isas failed"),
    ] {
        on_simulator(settings, || {
            assert!(platform_text(OLX_PLATFORM_INFO_ABSENCE_REASON).contains(reason));
        });
    }
}

#[test]
fn each_version_is_shown_and_lacks_the_functions_that_came_later() {
    for version in ["1.0", "1.6", "1.12", "1.14"] {
        on_simulator(&format!("version={version}"), || {
            let shown = platform_text(OL_PLATFORM_INFO_VERSION);
            assert_eq!(shown, format!("HSA 1.1, AMD {version}"));
            let found = unsafe { SIMULATOR.get::<Option<fn()>>("hsa_amd_vmem_address_reserve") };
            assert_eq!(found.is_ok_and(|found| found.is_some()), version != "1.0");
        });
    }
}

#[test]
fn listing_devices_gives_their_facts_and_takes_nothing() {
    on_simulator("devices=3,arch=gfx90a,memory=512", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[2];
        let of = |property| text(|size, to| unsafe { olGetDeviceInfo(gpu, property, size, to) });
        assert_eq!(of(OLX_DEVICE_INFO_ARCHITECTURE), "gfx90a");
        assert_eq!(of(OL_DEVICE_INFO_UID), "GPU-00000000000051a2");
        assert_eq!(device_info::<u64>(gpu, OL_DEVICE_INFO_GLOBAL_MEM_SIZE), 512 << 20);
        assert_eq!(device_info::<u64>(gpu, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE), 64 << 10);
        assert_eq!(control("LiveObjects", ()), 1);
    });
}

#[test]
fn a_cuda_an_hsa_and_a_cpu_device_work_together() {
    on_simulator("devices=1", || {
        let cuda_sim = load_simulator("cuda");
        let runtime = Runtime::start();
        let devices = [runtime.gpus[0], runtime.gpus[2], runtime.cpu];
        let arch = OLX_DEVICE_INFO_ARCHITECTURE;
        let arch = |device| text(|size, to| unsafe { olGetDeviceInfo(device, arch, size, to) });
        assert_eq!([arch(devices[0]), arch(devices[1])], ["sm_90", "gfx942"]);
        let stations = devices.map(|device| {
            let word = allocate(device, OL_ALLOC_TYPE_DEVICE, 4).unwrap();
            (Program::standard(device).unwrap(), queue(device).unwrap(), word)
        });

        // One word visits every pair of devices in both directions, with no wait on the host.
        let (open, gate) = std::sync::mpsc::channel();
        host_function(stations[0].1, move || gate.recv().unwrap()).unwrap();
        fill(stations[0].1, stations[0].2, &[0], 4).unwrap();
        let (route, mut expected) = ([0, 1, 2, 0, 2, 1, 0].repeat(3), 0u32);
        for (turn, pair) in route.windows(2).filter(|pair| pair[0] != pair[1]).enumerate() {
            let ((_, before, from), (program, queue, to)) = (stations[pair[0]], stations[pair[1]]);
            // The sender and the receiver take turns at making the copy.
            let copier = if turn % 4 < 2 { before } else { queue };
            follow(copier, before).unwrap();
            copy(copier, to, from, 4).unwrap();
            follow(queue, copier).unwrap();
            program.run(queue, c"step", &[to.0, turn + 1]).unwrap();
            expected = expected.wrapping_mul(3).wrapping_add(turn as u32 + 1);
        }
        open.send(()).unwrap();
        sync(stations[0].1).unwrap();
        assert_eq!(runtime.read_word(stations[0].2).unwrap(), expected);
        drop(runtime);
        for name in ["cudaSimFindings", "cudaSimLiveObjects"] {
            assert_eq!(unsafe { cuda_sim.get::<extern "C" fn() -> usize>(name) }.unwrap()(), 0);
        }
    });
}
