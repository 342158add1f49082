//! Kernels of the same kinds as the library set, which show whether the compiler's speed carries over.
//!
//! That holds only while nobody tunes the compiler with them, so they run only when asked for.

use std::f32::consts::PI;

use half::{bf16, f16};

use super::{
    Case, Kernel, bits, bytes, coordinates, dot, floats, integers, line, pairs, ragged_starts, span,
};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("expert product", expert_product).doing(EXPERT_FLOPS),
    Kernel::new("register-tiled expert product", || {
        let (case, [_, n, _]) = (expert_product(), EXPERTS);
        let size = grid([n / 64, case.expected.len() / n / 64], [128, 1]);
        case.done_by(source!("held_out/expert_product_registers"), size)
    })
    .doing(EXPERT_FLOPS)
    .tuned_from("expert product"),
    Kernel::new("group norm", group_norm),
    Kernel::new("half2 group norm", || {
        let [images, _, channels] = IMAGES;
        group_norm()
            .done_by(source!("held_out/group_norm_half2"), grid([channels / 40, images], [20, 16]))
    })
    .tuned_from("group norm"),
    Kernel::new("codebook matvec", codebook_matvec),
    Kernel::new("int4 codebook matvec", || {
        codebook_matvec().done_by(
            source!("held_out/codebook_matvec_int4"),
            grid([CODEBOOK_ROWS / 8, 1], [128, 1]),
        )
    })
    .tuned_from("codebook matvec"),
    Kernel::new("multigrid residual", multigrid),
    Kernel::new("bricked multigrid residual", || {
        let [nx, ny, nz] = MULTIGRID;
        multigrid().done_by(
            source!("held_out/multigrid_bricks"),
            grid([nx / 32, ny / 8 * (nz / 4)], [256, 1]),
        )
    })
    .tuned_from("multigrid residual"),
    Kernel::new("column moments", column_moments),
    Kernel::new("float4 column moments", || {
        let [slices, _, columns] = MOMENTS;
        column_moments().done_by(
            source!("held_out/column_moments_float4"),
            grid([columns / 64, slices], [16, 16]),
        )
    })
    .tuned_from("column moments"),
    Kernel::new("merge", merge),
    Kernel::new("9-item merge", || {
        let case = merge();
        let size = line(case.expected.len().div_ceil(9), 128);
        case.done_by(source!("held_out/merge_path"), size)
    })
    .tuned_from("merge"),
    Kernel::new("window attention", window_attention),
    Kernel::new("key-value radix pass", radix_pairs),
    Kernel::new("bottom-up frontier", bottom_up),
    Kernel::new("ray compositing", ray_compositing),
    Kernel::new("nearest by codes", coded_search),
    Kernel::new("Hough votes", hough),
    Kernel::new("selective scan", selective_scan),
    Kernel::new("region align", region_align),
];

/// Tokens, each of which goes to two experts, and then n and k.
const EXPERTS: [usize; 3] = [300, 256, 256];
const EXPERT_FLOPS: usize = 4 * EXPERTS[0] * EXPERTS[1] * EXPERTS[2];
/// Images, pixels and channels.
const IMAGES: [usize; 3] = [4, 1024, 320];
const CODEBOOK_ROWS: usize = 1536;
const MULTIGRID: [usize; 3] = [128, 80, 64];
/// Slices, the rows of each, and columns.
const MOMENTS: [usize; 3] = [48, 250, 448];

fn grid(groups: [usize; 2], group: [u32; 2]) -> Size {
    Size { grid: groups.map(|count| count as u32), group }
}

fn expert_product() -> Case {
    let ([count, n, k], experts, block) = (EXPERTS, 6, 64);
    let [x, weights] = [(1, count * k), (2, experts * k * n)].map(|(seed, length)| {
        floats(seed, length, -1.0, 1.0).into_iter().map(bf16::from_f32).collect::<Vec<_>>()
    });
    let (firsts, gaps) =
        (integers(3, count, experts as u32), integers(4, count, experts as u32 - 1));
    let (mut tokens, mut owners) = (Vec::new(), Vec::new());
    for expert in 0..experts as u32 {
        let choices = |i: usize| [firsts[i], (firsts[i] + 1 + gaps[i]) % experts as u32];
        tokens.extend((0..count as u32).filter(|&i| choices(i as usize).contains(&expert)));
        tokens.resize(tokens.len().next_multiple_of(block), u32::MAX);
        owners.resize(tokens.len() / block, expert);
    }
    let gates = floats(5, tokens.len(), 0.1, 0.9);
    let expected = (0..tokens.len() * n).map(|at| {
        let (row, column) = (at / n, at % n);
        if tokens[row] == u32::MAX {
            return 0.0;
        }
        let (token, expert) = (tokens[row] as usize, owners[row / block] as usize);
        let term =
            |i: usize| x[token * k + i].to_f32() * weights[(expert * k + i) * n + column].to_f32();
        gates[row] * (0..k).map(term).sum::<f32>()
    });
    let size = grid([n / 32, tokens.len() / 8], [32, 8]);
    let case =
        Case::of_floats(source!("held_out/expert_product"), size, &[n, k], &[&gates], expected);
    let [x, weights] = [x, weights].map(|values| pairs(values.into_iter().map(bf16::to_bits)));
    case.after(weights).after(x).after(owners).after(tokens)
}

fn group_norm() -> Case {
    let ([images, pixels, channels], band) = (IMAGES, 10);
    let x: Vec<_> =
        floats(1, images * pixels * channels, -2.0, 3.0).into_iter().map(f16::from_f32).collect();
    let (gain, bias) = (floats(2, channels, 0.5, 1.5), floats(3, channels, -0.5, 0.5));
    let (bands, count) = (channels / band, (pixels * band) as f64);
    let owner = |i: usize| i / (pixels * channels) * bands + i % channels / band;
    let mut moments = vec![(0.0, 0.0); images * bands];
    for (i, value) in x.iter().enumerate() {
        moments[owner(i)].0 += value.to_f64() / count;
        moments[owner(i)].1 += value.to_f64().powi(2) / count;
    }
    let expected = x.iter().enumerate().map(|(i, value)| {
        let (mean, square) = moments[owner(i)];
        let normal = (value.to_f64() - mean) / (square - mean * mean + 1e-5).sqrt();
        let y = normal as f32 * gain[i % channels] + bias[i % channels];
        y / (1.0 + (-y).exp())
    });
    let (source, size) = (source!("held_out/group_norm"), grid([bands, images], [256, 1]));
    let case = Case::of_floats(source, size, &[pixels, channels, band], &[&gain, &bias], expected);
    case.after(pairs(x.into_iter().map(f16::to_bits)))
}

fn codebook_matvec() -> Case {
    let (rows, columns) = (CODEBOOK_ROWS, 3072);
    let (codes, scales) =
        (integers(1, rows * columns / 8, u32::MAX), integers(2, rows * columns / 64, 256));
    let outer_scales = floats(3, scales.len().div_ceil(256), 0.001, 0.002);
    let levels: Vec<_> = (0..16).map(|code| ((code as f32 - 7.5) / 8.0).atanh()).collect();
    let x = floats(4, columns, -1.0, 1.0);
    let weight = |at: usize| {
        let code = (codes[at / 8] >> (at % 8 * 4)) % 16;
        levels[code as usize] * scales[at / 64] as f32 * outer_scales[at / 64 / 256]
    };
    let expected =
        (0..rows).map(|row| (0..columns).map(|i| weight(row * columns + i) * x[i]).sum());
    let (source, size) = (source!("held_out/codebook_matvec"), grid([rows / 4, 1], [128, 1]));
    let case = Case::of_floats(source, size, &[columns], &[&outer_scales, &levels, &x], expected);
    case.after(bytes(&scales)).after(codes)
}

fn multigrid() -> Case {
    let [nx, ny, nz] = MULTIGRID;
    let u = floats(1, (nx + 2) * (ny + 2) * (nz + 2), -1.0, 1.0);
    let rhs = floats(2, nx * ny * nz, -1.0, 1.0);
    let weights = [-128.0, 14.0, 3.0, 1.0].map(|weight: f32| weight / 30.0);
    let expected = rhs.iter().enumerate().map(|(at, rhs)| {
        let (x, y, z) = (at % nx, at / nx % ny, at / (nx * ny));
        let term = |i: usize| {
            let [dx, dy, dz] = [i % 3, i / 3 % 3, i / 9];
            let kind = dx.abs_diff(1) + dy.abs_diff(1) + dz.abs_diff(1);
            weights[kind] * u[((z + dz) * (ny + 2) + y + dy) * (nx + 2) + x + dx]
        };
        rhs - (0..27).map(term).sum::<f32>()
    });
    let size = grid([nx / 32, ny * nz / 8], [32, 8]);
    Case::of_floats(source!("held_out/multigrid"), size, &[nx, ny], &[&u, &rhs, &weights], expected)
}

fn column_moments() -> Case {
    let [slices, rows, columns] = MOMENTS;
    let x = floats(1, slices * rows * columns, -1.0, 4.0);
    let expected = x.chunks(rows * columns).flat_map(|slice| {
        let moments = (0..columns).map(|column| {
            let values = slice[column..].iter().step_by(columns);
            let mean = values.clone().sum::<f32>() / rows as f32;
            (mean, values.map(|value| (value - mean).powi(2)).sum::<f32>() / rows as f32)
        });
        let (means, variances): (Vec<_>, Vec<_>) = moments.unzip();
        [means, variances].concat()
    });
    let size = grid([columns.div_ceil(128), slices], [128, 1]);
    Case::of_floats(source!("held_out/column_moments"), size, &[rows, columns], &[&x], expected)
}

/// Many keys occur in both arrays, or twice in one.
fn merge() -> Case {
    let counts = [180_000, 120_001];
    let mut inputs = vec![integers(1, counts[0], 1 << 19), integers(2, counts[1], 1 << 19)];
    inputs.iter_mut().for_each(|keys| keys.sort_unstable());
    let mut expected = inputs.concat();
    expected.sort_unstable();
    Case::new(source!("held_out/merge"), line(expected.len(), 256), &counts, inputs, expected)
}

fn window_attention() -> Case {
    let (side, heads, width, window, shift) = (42, 4, 32, 7, 3);
    let (windows, reach) = ((side / window) * (side / window), 2 * window - 1);
    let qkv = floats(1, side * side * 3 * heads * width, -1.5, 1.5);
    let biases = floats(2, reach * reach * heads, -1.0, 1.0);
    // The pixels along one axis that share a window with this one, without wrapping around.
    let near = |at: usize| {
        let end = (at + window - shift) / window * window + shift;
        end.saturating_sub(window)..end.min(side)
    };
    let expected = (0..side * side * heads).flat_map(|at| {
        let (y, x, head) = (at / heads / side, at / heads % side, at % heads);
        let part =
            |y, x, which| &qkv[(((y * side + x) * 3 + which) * heads + head) * width..][..width];
        let (mut sums, mut total) = (vec![0.0; width], 0.0);
        for (row, column) in near(y).flat_map(|row| near(x).map(move |column| (row, column))) {
            let offset = (y + window - 1 - row) * reach + x + window - 1 - column;
            let score = dot(part(y, x, 0), part(row, column, 1)) / (width as f32).sqrt();
            let weight = (score + biases[offset * heads + head]).exp();
            total += weight;
            sums.iter_mut()
                .zip(part(row, column, 2))
                .for_each(|(sum, value)| *sum += weight * value);
        }
        sums.into_iter().map(move |sum| sum / total)
    });
    let (source, size) = (source!("held_out/window_attention"), grid([windows, heads], [128, 1]));
    Case::of_floats(source, size, &[side, heads], &[&qkv, &biases], expected)
}

fn radix_pairs() -> Case {
    let (n, tile, shift) = (400_000_usize, 2048, 8);
    let [keys, values] = [1, 2].map(|seed| integers(seed, n, u32::MAX));
    let mut buckets = vec![Vec::new(); 256];
    for (i, key) in keys.iter().enumerate() {
        buckets[(key >> shift) as usize % 256].push(i);
    }
    let (mut starts, mut order) = (vec![0; n.div_ceil(tile) * 256], Vec::new());
    for (digit, bucket) in buckets.into_iter().enumerate() {
        for (group, starts) in starts.chunks_mut(256).enumerate() {
            starts[digit] = (order.len() + bucket.partition_point(|&i| i < group * tile)) as u32;
        }
        order.extend(bucket);
    }
    let expected =
        [&keys, &values].iter().flat_map(|words| order.iter().map(|&i| words[i])).collect();
    let (source, size) = (source!("held_out/radix_pairs"), grid([n.div_ceil(tile), 1], [256, 1]));
    Case::new(source, size, &[n, shift], vec![keys, values, starts], expected)
}

/// Three tenths of the vertices are visited, and a third of those are the frontier.
fn bottom_up() -> Case {
    let n = 200_001;
    let starts = ragged_starts(n, 4.0, 600.0);
    let (sources, ages) = (integers(1, starts[n] as usize, n as u32), integers(2, n, 10));
    let parent = |vertex: usize| {
        let found = sources[span(&starts, vertex)].iter().find(|&&from| ages[from as usize] == 0);
        found.copied().filter(|_| ages[vertex] >= 3)
    };
    let bitmap = |has: &dyn Fn(usize) -> bool| {
        let mut words = vec![0; n.div_ceil(32)];
        (0..n).for_each(|vertex| words[vertex / 32] |= u32::from(has(vertex)) << (vertex % 32));
        words
    };
    let mut expected = bitmap(&|vertex| parent(vertex).is_some());
    expected.extend((0..n).map(|vertex| parent(vertex).unwrap_or(0)));
    let [frontier, visited] = [1, 3].map(|limit| bitmap(&|vertex| ages[vertex] < limit));
    let inputs = vec![starts, sources, frontier, visited];
    Case::new(source!("held_out/bottom_up"), line(n, 256), &[n], inputs, expected)
}

/// What lies behind an opaque stretch is within the tolerance, so the check need not stop early.
fn ray_compositing() -> Case {
    let rays = 20_000;
    let starts = ragged_starts(rays, 4.0, 512.0);
    let count = starts[rays] as usize;
    let (mut samples, steps) = (floats(1, count * 4, 0.0, 1.0), floats(2, count, 0.1, 0.5));
    samples.chunks_mut(4).for_each(|sample| sample[3] = (2.0 * sample[3] - 0.5).max(0.0));
    let expected = (0..rays).flat_map(|ray| {
        span(&starts, ray).rfold([0.0; 4], |behind, i| {
            let own = [samples[4 * i], samples[4 * i + 1], samples[4 * i + 2], 1.0];
            let through = (-samples[4 * i + 3] * steps[i]).exp();
            [0, 1, 2, 3].map(|c| own[c] * (1.0 - through) + behind[c] * through)
        })
    });
    let (source, size) = (source!("held_out/ray_compositing"), line(rays, 128));
    Case::of_floats(source, size, &[rays], &[&samples, &steps], expected).after(starts)
}

fn coded_search() -> Case {
    let (count, n, parts, width) = (32, 10_000, 16, 4);
    let (queries, centres) =
        (coordinates(1, count * parts * width), coordinates(2, parts * 256 * width));
    let codes = integers(3, n * parts, 256);
    let search = |query: &[f32]| {
        let distance = |&i: &usize| {
            let gap = |d: usize| {
                let centre = d / width * 256 + codes[i * parts + d / width] as usize;
                query[d] - centres[centre * width + d % width]
            };
            (0..parts * width).map(|d| gap(d).powi(2) as u32).sum::<u32>()
        };
        (0..n).min_by_key(distance).expect("there are vectors") as u32
    };
    let expected = queries.chunks(parts * width).map(search).collect();
    let inputs = vec![bytes(&codes), bits(centres), bits(queries)];
    Case::new(source!("held_out/coded_search"), grid([count, 1], [256, 1]), &[n], inputs, expected)
}

/// Half the points of an image of 800 x 600 lie on a few lines, and the rest are noise.
fn hough() -> Case {
    let (n, angles, bins, threshold) = (12_000, 180, 2048, 16);
    let (xs, mut ys) = (integers(1, n, 800), integers(2, n, 600));
    for i in (0..n).step_by(2) {
        let (left, right) = (i as u32 % 24 * 25, i as u32 % 24 * 170 % 600);
        ys[i] = (left * (800 - xs[i]) + right * xs[i]) / 800;
    }
    let (mut directions, mut expected) = (Vec::new(), Vec::new());
    for angle in (0..angles).map(|step| step as f32 * PI / angles as f32) {
        let [cosine, sine] = [angle.cos(), angle.sin()].map(|it| (it * 16384.0).round() as i32);
        directions.extend([cosine as u32, sine as u32]);
        let mut votes = vec![0; bins + 2];
        for (&x, &y) in xs.iter().zip(&ys) {
            let distance = (x as i32 * cosine + y as i32 * sine + 8192) >> 14;
            votes[(distance + bins as i32 / 2) as usize + 1] += 1;
        }
        expected.extend(votes.windows(3).map(|it| {
            let is_peak = it[1] >= threshold as u32 && it[1] > it[0] && it[1] >= it[2];
            if is_peak { it[1] } else { 0 }
        }));
    }
    let points = xs.iter().zip(&ys).map(|(x, y)| y << 16 | x).collect();
    let (source, size) = (source!("held_out/hough"), grid([angles, 1], [256, 1]));
    Case::new(source, size, &[n, threshold], vec![points, directions], expected)
}

fn selective_scan() -> Case {
    let (sequences, length, channels, states) = (2, 200, 512, 16);
    let count = sequences * length * channels;
    let (x, steps) = (floats(1, count, -1.0, 1.0), floats(2, count, 0.01, 0.2));
    let decays = floats(3, channels * states, -4.0, -0.2);
    let [into, from] = [4, 5].map(|seed| floats(seed, sequences * length * states, -1.0, 1.0));
    let mut memory = vec![vec![0.0; states]; sequences * channels];
    let expected = (0..count).map(|at| {
        let (token, channel) = (at / channels, at % channels);
        let own = &mut memory[token / length * channels + channel];
        for (s, state) in own.iter_mut().enumerate() {
            *state *= (steps[at] * decays[channel * states + s]).exp();
            *state += steps[at] * x[at] * into[token * states + s];
        }
        dot(own, &from[token * states..])
    });
    let (source, size) =
        (source!("held_out/selective_scan"), grid([channels / 64, sequences], [64, 1]));
    Case::of_floats(
        source,
        size,
        &[length, channels],
        &[&x, &steps, &decays, &into, &from],
        expected,
    )
}

/// A region is its left, top, width and height. Some reach beyond the map, whose edge repeats.
fn region_align() -> Case {
    let (count, channels, width, height, cells) = (48, 64, 76, 50, 7);
    let features = floats(1, channels * height * width, -1.0, 1.0);
    let regions: Vec<_> = (floats(2, count * 4, 0.0, 1.0).chunks(4))
        .flat_map(|it| [it[0] * 60.0, it[1] * 36.0, 2.0 + it[2] * 22.0, 2.0 + it[3] * 22.0])
        .collect();
    // The pixels along one axis that a cell draws on, with their weights.
    let taps = |start: f32, extent: f32, cell: usize, limit: usize| {
        let samples = extent as usize / cells + 1;
        let neighbours = move |sample: usize| {
            let within = (sample as f32 + 0.5) / samples as f32;
            let at = start + extent / cells as f32 * (cell as f32 + within);
            [(at as usize, 1.0 - at.fract()), (at as usize + 1, at.fract())]
        };
        (0..samples)
            .flat_map(neighbours)
            .map(move |(at, weight)| (at.min(limit - 1), weight / samples as f32))
    };
    let total = count * channels * cells * cells;
    let expected = (0..total).map(|i| {
        let map = i / (cells * cells);
        let (region, plane) =
            (&regions[map / channels * 4..], &features[map % channels * height * width..]);
        let row = |y: usize| {
            taps(region[0], region[2], i % cells, width)
                .map(|(x, weight)| weight * plane[y * width + x])
                .sum::<f32>()
        };
        taps(region[1], region[3], i / cells % cells, height)
            .map(|(y, weight)| weight * row(y))
            .sum()
    });
    let (source, size) = (source!("held_out/region_align"), line(total, 512));
    Case::of_floats(
        source,
        size,
        &[total, channels, width, height],
        &[&features, &regions],
        expected,
    )
}
