//! Kernels in the style of real libraries. A tuned one does the same job as its plain twin.

use half::{bf16, f16};

use super::basic::{PRODUCT_FLOPS, matmul, scan, triad_of};
use super::{
    Case, Kernel, attend, bits, coordinates, dot, floats, integers, irregular, line, nearest,
    pairs, points, ragged_starts,
};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("register-tiled product", || Case {
        size: Size { grid: [4, 4], group: [256, 1] },
        ..matmul(source!("library/matmul_registers"))
    })
    .doing(PRODUCT_FLOPS)
    .tuned_from("tiled matrix product"),
    Kernel::new("warp-tiled product", || Case {
        size: Size { grid: [4, 4], group: [128, 1] },
        ..matmul(source!("library/matmul_warps"))
    })
    .doing(PRODUCT_FLOPS)
    .tuned_from("tiled matrix product"),
    Kernel::new("linear layer", linear).doing(LINEAR_FLOPS),
    Kernel::new("double-buffered linear layer", || {
        let size = Size { grid: [6, 4], group: [16, 16] };
        linear().done_by(source!("library/linear_buffered"), size)
    })
    .doing(LINEAR_FLOPS)
    .tuned_from("linear layer"),
    Kernel::new("float4 triad", || {
        triad_of(1 << 22).done_by(source!("library/triad_float4"), line(1 << 20, 256))
    })
    .tuned_from("triad"),
    Kernel::new("8-item triad", || {
        triad_of(1 << 22).done_by(source!("library/triad_items"), line(1 << 19, 256))
    })
    .tuned_from("triad"),
    Kernel::new("8-item scan", || scan().done_by(source!("library/scan_items"), line(1 << 18, 32)))
        .tuned_from("scan"),
    Kernel::new("requantise", requantise),
    Kernel::new("int4 requantise", || {
        requantise().done_by(source!("library/requantise_int4"), line(1 << 18, 256))
    })
    .tuned_from("requantise"),
    Kernel::new("bfloat16 residual", residual),
    Kernel::new("packed bfloat16 residual", || {
        residual().done_by(source!("library/residual_bf16_packed"), line(1 << 19, 256))
    })
    .tuned_from("bfloat16 residual"),
    Kernel::new("half bias", bias),
    Kernel::new("paired half bias", || {
        bias().done_by(source!("library/bias_half2"), Size { grid: [4, 2048], group: [256, 1] })
    })
    .tuned_from("half bias"),
    Kernel::new("layer norm", layer_norm),
    Kernel::new("float4 layer norm", || Case {
        source: source!("library/layer_norm_float4"),
        ..layer_norm()
    })
    .tuned_from("layer norm"),
    Kernel::new("quantised matvec", quantised_matvec),
    Kernel::new("packed quantised matvec", || Case {
        source: source!("library/quantised_matvec_packed"),
        ..quantised_matvec()
    })
    .tuned_from("quantised matvec"),
    Kernel::new("3-D stencil", stencil),
    Kernel::new("marching 3-D stencil", || {
        let size = Size { grid: [5, 20], group: [32, 8] };
        stencil().done_by(source!("library/stencil_3d_marching"), size)
    })
    .tuned_from("3-D stencil"),
    Kernel::new("column sums", column_sums),
    Kernel::new("split column sums", || {
        let size = Size { grid: [72, 1], group: [32, 8] };
        column_sums().done_by(source!("library/column_sums_split"), size)
    })
    .tuned_from("column sums"),
    Kernel::new("ragged rows", ragged_rows),
    Kernel::new("ragged rows by warps", || {
        ragged_rows().done_by(source!("library/ragged_rows_warp"), line(32 << 15, 256))
    })
    .tuned_from("ragged rows"),
    Kernel::new("flash attention", attention),
    Kernel::new("radix-sort pass", radix_pass),
    Kernel::new("graph frontier", frontier),
    Kernel::new("nearest centre", nearest_centre),
    Kernel::new("nearest eight", nearest_eight),
    Kernel::new("least eight", least_eight),
    Kernel::new("im2col", im2col),
    Kernel::new("byte histogram", byte_histogram),
    Kernel::new("gradient histogram", irregular::gradient_histogram),
    Kernel::new("rotary embedding", irregular::rotary),
    Kernel::new("packed rotary embedding", || Case {
        source: source!("library/rotary_packed"),
        ..irregular::rotary()
    })
    .tuned_from("rotary embedding"),
    Kernel::new("triangle count", irregular::triangles),
    Kernel::new("edge softmax", irregular::edge_softmax),
    Kernel::new("sparse times dense", irregular::sparse_product),
];

fn requantise() -> Case {
    // Three are left over after the last group of four.
    let (n, multiplier, shift) = ((1 << 22) + 3, 77, 14);
    let sums = integers(1, n, 1 << 16);
    let expected = sums.iter().map(|sum| ((sum * multiplier) >> shift).min(255)).collect();
    let numbers = [n, multiplier as usize, shift];
    Case::new(source!("library/requantise"), line(n, 256), &numbers, vec![sums], expected)
}

fn residual() -> Case {
    let n = 1 << 22;
    let [x, y] = [1, 2]
        .map(|seed| Vec::from_iter(floats(seed, n, -1.0, 1.0).into_iter().map(bf16::from_f32)));
    let expected = pairs(x.iter().zip(&y).map(|(x, y)| (x + y).to_bits()));
    let inputs = [x, y].map(|input| pairs(input.into_iter().map(bf16::to_bits)));
    Case::new(source!("library/residual_bf16"), line(n, 256), &[n], inputs.into(), expected)
}

fn bias() -> Case {
    let side = 2048;
    let [input, bias] = [(1, side * side), (2, side)]
        .map(|(seed, n)| Vec::from_iter(floats(seed, n, -1.0, 1.0).into_iter().map(f16::from_f32)));
    let sums = input.iter().zip(bias.iter().cycle()).map(|(value, bias)| value + bias);
    let expected = pairs(sums.map(|sum| sum.max(f16::ZERO).to_bits()));
    let inputs = [input, bias].map(|input| pairs(input.into_iter().map(f16::to_bits)));
    let size = Size { grid: [8, 2048], group: [256, 1] };
    Case::new(source!("library/bias_half"), size, &[side], inputs.into(), expected)
}

fn layer_norm() -> Case {
    let (rows, width) = (4096, 768);
    let input = floats(1, rows * width, -1.0, 3.0);
    let [weight, bias] = [2, 3].map(|seed| floats(seed, width, -1.0, 1.0));
    let expected = input.chunks(width).flat_map(|row| {
        let mean = row.iter().sum::<f32>() / width as f32;
        let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / width as f32;
        let normalised = row.iter().map(move |x| (x - mean) / (variance + 1e-5).sqrt());
        normalised.zip(weight.iter().zip(&bias)).map(|(x, (weight, bias))| x * weight + bias)
    });
    let (source, size) = (source!("library/layer_norm"), line(rows * 32, 256));
    Case::of_floats(source, size, &[width], &[&input, &weight, &bias], expected)
}

fn quantised_matvec() -> Case {
    let (rows, width) = (2048, 4096);
    let packed = integers(1, rows * width / 4, u32::MAX);
    let (scales, x) = (floats(2, rows * width / 32, 0.0, 0.01), floats(3, width, -1.0, 1.0));
    let bytes = packed.iter().flat_map(|word| word.to_le_bytes()).enumerate();
    let weights: Vec<_> = bytes.map(|(i, byte)| f32::from(byte as i8) * scales[i / 32]).collect();
    let expected = weights.chunks(width).map(|row| dot(row, &x));
    let (source, size) = (source!("library/quantised_matvec"), line(rows * 32, 256));
    Case::of_floats(source, size, &[width], &[&scales, &x], expected).after(packed)
}

fn stencil() -> Case {
    let n = 160;
    let field = floats(1, n * n * n, 0.0, 1.0);
    let expected = (0..n * n * n).map(|i| {
        if [i % n, i / n % n, i / n / n].iter().any(|&at| at == 0 || at == n - 1) {
            return 0.0;
        }
        let around: f32 = [1, n, n * n].iter().map(|step| field[i - step] + field[i + step]).sum();
        0.4 * field[i] + 0.1 * around
    });
    let size = Size { grid: [5, 160 * 20], group: [32, 8] };
    Case::of_floats(source!("library/stencil_3d"), size, &[n], &[&field], expected)
}

fn column_sums() -> Case {
    let (rows, width) = (2048, 2304);
    let input = floats(1, rows * width, -1.0, 1.0);
    let mut sums = vec![0.0; width];
    input.iter().enumerate().for_each(|(i, value)| sums[i % width] += value);
    let source = source!("library/column_sums");
    Case::of_floats(source, line(width, 128), &[rows, width], &[&input], sums)
}

fn ragged_rows() -> Case {
    let rows = 1 << 15;
    let starts = ragged_starts(rows, 12.0, 2000.0);
    let values = floats(1, starts[rows] as usize, -1.0, 1.0);
    let each_row = starts.windows(2).map(|row| &values[row[0] as usize..row[1] as usize]);
    let expected = each_row.map(|row| dot(row, row).sqrt());
    Case::of_floats(source!("library/ragged_rows"), line(rows, 128), &[rows], &[&values], expected)
        .after(starts)
}

fn attention() -> Case {
    let (heads, length, width) = (8, 512, 32);
    let [queries, keys, values] =
        [1, 2, 3].map(|seed| floats(seed, heads * length * width, -2.0, 2.0));
    let expected = queries.chunks(width).enumerate().flat_map(|(row, query)| {
        let visible = row / length * length * width..(row + 1) * width;
        attend(query, &keys[visible.clone()], &values[visible])
    });
    let size = Size { grid: [length as u32 / 64, heads as u32], group: [64, 1] };
    let inputs = [&queries[..], &keys, &values];
    Case::of_floats(source!("library/attention"), size, &[length], &inputs, expected)
}

fn radix_pass() -> Case {
    let (n, per_group, shift) = (1 << 20, 1024, 8);
    let keys = integers(1, n, u32::MAX);
    let digit = |key: &u32| (key >> shift) % 16;
    let mut expected = keys.clone();
    expected.sort_by_key(digit);
    let mut places = Vec::from_iter((0..16).map(|d| expected.partition_point(|k| digit(k) < d)));
    let mut offsets = Vec::new();
    for group in keys.chunks(per_group) {
        let mut rank = 0;
        for (place, wanted) in places.iter_mut().zip(0..) {
            offsets.push((*place as u32).wrapping_sub(rank));
            let count = group.iter().filter(|key| digit(key) == wanted).count();
            *place += count;
            rank += count as u32;
        }
    }
    let source = source!("library/radix_pass");
    Case::new(source, line(n / 8, 128), &[shift], vec![keys, offsets], expected)
}

/// A quarter of the vertices are in the frontier, and an eighth have not been reached.
fn frontier() -> Case {
    let (n, unreached) = (1 << 18, u32::MAX);
    let starts = ragged_starts(n, 3.0, 500.0);
    let neighbours = integers(1, starts[n] as usize, n as u32);
    let level = |eighth: u32| [0, 0, 0, 1, 1, 2, 2, unreached][eighth as usize];
    let levels: Vec<_> = integers(2, n, 8).into_iter().map(level).collect();
    let frontier: Vec<_> = (0..n as u32).filter(|&vertex| levels[vertex as usize] == 2).collect();
    let mut next = vec![0; n / 32];
    for vertex in frontier.iter().map(|&vertex| vertex as usize) {
        for &other in &neighbours[starts[vertex] as usize..starts[vertex + 1] as usize] {
            next[other as usize / 32] |=
                u32::from(levels[other as usize] == unreached) << (other % 32);
        }
    }
    let (count, inputs) = (frontier.len(), vec![starts, neighbours, levels, frontier]);
    Case::new(source!("library/frontier"), line(count, 256), &[count], inputs, next)
}

fn nearest_centre() -> Case {
    let (n, count, dimensions) = (1 << 14, 64, 24);
    let (points, centres) = (coordinates(1, n * dimensions), coordinates(2, count * dimensions));
    let best = |point| nearest(1, point, centres.chunks(dimensions));
    let expected = points.chunks(dimensions).flat_map(best).collect();
    let (numbers, inputs) = ([n, count, dimensions], vec![bits(points), bits(centres)]);
    Case::new(source!("library/nearest_centre"), line(n, 256), &numbers, inputs, expected)
}

fn nearest_eight() -> Case {
    let n = 2048;
    let [queries, points] = [1, 2].map(|seed| coordinates(seed, 4 * n));
    // The fourth coordinate is padding, and a distance ends with the shorter of its arguments.
    let best = |query: &[f32]| Vec::from_iter(nearest(8, &query[..3], points.chunks(4)));
    let expected = queries.chunks(4).flat_map(best).collect();
    let inputs = vec![bits(queries), bits(points)];
    Case::new(source!("library/nearest_eight"), line(n, 128), &[n], inputs, expected)
}

fn byte_histogram() -> Case {
    let words = integers(1, 1 << 20, u32::MAX);
    let mut bins = vec![0; 256];
    words.iter().flat_map(|word| word.to_le_bytes()).for_each(|byte| bins[usize::from(byte)] += 1);
    let source = source!("library/byte_histogram");
    Case::new(source, line(240 * 192, 192), &[words.len()], vec![words], bins)
}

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
    let source = source!("library/linear");
    Case::of_floats(source, size, &[inputs, outputs], &[&x, &weights, &bias], expected)
}

fn least_eight() -> Case {
    let (rows, n) = (1024, 2000);
    let distances = integers(1, rows * n, 1 << 20);
    let expected = distances.chunks(n).flat_map(|row| {
        let mut ranked: Vec<_> = row.iter().zip(0..).collect();
        ranked.select_nth_unstable(8).0.sort_unstable();
        ranked.into_iter().take(8).map(|(_, index)| index)
    });
    let inputs = vec![bits(distances.iter().map(|&x| x as f32))];
    Case::new(source!("library/least_eight"), line(rows, 64), &[n], inputs, expected.collect())
}

fn im2col() -> Case {
    let (channels, side) = (96, 56);
    let n = channels * side * side;
    let image = floats(1, n, -1.0, 1.0);
    let expected = (0..channels * 9).flat_map(|row| {
        let plane = &image[row / 9 * side * side..];
        points(side).map(move |(y, x)| {
            let (y, x) = ((y + row / 3 % 3).wrapping_sub(1), (x + row % 3).wrapping_sub(1));
            if y < side && x < side { plane[y * side + x] } else { 0.0 }
        })
    });
    let expected = bits(expected);
    Case::new(
        source!("library/im2col"),
        line(n, 1024),
        &[n, side, 3, 1, 1, side],
        vec![bits(image)],
        expected,
    )
}
