//! Textbook kernels, each of which shows one pattern.

use super::{Case, Kernel, Tolerance, floats, integers, line, points, square};
use crate::runtime::Size;

pub const KERNELS: &[Kernel] = &[
    Kernel::new("triad", || triad_of(1 << 22)),
    Kernel::new("grid-stride triad", || Case {
        source: source!("basic/grid_stride"),
        size: line(1 << 16, 256),
        ..triad_of(1 << 22)
    }),
    Kernel::new("particle records", particles),
    Kernel::new("pixel bytes", brighten),
    Kernel::new("stencil", stencil),
    Kernel::new("convolution", convolution),
    Kernel::new("naive matrix product", || matmul(source!("basic/matmul_naive")))
        .doing(PRODUCT_FLOPS),
    Kernel::new("tiled matrix product", tiled_product).doing(PRODUCT_FLOPS),
    Kernel::new("blocked matrix product", || Case {
        size: Size { grid: [8; 2], group: [16; 2] },
        ..matmul(source!("basic/matmul_blocked"))
    })
    .doing(PRODUCT_FLOPS)
    .tuned_from("tiled matrix product"),
    Kernel::new("matrix-vector", matvec),
    Kernel::new("naive transpose", || Case {
        source: source!("basic/transpose_naive"),
        size: square(2016),
        ..transpose()
    }),
    Kernel::new("tiled transpose", transpose),
    Kernel::new("tree reduction", || reduction(source!("basic/reduce_tree"))),
    Kernel::new("warp reduction", || reduction(source!("basic/reduce_warp"))),
    Kernel::new("scan", scan),
    Kernel::new("tree scan", || Case {
        source: source!("basic/scan_tree"),
        size: line(1 << 20, 128),
        ..scan()
    }),
    Kernel::new("bitonic sort", bitonic_sort),
    Kernel::new("histogram", histogram),
    Kernel::new("n-body", nbody),
    Kernel::new("Mandelbrot", mandelbrot),
    Kernel::new("Black-Scholes", black_scholes),
    Kernel::new("sparse matrix-vector", sparse_matvec),
    Kernel::new("row softmax", softmax),
    Kernel::new("wavefront", wavefront),
];

/// The side of the matrices in each product.
const PRODUCT_SIDE: usize = 512;
pub const PRODUCT_FLOPS: usize = 2 * PRODUCT_SIDE.pow(3);

pub fn triad_of(n: usize) -> Case {
    let [x, y] = [1, 2].map(|seed| floats(seed, n, 0.0, 1.0));
    Case::of_floats(
        source!("basic/triad"),
        line(n, 256),
        &[n],
        &[&x, &y],
        (0..n).map(|i| 3.0 * x[i] + y[i]),
    )
}

fn stencil() -> Case {
    let n = 2000;
    let field = floats(1, n * n, 0.0, 1.0);
    let expected = points(n).map(|(y, x)| match y * n + x {
        _ if [x, y].iter().any(|&coordinate| coordinate == 0 || coordinate == n - 1) => 0.0,
        i => 0.2 * [i, i - 1, i + 1, i - n, i + n].iter().map(|&j| field[j]).sum::<f32>(),
    });
    Case::of_floats(source!("basic/stencil"), square(n), &[n], &[&field], expected)
}

fn convolution() -> Case {
    let n = 1008;
    let (image, weights) = (floats(1, n * n, 0.0, 1.0), floats(2, 25, 0.0, 1.0));
    let clamp = |shifted: usize| shifted.saturating_sub(2).min(n - 1);
    let tap = |y, x, (dy, dx): (usize, usize)| {
        image[clamp(y + dy) * n + clamp(x + dx)] * weights[dy * 5 + dx]
    };
    let expected = points(n).map(|(y, x)| points(5).map(|offset| tap(y, x, offset)).sum());
    Case::of_floats(source!("basic/convolution"), square(n), &[n], &[&image, &weights], expected)
}

pub fn matmul(source: &'static str) -> Case {
    let n = PRODUCT_SIDE;
    let [a, b] = [1, 2].map(|seed| floats(seed, n * n, -1.0, 1.0));
    let expected =
        points(n).map(|(row, column)| (0..n).map(|k| a[row * n + k] * b[k * n + column]).sum());
    Case::of_floats(source, square(n), &[n], &[&a, &b], expected)
}

pub fn tiled_product() -> Case {
    matmul(source!("basic/matmul_tiled"))
}

fn matvec() -> Case {
    let n = 2048;
    let (matrix, x) = (floats(1, n * n, -1.0, 1.0), floats(2, n, -1.0, 1.0));
    let expected = matrix.chunks(n).map(|row| row.iter().zip(&x).map(|(a, x)| a * x).sum());
    Case::of_floats(source!("basic/matvec"), line(n, 64), &[n], &[&matrix, &x], expected)
}

fn particles() -> Case {
    let n = 1 << 20;
    let [positions, velocities] = [1, 2].map(|seed| floats(seed, 4 * n, 0.0, 1.0));
    let expected = positions.iter().zip(&velocities).map(|(p, v)| p + 0.5 * v);
    Case::of_floats(
        source!("basic/particles"),
        line(n, 256),
        &[n],
        &[&positions, &velocities],
        expected,
    )
}

fn brighten() -> Case {
    let pixels = integers(1, 1 << 21, u32::MAX);
    let expected = pixels.iter().map(|pixel| {
        let mut bytes = pixel.to_ne_bytes();
        bytes[..3].iter_mut().for_each(|colour| *colour = colour.saturating_add(*colour / 4));
        u32::from_ne_bytes(bytes)
    });
    let (n, expected) = (pixels.len(), expected.collect());
    Case::new(source!("basic/brighten"), line(n, 256), &[n], vec![pixels], expected)
}

fn transpose() -> Case {
    let n = 2016;
    let matrix = integers(1, n * n, 1 << 30);
    let expected = points(n).map(|(row, column)| matrix[column * n + row]).collect();
    let size = Size { grid: [n as u32 / 32; 2], group: [32, 8] };
    Case::new(source!("basic/transpose"), size, &[n], vec![matrix], expected)
}

fn reduction(source: &'static str) -> Case {
    let n = 1 << 22;
    let input = floats(1, n, 0.0, 1.0);
    Case::of_floats(
        source,
        line(n, 256),
        &[n],
        &[&input],
        input.chunks(256).map(|group| group.iter().sum()),
    )
}

pub fn scan() -> Case {
    let input = integers(1, 1 << 21, 1000);
    let mut expected = input.clone();
    expected.chunks_mut(256).for_each(|group| (1..256).for_each(|i| group[i] += group[i - 1]));
    Case::new(source!("basic/scan"), line(input.len(), 256), &[], vec![input], expected)
}

fn bitonic_sort() -> Case {
    let keys = integers(1, 1 << 19, 1 << 30);
    let mut expected = keys.clone();
    expected.chunks_mut(256).for_each(<[u32]>::sort_unstable);
    Case::new(source!("basic/bitonic_sort"), line(keys.len(), 256), &[], vec![keys], expected)
}

fn histogram() -> Case {
    let (groups, per_group) = (256, 1 << 14);
    let input = integers(1, groups * per_group, 256);
    let mut bins = vec![0; 256];
    input.iter().for_each(|&value| bins[value as usize] += 1);
    Case::new(source!("basic/histogram"), line(groups * 256, 256), &[per_group], vec![input], bins)
}

pub fn nbody() -> Case {
    let n = 4096;
    let bodies = floats(1, 4 * n, 0.0, 1.0);
    let acceleration = |own: &[f32]| {
        bodies.chunks(4).fold([0.0; 3], |sum, other| {
            let offset = [0, 1, 2].map(|axis| other[axis] - own[axis]);
            let square = offset.iter().map(|d| d * d).sum::<f32>() + 0.01;
            [0, 1, 2].map(|axis| sum[axis] + offset[axis] * other[3] / (square * square.sqrt()))
        })
    };
    Case::of_floats(
        source!("basic/nbody"),
        line(n, 128),
        &[n],
        &[&bodies],
        bodies.chunks(4).flat_map(acceleration),
    )
}

fn mandelbrot() -> Case {
    let (n, limit) = (1024, 256);
    let steps = |(y, x): (usize, usize)| {
        let (real, imaginary) = (3.0 * x as f32 / n as f32 - 2.0, 3.0 * y as f32 / n as f32 - 1.5);
        let orbit = std::iter::successors(Some((0.0f32, 0.0f32)), |&(a, b)| {
            Some((a * a - b * b + real, 2.0 * a * b + imaginary))
        });
        orbit.take(limit).take_while(|(a, b)| a * a + b * b <= 4.0).count() as u32
    };
    let case = Case::new(
        source!("basic/mandelbrot"),
        square(n),
        &[n, limit],
        Vec::new(),
        points(n).map(steps).collect(),
    );
    Case { tolerance: Tolerance::Chaos, ..case }
}

fn black_scholes() -> Case {
    let n = 1 << 20;
    let (prices, strikes, years) =
        (floats(1, n, 5.0, 30.0), floats(2, n, 1.0, 100.0), floats(3, n, 0.25, 10.0));
    let normal_cdf = |d: f64| {
        let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
        let terms = [1.330_274_429, -1.821_255_978, 1.781_477_937, -0.356_563_782, 0.319_381_53];
        let tail = 0.398_942_28
            * (-0.5 * d * d).exp()
            * terms.iter().fold(0.0, |sum, term| (sum + term) * k);
        if d > 0.0 { 1.0 - tail } else { tail }
    };
    let price = |i: usize, sign: f64| {
        let [price, strike, years] = [prices[i], strikes[i], years[i]].map(f64::from);
        let spread = 0.3 * years.sqrt();
        let d1 = ((price / strike).ln() + 0.065 * years) / spread;
        let discounted = strike * (-0.02 * years).exp();
        (sign * (price * normal_cdf(sign * d1) - discounted * normal_cdf(sign * (d1 - spread))))
            as f32
    };
    let expected = (0..2 * n).map(|i| price(i % n, if i < n { 1.0 } else { -1.0 }));
    Case::of_floats(
        source!("basic/black_scholes"),
        line(n, 256),
        &[n],
        &[&prices, &strikes, &years],
        expected,
    )
}

/// Rows of 8 to 24 entries, scattered over a band around the diagonal.
fn sparse_matvec() -> Case {
    let (n, mut rng) = (1usize << 17, fastrand::Rng::with_seed(1));
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..n {
        for _ in 0..rng.u32(8..=24) {
            columns.push(((row + rng.usize(..2000)) % n) as u32);
        }
        starts.push(columns.len() as u32);
    }
    let (values, x) = (floats(2, columns.len(), 0.0, 1.0), floats(3, n, 0.0, 1.0));
    let product = |row: &[u32]| {
        (row[0] as usize..row[1] as usize).map(|j| values[j] * x[columns[j] as usize]).sum()
    };
    let case = Case::of_floats(
        source!("basic/sparse_matvec"),
        line(n, 128),
        &[n],
        &[&values, &x],
        starts.windows(2).map(product),
    );
    case.after(columns).after(starts)
}

fn softmax() -> Case {
    let (rows, width) = (2048, 1000);
    let input = floats(1, rows * width, -5.0, 5.0);
    let expected = input.chunks(width).flat_map(|row| {
        let sum: f32 = row.iter().map(|x| x.exp()).sum();
        row.iter().map(move |x| x.exp() / sum)
    });
    Case::of_floats(source!("basic/softmax"), line(rows * 256, 256), &[width], &[&input], expected)
}

fn wavefront() -> Case {
    let (pairs, length) = (512, 128);
    let [first, second] = [1, 2].map(|seed| integers(seed, pairs * length, 4));
    let distance = |(first, second): (&[u32], &[u32])| {
        let mut row: Vec<_> = (0..=length as u32).collect();
        for symbol in first {
            let mut corner = row[0];
            row[0] += 1;
            for (j, other) in second.iter().enumerate() {
                let best = (row[j].min(row[j + 1]) + 1).min(corner + u32::from(symbol != other));
                corner = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[length]
    };
    let expected = first.chunks(length).zip(second.chunks(length)).map(distance).collect();
    Case::new(
        source!("basic/wavefront"),
        line(pairs * length, length as u32),
        &[],
        vec![first, second],
        expected,
    )
}
