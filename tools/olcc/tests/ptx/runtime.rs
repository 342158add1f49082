//! What a kernel gets from its launch and from the system: parameters, special registers, printing,
//! assertions and the heap.

use std::fs;

use offload_exec::Fault;

use crate::cases::{HEADER, load, options};
use crate::harness::{Shape, Target, address, run};
use crate::support::{Folder, assert_has, build, image_of_child, outcome, rerun};

const REGISTERS: [&str; 20] = [
    "tid.x",
    "tid.y",
    "tid.z",
    "ntid.x",
    "ntid.y",
    "ntid.z",
    "ctaid.x",
    "ctaid.y",
    "ctaid.z",
    "nctaid.x",
    "nctaid.y",
    "nctaid.z",
    "laneid",
    "lanemask_eq",
    "lanemask_lt",
    "lanemask_le",
    "lanemask_gt",
    "lanemask_ge",
    "warpid",
    "nwarpid",
];

pub fn registers() -> String {
    let store = |(at, name)| format!("mov.u32 %n, %{name}; st.global.u32 [%at+{}], %n;\n", 4 * at);
    let stores: String = REGISTERS.iter().enumerate().map(store).collect();
    format!(
        "{HEADER}.extern .shared .align 4 .b8 dynamic[];
        .visible .entry registers(.param .u64 .ptr .global .align 4 out, .param .u64 count)
        .maxntid 64, 1, 1 {{
          .reg .b32 %n; .reg .b64 %at, %next;
          ld.param.u64 %at, [out]; ld.param.u64 %next, [count]; atom.add.u32 %n, [%next], 1;
          mad.wide.u32 %at, %n, {}, %at; {stores}
        }}
        .visible .entry parameters(.param .u64 out, .param .s8 small, .param .f32 real,
                                   .param .align 8 .b8 record[16], .param .u16 index) {{
          .reg .b32 %n<4>; .reg .b64 %at, %in, %t<2>; .reg .pred %p;
          ld.param.u64 %at, [out]; ld.param.s8 %n0, [small]; ld.param.b32 %n1, [real];
          ld.param.u16 %n2, [index]; mov.u64 %in, record; mad.wide.u32 %in, %n2, 4, %in;
          ld.param.u32 %n2, [%in]; st.shared.u32 [dynamic+8], WARP_SZ;
          ld.shared.u32 %n3, [dynamic+8];
          st.v2.u32 [%at], {{%n0, %n1}}; st.v2.u32 [%at+8], {{%n2, %n3}};
          mov.u64 %t0, %clock64; mov.u64 %t1, %clock64; setp.le.u64 %p, %t0, %t1;
          mov.u32 %n0, %smid; mov.u32 %n1, %nsmid; setp.lt.and.u32 %p, %n0, %n1, %p;
          @%p st.u32 [%at+16], 1;
        }}",
        4 * REGISTERS.len()
    )
}

#[test]
fn a_kernel_sees_its_launch() {
    let shape = Shape::new([2, 3, 4], [5, 4, 3]);
    let split = |n: u32, [x, y, _]: [u32; 3]| [n % x, n / x % y, n / x / y];
    let thread = |n: u32| {
        let (ids, own) = (
            [split(n % 60, shape.group), shape.group, split(n / 60, shape.grid), shape.grid],
            1 << (n % 60 % 32),
        );
        let below: u32 = own - 1;
        [ids.as_flattened(), &[n % 60 % 32, own, below, below | own, !(below | own), !below]]
            .concat()
    };
    let mut wanted: Vec<_> = (0..shape.threads() as u32).map(thread).collect();
    wanted.sort();
    for target in load("k.ptx", &registers()) {
        let mut found = vec![[0u32; REGISTERS.len()]; shape.threads()];
        target.run("registers", shape, &[address(&mut found), address(&mut [0u32])]);
        found.sort();
        for (found, wanted) in found.iter().zip(&wanted) {
            let [known @ .., warp, warps] = found;
            assert!(
                known == &wanted[..] && warp < warps,
                "{}: {found:?}, not {wanted:?}",
                target.label
            );
        }
        let (mut out, one) = ([0u32; 6], Shape { dynamic_shared_bytes: 12, ..Shape::line(1, 1) });
        target.run(
            "parameters",
            one,
            &[address(&mut out), 77 << 32 | 0x12fe, 11 << 32 | 10, 13 << 32 | 12, 3],
        );
        assert_eq!(out, [!1, 77, 13, 32, 1, 0], "{}", target.label);
    }
}

#[test]
fn a_kernel_sees_the_size_of_its_dynamic_shared_memory() {
    let source = format!(
        "{HEADER}.visible .entry k(.param .u64 out) {{
          .reg .b32 %n; .reg .b64 %at; .shared .align 4 .b8 fixed[256];
          ld.param.u64 %at, [out]; mov.u32 %n, %dynamic_smem_size; st.u32 [%at], %n;
          st.volatile.shared.u32 [fixed], %n; mov.u32 %n, %total_smem_size; st.u32 [%at + 4], %n;
        }}"
    );
    let shape = Shape { dynamic_shared_bytes: 48, ..Shape::line(1, 1) };
    for target in load("k.ptx", &source) {
        assert_eq!(target.output("k", shape, 2), [48, 304], "{}", target.label);
    }
}

#[test]
fn a_module_builds_for_a_debugger() {
    let folder = Folder::with(&[("k.ptx", &registers())]);
    folder.olcc(&["-O0", "-g", "k.ptx"]).unwrap();
    assert_eq!(folder.load("k.bin").module.kernels().len(), 2);
}

pub fn system_calls() -> String {
    let text = |name, text: &str| {
        let bytes = format!("{:?}", text.as_bytes()).replace('[', "{").replace(']', ", 0}");
        format!(".global .align 1 .b8 {name}[{}] = {bytes};\n", text.len() + 1)
    };
    let texts = [
        ("$format", "<%d %.2f %s %llx>\n"),
        ("$claim", "n < 3"),
        ("$file", "made.cu"),
        ("$name", "fails"),
    ];
    let texts: String = texts.into_iter().map(|(name, words)| text(name, words)).collect();
    format!(
        "{HEADER}{texts}
        .extern .func (.param .b32 used) vprintf(.param .b64 format, .param .b64 values);
        .extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c,
                                   .param .b64 d, .param .b64 e) .noreturn;
        .extern .func (.param .b64 block) malloc(.param .b64 size);
        .extern .func free(.param .b64 block);
        .visible .entry prints(.param .u64 out) {{
          .local .align 8 .b8 values[32]; .reg .b32 %n; .reg .b64 %a, %b; .param .b64 a;
          .param .b64 b; .param .b32 r;
          mov.u32 %n, %tid.x; cvta.global.u64 %a, $file; st.local.u32 [values], %n;
          st.local.f64 [values+8], 0.25;
          st.local.u64 [values+16], %a; st.local.u64 [values+24], 0xabc00000000;
          cvta.global.u64 %a, $format; cvta.local.u64 %b, values; st.param.b64 [a], %a;
          st.param.b64 [b], %b;
          call.uni (r), vprintf, (a, b); ld.param.b32 %n, [r]; ld.param.u64 %a, [out];
          st.u32 [%a], %n;
        }}
        .visible .entry fails() {{
          .reg .b32 %n; .reg .b64 %a, %b, %d; .reg .pred %p;
          mov.u32 %n, %tid.x; setp.lt.u32 %p, %n, 3; @%p ret;
          cvta.global.u64 %a, $claim; cvta.global.u64 %b, $file; cvta.global.u64 %d, $name;
          call __assertfail, (%a, %b, 41, %d, 1);
        }}
        .visible .entry traps() {{ .reg .b32 %n; .reg .pred %p; mov.u32 %n, %tid.x;
        setp.eq.u32 %p, %n, 3; @%p trap; }}
        .visible .entry allocates(.param .u64 out) {{
          .reg .b32 %n, %m; .reg .b64 %block, %at;
          mov.u32 %n, %tid.x; call (%block), malloc, (24); st.u32 [%block+20], %n; bar.sync 0;
          ld.u32 %m, [%block+20]; cvt.u32.u64 %n, %block; and.b32 %n, %n, 15;
          mad.lo.u32 %m, %n, 1000, %m;
          call free, (%block);
          mov.u32 %n, %tid.x; ld.param.u64 %at, [out]; mad.wide.u32 %at, %n, 4, %at;
          st.u32 [%at], %m;
        }}"
    )
}

#[test]
fn system_calls_print_assert_trap_and_allocate() {
    if let Some(image) = image_of_child() {
        for target in Target::all(&image).iter().take(2) {
            assert_eq!(target.output("prints", Shape::line(1, 2), 1), [4]);
            assert_eq!(target.output("allocates", Shape::line(1, 70), 70), Vec::from_iter(0..70));
            let launch = |name, threads| run(target.kernel(name), Shape::line(1, threads), &[]);
            assert!(launch("fails", 3).is_ok() && launch("traps", 3).is_ok());
            assert!(matches!(launch("traps", 4), Err(Fault::Trap(_))));
            let Err(Fault::Assertion(message)) = launch("fails", 4) else {
                panic!("no assertion failed")
            };
            assert_has(&message, &["n < 3", "made.cu", "41"]);
        }
        return;
    }
    let folder = Folder::with(&[("k.ptx", &system_calls())]);
    fs::write(folder.path("k.bin"), build(&folder.path("k.ptx"), &options()).image).unwrap();
    let printed = outcome(rerun(&mut folder.command("env"), &folder.path("k.bin")));
    let printed = printed.unwrap_or_else(|failure| panic!("{failure}"));
    for thread in 0..2 {
        let line = format!("<{thread} 0.25 made.cu abc00000000>\n");
        assert_eq!(printed.matches(&line).count(), 2, "{printed}");
    }
}
