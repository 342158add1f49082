//! Statements in which all the threads of the grid take part, and pass values to each other.
//!
//! Each thread offers `x` and ends up with `y`. The model says which `y` from everyone's `x`.

use std::ops::Range;

use super::expressions::{self, VARIABLES};
use super::model::{Statement, sum};
use super::statements::Generator;

/// One thread, and what all have offered.
struct View<'a> {
    id: usize,
    group: Range<usize>,
    warp: Range<usize>,
    x: &'a [u32],
    /// Each thread's `side`, which is 0 or 1.
    side: &'a [u32],
}

impl View<'_> {
    fn total(&self, threads: Range<usize>) -> u32 {
        sum(self.x[threads].iter().copied())
    }

    /// The `x` of the first thread of each group before `end`.
    fn total_of_groups(&self, end: usize) -> u32 {
        sum(self.x[..end].iter().copied().step_by(self.group.len()))
    }

    /// The thread at the other end of the warp.
    fn mirror(&self) -> usize {
        self.warp.end - 1 - (self.id - self.warp.start)
    }
}

/// In the source, `WAIT(p)` waits until `*p` is not zero, and `SET(p)` makes it so.
type Protocol = (&'static str, fn(&View) -> u32);

const PROTOCOLS: [Protocol; 16] = [
    // Each of the first threads waits for the one after it, in its warp or the next.
    (
        "u32 end = min(n, 40u), *cell = M + 2 * (g * 40 + t); y = x;
         if (t + 1 < end) { WAIT(cell + 2) y += cell[3]; }
         if (t < end) { cell[1] = y; SET(cell) }",
        |it| it.total(it.id..(it.group.start + 40).clamp(it.id + 1, it.group.end)),
    ),
    // The leader of each warp waits for the group's last thread, and tells its warp.
    (
        "u32 *cell = M + 2 * g, got; if (t == n - 1) { cell[1] = x; SET(cell) }
         if (lane == 0) { WAIT(cell) got = cell[1]; }
         y = __shfl_sync(~0u, got, 0);",
        |it| it.x[it.group.end - 1],
    ),
    // The same for the next group, with a shuffle that takes no mask.
    (
        "u32 got; if (t == 0) { M[2 * g + 1] = x; SET(M + 2 * g) }
         u32 *cell = M + 2 * ((g + 1) % GROUPS); if (lane == 0) { WAIT(cell) got = cell[1]; }
         y = __shfl(got, 0);",
        |it| it.x[it.group.end % it.x.len()],
    ),
    // A scan in which each group waits for the one before it.
    (
        "u32 total; if (t == 0) { total = x; if (g) { WAIT(M + 2 * g - 2) total += M[2 * g - 1]; }
            M[2 * g + 1] = total; SET(M + 2 * g) }
         y = from_thread_0(total, t, board);",
        |it| it.total_of_groups(it.group.end),
    ),
    // The same, with a whole warp looking back.
    (
        "if (t == 0) { M[2 * g + 1] = x; SET(M + 2 * g) }
         for (u32 i = 0; i < g; i++) { while (__any_sync(~0u, ((volatile u32 *)M)[2 * i] == 0)) {}
            __threadfence(); y += M[2 * i + 1]; }",
        |it| it.total_of_groups(it.group.start),
    ),
    // A barrier for the grid.
    (
        "atomicAdd(M + 2, x); __syncthreads();
         if (t == 0) { __threadfence(); if (atomicAdd(M + 1, 1) == GROUPS - 1) { SET(M) } WAIT(M) }
         __syncthreads(); y = M[2];",
        |it| it.total(0..it.x.len()),
    ),
    // The same, with the whole group in the loop.
    (
        "atomicAdd(M + 2, x); __threadfence(); __syncthreads(); if (t == 0) atomicAdd(M, 1);
         for (u32 seen; ;) { if (t == 0) seen = atomicAdd(M, 0); if (from_thread_0(seen, t, board) == GROUPS) break; }
         __threadfence(); y = M[2];",
        |it| it.total(0..it.x.len()),
    ),
    // Lanes pair up across the arms of a branch.
    (
        "if (side) y = __shfl_sync(~0u, x, mirror) + 1; else atomicAdd(M, y = __shfl_sync(~0u, ~x, mirror));",
        |it| (if it.side[it.mirror()] == 1 { it.x[it.mirror()] } else { !it.x[it.mirror()] }).wrapping_add(it.side[it.id]),
    ),
    (
        "if (side) y = ~__ballot_sync(~0u, x & 1); else atomicAdd(M, y = __ballot_sync(~0u, x & 1));",
        |it| it.warp.clone().rev().fold(0, |bits, id| bits << 1 | it.x[id] & 1) ^ it.side[it.id].wrapping_neg(),
    ),
    (
        "if (side) { board[t] = x; __syncwarp(); y = board[t - lane + mirror]; }
         else { atomicExch(board + t, x); __syncwarp(); y = atomicAdd(board + t - lane + mirror, 0); }
         __syncthreads();",
        |it| it.x[it.mirror()],
    ),
    // And across the iterations of a loop.
    (
        "for (u32 i = 0; i < 2 + in[0]; i++) if (i == side) y = __reduce_add_sync(~0u, x);",
        |it| it.total(it.warp.clone()),
    ),
    // Old code keeps a warp in step with volatile memory alone.
    (
        "board[t] = x; if (t == 0) for (u32 i = n; i < 128; i++) board[i] = 0; __syncthreads();
         if (t < 64) board[t] += board[t + 64]; __syncthreads();
         volatile u32 *v = board; if (t < 32) for (u32 half = 32; half; half /= 2) v[t] += v[t + half];
         __syncthreads(); y = board[0]; __syncthreads();",
        |it| it.total(it.group.clone()),
    ),
    (
        "volatile u32 *v = board + t; *v = x;
         if (lane >= 1) *v += v[-1]; if (lane >= 2) *v += v[-2]; if (lane >= 4) *v += v[-4];
         if (lane >= 8) *v += v[-8]; if (lane >= 16) *v += v[-16]; y = *v; __syncthreads();",
        |it| it.total(it.warp.start..it.id + 1),
    ),
    (
        "board[t + 1] = x; if (t == 0) board[0] = 5; __syncthreads(); u32 *row = board + 1; y = row[t - 1]; __syncthreads();",
        |it| if it.id == it.group.start { 5 } else { it.x[it.id - 1] },
    ),
    ("y = through_restrict(M + g * n, t, n - 1 - t, x);", |it| it.x[it.group.end - 1 - (it.id - it.group.start)]),
    ("u32 own[2]; if (t == 0) own[side] = x; y = from_thread_0(own[side], t, board);", |it| it.x[it.group.start]),
];

const WAITS: [&str; 6] = [
    "while (*(volatile u32 *)(p) == 0) {}",
    "while (atomicAdd(p, 0) == 0) {}",
    "while (__ldcg(p) == 0) __threadfence_block();",
    "while (atomicCAS(p, 1, 1) != 1) __nanosleep(20);",
    "while (*(p) == 0) __threadfence();",
    "for (u32 spins = 0; !__atomic_load_n(p, __ATOMIC_ACQUIRE) && ++spins;) {}",
];
const SETS: [&str; 3] = ["atomicExch(p, 1);", "*(volatile u32 *)(p) = 1;", "__stcg(p, 1);"];

pub fn random(generator: &mut Generator) -> Statement {
    let (source, model) = PROTOCOLS[generator.rng.usize(..PROTOCOLS.len())];
    let (offer, side) = (generator.expression(), expressions::condition(&mut generator.rng));
    let (variable, (_, memory)) = (generator.rng.usize(..3), generator.allot());
    let (wait, set) = (generator.choose(&WAITS), generator.choose(&SETS));
    let text = format!(
        "\n#define WAIT(p) {wait} __threadfence();\n#define SET(p) __threadfence(); {set}
        {memory} u32 lane = t % 32, mirror = min(n - (t - lane), 32u) - 1 - lane, y = 0, x = {}, side = {};
        {source} {} += y;\n#undef WAIT\n#undef SET\n",
        offer.text, side.text, VARIABLES[variable]
    );
    Statement::new(text, move |grid, threads| {
        let (x, side) = (&grid.values(&offer), &grid.values(&side));
        for &id in threads {
            let (t, size) = (id % grid.size, grid.size);
            let (group, first_lane) = (id - t..id - t + size, id - t % 32);
            let warp = first_lane..group.end.min(first_lane + 32);
            let y = model(&View { id, group, warp, x, side });
            grid.threads[id][variable] = grid.threads[id][variable].wrapping_add(y);
        }
    })
}
