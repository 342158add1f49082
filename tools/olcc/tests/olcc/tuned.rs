//! Writes random kernels in the style of tuned libraries, free of races for any launch shape.
//!
//! Their threads own several elements, take their ids apart, check bounds element by element, and keep
//! many sums. Results go to an area for each statement, in which each thread has a record of its own.

use fastrand::Rng;

/// Each group has room for 320 threads with records of 64 words, and there are up to four groups.
pub const OUTPUT_WORDS: usize = (1 + MAX_STATEMENTS) * 4 * 320 * 64;
const MAX_STATEMENTS: usize = 3;

pub const COMMON: &str = "
#define GX (__gpu_block_id_x() * __gpu_num_threads_x() + TX)
#define AREA(number) (out + (number) * 4 * 320 * 64 + GROUP * 320 * 64)
#define UNROLL _Pragma(\"unroll\")
static __gpu_local u32 board[320 * 17];
";

const ELEMENTS: [(&str, u32); 6] =
    [("uint8_t", 1), ("uint16_t", 2), ("u32", 4), ("u32", 4), ("int", 4), ("u64", 8)];

struct Generator {
    rng: Rng,
    uses_rows: bool,
}

/// The kernel `k{seed}(u32 *out, const u32 *in, u32 n)`.
pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator { uses_rows: rng.u8(..3) == 0, rng };
    let ids = if generator.uses_rows { "tid = TID, gid = GID" } else { "tid = TX, gid = GX" };
    let restrict = if seed % 3 == 1 { "restrict" } else { "" };
    let mut text = format!(
        "KERNEL k{seed}(u32 *{restrict} out, const u32 *in, u32 n) {{\nu32 {ids}, x = in[tid];\n"
    );
    text += generator.pick(&["", "", "", "x += __gpu_shuffle_idx_u32(-1, 0, x, 32);\n"]);
    for area in 1..=generator.rng.usize(1..=MAX_STATEMENTS) {
        text += &format!("{{ u32 *area = AREA({area});\n{}\n}}\n", generator.statement());
    }
    text + "AREA(0)[tid] = x;\n}\n"
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn statement(&mut self) -> String {
        let guard = self.pick(&["", "", "", "if (tid < n) ", "if (x & 5) ", "if (tid / 32 != 1) "]);
        match self.rng.u8(..44) {
            0..=6 => format!("{guard}{{ {} }}", self.loads()),
            7..=11 => format!("{guard}{{ {} }}", self.stores()),
            12..=15 => format!("{guard}{{ {} }}", self.elementwise()),
            16..=19 => format!("{guard}{{ {} }}", self.updates()),
            20..=22 => self.exchange(),
            23..=26 => self.sums(),
            27..=28 => format!("{guard}{{ {} }}", self.walk()),
            29..=30 => self.warps_apart(),
            31..=35 => format!("{guard}{{ {} }}", self.packed_sums()),
            36..=40 => format!("{guard}{{ {} }}", self.stretches()),
            41..=42 => format!("{guard}{{ {} }}", self.scan()),
            _ => format!("{guard}{{ {} }}", self.branches()),
        }
    }

    /// An index below 1400, made from parts of the thread's id.
    fn pattern(&mut self) -> String {
        let part = |this: &mut Self| {
            let id = match this.uses_rows {
                true => this.pick(&["TX", "TY", "TY", "tid"]),
                false => this.pick(&["tid", "tid", "gid", "(tid + 1)", "(tid * 2)"]),
            };
            let (below, size) = (this.pick(&[1, 1, 2, 4, 8, 16]), this.pick(&[2, 4, 4, 8, 16, 32]));
            let factor = this.pick(&["1", "1", "2", "3", "4", "8", "13", "(n & 7)"]);
            match this.rng.u8(..8) {
                0 => format!("({size} - {id} / {below} % {size}) * {factor}"),
                1 => format!("in[{id} / {below}] % {size} * {factor}"),
                _ => format!("{id} / {below} % {size} * {factor}"),
            }
        };
        let parts: Vec<_> = (0..self.rng.usize(1..=3)).map(|_| part(self)).collect();
        format!("({} + {})", parts.join(" + "), self.pick(&["0", "1", "n % 64"]))
    }

    /// A number below 320 that no other thread of the group has.
    fn place(&mut self) -> &'static str {
        let places = [
            "tid",
            "tid",
            "(319 - tid)",
            "(tid & ~63u | tid % 4 * 16 | tid / 4 % 16)",
            "(tid & ~15u | tid % 2 * 8 | tid / 2 % 8)",
            "(tid ^ 5)",
            "(tid & ~31u | (tid + n) % 32)",
            "(TX * __gpu_num_threads_y() + TY + TZ * __gpu_num_threads_x() * __gpu_num_threads_y())",
        ];
        self.pick(&places[..places.len() - usize::from(!self.uses_rows)])
    }

    /// Some of the numbers below `count`, mostly all and in order.
    fn offsets(&mut self, count: u32) -> Vec<u32> {
        let (has_gaps, mut offsets) = (self.rng.u8(..4) == 0, Vec::from_iter(0..count));
        offsets.retain(|&offset| offset == 0 || !has_gaps || self.rng.u8(..4) != 0);
        if self.rng.u8(..4) == 0 {
            self.rng.shuffle(&mut offsets);
        }
        offsets
    }

    fn count(&mut self) -> u32 {
        self.pick(&[1, 2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 12, 16, 17])
    }

    fn index_type(&mut self) -> &'static str {
        self.pick(&["int", "u32", "u64"])
    }

    fn loads(&mut self) -> String {
        let ((element, bytes), index, count) =
            (self.pick(&ELEMENTS), self.index_type(), self.count());
        // The lowest and the highest element lie next to unmapped memory.
        let start = match self.rng.u8(..4) {
            0 => format!("tid % 64 * {count}"),
            1 => format!("{} - tid % 64 * {count}", 16384 / bytes - count),
            _ => self.pattern(),
        };
        let load = |offset: &u32| format!("x = x * 3 + p[i + {offset}] % 1000003;");
        let loads: String = self.offsets(count).iter().map(load).collect();
        format!("const {element} *p = (const {element} *)in; {index} i = {start}; {loads}")
    }

    fn stores(&mut self) -> String {
        let ((element, _), index, count) = (self.pick(&ELEMENTS), self.index_type(), self.count());
        let stride = self
            .pick(&[&count.to_string()[..], &count.to_string(), "20", "(17 + n % 8)"])
            .to_owned();
        let store = |offset: &u32| format!("p[i + {offset}] = x * {offset} + tid;");
        let stores: String = self.offsets(count).iter().map(store).collect();
        format!(
            "{element} *p = ({element} *)area; {index} i = {} * {stride}; {stores}",
            self.place()
        )
    }

    /// Loads and stores take turns, through pointers that may overlap within the thread's record.
    fn updates(&mut self) -> String {
        let ((element, _), index) = (self.pick(&ELEMENTS), self.index_type());
        let (count, place) = (self.pick(&[2, 3, 4, 4, 8]), self.place());
        let (stride, distance) = match self.rng.u8(..3) {
            0 => (count, "0"),
            _ => (32, self.pick(&["n % 5", "n % 11", "9", "1", "(x & 3)", "n / 16 % 3 * 4"])),
        };
        let [from, to] =
            self.pick(&[["p", "q"], ["q", "p"], ["((const u32 *)in)", "q"], ["q", "q"]]);
        let from_index = if from.len() > 1 { "i % 2048 + j" } else { "i + j" };
        let update = format!("{to}[i + j] = {from}[{from_index}] * 3 + j + tid;");
        let limit = format!("({index})(n * {stride} + 2)");
        let body = match self.rng.u8(..6) {
            0 => format!("for (int j = 0; j < {count}; j++) if (i + j < {limit}) {update}"),
            1 => format!("for (int j = 0; j < {count} && i + j < {limit}; j++) {update}"),
            2 => format!(
                "for (int j = 0; j < {count}; j++) {{ if (i + j >= {limit}) break; {update} x += j; }}"
            ),
            3 => format!(
                "for (int j = 0; j < {count}; j++) x = x * 5 + (i + j < {limit} ? {from}[{from_index}] : 7);"
            ),
            _ => format!(
                "for (int j = 0; j < {count}; j++) {{ {update} {} }}",
                self.pick(&["", "p[i + j] += 1;"])
            ),
        };
        format!(
            "{element} *p = ({element} *)area, *q = p + {distance}; {index} i = {place} * {stride};
            for (u32 j = 0; j < {stride} + n / 2000; j++) p[i + j] = in[tid + j]; {body}"
        )
    }

    /// The same arithmetic on each field of consecutive records.
    fn elementwise(&mut self) -> String {
        let (element, bytes) = self.pick(&ELEMENTS);
        let (index, count) = (self.index_type(), self.pick(&[2, 2, 3, 4, 4, 8]));
        let result = self.pick(&[
            "v[j] + w[j]",
            "v[j] * (j + n) - x",
            "v[j] < w[j] ? v[j] : w[j] ^ 5",
            "v[j] + w[COUNT - 1 - j]",
            "v[j] + from[i + j + 1] * 3 + from[i + j + 2]",
            "(u32)((float)(v[j] & 255) * 0.5f + (w[j] & 7))",
            "(x += v[j])",
            "(uint16_t)(v[j] * 3) | (u32)(uint16_t)((uint16_t)((u32)v[j] >> 16) * 3) << 16",
        ]);
        let second = 16384 / bytes - 128 * count;
        format!(
            "enum {{ COUNT = {count} }}; {element} v[COUNT], w[COUNT], *p = ({element} *)area;
            const {element} *from = (const {element} *)in; {index} i = tid % 128 * COUNT;
            UNROLL for (int j = 0; j < COUNT; j++) v[j] = from[i + j], w[j] = from[{second} + i + j];
            UNROLL for (int j = 0; j < COUNT; j++) p[({index})tid * COUNT + j] = {result};"
        )
    }

    /// Through shared memory, and transposed on the way.
    fn exchange(&mut self) -> String {
        let (count, place, pattern) = (self.count(), self.place(), self.pattern());
        let address = self.pick(&["# * COUNT + j", "j * 320 + #"]).replace('#', place);
        format!(
            "enum {{ COUNT = {count} }}; for (u32 j = tid; j < 320 * 17; j += SIZE) board[j] = j; SYNC;
            UNROLL for (int j = 0; j < COUNT; j++) board[{address}] = x + j; SYNC;
            UNROLL for (int j = 0; j < {}; j++) x = x * 3 + board[{pattern} + j]; SYNC;",
            self.count()
        )
    }

    /// A tile of a matrix product. Its numbers are small, so that no sum is rounded.
    fn sums(&mut self) -> String {
        let (rows, columns) = self.pick(&[(2, 8), (4, 4), (4, 8), (5, 7), (8, 4), (1, 16), (8, 8)]);
        let (ty, unroll) = (self.pick(&["float", "float", "u32"]), self.pick(&["", "", "UNROLL"]));
        let depth = self.pick(&["4", "5", "4", "n % 7"]);
        let (left, right) =
            (self.pattern(), self.pick(&["tid % 16 * 8", "tid % 4 * 4", "tid % 32"]));
        let wait = self.pick(&["SYNC;", "SYNC;", "", "if (n == 33) break; SYNC;"]);
        let from = self.pick(&["in", "board"]);
        format!(
            "{ty} s[{rows}][{columns}] = {{}}; for (u32 j = tid; j < 2048; j += SIZE) board[j] = j * 7 + n; SYNC;
            for (u32 step = 0; step < n % 3 + 1; step++) {{ {wait}
              {unroll} for (u32 k = 0; k < {depth}; k++) {{ {ty} p[{rows}], q[{columns}];
                for (int i = 0; i < {rows}; i++) p[i] = {from}[{left} + k * 32 + step + i] & 15;
                for (int j = 0; j < {columns}; j++) q[j] = {from}[{right} + k * 128 + j] >> 2 & 15;
                for (int i = 0; i < {rows}; i++) for (int j = 0; j < {columns}; j++) s[i][j] += p[i] * q[j];
              }} {wait} }}
            for (int i = 0; i < {rows}; i++) for (int j = 0; j < {columns}; j++)
              area[tid * 64 + i * {columns} + j] = s[i][j]; SYNC;"
        )
    }

    /// Sums of neighbouring elements, in a loop that all lanes may or may not leave together.
    fn packed_sums(&mut self) -> String {
        let ((element, bytes), count) = (self.pick(&ELEMENTS), self.pick(&[2, 4, 4, 6, 8, 8, 16]));
        let ty = self.pick(&["float", "double", "u32", "u64"]);
        let start = match self.rng.u8(..4) {
            0 => format!("{} - tid % 32 * {count}", 16384 / bytes - 7 * 32 - count - 1),
            1 => self.pattern(),
            _ => format!("tid % {} * {count}", self.pick(&[4, 16, 64])),
        };
        let first = self.pick(&["0", "j", "x % 8", "in[tid + j] & 7", "(x >> j) & 1"]);
        let trips = self.pick(&["n % 9", "n % 9", "n % 9", "tid / 32 % 4", "x % 5"]);
        let term =
            self.pick(&["v", "v * w", "(v < w ? v : w)", "v * j", "v + (p[at + j + 1] & 7)"]);
        let (factor, index) = (self.pattern(), self.index_type());
        let after = self.pick(&[
            "",
            "",
            "x += s[1];",
            "if (x >> k & 1) s[0] += 1;",
            "area[tid * 64 + 32 + k] = s[0];",
        ]);
        format!(
            "const {element} *p = (const {element} *)in; {ty} s[{count}];
            UNROLL for (int j = 0; j < {count}; j++) s[j] = {first};
            for (int k = 0; k < ({trips}) % 8; k++) {{
              {index} at = {start} + k * 32; {ty} w = in[{factor} + k] & 7;
              UNROLL for (int j = 0; j < {count}; j++) {{ {ty} v = p[at + j] & 15; s[j] += {term}; }}
              {after} }}
            UNROLL for (int j = 0; j < {count}; j++) area[tid * 64 + j] = s[j];"
        )
    }

    /// Rows whose length only the launch knows, and rows that a few lanes share.
    fn stretches(&mut self) -> String {
        let ((element, bytes), index) = (self.pick(&ELEMENTS), self.index_type());
        let (width, step) =
            (self.pick(&["n % 50 + 1", "n % 50 + 1", "8", "16"]), self.pick(&[1, 1, 1, 2, 3]));
        let source = self.pick(&[
            "row % 8 * 60 + column",
            "in[row] % 300 + column",
            "row % 500",
            "(column + row) % 400 * (n % 2 + 1)",
            "LAST - 319 + row * width + column",
        ]);
        let last = (16384 / bytes - 1) / step;
        let last = if source.starts_with('L') { last } else { 0 };
        let wrap = if source.starts_with('L') { "" } else { "% 512" };
        format!(
            "enum {{ LAST = {last} }}; {index} width = {width}, row = tid / width, column = tid % width;
            {element} value = ((const {element} *)in)[({source}){wrap} * {step}];
            x = x * 3 + value % 1000003;
            if (value % 7 != n) (({element} *)area)[(row * (width + n % 3) + column) * {step}] = x;"
        )
    }

    /// Along a thread's row, with branches that may write that row or leave the loop.
    fn scan(&mut self) -> String {
        let (index, place) = (self.index_type(), self.place());
        let row = self.pick(&["in + 4096 - n % 37 - tid % 32 * 64", "own"]);
        let action = self.pick(&[
            "best[v % 4] = j;",
            "own[j + 1] = v + 1;",
            "if (v % 16 == 3) break;",
            "while (best[x % 4] > v % 8) best[x++ % 4] /= 2;",
        ]);
        format!(
            "u32 *own = area + {place} * 64, best[4] = {{9, 8, 7, 6}}; const u32 *row = {row};
            for ({index} j = 0; j < n % 37; j++) {{ u32 v = row[j]; x += v; if (x & 2) {{ {action} }} }}
            x += best[0] + best[x % 4];"
        )
    }

    /// Along a thread's row, or down its column.
    fn walk(&mut self) -> String {
        let (index, place) = (self.index_type(), self.place());
        let body = self.pick(&[
            "area[i * 64 + j] = in[tid % 32 * 64 + j] + j;",
            "area[i * 64 + j + n % 3] = area[i * 64 + j] + tid + 1;",
            "x = x * 3 + in[j * (n % 70) + tid];",
            "area[j * 320 + i] = x += in[j * 64 + tid];",
        ]);
        format!("{index} i = {place}; for ({index} j = 0; j < n % 37; j++) {body}")
    }

    /// Warps that pass different numbers of barriers, and so share no data. It ends the kernel.
    fn warps_apart(&mut self) -> String {
        let (rounds, pattern) =
            (self.pick(&["tid / 32", "TX / 16", "TX / 64 + n"]), self.pattern());
        format!(
            "u32 at = {pattern}, y = x, z = n;
            for (u32 round = 0; round < ({rounds}) % 4; round++) {{
              at += 5; z += round; SYNC; if (y & 1) y += in[at] + z; SYNC; x ^= y + in[at + 1]; }}
            area[tid] = x + y + z + at; return;"
        )
    }

    /// So many that the compiler cuts the kernel into regions.
    fn branches(&mut self) -> String {
        let branch = |i: u32| {
            format!(
                "if (in[tid + {i}] & x & 3) {{ x = x * 3 + {i}; area[tid + 320 * ({i} % 64)] = x; }}\n"
            )
        };
        (0..100).map(branch).collect()
    }
}
