//! Matrix fragments: their loads and stores, and `mma.sync` against a plain product.

use crate::cases::{Family, GROUP, Row};
use crate::inputs::Input::Whole;
use crate::inputs::{Integer, LONG, WORD, mask};
use crate::real::{BF16, E4M3, E5M2, Exact, F16, F32, F64, Format, Mode};

/// Spreads the operands over registers of 32 bits: A in `%i`, B in `%j` and C in `%k`.
const UNPACK: &str =
    ".reg .b32 %i<4>, %j<2>, %k<4>; mov.b64 {%i0, %i1}, %a64; mov.b64 {%i2, %i3}, %b64;
    mov.b64 {%j0, %j1}, %c64; mov.b64 {%k0, %k1}, %x64; mov.b64 {%k2, %k3}, %y64;";
const PACK: &str = "mov.b64 %d64, {%k0, %k1}; mov.b64 %e64, {%k2, %k3};";

fn registers(name: &str, count: usize) -> String {
    let names: Vec<_> = (0..count).map(|index| format!("%{name}{index}")).collect();
    format!("{{{}}}", names.join(", "))
}

/// Element number `index` of the operands from `first` on.
fn element(row: &Row, first: usize, bits: usize, index: usize) -> u64 {
    row[first + index * bits / 64] >> (index * bits % 64) & mask(bits as u32)
}

/// What `%k` holds at the end, if its first `count` elements are replaced.
fn replaced(row: &Row, bits: usize, count: usize, new: impl Fn(usize) -> u64) -> u128 {
    let part = |i| if i < count { new(i) & mask(bits as u32) } else { element(row, 3, bits, i) };
    (0..128 / bits).map(|index| u128::from(part(index)) << (index * bits)).sum()
}

#[derive(Clone, Copy)]
enum Element {
    Real(Format),
    Int(Integer),
}

impl Element {
    fn named(name: &str) -> Self {
        let format = [E4M3, E5M2, F16, BF16, F32, F64]
            .into_iter()
            .find(|it| it.name == name.replace("tf", "f"));
        format.map_or_else(|| Self::Int(Integer::named(name)), Self::Real)
    }

    fn bits(self) -> usize {
        match self {
            Self::Real(format) => format.bits() as usize,
            Self::Int(ty) => ty.bits as usize,
        }
    }

    fn read(self, row: &Row, first: usize, index: usize) -> i128 {
        let bits = element(row, first, self.bits(), index);
        match self {
            Self::Real(format) => format.value(bits) as i128,
            Self::Int(ty) => ty.value(bits),
        }
    }
}

pub fn family() -> Family {
    let mut all = Family::new(&format!(".shared .align 16 .b8 tile[{}];", GROUP * 16), 2);
    all.rows = 2 * GROUP;
    for (rows, depth, types) in [
        (16, 8, "f32.f16.f16.f32"),
        (16, 8, "f16.f16.f16.f16"),
        (16, 8, "f32.bf16.bf16.f32"),
        (16, 16, "f32.f16.f16.f32"),
        (16, 16, "f16.f16.f16.f16"),
        (16, 16, "f32.bf16.bf16.f32"),
        (16, 4, "f32.tf32.tf32.f32"),
        (16, 8, "f32.tf32.tf32.f32"),
        (8, 4, "f64.f64.f64.f64"),
        (16, 32, "f32.e4m3.e5m2.f32"),
        (16, 64, "s32.s4.u4.s32"),
        (8, 16, "s32.u8.u8.s32"),
        (16, 16, "s32.s8.u8.s32"),
        (16, 32, "s32.s8.s8.s32"),
        (16, 32, "satfinite.s32.u8.s8.s32"),
    ] {
        product(&mut all, rows, depth, types);
    }
    // Each thread's 16 bytes are one row of 8 x 8 halves. It names the row of another thread, to
    // show that rows need not be in order.
    let start = format!(
        "{UNPACK} bar.warp.sync -1; mov.u32 %w32, tile; mad.lo.u32 %v32, %me, 16, %w32;
        xor.b32 %t32, %me, 21;
        mad.lo.u32 %w32, %t32, 16, %w32; st.shared.v2.b64 [%v32], {{%x64, %y64}}; bar.warp.sync -1;
        cvt.u64.u32 %w64, %w32; cvta.shared.u64 %w64, %w64;"
    );
    for (count, form) in [1, 2, 4].into_iter().flat_map(|count| [(count, ""), (count, ".trans")]) {
        let (space, at) = if count == 2 { ("", "%w64") } else { (".shared", "%w32") };
        let name = format!("sync.aligned.m8n8.x{count}{form}{space}.b16");
        let turn = move |row, column| if form.is_empty() { (row, column) } else { (column, row) };
        let code = format!("{start} ldmatrix.{name} {}, [{at}]; {PACK}", registers("k", count));
        all.across(code, &[LONG; 5], move |group, me| {
            replaced(&group[me], 16, 2 * count, |index| {
                let (row, column) = turn(me % 32 / 4, me % 4 * 2 + index % 2);
                element(&group[(me - me % 32 + index / 2 * 8 + row) ^ 21], 3, 16, column)
            })
        });
        let code = format!(
            "{start} stmatrix.{name} [{at}], {}; bar.warp.sync -1;
            ld.shared.v2.b64 {{%d64, %e64}}, [%v32];",
            registers("i", count)
        );
        all.across(code, &[LONG; 5], move |group, me| {
            let matrix = (me ^ 21) % 32 / 8;
            replaced(&group[me], 16, if matrix < count { 8 } else { 0 }, |index| {
                let (row, column) = turn((me ^ 21) % 8, index);
                element(&group[me - me % 32 + row * 4 + column / 2], 0, 16, matrix * 2 + column % 2)
            })
        });
    }
    all.across("movmatrix.sync.aligned.m8n8.trans.b16 %d32, %a32;", &[WORD], |group, me| {
        let (row, column) = (me % 32 / 4, me % 4 * 2);
        let half =
            |column: usize| element(&group[me - me % 32 + column * 4 + row / 2], 0, 16, row % 2);
        half(column) | half(column + 1) << 16
    });
    all
}

fn product(all: &mut Family, rows: usize, depth: usize, types: &'static str) {
    let names: Vec<_> = types.rsplit('.').collect();
    let [c, b, a] = [0, 1, 2].map(|index| Element::named(names[index]));
    let name = format!("mma.sync.aligned.m{rows}n8k{depth}.row.col.{types}");
    let code = if a.bits() == 64 {
        format!("{name} {{%d64, %e64}}, {{%a64}}, {{%c64}}, {{%x64, %y64}};")
    } else {
        let fragment =
            |name, elements: usize, of: Element| registers(name, elements * of.bits() / 1024);
        let (i, j, k) = (
            fragment("i", rows * depth, a),
            fragment("j", depth * 8, b),
            fragment("k", rows * 8, c),
        );
        format!("{UNPACK} {name} {k}, {i}, {j}, {k}; {PACK}")
    };
    let inputs =
        [a, a, b, c, c].map(|it| if let Element::Real(format) = it { Whole(format) } else { LONG });
    all.across(code, &inputs, move |group, me| {
        // Four neighbouring lanes share a row of A or a column of B, a register's worth at a time.
        let (warp, packed) = (&group[me - me % 32..], (32 / a.bits()).max(1));
        let holder = |line: usize, k: usize| &warp[line % 8 * 4 + k / packed % 4];
        let left = |row: usize, k: usize| {
            a.read(holder(row, k), 0, (k / packed / 4 * 2 + row / 8) * packed + k % packed)
        };
        let right =
            |k: usize, column| b.read(holder(column, k), 2, k / packed / 4 * packed + k % packed);
        replaced(&group[me], c.bits(), rows / 4, |index| {
            let (row, column) = (me % 32 / 4 + index / 2 * 8, me % 4 * 2 + index % 2);
            let products = (0..depth).map(|k| left(row, k) * right(k, column));
            let sum = c.read(&group[me], 3, index) + products.sum::<i128>();
            match c {
                Element::Real(format) => format.round(Exact::of(sum as f64), Mode::Even),
                Element::Int(ty) if types.starts_with("sat") => ty.saturate(sum) as u64,
                Element::Int(_) => sum as u64,
            }
        })
    });
}

#[test]
fn matrix_instructions_follow_the_manual() {
    family().check();
}
