//! Random kernels with their launches and results, for a machine that cannot compile them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::{Census, Fenced, Shape, Target, address, run, run_on_threads};

/// Each kernel takes zeroed words for its output, then the input, and then a [`LastArgument`].
#[derive(Serialize, Deserialize)]
pub struct Recording {
    image: Vec<u8>,
    input: Vec<u32>,
    /// Each with the length and the hash of its output. The outputs would not fit in the bundle.
    trials: Vec<(Trial, usize, u64)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Trial {
    pub kernel: String,
    pub shape: Shape,
    /// Threads that claim one group at a time. Without them, the caller runs ranges of groups.
    pub workers: Option<usize>,
    pub last: LastArgument,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LastArgument {
    Number(u64),
    ZeroedWords(usize),
}

impl Trial {
    /// Gives the output, which has `length` words.
    pub fn run(&self, target: &Target, input: &mut [u32], length: usize) -> Result<Fenced<u32>> {
        let (mut out, mut words) = (Fenced::new(length), None);
        let last = match self.last {
            LastArgument::Number(number) => number,
            LastArgument::ZeroedWords(count) => address(words.insert(Fenced::<u32>::new(count))),
        };
        let arguments = [address(&mut out), address(input), last];
        let kernel = target.kernel(&self.kernel);
        let result = match self.workers {
            Some(workers) => run_on_threads(kernel, self.shape, &arguments, workers),
            None => run(kernel, self.shape, &arguments).map(drop),
        };
        result.map_err(|fault| anyhow!("{self:?} on {}: {fault}", target.label))?;
        Ok(out)
    }
}

/// It may differ between versions of Rust, but one version builds both the writer and the reader.
fn hash(words: &[u32]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(words)
}

impl Recording {
    pub fn new(image: &[u8], input: &[u32]) -> Self {
        Self { image: image.into(), input: input.into(), trials: Vec::new() }
    }

    pub fn add(&mut self, trial: Trial, expected: &[u32]) {
        self.trials.push((trial, expected.len(), hash(expected)));
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, postcard::to_stdvec(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        postcard::from_bytes(&bytes).with_context(|| format!("{} is no recording", path.display()))
    }

    /// Runs each trial on each executor and instruction set of this machine.
    pub fn replay(&self) -> Result<Census> {
        let (mut census, mut input) = (Census::default(), Fenced::new(self.input.len()));
        input.copy_from_slice(&self.input);
        for target in Target::all(&self.image) {
            for (trial, length, expected) in &self.trials {
                let code = target.code_for(&trial.kernel, trial.shape);
                let out = trial.run(&target, &mut input, *length)?;
                ensure!(hash(&out) == *expected, "{code} code gives a wrong result in {trial:?}");
                census.add(code);
            }
        }
        Ok(census)
    }
}
