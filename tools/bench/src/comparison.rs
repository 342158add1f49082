//! Who takes turns with whom at each line.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::plain;
use crate::report::{Row, geometric_mean};
use crate::team::Team;
use crate::worker::{Contender, Measure};

#[derive(Clone, Copy)]
pub struct Rounds {
    pub count: u32,
    /// Otherwise the median.
    pub takes_best: bool,
}

impl Rounds {
    /// The time of each team at its line; absent where it has no such operation.
    fn run(self, turns: &mut [(&mut Team, Measure)]) -> Result<Vec<Option<f64>>> {
        // Processes overlap only once all of them have built their kernel.
        for (team, measure) in turns.iter_mut().filter(|(_, measure)| measure.processes() > 1) {
            team.time(*measure)?;
        }
        let mut samples = vec![Vec::new(); turns.len()];
        for _ in 0..self.count {
            for ((team, measure), samples) in turns.iter_mut().zip(&mut samples) {
                samples.extend(team.time(*measure)?);
            }
        }
        let pick = |mut samples: Vec<f64>| {
            samples.sort_by(f64::total_cmp);
            samples.get(if self.takes_best { 0 } else { samples.len() / 2 }).copied()
        };
        Ok(samples.into_iter().map(pick).collect())
    }
}

/// The peers' seconds by the name of the line, kept in a file from run to run if the user names one.
pub struct PeerTimes {
    file: Option<PathBuf>,
    seconds: BTreeMap<String, Vec<Option<f64>>>,
}

impl PeerTimes {
    pub fn read(file: Option<PathBuf>) -> Result<Self> {
        let seconds = match &file {
            Some(file) if file.exists() => serde_json::from_slice(&std::fs::read(file)?)
                .with_context(|| format!("{} does not hold peers' times", file.display()))?,
            _ => BTreeMap::new(),
        };
        Ok(Self { file, seconds })
    }

    fn add(&mut self, name: &str, seconds: &[Option<f64>]) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        self.seconds.insert(name.into(), seconds.into());
        std::fs::write(file, serde_json::to_string_pretty(&self.seconds)?)
            .with_context(|| format!("cannot write {}", file.display()))
    }
}

pub struct Comparison<'a> {
    pub rounds: Rounds,
    /// Makes a team, with so many workers if that is given.
    pub start: &'a dyn Fn(Contender, Option<usize>) -> Result<Team>,
    pub ours: Team,
    pub peers: Vec<Team>,
    pub peer_times: PeerTimes,
}

impl Comparison<'_> {
    pub fn row(&mut self, measure: Measure) -> Result<Row> {
        let mut teams: Vec<_> = match measure {
            Measure::Bandwidth(_) => vec![(Contender::Offload, None), (Contender::Plain, None)],
            Measure::Scaling(_) => {
                plain::worker_counts().map(|it| (Contender::Offload, Some(it))).collect()
            }
            _ => return self.against_peers(measure),
        }
        .into_iter()
        .map(|(contender, workers)| (self.start)(contender, workers))
        .collect::<Result<_>>()?;
        let mut turns: Vec<_> = teams.iter_mut().map(|team| (team, measure)).collect();
        Ok(Row::new(measure, self.rounds.run(&mut turns)?))
    }

    /// A kernel's plain twin and the FMA peak take turns too, since the machine's speed drifts.
    fn against_peers(&mut self, measure: Measure) -> Result<Row> {
        let saved = self.peer_times.seconds.get(measure.name()).cloned();
        let peak = measure.kernel().and_then(|kernel| kernel.flops).map(|_| Measure::Peak);
        let mut twin_team = (self.start)(Contender::Offload, None)?;
        let mut peak_team = (self.start)(Contender::Plain, None)?;

        let mut turns = vec![(&mut self.ours, measure)];
        turns.extend(self.peers.iter_mut().filter(|_| saved.is_none()).map(|it| (it, measure)));
        turns.extend(measure.twin().map(|twin| (&mut twin_team, twin)));
        turns.extend(peak.map(|peak| (&mut peak_team, peak)));
        let mut seconds = self.rounds.run(&mut turns)?;
        let peak = peak.and_then(|_| seconds.pop()?);
        let twin = measure.twin().and_then(|_| seconds.pop()?);
        match saved {
            Some(saved) => seconds.extend(saved),
            None => self.peer_times.add(measure.name(), &seconds[1..])?,
        }
        Ok(Row { measure, seconds, twin, peak })
    }

    /// Prints how many times longer each kernel takes when it is built in another way.
    pub fn slowdown(&mut self, measures: &[Measure], other: Contender, way: &str) -> Result<()> {
        let (mut other, mut ratios) = ((self.start)(other, None)?, Vec::new());
        for &kernel in measures.iter().filter(|measure| measure.kernel().is_some()) {
            let seconds = self.rounds.run(&mut [(&mut self.ours, kernel), (&mut other, kernel)])?;
            if let [Some(plain), Some(other)] = seconds[..] {
                println!("{:<26} {:>7.2} times as long {way}", kernel.name(), other / plain);
                ratios.push(other / plain);
            }
        }
        println!("{:<26} {:>7.2}", "geometric mean", geometric_mean(&ratios));
        Ok(())
    }
}
