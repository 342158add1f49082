//! A run's results, as a table for people and as JUnit XML for tools.

use super::run::{Device, DeviceRun, Outcome, TestRun};
use super::site::Site;
use std::collections::BTreeMap;
use std::fmt::Write;

/// How much of a failed test's output is shown. Both stacks of a race must fit.
const SHOWN_LINES: usize = 150;

#[derive(Default)]
struct Counts {
    passed: usize,
    failed: usize,
    skipped: usize,
    known: usize,
}

impl Counts {
    fn of<'a>(tests: impl IntoIterator<Item = &'a TestRun>) -> Self {
        let mut counts = Self::default();
        for test in tests {
            *match test.outcome {
                Outcome::Passed => &mut counts.passed,
                Outcome::Failed(_) => &mut counts.failed,
                Outcome::Skipped(_) => &mut counts.skipped,
                Outcome::KnownFailure(_) => &mut counts.known,
            } += 1;
        }
        counts
    }
}

fn split(test: &TestRun) -> (&str, &str) {
    test.name.split_once('.').unwrap_or(("", &test.name))
}

pub fn print(run: &DeviceRun, site: &Site) {
    let Device { name, uid, architecture, .. } = &run.device;
    println!("\n{name} ({}), on {}", format!("{uid} {architecture}").trim_end(), site.description);
    println!(
        "  {:<12} {:>7} {:>7} {:>7} {:>7} {:>8}",
        "", "passed", "failed", "skipped", "known", "seconds"
    );
    let row = |name: &str, tests: &[TestRun]| {
        let Counts { passed, failed, skipped, known } = Counts::of(tests);
        let seconds: f64 = tests.iter().map(|test| test.elapsed.as_secs_f64()).sum();
        println!("  {name:<12} {passed:>7} {failed:>7} {skipped:>7} {known:>7} {seconds:>8.1}");
    };
    for group in run.tests.chunk_by(|a, b| split(a).0 == split(b).0) {
        row(split(&group[0]).0, group);
    }
    row("total", &run.tests);
    let mut skips = BTreeMap::<_, usize>::new();
    for test in &run.tests {
        match &test.outcome {
            Outcome::Passed => {}
            Outcome::Skipped(need) => *skips.entry(need).or_default() += 1,
            Outcome::KnownFailure(reason) => println!("  known: {}: {reason}", test.name),
            Outcome::Failed(how) => {
                println!("  FAILED: {}: {how}", test.name);
                let noise =
                    ["Note: ", "[---", "[===", "[ RUN", "[  PASSED", "[  FAILED", "covered: "];
                let lines = test.output.lines().filter(|line| {
                    !line.is_empty() && !noise.iter().any(|start| line.starts_with(start))
                });
                lines.take(SHOWN_LINES).for_each(|line| println!("      {line:.300}"));
            }
        }
    }
    for (need, count) in skips {
        println!("  {count} skipped: {need}");
    }
}

/// Prints the closing line, and gives the number of failures.
pub fn print_totals(runs: &[DeviceRun]) -> usize {
    let Counts { passed, failed, skipped, known } =
        Counts::of(runs.iter().flat_map(|run| &run.tests));
    if known > 0 {
        println!("{known} known failures");
    }
    println!("conformance: {passed} passed, {failed} failed, {skipped} skipped");
    failed
}

pub fn junit(runs: &[DeviceRun]) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for run in runs {
        let counts = Counts::of(&run.tests);
        let name = escaped(&format!("{} ({})", run.device.name, run.device.uid));
        let (tests, failures, skipped) =
            (run.tests.len(), counts.failed, counts.skipped + counts.known);
        let _ = writeln!(
            xml,
            r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" skipped="{skipped}">"#
        );
        for test in &run.tests {
            let ((group, name), seconds) = (split(test), test.elapsed.as_secs_f64());
            let inside = match &test.outcome {
                Outcome::Passed => String::new(),
                Outcome::Skipped(need) => format!(r#"<skipped message="{}"/>"#, escaped(need)),
                Outcome::KnownFailure(reason) => {
                    format!(r#"<skipped message="known failure: {}"/>"#, escaped(reason))
                }
                Outcome::Failed(how) => {
                    format!(
                        r#"<failure message="{}">{}</failure>"#,
                        escaped(how),
                        escaped(&test.output)
                    )
                }
            };
            let _ = writeln!(
                xml,
                r#"    <testcase classname="{group}" name="{name}" time="{seconds:.3}">{inside}</testcase>"#
            );
        }
        xml.push_str("  </testsuite>\n");
    }
    xml + "</testsuites>\n"
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let text = text.replace(|it: char| it.is_control() && it != '\n' && it != '\t', "?");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[test]
fn a_crashs_output_cannot_break_the_xml() {
    assert_eq!(escaped("<a b=\"&\">\0\x1b\n"), "&lt;a b=&quot;&amp;&quot;&gt;??\n");
}
