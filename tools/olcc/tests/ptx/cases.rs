//! Puts pieces of PTX into one module, runs it on each executor and compares with their models.
//!
//! A piece finds its operands in `%a`, `%b`, `%c`, `%x` and `%y`, and leaves its result in `%d`,
//! with bits 64 to 127 in `%e64`. Each name ends in a width, as in `%a32`. It may also use `%t`,
//! `%u`, `%v` and `%w`, the predicates `%p`, `%q` and `%r`, and its thread's number in the group,
//! `%me`, and in the grid, `%row`.

use std::collections::HashMap;
use std::ops::Range;

use offload_exec::Isa;
use olcc::Options;

use crate::harness::{Shape, Target, address, is_stress_run};
use crate::inputs::Input;
use crate::real::Format;
use crate::support::{Folder, build, quick};

pub const HEADER: &str = ".version 8.4\n.target sm_90\n.address_size 64\n";
pub const GROUP: usize = 128;
pub const ROWS: usize = 16 * GROUP;
const OPERANDS: [&str; 5] = ["a", "b", "c", "x", "y"];

/// The operands of one thread.
pub type Row = [u64; OPERANDS.len()];

/// The results that the manual allows.
#[derive(Debug)]
pub enum Want {
    Bits(u128),
    Anything,
    Nan(Format),
    Between(Format, f64, f64),
    /// The low and the high part, each of this many bits.
    Pair(u32, Box<[Want; 2]>),
}

impl Want {
    fn allows(&self, found: u128, bits: u32) -> bool {
        match self {
            Self::Bits(wanted) => (wanted ^ found) << (128 - bits) == 0,
            Self::Anything => true,
            Self::Nan(format) => format.value(found as u64).is_nan(),
            Self::Between(format, low, high) => (low..=high).contains(&&format.value(found as u64)),
            Self::Pair(bits, parts) => {
                parts[0].allows(found, *bits) && parts[1].allows(found >> bits, *bits)
            }
        }
    }
}

macro_rules! exact_results {
    ($($number:ty),*) => {$(
        impl From<$number> for Want {
            fn from(bits: $number) -> Self {
                Self::Bits(bits as u128)
            }
        }
    )*};
}
exact_results!(bool, u32, u64, usize, u128, i128);

impl<T: Into<Want>> From<Option<T>> for Want {
    fn from(result: Option<T>) -> Self {
        result.map_or(Self::Anything, T::into)
    }
}

type Model = Box<dyn Fn(&[Row], usize) -> Want>;

struct Case {
    code: String,
    inputs: Vec<Input>,
    model: Model,
}

impl Case {
    fn result_bits(&self) -> u32 {
        let named = [64, 32, 16].into_iter().find(|bits| self.code.contains(&format!("%d{bits}")));
        if self.code.contains("%e64") { 128 } else { named.unwrap() }
    }
}

pub struct Family {
    declarations: String,
    per_kernel: usize,
    /// How many of the rows are run.
    pub rows: usize,
    cases: Vec<Case>,
}

impl Family {
    pub fn new(declarations: &str, per_kernel: usize) -> Self {
        Self { declarations: declarations.into(), per_kernel, rows: ROWS, cases: Vec::new() }
    }

    /// Adds one instruction, with a result of `bits` and then its inputs as operands.
    pub fn op<W: Into<Want>>(
        &mut self,
        name: impl AsRef<str>,
        bits: u32,
        inputs: &[Input],
        model: impl Fn(Row) -> W + 'static,
    ) {
        let operands = inputs.iter().zip(OPERANDS);
        let list: String = operands.map(|(it, name)| format!(", %{name}{}", it.bits())).collect();
        self.code(format!("{} %d{bits}{list};", name.as_ref()), inputs, model);
    }

    /// Adds code whose result depends on its own thread's operands alone.
    pub fn code<W: Into<Want>>(
        &mut self,
        code: impl Into<String>,
        inputs: &[Input],
        model: impl Fn(Row) -> W + 'static,
    ) {
        self.across(code, inputs, move |group, me| model(group[me]));
    }

    /// Adds code whose model sees the operands of the whole group.
    pub fn across<W: Into<Want>>(
        &mut self,
        code: impl Into<String>,
        inputs: &[Input],
        model: impl Fn(&[Row], usize) -> W + 'static,
    ) {
        let model = Box::new(move |group: &[Row], me| model(group, me).into());
        self.cases.push(Case { code: code.into(), inputs: inputs.into(), model });
    }

    pub fn source(&self) -> String {
        let mut text = format!("{HEADER}{}\n", self.declarations);
        for (number, cases) in self.cases.chunks(self.per_kernel).enumerate() {
            text += &format!(
                ".visible .entry k{number}(.param .u64 table) {{
                .reg .pred %p, %q, %r; .reg .b32 %me, %row; .reg .b64 %at, %cell;\n"
            );
            for bits in [16, 32, 64] {
                let names = OPERANDS.iter().chain(&["d", "e", "t", "u", "v", "w"]);
                text.extend(names.map(|name| format!(".reg .b{bits} %{name}{bits}; ")));
            }
            text += &format!(
                "\nmov.u32 %me, %tid.x; mov.u32 %row, %ctaid.x; mad.lo.u32 %row, %row, {GROUP}, %me;
                ld.param.u64 %at, [table]; cvta.to.global.u64 %at, %at;
                mad.wide.u32 %at, %row, 8, %at;\n"
            );
            let mut cells = (0..).map(|column| format!("[%at+{}]", column * ROWS * 8));
            for case in cases {
                for (input, name) in case.inputs.iter().zip(OPERANDS) {
                    let (bits, cell) = (input.bits(), cells.next().unwrap());
                    text += &format!("ld.global.b64 %{name}64, {cell};\n");
                    if bits < 64 {
                        text += &format!("cvt.u{bits}.u64 %{name}{bits}, %{name}64;\n");
                    }
                }
                let bits = case.result_bits();
                text += &format!("{{ {} }}\n", case.code);
                if bits < 64 {
                    text += &format!("cvt.u64.u{bits} %d64, %d{bits};\n");
                }
                for name in &["d", "e"][..bits.div_ceil(64) as usize] {
                    text += &format!("st.global.b64 {}, %{name}64;\n", cells.next().unwrap());
                }
            }
            text += "ret;\n}\n";
        }
        text
    }

    pub fn check(&self) {
        let targets = load("k.ptx", &self.source());
        let (mut columns, mut failures) = (HashMap::new(), String::new());
        for (number, cases) in self.cases.chunks(self.per_kernel).enumerate() {
            let (mut table, mut places) = (Vec::new(), Vec::new());
            for case in cases {
                let start = table.len();
                for (place, &input) in case.inputs.iter().enumerate() {
                    let column = columns.entry((input, place));
                    table.extend_from_slice(column.or_insert_with(|| input.column(place)));
                }
                places.push(start..table.len());
                for _ in 0..case.result_bits().div_ceil(64) {
                    table.extend_from_slice(&[0x5555_5555_5555_5555; ROWS]);
                }
            }
            let shape = Shape::line((self.rows / GROUP) as u32, GROUP as u32);
            let run = |target: &Target| {
                let mut table = table.clone();
                let executor = target.run(&format!("k{number}"), shape, &[address(&mut table)]);
                (format!("{executor:?} executor, {}", target.label), table)
            };
            let results: Vec<_> = targets.iter().map(run).collect();
            for (case, place) in cases.iter().zip(places) {
                let operands = &table[place.clone()];
                failures.extend(first_mismatch(
                    case,
                    operands,
                    &results,
                    place.end..place.end + self.rows,
                ));
            }
        }
        assert!(failures.is_empty(), "{failures}");
    }
}

fn first_mismatch(
    case: &Case,
    operands: &[u64],
    tables: &[(String, Vec<u64>)],
    cells: Range<usize>,
) -> Option<String> {
    let (mut rows, bits) = (vec![Row::default(); ROWS], case.result_bits());
    for index in 0..operands.len() {
        rows[index % ROWS][index / ROWS] = operands[index];
    }
    for (row, cell) in cells.enumerate() {
        let wanted = (case.model)(&rows[row - row % GROUP..][..GROUP], row % GROUP);
        for (label, table) in tables {
            let high = if bits > 64 { table[cell + ROWS] } else { 0 };
            let found = u128::from(high) << 64 | u128::from(table[cell]);
            if !wanted.allows(found, bits) {
                let (code, operands) = (&case.code, &rows[row][..case.inputs.len()]);
                return Some(format!(
                    "{code}\n  {label}: row {row}, {operands:x?}, gave {found:x}, not {wanted:x?}\n"
                ));
            }
        }
    }
    None
}

/// The long form builds as users do. The short one saves on the work of LLVM's code generator.
pub fn options() -> Options {
    let mut options = quick();
    if !is_stress_run() {
        options.shortcuts.best_isa = Some(Isa::Baseline);
        options.shortcuts.one_tile = true;
        options.shortcuts.quick_machine_code = true;
    }
    options
}

pub fn load(name: &str, source: &str) -> Vec<Target> {
    let image = build(&Folder::with(&[(name, source)]).path(name), &options()).image;
    let mut targets = Target::all(&image);
    targets.truncate(if is_stress_run() { usize::MAX } else { 2 });
    targets
}
