//! What is not understood must be refused, with its name and its line.

use olcc::Error;

use crate::cases::{HEADER, options};
use crate::support::Folder;

#[test]
fn what_is_unknown_or_malformed_is_refused_by_name_and_line() {
    let mut failures = String::new();
    for instruction in [
        "tex.1d.v4.f32.s32 {%r0, %r1, %r2, %r3}, [%d0, {%r0}]",
        "suld.b.1d.b32.trap {%r0}, [%d0, {%r0}]",
        "wgmma.fence.sync.aligned",
        "mbarrier.init.shared.b64 [%r0], 32",
        "cp.async.bulk.commit_group",
        "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 \
         {%r0, %r1}, {%r0, %r1}, {%r0, %r1}, {%r0, %r1}, %r2, 0",
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 \
         {%r0, %r1}, {%r0}, {%r0, %r1}, {%r0, %r1}",
        "cvt.rs.f16x2.f32 %r0, %r1, %r2, %r3",
        "addd.s32 %r0, %r1, %r2",
        "add.s33 %r0, %r1, %r2",
        "add.wide.s32 %r0, %r1, %r2",
        "add.sat.u32 %r0, %r1, %r2",
        "add.rn.rz.f32 %r0, %r1, %r2",
        "add.s32 %r0, %r1",
        "add.s32 %r0, %r1, %r2, %r3",
        "add.s32 %r0, %r1, %r4",
        "add.s32 5, %r1, %r2",
        "add.s64 %d0, %r1, %r2",
        "mul.s32 %r0, %r1, %r2",
        "mul.wide.s64 %d0, %d0, %d0",
        "popc.f32 %r0, %r1",
        "sin.approx.f64 %d0, %d0",
        "cvt.s32.f32 %r0, %r1",
        "setp.ltu.s32 %p, %r0, %r1",
        "shfl.sync.sideways.b32 %r0, %r1, 1, 31, -1",
        "ld.global.v2.u32 {%r0, %r1, %r2}, [%d0]",
        "ld.gobal.u32 %r0, [%d0]",
        "atom.global.mul.u32 %r0, [%d0], 2",
        "bra nowhere",
    ] {
        let source = format!(
            "{HEADER}.entry k() {{
            .reg .b32 %r<4>; .reg .b64 %d0;
            .reg .pred %p;
            {instruction};
            ret; }}"
        );
        let name = instruction.split(['.', ' ']).next().unwrap();
        let folder = Folder::with(&[("k.ptx", &source)]);
        match olcc::compile(&folder.path("k.ptx"), &options()).map(drop) {
            Err(Error::Source(text)) if text.contains("k.ptx:7:") && text.contains(name) => {}
            other => failures += &format!("{instruction}\n  {other:?}\n"),
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
