//! The buffer for `printf` and `assert`, between the GPU's source for it and the backend.

use crate::api::*;
use crate::harness::*;
use std::path::Path;
use std::sync::LazyLock;

/// The lines that the kernels printed, and what went to standard error.
fn printed(body: impl FnOnce(Device, Program)) -> Option<(Vec<String>, String)> {
    let output = in_child("", || {
        LazyLock::force(&SIMULATOR);
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hsa/printing.c");
        let targets = ["gfx942", "cpu"].map(|target| target.parse().unwrap());
        // Vector code for the writer takes long to build.
        let options = olcc::Options { optimise: false, ..Default::default() };
        let image = olcc::compile_for(&targets, &source, &options).unwrap().image;
        let runtime = Runtime::start();
        body(runtime.gpus[0], Program::load(runtime.gpus[0], &image).unwrap());
        drop(runtime);
        assert_clean();
    })?;
    let [text, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{errors}");
    let lines = text.lines().filter_map(|line| Some(line.split_once("> ")?.1.to_owned()));
    Some((lines.collect(), errors))
}

#[test]
fn a_record_holds_its_strings_and_is_printed_at_the_wait() {
    let Some((lines, _)) = printed(|gpu, program| {
        let queue = queue(gpu).unwrap();
        program.run(queue, c"conversions", &[]).unwrap();
        sync(queue).unwrap();
        println!("> the host");
    }) else {
        return;
    };
    assert_eq!(lines, ["-7 2.50 %s [  ab] (null) x 1099511627776 text %s", "9", "the host"]);
}

#[test]
fn queues_that_print_at_once_lose_no_line() {
    const LINES: usize = 2000;
    let Some((lines, errors)) = printed(|gpu, program| {
        let queues = [(); 3].map(|()| queue(gpu).unwrap());
        for launch in 0..12 {
            program
                .launch(queues[launch % 3], c"count", &[launch * LINES, LINES], (64, 0))
                .unwrap();
            sync(queues[(launch + 1) % 3]).unwrap();
        }
        queues.into_iter().try_for_each(sync).unwrap();
    }) else {
        return;
    };
    let mut numbers: Vec<usize> = lines.iter().map(|line| line.parse().unwrap()).collect();
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq(0..12 * LINES) && errors.is_empty(), "{errors}");
}

#[test]
fn a_full_buffer_says_so_and_serves_again() {
    let Some((lines, errors)) = printed(|gpu, program| {
        let size = 5 << 20;
        let text = allocate(gpu, OL_ALLOC_TYPE_HOST, size + 1).unwrap();
        fill(NOW, text.at(size), &[0], 1).and_then(|()| fill(NOW, text, b"x", size)).unwrap();
        program.run(NOW, c"say", &[text.0]).unwrap();
        program.run(NOW, c"count", &[7, 1]).unwrap();
        text.free().unwrap();
    }) else {
        return;
    };
    assert!(lines == ["first", "7"] && errors.contains("the rest is lost"), "{errors}");
}

#[test]
fn a_failed_assertion_is_the_error_and_earlier_text_is_kept() {
    let Some((lines, _)) = printed(|_, program| {
        let outcome = program.run(NOW, c"fail", &[]);
        assert_fails(outcome, OL_ERRC_BACKEND_FAILURE, &["assertion `i < n` failed at a.cu:3"]);
    }) else {
        return;
    };
    assert_eq!(lines, ["before"]);
}
