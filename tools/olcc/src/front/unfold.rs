//! Keeps clang from folding a shift of constants by the width or more, as in `(1u << 32) - 1`, or a
//! division of constants that has no result.
//!
//! clang makes poison of the whole expression before any pass of ours sees it, and no flag prevents
//! that. But it says where each such operator is. So the file is preprocessed, a *mark* that
//! `unfold.h` defines is put before those operators, and the result is compiled in the file's place.

use std::collections::BTreeMap;

use offload_kernel_abi::Isa;

use super::Job;
use crate::Error;
use crate::define::arithmetic::Dialect;
use crate::ir::{Context, Machine, Module};

const HEADER: &str = include_str!("unfold.h");
const FILE: &str = "preprocessed";
/// How clang's messages about such an operator start.
const COMPLAINTS: [&str; 5] = [
    ": shift count ",
    ": negative shift count ",
    ": division by zero is",
    ": remainder by zero is",
    ": overflow in expression",
];

/// Whether a compilation with this outcome may have folded one.
pub fn is_needed(outcome: &Result<(Vec<u8>, String), Error>) -> bool {
    match outcome {
        Ok((bitcode, warnings)) => complains(warnings) || has_poison(bitcode),
        // An error of this kind has the complaint as its note.
        Err(Error::Source(messages)) => {
            messages.lines().any(|line| line.contains(": note: ") && complains(line))
        }
        Err(_) => false,
    }
}

fn complains(messages: &str) -> bool {
    COMPLAINTS.iter().any(|words| messages.contains(words))
}

/// This is the only sign where a pragma or a system header has silenced the warning.
fn has_poison(bitcode: &[u8]) -> bool {
    let machine = Machine::new(Isa::Baseline, false);
    let _context = Context::enter(&machine);
    Module::parse_for_any_target(bitcode).is_ok_and(|module| {
        let mut operands = module.instructions().into_iter().flat_map(|it| it.operands());
        operands.any(|operand| operand.is_undefined() && operand.ty().is_int())
    })
}

/// Like [`Job::compile`], with the operators marked.
pub fn compile(job: &Job) -> Result<(Vec<u8>, String), Error> {
    let clang = job.clang;
    let header = clang.write("unfold.h", HEADER.as_bytes())?;
    let mut preprocess = job.read_source();
    preprocess
        .args((job.language.dialect() == Dialect::Amd).then_some("-D__OFFLOAD_SHIFT_COUNTS_WRAP"));
    let mut text = clang.compile(preprocess.args(["-E", "-include"]).arg(header))?.0;
    let run = |text: &[u8], flags: &[&str]| {
        clang.compile(job.command().arg("-undef").args(flags).arg(clang.write(FILE, text)?))
    };
    // An error hides later warnings and instances of templates, so one look may not find them all.
    loop {
        let messages = match run(&without_diagnostic_pragmas(&text), LOCATE) {
            Ok((_, messages)) | Err(Error::Source(messages)) => messages,
            Err(failure) => return Err(failure),
        };
        let marks = missing_marks(&text, &messages);
        if marks.is_empty() {
            return run(&text, &["-emit-llvm"]);
        }
        for (offset, mark) in marks.into_iter().rev() {
            text.splice(offset..offset, mark.bytes());
        }
    }
}

/// Makes clang report every such operator, by its place in the preprocessed text.
const LOCATE: &[&str] = &[
    "-fsyntax-only",
    "-Wsystem-headers",
    "-ferror-limit=0",
    "-fno-caret-diagnostics",
    "-Xclang",
    "-fno-diagnostics-use-presumed-location",
];

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn without_diagnostic_pragmas(text: &[u8]) -> Vec<u8> {
    let pragmas = [&b"#pragma clang diagnostic"[..], b"#pragma GCC diagnostic"];
    let is_one = |line: &[u8]| pragmas.iter().any(|start| line.starts_with(start));
    lines(text).map(|line| if is_one(line) { b"\n" } else { line }).collect::<Vec<_>>().concat()
}

/// The marks for the operators that `messages` complain of, by their offset in `text`.
fn missing_marks(text: &[u8], messages: &str) -> BTreeMap<usize, &'static str> {
    let starts: Vec<_> =
        lines(text).scan(0, |end, line| Some(std::mem::replace(end, *end + line.len()))).collect();
    let offset = |message: &str| {
        let mut fields = message.split_once(FILE)?.1.split(':').skip(1);
        let mut index = || fields.next()?.parse::<usize>().ok()?.checked_sub(1);
        Some(starts.get(index()?)? + index()?)
    };
    let mark = |offset| {
        let (before, rest) = text.split_at_checked(offset)?;
        // A mark has its operator's precedence, so it applies to the same left operand.
        let mark = match rest {
            // That of an assignment is a variable, which clang does not fold.
            [b'<' | b'>', _, b'=', ..] | [b'/' | b'%', b'=', ..] => return None,
            [b'<' | b'>', ..] => "<< __offload_shift() ",
            [b'/' | b'%', ..] => "* __offload_one() ",
            _ => return None,
        };
        (!before.ends_with(mark.as_bytes())).then_some((offset, mark))
    };
    messages
        .lines()
        .filter(|message| complains(message))
        .filter_map(offset)
        .filter_map(mark)
        .collect()
}
