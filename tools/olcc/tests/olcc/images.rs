//! Loading: each copy stands alone, and nothing that is damaged gets as far as `dlopen`.

use fastrand::Rng;
use offload_exec::{LoadError, LoadOptions, Module, check};
use olcc::Options;

use crate::harness::{Shape, Target, compile, is_stress_run};

fn counter_image() -> Vec<u8> {
    let source = "u32 count = 10; KERNEL k(u32 *out) { *out = ++count; }";
    compile("k.c", source, &Options::default()).image
}

#[test]
fn each_load_has_its_own_globals_and_few_keep_a_descriptor() {
    let image = counter_image();
    let mut copies: Vec<_> = (0..2000).map(|_| Target::reference(&image)).collect();
    assert!(std::fs::read_dir("/proc/self/fd").unwrap().count() < 1000);
    copies.truncate(5);
    copies.push(Target::reference(&image));
    for round in [11, 12] {
        copies.iter().for_each(|copy| assert_eq!(copy.output("k", Shape::line(1, 1), 1), [round]));
    }
}

#[test]
fn the_same_source_gives_the_same_image() {
    assert!(counter_image() == counter_image());
}

#[test]
fn foreign_files_are_named() {
    let own_program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let files: [(&[u8], _); 4] = [
        (b"", "empty"),
        (b".version 8.0\n.target sm_90\n", "PTX"),
        (b"BC\xc0\xde", "bitcode"),
        (&own_program, "ELF"),
    ];
    for (file, kind) in files {
        let message = check(file).unwrap_err().to_string();
        assert!(message.contains(kind) && message.contains("olcc"), "{message}");
    }
}

#[test]
fn every_truncation_is_refused() {
    let image = counter_image();
    assert!((0..image.len()).all(|length| check(&image[..length]).is_err()));
}

#[test]
fn a_damaged_image_is_refused_or_runs_as_before() {
    let (image, mut rng, mut refused) = (counter_image(), Rng::with_seed(1), 0);
    let rounds = if is_stress_run() { 300_000 } else { 5_000 };
    for _ in 0..rounds {
        let mut damaged = image.clone();
        // The headers and the manifest come first.
        let reach = if rng.bool() { 1024 } else { image.len() };
        (0..rng.u8(1..4)).for_each(|_| damaged[rng.usize(..reach)] = rng.u8(..));
        match Module::load(&damaged, LoadOptions::default()) {
            Ok(module) => assert_eq!(
                Target { label: "damaged".into(), module }.output("k", Shape::line(1, 1), 1),
                [11]
            ),
            Err(LoadError::InvalidImage(_)) => refused += 1,
            Err(other) => panic!("{other}"),
        }
    }
    assert!(refused > rounds / 2);
}

#[test]
fn a_damaged_manifest_with_a_good_checksum_is_still_parsed_safely() {
    let (image, mut rng, mut refused) = (counter_image(), Rng::with_seed(2), 0);
    let note = image.windows(8).position(|window| window == b"Offload\0").unwrap();
    for _ in 0..if is_stress_run() { 1_000_000 } else { 20_000 } {
        let mut damaged = image.clone();
        damaged[note - 12 + rng.usize(..200)] = rng.u8(..);
        refused +=
            u32::from(offload_image::cpu::seal(&mut damaged).is_err() || check(&damaged).is_err());
    }
    assert!(refused > 0);

    let mut newer = image.clone();
    newer[note + 8] = 99;
    assert!(check(&newer).unwrap_err().to_string().contains("format version 99"));
}
