//! Failures that are known and explained. They still run, and passing is then a failure.

use super::run::Outcome;
use crate::shell::root;
use anyhow::{Context, Result};
use std::fs;

const LIST: &str = "conformance/known-failures.txt";

#[derive(Default)]
pub struct KnownFailures(Vec<Entry>);

struct Entry {
    backend: String,
    test: String,
    reason: String,
}

impl KnownFailures {
    pub fn read(implementation: &str) -> Result<Self> {
        Self::parse(&fs::read_to_string(root().join(LIST))?, implementation)
    }

    fn parse(list: &str, implementation: &str) -> Result<Self> {
        let mut entries = Vec::new();
        for (index, line) in list.lines().enumerate() {
            if line.trim().is_empty() || line.starts_with('#') {
                continue;
            }
            let fields = line.split_once(": ").and_then(|(subject, reason)| {
                let words: [_; 3] =
                    subject.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
                Some((words, reason))
            });
            let ([whose, backend, test], reason) = fields.with_context(|| {
                format!("{LIST}:{}: expected IMPLEMENTATION BACKEND TEST: REASON", index + 1)
            })?;
            if whose == implementation {
                entries.push(Entry {
                    backend: backend.into(),
                    test: test.into(),
                    reason: reason.into(),
                });
            }
        }
        Ok(Self(entries))
    }

    pub fn judge(&self, backend: Option<&str>, test: &str, outcome: Outcome) -> Outcome {
        let entry = self.0.iter().find(|it| Some(&*it.backend) == backend && it.test == test);
        match (entry, outcome) {
            (Some(entry), Outcome::Failed(_)) => Outcome::KnownFailure(entry.reason.clone()),
            (Some(_), Outcome::Passed) => Outcome::Failed(format!("passed, but is in {LIST}")),
            (_, outcome) => outcome,
        }
    }
}

#[test]
fn a_known_failure_excuses_only_itself_and_must_fail() {
    let list = "# comment\nother cuda A.B: it crashes\nliboffload cuda A.C: not ours to excuse\n";
    let known = KnownFailures::parse(list, "other").unwrap();
    let failed = || Outcome::Failed("failed".into());
    assert!(
        known.judge(Some("cuda"), "A.B", failed()) == Outcome::KnownFailure("it crashes".into())
    );
    assert!(matches!(known.judge(Some("cuda"), "A.B", Outcome::Passed), Outcome::Failed(_)));
    assert!(known.judge(Some("host"), "A.B", failed()) == failed());
    assert!(known.judge(Some("cuda"), "A.C", failed()) == failed());
    assert!(KnownFailures::parse("other cuda A.B\n", "other").is_err());
}
