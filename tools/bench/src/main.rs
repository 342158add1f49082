//! Times the CPU device against Intel's OpenCL runtime and PoCL; `cargo xtask bench` runs it.
//!
//! Each runtime lives in a process of its own, since their libraries clash. This process asks them
//! for one timing after another, in turn, so that a change in the machine's speed hits all alike.

mod cases;
mod chart;
mod plain;
mod report;
mod runtime;
mod team;
mod worker;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::report::{Report, Row};
use crate::team::Team;
use crate::worker::{Contender, Measure};

#[derive(Parser)]
#[command(about = "Times the CPU device against Intel's OpenCL runtime and PoCL")]
struct Arguments {
    /// Run only the lines whose name contains one of these words
    #[arg(long, value_delimiter = ',')]
    filter: Vec<String>,
    /// Check each result on liboffload alone, with one round of timing
    #[arg(long)]
    quick: bool,
    /// Time the kernels with and without olcc --check, which must find nothing in them
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Time the kernels as they are built directly, and by way of PTX
    #[arg(long, conflicts_with_all = ["write", "check"])]
    ptx: bool,
    /// How often each runtime takes its turn at each line
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Put the tables into this page, between its markers, and the chart beside it
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["filter", "quick"])]
    write: Option<PathBuf>,
    /// An installed liboffload
    #[arg(long, env = "OFFLOAD_PREFIX")]
    prefix: PathBuf,
    /// A folder with the conda prefixes `intel` and `pocl`
    #[arg(long, env = "OFFLOAD_BENCH_PEERS", required_unless_present_any = ["quick", "check", "ptx", "serve"])]
    peers: Option<PathBuf>,
    /// Be the process of one runtime, and time the lines named on standard input
    #[arg(long, hide = true)]
    serve: Option<Contender>,
}

/// The median time of each team over the rounds; absent where it has no such operation.
fn compare(measure: Measure, teams: &mut [&mut Team], rounds: u32) -> Result<Row> {
    // Processes overlap only once all of them have built their kernel.
    for team in teams.iter_mut().filter(|_| measure.processes() > 1) {
        team.time(measure)?;
    }
    let mut samples = vec![Vec::new(); teams.len()];
    for _ in 0..rounds {
        for (team, samples) in teams.iter_mut().zip(&mut samples) {
            samples.extend(team.time(measure)?);
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples.get(samples.len() / 2).copied()
    };
    let row = Row { name: measure.name(), seconds: samples.into_iter().map(median).collect() };
    eprintln!("{}", row.cells().join("  "));
    Ok(row)
}

/// Prints how many times longer the second team takes for each kernel.
fn slowdown(
    kernels: impl Iterator<Item = Measure>,
    mut teams: [&mut Team; 2],
    way: &str,
    rounds: u32,
) -> Result<()> {
    let mut ratios = Vec::new();
    for kernel in kernels {
        if let [Some(plain), Some(other)] = compare(kernel, &mut teams, rounds)?.seconds[..] {
            println!("{:<20} {:>7.2} times as long {way}", kernel.name(), other / plain);
            ratios.push(other / plain);
        }
    }
    let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    println!("{:<20} {:>7.2}", "geometric mean", mean.exp());
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(contender) = arguments.serve {
        return worker::serve(contender, &arguments.prefix);
    }
    let rounds = if arguments.quick { 1 } else { arguments.rounds };
    let start = |contender, threads| Team::new(contender, &arguments.prefix, threads);
    let mut ours = start(Contender::Offload, None)?;
    let mut peers = Vec::new();
    let variant = (arguments.check.then_some((Contender::Checked, "with --check")))
        .or(arguments.ptx.then_some((Contender::Lifted, "from PTX")));
    if let Some(folder) = arguments.peers.as_ref().filter(|_| !arguments.quick && variant.is_none())
    {
        for (contender, name) in [(Contender::Intel, "intel"), (Contender::Pocl, "pocl")] {
            peers.push(Team::new(contender, &folder.join(name), None)?);
        }
    }
    let is_wanted = |measure: &Measure| {
        arguments.filter.is_empty()
            || arguments.filter.iter().any(|word| measure.name().contains(word))
    };
    ensure!(
        Measure::all().any(|m| is_wanted(&m)),
        "no line's name contains {:?}",
        arguments.filter
    );

    if let Some((contender, way)) = variant {
        let kernels = Measure::all().filter(|it| matches!(it, Measure::Kernel(_)) && is_wanted(it));
        return slowdown(kernels, [&mut ours, &mut start(contender, None)?], way, rounds);
    }

    let mut report = Report::default();
    for measure in Measure::all().filter(is_wanted) {
        let mut others = match measure {
            Measure::Bandwidth(_) => vec![start(Contender::Plain, None)?],
            Measure::Scaling => {
                vec![start(Contender::Offload, Some(2))?, start(Contender::Offload, Some(1))?]
            }
            _ => Vec::new(),
        };
        let against_peers = [&mut ours].into_iter().chain(&mut peers);
        let (rows, mut teams): (_, Vec<_>) = match measure {
            Measure::Kernel(_) => (&mut report.kernels, against_peers.collect()),
            Measure::Overhead(_) => (&mut report.overheads, against_peers.collect()),
            Measure::Crowded(..) => (&mut report.crowded, against_peers.collect()),
            Measure::Bandwidth(_) => {
                (&mut report.bandwidths, against_peers.take(1).chain(&mut others).collect())
            }
            Measure::Scaling => (&mut report.scaling, others.iter_mut().collect()),
        };
        rows.push(compare(measure, &mut teams, rounds)?);
    }
    println!("\n{}", report.markdown());
    arguments.write.map_or(Ok(()), |page| report.write(&page))
}
