//! `olcc --check`: it finds each planted bug, and nothing in kernels that only look like one.

use std::ops::Range;
use std::sync::Arc;

use offload_exec::{Heap, LoadOptions, Module};
use olcc::Options;

use crate::harness::{Shape, run};
use crate::support::{assert_has, build, kernel_file, quick};

/// Three allocations 16 bytes apart, of which the last was freed.
#[derive(Debug)]
struct Neighbours([Range<usize>; 3]);

impl Heap for Neighbours {
    fn live(&self, address: usize) -> Option<Range<usize>> {
        self.0[..2].iter().find(|extent| extent.contains(&address)).cloned()
    }

    fn freed(&self, address: usize) -> Option<Range<usize>> {
        self.0[2].contains(&address).then(|| self.0[2].clone())
    }
}

/// Each kernel of `planted.cu` that has a bug: the group and thread to blame, and what to say.
const BUGS: [(&str, [u32; 2], &[&str]); 36] = [
    ("past_the_end", [1, 63], &["out of bounds: the write of 4 bytes", "offset 256 of the alloc"]),
    ("into_a_neighbour", [0, 0], &["out of bounds", "offset 272 of the allocation"]),
    ("before_the_start", [0, 0], &["out of bounds: the read", "offset -4 of", "(256 bytes)"]),
    ("through_a_struct", [0, 32], &["out of bounds: the atomic write"]),
    ("wide_copy", [0, 63], &["out of bounds: the read of 12 bytes", "offset 252"]),
    ("misaligned", [0, 0], &["misaligned address", "a multiple of 16"]),
    ("null_pointer", [0, 0], &["invalid address", "null pointer"]),
    ("freed", [0, 0], &["use of freed memory: the read"]),
    ("shared_neighbour", [0, 63], &["offset 256 of shared variable `first`"]),
    ("shared_through_memory", [0, 63], &["offset 256 of shared variable `first`"]),
    ("dynamic_too_small", [0, 32], &["offset 256 of dynamic shared memory (256 bytes)"]),
    ("private_array", [0, 4], &["offset 16 of variable `own` (16 bytes)"]),
    ("global_array", [0, 8], &["offset 32 of variable `table`"]),
    ("constant_written", [0, 0], &["write to a constant"]),
    ("missing_barrier", [0, 32], &["race", "the write of", "the read by thread [31, 0, 0]"]),
    ("missing_second_barrier", [0, 32], &["race", "`tile`", "the write by thread [0, 0, 0]"]),
    ("warp_barrier_for_two_warps", [0, 32], &["race", "the read by thread [0, 0, 0]"]),
    ("half_a_warp_meets", [0, 0], &["race", "the write by thread [16, 0, 0]"]),
    ("lockstep", [0, 1], &["race", "the read by thread [0, 0, 0]"]),
    ("fence_for_a_barrier", [0, 1], &["race", "the write by thread [0, 0, 0]"]),
    ("two_writers", [0, 1], &["race", "the write of 1 byte at", "the write by thread [0, 0, 0]"]),
    ("atomic_and_plain", [0, 1], &["race", "the atomic write of", "the write by thread [0, 0, 0]"]),
    ("never_written", [1, 60], &["uninitialised shared memory", "offset 240", "nobody wrote"]),
    ("different_barriers", [0, 0], &["threads wait at different barriers", "thread [40, 0, 0]"]),
    ("masks_of_halves", [0, 0], &["race", "the write by thread [16, 0, 0]"]),
    ("active_mask_for_a_barrier", [0, 0], &["race", "the write by thread [1, 0, 0]"]),
    ("shuffle_against_vote", [0, 0], &["a lane that never comes", "thread [1, 0, 0]"]),
    ("mask_too_wide", [0, 0], &["a lane that never comes", "thread [16, 0, 0]"]),
    ("read_after_an_atomic", [0, 1], &["race", "the atomic write by thread [0, 0, 0]"]),
    ("swap_for_a_barrier", [0, 1], &["race", "the write by thread [0, 0, 0]"]),
    ("volatile_search", [0, 1], &["race", "the write by thread [0, 0, 0]"]),
    ("same_then_different", [0, 63], &["race", "the write by thread [62, 0, 0]"]),
    ("copy_of_little", [0, 0], &["uninitialised shared memory: the read of 256 bytes"]),
    ("null_function", [0, 0], &["goes to 0x0, which is no code"]),
    ("bad_string", [0, 0], &["printf was given no string"]),
    ("runaway", [0, 0], &["stack overflow"]),
];

#[test]
fn each_planted_bug_is_found_and_nothing_else() {
    #[repr(align(16))]
    struct Memory([u32; 200]);
    let mut memory = Memory([0; 200]);
    let start = memory.0.as_mut_ptr() as usize;
    let extents = [0, 272, 544].map(|offset| start + offset..start + offset + 256);
    let arguments: Vec<_> = extents.iter().map(|extent| extent.start as u64).chain([0]).collect();
    let heap: Arc<dyn Heap> = Arc::new(Neighbours(extents));
    let source = std::fs::read_to_string(kernel_file("planted.cu")).unwrap();

    for optimise in [true, false] {
        let options = Options { check: true, optimise, debug_info: !optimise, ..quick() };
        let image = build(&kernel_file("planted.cu"), &options).image;
        let module = Module::load_with_heap(&image, LoadOptions::default(), || Some(heap.clone()));
        let module = module.unwrap();
        assert_eq!(module.kernels().len(), BUGS.len() + 4);
        for kernel in module.kernels() {
            let (name, shape) =
                (kernel.name(), Shape { dynamic_shared_bytes: 256, ..Shape::line(2, 64) });
            let report = run(kernel, shape, &arguments).err().map(|fault| fault.to_string());
            let Some((_, [group, thread], words)) = BUGS.iter().find(|bug| bug.0 == name) else {
                assert_eq!(report, None);
                continue;
            };
            let report = report.unwrap_or_else(|| panic!("{name} passed"));
            let who = format!("kernel {name}, group [{group}, 0, 0], thread [{thread}, 0, 0]: ");
            assert_has(&report, &[&[&*who], *words].concat());
            let marked =
                source.lines().zip(1..).filter(|(line, _)| line.ends_with(&format!("// {name}")));
            let places: Vec<_> = marked.map(|(_, number)| format!("planted.cu:{number}")).collect();
            assert!(!places.is_empty() || name == "bad_string");
            assert_has(&report, &places.iter().map(String::as_str).collect::<Vec<_>>());
        }
    }
}
