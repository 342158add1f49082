//! Lanes, rows and whole tiles that are switched off must neither trap nor leak into results.

use offload_exec::Isa;
use olcc::Options;

use crate::harness::{Shape, Target, compile, expect};

#[test]
fn a_lane_that_is_off_may_divide_zero_by_zero() {
    let integers = "KERNEL k(u32 *out) { u32 x = TX; if (LANE) x += (out[GID] + GID) * LANE / LANE; out[GID] = x; }";
    let floats = "KERNEL k(u32 *out) {
        float x = LANE ? (float)((out[GID] + GID) * LANE) / (float)LANE : 0; out[GID] = TX + (int)x; }";
    for source in [integers, floats] {
        expect("k.c", source, Shape::line(2, 32), |i| if i % 32 == 0 { 0 } else { i % 32 + i });
    }
}

#[test]
fn a_row_that_is_off_may_divide_by_zero() {
    let source = "KERNEL k(u32 *out) { 
        u32 x = TX, j = (TY + SIZE) % 3; if (j) x += (SIZE + 900) / j + out[GID]; out[GID] = x; }";
    let quotient = |i: u32| i % 16 + 964u32.checked_div((i / 16 + 64) % 3).unwrap_or(0);
    expect("k.c", source, Shape::new([1; 3], [16, 4, 1]), quotient);
}

#[test]
fn a_row_that_is_known_to_be_off_touches_no_memory() {
    let source = "static __gpu_local u32 s[64];
        KERNEL k(u32 *out) {
            if (LANE >= 16) s[(u64)((TY - 1) * (SIZE << 20)) + TX] = TX + TY;
            SYNC;
            out[GID] = s[TX];
        }";
    expect("k.c", source, Shape::new([1; 3], [16, 2, 1]), |i| i % 16 + 1);
}

#[test]
fn a_variable_that_only_one_tile_sets_survives_a_barrier() {
    let source = "static __gpu_local u32 s[2];
        KERNEL k(u32 *out) {
            u32 first;
            if (TX == 1) s[0] = 77;
            SYNC;
            if (TX == 0) { s[1] = 5; first = out[SIZE - 1] + s[0]; }
            SYNC;
            if (TX < s[1] - 4) out[0] = first;
        }";
    expect("k.c", source, Shape::line(1, 128), |i| if i == 0 { 77 } else { 0 });
}

#[test]
fn a_group_that_is_one_thread_wide_fills_its_tile_if_y_moves_through_memory() {
    let source = "static __gpu_local u32 s[100];
        KERNEL k(u32 *out) {
            u32 *row = out + (__gpu_block_id_x() * __gpu_num_threads_x() + TX) * __gpu_num_threads_y();
            s[TY] = row[TY] + 3 * TY;
            SYNC;
            row[TY] = s[99 - TY];
        }";
    let shape = Shape::new([3, 1, 1], [1, 100, 1]);
    expect("k.c", source, shape, |i| 3 * (99 - i % 100));
    let image = compile("k.c", source, &Options::default()).image;
    let tile = Target::vector(&image, Isa::detect())
        .kernel("k")
        .variant_of(&shape.launch(&[]))
        .unwrap()
        .tile;
    assert_eq!(tile.count([1, 100, 1]), if Isa::detect() > Isa::Baseline { 4 } else { 100 });
}
