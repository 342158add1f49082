//! Holds the product to the record of its released ABI, in `conformance/abi/`.

use anyhow::{Result, ensure};
use std::fs;
use xtask::abi::{compare, current, folder, header, recorded};
use xtask::install::{self, copy_tree, link_arguments};
use xtask::shell::{CommandExt, command, scratch};
use xtask::sim::{Driver, Simulator};

#[test]
fn is_as_released() -> Result<()> {
    let prefix = install::stage()?;
    match compare(&current(&prefix)?)? {
        0 => println!("the ABI is as released"),
        added => println!("{added} facts are new; `cargo xtask abi` records them for the release"),
    }
    Ok(())
}

/// The check can fail: each of these edits to a copy of the header breaks a recorded fact.
#[test]
fn notices_changes() -> Result<()> {
    const EDITS: [(&str, &str, &str); 5] = [
        ("OL_ERRC_HOST_IO = 2", "OL_ERRC_HOST_IO = 99", "OL_ERRC_HOST_IO"),
        ("olMemFree(void *", "olMemFree(char *", "function olMemFree:"),
        ("uint32_t y;", "uint32_t w; uint32_t y;", "ol_dimensions_t.z"),
        (
            "size_t DynSharedMemory;",
            "size_t DynSharedMemory; int More;",
            "ol_kernel_launch_size_args_t: size",
        ),
        ("cb_t)(void *UserData)", "cb_t)(int UserData)", "ol_host_function_cb_t"),
    ];
    let copy = scratch("abi/edited")?;
    copy_tree("include/offload", &["h"], &copy)?;
    let mut text = fs::read_to_string(copy.join("OffloadAPI.h"))?;
    for (from, to, _) in EDITS {
        text = text.replace(from, to);
    }
    fs::write(copy.join("OffloadAPI.h"), text)?;
    let (was, is) = (recorded("level22.txt")?, header::facts(&copy.join("OffloadExt.h"))?);
    for (_, edit, fact) in EDITS {
        ensure!(was.difference(&is).any(|it| it.contains(fact)), "`{edit}` goes unnoticed");
    }
    Ok(())
}

#[test]
fn released_images_run() -> Result<()> {
    let prefix = install::stage()?;
    let build = |name: &str| -> Result<_> {
        let (mut cc, program) = (command("cc"), scratch("abi")?.join(name));
        cc.arg(folder().join(name).with_extension("c")).arg("-I").arg(prefix.include());
        cc.args(link_arguments(&prefix.library())).arg("-o").arg(&program).run()?;
        Ok(program)
    };
    let (load, load_waits) = (build("load")?, build("load_waits")?);
    // In version 1, a loop with a barrier in it never lets another group run.
    let kernels = ["tickets", "in_turn", "by_groups", "side_by_side"];
    let versions = [(1, &kernels[..2]), (2, &kernels[..3]), (4, &kernels[..])];
    for (version, waiting_kernels) in versions {
        let start = |program, image: &str, devices: &str| {
            let mut start = command(program);
            start.arg(folder().join(format!("{image}-v{version}.bin")));
            start.env("OFFLOAD_DEVICES", devices);
            start
        };
        for executor in ["vector", "reference"] {
            let setting = [("OFFLOAD_CPU_EXECUTOR", executor)];
            for image in ["image", "bundle"] {
                start(&load, image, "cpu").arg(executor).envs(setting).run()?;
            }
            start(&load_waits, "waits", "cpu").args(waiting_kernels).envs(setting).run()?;
        }
        for (driver, devices) in [(Driver::Cuda, "cuda"), (Driver::Hsa, "hsa")] {
            let simulator = Simulator::build(driver)?.environment("");
            start(&load, "bundle", devices).arg("native").envs(simulator).run()?;
        }
        println!("the images of format version {version} run");
    }
    for version in [2, 3, 4] {
        let mut checked = command(&load_waits);
        checked.arg(folder().join(format!("waits-checked-v{version}.bin")));
        checked.args(versions[1].1).env("OFFLOAD_DEVICES", "cpu").run()?;
    }
    Ok(())
}
