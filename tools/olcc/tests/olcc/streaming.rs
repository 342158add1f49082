//! Writes random kernels whose loops the compiler reorders: grid-stride loops, loops that start at each thread's own
//! place, and groups that march through an array with a tile in shared memory.
//!
//! They are free of races for any launch shape. The first area of the output has a word for each thread, and the
//! second one for each word of the input.

use fastrand::Rng;

use crate::template::expand;

pub const OUTPUT_WORDS: usize = 2 * 4096;

pub const COMMON: &str = "
#define BX __gpu_block_id_x()
#define GX (BX * __gpu_num_threads_x() + TX)
#define GRID (__gpu_num_threads_x() * __gpu_num_blocks_x())
#define TOTAL (SIZE * __gpu_num_blocks_x() * __gpu_num_blocks_y())
typedef int64_t i64;
static __gpu_local u32 board[2][320];
";

const CHOICES: [(char, &[&str]); 16] = [
    ('K', &["$D", "$D", "$D", "$C", "$C", "$M", "$M"]),
    ('T', &["int", "int", "u32", "i64", "u64"]),
    // A loop that deals the input out, with what comes before and after it.
    ('D', &["$A $G{ $L } $Z"]),
    (
        'A',
        &[
            "",
            "",
            "",
            "board[1][tid] = x; SYNC;",
            "if (GROUP == 1) return;",
            "if (tid == 70) return;",
        ],
    ),
    (
        'G',
        &[
            "",
            "",
            "",
            "if (tid < n) ",
            "if (x & 6) ",
            "if (BX != 1) ",
            "if (tid % 32 > 2 && n != 16) ",
        ],
    ),
    ('E', &["n", "n * 4", "4096", "n % 7 * 500", "3 * total - 5", "in[GROUP] % 4096", "x % 4096"]),
    (
        'L',
        &[
            "for ($T i = gid, end = $E; i < end; i += total) { $B }",
            "for ($T i = gid, end = $E; i < end; i += total) { $B }",
            "$T i = gid, end = $E; for (; i < end; i += total) { $B } z += i;",
            "u32 last = 7; for ($T i = gid, end = $E; i < end; i += total) { last = in[i] + z; $B } x ^= last;",
            "for (int i = 4095 - gid, end = $E; i > end; i -= total) { $B }",
            "for (const u32 *at = in + gid, *end = in + $E; at < end; at += total) { i64 i = at - in; $B }",
            "for ($T k = 0, i = gid, end = $E; i < end; i += total, k++) { z += k; $B }",
            "if (TX < 20) for ($T row = ty; row < n % 60; row += 4) x = x * 3 + in[row * (n % 5 + 20) + TX + BX * 20];",
        ],
    ),
    (
        'B',
        &[
            "x += in[i];",
            "x = x * 3 + in[i];",
            "if (in[i] > x) x = in[i], z = i;",
            "area[i] = in[i] + x;",
            "x += ((const uint8_t *)in)[i]; if (x & 1) area[i] = x;",
            "x += in[i]; if (x % 29 == 0) break;",
            "x += in[i]; __atomic_fetch_add(&area[in[i] % 64], 1, __ATOMIC_RELAXED);",
        ],
    ),
    (
        'Z',
        &[
            "",
            "",
            "x += __gpu_shuffle_idx_u32(ACTIVE, LANE ^ 1, x, 32);",
            "__atomic_fetch_add(&out[4000], x, __ATOMIC_RELAXED); SYNC;",
            "board[0][tid] = x; SYNC; if (tid % 2 && tid != 71) x += board[0][tid - 1];",
            "board[0][tid] = x; SYNC; if (tid == 0) x += board[0][SIZE - 1];",
        ],
    ),
    // A loop whose lanes catch up with each other.
    (
        'C',
        &[
            "$G{ for ($T j = $F, end = n % 300; j < end; j++) { $P } } $Z",
            "$G{ $T j = $F; do { $P } while (++j < ($T)(n % 300)); z += j; } $Z",
            "$G{ for ($T j = $F; j != 1200; j++) { $P } } $Z",
            "$G{ for (int j = $F; j >= (int)(n % 40); j--) { $P } } $Z",
            "for (u32 k = 0; k < n % 3; k++) { $G{ for ($T j = $F + k; j <= 280; j++) { $P } } SYNC; }",
        ],
    ),
    (
        'F',
        &[
            "TX + 1",
            "gid",
            "300 - TX",
            "(BX == 1 ? TX + 1 : 0)",
            "(TX + ty * 9)",
            "TX % 32",
            "(n & 1 ? 5 : gid)",
        ],
    ),
    (
        'P',
        &[
            "x = x * 3 + in[j];",
            "z += in[j] < x;",
            "if (in[2 * j] > in[2 * j + 1]) x ^= 1u << j % 32;",
            "for (u32 m = 0; m < n % 4; m++) x += in[m * 700 + j] * in[m * 700 + tid];",
            "area[gid] += in[j] ^ j;",
        ],
    ),
    // Groups that may be interleaved.
    (
        'M',
        &[
            "$R for (u32 k = 0; k < $N; k++) { board[0][tid] = in[(k * (n % 900) + gid) % 4096] + ty; SYNC; $S SYNC; }",
            "$R u32 i = GX + ty; for (u32 k = 0; k < $N; k++, i += n % 600) { board[k & 1][tid] = in[i]; SYNC; z += board[k & 1][SIZE - 1 - tid]; }",
            "$R board[0][tid] = in[gid] + ty; SYNC; $S SYNC; board[1][tid] = x; SYNC; z += board[1][tid / 2];",
        ],
    ),
    ('R', &["", "", "if (BX == n % 3) return;", "if (in[GROUP] & 1) SYNC;"]),
    ('N', &["n % 5", "n % 5", "BX + 1", "in[GROUP] % 4", "(n + GROUP) % 3"]),
    (
        'S',
        &[
            "x = x * 3 + board[0][SIZE - 1 - tid];",
            "u32 first = board[0][0]; SYNC; x = x * 5 + first;",
            "u32 *place = board[0] + n % SIZE; SYNC; x += *place;",
            "if (board[0][0] & 1) { SYNC; x += board[0][tid / 3]; }",
            "u32 base = BX * 77 / (n + 1); SYNC; x += base + board[0][tid];",
            "x += *(u32 *)((uintptr_t)(u32 *)&board[0][tid] ^ (tid + 1 < SIZE || tid % 2 ? 4 : 0));",
        ],
    ),
];

/// The kernel `k{seed}(u32 *out, const u32 *in, u32 n)`.
pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let ids = match rng.u8(..5) {
        0 | 1 => "tid = TID, gid = GID, ty = TY, total = TOTAL",
        _ => "tid = TX, gid = GX, ty = TX / 32, total = GRID",
    };
    let template = format!(
        "KERNEL k{seed}(u32 *out, const u32 *in, u32 n) {{
        u32 {ids}, x = in[tid], z = 0, *area = out + 4096;
        $K
        out[gid] = x + 7 * z;
        }}\n"
    );
    expand(&template, &CHOICES, &mut rng)
}
