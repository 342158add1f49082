//! Kernels of the same kinds as the library set, which show whether the compiler's speed carries over.
//!
//! That holds only while nobody tunes the compiler with them, so they run only when asked for.

use half::bf16;

use super::{
    Case, Kernel, attend, bits, coordinates, dot, floats, integers, line, nearest, pairs, points,
    ragged_starts,
};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("linear layer", linear).doing(LINEAR_FLOPS),
    Kernel::new("double-buffered linear layer", || {
        let size = Size { grid: [6, 4], group: [16, 16] };
        linear().done_by(source!("held_out/linear_buffered"), size)
    })
    .doing(LINEAR_FLOPS)
    .tuned_from("linear layer"),
    Kernel::new("SwiGLU", gate),
    Kernel::new("SwiGLU by fours", || Case { source: source!("held_out/gate_vectors"), ..gate() })
        .tuned_from("SwiGLU"),
    Kernel::new("RMS norm", rms_norm),
    Kernel::new("RMS norm in registers", || Case {
        source: source!("held_out/rms_norm_cached"),
        ..rms_norm()
    })
    .tuned_from("RMS norm"),
    Kernel::new("cast to bfloat16", narrow),
    Kernel::new("packed cast to bfloat16", || Case {
        source: source!("held_out/narrow_packed"),
        ..narrow()
    })
    .tuned_from("cast to bfloat16"),
    Kernel::new("delta coding", deltas),
    Kernel::new("16-item delta coding", || {
        deltas().done_by(source!("held_out/deltas_blocked"), line(1 << 18, 128))
    })
    .tuned_from("delta coding"),
    Kernel::new("3-D wave", wave),
    Kernel::new("coarsened 3-D wave", || {
        let size = Size { grid: [16, 128], group: [32, 8] };
        wave().done_by(source!("held_out/wave_coarsened"), size)
    })
    .tuned_from("3-D wave"),
    Kernel::new("4-bit matvec", nibble_matvec),
    Kernel::new("decoding attention", decode_attention),
    Kernel::new("sort by splits", split_sort),
    Kernel::new("bottom-up search", bottom_up),
    Kernel::new("channel variance", channel_variance),
    Kernel::new("embedding bags", embedding_bag),
    Kernel::new("two nearest descriptors", two_nearest),
    Kernel::new("joint histogram", joint_histogram),
];

/// Tokens, inputs and outputs.
const LINEAR: [usize; 3] = [512, 384, 768];
const LINEAR_FLOPS: usize = 2 * LINEAR[0] * LINEAR[1] * LINEAR[2];

fn linear() -> Case {
    let [tokens, inputs, outputs] = LINEAR;
    let [x, weights, bias] = [(1, tokens * inputs), (2, outputs * inputs), (3, outputs)]
        .map(|(seed, length)| floats(seed, length, -1.0, 1.0));
    let expected = x
        .chunks(inputs)
        .flat_map(|x| weights.chunks(inputs).zip(&bias).map(|(row, bias)| dot(x, row) + bias));
    let size = Size { grid: [outputs as u32 / 32, tokens as u32 / 32], group: [32, 32] };
    let source = source!("held_out/linear");
    Case::of_floats(source, size, &[inputs, outputs], &[&x, &weights, &bias], expected)
}

fn gate() -> Case {
    let (tokens, width) = (512, 2816);
    let input = floats(1, tokens * 2 * width, -4.0, 4.0);
    let expected = input.chunks(2 * width).flat_map(|row| {
        row.iter().zip(&row[width..]).map(|(gate, value)| gate / (1.0 + (-gate).exp()) * value)
    });
    Case::of_floats(
        source!("held_out/gate"),
        line(tokens * 256, 256),
        &[width],
        &[&input],
        expected,
    )
}

fn rms_norm() -> Case {
    let (rows, width) = (2048, 1024);
    let (input, gain) = (floats(1, rows * width, -2.0, 2.0), floats(2, width, 0.5, 1.5));
    let expected = input.chunks(width).flat_map(|row| {
        let size = (dot(row, row) / width as f32 + 1e-6).sqrt();
        row.iter().zip(&gain).map(move |(x, gain)| x / size * gain)
    });
    let source = source!("held_out/rms_norm");
    Case::of_floats(source, line(rows * 128, 128), &[width], &[&input, &gain], expected)
}

fn narrow() -> Case {
    let n = 1 << 22;
    let input = floats(1, n, -8.0, 8.0);
    let expected = pairs(input.iter().map(|x| bf16::from_f32(0.5 * x).to_bits()));
    Case::new(source!("held_out/narrow"), line(1 << 18, 512), &[n], vec![bits(input)], expected)
}

fn deltas() -> Case {
    let input = integers(1, 1 << 22, 1 << 20);
    let fold = |(&now, &before): (&u32, &u32)| 2 * now.abs_diff(before) - u32::from(now < before);
    let (n, expected) =
        (input.len(), input.iter().zip([&0].into_iter().chain(&input)).map(fold).collect());
    Case::new(source!("held_out/deltas"), line(n, 128), &[n], vec![input], expected)
}

fn wave() -> Case {
    let (n, pitch) = (128, 132);
    let u = floats(1, pitch * pitch * pitch, -1.0, 1.0);
    let expected = (0..n * n * n).map(|i| {
        let at = ((i / n / n + 2) * pitch + i / n % n + 2) * pitch + i % n + 2;
        let ring = |reach: usize| -> f32 {
            [1, pitch, pitch * pitch]
                .iter()
                .map(|step| u[at - reach * step] + u[at + reach * step])
                .sum()
        };
        -7.5 * u[at] + ring(1) * 4.0 / 3.0 - ring(2) / 12.0
    });
    let size = Size { grid: [64, 128], group: [128, 2] };
    Case::of_floats(source!("held_out/wave"), size, &[n], &[&u], expected)
}

fn nibble_matvec() -> Case {
    let n = 4096;
    let weights = integers(1, n * n / 8, u32::MAX);
    let (scales, x) = (floats(2, n * n / 128, 0.0, 0.1), floats(3, n, -1.0, 1.0));
    let mut sums = vec![0.0; n];
    for (row, column) in points(n) {
        let weight = (weights[row / 8 * n + column] >> (row % 8 * 4)) % 16;
        sums[column] += (weight as f32 - 8.0) * scales[row / 128 * n + column] * x[row];
    }
    Case::of_floats(source!("held_out/nibble_matvec"), line(n, 256), &[n, n], &[&scales, &x], sums)
        .after(weights)
}

fn decode_attention() -> Case {
    let (heads, length, width) = (96, 500, 64);
    let queries = floats(1, heads * width, -2.0, 2.0);
    let [keys, values] = [2, 3].map(|seed| floats(seed, heads * length * width, -2.0, 2.0));
    let caches = keys.chunks(length * width).zip(values.chunks(length * width));
    let expected = queries.chunks(width).zip(caches).flat_map(|(q, (k, v))| attend(q, k, v));
    let (source, size) = (source!("held_out/decode_attention"), line(heads * 64, 64));
    Case::of_floats(source, size, &[length], &[&queries, &keys, &values], expected)
}

fn split_sort() -> Case {
    let keys = integers(1, 1 << 19, 1 << 30);
    let mut expected = keys.clone();
    expected.chunks_mut(256).for_each(|group| group.sort_by_key(|key| key % 16));
    Case::new(source!("held_out/split_sort"), line(keys.len(), 256), &[], vec![keys], expected)
}

/// Half of the vertices have been reached, and an eighth are in the frontier.
fn bottom_up() -> Case {
    let n = 1 << 18;
    let offsets = ragged_starts(n, 4.0, 200.0);
    let edges = integers(1, offsets[n] as usize, n as u32);
    let [reached, a, b] = [2, 3, 4].map(|seed| integers(seed, n / 32, u32::MAX));
    let frontier: Vec<_> = (0..n / 32).map(|word| reached[word] & a[word] & b[word]).collect();
    let has = |set: &[u32], vertex: usize| (set[vertex / 32] >> (vertex % 32)) & 1 == 1;
    let parent = |v: usize| {
        let others = edges[offsets[v] as usize..offsets[v + 1] as usize].iter().copied();
        others.filter(|_| !has(&reached, v)).find(|&u| has(&frontier, u as usize))
    };
    let expected = (0..n).map(|v| parent(v).unwrap_or(u32::MAX)).collect();
    let inputs = vec![offsets, edges, reached, frontier];
    Case::new(source!("held_out/bottom_up"), line(1 << 16, 256), &[n], inputs, expected)
}

fn channel_variance() -> Case {
    let (samples, channels) = (3000, 1280);
    let input = floats(1, samples * channels, 0.0, 2.0);
    let expected = (0..channels).map(|channel| {
        let column = || input[channel..].iter().step_by(channels);
        let mean = column().sum::<f32>() / samples as f32;
        column().map(|x| (x - mean).powi(2)).sum::<f32>() / samples as f32
    });
    let source = source!("held_out/channel_variance");
    Case::of_floats(source, line(channels, 64), &[samples, channels], &[&input], expected)
}

fn embedding_bag() -> Case {
    let (bags, rows, width) = (1 << 14, 20_000, 32);
    let offsets = ragged_starts(bags, 4.0, 100.0);
    let ids = integers(1, offsets[bags] as usize, rows as u32);
    let table = floats(2, rows * width, -1.0, 1.0);
    let expected = (0..bags * width).map(|i| {
        let bag = &ids[offsets[i / width] as usize..offsets[i / width + 1] as usize];
        bag.iter().map(|&id| table[id as usize * width + i % width]).sum::<f32>() / bag.len() as f32
    });
    let source = source!("held_out/embedding_bag");
    let case = Case::of_floats(source, line(bags * 8, 128), &[bags], &[&table], expected);
    case.after(ids).after(offsets)
}

fn two_nearest() -> Case {
    let (count, n) = (2048, 1500);
    let (queries, train) = (coordinates(1, count * 16), coordinates(2, n * 16));
    let expected =
        queries.chunks(16).flat_map(|query| nearest(2, query, train.chunks(16))).collect();
    let inputs = vec![bits(queries), bits(train)];
    Case::new(source!("held_out/two_nearest"), line(count, 64), &[n], inputs, expected)
}

/// The two values of a pair are close, so a few bins get most of them.
fn joint_histogram() -> Case {
    let n = 1 << 21;
    let xs = floats(1, n, -0.05, 1.05);
    let ys: Vec<_> = xs.iter().zip(floats(2, n, -0.1, 0.1)).map(|(x, noise)| x + noise).collect();
    let mut bins = vec![0; 32 * 32];
    for (x, y) in
        xs.iter().zip(&ys).filter(|(x, y)| [x, y].iter().all(|it| (0.0..1.0).contains(**it)))
    {
        bins[(y * 32.0) as usize * 32 + (x * 32.0) as usize] += 1;
    }
    let inputs = vec![bits(xs), bits(ys)];
    Case::new(source!("held_out/joint_histogram"), line(64 * 512, 512), &[n], inputs, bins)
}
