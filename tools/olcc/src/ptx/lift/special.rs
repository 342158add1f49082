//! Special registers. The device is one multiprocessor, and each group is a cluster of its own.

use offload_kernel_abi::{MAX_GROUP_THREADS, WARP_SIZE};

use super::Result;
use super::op::Op;
use crate::ir::{Type, Value};
use crate::ptx::pointers::Window;

pub fn read(op: &Op, name: &str, axis: Option<u32>) -> Result<Value> {
    let b = op.b;
    let along = |query, axis: u32| op.ask(query, &[Value::i32(axis)]);
    let own_bit = || b.shl(Value::i32(1), op.ask("lane", &[]));
    let lower = || b.add_constant(own_bit(), -1);
    let up_to = || b.add_constant(b.shl(Value::i32(2), op.ask("lane", &[])), -1);
    let clock = || b.intrinsic("readcyclecounter", &[], &[]);
    Ok(match (name, axis) {
        ("%tid" | "%ntid" | "%ctaid" | "%nctaid", Some(axis @ ..3)) => along(&name[1..], axis),
        ("%clusterid", Some(axis @ ..3)) => along("ctaid", axis),
        ("%nclusterid", Some(axis @ ..3)) => along("nctaid", axis),
        ("%tid" | "%ntid" | "%ctaid" | "%nctaid" | "%cluster_ctaid", Some(_)) => Value::i32(0),
        ("%cluster_nctaid", Some(_)) | ("%cluster_nctarank" | "%nsmid", None) => Value::i32(1),
        ("%cluster_ctarank" | "%is_explicit_cluster" | "%smid" | "%gridid", None) => Value::i32(0),
        ("%laneid", None) => op.ask("lane", &[]),
        ("%warpid", None) => {
            let row = b.add(b.mul(along("tid", 2), along("ntid", 1)), along("tid", 1));
            b.udiv(b.add(b.mul(row, along("ntid", 0)), along("tid", 0)), Value::i32(WARP_SIZE))
        }
        ("%dynamic_smem_size", None) => op.ask("dynamic_bytes", &[]),
        ("%total_smem_size", None) => {
            let start =
                Window::Shared.address(b, op.library("dynamic_start", Type::pointer(), &[]));
            b.add(op.to_word(start), op.ask("dynamic_bytes", &[]))
        }
        ("%nwarpid", None) => Value::i32(MAX_GROUP_THREADS / WARP_SIZE),
        ("%lanemask_eq", None) => own_bit(),
        ("%lanemask_lt", None) => lower(),
        ("%lanemask_le", None) => up_to(),
        ("%lanemask_ge", None) => b.not(lower()),
        ("%lanemask_gt", None) => b.not(up_to()),
        ("%clock" | "%clock64", None) => clock(),
        ("%clock_hi", None) => b.lshr(clock(), Value::i64(32)),
        ("%globaltimer" | "%globaltimer_lo", None) => op.library("time", Type::int(64), &[]),
        ("%globaltimer_hi", None) => b.lshr(op.library("time", Type::int(64), &[]), Value::i64(32)),
        _ => return op.find(name).and(Err(format!("{name} has no such part"))),
    })
}
