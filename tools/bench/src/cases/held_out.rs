//! Kernels of the same kinds as the library set, which show whether the compiler's speed carries over.
//!
//! That holds only while nobody tunes the compiler with them, so they run only when asked for.

use std::f32::consts::TAU;

use half::{bf16, f16};

use super::{
    Case, Kernel, attend, bits, bytes, coordinates, floats, integers, line, pairs, points,
    ragged_starts, span,
};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("rank update", rank_update).doing(UPDATE_FLOPS),
    Kernel::new("register-tiled rank update", || {
        let tiles = UPDATE[0] / 64;
        let size = grid([tiles * (tiles + 1) / 2, 1], [8, 16]);
        rank_update().done_by(source!("held_out/rank_update_registers"), size)
    })
    .doing(UPDATE_FLOPS)
    .tuned_from("rank update"),
    Kernel::new("FP8 matvec", fp8_matvec),
    Kernel::new("packed FP8 matvec", || {
        fp8_matvec()
            .done_by(source!("held_out/fp8_matvec_packed"), grid([FP8_ROWS / 4, 1], [128, 1]))
    })
    .tuned_from("FP8 matvec"),
    Kernel::new("pixel norm", pixel_norm),
    Kernel::new("packed pixel norm", || {
        let [images, _, pixels] = IMAGES;
        let size = grid([pixels.div_ceil(64), images], [16, 16]);
        pixel_norm().done_by(source!("held_out/pixel_norm_packed"), size)
    })
    .tuned_from("pixel norm"),
    Kernel::new("advection", advection),
    Kernel::new("tiled advection", || {
        let [nx, ny, nz] = CELLS;
        let size = grid([nx / 32, ny / 8 * (nz / 12)], [32, 8]);
        advection().done_by(source!("held_out/advection_tiles"), size)
    })
    .tuned_from("advection"),
    Kernel::new("Sinkhorn columns", sinkhorn),
    Kernel::new("float4 Sinkhorn columns", || {
        let [problems, _, columns] = COSTS;
        let size = grid([columns / 128, problems], [32, 8]);
        sinkhorn().done_by(source!("held_out/sinkhorn_float4"), size)
    })
    .tuned_from("Sinkhorn columns"),
    Kernel::new("compaction", compaction),
    Kernel::new("8-item compaction", || {
        compaction()
            .done_by(source!("held_out/compaction_items"), line(CANDIDATES.div_ceil(8), 128))
    })
    .tuned_from("compaction"),
    Kernel::new("block-sparse attention", sparse_attention),
    Kernel::new("64-bit radix pass", radix_wide),
    Kernel::new("balanced frontier push", frontier_push),
    Kernel::new("fluid forces", fluid_forces),
    Kernel::new("k-d tree search", tree_search),
    Kernel::new("pair-distance histogram", pair_distances),
    Kernel::new("Fourier transforms", fourier),
    Kernel::new("Philox dropout", dropout),
];

/// The rows and columns of A.
const UPDATE: [usize; 2] = [576, 128];
const UPDATE_FLOPS: usize = UPDATE[0] * (UPDATE[0] + 1) * UPDATE[1];
const FP8_ROWS: usize = 1024;
/// Images, channels and pixels.
const IMAGES: [usize; 3] = [4, 256, 38 * 38];
const CELLS: [usize; 3] = [96, 72, 48];
/// Problems, rows and columns.
const COSTS: [usize; 3] = [8, 352, 640];
const CANDIDATES: usize = 600_003;

fn grid(groups: [usize; 2], group: [u32; 2]) -> Size {
    Size { grid: groups.map(|count| count as u32), group }
}

/// Leaves out the fourth component.
fn square_distance(a: &[f32], b: &[f32]) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum()
}

fn rank_update() -> Case {
    let [n, k] = UPDATE;
    let (a, c) = (floats(1, n * k, -1.0, 1.0), floats(2, n * n, -4.0, 4.0));
    let expected = points(n).map(|(column, row)| {
        if column > row {
            return 0.0;
        }
        c[column * n + row] - a.chunks(n).map(|it| it[row] * it[column]).sum::<f32>()
    });
    let size = grid([n / 32, n / 8], [32, 8]);
    Case::of_floats(source!("held_out/rank_update"), size, &[n, k], &[&a, &c], expected)
}

fn fp8_matvec() -> Case {
    let (rows, columns, block) = (FP8_ROWS, 4096, 128);
    // The codes 127 and 255 are not numbers.
    let codes: Vec<_> =
        integers(1, rows * columns, 254).into_iter().map(|code| code + code / 127).collect();
    let x: Vec<_> = floats(2, columns, -1.0, 1.0).into_iter().map(bf16::from_f32).collect();
    let scales = floats(3, rows / block * (columns / block), 0.001, 0.004);
    let value = |code: u32| {
        let (exponent, fraction) = (code / 8 % 16, code % 8);
        let units = if exponent == 0 { fraction } else { (8 + fraction) << (exponent - 1) };
        units as f32 / if code < 128 { 512.0 } else { -512.0 }
    };
    let expected = codes.chunks(columns).enumerate().map(|(row, codes)| {
        let scales = &scales[row / block * (columns / block)..];
        (0..columns).map(|i| value(codes[i]) * scales[i / block] * x[i].to_f32()).sum()
    });
    let (source, size) = (source!("held_out/fp8_matvec"), grid([rows, 1], [128, 1]));
    let case = Case::of_floats(source, size, &[columns], &[&scales], expected);
    case.after(pairs(x.into_iter().map(bf16::to_bits))).after(bytes(&codes))
}

fn pixel_norm() -> Case {
    let [images, channels, pixels] = IMAGES;
    let x: Vec<_> =
        floats(1, images * channels * pixels, -2.0, 3.0).into_iter().map(f16::from_f32).collect();
    let gain = floats(2, channels, 10.0, 20.0);
    let owner = |i: usize| i / (channels * pixels) * pixels + i % pixels;
    let mut squares = vec![0.0; images * pixels];
    x.iter().enumerate().for_each(|(i, value)| squares[owner(i)] += value.to_f32().powi(2));
    let expected = (0..x.len())
        .map(|i| x[i].to_f32() / squares[owner(i)].sqrt() * gain[i / pixels % channels]);
    let (source, size) =
        (source!("held_out/pixel_norm"), grid([pixels.div_ceil(128), images], [128, 1]));
    let case = Case::of_floats(source, size, &[pixels, channels], &[&gain], expected);
    case.after(pairs(x.into_iter().map(f16::to_bits)))
}

fn advection() -> Case {
    let [nx, ny, nz] = CELLS;
    let strides = [1, nx + 4, (nx + 4) * (ny + 4)];
    let q = floats(1, strides[2] * (nz + 4), 0.0, 1.0);
    let speeds = [2, 3, 4].map(|seed| floats(seed, q.len(), -0.15, 0.15));
    let flux = |axis: usize, at: usize| {
        let (speed, stride) = (speeds[axis][at], strides[axis]);
        let from = if speed > 0.0 { at - stride } else { at };
        let (behind, ahead) = (q[from] - q[from - stride], q[from + stride] - q[from]);
        let slope = behind.clamp(ahead.min(0.0), ahead.max(0.0));
        speed * q[from] + 0.5 * speed.abs() * slope
    };
    let expected = (0..nx * ny * nz).map(|i| {
        let at = (i / (nx * ny) + 2) * strides[2] + (i / nx % ny + 2) * strides[1] + i % nx + 2;
        q[at] - (0..3).map(|axis| flux(axis, at + strides[axis]) - flux(axis, at)).sum::<f32>()
    });
    let (size, [u, v, w]) = (grid([nx / 32, ny * nz / 8], [32, 8]), &speeds);
    Case::of_floats(source!("held_out/advection"), size, &[nx, ny], &[&q, u, v, w], expected)
}

fn sinkhorn() -> Case {
    let [problems, rows, columns] = COSTS;
    let costs = floats(1, problems * rows * columns, 0.0, 20.0);
    let potentials = floats(2, problems * rows, -2.0, 2.0);
    let expected = (0..problems * columns).map(|at| {
        let term = |row: usize| (potentials[row] - costs[row * columns + at % columns]).exp();
        -(at / columns * rows..).take(rows).map(term).sum::<f32>().ln()
    });
    let (source, size) = (source!("held_out/sinkhorn"), grid([columns / 128, problems], [128, 1]));
    Case::of_floats(source, size, &[rows, columns], &[&costs, &potentials], expected)
}

fn compaction() -> Case {
    let (n, threshold) = (CANDIDATES, 700);
    let values = integers(1, n, 1000);
    let kept: Vec<_> = (0..n).filter(|&i| values[i] as usize > threshold).collect();
    let starts = (0..n).step_by(256).map(|at| kept.partition_point(|&i| i < at) as u32).collect();
    let expected = kept.iter().map(|&i| values[i]).chain(kept.iter().map(|&i| i as u32)).collect();
    let (numbers, inputs) = ([n, threshold, kept.len()], vec![values, starts]);
    Case::new(source!("held_out/compaction"), line(n, 256), &numbers, inputs, expected)
}

/// A block sees the first one, itself, the one before it, and two at random.
fn sparse_attention() -> Case {
    let (heads, tokens, width, block) = (3, 400, 64, 16);
    let [q, k, v] = [1, 2, 3].map(|seed| floats(seed, heads * tokens * width, -1.5, 1.5));
    let (mut starts, mut blocks) = (vec![0], Vec::new());
    for own in 0..(tokens / block) as u32 {
        let mut seen = integers(own.into(), 2, own + 1);
        seen.extend([0, own.saturating_sub(1), own]);
        seen.sort_unstable();
        seen.dedup();
        blocks.extend(seen);
        starts.push(blocks.len() as u32);
    }
    let expected = q.chunks(width).enumerate().flat_map(|(at, query)| {
        let (head, token) = (at / tokens, at % tokens);
        let [keys, values] = [&k, &v].map(|all| {
            let seen = blocks[span(&starts, token / block)].iter().flat_map(|&other| {
                let first = other as usize * block;
                &all[head * tokens * width..][first * width..(first + block).min(token + 1) * width]
            });
            seen.copied().collect::<Vec<_>>()
        });
        attend(query, &keys, &values)
    });
    let (source, size) =
        (source!("held_out/sparse_attention"), grid([tokens / block, heads], [16, 16]));
    Case::of_floats(source, size, &[tokens], &[&q, &k, &v], expected).after(blocks).after(starts)
}

fn radix_wide() -> Case {
    let (n, tile, shift, digits) = (300_001_usize, 1024, 30, 64);
    let words = integers(1, 2 * n, u32::MAX);
    let digit = |i: usize| {
        ((u64::from(words[2 * i + 1]) << 32 | u64::from(words[2 * i])) >> shift) as usize % digits
    };
    let mut order: Vec<_> = (0..n).collect();
    order.sort_by_key(|&i| digit(i));
    let starts = (0..n.div_ceil(tile) * digits)
        .map(|at| {
            order.partition_point(|&i| (digit(i), i / tile) < (at % digits, at / digits)) as u32
        })
        .collect();
    let expected = order.iter().flat_map(|&i| [words[2 * i], words[2 * i + 1]]).collect();
    let (source, size) = (source!("held_out/radix_wide"), grid([n.div_ceil(tile), 1], [256, 1]));
    Case::new(source, size, &[n, shift], vec![words, starts], expected)
}

/// The frontier is the twentieth of the vertices with the largest residuals.
fn frontier_push() -> Case {
    let n = 200_000;
    let starts = ragged_starts(n, 3.0, 1000.0);
    let (targets, residuals) = (integers(1, starts[n] as usize, n as u32), integers(2, n, 100_000));
    let frontier: Vec<_> = (0..n as u32).filter(|&it| residuals[it as usize] >= 95_000).collect();
    let mut expected = vec![0; n];
    for &vertex in &frontier {
        let reached = &targets[span(&starts, vertex as usize)];
        let share = residuals[vertex as usize] / reached.len() as u32;
        reached.iter().for_each(|&target| expected[target as usize] += share);
    }
    let (count, inputs) = (frontier.len(), vec![starts, targets, frontier, residuals]);
    Case::new(source!("held_out/frontier_push"), line(count, 128), &[count], inputs, expected)
}

/// The particles crowd towards the floor. The lists reach a little further than the force does.
fn fluid_forces() -> Case {
    let (n, radius, reach) = (16_000, 0.055, 0.06);
    let mut particles: Vec<_> = floats(1, 4 * n, 0.0, 1.0)
        .chunks(4)
        .map(|it| [it[0], it[1], it[2] * it[2], it[3]])
        .collect();
    particles.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut starts, mut neighbours, mut expected) = (vec![0], Vec::new(), Vec::new());
    for (i, own) in particles.iter().enumerate() {
        let [from, to] =
            [-reach, reach].map(|by| particles.partition_point(|it| it[0] < own[0] + by));
        let is_near = |&j: &usize| j != i && square_distance(own, &particles[j]) < reach * reach;
        let mut sums = [0.0; 4];
        for j in (from..to).filter(is_near) {
            neighbours.push(j as u32);
            let other = &particles[j];
            let distance = (square_distance(own, other) + 1e-8).sqrt();
            let overlap = (1.0 - distance / radius).max(0.0);
            let push = (own[3] + other[3]) * overlap * overlap / distance;
            (0..3).for_each(|axis| sums[axis] += push * (own[axis] - other[axis]));
            sums[3] += overlap.powi(3);
        }
        starts.push(neighbours.len() as u32);
        expected.extend(sums);
    }
    let (source, size) = (source!("held_out/fluid_forces"), line(n, 128));
    let case = Case::of_floats(source, size, &[n], &[particles.as_flattened()], expected);
    case.after(neighbours).after(starts)
}

/// The root is node 1, and the children of node i are 2 i and 2 i + 1.
fn tree_search() -> Case {
    let (count, leaves) = (6000, 1024_usize);
    let mut cloud: Vec<_> =
        coordinates(1, leaves * 8 * 4).chunks(4).map(|it| [it[0], it[1], it[2], 0.0]).collect();
    let queries = coordinates(2, count * 4);
    let mut nodes = vec![0, 0];
    for level in 0..leaves.ilog2() {
        let axis = level as usize % 3;
        for part in cloud.chunks_mut((leaves * 8) >> level) {
            part.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            nodes.extend([part[part.len() / 2][axis].to_bits(), axis as u32]);
        }
    }
    let search = |query: &[f32]| {
        let distances = cloud.iter().map(|point| square_distance(query, point) as u32);
        distances.zip(0..).min().expect("there are points").1
    };
    let expected = queries.chunks(4).map(search).collect();
    let inputs = vec![nodes, bits(cloud.concat()), bits(queries)];
    Case::new(source!("held_out/tree_search"), line(count, 128), &[count, leaves], inputs, expected)
}

fn pair_distances() -> Case {
    let (n, side) = (1500_usize, 512);
    let atoms = coordinates(1, 4 * n);
    let mut expected = vec![0; 256];
    for (i, j) in points(n).filter(|(i, j)| j < i) {
        let gaps = (0..3).map(|axis| (atoms[4 * i + axis] - atoms[4 * j + axis]).abs() as usize);
        let square: usize = gaps.map(|gap| gap.min(side - gap).pow(2)).sum();
        if let Some(bin) = expected.get_mut(square.isqrt()) {
            *bin += 1;
        }
    }
    let size = grid([n.div_ceil(128); 2], [128, 1]);
    Case::new(source!("held_out/pair_distances"), size, &[n, side], vec![bits(atoms)], expected)
}

fn fourier() -> Case {
    fn transform(x: &[[f32; 2]], twiddles: &[[f32; 2]]) -> Vec<[f32; 2]> {
        let n = x.len();
        if n == 1 {
            return x.into();
        }
        let [even, odd] = [0, 1].map(|first| {
            transform(&x[first..].iter().step_by(2).copied().collect::<Vec<_>>(), twiddles)
        });
        let term = |i: usize| {
            let (a, b, w) = (even[i % (n / 2)], odd[i % (n / 2)], twiddles[i * twiddles.len() / n]);
            [a[0] + b[0] * w[0] - b[1] * w[1], a[1] + b[0] * w[1] + b[1] * w[0]]
        };
        (0..n).map(term).collect()
    }
    let (count, n) = (192, 1024);
    let x: Vec<_> =
        floats(1, 2 * count * n, -1.0, 1.0).chunks(2).map(|it| [it[0], it[1]]).collect();
    let twiddles: Vec<_> = (0..n)
        .map(|i| -TAU * i as f32 / n as f32)
        .map(|angle| [angle.cos(), angle.sin()])
        .collect();
    let expected = x.chunks(n).flat_map(|signal| transform(signal, &twiddles)).flatten();
    let inputs = [x.as_flattened(), twiddles.as_flattened()];
    Case::of_floats(source!("held_out/fourier"), grid([count, 1], [256, 1]), &[], &inputs, expected)
}

fn dropout() -> Case {
    let (n, threads, seed, percent) = (1_000_000, 216 * 256, 1234, 10);
    let [x, residual] = [1, 2].map(|seed| floats(seed, n, -1.0, 1.0));
    let philox = |counter: [u32; 4]| {
        (0..10_u32).fold(counter, |c, round| {
            let (a, b) = (0xd251_1f53 * u64::from(c[0]), 0xcd9e_8d57 * u64::from(c[2]));
            let low_key = round.wrapping_mul(0x9e37_79b9).wrapping_add(seed as u32);
            let high_key = round.wrapping_mul(0xbb67_ae85);
            [
                (b >> 32) as u32 ^ c[1] ^ low_key,
                b as u32,
                (a >> 32) as u32 ^ c[3] ^ high_key,
                a as u32,
            ]
        })
    };
    let expected = (0..n).map(|i| {
        let chance =
            philox([(i / threads / 4) as u32, 0, (i % threads) as u32, 0])[i / threads % 4];
        let is_kept = chance >= percent as u32 * (u32::MAX / 100);
        residual[i] + if is_kept { x[i] * 100.0 / (100 - percent) as f32 } else { 0.0 }
    });
    let (source, size) = (source!("held_out/dropout"), line(threads, 256));
    Case::of_floats(source, size, &[n, seed, percent], &[&x, &residual], expected)
}
