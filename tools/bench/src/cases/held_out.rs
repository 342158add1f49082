//! Kernels of the same kinds as the library set, which show whether the compiler's speed carries over.
//!
//! That holds only while nobody tunes the compiler with them, so they run only when asked for.

use half::{bf16, f16};

use super::{
    Case, Kernel, attend, bits, bytes, coordinates, dot, floats, integers, line, pairs,
    ragged_starts, span,
};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("complex product", complex_product).doing(COMPLEX_FLOPS),
    Kernel::new("register-tiled complex product", || {
        let [batches, m, n, _] = COMPLEX;
        let size = cover([n / 4, batches * m / 4], [16, 16]);
        complex_product().done_by(source!("held_out/complex_product_registers"), size)
    })
    .doing(COMPLEX_FLOPS)
    .tuned_from("complex product"),
    Kernel::new("RMS norm gradient", rms_backward),
    Kernel::new("packed RMS norm gradient", || Case {
        source: source!("held_out/rms_backward_packed"),
        ..rms_backward()
    })
    .tuned_from("RMS norm gradient"),
    Kernel::new("3-bit matvec", three_bit_matvec),
    Kernel::new("int4 3-bit matvec", || {
        let [slices, columns] = THREE_BIT;
        let size = cover([columns / 4, slices], [128, 1]);
        three_bit_matvec().done_by(source!("held_out/three_bit_matvec_int4"), size)
    })
    .tuned_from("3-bit matvec"),
    Kernel::new("Maxwell step", yee),
    Kernel::new("float4 Maxwell step", || {
        let [nx, ny, nz] = YEE;
        yee().done_by(source!("held_out/yee_float4"), cover([nx / 4, ny * nz], [32, 4]))
    })
    .tuned_from("Maxwell step"),
    Kernel::new("token pooling", token_pooling),
    Kernel::new("packed token pooling", || {
        let [sequences, _, width] = POOLING;
        let size = cover([width / 4, sequences * 8], [32, 8]);
        token_pooling().done_by(source!("held_out/token_pooling_packed"), size)
    })
    .tuned_from("token pooling"),
    Kernel::new("sparse scaling", sparse_scaling),
    Kernel::new("7-item sparse scaling", || {
        let case = sparse_scaling();
        let size = line(case.expected.len().div_ceil(7), 128);
        case.done_by(source!("held_out/sparse_scaling_items"), size)
    })
    .tuned_from("sparse scaling"),
    Kernel::new("paged attention", paged_attention),
    Kernel::new("float radix pass", radix_floats),
    Kernel::new("multi-source frontier", multi_source),
    Kernel::new("nearest in cells", cell_search),
    Kernel::new("tile equalisation", equalise),
    Kernel::new("neighbour mean", neighbour_mean),
    Kernel::new("cross entropy", cross_entropy),
    Kernel::new("box overlaps", box_overlaps),
];

/// Batches, and then m, n and k.
const COMPLEX: [usize; 4] = [6, 128, 192, 200];
const COMPLEX_FLOPS: usize = 8 * COMPLEX[0] * COMPLEX[1] * COMPLEX[2] * COMPLEX[3];
/// Slices of 320 rows, and columns.
const THREE_BIT: [usize; 2] = [16, 4096];
const YEE: [usize; 3] = [120, 90, 72];
/// Sequences, their padded length, and columns.
const POOLING: [usize; 3] = [48, 384, 768];

/// Enough groups for so many threads along each axis.
fn cover(threads: [usize; 2], group: [u32; 2]) -> Size {
    Size { grid: [0, 1].map(|axis| (threads[axis] as u32).div_ceil(group[axis])), group }
}

/// Random half floats, as floats and packed.
fn halves(seed: u64, length: usize, low: f32, high: f32) -> (Vec<f32>, Vec<u32>) {
    let values: Vec<_> = floats(seed, length, low, high).into_iter().map(f16::from_f32).collect();
    (values.iter().map(|x| x.to_f32()).collect(), pairs(values.into_iter().map(f16::to_bits)))
}

/// The same for bfloat16.
fn bfloats(seed: u64, length: usize, low: f32, high: f32) -> (Vec<f32>, Vec<u32>) {
    let values: Vec<_> = floats(seed, length, low, high).into_iter().map(bf16::from_f32).collect();
    (values.iter().map(|x| x.to_f32()).collect(), pairs(values.into_iter().map(bf16::to_bits)))
}

fn complex_product() -> Case {
    let [batches, m, n, k] = COMPLEX;
    let a = floats(1, batches * m * k * 2, -1.0, 1.0);
    let b = floats(2, batches * k * n * 2, -1.0, 1.0);
    let expected = (0..batches * m * n).flat_map(|at| {
        let (row, column) = (at / n, at % n);
        (0..k).fold([0.0; 2], |[re, im], i| {
            let (x, y) = (&a[(row * k + i) * 2..], &b[((row / m * k + i) * n + column) * 2..]);
            [re + x[0] * y[0] - x[1] * y[1], im + x[0] * y[1] + x[1] * y[0]]
        })
    });
    let (source, size) = (source!("held_out/complex_product"), cover([n, batches * m], [32, 8]));
    Case::of_floats(source, size, &[m, n, k], &[&a, &b], expected)
}

fn rms_backward() -> Case {
    let (rows, width) = (2048, 1792);
    let [(dy, dy_words), (x, x_words)] = [1, 2].map(|seed| bfloats(seed, rows * width, -1.0, 2.0));
    let (gain, gain_words) = bfloats(3, width, 0.5, 1.5);
    let expected = dy.chunks(width).zip(x.chunks(width)).flat_map(|(dy, x)| {
        let gradients: Vec<_> = dy.iter().zip(&gain).map(|(dy, gain)| dy * gain).collect();
        let square = dot(x, x) / width as f32 + 1e-6;
        let along = dot(x, &gradients) / width as f32 / square;
        gradients.into_iter().zip(x).map(move |(own, x)| (own - along * x) / square.sqrt())
    });
    let (source, size) = (source!("held_out/rms_backward"), line(rows * 128, 128));
    let case = Case::of_floats(source, size, &[width], &[], expected);
    Case { inputs: vec![dy_words, x_words, gain_words], ..case }
}

fn three_bit_matvec() -> Case {
    let ([slices, columns], slice, band) = (THREE_BIT, 320, 80);
    let rows = slices * slice;
    let weights = integers(1, rows / 10 * columns, 1 << 30);
    let zeros = integers(2, rows / band * columns, 8);
    let (scales, x) = (floats(3, zeros.len(), 0.01, 0.1), floats(4, rows, -1.0, 1.0));
    let mut sums = vec![0.0; slices * columns];
    for (row, x) in x.iter().enumerate() {
        for column in 0..columns {
            let code = (weights[row / 10 * columns + column] >> (row % 10 * 3)) % 8;
            let at = row / band * columns + column;
            let weight = scales[at] * (code as f32 - zeros[at] as f32);
            sums[row / slice * columns + column] += weight * x;
        }
    }
    let (source, size) = (source!("held_out/three_bit_matvec"), cover([columns, slices], [256, 1]));
    let case = Case::of_floats(source, size, &[columns], &[&scales, &x], sums);
    case.after(bytes(&zeros)).after(weights)
}

fn yee() -> Case {
    let [nx, ny, nz] = YEE;
    let (cells, strides) = (nx * ny * nz, [1, nx, nx * ny]);
    let [h, e] = [1, 2].map(|seed| floats(seed, 3 * cells, -1.0, 1.0));
    let rates = floats(3, cells, 0.2, 0.5);
    let slope = |component: usize, axis: usize, cell: usize| {
        let at = component * cells + cell;
        let is_inside = cell / strides[axis] % YEE[axis] + 1 < YEE[axis];
        (if is_inside { e[at + strides[axis]] } else { 0.0 }) - e[at]
    };
    let expected = h.iter().enumerate().map(|(i, h)| {
        let (cell, second, third) = (i % cells, (i / cells + 1) % 3, (i / cells + 2) % 3);
        h - rates[cell] * (slope(third, second, cell) - slope(second, third, cell))
    });
    let size = cover([nx, ny * nz], [32, 8]);
    Case::of_floats(source!("held_out/yee"), size, &YEE, &[&h, &e, &rates], expected)
}

fn token_pooling() -> Case {
    let [sequences, padded, width] = POOLING;
    let (values, words) = halves(1, sequences * padded * width, -4.0, 4.0);
    let lengths: Vec<_> =
        integers(2, sequences, 320).iter().map(|less| padded as u32 - less).collect();
    let mut expected = Vec::new();
    for (sequence, &length) in values.chunks(padded * width).zip(&lengths) {
        let (mut bests, mut winners) = (vec![f32::NEG_INFINITY; width], vec![0; width]);
        for (row, token) in sequence.chunks(width).zip(0..length) {
            for (column, &value) in row.iter().enumerate() {
                if value > bests[column] {
                    (bests[column], winners[column]) = (value, token);
                }
            }
        }
        expected.extend([bits(bests), winners].concat());
    }
    let (source, size) = (source!("held_out/token_pooling"), cover([width, sequences], [256, 1]));
    Case::new(source, size, &[padded, width], vec![words, lengths], expected)
}

/// Some rows are empty.
fn sparse_scaling() -> Case {
    let rows = 80_000;
    let starts = ragged_starts(rows, 0.9, 2000.0);
    let entries = starts[rows] as usize;
    let columns = integers(1, entries, rows as u32);
    let (values, factors) = (floats(2, entries, -1.0, 1.0), floats(3, rows, 0.5, 1.5));
    let expected: Vec<_> = (0..rows)
        .flat_map(|row| span(&starts, row).map(move |entry| (row, entry)))
        .map(|(row, entry)| factors[row] * values[entry] * factors[columns[entry] as usize])
        .collect();
    let (source, size) = (source!("held_out/sparse_scaling"), line(entries, 256));
    let case = Case::of_floats(source, size, &[rows, entries], &[&values, &factors], expected);
    case.after(columns).after(starts)
}

fn paged_attention() -> Case {
    let (sequences, heads, sharing, width, page, context) = (16, 4, 4, 64, 16, 1024);
    let queries = floats(1, sequences * heads * sharing * width, -2.0, 2.0);
    let [(keys, key_words), (values, value_words)] =
        [2, 3].map(|seed| halves(seed, sequences * context * heads * width, -2.0, 2.0));
    let lengths: Vec<_> =
        integers(4, sequences, 900).iter().map(|less| context as u32 - less).collect();
    let mut tables: Vec<_> = (0..(sequences * context / page) as u32).collect();
    fastrand::Rng::with_seed(5).shuffle(&mut tables);
    let mut expected = Vec::new();
    for (group, queries) in queries.chunks(sharing * width).enumerate() {
        let (sequence, head) = (group / heads, group % heads);
        let (mut own_keys, mut own_values) = (Vec::new(), Vec::new());
        for token in 0..lengths[sequence] as usize {
            let number = tables[(sequence * context + token) / page] as usize;
            let (start, slot) = ((number * heads + head) * page * width, token % page);
            own_keys.extend((0..width).map(|d| keys[start + d * page + slot]));
            own_values.extend((0..width).map(|d| values[start + slot * width + d]));
        }
        expected.extend(queries.chunks(width).flat_map(|it| attend(it, &own_keys, &own_values)));
    }
    let size = cover([heads * 256, sequences], [256, 1]);
    let case = Case::of_floats(source!("held_out/paged_attention"), size, &[heads], &[], expected);
    Case { inputs: vec![bits(queries), key_words, value_words, tables, lengths], ..case }
}

fn radix_floats() -> Case {
    let (n, tile, shift) = (1 << 20, 1024, 14);
    let keys = bits(floats(1, n, -1000.0, 1000.0));
    let digit = |i: usize| {
        let ordered = if keys[i] >> 31 == 1 { !keys[i] } else { keys[i] | 1 << 31 };
        (ordered >> shift) as usize % 4
    };
    let mut order: Vec<_> = (0..n).collect();
    order.sort_by_key(|&i| digit(i));
    let mut starts = vec![0; n / tile * 4];
    for (place, &i) in order.iter().enumerate().rev() {
        starts[i / tile * 4 + digit(i)] = place as u32;
    }
    let expected = order.iter().map(|&i| keys[i]).collect();
    let (source, size) = (source!("held_out/radix_floats"), line(n / 4, 256));
    Case::new(source, size, &[shift], vec![keys, starts], expected)
}

/// A quarter of the vertices have just been reached, each by one or two searches.
fn multi_source() -> Case {
    let n = 120_000;
    let starts = ragged_starts(n, 3.0, 1000.0);
    let targets = integers(1, starts[n] as usize, n as u32);
    let arrival = |&draw: &u32| if draw < 1024 { 1 << (draw % 32) | 1 << (draw / 32) } else { 0 };
    let arrived: Vec<u32> = integers(2, n, 4096).iter().map(arrival).collect();
    let seen: Vec<_> = integers(3, n, u32::MAX).iter().zip(&arrived).map(|(a, b)| a | b).collect();
    let frontier: Vec<_> = (0..n as u32).filter(|&vertex| arrived[vertex as usize] != 0).collect();
    let mut next = vec![0; n];
    for (vertex, searches) in arrived.iter().enumerate() {
        for &target in &targets[span(&starts, vertex)] {
            next[target as usize] |= searches & !seen[target as usize];
        }
    }
    let (source, count) = (source!("held_out/multi_source"), frontier.len());
    let inputs = vec![starts, targets, frontier, arrived, seen];
    Case::new(source, line(count, 128), &[count], inputs, next)
}

/// A point's fourth number is its intensity, which the search ignores.
fn cell_search() -> Case {
    let (count, n, side, cell_width) = (20_000, 100_000, 32, 16);
    let place = |point: &[f32]| [0, 1, 2].map(|axis| point[axis] as usize / cell_width);
    let index = |[x, y, z]: [usize; 3]| (z * side + y) * side + x;
    let (queries, cloud) = (coordinates(1, count * 3), coordinates(2, n * 4));
    let mut points: Vec<_> = cloud.chunks(4).collect();
    points.sort_by_key(|point| index(place(point)));
    let start = |cell| points.partition_point(|point| index(place(point)) < cell) as u32;
    let starts: Vec<_> = (0..=side * side * side).map(start).collect();
    let search = |query: &[f32]| {
        let [xs, ys, zs] = place(query).map(|at| at.saturating_sub(1)..side.min(at + 2));
        let mut best = ((cell_width * cell_width) as f32, u32::MAX);
        for (y, z) in zs.flat_map(|z| ys.clone().map(move |y| (y, z))) {
            for j in xs.clone().flat_map(|x| span(&starts, index([x, y, z]))) {
                let distance: f32 = query.iter().zip(points[j]).map(|(a, b)| (a - b).powi(2)).sum();
                if distance < best.0 {
                    best = (distance, j as u32);
                }
            }
        }
        best.1
    };
    let expected = queries.chunks(3).map(search).collect();
    let inputs = vec![bits(queries), bits(points.concat()), starts];
    let (source, size) = (source!("held_out/cell_search"), line(count, 128));
    Case::new(source, size, &[count, side, cell_width], inputs, expected)
}

/// The image is noise on a slope, so each tile uses only some of the bins.
fn equalise() -> Case {
    let (width, height, tiles, limit) = (1920, 1080, 12, 170);
    let (tile_width, tile_height) = (width / tiles, height / tiles);
    let shade = |(i, noise): (usize, u32)| (i % width + i / width) as u32 / 16 + noise * noise / 64;
    let image: Vec<_> =
        integers(1, width * height, 64).into_iter().enumerate().map(shade).collect();
    let mut counts = vec![[0; 256]; tiles * tiles];
    for (i, &shade) in image.iter().enumerate() {
        counts[i / width / tile_height * tiles + i % width / tile_width][shade as usize] += 1;
    }
    let (mut tables, pixels) = (Vec::new(), tile_width * tile_height);
    for bins in counts {
        let excess: usize = bins.iter().map(|&count| limit.max(count) - limit).sum();
        let mut sum = 0;
        for (bin, count) in bins.into_iter().enumerate() {
            sum += limit.min(count) + excess / 256 + usize::from(bin < excess % 256);
            tables.push(((sum * 255 + pixels / 2) / pixels) as u32);
        }
    }
    let (size, numbers) =
        (cover([tiles * 32, tiles * 8], [32, 8]), [width, tile_width, tile_height, limit]);
    Case::new(source!("held_out/equalise"), size, &numbers, vec![bytes(&image)], bytes(&tables))
}

fn neighbour_mean() -> Case {
    let (vertices, width) = (9001, 100);
    let starts = ragged_starts(vertices, 2.0, 500.0);
    let neighbours = integers(1, starts[vertices] as usize, vertices as u32);
    let features = floats(2, vertices * width, -1.0, 1.0);
    let expected = (0..vertices * width).map(|i| {
        let own = &neighbours[span(&starts, i / width)];
        let sum: f32 = own.iter().map(|&other| features[other as usize * width + i % width]).sum();
        sum / own.len().max(1) as f32
    });
    let (source, size) = (source!("held_out/neighbour_mean"), line(vertices * 32, 256));
    let case = Case::of_floats(source, size, &[vertices, width], &[&features], expected);
    case.after(neighbours).after(starts)
}

fn cross_entropy() -> Case {
    let (rows, classes) = (96, 30_522);
    let (logits, labels) =
        (floats(1, rows * classes, -6.0, 8.0), integers(2, rows, classes as u32));
    let expected = logits.chunks(classes).zip(&labels).map(|(row, &label)| {
        let mean = row.iter().sum::<f32>() / classes as f32;
        let total: f32 = row.iter().map(|logit| logit.exp()).sum();
        total.ln() - 0.9 * row[label as usize] - 0.1 * mean
    });
    let (source, size) = (source!("held_out/cross_entropy"), line(rows * 256, 256));
    Case::of_floats(source, size, &[classes], &[&logits], expected).after(labels)
}

/// Corners are small whole numbers, so that every runtime's arithmetic is exact.
fn box_overlaps() -> Case {
    let (count, percent) = (4000, 45);
    let (corners, sides) = (integers(1, count * 2, 400), integers(2, count * 2, 180));
    let boxes: Vec<_> = (corners.chunks(2).zip(sides.chunks(2)))
        .map(|(at, side)| [at[0], at[1], at[0] + side[0] + 20, at[1] + side[1] + 20])
        .collect();
    let area = |[left, top, right, bottom]: [u32; 4]| {
        right.saturating_sub(left) * bottom.saturating_sub(top)
    };
    let words = count.div_ceil(64) * 2;
    let mut masks = vec![0; count * words];
    for (i, &a) in boxes.iter().enumerate() {
        for (j, &b) in boxes.iter().enumerate().skip(i + 1) {
            let common = area([a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]);
            let overlaps = 100 * common > percent as u32 * (area(a) + area(b) - common);
            masks[i * words + j / 32] |= u32::from(overlaps) << (j % 32);
        }
    }
    let inputs = vec![bits(boxes.concat().into_iter().map(|whole| whole as f32))];
    let size = cover([count, count.div_ceil(64)], [64, 1]);
    Case::new(source!("held_out/box_overlaps"), size, &[count, percent], inputs, masks)
}
