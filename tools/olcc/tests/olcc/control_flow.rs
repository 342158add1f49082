//! One small kernel for each shape of control flow. Every way to run it must give what the
//! unoptimised reference code does.

use offload_exec::Executor;

use crate::harness::{Shape, address, targets};

/// `body` changes `x`, given the thread's id `t`, the group's size `size`, `n` and shared `s`.
fn agrees(body: &str) {
    let source = format!(
        "static __gpu_local u32 s[1024];
        static u32 walk(u32 x, u32 depth) {{ return depth ? walk(x * 3 + TX, depth - 1) ^ walk(x / 2, depth / 2) : x; }}
        KERNEL k(u32 *out, u32 n) {{
            u32 t = TX, size = __gpu_num_threads_x(), x = t * 2654435761u + GROUP;
            u32 *own = out + __gpu_block_id_x() * size + t;
            {body}
            *own = x;
        }}"
    );
    let targets = targets("k.c", &source);
    let (oracle, others) = targets.split_last().unwrap();
    for (threads, n) in [(1, 3), (32, 0), (45, 7), (128, 40), (1024, 5)] {
        let run = |target: &crate::harness::Target| {
            let mut out = vec![1u32; 2 * threads as usize];
            (target.run("k", Shape::line(2, threads), &[address(&mut out), n]), out)
        };
        let (_, expected) = run(oracle);
        for (index, target) in others.iter().enumerate() {
            let executor = if index == 0 { Executor::Reference } else { Executor::Vector };
            assert_eq!(
                run(target),
                (executor, expected.clone()),
                "{}, {threads} threads",
                target.label
            );
        }
    }
}

macro_rules! shapes {
    ($($name:ident: $body:literal)*) => {$(
        #[test]
        fn $name() {
            agrees($body);
        }
    )*};
}

shapes! {
    early_return: "if (t >= n) return; x /= n - t;"
    nested_branches: "if (x & 4) { if (n > 4) *own = 5; else if (x & 8) x += *own; } else x = *own / (t + 1);"
    switch_with_fall_through: "switch (x % 5) { case 0: *own = 9; case 1: x += *own; break; case 4: return; }"
    uniform_loop_in_divergent_branch: "if (x & 16) for (u32 i = 0; i < n; i++) x = x * 3 + i;"
    counter_outlives_divergent_loop: "u32 i = 0; while (x % 7 != i % 9) x = x * 5 + i++; x = i;"
    break_continue_and_return:
        "for (u32 i = 0; i < n; i++) { x = x * 3 + 1; if (x & 2) continue; if (x % 11 == 0) break;
            if (x % 13 == 0) return; *own += i; } x += *own;"
    variable_first_set_in_a_loop:
        "u32 best, at; for (u32 i = 0; i <= n; i++) { x = x * 5 + 1; if (i == n / 2 || (i > n / 2 && x < best)) best = x, at = i; }
         if (best & 4) return; x = at;"
    variable_first_set_between_barriers:
        "u32 last; for (u32 i = 0; i <= n; i++) { SYNC; if (i > 1 && last & 2) *own += i; if (i) last = x + i; } x = *own;"
    exit_from_two_loops:
        "for (u32 i = 0; i < n; i++) for (u32 j = 0; j < x % 4; j++) if ((x += i * j + 7) % 19 == 0) goto out;
         x = ~x; out:"
    loop_with_two_entries: "u32 left = x % 4; if (x & 32) goto in; do { x *= 3; in: *own += x; } while (left--); x += *own;"
    loop_that_mostly_gathers:
        "s[t] = x; SYNC; u32 i = x % size, steps = 0; for (; s[i] % 5 && steps < n; steps++) i = s[s[i] % size] % size; x = i + steps;"
    gathering_loop_that_leaves_an_outer_one:
        "s[t] = x; SYNC; u32 i = x % size; for (u32 round = 0; round < n; round++) { x += round;
            for (u32 steps = 0; steps < t % 3; steps++) { i = s[s[i] % size] % size; if (s[i] % 5 == 0) { *own = i; return; } } }"
    grid_stride_loop:
        "u32 p[2] = {0}; for (u32 i = GID; i < 100 * n; i += size * __gpu_num_blocks_x()) { p[i % 2] += i; if (x % 9 == i % 31) break; } x += p[0] - p[1];"
    recursive_call_by_one_lane: "if (t == 17) x += walk(n, n % 3 + 1);"
    barrier_in_branch: "s[t] = x; if (n > 4) { SYNC; x += s[size - 1 - t]; }"
    barrier_in_single_block_loop: "u32 i = 0; do { x = x * 3 + i; SYNC; } while (++i < n);"
    barrier_in_nested_loops:
        "for (u32 i = 0; i < n % 4; i++) for (u32 j = 0; j <= i; j++) { s[t] = x; SYNC; x += s[(t + j + 1) % size]; SYNC; }"
    barrier_on_some_iterations:
        "for (u32 i = 0; i < n; i++) { if (i % 3 == 1) { s[t] = x; SYNC; x ^= s[0]; SYNC; } x += __gpu_ballot(-1, x & 64); }"
    barrier_that_a_uniform_and_a_divergent_way_lead_to:
        "for (int l = -8; l <= (int)n; l += 4) { if (l < (int)n) x += __gpu_shuffle_idx_u32(-1, 0, x, 32);
            if (l >= 4 && x & 8) *own += l; if (l >= 0) SYNC; x += l; }"
    value_that_only_a_uniform_way_changes:
        "u32 v = n; if (n > 6) *own = v = 77; else if (x & 4) *own = 3; else if (n > 4 && x & 8) *own = v = 5; x += v + *own;"
    threads_return_between_barriers:
        "s[t] = x; for (u32 i = t; i < n; i += 3) { SYNC; x += s[0]; SYNC; s[t] = x; }"
    threads_reach_one_barrier_from_different_loops:
        "for (u32 i = 0; i < n % 4; i++) for (u32 j = 0, end = (t + i) % 3; j < end; j++) { SYNC; x = x * 3 + i + j; }"
    threads_wait_at_different_barriers:
        "if (t & 1) { s[t] = x; SYNC; x = s[t - 1] + 1; } else { s[t] = ~x; SYNC; x = t + 1 < size ? s[t + 1] : 2; }"
    many_barriers_that_may_be_skipped:
        "\n#define STEP(i) if (n > i) { s[t] = x; SYNC; x += s[(t + i) % size] + n * i; SYNC; }
         #define STEPS(i) STEP(i) STEP(i + 1) STEP(i + 2) STEP(i + 3) STEP(i + 4)
         STEPS(0) STEPS(5) STEPS(10)"
    many_barriers_out_of_step:
        "\n#define WAITS SYNC; x += t; SYNC; SYNC; SYNC; x *= 3; SYNC;
         if (t & 1) { WAITS WAITS WAITS } else { x++; WAITS WAITS } SYNC;"
    loop_with_more_sums_than_registers:
        "s[t] = x; SYNC; u32 sums[6][6] = {0};
         for (u32 k = 0; k < n; k++) for (u32 i = 0; i < 6; i++) for (u32 j = 0; j < 6; j++)
            sums[i][j] += (s[t] + i) * (s[k % size] ^ j);
         for (u32 i = 0; i < 6; i++) for (u32 j = 0; j < 6; j++) x = x * 5 + sums[i][j];"
    lanes_reconverge_after_branch: "if (x & 8) x += ACTIVE; else x ^= __gpu_lane_sum_u32(ACTIVE, t); x += ACTIVE;"
    lanes_leave_loop_one_by_one: "for (u32 i = 0; i < t % 5; i++) { if ((x + i) & 4) x += ACTIVE; x ^= ACTIVE; } x += ACTIVE;"
    private_array_across_barrier:
        "u32 p[40]; for (u32 i = 0; i < 40; i++) p[i] = x + i * n; SYNC; p[x % 40]++; SYNC; x = p[n % 40] + p[t % 40];"
    private_array_that_escapes:
        "u32 p[3] = {x, n, t}, q[3] = {0}; u32 *volatile hidden = x & 4 ? p : q; SYNC; x = hidden[t % 3];"
}
