//! Writes random kernels that are free of races and undefined behaviour for any launch shape.

use fastrand::Rng;

/// The length of the input array, beyond both ends of which memory is not mapped.
pub const INPUT_WORDS: usize = 4096;
/// The output has this many words for each thread, after [`COUNTER_WORDS`] for atomics.
pub const WORDS_PER_THREAD: usize = 12;
pub const COUNTER_WORDS: usize = 16;

/// What the kernels of one file share.
pub const COMMON: &str = "
#define TOTAL (SIZE * __gpu_num_blocks_x() * __gpu_num_blocks_y() * __gpu_num_blocks_z())
#define GX (__gpu_block_id_x() * __gpu_num_threads_x() + TX)
#define RELAXED __ATOMIC_RELAXED
typedef struct { u32 a; uint16_t b; uint8_t c; u64 d; } Record;
typedef u32 Quad __attribute__((ext_vector_type(4)));
static __gpu_local u32 board[1024], tally[8];
static __gpu_local uint16_t narrow[1024];
static u32 collatz(u32 x, u32 depth) { return depth ? collatz(x * 3 + TX, depth - 1) ^ collatz(x / 2, depth / 2) : x; }
static inline u32 min(u32 a, u32 b) { return a < b ? a : b; }
static inline int imax(int a, int b) { return a > b ? a : b; }
";

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Context {
    depth: u32,
    /// Whether all the threads that have not returned get here together.
    in_step: bool,
    may_leave_loop: bool,
}

pub struct Generator {
    rng: Rng,
    text: String,
    /// The counters of the enclosing loops; all threads in an iteration agree on them.
    counters: Vec<String>,
    names: u32,
    statements_left: u32,
    /// How deep a statement's expressions go.
    depth: u32,
    uses_lanes: bool,
    uses_barriers: bool,
    /// Whether threads may wait at different barriers. They then share no data.
    out_of_step: bool,
    uses_rows: bool,
}

impl Generator {
    /// The kernel `k{seed}(u32 *out, const u32 *in, u32 n)`.
    pub fn kernel(seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        let (uses_lanes, uses_barriers) = (rng.u8(..3) == 0, rng.bool());
        // Most faults need only a few statements, and a small kernel compiles much faster.
        let (statements_left, depth) = match rng.u8(..32) {
            0 => (rng.u32(6..14), 3),
            1..=7 => (rng.u32(1..3), 3),
            8..=13 => (rng.u32(4..7), 1),
            _ => (rng.u32(1..4), 2),
        };
        let mut generator = Self {
            out_of_step: uses_barriers && !uses_lanes && rng.u8(..4) == 0,
            uses_rows: rng.u8(..3) == 0,
            statements_left,
            depth,
            rng,
            text: String::new(),
            counters: Vec::new(),
            names: 0,
            uses_lanes,
            uses_barriers,
        };
        generator.body(seed);
        generator.text
    }

    /// Whether a kernel tells the threads of a group apart by `thread_id.x` alone.
    pub fn is_one_dimensional(source: &str) -> bool {
        source.contains("tid = TX,")
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn body(&mut self, seed: u64) {
        while self.statements_left > 0 {
            self.statement(Context { depth: 0, in_step: true, may_leave_loop: false });
        }
        // Only what the statements mention is set up and stored.
        let statements = std::mem::take(&mut self.text);
        let with = |name: &str, text: &'static str| {
            let mut words = statements.split(|c: char| !c.is_ascii_alphanumeric());
            if words.any(|word| word == name) { text } else { "" }
        };
        self.line(&format!("KERNEL k{seed}(u32 *out, const u32 *in, u32 n) {{"));
        self.line(if self.uses_rows {
            "u32 tid = TID, gid = GID;"
        } else {
            "u32 tid = TX, gid = GX;"
        });
        self.line("u32 a = gid, b = in[tid], c = n, d = tid, *own = out + 16; u64 w = gid;");
        let has_array = self.rng.u8(..3) == 0;
        self.line(with("p", if has_array { "u32 p[20] = {b};" } else { "u32 p[1] = {b};" }));
        let shared = [
            with("board", "board[tid] = b; "),
            with("narrow", "narrow[tid] = tid; "),
            with("tally", "if (tid < 1) for (int i = 0; i < 8; i++) tally[i] = 0; "),
        ];
        if shared != [""; 3] {
            self.line(&(shared.concat() + "SYNC;"));
        }
        // With this many regions, each is compiled as a function of its own.
        if statements.contains("SYNC") && self.rng.u8(..12) == 0 {
            self.line(&"SYNC; ".repeat(24));
        }
        self.text += &statements;
        let results = [
            with("a", " + a"),
            with("b", " ^ b"),
            with("c", " - c"),
            with("d", " ^ d"),
            with("w", " + (u32)(w ^ w >> 32)"),
            with("p", " ^ p[a % (sizeof p / 4)]"),
        ];
        self.line(&format!("own[(u64)GROUP * SIZE + tid] = 1{};\n}}", results.concat()));
    }

    /// One of `choices`, with each placeholder filled in: `V` is a variable, `E` an expression,
    /// `C` a condition, `U` a uniform value, `R` one that a row shares, `I` an index and `K` a small constant.
    fn expand(&mut self, depth: u32, choices: &[&str]) -> String {
        let choice = choices[self.rng.usize(..choices.len())];
        let mut parts = choice.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let depth = depth.saturating_sub(1);
            text += &match part.as_bytes()[0] {
                b'V' => self.expand(0, &["a", "b", "c", "d"]),
                b'K' => self
                    .expand(0, &["1u", "2u", "3u", "4u", "5u", "7u", "16u", "31u", "32u", "64u"]),
                b'E' => self.expression(depth),
                b'C' => self.condition(depth),
                b'U' => self.uniform(),
                b'R' if self.uses_rows => {
                    self.expand(0, &["TY", "(TY - 1)", "(TY & 1)", "(in[TY] & 3)", "(TY * $U)"])
                }
                b'R' => self.expand(0, &["$U", "(tid / 32)"]),
                _ => self.index(depth),
            };
            text += &part[1..];
        }
        text
    }

    fn uniform(&mut self) -> String {
        match self.rng.choice(self.counters.clone()).filter(|_| self.rng.bool()) {
            Some(counter) => counter,
            None => self.expand(0, &["n", "$K", "$K", "GROUP", "SIZE", "(n * $K)", "in[n]"]),
        }
    }

    /// An expression that is linear across lanes, or nearly so.
    fn index(&mut self, depth: u32) -> String {
        match depth {
            0 if self.uses_lanes && self.rng.u8(..4) == 0 => "LANE".into(),
            0 if self.uses_rows => {
                self.expand(0, &["tid", "gid", "GX", "TX", "TY", "(TY * n + TX)", "TZ"])
            }
            0 => self.expand(0, &["tid", "gid"]),
            _ => self.expand(
                depth,
                &[
                    "($I + $U)",
                    "($I - $U)",
                    "($U - $I)",
                    "($I * $K)",
                    "($I ^ $U)",
                    "($I & ($U - 1))",
                    "($I | $U)",
                    "($I % ($U | 1))",
                    "($I / ($U | 1))",
                    "($I >> ($U & 7))",
                    "min($I, $U)",
                    "($I & -$U)",
                    "($I + $I)",
                    "(u32)imax($I - $U, 0)",
                    "($C ? $I : $U)",
                    "(u32)((int)($I & 0xffff) - (int)$K)",
                    "$I",
                    "($I % $K)",
                    "($I / $K)",
                    "(u32)((int)($I - 40) / (int)($U % 64 + 1))",
                    "(u32)(uint8_t)$I",
                    "($I + 0x7fffffe7)",
                    "(u32)((int)$I / 32)",
                    "(u32)((int)$I % 32)",
                    "__builtin_elementwise_sub_sat($I, $U)",
                ],
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match depth {
            0 => self.expand(0, &["($V & $K)", "($I < $U)", "($U & 1)", "($I >= $U)", "($R)"]),
            _ => self.expand(
                depth,
                &[
                    "($E < $E)",
                    "($I < $U)",
                    "((int)$I <= (int)$U)",
                    "($I == $U)",
                    "($U < $I)",
                    "($C && $C)",
                    "($C || $C)",
                    "!$C",
                    "($E % 3 == 0)",
                    "((u64)$I - $U > $U)",
                    "((int)$I > (int)$U)",
                    "($I != $U)",
                    "($R > $U % 3)",
                ],
            ),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        match depth {
            0 => self.expand(0, &["$V", "$V", "$I", "$U"]),
            _ if self.uses_lanes && self.rng.u8(..8) == 0 => "LANE".into(),
            _ => self.expand(
                depth,
                &[
                    "($E + $E)",
                    "($E - $E)",
                    "($E * $E)",
                    "($E ^ $E)",
                    "($E >> ($E & 31))",
                    "($C ? $E : $E)",
                    "$I",
                    "min($E, $E)",
                    "(u32)(int8_t)$E",
                    "(u32)__builtin_popcount($E)",
                    "in[$E % 4096]",
                    "in[$I & 4095]",
                    "p[$E % (sizeof p / 4)]",
                    "p[$U % (sizeof p / 4)]",
                    "(u32)((float)($E & 1023) * 0.5f)",
                    "(u32)sqrt($E)",
                    "(u32)(w >> ($E & 63))",
                    "(u32)((const uint8_t *)p)[$E % sizeof p]",
                ],
            ),
        }
    }

    fn block(&mut self, head: &str, context: Context) {
        self.line(&format!("{head} {{"));
        for _ in 0..self.rng.u32(1..4).min(self.statements_left.max(1)) {
            self.statement(Context { depth: context.depth + 1, ..context });
        }
        self.line("}");
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("i{}", self.names)
    }

    fn statement(&mut self, context: Context) {
        self.statements_left = self.statements_left.saturating_sub(1);
        let divergent = Context { in_step: false, ..context };
        let nests = context.depth < 4 && self.statements_left > 0;
        match self.rng.u8(..16) {
            0..=2 if nests => {
                let is_uniform = self.rng.u8(..3) == 0;
                let head = self.expand(self.depth, &[if is_uniform { "if ($U & $K)" } else { "if ($C)" }]);
                let inner = if is_uniform { context } else { divergent };
                self.block(&head, inner);
                if self.rng.bool() {
                    self.block("else", inner);
                }
            }
            3..=5 if nests => self.repetition(context),
            6 if nests => self.jumps(divergent),
            7 if context.may_leave_loop => self.simple(&["if ($C) break;", "if ($C) continue;", "if ($C) { $V += $E; break; }"]),
            8 if self.rng.bool() => self.simple(&["if ($C) { own[gid] = $E; return; }", "if ($C && $C) __gpu_exit();"]),
            9..=11 if self.out_of_step => self.line("SYNC;"),
            9..=11 if self.uses_barriers && context.in_step => self.simple(&[
                "board[tid] = $E; SYNC; $V += board[$I % SIZE]; SYNC;",
                "if ($C) board[SIZE - 1 - tid] = $E; SYNC; { u32 j = $I; if (j < SIZE) $V ^= board[j]; } SYNC;",
                "if ($C) narrow[tid] += $E; SYNC; $V += narrow[$E % SIZE]; SYNC;",
                "if ($C) __atomic_fetch_add(&tally[$E % 8], $E, RELAXED); SYNC; $V += tally[$U % 8]; SYNC;",
                "__atomic_fetch_max(&tally[$U % 8], $E, RELAXED); SYNC; $V += tally[$E % 8]; SYNC;",
                "{ u32 t = $C, u; if (t) u = in[$U % 4096]; SYNC; if (t) $V += u; }",
                "SYNC;",
            ]),
            14 if self.rng.u8(..32) == 0 => self.many_sums(),
            14 if self.uses_barriers && context.in_step && self.rng.u8(..16) == 0 => {
                (0..6).for_each(|_| self.simple(&["if (n > $K) { $V += $U; SYNC; }"]));
            }
            12 | 13 if self.uses_lanes => self.simple(&[
                "$V += ACTIVE;", "$V ^= __gpu_ballot(ACTIVE, $C);", "$V += __gpu_read_first_lane_u32(ACTIVE, $E);",
                "$V += __gpu_shuffle_idx_u32(ACTIVE, $E, $V, 32);", "$V += __gpu_shuffle_idx_u32(-1, LANE ^ $K, $V, 16);",
                "w += __gpu_shuffle_idx_u64(ACTIVE, $U, w, 32);", "$V += __gpu_lane_sum_u32(ACTIVE, $E);",
                "$V += __gpu_lane_scan_u32(ACTIVE, $E);", "$V += __gpu_match_any_u32(ACTIVE, $E & 3);",
                "if (__gpu_ballot(ACTIVE, $C)) $V += $K;",
            ]),
            _ => self.action(),
        }
    }

    fn simple(&mut self, choices: &[&str]) {
        let statement = self.expand(self.depth, choices);
        self.line(&statement);
    }

    fn action(&mut self) {
        self.simple(&[
            "$V = $E;", "$V += $E;", "$V = $I;", "w = w * $E + (int)$I;", "w += (u64)$I;",
            "{ u32 j = $I; if (j < 4096) $V += in[j]; }",
            "{ int j = $I; if (j >= 0 && j < 4096) $V += in[j]; }",
            "{ int j = (int)($I & 0xffff) - (int)$K; if (j >= 0 && j < 4096) $V += in[j]; }",
            "{ u32 j = $I; if (j < 16384) $V += ((const uint8_t *)in)[j]; }",
            "{ u32 j = $I; if (j < 2048) w ^= ((const u64 *)in)[j]; }",
            "{ u32 j = $I; if (j < 1024) { Quad q = ((const Quad *)in)[j] + $E; $V += q.x * q.w + q[$E & 3]; } }",
            "{ u32 j = $I; if (j < 1024) { Record r; memcpy(&r, in + 4 * j, 16); r.b += $E; $V += r.a + r.b + r.c; w += r.d; } }",
            "{ u32 j = $E; if (j) $V += $E / j; }",
            "{ int j = $E; if (j > 0) $V += (int)$E % j; }",
            "{ u64 j = $E; if (j) w += w / j; }",
            "{ u32 j = $R; if (j) $V += $U / j + in[tid]; }",
            "{ u32 j = $R; if (j < 4096) $V += in[j]; }",
            "{ u32 j = $I & 255; if (j) $V += (u32)((float)($E & 1023) * j / j); }",
            "{ u32 t = $C, u; if (t) u = in[$I % 4096]; $V ^= $E; if (t) $V += u; }",
            "for (u32 k = 0, row = $I % 64 * 60, end = $U % 11; k < end; k++) $V = $V * 3 + in[row + k];",
            "for (int k = $U % 14, row = $I % 256 * 60; k > 0; k--) $V = $V * 3 + ((const uint8_t *)in)[row + k];",
            "for (const u64 *r = (const u64 *)in + $E % 2000, *end = r + $U % 7; r != end; r++) w = (w ^ *r) + 1;",
            "{ u32 j = $E % 4093; $V += in[j + 1] - in[j] ^ in[j + 3] + (in[j + 2] >> 1); }",
            "{ u32 j; $V += __builtin_mul_overflow($E, $E, &j); $V ^= j; }",
            "own[4 * TOTAL + gid] += $E;", "own[6 * TOTAL - 1 - gid] ^= $E;", "own[6 * TOTAL + 3 * gid + $E % 3] += $E;",
            "((uint8_t *)(own + 9 * TOTAL))[gid] += $E;", "((u64 *)(own + 10 * TOTAL))[gid] += w;",
            "{ u32 *r = own + 6 * TOTAL + 3 * (u64)gid, x = $E, y = $E; r[1] = x; r[0] = y; r[2] = x ^ y; }",
            "for (u32 j = $E % 4000, end = j + $E % 6; j < end; j++) { if (in[j] == $V) break; $V += in[in[j] % 4096]; }",
            "p[$E % (sizeof p / 4)] = $E;", "p[$U % (sizeof p / 4)] += $E;",
            "__atomic_fetch_add(&out[$E % 4], $E, RELAXED);", "__atomic_fetch_xor(&out[4], $E, RELAXED);",
            "__atomic_fetch_max((int *)&out[5], $E, RELAXED);",
            "__atomic_fetch_add(&out[6], __atomic_fetch_sub(&out[7], 3, RELAXED), RELAXED);",
            "$V += collatz($E, $E % 3);",
        ]);
    }

    /// A loop with more sums than AVX2 has registers.
    fn many_sums(&mut self) {
        let each =
            |text: &str| (0..14).map(|i| text.replace('#', &i.to_string())).collect::<String>();
        let [start, step, end] =
            ["u32 s# = #; ", "s# = (s# ^ x) + (x >> #); ", "x = x + x ^ s#; "].map(each);
        let head = "for (u32 k = 0, end = $U % 5; k < end; k++)";
        self.simple(&[&format!(
            "{{ {start}u32 x = 0; {head} {{ x = in[tid + k]; {step}}} {end}$V += x; }}"
        )]);
    }

    fn repetition(&mut self, context: Context) {
        let (counter, kind) = (self.fresh_name(), self.rng.u8(..6));
        let head = self.expand(
            self.depth.min(2),
            &[match kind {
                0 | 1 => "for (u32 # = 0, end = $U % 5; # < end; #++)",
                2 => "for (u32 # = 0, end = $E % 5; # < end; #++)",
                3 => "for (int # = $I % 64; # < 70; # += 23)",
                4 => "for (u32 # = gid; # < 3 * TOTAL - $K % 3; # += SIZE * __gpu_num_blocks_x())",
                _ => "for (u32 # = 0; # < 4 && $C; #++)",
            }],
        );
        // A loop keeps its threads in step only if none can leave it early.
        let in_step = context.in_step && kind == 0;
        let is_shared = !matches!(kind, 3 | 4);
        self.counters.extend(is_shared.then(|| counter.clone()));
        self.block(
            &head.replace('#', &counter),
            Context { in_step, may_leave_loop: !in_step, ..context },
        );
        self.counters.retain(|name| *name != counter);
    }

    /// A switch that falls through, a jump over a block, or a loop with two entries.
    fn jumps(&mut self, context: Context) {
        let label = self.fresh_name();
        let [before, between, after] = match self.rng.u8(..3) {
            0 => ["switch ($E % 4) { case 0:", "case 1: $V++; break; case 3:", "}"],
            1 => ["if ($C) {", "if ($C) goto #; }", "#:;"],
            _ => ["{ u32 left = $E % 3; if ($C) goto #; #_top:", "#:", "if (left--) goto #_top; }"],
        };
        let inner = Context { may_leave_loop: false, ..context };
        for (text, has_block) in [(before, true), (between, true), (after, false)] {
            let text = self.expand(self.depth.min(2), &[text]).replace('#', &label);
            if has_block { self.block(&text, inner) } else { self.line(&text) }
        }
    }
}
