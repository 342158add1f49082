//! Holds the reader of AMD code objects against clang's output, and feeds it damaged images.

use offload_image::amd::{Arch, Code, Hidden, choose};
use offload_image::bundle::{self, Kind, Member};
use std::process::Command;
use std::{env, fs};

const SOURCE: &str = "
#include <gpuintrin.h>
extern __gpu_local char Dynamic[];
[[gnu::visibility(\"default\")]] int Count;
__gpu_kernel void mixed(char Small, int *Out, short Medium) {
  *Out = Small + Medium + Dynamic[Small] + __gpu_num_threads_y() + Count;
}
__gpu_kernel void nothing(void) {}";

fn build(id: &str, version: u32) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.c"), SOURCE).unwrap();
    let mut clang = Command::new("clang-22");
    clang.args([
        "--target=amdgcn-amd-amdhsa",
        "-O2",
        "-ffreestanding",
        "-nogpulib",
        "-nostdlib",
        "in.c",
        "-oout",
    ]);
    clang.args([format!("-mcpu={id}"), format!("-mcode-object-version={version}")]);
    assert!(clang.current_dir(&folder).status().unwrap().success());
    fs::read(folder.path().join("out")).unwrap()
}

fn gpu(id: &str) -> [Arch; 1] {
    [Arch::parse(id).unwrap()]
}

fn bundle_of(images: &[Vec<u8>]) -> Vec<u8> {
    let member = |image| (Kind::Object, Member { triple: "amdgcn-amd-amdhsa", arch: "", image });
    bundle::write(&images.iter().map(Vec::as_slice).map(member).collect::<Vec<_>>())
}

#[test]
fn both_versions_give_the_same_arguments() {
    for version in [5, 6] {
        let image = build("gfx942", version);
        let code = &choose(&image, &gpu("gfx942")).unwrap()[0];
        let kernels = code.open().unwrap();
        let (mixed, nothing) = (&kernels["mixed"], &kernels["nothing"]);
        assert_eq!((code.version, mixed.explicit_bytes, mixed.block_bytes), (version, 18, 280));
        assert_eq!(mixed.parameters, [(0, 1), (8, 8), (16, 2)]);
        assert_eq!(code.variables().unwrap(), [("Count".into(), 4)].into());
        assert_eq!((&*nothing.symbol, nothing.block_bytes), ("nothing.kd", 0));
        for (offset, field) in
            [(8, Hidden::Groups(2)), (14, Hidden::GroupSize(1)), (120, Hidden::DynamicSharedBytes)]
        {
            assert!(mixed.hidden.contains(&(24 + offset, field)), "{field:?}");
        }
    }
    let refusal = choose(&build("gfx942", 4), &gpu("gfx942")).unwrap_err().to_string();
    assert!(refusal.contains("version 4; expected 5 or 6"), "{refusal}");
}

#[test]
fn the_most_specific_code_that_fits_comes_first() {
    let ids = ["gfx9-4-generic", "gfx942", "gfx942:xnack+", "gfx942:sramecc-", "gfx90a"];
    let image = bundle_of(&ids.map(|id| build(id, 6)));
    let chosen = |isas: &[Arch]| {
        let codes = choose(&image, isas).map_err(|refusal| refusal.to_string())?;
        Ok::<_, String>(codes.iter().map(|code| code.arch.to_string()).collect::<Vec<_>>())
    };
    assert_eq!(chosen(&gpu("gfx942:sramecc+:xnack+")).unwrap(), [ids[2], ids[1], ids[0]]);
    assert_eq!(chosen(&gpu("gfx942:sramecc-:xnack-")).unwrap(), [ids[3], ids[1], ids[0]]);
    assert_eq!(chosen(&gpu("amdgcn-amd-amdhsa--gfx950:xnack-")).unwrap(), [ids[0]]);
    assert_eq!(chosen(&[gpu("gfx999"), gpu(ids[0])].concat()).unwrap(), [ids[0]]);
    let refusal = chosen(&gpu("gfx1100")).unwrap_err();
    assert!(refusal.contains("for gfx942:xnack+") && refusal.contains("--target gfx1100"));
}

#[test]
fn only_target_ids_are_read_as_such() {
    for id in ["", "gfx", "gfxa", "gfx942:", "gfx942:xnack", "gfx942:xnack+:xnack-", "gfx9 -o x"] {
        assert_eq!(Arch::parse(id), None, "{id}");
    }
}

#[test]
fn a_code_object_that_is_cut_short_is_refused() {
    let (image, isas) = (build("gfx942", 5), gpu("gfx942"));
    for size in 0..image.len() {
        assert!(choose(&image[..size], &isas).and_then(|codes| codes[0].open()).is_err(), "{size}");
    }
}

#[test]
fn damage_gives_an_error_or_arguments_that_fit_their_block() {
    let image = build("gfx942", 6);
    let is_long = env::var("OFFLOAD_STRESS").is_ok_and(|value| value == "1");
    let (rounds, mut refused) = (if is_long { 300_000 } else { 10_000 }, 0);
    for seed in 0..rounds {
        let mut state: u64 = seed;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(11);
            (state >> 33) as usize % limit
        };
        let mut damaged = image.clone();
        for _ in 0..=below(3) {
            let reach = [600, 3000, image.len()][below(3)];
            damaged[below(reach)] = [0, 0xff, below(256) as u8][below(3)];
        }
        let Some(Ok(kernels)) = Code::read(&damaged).map(|code| code?.open()) else {
            refused += 1;
            continue;
        };
        for kernel in kernels.values() {
            let width = |field| match field {
                Hidden::GroupSize(_) | Hidden::Dimensions => 2,
                Hidden::Groups(_) | Hidden::DynamicSharedBytes => 4,
                Hidden::Queue => 8,
            };
            let ends = kernel.hidden.iter().map(|&(offset, field)| offset + width(field));
            let fits = ends.chain([kernel.explicit_bytes]).all(|end| end <= kernel.block_bytes);
            assert!(fits, "seed {seed}");
        }
    }
    assert!(refused > rounds / 10 && refused < rounds, "{refused}");
}
