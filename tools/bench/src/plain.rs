//! The bandwidth lines as plain loops, with one thread for each core.

use std::hint::black_box;

use crate::worker::{Bandwidth, Job, LARGE_WORDS};

pub fn job(kind: Bandwidth) -> Job<'static> {
    let [mut out, x, y] = [1.0f32, 2.0, 3.0].map(|value| vec![value; LARGE_WORDS]);
    let share = LARGE_WORDS.div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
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
