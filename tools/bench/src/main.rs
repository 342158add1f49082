//! Times the CPU device against Intel's OpenCL runtime and PoCL; `cargo xtask bench` runs it.
//!
//! Each runtime lives in a process of its own, since their libraries clash. This process asks them
//! for one timing after another, in turn, so that a change in the machine's speed hits all alike.

mod cases;
mod chart;
mod comparison;
mod compile;
mod compiler;
mod plain;
mod report;
mod runtime;
mod team;
mod worker;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::cases::Set;
use crate::comparison::{Comparison, PeerTimes, Rounds};
use crate::compiler::Compiler;
use crate::report::{Report, replace_section};
use crate::team::Team;
use crate::worker::{Contender, Measure};

#[derive(Parser)]
#[command(about = "Times the CPU device against Intel's OpenCL runtime and PoCL")]
struct Arguments {
    /// The sets of lines to run
    #[arg(long, value_delimiter = ',', default_value = "basic,library,runtime")]
    sets: Vec<Set>,
    /// Run only the lines whose name contains one of these words
    #[arg(long, value_delimiter = ',')]
    filter: Vec<String>,
    /// Time liboffload without the peers
    #[arg(long, conflicts_with = "write")]
    alone: bool,
    /// Take the peers' times from this file, and add those that it lacks
    #[arg(long, value_name = "FILE", conflicts_with_all = ["write", "alone", "quick"])]
    peer_times: Option<PathBuf>,
    /// Check each result on liboffload alone, with one round of timing
    #[arg(long)]
    quick: bool,
    /// Time the kernels with and without olcc --check, which must find nothing in them
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// With --check: time Oclgrind in its place, which takes minutes for each kernel
    #[arg(long, requires = "check")]
    oclgrind: bool,
    /// Time the kernels as they are built directly, and by way of PTX
    #[arg(long, conflicts_with_all = ["write", "check"])]
    ptx: bool,
    /// Time olcc instead, for the CPU and for PTX, on the kernels and on some large sources
    #[arg(long, conflicts_with_all = ["check", "ptx", "quick"])]
    compile: bool,
    /// How often each runtime takes its turn at each line
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Show the best turn in place of the median, which is steadier on a busy machine
    #[arg(long, conflicts_with = "write")]
    best: bool,
    /// Put the tables into this page, between its markers, and the chart beside it
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["filter", "quick"])]
    write: Option<PathBuf>,
    /// An installed liboffload
    #[arg(long, env = "OFFLOAD_PREFIX")]
    prefix: PathBuf,
    /// The compiler to use in place of the installed one
    #[arg(long)]
    olcc: Option<PathBuf>,
    /// An option for the compiler, such as --isa=native; may be repeated
    #[arg(long, allow_hyphen_values = true, conflicts_with = "write")]
    olcc_flag: Vec<String>,
    /// Keep the images in this folder, and use those that are there, so that no compiler is needed
    #[arg(long, hide = true)]
    images: Option<PathBuf>,
    /// A folder with the conda prefixes `intel` and `pocl`
    #[arg(long, env = "OFFLOAD_BENCH_PEERS", required_unless_present_any = ["alone", "quick", "check", "ptx", "compile", "serve"])]
    peers: Option<PathBuf>,
    /// Be the process of one runtime, and time the lines named on standard input
    #[arg(long, hide = true)]
    serve: Option<Contender>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let temporary = tempfile::tempdir()?;
    let olcc = Compiler {
        images: arguments.images.clone().unwrap_or_else(|| temporary.path().into()),
        program: arguments.olcc.clone().unwrap_or_else(|| arguments.prefix.join("bin/olcc")),
        flags: arguments.olcc_flag.clone(),
    };
    if let Some(contender) = arguments.serve {
        return worker::serve(contender, &arguments.prefix, &olcc);
    }
    let Arguments { sets, filter, .. } = &arguments;
    let is_named = |name: &str| filter.is_empty() || filter.iter().any(|word| name.contains(word));
    if arguments.compile {
        let table = compile::markdown(&olcc, sets, is_named)?;
        println!("\n{table}");
        return arguments.write.map_or(Ok(()), |page| replace_section(&page, "compile", &table));
    }
    let is_wanted = |measure: &Measure| sets.contains(&measure.set()) && is_named(measure.name());
    let measures: Vec<_> = Measure::all().filter(is_wanted).collect();
    ensure!(!measures.is_empty(), "no line's name contains {filter:?} in the sets {sets:?}");
    let count = if arguments.quick { 1 } else { arguments.rounds };
    let mut comparison = Comparison {
        rounds: Rounds { count, takes_best: arguments.best },
        start: &|contender, threads| Team::new(contender, &arguments.prefix, &olcc, threads),
        ours: Team::new(Contender::Offload, &arguments.prefix, &olcc, None)?,
        peers: Vec::new(),
        peer_times: PeerTimes::read(arguments.peer_times.clone())?,
    };
    let variant = (arguments.oclgrind.then_some((Contender::Oclgrind, "in Oclgrind")))
        .or(arguments.check.then_some((Contender::Checked, "with --check")))
        .or(arguments.ptx.then_some((Contender::Lifted, "from PTX")));
    if let Some((contender, way)) = variant {
        return comparison.slowdown(&measures, contender, way);
    }
    if let Some(folder) = arguments.peers.as_ref().filter(|_| !arguments.quick && !arguments.alone)
    {
        for (contender, name) in [(Contender::Intel, "intel"), (Contender::Pocl, "pocl")] {
            comparison.peers.push(Team::new(contender, &folder.join(name), &olcc, None)?);
        }
    }
    let show = |row: &report::Row| eprintln!("{}", row.cells().join("  "));
    let rows = measures.into_iter().map(|measure| comparison.row(measure).inspect(show));
    let report = Report(rows.collect::<Result<_>>()?);
    println!("\n{}", report.markdown());
    arguments.write.as_ref().map_or(Ok(()), |page| report.write(page))
}
