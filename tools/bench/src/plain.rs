//! What the machine can do with no runtime, with one thread for each core.

use std::hint::black_box;

use crate::worker::{Bandwidth, Job, LARGE_WORDS};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The numbers of workers in a scaling line: 1, 2, 4 and so on, up to one for each core.
pub fn worker_counts() -> impl Iterator<Item = usize> {
    let most = cores().max(2);
    std::iter::successors(Some(1), move |&count| (count < most).then(|| most.min(2 * count)))
}

pub fn job(kind: Bandwidth) -> Job<'static> {
    let [mut out, x, y] = [1.0f32, 2.0, 3.0].map(|value| vec![value; LARGE_WORDS]);
    let share = LARGE_WORDS.div_ceil(cores());
    let run = move || {
        std::thread::scope(|scope| {
            for (out, (x, y)) in out.chunks_mut(share).zip(x.chunks(share).zip(y.chunks(share))) {
                scope.spawn(move || match kind {
                    Bandwidth::Stream => {
                        out.iter_mut()
                            .zip(x.iter().zip(y))
                            .for_each(|(out, (x, y))| *out = 3.0 * x + y);
                    }
                    Bandwidth::Copy => out.copy_from_slice(x),
                    Bandwidth::Fill => out.fill(black_box(1.5)),
                });
            }
        });
        black_box(&mut out);
        Ok(())
    };
    (Box::new(run), 1)
}

/// Keeps every multiply-add unit busy, with the widest vectors; absent if there are no such units.
#[cfg(target_arch = "x86_64")]
pub fn peak() -> Option<Job<'static>> {
    /// Some milliseconds, against which starting the threads is little.
    const STEPS: u64 = 1 << 21;
    /// The registers listed below: more than the units times their latency, on any x86 core.
    const SUMS: u64 = 12;
    // In assembly, since a compiler may merge the sums or choose narrower vectors.
    macro_rules! multiply_and_add {
        ($vector:literal) => {
            // SAFETY: the caller has detected these instructions, which touch no memory and only
            // registers that a C function may change.
            || unsafe {
                std::arch::asm!(
                    "vzeroall",
                    "2:",
                    ".irp sum, 0,1,2,3,4,5,6,7,8,9,10,11",
                    concat!("vfmadd231ps ", $vector, "\\sum, ", $vector, "14, ", $vector, "15"),
                    ".endr",
                    "dec rcx",
                    "jnz 2b",
                    "vzeroupper",
                    inout("rcx") STEPS => _,
                    clobber_abi("C"),
                    options(nomem, nostack),
                )
            }
        };
    }
    let (work, width): (fn(), u64) = if is_x86_feature_detected!("avx512f") {
        (multiply_and_add!("zmm"), 16)
    } else if is_x86_feature_detected!("fma") {
        (multiply_and_add!("ymm"), 8)
    } else {
        return None;
    };
    let run = move || {
        std::thread::scope(|scope| (0..cores()).for_each(|_| drop(scope.spawn(work))));
        Ok(())
    };
    Some((Box::new(run), 2 * width * SUMS * STEPS * cores() as u64))
}

#[cfg(not(target_arch = "x86_64"))]
pub fn peak() -> Option<Job<'static>> {
    None
}
