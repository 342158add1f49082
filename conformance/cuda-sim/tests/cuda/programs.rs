//! Every kind of image, on old and new drivers.

use crate::api::*;
use crate::harness::*;
use std::fs;

fn is_valid(device: Device, image: &[u8]) -> bool {
    output(|to| unsafe { olIsValidBinary(device, image.as_ptr().cast(), image.len(), to) }).unwrap()
}

/// Loads and launches. The simulator objects to any size of arguments but the exact one.
fn launch_mixed(runtime: &Runtime, device: Device, image: &[u8]) -> u32 {
    assert!(is_valid(device, image));
    let out = allocate(device, OL_ALLOC_TYPE_DEVICE, 4).unwrap();
    let program = Program::load(device, image).unwrap();
    assert_fails(program.run(NOW, c"mixed", &[1, out.0]), OL_ERRC_INVALID_ARGUMENT, &["18 bytes"]);
    program.run(NOW, c"mixed", &[7, out.0, 1000]).unwrap();
    program.destroy().unwrap();
    runtime.read_word(out).unwrap()
}

fn fatbin(kind: &str, name: &str, compression: &str) -> Vec<u8> {
    let path = scratch("fatbin");
    let member = format!("--image3=kind={kind},sm=90,file={}", file(name).display());
    let (create, mode) =
        (format!("--create={}", path.display()), format!("--compress-mode={compression}"));
    run(nvidia_tools::fatbinary().unwrap(), &[&create, &"-64", &"--compress-all", &mode, &member]);
    fs::read(path).unwrap()
}

#[test]
fn every_form_of_image_loads_on_every_driver() {
    for driver in ["11.8", "12.2", "12.9", "13.0"] {
        on_simulator(&format!("driver={driver}"), || {
            let runtime = Runtime::start();
            let launch = |image: &[u8]| launch_mixed(&runtime, runtime.gpus[0], image);
            launch(&image("sm_90.ptx"));
            launch(&[image("sm_90.ptx"), vec![0]].concat());
            launch(&image("12.cubin"));
            for compression in ["none", "speed", "size"] {
                launch(&fatbin("ptx", "sm_90.ptx", compression));
                launch(&fatbin("elf", "12.cubin", compression));
            }
            // Before 13.0 the last of these has to fall back on its PTX.
            for names in [&["sm_90.ptx"][..], &["12.cubin"], &["13.cubin", "sm_90.ptx"]] {
                assert_eq!(launch(&bundle_of(names)), 1007);
            }
        });
    }
}

/// No CPU code is at hand, so these results are those of the PTX.
#[test]
fn the_ptx_keeps_a_leaders_branch_and_reads_anew_after_a_barrier() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let out = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 8).unwrap();
        let program = Program::load(out.1, &image("sm_90.ptx")).unwrap();
        for (kernel, expected) in [(c"ticket", [6u32, 5]), (c"reread", [1234, 1239])] {
            runtime.write(out, &5u64.to_le_bytes()).unwrap();
            program.launch(NOW, kernel, &[out.0], (32, 0)).unwrap();
            assert_eq!(runtime.read(out, 8).unwrap(), expected.map(u32::to_le_bytes).concat());
        }
    });
}

#[test]
fn a_bundle_from_llvms_tool_serves_the_gpu_and_the_cpu() {
    on_simulator("", || {
        let member =
            |name, triple| format!("--image=file={},triple={triple}", file(name).display());
        let (gpu, cpu) = (member("12.cubin", "nvptx64-nvidia-cuda"), member("cpu.bin", "x86_64"));
        run("llvm-offload-binary-22", &[&gpu, &cpu, &"-o", &scratch("bundle")]);
        let (runtime, bundle) = (Runtime::start(), fs::read(scratch("bundle")).unwrap());
        for device in [runtime.gpus[0], runtime.cpu] {
            assert_eq!(launch_mixed(&runtime, device, &bundle), 1007);
        }
    });
}

#[test]
fn a_mismatch_says_what_the_image_holds_and_what_the_device_needs() {
    on_simulator("arch=sm_80", || {
        let (runtime, bundle) = (Runtime::start(), bundle_of(&["12.cubin", "sm_90.ptx"]));
        let words =
            ["a bundle of a cubin for sm_90, PTX for sm_90 and an", "needs a cubin for sm_80"];
        assert!(!is_valid(runtime.gpus[0], &bundle));
        assert_fails(Program::load(runtime.gpus[0], &bundle), OL_ERRC_INVALID_BINARY, &words);
        let refusal = Program::load(runtime.cpu, &image("12.cubin"));
        assert_fails(refusal, OL_ERRC_INVALID_BINARY, &["a cubin for sm_90", "CPU image"]);
    });
}

#[test]
fn a_refusal_by_the_driver_comes_with_its_log() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let ptx = String::from_utf8(image("sm_90.ptx")).unwrap();
        let load = |ptx: String| Program::load(runtime.gpus[0], ptx.as_bytes());
        let words = ["CUDA_ERROR_INVALID_PTX", "PTX for sm_90", "unresolved extern 'nowhere'"];
        assert_fails(
            load(format!("{ptx}\n.extern .func nowhere();")),
            OL_ERRC_INVALID_BINARY,
            &words,
        );
        let words = ["with CUDA 12.9", "unsupported .version 9.9"];
        assert_fails(
            load(ptx.replace(".version 7.8", ".version 9.9")),
            OL_ERRC_INVALID_BINARY,
            &words,
        );
    });
}

#[test]
fn constructors_and_destructors_run_in_order() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let farewell = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        for name in ["sm_90.ptx", "12.cubin"] {
            let program = Program::load(farewell.1, &bundle_of(&[name])).unwrap();
            assert_eq!(runtime.read_word(program.variable(c"Digits").unwrap()), Ok(123));
            runtime.write(farewell, &[0; 4]).unwrap();
            runtime
                .write(program.variable(c"Farewell").unwrap(), &farewell.0.to_le_bytes())
                .unwrap();
            program.destroy().unwrap();
            assert_eq!(runtime.read_word(farewell), Ok(12));
        }
    });
}

#[test]
fn a_launch_can_have_all_of_the_shared_memory() {
    on_simulator("", || {
        for name in ["sm_90.ptx", "12.cubin"] {
            let runtime = Runtime::start();
            let out = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 8).unwrap();
            let program = Program::load(out.1, &bundle_of(&[name])).unwrap();
            let launch = |bytes| program.launch(NOW, c"share", &[out.0, bytes / 4 - 1], (2, bytes));
            // The kernel has 1 KiB of its own.
            for bytes in [47 << 10, (47 << 10) + 4, 226 << 10] {
                launch(bytes).unwrap();
                assert_eq!(runtime.read(out, 8).unwrap(), [102, 0, 0, 0, 100, 0, 0, 0]);
            }
            assert!(launch((226 << 10) + 4).is_err());

            let kernel = program.symbol(c"mixed", OL_SYMBOL_KIND_KERNEL).unwrap();
            let best =
                output(|to| unsafe { olCalculateOptimalOccupancy(out.1, kernel, 200 << 10, to) });
            assert_eq!(best, Ok(1024));
        }
    });
}

#[test]
fn over_aligned_arguments_are_moved_to_where_the_gpu_wants_them() {
    for driver in ["driver=12.2", "driver=12.9"] {
        on_simulator(driver, || {
            let runtime = Runtime::start();
            let out = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
            for (name, addend) in [("sm_90.ptx", 1), ("12.cubin", 2)] {
                let program = Program::load(out.1, &bundle_of(&[name])).unwrap();
                let arguments = [out.0, addend, 0, 0, 40, 0, 0, 0];
                assert_fails(
                    program.run(NOW, c"wide", &arguments[..7]),
                    OL_ERRC_INVALID_ARGUMENT,
                    &["64 bytes"],
                );
                program.run(NOW, c"wide", &arguments).unwrap();
                assert_eq!(runtime.read_word(out), Ok(40 + addend as u32));
            }
        });
    }
}
