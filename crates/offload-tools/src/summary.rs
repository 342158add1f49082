//! Time per kernel, and bytes moved.

use crate::text::OneLine;
use std::collections::HashMap;
use std::fmt::{self, Display};

/// Further names share a row, so that a program which generates kernels cannot fill the memory.
const MOST_ROWS: usize = 4096;
const OTHERS: &str = "(others)";

#[derive(Default)]
pub struct Summary {
    pub kernels: Table,
    pub transfers: Table,
}

#[derive(Default)]
pub struct Table(HashMap<String, Row>);

#[derive(Default)]
struct Row {
    count: u64,
    nanoseconds: u64,
    bytes: u64,
}

impl Table {
    pub fn add(&mut self, name: &str, nanoseconds: u64, bytes: usize) {
        let row = match self.0.get_mut(name) {
            Some(row) => row,
            None => {
                let name = if self.0.len() < MOST_ROWS { name } else { OTHERS };
                self.0.entry(name.to_owned()).or_default()
            }
        };
        row.count += 1;
        row.nanoseconds += nanoseconds;
        row.bytes += bytes as u64;
    }

    fn longest_first(&self) -> Vec<(OneLine<'_>, &Row)> {
        let mut rows: Vec<_> = self.0.iter().collect();
        rows.sort_by_key(|(name, row)| (std::cmp::Reverse(row.nanoseconds), *name));
        rows.into_iter().map(|(name, row)| (OneLine(name), row)).collect()
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.kernels.0.is_empty() {
            writeln!(f, "{:>10} {:>12} {:>14}  kernel", "launches", "total ms", "mean us")?;
        }
        for (name, &Row { count, nanoseconds, .. }) in self.kernels.longest_first() {
            let (total, mean) = (nanoseconds as f64 / 1e6, nanoseconds as f64 / 1e3 / count as f64);
            writeln!(f, "{count:>10} {total:>12.3} {mean:>14.3}  {name}")?;
        }
        if !self.transfers.0.is_empty() {
            writeln!(
                f,
                "{:>10} {:>12} {:>14} {:>8}  transfer",
                "count", "total ms", "bytes", "GB/s"
            )?;
        }
        for (name, &Row { count, nanoseconds, bytes }) in self.transfers.longest_first() {
            let (total, rate) =
                (nanoseconds as f64 / 1e6, bytes as f64 / nanoseconds.max(1) as f64);
            writeln!(f, "{count:>10} {total:>12.3} {bytes:>14} {rate:>8.2}  {name}")?;
        }
        Ok(())
    }
}
