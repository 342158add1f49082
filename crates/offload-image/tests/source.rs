//! Holds the reader of LLVM IR against clang, and tries the choice of what to compile.

use offload_image::bundle::{self, Kind, Member};
use offload_image::source::{for_amd, for_cpu, for_nvidia, is_all_ir};
use offload_image::{amd, inventory, ir};
use std::process::Command;

const NVPTX: &str = "nvptx64-nvidia-cuda";
const AMDGCN: &str = "amdgcn-amd-amdhsa";

/// The source names every triple, and has a comdat, whose record comes before the module's triple.
fn clang(triple: &str, form: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let source = "inline int nvptx64() { return 1; } int amdgcn() { return nvptx64(); }";
    std::fs::write(folder.path().join("in.cpp"), source).unwrap();
    let mut clang = Command::new("clang-22");
    clang.args(["-target", triple, "-nogpulib", "-emit-llvm", form, "in.cpp", "-o", "-"]);
    let output = clang.current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn ptx(arch: &str) -> Vec<u8> {
    include_str!("sample.ptx").replace("sm_90", arch).into()
}

fn text(triple: &str, arch: &str) -> Vec<u8> {
    format!("; for {arch}\ntarget triple = \"{triple}\"\n").into()
}

/// From each member's triple, processor and image.
fn bundle_of(members: &[(&str, &str, Vec<u8>)]) -> Vec<u8> {
    let members = members.iter().map(|it| Member { triple: it.0, arch: it.1, image: &it.2 });
    bundle::write(&members.map(|member| (Kind::Bitcode, member)).collect::<Vec<_>>())
}

/// What the CPU device, an sm_90 and a gfx942 would compile.
fn chosen(image: &[u8]) -> [Option<Vec<u8>>; 3] {
    let gpu = [amd::Arch::parse("gfx942:sramecc+:xnack-").unwrap()];
    let [nvidia, amd] = [for_nvidia(image, 90), for_amd(image, &gpu)].map(|it| it.unwrap());
    [for_cpu(image).unwrap().as_deref(), nvidia, amd].map(|it| it.map(<[u8]>::to_vec))
}

#[test]
fn each_device_takes_the_ir_of_its_triple() {
    let takers = [
        (NVPTX, [true, true, false]),
        (AMDGCN, [false, false, true]),
        ("nvptx-nvidia-cuda", [false; 3]),
        ("x86_64-pc-linux-gnu", [false; 3]),
    ];
    for (triple, takes) in takers {
        for (form, name) in [("-c", "bitcode"), ("-S", "IR")] {
            let module = clang(triple, form);
            assert_eq!(inventory(&module), format!("LLVM {name} for {triple}"));
            let padded = [&module[..], &[0; 3]].concat();
            for image in [&module, &padded, &bundle_of(&[("", "", module.clone())])] {
                assert_eq!(chosen(image), takes.map(|it| it.then(|| module.clone())), "{triple}");
                assert!(is_all_ir(image));
            }
        }
    }
}

#[test]
fn damaged_bitcode_is_refused_or_read_within_its_bounds() {
    let good = clang(NVPTX, "-c");
    for length in 4..good.len() {
        assert!(for_cpu(&good[..length]).is_err(), "{length} bytes");
    }
    assert!(for_cpu(&[&good[..], b"more"].concat()).is_err());
    for bit in 32..8 * good.len() {
        let mut damaged = good.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let module = ir::Module::read(&damaged).unwrap();
        assert!(module.is_err() || module.is_ok_and(|it| damaged.starts_with(it.bytes)));
    }
}

#[test]
fn text_needs_a_triple_of_its_own() {
    let is_ir = |text: &str| ir::Module::read(text.as_bytes()).is_some();
    assert!(is_ir("\r\n; a comment\r\n@x = global i32 0\r\n\ttarget  triple=\"nvptx64\"\r\n"));
    assert!(!is_ir("; target triple = \"nvptx64\"\n@x = global i32 0\n"));
    assert!(!is_ir("const char *Module = R\"(\ntarget triple = \"nvptx64\"\n)\";\n"));
    assert!(!is_ir("target triple = \"nvptx64"));
    assert_eq!(inventory(b"define void @f() { ret void }"), "LLVM IR with no target triple");
}

#[test]
fn the_cpu_takes_the_newest_ptx_up_to_sm_90() {
    for (offered, best) in [
        (&["sm_70", "sm_90a", "sm_90", "sm_100"][..], "sm_90"),
        (&["sm_100", "sm_50", "sm_70"], "sm_70"),
        (&["sm_120", "sm_100"], "sm_100"),
    ] {
        let members = offered.iter().map(|&arch| (NVPTX, arch, ptx(arch)));
        let members: Vec<_> = [(NVPTX, "", text(NVPTX, ""))].into_iter().chain(members).collect();
        assert_eq!(chosen(&bundle_of(&members))[0], Some(ptx(best)), "{offered:?}");
    }
}

#[test]
fn a_bundle_says_which_processor_ir_is_for() {
    let member = |triple, arch| (triple, arch, text(triple, arch));
    let misfits =
        [member(NVPTX, "sm_100"), member(AMDGCN, "gfx90a"), member(AMDGCN, "gfx942:xnack+")];
    let image = bundle_of(&misfits);
    assert_eq!(chosen(&image), [Some(text(NVPTX, "sm_100")), None, None]);
    assert!(inventory(&image).contains("LLVM IR for amdgcn-amd-amdhsa (gfx90a)"));

    let nvidia = ["", "sm_70", "sm_80"].map(|arch| member(NVPTX, arch));
    let amd = ["", "gfx9-4-generic", "gfx942"].map(|arch| member(AMDGCN, arch));
    let [.., on_nvidia, on_amd] = chosen(&bundle_of(&[misfits, nvidia, amd].concat()));
    assert_eq!([on_nvidia, on_amd], [Some(text(NVPTX, "sm_80")), Some(text(AMDGCN, "gfx942"))]);
}

#[test]
fn code_for_the_device_itself_wins() {
    let portable = [(NVPTX, "", text(NVPTX, "")), (NVPTX, "sm_80", ptx("sm_80"))];
    assert_eq!(chosen(&bundle_of(&portable)), [Some(ptx("sm_80")), None, None]);
    assert!(!is_all_ir(&bundle_of(&portable)));

    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let header = std::fs::read(std::env::current_exe().unwrap()).unwrap()[..4096].to_vec();
    for own in [(&*host, "", b"damaged".to_vec()), ("", "", header)] {
        assert_eq!(chosen(&bundle_of(&[&portable[..], &[own]].concat()))[0], None);
    }
    let foreign = ("riscv64-unknown-linux-gnu", "", b"other".to_vec());
    assert!(chosen(&bundle_of(&[&portable[..], &[foreign]].concat()))[0].is_some());
}
