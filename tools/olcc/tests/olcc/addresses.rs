//! Which accesses are fast, that they are right too, and what `olcc -v` says of the others.

use offload_exec::{Executor, Isa};
use olcc::{Options, SlowOperation};

use crate::harness::{Fenced, Shape, Target, address, compile, expect};

pub const INDEX: &str = "#define I (__gpu_block_id_x() * __gpu_num_threads_x() + TX)\n#line 1\n";

#[test]
fn usual_patterns_are_neither_gathered_nor_scattered() {
    let source = "typedef struct { float x, y, z; } Point;
    KERNEL guarded(float *a, u64 n) { u64 i = (u64)__gpu_block_id_x() * SIZE + TX; if (i < n) a[i] += a[n - i]; }
    KERNEL rows(float *a, float *b, u32 n) { for (u32 k = 0; k < n; k++) a[TY * n + I] += b[k * n + I] * b[TY]; }
    KERNEL strided(float *a, u32 n) { for (u32 i = I; i < n; i += SIZE) a[i] = expf(a[i]); }
    KERNEL decomposed(float *a, float *b, int n) { int i = I; a[i] = b[i / n] + b[i % n] + b[i < n ? i + 1 : n]; }
    KERNEL split(float *a, float *b, int n) { for (int k = 0; k < n; k++) a[I] += b[TX / 16 * n + k] * b[k + TX % 16]; }
    KERNEL records(Point *p) { Point q = p[(int)I]; p[(int)I] = (Point){q.y + 1, q.z * 2, q.x - 3}; }
    KERNEL checked(float *a, float *b, int n) { int i = 4 * I; for (int j = 0; j < 4; j++) if (i + j < n) a[i + j] = b[i + j]; }
    KERNEL pieces(float *a, float *b, int n) { a[TX] = b[TX / 8 * n + TX % 8]; }
    KERNEL rows_by_division(float *a, float *b, int *starts, u64 n) {
        u64 i = I; for (int k = starts[i / n]; k < starts[i / n + 1]; k++) a[i] += b[starts[k] * n + i % n]; }
    KERNEL mirrored(float *a, float *b, int n) { int i = I - 2; a[I] = b[i < 0 ? -i : i >= n ? 2 * n - 2 - i : i]; }
    KERNEL halved(float *a, char *b, int n) { int i = n + 2 * TX; a[TX] = b[i / 2] * b[i / 64]; }
    static const float levels[16] = {1, 2, 4, 7, 11};
    KERNEL decoded(float *restrict a, uint8_t *restrict b) {
        a += 8 * TX, b += 4 * TX; for (int j = 0; j < 4; j++) a[j] = levels[b[j] & 15], a[j + 4] = levels[b[j] >> 4]; }
    static __gpu_local float ring[16][32];
    KERNEL threaded(float *a, int n) {
        _Pragma(\"nounroll\") for (int l = -8; l <= 32; l += 4) {
            if (l < 32) ring[(l + 8) % 16][TX] = a[l * n + TX];
            if (l >= 4 && TX < n) a[l * 999 + TX] = ring[(l - 1) % 16][TX];
            if (l >= 0) SYNC; } }
    KERNEL own_array(float *a, int n) { float p[50]; for (int i = 0; i < n; i++) p[i] = a[I] * i; a[I] = p[n / 2]; }
    KERNEL counted(u32 *count, u32 *a) { if (a[I]) __atomic_fetch_add(count, a[I], __ATOMIC_RELAXED); }";
    for kernel in compile("k.c", &[INDEX, source].concat(), &Options::default()).kernels {
        use SlowOperation::{Gather, Scalarised, Scatter};
        let is_by_lane =
            |it: &olcc::Remark| matches!(it.operation, Gather | Scatter | Scalarised(_));
        assert!(kernel.fallback.is_none() && !kernel.remarks.iter().any(is_by_lane), "{kernel}");
    }
}

#[test]
fn what_stays_slow_in_tuned_code_is_reported() {
    use SlowOperation::{Jump, ShortRows, Transposition};
    let source = "KERNEL lengths(float *a, float *b) { b += 4 * I; a[I] = b[0] * b[1] + b[2] * b[3]; }
    KERNEL columns(float *a, float *b, int n) { float x = 0; for (int k = 0; k < n; k++) x += b[k * n + I]; a[I] = x; }
    KERNEL rows(float *a, float *b, int *starts, u64 n) { u64 i = I; for (int k = starts[i / n]; k < starts[i / n + 1]; k++) a[i] += b[starts[k] * n + i % n]; }
    KERNEL padded(float *a, float *b, u32 n) { a[I] = b[I / n * 999 + I % n]; }
    KERNEL grid_stride(float *a, u32 n) { for (u32 i = I; i < n; i += __gpu_num_blocks_x() * 64) a[i] += 1; }";
    let mut kernels = compile("k.c", &[INDEX, source].concat(), &Options::default()).kernels;
    assert_eq!(kernels.pop().unwrap().remarks, []);
    for (kernel, operation) in kernels.iter().zip([Transposition, Jump, ShortRows, ShortRows]) {
        let [remark] = &kernel.remarks[..] else { panic!("{kernel}") };
        assert!(remark.operation == operation && remark.place.is_some(), "{kernel}");
    }
}

#[test]
fn slow_operations_and_fallbacks_are_reported_with_their_lines() {
    let source = "KERNEL slow(float *a, u32 *b) {
        float x = a[b[TX]];
        x = tgammaf(x);
        a[b[TX + 64]] = x;
    }
    KERNEL grows(u32 *a, u32 n) { u32 *own = __builtin_alloca(4 * n); for (u32 i = 0; i < n; i++) own[i] = a[i]; *a = own[a[9]]; }";
    let kernels = compile("k.c", source, &Options::default()).kernels;
    let remarks =
        kernels[0].remarks.iter().map(|r| (r.place.as_ref().unwrap().line, r.operation.clone()));
    let call = SlowOperation::Scalarised("call of tgammaf".into());
    assert_eq!(
        remarks.collect::<Vec<_>>(),
        [(2, SlowOperation::Gather), (3, call), (4, SlowOperation::Scatter)]
    );
    let reason = kernels[1].fallback.as_deref().unwrap();
    assert!(
        reason.starts_with("a private array of variable") && reason.ends_with("k.c:6"),
        "{reason}"
    );
}

#[test]
fn a_lane_that_is_off_hides_no_store_to_the_same_place() {
    let source = "KERNEL k(u32 *out, u32 *flags) { u32 x = flags[TX], *to = out + 2 * (int)TX; if (x) to[0] = to[1] = to[2] = x; }";
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        let (mut out, mut flags) =
            ([0u32; 132], std::array::from_fn::<u32, 64, _>(|t| (t % 3 == 0).into()));
        target.run("k", Shape::line(1, 64), &[address(&mut out), address(&mut flags)]);
        assert!(out.into_iter().eq((0..132).map(|at| u32::from(at % 6 < 3))), "{}", target.label);
    }
}

#[test]
fn a_shared_variable_may_be_aligned_to_64_kibibytes() {
    let source = "static __gpu_local u32 before[3];
    static __gpu_local __attribute__((aligned(BYTES))) u32 buffers[2][4096];
    KERNEL k(u32 *out, u64 flip) {
        before[TX % 3] = 7, buffers[1][TX] = TX;
        SYNC;
        out[TX] = *(u32 *)((u64)(u32 *)&buffers[0][TX] ^ flip) + before[1];
    }";
    for bytes in ["32768", "65536"] {
        let output = compile("k.c", &source.replace("BYTES", bytes), &Options::default());
        for target in Target::all(&output.image) {
            let mut out = [0u32; 64];
            target.run("k", Shape::line(1, 64), &[address(&mut out), 16384]);
            assert!(out.into_iter().eq(7..71), "{bytes} on {}", target.label);
        }
    }
}

#[test]
fn reordering_keeps_what_each_thread_computes() {
    let source = "#define FOUR _Pragma(\"unroll\") for (int j = 0; j < 4; j++)
    #define SUMS(test, guard) u32 s[4] = {}; for (u32 k = 0; k < test; k++) if (guard) FOUR s[j] += in[k * 256 + TX * 4 + j]; \\
        FOUR own[TX * 4 + j] = s[j];
    KERNEL packs_that_leave_apart(u32 *own, u32 *in, u32 n) { SUMS(in[TX] % n, 1) }
    KERNEL packs_that_skip_a_term(u32 *own, u32 *in, u32 n) { SUMS(n, in[TX + k] & 2) }
    KERNEL packs_of_some_lanes(u32 *own, u32 *in, u32 n) { if (in[TX] & 2) { SUMS(n, 1) } }
    KERNEL a_walk_that_writes_ahead(u32 *own, u32 *in, u32 n) {
        u32 x = 0, *row = own + TX * 16;
        for (int k = 0; k < n; k++) { x += row[k] + in[k]; if (x & 2) row[k + n / 8] = x; }
        own[TX * 16] = x;
    }
    KERNEL one_restricted_array(u32 *restrict own, u32 *restrict in, u32 n) {
        u32 *row = own + TX * 16, *later = row + in[TX] % 3;
        FOUR row[j] = later[j + 1] + in[TX * 4 + j], later[j + 2] = j + n;
    }
    static u32 first[1024], second[1024];
    KERNEL two_variables(u32 *own, u32 *in, u32 n) {
        u32 *row = first + TX * 16, *either = (n & 1 ? first : second) + TX * 16;
        FOUR row[j] = second[TX * 4 + j] = j;
        FOUR row[j + 1] = either[j] + second[TX * 4 + j] + in[j];
        own[TX] = row[4];
    }
    #define SUM(from) (((from[0] * 3 + from[64]) + from[128] * 5) + from[192] * 7 + from[256] * 9 + from[320] * 11)
    KERNEL a_sum_that_reads_another(u32 *own, u32 *in, u32 n) {
        own[TX + n / 8 * 64] = SUM((in + TX));
        own[TX + 512] = SUM((own + TX));
    }";
    let output = compile("k.c", source, &Options::default());
    let mut input: Vec<u32> = (0..4096u32).map(|at| at.wrapping_mul(2_654_435_761) >> 9).collect();
    for kernel in &output.kernels {
        let mut expected = None;
        for target in Target::all(&output.image) {
            let mut own = vec![0u32; 1024];
            target.run(
                &kernel.name,
                Shape::line(1, 64),
                &[address(&mut own), address(&mut input), 13],
            );
            assert!(own.iter().any(|&it| it != 0), "{}", kernel.name);
            assert!(
                *expected.get_or_insert(own.clone()) == own,
                "{} on {}",
                kernel.name,
                target.label
            );
        }
    }
}

#[test]
fn groups_that_run_side_by_side_cover_the_grid_once() {
    let source = "KERNEL k(u32 *out) {
        u32 width = __gpu_num_blocks_x() * __gpu_num_threads_x();
        u32 y = (__gpu_block_id_z() * __gpu_num_blocks_y() + __gpu_block_id_y()) * __gpu_num_threads_y() + TY;
        out[y * width + I] += y * width + I + 1;
    }";
    for group in [[16, 4, 1], [8, 4, 1], [19, 3, 1]] {
        expect("k.c", &[INDEX, source].concat(), Shape::new([70, 2, 2], group), |i| i + 1);
    }
}

#[test]
fn records_of_mixed_fields_are_stored_whole() {
    let source = "typedef struct { float a; u32 b, c; } Three;
    KERNEL k(Three *out) { int i = I; out[i].c = 3 * i + 2; out[i].a = __builtin_bit_cast(float, 3 * i); out[i].b = 3 * i + 1; }";
    for target in Target::all(&compile("k.c", &[INDEX, source].concat(), &Options::default()).image)
    {
        let mut out = Fenced::<u32>::new(3 * 210);
        let executor = target.run("k", Shape::line(3, 70), &[address(&mut out)]);
        assert_eq!(executor == Executor::Reference, target.label == "reference");
        assert!(out.iter().copied().eq(0..630), "{}", target.label);
    }
}

#[test]
fn arithmetic_on_whole_records_keeps_their_fields_apart() {
    let source = "typedef struct { float x, y, z; } Three;
    typedef double Four __attribute__((ext_vector_type(4)));
    KERNEL three(Three *p) { int i = I; Three q = p[i]; p[i] = (Three){q.y * 2 + q.x, q.z * 3 + q.y, q.x * 4 + q.z}; }
    KERNEL four(Four *p, u32 n) { if (I < n) p[I] = p[I].wzyx * (Four){1, 2, 3, 4} - p[I]; }";
    for target in Target::all(&compile("k.c", &[INDEX, source].concat(), &Options::default()).image)
    {
        let mut threes = Fenced::<f32>::new(3 * 140);
        threes.iter_mut().zip(0u16..).for_each(|(field, i)| *field = i.into());
        target.run("three", Shape::line(2, 70), &[address(&mut threes)]);
        let expected = (0..420).map(|i| ((i / 3 * 3 + (i + 1) % 3) * (2 + i % 3) + i) as f32);
        assert!(threes.iter().copied().eq(expected), "{}", target.label);

        let mut fours = Fenced::<f64>::new(4 * 100);
        fours.iter_mut().zip(0..).for_each(|(field, i)| *field = i.into());
        target.run("four", Shape::line(2, 64), &[address(&mut fours), 100]);
        assert!(
            fours.iter().copied().eq((0..400).map(|i| f64::from((i ^ 3) * (1 + i % 4) - i))),
            "{}",
            target.label
        );
    }
}

/// Runs each statement, with `i = TX + u` and uniform `v`, for values around every limit.
fn agree_at_the_limits(statements: &[String]) {
    let kernel = |(number, statement)| {
        format!(
            "KERNEL k{number}(u32 *out, const u32 *in, u64 u, u64 v, u64 skip) {{
                u32 i = TX + u; u64 wide = TX + u;
                if (!(skip >> (TX & 63) & 1)) {{ {statement} }} }}\n"
        )
    };
    let source: String = statements.iter().enumerate().map(kernel).collect();
    let mut options = Options::default();
    options.shortcuts.best_isa = Some(Isa::detect());
    let targets = Target::all(&compile("k.c", &source, &options).image);
    let mut input = Fenced::<u32>::new(1024);
    input.iter_mut().zip(1..).for_each(|(word, value)| *word = value);

    let limits = [0, 32, 64, 1000, 1 << 31, 1 << 32, 1 << 63];
    let values = limits
        .iter()
        .flat_map(|limit: &u64| [-32, -7, -1, 0, 1, 5].map(|d| limit.wrapping_add_signed(d)));
    let pairs: Vec<_> = values.clone().flat_map(|u| values.clone().map(move |v| (u, v))).collect();
    for (number, statement) in statements.iter().enumerate() {
        for (&(u, v), skip) in
            pairs.iter().zip([0, 0, 0x7f, 0x5555_0000_ff00_0001, 0].into_iter().cycle())
        {
            let mut results = targets.iter().map(|target| {
                let mut out = vec![0u32; 64];
                let arguments = [address(&mut out), address(&mut input), u, v, skip];
                target.run(&format!("k{number}"), Shape::line(1, 64), &arguments);
                out
            });
            let expected = results.next().unwrap();
            assert!(
                results.all(|out| out == expected),
                "{statement} with u = {u:#x}, v = {v:#x}, skip = {skip:#x}"
            );
        }
    }
}

#[test]
fn comparisons_of_consecutive_values_are_exact() {
    let sides = [
        ("i", "(u32)v"),
        ("(int)v", "(int)i"),
        ("(int)i", "(int)v"),
        ("v", "wide"),
        ("(long)wide", "(long)v"),
    ];
    let compare = |(left, right)| {
        ["<", "<=", "=="].map(|op| format!("if ({left} {op} {right}) out[TX] = in[TX];"))
    };
    agree_at_the_limits(&sides.map(compare).concat());
}

#[test]
fn guesses_about_addresses_are_checked() {
    let indices = [
        "i",
        "(u32)v - i",
        "2 * i",
        "i ^ (u32)v",
        "i | (u32)v",
        "i & (u32)v",
        "i & -(u32)v",
        "i >> (v & 31)",
        "(int)i >> (v & 31)",
        "i / ((u32)v | 1)",
        "i % ((u32)v | 1)",
        "(int)i / (int)((u32)v * 2 | 2)",
        "(int)i % (int)((u32)v * 2 | 2)",
        "i < (u32)v ? i : (u32)v",
        "(int)i > (int)v ? (int)i : (int)v",
        "i > (u32)v ? i - (u32)v : 0",
        "TX & 8 ? i : 3",
        "(uint16_t)i",
        "(int)i + (long)v",
        "wide % (v | 1)",
        "(2 * i + (u32)v) / 2",
        "(int)(4 * i + (u32)v) / 4 + 100",
        "((int)((u32)v - 6 * i) / 3 + 100) & 0xfffffff",
        "(3 * i + (u32)v) / 3 % 0x55555500",
        "((long)(2 * wide + v) >> 1) + 100",
        "(2 * i + (u32)v) / 128",
        "(int)(4 * i + (u32)v) % 256 + 256",
        "(int)((u32)u + TX / 8 * 100 + TX % 8 * 4) / 4 + 100",
        "((u32)u + TX / 8 * 102 + TX % 8 * 4) / 4 % 0x3fffff00",
    ];
    agree_at_the_limits(
        &indices.map(|index| format!("u64 j = {index}; if (j < 1024) out[TX] = in[j];")),
    );
}

#[test]
fn neighbouring_stores_move_together_under_any_mask() {
    let source = "KERNEL k(u32 *out) {
        if (TX % 5 == 3 && TX > 32) return;
        _Pragma(\"unroll\") for (u32 i = 0; i < 9; i++) if (i != 7) out[TX * 11 + i] = TX * 100 + i + 1;
    }";
    let stored = |t: u32, i: u32| (t % 5 != 3 || t <= 32) && i < 9 && i != 7;
    let expected = (0..70 * 11).map(|at| (at / 11, at % 11));
    let expected: Vec<_> =
        expected.map(|(t, i)| if stored(t, i) { t * 100 + i + 1 } else { 0 }).collect();
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        assert_eq!(
            target.output("k", Shape::line(1, 70), expected.len()),
            expected,
            "{}",
            target.label
        );
    }
}

#[test]
fn records_with_gaps_are_read_up_to_their_last_byte() {
    let forms =
        [(1, 3, 2), (2, 2, 1), (2, 3, 2), (2, 5, 3), (2, 7, 5), (4, 3, 1), (4, 5, 3), (8, 3, 2)];
    let kernel = |(number, (bytes, stride, fields)): (usize, (usize, usize, usize))| {
        format!(
            "KERNEL k{number}(u32 *out, const uint{}_t *in) {{ u32 x = 0;
            for (int j = 0; j < {fields}; j++) x = x * 7 + in[(int)TX * {stride} + j];
            out[TX] = x; }}\n",
            8 * bytes
        )
    };
    let source: String = forms.into_iter().enumerate().map(kernel).collect();
    for target in Target::all(&compile("k.c", &source, &Options::default()).image) {
        for (number, (bytes, stride, fields)) in forms.into_iter().enumerate() {
            let (mut out, mut input) =
                ([0u32; 64], Fenced::<u8>::new((63 * stride + fields) * bytes));
            input
                .iter_mut()
                .step_by(bytes)
                .zip(0..)
                .for_each(|(byte, i): (_, u32)| *byte = i as u8);
            target.run(
                &format!("k{number}"),
                Shape::line(1, 64),
                &[address(&mut out), address(&mut input)],
            );
            let sum = |t: usize| (0..fields).fold(0, |x, j| x * 7 + (t * stride + j) as u32 % 256);
            assert_eq!(out, std::array::from_fn(sum), "k{number} on {}", target.label);
        }
    }
}

#[test]
fn one_lanes_narrowed_store_leaves_its_neighbour_alone() {
    let kernel = |(from, to): (u32, u32)| {
        format!(
            "KERNEL k{from}_{to}(uint{to}_t *out, uint{from}_t *in) {{
            uint{from}_t x = in[TX] * in[TX] - 2; in[TX] = x;
            if (TX == 31) out[TX] = x; }}\n"
        )
    };
    let widths = [(16, 8), (32, 8), (32, 16), (64, 32)];
    for target in
        Target::all(&compile("k.c", &widths.map(kernel).concat(), &Options::default()).image)
    {
        for (from, to) in widths {
            let (mut out, mut input) = ([0u8; 256], [u64::MAX; 32]);
            target.run(
                &format!("k{from}_{to}"),
                Shape::line(1, 32),
                &[address(&mut out), address(&mut input)],
            );
            let expected =
                std::array::from_fn(|at| if at as u32 * 8 / to == 31 { u8::MAX } else { 0 });
            assert_eq!(out, expected, "{from} to {to} bits on {}", target.label);
        }
    }
}
