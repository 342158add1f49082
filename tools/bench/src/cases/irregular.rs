//! The cases of the library set whose loops or addresses depend on data, or on a division.

use half::f16;

use super::{Case, bytes, floats, integers, line, pairs, ragged_starts, span};
use crate::runtime::Size;

/// The product of two half floats is exact as a float, so fusing it with the sum changes no result.
pub fn rotary() -> Case {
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
    let (source, size) = (source!("library/rotary"), line(tokens * 256, 256));
    Case::new(source, size, &[heads, width], vec![input, table, positions], expected)
}

/// A vertex's neighbours are among the 128 after it, so that many are shared.
pub fn triangles() -> Case {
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
    let (source, edges) = (source!("library/triangles"), targets.len());
    Case::new(source, line(1 << 14, 128), &[edges], vec![starts, sources, targets], expected)
}

pub fn edge_softmax() -> Case {
    let (vertices, heads) = (12_000, 4);
    let starts = ragged_starts(vertices, 3.0, 256.0);
    let scores = floats(1, starts[vertices] as usize * heads, -3.0, 3.0);
    let mut weights: Vec<_> = scores.iter().map(|score| score.exp()).collect();
    for i in 0..vertices * heads {
        let row = || span(&starts, i / heads).map(|edge| edge * heads + i % heads);
        let total: f32 = row().map(|at| weights[at]).sum();
        row().for_each(|at| weights[at] /= total);
    }
    let (source, size) = (source!("library/edge_softmax"), line(vertices * heads, 256));
    Case::of_floats(source, size, &[vertices, heads], &[&scores], weights).after(starts)
}

/// The node has a third of the samples, and low bins are the more common.
pub fn gradient_histogram() -> Case {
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
    let (source, numbers) = (source!("library/gradient_histogram"), [members.len(), features]);
    Case::new(source, size, &numbers, vec![members, bytes(&bins), gradients], slots)
}

pub fn sparse_product() -> Case {
    let (rows, width) = (12_001, 64);
    let starts = ragged_starts(rows, 2.0, 200.0);
    let columns = integers(1, starts[rows] as usize, rows as u32);
    let (weights, x) = (floats(2, columns.len(), 0.0, 1.0), floats(3, rows * width, -1.0, 1.0));
    let expected = (0..rows * width).map(|i| {
        let term = |edge: usize| weights[edge] * x[columns[edge] as usize * width + i % width];
        span(&starts, i / width).map(term).sum()
    });
    let (source, size) = (source!("library/sparse_product"), line(1 << 18, 256));
    let case = Case::of_floats(source, size, &[rows, width], &[&weights, &x], expected);
    case.after(columns).after(starts)
}
