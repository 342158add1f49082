//! Barriers: for a group, for some of its warps, and for some lanes of a warp.

use super::Result;
use super::op::Op;
use crate::ir::{Type, Value};

pub fn barrier(op: &Op) -> Result {
    if op.flag("warp") {
        let ([mask], _) = (op.exactly()?, op.choice(&["sync"])?);
        op.library("sync_warp", Type::void(), &[op.word(mask)?]);
        return Ok(());
    }
    if op.flag("cluster") {
        return Err("clusters are not supported".into());
    }
    op.flag("cta");
    let whole =
        if op.flag("aligned") || op.name == "bar" { "barrier" } else { "unaligned_barrier" };
    let kind = op.choice(&["sync", "arrive", "red"])?;
    match (kind, op.operands) {
        ("sync", [number]) => _ = op.library(whole, Type::void(), &[op.word(number)?]),
        ("sync" | "arrive", [number, threads]) => {
            let waits = Value::i32(kind == "sync");
            op.ask("partial_barrier", &[op.word(number)?, op.word(threads)?, Value::i32(0), waits]);
        }
        ("red", [result, number, threads @ .., predicate]) if threads.len() < 2 => {
            let (b, reduction) = (op.b, op.choice(&["popc", "and", "or"])?);
            op.ty(if reduction == "popc" { "u32" } else { "pred" })?;
            // All hold if none fails.
            let (number, holds) = (op.word(number)?, op.predicate(predicate)?);
            let counts = op.to_word(if reduction == "and" { b.not(holds) } else { holds });
            let count = match threads.first() {
                Some(it) => {
                    let holding = b.apply("ctpop", &[op.ask("ballot", &[Value::i32(-1), counts])]);
                    op.ask("partial_barrier", &[number, op.word(it)?, holding, Value::i32(1)])
                }
                None => op.ask("barrier_count", &[counts]),
            };
            match reduction {
                "popc" => op.write(result, count)?,
                "or" => op.write(result, b.non_zero(count))?,
                _ => op.write(result, b.not(b.non_zero(count)))?,
            }
        }
        _ => return Err("the operands do not suit this barrier".into()),
    }
    Ok(())
}
