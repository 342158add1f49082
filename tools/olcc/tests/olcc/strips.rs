//! Groups that are interleaved, and so are alive at the same time on one thread.

use offload_exec::Fault;
use olcc::Options;

use crate::harness::{Fenced, Shape, Target, address, compile, run};

/// The targets of `source`, once it is known whether each of its kernels `interleaves` groups.
fn targets(source: &str, interleaves: &[bool]) -> Vec<Target> {
    let image = compile("k.c", source, &Options::default()).image;
    let kernels = offload_image::cpu::parse(&image).unwrap().kernels;
    let found = kernels.iter().map(|it| it.variants.iter().all(|it| it.interleaves_groups));
    assert_eq!(Vec::from_iter(found), interleaves);
    Target::all(&image)
}

#[test]
fn each_has_its_own_static_and_dynamic_shared_memory() {
    let source = "static __gpu_local u32 fixed[8][16]; extern __gpu_local u32 dynamic[];
    KERNEL k(u32 *out, u32 *in, u32 last) {
        fixed[TY][TX] = in[GID];
        dynamic[last - TID] = GROUP;
        SYNC;
        u32 first = dynamic[last];
        SYNC;
        out[GID] = fixed[7 - TY][TX] + ((dynamic[last - 127 + TID] + first) << 15);
    }";
    let mut input = Vec::from_iter(0..150 * 2 * 128u32);
    let expected = Vec::from_iter(input.iter().map(|id| (id ^ 0x70) + ((id / 128) << 16)));
    for target in targets(source, &[true]) {
        // From as many groups at once as there may be, to one.
        for dynamic_shared_bytes in [512, 4096 - 512, 9000 * 4, 200 << 10, 516] {
            let shape = Shape { dynamic_shared_bytes, ..Shape::new([150, 2, 1], [16, 8, 1]) };
            let (mut out, last) = (vec![0; input.len()], u64::from(dynamic_shared_bytes) / 4 - 1);
            target.run("k", shape, &[address(&mut out), address(&mut input), last]);
            assert!(out == expected, "{dynamic_shared_bytes} bytes on {}", target.label);
        }
    }
}

#[test]
fn a_kernel_that_could_tell_runs_one_group_at_a_time() {
    let kernel = |name, code| {
        format!(
            "KERNEL {name}(u32 *out) {{ t[TY][TX] = out[GID]; SYNC; u32 x = t[0][TX]; {code} out[GID] = x; }}"
        )
    };
    let source = [
        "static __gpu_local u32 t[4][16] __attribute__((aligned(64)));".into(),
        kernel("plain", ""),
        kernel("looks", "x += (uintptr_t)&t[0][0] % 65536;"),
        kernel("waits", "while (__atomic_load_n(out + 999, __ATOMIC_ACQUIRE));"),
    ];
    for target in targets(&source.concat(), &[true, false, false]) {
        let shape = Shape::new([9, 1, 1], [16, 4, 1]);
        assert_eq!(target.output("looks", shape, 9 * 64), [0; 9 * 64], "{}", target.label);
    }
}

#[test]
fn a_bad_access_names_its_own_group() {
    let source = "static __gpu_local u32 t[4][16];
    KERNEL k(u32 *out) { t[TY][TX] = out[TX]; SYNC; out[GROUP == 5 ? 1024 + TX : TX] = t[0][TX]; }";
    for target in targets(source, &[true]) {
        let (mut out, shape) = (Fenced::<u32>::new(1024), Shape::new([9, 1, 1], [16, 4, 1]));
        let outcome = run(target.kernel("k"), shape, &[address(&mut out)]);
        let Err(Fault::Address(_, message)) = outcome else { panic!("{outcome:?}") };
        assert!(message.contains("group [5, 0, 0]"), "{}: {message}", target.label);
    }
}
