//! Branches, scopes and calls.

use crate::cases::Family;
use crate::inputs::Input::Below;
use crate::inputs::{LONG, WORD};

const FUNCTIONS: &str = "
.func (.param .b32 out) fibonacci(.param .b32 n);
.func (.reg .b32 %low) fold(.reg .b64 %all) {
  .reg .b32 %high; mov.b64 {%low, %high}, %all; sub.u32 %low, %low, %high; ret;
}
.func (.param .b32 out) twice(.param .b32 n) {
  .reg .b32 %n; ld.param.b32 %n, [n]; shl.b32 %n, %n, 1; st.param.b32 [out], %n; ret;
}
.func (.param .b32 out) fibonacci(.param .b32 n) {
  .reg .b32 %n<3>; .reg .pred %small;
  ld.param.b32 %n0, [n]; setp.lt.u32 %small, %n0, 2; @%small bra done;
  { .param .b32 in; .param .b32 back; sub.u32 %n1, %n0, 1; st.param.b32 [in], %n1;
    call (back), fibonacci, (in); ld.param.b32 %n1, [back]; }
  { .param .b32 in; .param .b32 back; sub.u32 %n2, %n0, 2; st.param.b32 [in], %n2;
    call (back), fibonacci, (in); ld.param.b32 %n2, [back]; }
  add.u32 %n0, %n1, %n2;
done: st.param.b32 [out], %n0; ret;
}
/* struct { long; short; signed char; } comes in, and two longs go out. */
.func (.param .align 16 .b8 out[16]) widen(.param .align 8 .b8 record[16], .param .b64 scale) {
  .reg .b64 %n<4>;
  ld.param.b64 %n0, [record]; ld.param.u16 %n1, [record+8]; ld.param.s8 %n2, [record+10];
  ld.param.b64 %n3, [scale]; mad.lo.s64 %n1, %n2, %n3, %n1; st.param.v2.b64 [out], {%n1, %n0}; ret;
}
.func (.param .b32 out) pick(.param .align 4 .b8 list[8], .param .b32 index) {
  .reg .b32 %n; .reg .b64 %at;
  ld.param.b32 %n, [index]; mov.u64 %at, list; mad.wide.u32 %at, %n, 4, %at;
  ld.local.u32 %n, [%at]; st.param.b32 [out], %n; ret;
}
.func bump(.param .b64 where) {
  .reg .b32 %n; .reg .b64 %at; .reg .pred %zero;
  ld.param.b64 %at, [where]; ld.u32 %n, [%at]; setp.eq.u32 %zero, %n, 0; @%zero ret;
  add.u32 %n, %n, 1; st.u32 [%at], %n;
}
.global .align 8 .u64 functions[2] = {twice, fibonacci};";

const FROM_TABLE: &str =
    "mov.u64 %w64, functions; mad.wide.u32 %w64, %b32, 8, %w64; ld.global.u64 %w64, [%w64];";

fn fibonacci(n: u64) -> u64 {
    (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0
}

fn call(rest: &str) -> String {
    format!(
        ".param .b32 in; .param .b32 back; st.param.b32 [in], %a32; call (back), {rest};
        ld.param.b32 %d32, [back];"
    )
}

/// `start` leaves a function's address in `%w64`.
fn indirect(all: &mut Family, start: &str, list: &str) {
    let code = format!("{start} {}", call(&format!("%w64, (in), {list}")));
    all.code(code, &[Below(8), Below(2)], |[a, b, ..]| [2 * a, fibonacci(a)][b as usize]);
}

pub fn call_table() -> Family {
    let mut all = Family::new(FUNCTIONS, 1);
    indirect(&mut all, FROM_TABLE, "functions");
    all
}

pub fn family() -> Family {
    let mut all = Family::new(FUNCTIONS, 1);
    all.code(call("fibonacci, (in)"), &[Below(10)], |[a, ..]| fibonacci(a));
    let prototype = "shape: .callprototype (.param .b32 _) _ (.param .b32 _);";
    indirect(&mut all, &format!("{FROM_TABLE} {prototype}"), "shape");
    let selected = "mov.u64 %t64, twice; mov.u64 %u64, fibonacci; setp.eq.u32 %p, %b32, 0;
        selp.b64 %w64, %t64, %u64, %p; those: .calltargets twice, fibonacci;";
    indirect(&mut all, selected, "those");
    all.code("call.uni (%d32), fold, (%a64);", &[LONG], |[a, ..]| a.wrapping_sub(a >> 32));
    let code = ".param .align 8 .b8 in[16]; .param .b64 by; .param .align 16 .b8 back[16];
        st.param.b64 [in], %a64; st.param.b32 [in+8], %b32; st.param.b64 [by], 1000;
        call.uni (back), widen, (in, by); ld.param.v2.b64 {%d64, %e64}, [back];";
    all.code(code, &[LONG, WORD], |[a, b, ..]| {
        u128::from(a) << 64
            | u128::from((i64::from((b >> 16) as i8) * 1000 + i64::from(b as u16)) as u64)
    });
    let code = ".param .align 4 .b8 in[8]; .param .b32 which; .param .b32 back;
        st.param.b32 [in], %a32;
        st.param.b32 [in+4], %b32; st.param.b32 [which], %c32; call (back), pick, (in, which);
        ld.param.b32 %d32, [back];";
    all.code(code, &[WORD, WORD, Below(2)], |row| row[row[2] as usize]);
    let code =
        ".local .u32 own; .param .b64 in; st.local.u32 [own], %a32; cvta.local.u64 %w64, own;
        setp.ne.u32 %p, %b32, 0; st.param.b64 [in], %w64; @%p call bump, (in);
        ld.local.u32 %d32, [own];";
    all.code(code, &[Below(3), Below(2)], |[a, b, ..]| a + u64::from(a * b != 0));
    let code = "mov.u32 %d32, 0; ways: .branchtargets one, two, three, one; brx.idx %a32, ways;
        one: add.u32 %d32, %d32, 1; two: add.u32 %d32, %d32, 10; bra.uni end;
        three: mov.u32 %d32, %b32; end:";
    all.code(code, &[Below(4), WORD], |[a, b, ..]| [11, 10, b, 11][a as usize]);
    let code = "mov.u32 %d32, 1; .reg .b32 n; mov.u32 n, %a32;
        { .reg .b32 n; mov.u32 n, 3; again: shl.b32 %d32, %d32, 1; sub.u32 n, n, 1;
        setp.ne.u32 %p, n, 0; @%p bra again; }
        { bra again; mov.u32 %d32, 0; again: { .reg .b32 %d32; mov.u32 %d32, 0;
        setp.eq.u32 %p, n, 0; @%p bra out; } }
        add.u32 %d32, %d32, n; // The outer one.
        out:";
    all.code(code, &[Below(3)], |[a, ..]| 8 + a);
    // A loop with two ways in.
    let code = "mov.u32 %d32, 0; setp.eq.u32 %p, %b32, 0; @%p bra middle;
        top: add.u32 %d32, %d32, 100;
        middle: .pragma \"nounroll\"; add.u32 %d32, %d32, 1; sub.s32 %a32, %a32, 1;
        setp.ge.s32 %p, %a32, 0; @%p bra top;";
    all.code(code, &[Below(9), Below(2)], |[a, b, ..]| 101 * a + 1 + 100 * b);
    // A thread that has left stores no result, and the barrier does not wait for it.
    let code =
        "setp.eq.u32 %p, %a32, 0; @%p exit; nanosleep.u32 20; barrier.sync 0; mov.u64 %d64, 1;";
    all.code(code, &[Below(2)], |[a, ..]| [0x5555_5555_5555_5555u64, 1][a as usize]);
    all
}

#[test]
fn control_flow_follows_the_manual() {
    family().check();
}

#[test]
fn an_array_of_functions_may_name_the_targets_of_a_call() {
    call_table().check();
}
