//! The parent's end of the worker processes of one runtime.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::compiler::Compiler;
use crate::worker::{Contender, Measure};

/// Long enough for the threads of the runtime that went before to stop spinning.
const SETTLE: Duration = Duration::from_millis(20);

/// Oclgrind has OpenCL 1.2, which has no sub-groups. So each thread is one.
const OCLGRIND_OPTIONS: &str = "-cl-std=CL1.2 -Dget_max_sub_group_size()=1 \
    -Dget_sub_group_local_id()=0 -Dget_sub_group_id()=THREAD(0) -Dget_num_sub_groups()=THREADS(0) \
    -Dsub_group_reduce_add(x)=(x) -Dsub_group_shuffle_xor(x,distance)=(x)";

pub struct Team {
    contender: Contender,
    command: Command,
    /// Started as they are needed.
    workers: Vec<(Child, BufReader<ChildStdout>)>,
}

impl Team {
    pub fn new(
        contender: Contender,
        prefix: &Path,
        olcc: &Compiler,
        threads: Option<usize>,
    ) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("--serve").arg(format!("{contender:?}").to_lowercase());
        command.arg("--prefix").arg(prefix).arg("--olcc").arg(&olcc.program);
        command.arg("--images").arg(&olcc.images);
        command.args(olcc.flags.iter().map(|flag| format!("--olcc-flag={flag}")));
        command.env("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors"));
        command.envs(["OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED"].map(|name| (name, "1")));
        command.env("OCLGRIND_BUILD_OPTIONS", OCLGRIND_OPTIONS);
        command.envs(threads.map(|threads| ("OFFLOAD_CPU_THREADS", threads.to_string())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok(Self { contender, command, workers: Vec::new() })
    }

    /// Seconds for each operation that any of the processes completes; absent if the runtime has
    /// no such thing.
    pub fn time(&mut self, measure: Measure) -> Result<Option<f64>> {
        while self.workers.len() < measure.processes() {
            let mut child = self.command.spawn()?;
            let replies = BufReader::new(child.stdout.take().expect("it is piped"));
            self.workers.push((child, replies));
        }
        let workers = &mut self.workers[..measure.processes()];
        std::thread::sleep(SETTLE);
        for (child, _) in workers.iter_mut() {
            writeln!(child.stdin.as_mut().expect("it is piped"), "{}", measure.name())?;
        }
        let mut rates = Vec::new();
        for (_, replies) in workers {
            let mut reply = String::new();
            if replies.read_line(&mut reply)? == 0 {
                bail!("{:?} failed at {}", self.contender, measure.name());
            }
            rates.push(reply.trim().parse().ok().map(f64::recip));
        }
        Ok(rates.into_iter().sum::<Option<f64>>().map(f64::recip))
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        for (child, _) in &mut self.workers {
            // Waiting closes its input, which ends it.
            let _ = child.wait();
        }
    }
}
