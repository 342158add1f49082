//! Writes random kernels that take an index apart, and whose loops and addresses depend on data.
//!
//! They are free of races for any launch shape. Each item of work has a record of its own in each area of the output.

use fastrand::Rng;

use crate::template::expand;

/// The counters, and then areas of 4,096 records of 8 words.
pub const OUTPUT_WORDS: usize = (2 + MAX_STATEMENTS) * 4096 * 8;
const MAX_STATEMENTS: usize = 3;

pub const COMMON: &str = "
#define GX (__gpu_block_id_x() * __gpu_num_threads_x() + TX)
#define TOTAL (SIZE * __gpu_num_blocks_x() * __gpu_num_blocks_y())
#define AREA(number) (out + (1 + number) * 4096 * 8)
#define EACH(count) _Pragma(\"unroll\") for (int e = 0; e < count; e++)
#define FITS(Type, j, count) ((j) >= 0 && (j) + count <= (int)(16384 / sizeof(Type)))
typedef int64_t i64;
static inline int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }
";

const CHOICES: [(char, &[&str]); 17] = [
    // The type of the index, where it starts, and what it is divided by.
    ('T', &["int", "int", "u32", "u32", "i64", "u64"]),
    ('F', &["0", "0", "0", "n", "-40", "-1000", "0x7fffffb0", "0xffffffb0u", "0x7fffffffffffffb0"]),
    (
        'D',
        &[
            "(n + 1)",
            "(n + 1)",
            "(n | 16)",
            "(n % 8 + 3)",
            "(n % 3 * 4 + 4)",
            "24",
            "34",
            "32",
            "100",
            "(in[n] % 70 + 1)",
            "(-2 - (int)n)",
            "(ty + 17)",
        ],
    ),
    (
        'Q',
        &[
            "q = i / w, r = i % w",
            "q = i / w, r = i % w",
            "q = i / w, r = i % w",
            "q = i / w, r = i - q * w",
            "q = i >> 5, r = i & 31",
            "q = i & -48, r = i % w",
            "q = i / w / 3 + i % w / 20, r = i % w % 20",
            "q = i / w + i / ($D + 20u), r = i % w",
        ],
    ),
    // An element, how many make a record, and the index of one.
    ('E', &["uint8_t", "uint16_t", "u32", "u32", "u64"]),
    ('N', &["1", "2", "2", "3", "4", "4", "8"]),
    (
        'J',
        &[
            "row * 50 + column",
            "row * (int)n + column",
            "column",
            "row",
            "(int)at",
            "(int)(tid / 8 * n + tid % 8)",
            "(int)(tid / 16 * 20 + 15 - tid % 16)",
            "(int)(in[tid / 4] % 60 * 4 + tid % 4)",
            "(int)(x % 4200)",
            "mirror(column - 2, n + 3)",
            "column * (int)(n % 3)",
        ],
    ),
    (
        'G',
        &[
            "",
            "",
            "",
            "if (column < 14) ",
            "if (x & 6) ",
            "if (tid % 16 > 2) ",
            "if (row != 1) ",
            "if (tid / 16 != 1) ",
        ],
    ),
    // A factor of an index, and a divisor that may go into it.
    ('M', &["2", "3", "4", "8", "-4"]),
    ('V', &["/ 2", "/ 4", "/ 4", ">> 1", ">> 2", "/ 3", "/ 128", "% 256", "/ 2100"]),
    // An index that its formula keeps small.
    (
        'U',
        &[
            "x & 15",
            "x % 37",
            "(uint8_t)x",
            "(x & 3) * 8 + (x >> 4 & 7)",
            "n + (x & 31)",
            "r & 63",
            "x & 1 ? x >> 28 : 33",
        ],
    ),
    // A length that differs from lane to lane, now and then by far.
    (
        'L',
        &[
            "in[row] % 9",
            "x % 7",
            "(x % 16 ? x % 4 : 40)",
            "in[tid / 4] % 12",
            "in[ty] % 6",
            "(tid == 5 ? 30 : 1)",
        ],
    ),
    (
        'B',
        &[
            "",
            "",
            "if (y % 5 == 0) continue;",
            "if (y % 23 == 0) break;",
            "if (y % 61 == 0) { x += k; goto done; }",
            "if (y % 97 == 0) return;",
            "if (y & 1) x ^= in[y % 4096];",
            "for (u32 m = 0; m < y % 3; m++) x += in[(y + m) % 4096];",
        ],
    ),
    (
        'K',
        &[
            "x += y;",
            "x = x * 3 + y;",
            "if (y > x) x = y, z = k;",
            "area[at * 8 + k % 8] += y;",
            "__atomic_fetch_add(&out[y % 64], y % 3, __ATOMIC_RELAXED);",
        ],
    ),
    (
        'S',
        &[
            "x += row + 3 * column;",
            "x += (u32)q ^ (u32)(q >> 9) ^ (u32)r;",
            "typedef $E E; enum { N = $N }; int j = ($J) * N; if (FITS(E, j, N)) EACH(N) x = x * 5 + ((const E *)in)[j + e];",
            "typedef $E E; enum { N = $N }; int j = ($J) * N; if (FITS(E, j, N)) EACH(N) x = x * 5 + ((const E *)in + j)[e];",
            "typedef $E E; enum { N = $N }; const E *from = (const E *)in + (row * 9 + (u32)r % 40) * N; EACH(N) x = x * 5 + from[e];",
            "typedef $E E; int j = $J; if (FITS(E, j + 3, 1) && j >= 0) x += ((const E *)in + n % 4)[j];",
            "typedef $E E; i64 j = (i64)row * (n % 50) + column + (i64)(x & 3) * 8; if (FITS(E, j, 1)) x += ((const E *)in)[j];",
            "typedef $E E; Index j = (Index)((u64)i * $M + n) $V; if ((u64)j + 1000 < 2000) x += ((const E *)in + 1000)[j];",
            "typedef $E E; enum { N = $N }; Index j = (Index)((u64)$F + (tid / 8 * 25 + tid % 8) * $M) $V; if ((u64)j + 100 < 200) EACH(N) x = x * 5 + ((const E *)in + 800 + j * N)[e];",
            "typedef $E E; x = x * 0x9e3779b1 + ((const E *)(in + 990 + n % 40 * 2))[$U];",
            "typedef $E E; enum { N = ($N + 1) / 2 }; EACH(N) ((E *)area)[at * N + e] = x + e;",
            "typedef $E E; enum { N = ($N + 1) / 2 }; EACH(N) ((E *)area + (u64)(at / 20 * 21 + at % 20) * N)[e] = x + e;",
            "enum { N = ($N + 1) / 2 }; u32 *to = area + (u64)(at / (n + 4) * (n + 4) + at % (n + 4)) * N; EACH(N) to[e] = x + e;",
            "enum { N = ($N + 1) / 2 }; u32 *to = area + (u64)(at - tid + tid / 8 * 8 + tid % 8) * N; EACH(N) to[e] = x + e;",
            "int j = ($J) * 4; if (FITS(u32, j, 4)) { u32 v[4]; EACH(4) v[e] = (in + j)[e] * 3 + n; EACH(4) (area + at * 4)[e] = v[e]; EACH(4) (area + 16384 + at * 4)[e] = v[e] ^ x; }",
            "int j = ($J) * 2; if (FITS(u32, j, 2)) { u32 v[4]; EACH(4) v[e] = e % 2 ? (in + j)[e / 2] & 0xffff0000 : (in + j)[e / 2] << 16; EACH(4) (area + at * 4)[e] = v[e] + n; }",
            "u32 z = 0; for (u32 k = in[row] % 100, end = k + $L; k < end; k++) { u32 y = in[(in[k] % 50 * 40 + (u32)r) % 4096]; $B $K } x += z;",
            "u32 z = 0; for (int k = 0, end = $L; k < end; k++) { int j = k * 60 + $J; u32 y = FITS(u32, j, 1) ? in[j] : k; $B $K } x += z;",
            "u32 z = 0; for (int k = 0; k < n % 5; k++) { int j = k * 60 + $J; u32 y = FITS(u32, j, 1) ? in[j] : k; $K } x += z;",
            "u32 z = 0, k = 0; for (u32 y = x % 4096; k < 20 && y % 8; y = in[y] % 4096, k++) { $K } x += z + k;",
            "u64 low = 0, high = $L * 50; while (low < high) { u64 half = (low + high) / 2; if (in[half] < x) low = half + 1; else high = half; } x += low;",
            "u32 k = x % 999, m = row, end = k + $L; while (k < end && m < 40) { u32 y = in[k], z = in[m]; x += y == z; k += y <= z; m += z <= y; } x += m;",
            "__atomic_fetch_add(&out[64 + (u32)($J) % 256], x % 4, __ATOMIC_RELAXED);",
        ],
    ),
    ('W', &["$G{ $S }"]),
    (
        'H',
        &[
            "for (u32 at = gid; at < 3 * TOTAL - 5; at += TOTAL)",
            "for (int at = gid; at < 2 * TOTAL; at += TOTAL)",
            "u32 at = gid; if (at + n % 7 < TOTAL)",
            "u32 at = gid;",
        ],
    ),
];

/// The kernel `k{seed}(u32 *out, const u32 *in, u32 n)`.
pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let ids = if rng.u8(..4) == 0 {
        "tid = TID, gid = GID, ty = TY"
    } else {
        "tid = TX, gid = GX, ty = TX / 32"
    };
    let statement = |area| format!("{{ u32 *area = AREA({area}); $W }}\n");
    let statements: String = (1..=rng.usize(1..=MAX_STATEMENTS)).map(statement).collect();
    let after = ["", "", "", "SYNC;", "x += __gpu_shuffle_idx_u32(-1, 0, x, 32);"][rng.usize(..5)];
    let template = format!(
        "KERNEL k{seed}(u32 *out, const u32 *in, u32 n) {{
        typedef $T Index;
        u32 {ids}, x = in[tid];
        $H {{
        Index i = (u64)$F + at, w = $D, $Q;
        int row = (u32)q % 13, column = r % 2048;
        {statements}}}
        done: {after}
        AREA(0)[gid] = x;
        }}\n"
    );
    expand(&template, &CHOICES, &mut rng)
}
