//! Holds the readers of NVIDIA's formats against NVIDIA's tools, and feeds them damaged images.

use nvidia_tools::Toolkit;
use offload_image::bundle::{self, Kind, Member};
use offload_image::nvidia::{Contents, choose};
use offload_image::source;
use std::fs;
use std::path::Path;
use std::process::Command;

const PTX: &str = include_str!("sample.ptx");

fn ptx(arch: &str) -> Vec<u8> {
    PTX.replace("sm_90", arch).into()
}

/// Runs a tool that makes the file `out` from the file `in`.
fn convert(tool: &Path, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let output = Command::new(tool).args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read(folder.path().join("out")).unwrap()
}

fn cubin(toolkit: Toolkit, arch: &str) -> Vec<u8> {
    convert(&toolkit.ptxas().unwrap(), &["-arch", arch, "in", "-o", "out"], &ptx(arch))
}

fn fatbin(kind: &str, sm: &str, compression: &str, input: &[u8]) -> Vec<u8> {
    let (mode, image) =
        (format!("--compress-mode={compression}"), format!("--image3=kind={kind},sm={sm},file=in"));
    let arguments = ["--create=out", "-64", "--compress-all", &mode, &image];
    convert(&nvidia_tools::fatbinary().unwrap(), &arguments, input)
}

fn bundle_of(images: &[Vec<u8>]) -> Vec<u8> {
    let member = |image| (Kind::Ptx, Member { triple: "nvptx64-nvidia-cuda", arch: "", image });
    bundle::write(&images.iter().map(Vec::as_slice).map(member).collect::<Vec<_>>())
}

fn contents(image: &[u8], sm: u32) -> Result<Contents, offload_image::Error> {
    Ok(choose(image, sm)?[0].open()?.contents)
}

/// `sample.ptx` for sm_90, in every form but itself.
fn packed_forms() -> Vec<Vec<u8>> {
    let mut forms = Vec::from(Toolkit::ALL.map(|toolkit| cubin(toolkit, "sm_90")));
    for compression in ["none", "speed", "size"] {
        forms.push(fatbin("ptx", "90", compression, PTX.as_bytes()));
        forms.push(fatbin("elf", "90", compression, &forms[0]));
    }
    forms.push(bundle_of(&[ptx("sm_90"), forms[0].clone()]));
    forms
}

#[test]
fn the_cpu_gets_the_ptx_out_of_a_fatbin() {
    for compression in ["none", "speed", "size"] {
        let packed = fatbin("ptx", "90", compression, PTX.as_bytes());
        let text = source::for_cpu(&packed).unwrap().unwrap();
        assert_eq!(contents(&text, 90), contents(PTX.as_bytes(), 90));
        assert!(text.trim_ascii_end().ends_with(b"}") && !text.starts_with(&packed[..4]));
    }
    assert_eq!(source::for_cpu(&cubin(Toolkit::Cuda12, "sm_90")), Ok(None));
}

#[test]
fn every_form_of_a_module_has_the_same_contents() {
    let sizes = [("nothing", 0), ("bare", 0), ("mixed", 18), ("$by$value", 49), ("large", 5016)];
    let parameters: [&[_]; 5] = [
        &[],
        &[],
        &[(0, 1), (8, 8), (16, 2)],
        &[(0, 4), (16, 24), (40, 8), (48, 1)],
        &[(0, 1), (2, 5000), (5008, 8)],
    ];
    let variables = [
        ("table", 8),
        ("alias", 8),
        ("zeros", 1_000_000),
        ("pairs", 24),
        ("single", 4),
        ("counted", 12),
    ];
    let expected = Contents {
        parameters: sizes
            .iter()
            .zip(parameters)
            .map(|(it, list)| (it.0.into(), list.into()))
            .collect(),
        variables: variables.map(|(name, size)| (name.into(), size)).into(),
        argument_bytes: sizes.map(|(name, size)| (name.into(), size)).into(),
        constructors: ["c_3_ab_200", "a_2_ab_1000", "b_1_ab_65535"]
            .map(|name| format!("__init_array_object_{name}"))
            .into(),
        destructors: vec!["__fini_array_object_d_ab_101".into()],
        over_aligned: [].into(),
    };
    for image in [ptx("sm_90"), [PTX, "\0\0"].concat().into()].into_iter().chain(packed_forms()) {
        assert_eq!(contents(&image, 90).unwrap(), expected);
    }
    for toolkit in Toolkit::ALL {
        assert_eq!(contents(&cubin(toolkit, "sm_100"), 100).unwrap(), expected);
    }
}

#[test]
fn architectures_are_read_from_both_layouts_of_cubin_and_from_fatbins() {
    for (name, sm) in [("75", 75), ("90a", 90), ("100", 100), ("100a", 100), ("120", 120)] {
        let arch = format!("sm_{name}");
        let [old, new] = Toolkit::ALL.map(|toolkit| cubin(toolkit, &arch));
        for image in [fatbin("elf", name, "none", &new), old, new] {
            assert_eq!(choose(&image, sm).unwrap()[0].arch.to_string(), arch);
        }
    }
    let family = fatbin("ptx", "100f", "size", &ptx("sm_100f"));
    assert_eq!(choose(&family, 103).unwrap()[0].to_string(), "PTX for sm_100f");
}

#[test]
fn the_best_code_comes_first() {
    let cubins = ["sm_80", "sm_86"].map(|arch| cubin(Toolkit::Cuda12, arch));
    let image =
        bundle_of(&[&["sm_75", "sm_90a", "sm_86", "sm_100f"].map(ptx)[..], &cubins].concat());
    let order = |sm| {
        let codes = choose(&image, sm).unwrap();
        codes.iter().map(|code| format!("{:?}:{} ", code.form, code.arch)).collect::<String>()
    };
    assert_eq!(order(80), "Cubin:sm_80 Ptx:sm_75 ");
    assert_eq!(order(89), "Cubin:sm_86 Cubin:sm_80 Ptx:sm_86 Ptx:sm_75 ");
    assert_eq!(order(90), "Ptx:sm_90a Ptx:sm_86 Ptx:sm_75 ");
    assert_eq!(order(103), "Ptx:sm_100f Ptx:sm_86 Ptx:sm_75 ");
    assert_eq!(order(120), "Ptx:sm_86 Ptx:sm_75 ");
    assert!(choose(&image, 70).is_err());
}

#[test]
fn an_image_that_is_cut_short_is_refused() {
    for image in packed_forms() {
        (0..image.len()).for_each(|size| assert!(contents(&image[..size], 90).is_err(), "{size}"));
    }
    // Between two declarations, what is left of PTX is a smaller module.
    let last_kernel = PTX.rfind(".visible").unwrap() + 1..PTX.trim_end().len();
    last_kernel.for_each(|size| assert!(contents(&PTX.as_bytes()[..size], 90).is_err(), "{size}"));
}

#[test]
fn a_damaged_image_causes_no_panic() {
    let is_long = std::env::var("OFFLOAD_STRESS").is_ok_and(|value| value == "1");
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for image in packed_forms().into_iter().chain([ptx("sm_90")]) {
        let mut refused = 0;
        for _ in 0..if is_long { 30_000 } else { 1000 } {
            let mut image = image.clone();
            for _ in 0..=below(4) {
                // Headers are small and matter most, so they get half of the damage.
                let limit = [128, image.len()][below(2)];
                image[below(limit)] = [0, 0xff, below(256) as u8][below(3)];
            }
            refused += usize::from(contents(&image, 90).is_err());
        }
        assert!(refused > 100, "the damage should matter");
    }
}

/// Bundles are stored, so these bytes must be read for ever.
#[test]
fn version_1_of_the_bundle_format_is_fixed() {
    let words = [0x1_ad10_ff10u64, 168, 32, 40, 5, 72, 3, 160, 4, 120, 127, 129, 134, 140, 153];
    let rest = b"triple\0t\0arch\0sm_90\0olcc-members\x001\0\0\0\0\0\0code\0\0\0\0";
    let stored = [words.map(u64::to_le_bytes).as_flattened(), rest].concat();
    let member = Member { triple: "t", arch: "sm_90", image: b"code" };
    assert_eq!(bundle::members(&stored).unwrap(), [member]);
    assert_eq!(bundle::write(&[(Kind::Ptx, member)]), stored);

    let later = [&stored[..4], &[2], &stored[5..]].concat();
    assert!(bundle::members(&later).unwrap_err().to_string().contains("format version 2"));
}
