//! `olcc --check`: it finds each planted bug, and nothing once that is fixed or in kernels that only
//! look like one.

use std::sync::Arc;

use offload_exec::{Checker, Checking, DeviceWork, Executor, Kernel, LoadOptions, Module};
use olcc::Options;

use crate::harness::{Shape, run};
use crate::support::{build, kernel_file, quick};

/// A kernel of `planted.cu`, with all that the report of its bug has to say. A correct one has nothing.
struct Planted {
    name: String,
    words: Vec<String>,
}

fn planted() -> Vec<Planted> {
    let source = std::fs::read_to_string(kernel_file("planted.cu")).unwrap();
    let lines: Vec<_> = source.lines().zip(1..).collect();
    let parse = |paragraph: &[(&str, u32)]| {
        let header = paragraph.iter().find_map(|(line, _)| line.strip_prefix("BUG("))?;
        let said = paragraph[0].0.strip_prefix("// ").into_iter().flat_map(|it| it.split(" | "));
        let marked = paragraph.iter().filter(|(line, _)| line.ends_with("// here"));
        let places = marked.map(|(_, number)| format!("planted.cu:{number}"));
        let words = said.map(String::from).chain(places).collect();
        Some(Planted { name: header.split(')').next()?.into(), words })
    };
    lines.split(|(line, _)| line.is_empty()).filter_map(parse).collect()
}

/// Runs a kernel on memory of its own, and gives the new findings and whether the launch failed.
fn launch(checker: &Arc<Checker>, kernel: &Kernel, is_fixed: bool) -> (Vec<String>, bool) {
    #[repr(align(16))]
    struct Memory([[u32; 68]; 4]);
    let mut memory = Box::new(Memory([[0; 68]; 4]));
    memory.0[0] = std::array::from_fn(|index| index as u32);
    let start = memory.0.as_mut_ptr() as usize;
    let (owner, starts) = (Arc::new(memory), [0, 1, 2, 3].map(|index| start + 272 * index));
    let track = |start| checker.track(start..start + 256, 0, Box::new(Arc::clone(&owner)), true);
    let [_input, _output, _fresh, gone] = starts.map(track);
    drop(gone);
    starts[..2].iter().for_each(|&it| DeviceWork::begin(checker).transfer(it, None, 256));

    let arguments: Vec<_> = starts.iter().map(|&it| it as u64).chain([is_fixed.into()]).collect();
    let shape = Shape { dynamic_shared_bytes: 256, ..Shape::line(2, 64) };
    let known = checker.findings().len();
    let has_failed = run(kernel, shape, &arguments).is_err();
    (checker.findings().split_off(known), has_failed)
}

fn check_all(options: &Options, executors: &[Executor]) {
    let image = build(&kernel_file("planted.cu"), options).image;
    let (planted, mut mistakes) = (planted(), Vec::new());
    assert!(planted.iter().filter(|it| !it.words.is_empty()).count() >= 60);
    for &executor in executors {
        let checking = Checking::default();
        let options =
            LoadOptions { force_reference: executor == Executor::Reference, ..Default::default() };
        let module = Module::load_checked(&image, options, || Ok(checking.clone())).unwrap();
        assert_eq!(module.kernels().len(), planted.len());
        for Planted { name, words } in &planted {
            let kernel = module.kernels().iter().find(|kernel| kernel.name() == name).unwrap();
            assert_eq!(kernel.executor(), executor, "{name}");
            // A finding is reported only once, so the fixed form goes first.
            let fixed = launch(&checking.checker, kernel, true);
            if fixed != (Vec::new(), false) {
                mistakes.push(format!("{executor:?}: {name} is correct, but {fixed:?}"));
            } else if !words.is_empty() {
                let (found, has_failed) = launch(&checking.checker, kernel, false);
                let is_error = !words[0].starts_with("plain read");
                let is_it = |text: &String| words.iter().all(|word| text.contains(word));
                if !found.iter().any(is_it) || has_failed != is_error {
                    mistakes.push(format!("{executor:?}: {name} has {words:?}, but {found:#?}"));
                }
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn each_planted_bug_is_found_and_nothing_else() {
    let mut options = Options { check: true, isa: olcc::isa_named("native"), ..quick() };
    options.shortcuts.quick_machine_code = true;
    check_all(&options, &[Executor::Vector, Executor::Reference]);
}

#[test]
fn they_are_found_without_optimisation_too() {
    let options = Options { check: true, optimise: false, debug_info: true, ..quick() };
    check_all(&options, &[Executor::Reference]);
}
