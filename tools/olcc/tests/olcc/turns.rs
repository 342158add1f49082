//! Loops into which the compiler puts a barrier of its own: grid-stride loops, and very long ones.

use olcc::Options;

use crate::harness::{Shape, Target, address, compile};

const THREADS: usize = 2 * 64;

/// Checks what each thread stores, given the input and its number.
fn expect(body: &str, expected: impl Fn(&[u32], usize) -> u32) {
    let source = format!(
        "static __gpu_local u32 sums[64];
        KERNEL k(u32 *out, const u32 *in, u32 n) {{
            u32 x = 0, id = __gpu_block_id_x() * __gpu_num_threads_x() + TX;
            u64 all = __gpu_num_blocks_x() * __gpu_num_threads_x();
            sums[TX] = 0; SYNC;
            {body}
            out[id] = x;
        }}"
    );
    let mut input = Vec::from_iter((0..4000u32).map(|i| i * i % 1999));
    let expected = Vec::from_iter((0..THREADS).map(|id| expected(&input, id)));
    for target in Target::all(&compile("k.c", &source, &Options::default()).image) {
        let mut out = vec![0; THREADS];
        target.run("k", Shape::line(2, 64), &[address(&mut out), address(&mut input), 4000]);
        assert_eq!(out, expected, "{}", target.label);
    }
}

fn sum(input: &[u32], id: usize) -> u32 {
    input.iter().skip(id).step_by(THREADS).sum()
}

#[test]
fn a_pointer_may_be_the_counter() {
    expect("for (const u32 *at = in + id; at < in + n; at += all) x += *at;", sum);
}

#[test]
fn each_thread_may_have_an_end_of_its_own() {
    let body = "for (u64 i = id, end = in[id]; i < end; i += all) x += in[i];
        sums[TX] = x; SYNC; x = sums[63 - TX];";
    expect(body, |input, id| sum(&input[..input[id ^ 63] as usize], id ^ 63));
}

#[test]
fn threads_at_different_barriers_are_still_released_together() {
    let body = "if (TX % 2) { SYNC; x = sums[TX - 1]; }
        for (u64 i = id; i < n; i += all) x += in[i];
        if (TX % 2 == 0) { sums[TX] = x; SYNC; }";
    expect(body, |input, id| (id & !1..=id).map(|id| sum(input, id)).sum());
}

#[test]
fn a_long_loop_that_only_some_enter_gets_no_barrier() {
    let branches = (0..120).map(|i| format!("if (in[k + {i}] != 4000 + TX) out[id] = {i};"));
    let body = format!(
        "if (TX < 32) {{ for (u32 k = 0; k < n / 1000; k++) {{ {} x += in[k + TX]; }} sums[TX] = x; }}
        SYNC; x = sums[TX % 32];",
        String::from_iter(branches)
    );
    expect(&body, |input, id| input[id % 32..][..4].iter().sum());
}
