//! The results as Markdown tables.

use std::path::Path;

use anyhow::{Context, Result};

use crate::cases::Set;
use crate::worker::Measure;
use crate::{chart, plain};

const CHART: &str = "performance.svg";

pub struct Row {
    pub measure: Measure,
    /// Ours first, then those it is compared with.
    pub seconds: Vec<Option<f64>>,
    /// Our time for the plain twin of a tuned kernel.
    pub twin: Option<f64>,
    /// The time of one floating-point operation at the cores' peak, for a kernel that counts its own.
    pub peak: Option<f64>,
}

impl Row {
    pub fn new(measure: Measure, seconds: Vec<Option<f64>>) -> Self {
        Self { measure, seconds, twin: None, peak: None }
    }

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
        if let (Measure::Scaling(_), Some(alone)) = (self.measure, self.seconds[0]) {
            let cell =
                |it: &Option<f64>| format!("{} ({:.2})", time(it), alone / it.unwrap_or(f64::NAN));
            return [self.measure.name().into()]
                .into_iter()
                .chain(self.seconds.iter().map(cell))
                .collect();
        }
        let speedup = self.speedup().map(|speedup| format!("{speedup:.2}"));
        let last = speedup.or((self.seconds.len() > 1).then(|| "-".into()));
        [self.measure.name().into()]
            .into_iter()
            .chain(self.seconds.iter().map(time))
            .chain(last)
            .collect()
    }
}

pub struct Report(pub Vec<Row>);

pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let rows: Vec<_> = rows.into_iter().collect();
    let Some(columns) = rows.first().map(Vec::len) else { return String::new() };
    let headings: Vec<_> = headings[..columns].iter().map(ToString::to_string).collect();
    let rule: Vec<_> =
        (0..columns).map(|column| if column == 0 { "---" } else { "---:" }.into()).collect();
    let body: String = rows.iter().map(|row| line(row)).collect();
    [line(&headings), line(&rule), body, "\n".into()].concat()
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// The mean and the worst of some rows' speedups, if they have any.
fn summary<'a>(rows: impl IntoIterator<Item = &'a Row>, against: &str) -> String {
    let speedups: Vec<_> = rows.into_iter().filter_map(Row::speedup).collect();
    let Some(lowest) = speedups.iter().copied().reduce(f64::min) else { return String::new() };
    let mean = geometric_mean(&speedups);
    format!("Geometric mean: **{mean:.2}** times as fast as {against}. Lowest: {lowest:.2}.\n\n")
}

fn against_peers(first: &str) -> [&str; 5] {
    [first, "liboffload", "Intel", "PoCL", "Times faster than the better"]
}

pub fn machine() -> String {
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
    let cores = plain::cores();
    format!(
        "{name} (family {family}, model {model}), {cores} cores, {}",
        widest.map_or("no AVX2", |(_, name)| name)
    )
}

impl Report {
    fn rows(&self, is_wanted: impl Fn(Measure) -> bool) -> impl Iterator<Item = &Row> {
        self.0.iter().filter(move |row| is_wanted(row.measure))
    }

    /// A set's kernels against the peers, and then its tuned kernels against their plain twins.
    fn kernels(&self, set: Set, heading: &str) -> String {
        let rows = || self.rows(|measure| measure.set() == set);
        let against_twin = |row: &Row| {
            let twin = row.measure.twin()?.name();
            Some((Row::new(row.measure, vec![row.seconds[0], row.twin]), twin))
        };
        let tuned: Vec<_> = rows().filter_map(against_twin).collect();
        let cells = tuned.iter().map(|(row, twin)| {
            let mut cells = row.cells();
            cells[0] += &format!(" / {twin}");
            cells
        });
        table(&against_peers(heading), rows().map(Row::cells))
            + &summary(rows(), "the better peer")
            + &table(&["Tuned kernel / plain twin", "Tuned", "Plain", "Times faster"], cells)
            + &summary(tuned.iter().map(|(row, _)| row), "the plain twin")
    }

    fn shares_of_peak(&self) -> String {
        let cells = |row: &Row| {
            let (rate, peak) =
                (row.measure.kernel()?.flops? as f64 / row.seconds[0]?, row.peak?.recip());
            let share = format!("{:.0}%", 100.0 * rate / peak);
            let [rate, peak] = [rate, peak].map(|rate| format!("{:.0}", rate / 1e9));
            Some(vec![row.measure.name().into(), rate, peak, share])
        };
        table(&["Matrix product", "GFLOP/s", "FMA peak", "Share"], self.0.iter().filter_map(cells))
    }

    pub fn markdown(&self) -> String {
        let lines = |headings: &[&str], is_wanted: fn(Measure) -> bool| {
            table(headings, self.rows(is_wanted).map(Row::cells))
        };
        let counts: Vec<_> = plain::worker_counts().map(|count| count.to_string()).collect();
        let scaling: Vec<_> = ["Time (and speedup) by workers"]
            .into_iter()
            .chain(counts.iter().map(String::as_str))
            .collect();
        format!("Measured on {}.\n\n", machine())
            + &self.kernels(Set::Basic, "Basic kernel")
            + &self.kernels(Set::Library, "Library kernel")
            + &self.kernels(Set::HeldOut, "Held-out kernel")
            + &self.shares_of_peak()
            + &lines(&against_peers("Operation"), |it| matches!(it, Measure::Overhead(_)))
            + &lines(&against_peers("More threads than cores"), |it| {
                matches!(it, Measure::Crowded(..))
            })
            + &lines(
                &["Bandwidth", "liboffload", "Plain threads", "Share of their bandwidth"],
                |it| matches!(it, Measure::Bandwidth(_)),
            )
            + &lines(&scaling, |it| matches!(it, Measure::Scaling(_)))
    }

    pub fn write(&self, page: &Path) -> Result<()> {
        let figure = format!("![Speed of each kernel against the better peer]({CHART})");
        replace_section(page, "bench", &format!("{figure}\n\n{}", self.markdown()))?;
        let chart = chart::svg(self.rows(|it| it.kernel().is_some()));
        Ok(std::fs::write(page.with_file_name(CHART), chart)?)
    }
}

/// Puts the text between the page's two markers of that name.
pub fn replace_section(page: &Path, name: &str, text: &str) -> Result<()> {
    let [start, end] = ["start", "end"].map(|side| format!("<!-- {name}: {side} -->"));
    let old =
        std::fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let parts =
        old.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(&end)?.1)));
    let (before, after) =
        parts.with_context(|| format!("{} lacks {start} and {end}", page.display()))?;
    Ok(std::fs::write(page, format!("{before}{start}\n{text}{end}{after}"))?)
}
