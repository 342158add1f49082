//! Reading the declarations of PTX a line at a time.

use super::{Contents, Kernel, MAX_THREADS, Refusal, Variable};
use crate::options::OPTIONS;
use crate::status::*;

/// The functions that the driver itself defines.
const BUILT_IN: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub fn is_ptx(member: &[u8]) -> bool {
    str::from_utf8(member).is_ok_and(|text| text.lines().any(|line| line.starts_with(".version")))
}

pub fn read(text: &str) -> std::result::Result<Contents, Refusal> {
    let lines = text.lines().map(|line| line.split("//").next().unwrap_or(""));
    let (numbers, lines): (Vec<_>, Vec<_>) =
        (1..).zip(lines).flat_map(|(number, line)| parts(line).map(move |it| (number, it))).unzip();
    check_header(&lines)?;
    let (mut kernels, mut variables) = (Vec::<Kernel>::new(), Vec::new());
    // Shared variables outside any function, which count for each kernel that names them.
    let mut common = Vec::<Variable>::new();
    let (mut depth, mut in_kernel, mut unseen) = (0, false, Vec::new());
    for (number, line) in numbers.iter().zip(&lines) {
        let fail = |why: &str| (INVALID_PTX, format!("line {number}; error: {why}"));
        let declared = || declaration(line).ok_or_else(|| fail("a declaration makes no sense"));
        let has = |word| words(line).any(|found| found == word);
        let kernel = kernels.last_mut().filter(|_| in_kernel);
        if let Some(kernel) = kernel.filter(|_| !has(".entry") && !has(".func")) {
            if depth == 0 && has(".param") {
                let (parameter, alignment) = declared()?;
                let offset = (bank_start() + kernel.argument_bytes()).next_multiple_of(alignment)
                    - bank_start();
                kernel.parameters.push((offset, parameter.size));
            } else if has(".maxntid") || has(".reqntid") {
                kernel.max_threads = words(line).filter_map(|n| n.parse::<usize>().ok()).product();
            } else if line.starts_with(".shared") {
                kernel.static_shared += declared()?.0.size;
            }
            let named = unseen.extract_if(.., |(name, _): &mut (String, usize)| {
                words(line).any(|word| word == name)
            });
            kernel.static_shared += named.map(|(_, size)| size).sum::<usize>();
        } else if has(".entry") {
            let name = words(line).skip_while(|&word| word != ".entry").nth(1);
            let name = name.ok_or_else(|| fail("a kernel has no name"))?.into();
            kernels.push(Kernel {
                name,
                parameters: vec![],
                static_shared: 0,
                max_threads: MAX_THREADS,
            });
            unseen = common.iter().map(|variable| (variable.name.clone(), variable.size)).collect();
            in_kernel = true;
        } else if has(".extern") && !has(".shared") {
            let name = words(line).filter(|word| !word.starts_with('.')).last().unwrap_or("");
            if !BUILT_IN.contains(&name) {
                return Err(fail(&format!("unresolved extern '{name}'")));
            }
        } else if depth == 0 && (has(".global") || has(".const")) && !has(".param") {
            variables.push(declared()?.0);
        } else if depth == 0 && has(".shared") && !has(".extern") && !has(".param") {
            common.push(declared()?.0);
        }
        if !line.contains('"') {
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        }
        in_kernel &= depth > 0 || !line.contains('}');
    }
    if depth != 0 {
        return Err((INVALID_PTX, "error: the braces do not match".into()));
    }
    Ok((kernels, variables))
}

/// People put a kernel's parameters on its first line, where compilers give each its own.
fn parts(line: &str) -> impl Iterator<Item = &str> {
    let is_head = line.contains(".entry") || line.trim_start().starts_with(".param");
    line.split_inclusive(move |letter| is_head && "(,)".contains(letter)).map(str::trim)
}

/// Where ptxas puts the parameters in their bank of constants, which is what it aligns them in.
fn bank_start() -> usize {
    match OPTIONS.sm {
        ..90 => 0x160,
        90..100 => 0x210,
        100.. => 0x380,
    }
}

fn check_header(lines: &[&str]) -> std::result::Result<(), Refusal> {
    let value =
        |directive| lines.iter().find_map(|line| words(line.strip_prefix(directive)?).next());
    let version = value(".version").and_then(|version| version.split_once('.'));
    let version =
        version.and_then(|(major, minor)| major.parse::<u8>().ok().zip(minor.parse::<u8>().ok()));
    let target = value(".target").and_then(|name| name.strip_prefix("sm_"));
    let sm = target.and_then(|target| target.trim_end_matches(['a', 'f']).parse::<u32>().ok());
    let (Some((major, minor)), Some(target), Some(sm)) = (version, target, sm) else {
        return Err((INVALID_IMAGE, String::new()));
    };
    // PTX 7 came with CUDA 11, and the minor numbers nearly keep step.
    if (u32::from(major) + 4) * 1000 + u32::from(minor) * 10 > OPTIONS.driver {
        return Err((
            UNSUPPORTED_PTX_VERSION,
            format!("fatal: unsupported .version {major}.{minor}"),
        ));
    }
    if sm > OPTIONS.sm || (target.ends_with('a') && sm != OPTIONS.sm) {
        return Err((NO_BINARY_FOR_GPU, format!("fatal: cannot compile sm_{target} for this GPU")));
    }
    Ok(())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';', '(', ')', '{', '}', '[', ']', '+']).filter(|w| !w.is_empty())
}

/// A variable or parameter, and its alignment.
fn declaration(line: &str) -> Option<(Variable, usize)> {
    let (head, initializer) = line.split_once('=').unwrap_or((line, ""));
    let head: Vec<_> = words(head).collect();
    let is_name = |word: &&str| !word.starts_with(|c: char| c == '.' || c.is_ascii_digit());
    let name_at = head.iter().position(is_name)?;
    let bits = head.iter().find_map(|word| {
        word.strip_prefix('.')?.strip_prefix(['b', 'u', 's', 'f'])?.parse::<usize>().ok()
    });
    let width = bits.filter(|bits| (8..=128).contains(bits))? / 8;
    let count: Option<usize> =
        head[name_at + 1..].iter().map(|n| n.parse::<usize>().ok()).product();
    let alignment = match head.iter().position(|&word| word == ".align") {
        Some(at) if !head[..at].contains(&".ptr") => head.get(at + 1)?.parse().ok()?,
        _ => width,
    };
    let elements = initializer.split(',').filter_map(|element| words(element).next());
    let initial = elements.flat_map(|word| value(word).to_le_bytes().into_iter().take(width));
    let (name, size) = (head[name_at].into(), width.checked_mul(count?)?);
    Some((Variable { name, size, initial: initial.take(size).collect() }, alignment.max(1)))
}

/// An integer, or the bits of a float. The address of a symbol counts as 0.
fn value(word: &str) -> i128 {
    let hex = ["0f", "0d", "0x"].iter().find_map(|prefix| word.strip_prefix(prefix));
    hex.map_or(word.parse(), |digits| i128::from_str_radix(digits, 16)).unwrap_or(0)
}
