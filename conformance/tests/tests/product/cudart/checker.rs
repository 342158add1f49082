//! `--check` on a whole program: the two memories, and what a CI job sees of the findings.

use super::{Ended, Workbench, ended};
use anyhow::Result;
use serde_json::{Value, json};

/// Each letter of the argument is a step. No error code is looked at.
const SOURCE: &str = r#"
template <class... Ts> __global__ void add(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x] + 1; }
__global__ void race(int *sum) { *sum += threadIdx.x; }
__global__ void peek(int *most) { if (*most < int(threadIdx.x)) atomicMax(most, threadIdx.x); }
__global__ void leak(void **kept) { *kept = malloc(24); }
struct a_type_whose_name_is_long_enough_to_fill_a_line_of_a_report; __global__ void count(int *to, long from) { to[from + threadIdx.x] = threadIdx.x; }
int main(int, char **steps) {
  int *device, *other, *managed, *pinned, host[32] = {};
  cudaMalloc(&device, sizeof host), cudaMalloc(&other, sizeof host);
  cudaMallocManaged(&managed, sizeof host), cudaMallocHost(&pinned, sizeof host);
  cudaMemcpy(device, host, sizeof host, cudaMemcpyDefault);
  for (char *step = steps[1]; *step; ++step, cudaDeviceSynchronize()) {
    if (*step == 'c') add<<<1, 32>>>(managed, device), add<<<1, 32>>>(pinned, managed);
    if (*step == 'c') cudaDeviceSynchronize(), printf("%d", pinned[31]);
    if (*step == 'h') add<a_type_whose_name_is_long_enough_to_fill_a_line_of_a_report><<<1, 32>>>(device, host);
    if (*step == 'd') printf("%d", device[3]);
    if (*step == 'm') memcpy(host, device, strlen(step));
    if (*step == 'u') cudaMemcpy(device + 1, other, 4, cudaMemcpyDefault), add<<<1, 32>>>(managed, device);
    if (*step == 'f') cudaLaunchHostFunc(0, [](void *it) { memset(it, 0, 128); }, other);
    if (*step == 'r') race<<<2, 32>>>(device);
    if (*step == 'p') peek<<<2, 32>>>(device);
    if (*step == 'l') leak<<<1, 1>>>((void **)other);
    if (*step == 'x') return race<<<2, 32>>>(device), 0;
    if (*step == '7') return 7;
    if (*step == 'b') cudaMalloc(&other, 1 << 30), add<<<1, 32>>>(other, device);
    if (*step == '1') count<<<1, 32>>>(other - 1, 1), add<<<1, 32>>>(managed, other);
    if (*step == 'n') count<<<1, 32>>>(device, other - device), add<<<1, 32>>>(managed, other);
    if (*step == 'w') cudaDeviceSynchronize(), printf("%d", managed[31]);
    if (*step == 'k') system("grep VmHWM /proc/$PPID/status");
  }
}"#;

#[track_caller]
fn assert_says(ran: &Ended, succeeded: bool, parts: &[&str]) {
    let has_all = parts.iter().all(|part| ran.errors.contains(part));
    assert!(has_all && ran.succeeded == succeeded, "expected {parts:?} of {ran:#?}");
}

#[test]
fn a_checked_program_reports_its_bugs_and_carries_on() -> Result<()> {
    let known =
        "\u{feff}# Ours.\r\n\r\nrace: a b.cu:3 # Meant.\r\nhost-memory:ad*<\r\n*:a b.cu:1\r\n";
    let it = Workbench::new(&[("a b.cu", SOURCE), ("known", known), ("bad", "races:a.cu")])?;
    let mut nvcc = it.command("nvcc")?;
    assert_says(&ended(nvcc.arg("a b.cu").env("NVCC_APPEND_FLAGS", "--check"))?, true, &[]);
    let with = |steps: &str, settings: &[(&str, &str)]| {
        ended(it.command("./a.out")?.arg(steps).envs(settings.iter().copied()))
    };
    let run = |steps| with(steps, &[]);

    let clean = run("c")?;
    let summary = "liboffload: --check found nothing in 2 launches\n";
    assert_eq!((clean.succeeded, &*clean.output, &*clean.errors), (true, "2", summary));
    assert_says(
        &run("h")?,
        false,
        &["kernel add<...>, group", "kernel uses host memory", "b.cu:2"],
    );
    assert_says(&run("cd")?, false, &["host uses device memory", "b.cu:16 is at offset 12"]);
    assert_says(&run("m")?, false, &["host uses device memory", "b.cu:17"]);
    assert_says(
        &run("u")?,
        false,
        &["uninitialised device memory", "offset 4", "thread [1, 0, 0]"],
    );
    assert_says(&run("fu")?, true, &["found nothing"]);
    assert_says(&run("pl")?, true, &["warning: kernel peek", "24 bytes in 1 block", "2 warnings"]);
    for (steps, succeeded, summary) in
        [("1w", true, "found nothing"), ("nw", false, "found 1 error")]
    {
        let ran = run(steps)?;
        assert_says(&ran, succeeded, &[summary]);
        assert_eq!(ran.output, "32", "a pointer from outside its allocation, in {steps}");
    }
    assert_says(&run("x")?, false, &["race on global memory"]);

    let peak = run("bk")?.output;
    let kibibytes: u32 = peak.split_whitespace().nth(1).unwrap_or_default().parse()?;
    assert!(kibibytes < 64 << 10, "memory that nobody touches costs some: {peak}");

    let many = with("crrhp", &[("OFFLOAD_CHECK_SARIF", "found.sarif")])?;
    assert_says(&many, false, &["found 2 errors and 1 warning in 6 launches\n"]);
    let log: Value = serde_json::from_str(&it.read("found.sarif")?)?;
    let results = log["runs"][0]["results"].as_array().into_iter().flatten().map(|it| {
        let place = &it["locations"][0]["physicalLocation"];
        json!([
            it["ruleId"],
            it["level"],
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        ])
    });
    let expected =
        [("race", "error", 3), ("host-memory", "error", 2), ("plain-read", "warning", 4)];
    let expected = expected.map(|(rule, level, line)| json!([rule, level, "a%20b.cu", line]));
    assert_eq!(results.collect::<Vec<_>>(), expected);

    let suppress = |file| [("OFFLOAD_CHECK_SUPPRESSIONS", file)];
    assert_says(&with("rh", &suppress("known"))?, true, &["nothing in 2 launches (2 suppressed)"]);
    assert_says(&with("d", &suppress("known"))?, false, &["found 1 error"]);
    let refused = with("", &suppress("bad"))?;
    assert_says(&refused, false, &["OFFLOAD_CHECK_SUPPRESSIONS", "line 1", "RULE:PATTERN"]);
    for (steps, chosen, code) in [("r", "", 1), ("r", "0", 0), ("r", "66", 66), ("r7", "", 7)] {
        let mut program = it.command("./a.out")?;
        let ran = program.arg(steps).env("OFFLOAD_CHECK_EXIT_CODE", chosen).output()?;
        assert_eq!(ran.status.code(), Some(code), "{steps} {chosen}");
    }
    Ok(())
}
