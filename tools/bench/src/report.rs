//! The results as Markdown tables.

use std::path::Path;

use anyhow::{Context, Result};

use crate::chart;

const START: &str = "<!-- bench: start -->";
const END: &str = "<!-- bench: end -->";
const CHART: &str = "performance.svg";

pub struct Row {
    pub name: &'static str,
    /// Ours first, then those it is compared with.
    pub seconds: Vec<Option<f64>>,
}

impl Row {
    /// How many times faster we are than the best of the others.
    pub fn speedup(&self) -> Option<f64> {
        Some(self.seconds[1..].iter().flatten().copied().reduce(f64::min)? / self.seconds[0]?)
    }

    pub fn cells(&self) -> Vec<String> {
        let time = |seconds: &Option<f64>| match *seconds {
            None => "-".into(),
            Some(seconds) if seconds >= 1e-4 => format!("{:.2} ms", seconds * 1e3),
            Some(seconds) => format!("{:.2} µs", seconds * 1e6),
        };
        let speedup = self.speedup().map(|speedup| format!("{speedup:.2}"));
        let last = speedup.or((self.seconds.len() > 1).then(|| "-".into()));
        [self.name.into()].into_iter().chain(self.seconds.iter().map(time)).chain(last).collect()
    }
}

#[derive(Default)]
pub struct Report {
    pub kernels: Vec<Row>,
    pub overheads: Vec<Row>,
    pub crowded: Vec<Row>,
    pub bandwidths: Vec<Row>,
    pub scaling: Vec<Row>,
}

fn table(headings: &[&str], rows: &[Row]) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let Some(columns) = rows.first().map(|row| row.cells().len()) else { return String::new() };
    let headings: Vec<_> = headings[..columns].iter().map(ToString::to_string).collect();
    let rule: Vec<_> =
        (0..columns).map(|column| if column == 0 { "---" } else { "---:" }.into()).collect();
    let body: String = rows.iter().map(|row| line(&row.cells())).collect();
    [line(&headings), line(&rule), body, "\n".into()].concat()
}

fn machine() -> String {
    let processor = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fact = |key: &str| {
        let line =
            processor.lines().find(|line| line.split(':').next().is_some_and(|k| k.trim() == key));
        line.and_then(|line| line.split_once(':')).map_or("unknown", |(_, value)| value.trim())
    };
    let widest = [("avx512f", "AVX-512"), ("avx2", "AVX2")]
        .into_iter()
        .find(|(flag, _)| fact("flags").contains(flag));
    let (name, family, model) = (fact("model name"), fact("cpu family"), fact("model"));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!(
        "{name} (family {family}, model {model}), {cores} cores, {}",
        widest.map_or("no AVX2", |(_, name)| name)
    )
}

impl Report {
    pub fn markdown(&self) -> String {
        let against_peers =
            |first| [first, "liboffload", "Intel", "PoCL", "Times faster than the better"];
        let mut text = format!("Measured on {}.\n\n", machine())
            + &table(&against_peers("Kernel"), &self.kernels);
        let speedups: Vec<_> = self.kernels.iter().filter_map(Row::speedup).collect();
        if let Some(lowest) = speedups.iter().copied().reduce(f64::min) {
            let mean = (speedups.iter().map(|speedup| speedup.ln()).sum::<f64>()
                / speedups.len() as f64)
                .exp();
            text +=
                &format!("Geometric mean: **{mean:.2}** times faster. Lowest: {lowest:.2}.\n\n");
        }
        text + &table(&against_peers("Operation"), &self.overheads)
            + &table(&against_peers("More threads than cores"), &self.crowded)
            + &table(
                &["Bandwidth", "liboffload", "Plain threads", "Share of their bandwidth"],
                &self.bandwidths,
            )
            + &table(&["Scaling", "2 workers", "1 worker", "Times faster"], &self.scaling)
    }

    pub fn write(&self, page: &Path) -> Result<()> {
        let old = std::fs::read_to_string(page)
            .with_context(|| format!("cannot read {}", page.display()))?;
        let parts = old
            .split_once(START)
            .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
        let (before, after) =
            parts.with_context(|| format!("{} lacks {START} and {END}", page.display()))?;
        let figure = format!("![Speed of each kernel against the better peer]({CHART})");
        std::fs::write(page.with_file_name(CHART), chart::svg(&self.kernels))?;
        Ok(std::fs::write(
            page,
            format!("{before}{START}\n{figure}\n\n{}{END}{after}", self.markdown()),
        )?)
    }
}
