//! Kernels of the same kinds as the library set, which show whether the compiler's speed carries over.
//!
//! That holds only while nobody tunes the compiler with them, so they run only when asked for.

use half::f16;

use super::{
    Case, Kernel, bits, coordinates, dot, floats, integers, line, nearest, pairs, ragged_starts,
};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("weight gradient", weight_gradient).doing(GRADIENT_FLOPS),
    Kernel::new("register-tiled weight gradient", || {
        let size = Size { grid: [3, 16], group: [16, 8] };
        weight_gradient().done_by(source!("held_out/weight_gradient_registers"), size)
    })
    .doing(GRADIENT_FLOPS)
    .tuned_from("weight gradient"),
    Kernel::new("gain gradient", gain_gradient),
    Kernel::new("float4 gain gradient", || {
        let size = Size { grid: [3, 32], group: [128, 1] };
        gain_gradient().done_by(source!("held_out/gain_gradient_float4"), size)
    })
    .tuned_from("gain gradient"),
    Kernel::new("causal filter", causal_filter),
    Kernel::new("8-item causal filter", || {
        let size = Size { grid: [2, 1024], group: [128, 1] };
        causal_filter().done_by(source!("held_out/causal_filter_items"), size)
    })
    .tuned_from("causal filter"),
    Kernel::new("rotary embedding", rotary),
    Kernel::new("packed rotary embedding", || Case {
        source: source!("held_out/rotary_packed"),
        ..rotary()
    })
    .tuned_from("rotary embedding"),
    Kernel::new("block-quantised matvec", block_matvec),
    Kernel::new("block-quantised matvec by words", || Case {
        source: source!("held_out/block_matvec_words"),
        ..block_matvec()
    })
    .tuned_from("block-quantised matvec"),
    Kernel::new("27-point residual", multigrid),
    Kernel::new("27-point residual in bricks", || {
        let size = Size { grid: [4, 12 * 10], group: [32, 8] };
        multigrid().done_by(source!("held_out/multigrid_bricks"), size)
    })
    .tuned_from("27-point residual"),
    Kernel::new("window attention", window_attention),
    Kernel::new("group norm", group_norm),
    Kernel::new("key-value radix pass", radix_pairs),
    Kernel::new("shortest-path step", relax),
    Kernel::new("triangle count", triangles),
    Kernel::new("edge softmax", edge_softmax),
    Kernel::new("product-quantised search", code_search),
    Kernel::new("gradient histogram", gradient_histogram),
];

/// Experts, tokens for each, outputs and inputs.
const GRADIENT: [usize; 4] = [4, 300, 248, 376];
const GRADIENT_FLOPS: usize = 2 * GRADIENT[0] * GRADIENT[1] * GRADIENT[2] * GRADIENT[3];

/// Values below 256, four to a word.
fn bytes(values: &[u32]) -> Vec<u32> {
    values.chunks(4).map(|four| four.iter().rfold(0, |word, byte| word << 8 | byte)).collect()
}

/// The indices of a row's elements, from the result of `ragged_starts`.
fn span(starts: &[u32], row: usize) -> std::ops::Range<usize> {
    starts[row] as usize..starts[row + 1] as usize
}

fn add_scaled(sums: &mut [f32], scale: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

fn weight_gradient() -> Case {
    let [experts, tokens, outputs, inputs] = GRADIENT;
    let dy = floats(1, experts * tokens * outputs, -1.0, 1.0);
    let x = floats(2, experts * tokens * inputs, -1.0, 1.0);
    let mut dw = vec![0.0; experts * outputs * inputs];
    for (token, (dy, x)) in dy.chunks(outputs).zip(x.chunks(inputs)).enumerate() {
        let rows = dw.chunks_mut(inputs).skip(token / tokens * outputs);
        rows.zip(dy).for_each(|(row, &dy)| add_scaled(row, dy, x));
    }
    let grid = [inputs.div_ceil(16), experts * outputs.div_ceil(16)].map(|groups| groups as u32);
    let (source, size) = (source!("held_out/weight_gradient"), Size { grid, group: [16, 16] });
    Case::of_floats(source, size, &[tokens, outputs, inputs], &[&dy, &x], dw)
}

fn gain_gradient() -> Case {
    let (rows, width, slice) = (2000, 1536, 64);
    let [dy, x] = [1, 2].map(|seed| floats(seed, rows * width, -1.0, 1.0));
    let (means, scales) = (floats(3, rows, -0.2, 0.2), floats(4, rows, 1.0, 2.0));
    let mut sums = vec![0.0; rows.div_ceil(slice) * 2 * width];
    for (i, (dy, x)) in dy.iter().zip(&x).enumerate() {
        let (row, column) = (i / width, i % width);
        let at = row / slice * 2 * width + column;
        sums[at] += dy * (x - means[row]) * scales[row];
        sums[at + width] += dy;
    }
    let (source, size) =
        (source!("held_out/gain_gradient"), Size { grid: [12, 32], group: [128, 1] });
    Case::of_floats(source, size, &[rows, width, slice], &[&dy, &x, &means, &scales], sums)
}

fn causal_filter() -> Case {
    let (channels, steps) = (1024, 2048);
    let [input, weights, bias] = [(1, channels * steps), (2, channels * 4), (3, channels)]
        .map(|(seed, length)| floats(seed, length, -1.0, 1.0));
    let expected = (0..input.len()).map(|i| {
        let (channel, past) = (i / steps, (i % steps).min(3));
        let sum = bias[channel] + dot(&input[i - past..=i], &weights[channel * 4 + 3 - past..]);
        sum / (1.0 + (-sum).exp())
    });
    let (source, size) =
        (source!("held_out/causal_filter"), Size { grid: [8, 1024], group: [256, 1] });
    Case::of_floats(source, size, &[steps], &[&input, &weights, &bias], expected)
}

/// The product of two half floats is exact as a float, so fusing it with the sum changes no result.
fn rotary() -> Case {
    let (tokens, heads, width, context) = (768, 32, 128, 2048);
    let angles = width / 2;
    let input: Vec<_> =
        floats(1, tokens * heads * width, -4.0, 4.0).into_iter().map(f16::from_f32).collect();
    let entry = |i: usize| {
        let angle = (i / width) as f32 / 1e4f32.powf((i % angles) as f32 / angles as f32);
        f16::from_f32(if i % width < angles { angle.cos() } else { angle.sin() })
    };
    let table: Vec<_> = (0..context * width).map(entry).collect();
    let positions = integers(2, tokens, context as u32);
    let turned = (0..input.len()).map(|i| {
        let at = positions[i / (heads * width)] as usize * width + i % angles;
        let other = if i % width < angles { -input[i + angles] } else { input[i - angles] };
        let [own, cosine, other, sine] =
            [input[i], table[at], other, table[at + angles]].map(f16::to_f32);
        f16::from_f32(own * cosine + other * sine)
    });
    let [expected, input, table] =
        [turned.collect(), input, table].map(|halves| pairs(halves.into_iter().map(f16::to_bits)));
    let (source, size) = (source!("held_out/rotary"), line(tokens * 256, 256));
    Case::new(source, size, &[heads, width], vec![input, table, positions], expected)
}

fn block_matvec() -> Case {
    let (rows, blocks) = (3072, 128);
    let (mut x, mut vector) = (Vec::new(), Vec::new());
    for (codes, scale) in integers(1, blocks * 32, 256).chunks(32).zip(floats(2, blocks, 0.0, 0.02))
    {
        let values: Vec<_> = codes.iter().map(|&code| scale * f32::from(code as i8)).collect();
        vector.extend([bits([scale, values.iter().sum()]), bytes(codes)].concat());
        x.push(values);
    }
    let (mut sums, mut matrix) = (vec![0.0; rows], Vec::new());
    let (nibbles, scales) =
        (integers(3, rows * blocks * 16, 256), floats(4, rows * blocks, 0.01, 0.1));
    for (block, (nibbles, scale)) in nibbles.chunks(16).zip(scales).enumerate() {
        let header = [scale, -7.0 * scale].map(f16::from_f32);
        matrix.extend([pairs(header.map(f16::to_bits)), bytes(nibbles)].concat());
        let [scale, least] = header.map(f16::to_f32);
        let weights: [f32; 32] = std::array::from_fn(|i| {
            scale * ((nibbles[i % 16] >> (i / 16 * 4)) % 16) as f32 + least
        });
        sums[block / blocks] += dot(&weights, &x[block % blocks]);
    }
    let (source, size) = (source!("held_out/block_matvec"), line(rows / 16 * 128, 128));
    Case::of_floats(source, size, &[blocks], &[], sums).after(vector).after(matrix)
}

fn multigrid() -> Case {
    let (nx, ny, nz) = (128, 96, 80);
    let [f, u] = [1, 2].map(|seed| floats(seed, nx * ny * nz, -1.0, 1.0));
    let coefficients = [128.0, -14.0, -3.0, -1.0].map(|whole| whole / 30.0);
    let around = |at: usize, n: usize| [(at, 0), ((at + 1) % n, 1), ((at + n - 1) % n, 1)];
    let expected = (0..f.len()).map(|i| {
        let mut residual = f[i];
        for (z, off_z) in around(i / nx / ny, nz) {
            for (y, off_y) in around(i / nx % ny, ny) {
                for (x, off_x) in around(i % nx, nx) {
                    residual -= coefficients[off_x + off_y + off_z] * u[(z * ny + y) * nx + x];
                }
            }
        }
        residual
    });
    let size = Size { grid: [nx as u32 / 64, (ny * nz) as u32 / 4], group: [64, 4] };
    let source = source!("held_out/multigrid");
    Case::of_floats(source, size, &[nx, ny, nz], &[&f, &u, &coefficients], expected)
}

fn window_attention() -> Case {
    let (windows, heads, tokens, width) = (64, 3, 49, 32);
    let [queries, keys, values] =
        [1, 2, 3].map(|seed| floats(seed, windows * heads * tokens * width, -2.0, 2.0));
    let bias = floats(4, heads * 13 * 13, -1.0, 1.0);
    let expected = queries.chunks(width).enumerate().flat_map(|(row, query)| {
        let (group, from) = (row / tokens, row % tokens);
        let (mut sums, mut total) = (vec![0.0; width], 0.0);
        for to in 0..tokens {
            let at = (group * tokens + to) * width;
            let (down, right) = (from / 7 + 6 - to / 7, from % 7 + 6 - to % 7);
            let score = dot(query, &keys[at..]) / (width as f32).sqrt();
            let weight = (score + bias[(group % heads * 13 + down) * 13 + right]).exp();
            add_scaled(&mut sums, weight, &values[at..]);
            total += weight;
        }
        sums.into_iter().map(move |sum| sum / total)
    });
    let (source, size) = (source!("held_out/window_attention"), line(windows * heads * 128, 128));
    Case::of_floats(source, size, &[heads], &[&queries, &keys, &values, &bias], expected)
}

fn group_norm() -> Case {
    let (images, channels, together, pixels) = (6, 320, 10, 40 * 40);
    let input = floats(1, images * channels * pixels, -1.0, 3.0);
    let [gain, bias] = [2, 3].map(|seed| floats(seed, channels, 0.5, 1.5));
    let mut expected = Vec::new();
    for group in input.chunks(together * pixels) {
        let count = group.len() as f32;
        let mean = group.iter().sum::<f32>() / count;
        let spread = (group.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / count + 1e-5).sqrt();
        for x in group {
            let channel = expected.len() / pixels % channels;
            expected.push((x - mean) / spread * gain[channel] + bias[channel]);
        }
    }
    let (source, size) =
        (source!("held_out/group_norm"), line(images * channels / together * 256, 256));
    Case::of_floats(source, size, &[channels, together, pixels], &[&input, &gain, &bias], expected)
}

fn radix_pairs() -> Case {
    let (n, tiles, shift) = (1 << 18, 16, 8);
    let [keys, values] = [1, 2].map(|seed| integers(seed, n, u32::MAX));
    let digit = |i: usize| (keys[i] >> shift) as usize % 256;
    let mut order: Vec<_> = (0..n).collect();
    order.sort_by_key(|&i| digit(i));
    let mut starts = vec![0; n / tiles];
    for (place, &i) in order.iter().enumerate().rev() {
        starts[i / (tiles * 256) * 256 + digit(i)] = place as u32;
    }
    let expected = [&keys, &values].iter().flat_map(|all| order.iter().map(|&i| all[i])).collect();
    let (source, size) = (source!("held_out/radix_pairs"), line(n / tiles, 256));
    Case::new(source, size, &[n, tiles, shift], vec![keys, values, starts], expected)
}

/// A quarter of the vertices changed in the last step.
fn relax() -> Case {
    let n = 50_000;
    let starts = ragged_starts(n, 3.0, 300.0);
    let edges = starts[n] as usize;
    let (sources, weights) = (integers(1, edges, n as u32), integers(2, edges, 256));
    let costs = integers(3, n, 1000);
    let changed: Vec<_> = integers(4, n, 4).iter().map(|&draw| u32::from(draw == 0)).collect();
    let best = |vertex: usize| {
        let offers = span(&starts, vertex)
            .filter(|&edge| changed[sources[edge] as usize] == 1)
            .map(|edge| (costs[sources[edge] as usize] + weights[edge], sources[edge]));
        let stay = (costs[vertex], u32::MAX);
        offers.fold(stay, |best, offer| if offer.0 < best.0 { offer } else { best })
    };
    let (new_costs, parents): (Vec<_>, Vec<_>) = (0..n).map(best).unzip();
    let inputs = vec![starts, sources, weights, costs, bytes(&changed)];
    Case::new(source!("held_out/relax"), line(n, 256), &[n], inputs, [new_costs, parents].concat())
}

/// A vertex's neighbours are among the 128 after it, so that many are shared.
fn triangles() -> Case {
    let n = 4096;
    let starts = ragged_starts(n, 4.0, 64.0);
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut sources, mut targets) = (Vec::new(), Vec::new());
    for vertex in 0..n {
        let near = (1..=128).map(|ahead| ((vertex + ahead) % n) as u32);
        let mut chosen = rng.choose_multiple(near, span(&starts, vertex).len());
        chosen.sort_unstable();
        targets.extend(chosen);
        sources.resize(targets.len(), vertex as u32);
    }
    let neighbours = |vertex: u32| &targets[span(&starts, vertex as usize)];
    let shared = |(&u, &v)| neighbours(u).iter().filter(|w| neighbours(v).contains(w)).count();
    let expected = sources.iter().zip(&targets).map(|edge| shared(edge) as u32).collect();
    let (source, edges) = (source!("held_out/triangles"), targets.len());
    Case::new(source, line(1 << 14, 128), &[edges], vec![starts, sources, targets], expected)
}

fn edge_softmax() -> Case {
    let (vertices, heads) = (12_000, 4);
    let starts = ragged_starts(vertices, 3.0, 256.0);
    let scores = floats(1, starts[vertices] as usize * heads, -3.0, 3.0);
    let mut weights: Vec<_> = scores.iter().map(|score| score.exp()).collect();
    for i in 0..vertices * heads {
        let row = || span(&starts, i / heads).map(|edge| edge * heads + i % heads);
        let total: f32 = row().map(|at| weights[at]).sum();
        row().for_each(|at| weights[at] /= total);
    }
    let (source, size) = (source!("held_out/edge_softmax"), line(vertices * heads, 256));
    Case::of_floats(source, size, &[vertices, heads], &[&scores], weights).after(starts)
}

fn code_search() -> Case {
    let (count, n, parts, part_size) = (96, 5000, 8, 4);
    let width = parts * part_size;
    let (queries, centroids) = (coordinates(1, count * width), coordinates(2, 256 * width));
    let codes = integers(3, n * parts, 256);
    let centroid = |i: usize| (i % parts * 256 + codes[i] as usize) * part_size;
    let decoded: Vec<_> =
        (0..n * width).map(|i| centroids[centroid(i / part_size) + i % part_size]).collect();
    let expected =
        queries.chunks(width).flat_map(|query| nearest(1, query, decoded.chunks(width))).collect();
    let inputs = vec![bits(queries), bits(centroids), bytes(&codes)];
    Case::new(source!("held_out/code_search"), line(count * 128, 128), &[n], inputs, expected)
}

/// The node has a third of the samples, and low bins are the more common.
fn gradient_histogram() -> Case {
    let (samples, features) = (1 << 18, 16);
    let draws = integers(1, samples, 3);
    let members: Vec<_> = (0..samples as u32).filter(|&i| draws[i as usize] == 0).collect();
    let bins: Vec<_> =
        integers(2, samples * features, 256).iter().map(|draw| draw * draw / 1024).collect();
    let gradients: Vec<_> = integers(3, samples, 255).iter().map(|x| x.wrapping_sub(127)).collect();
    let mut slots = vec![0u32; features * 64 * 2];
    for sample in members.iter().map(|&sample| sample as usize) {
        for feature in 0..features {
            let slot = (feature * 64 + bins[sample * features + feature] as usize) * 2;
            slots[slot] = slots[slot].wrapping_add(gradients[sample]);
            slots[slot + 1] += 1;
        }
    }
    let size = Size { grid: [16, features as u32 / 4], group: [256, 1] };
    let (source, numbers) = (source!("held_out/gradient_histogram"), [members.len(), features]);
    Case::new(source, size, &numbers, vec![members, bytes(&bins), gradients], slots)
}
