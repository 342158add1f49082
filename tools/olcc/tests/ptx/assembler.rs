//! NVIDIA's assembler vouches that the other tests run valid PTX.

use nvidia_tools::Toolkit;

use crate::support::{Folder, outcome};
use crate::{bits, compare, control, convert, float, integer, matrix, memory, runtime, together};

#[test]
fn ptxas_accepts_every_module() {
    let families = [
        bits::family,
        compare::family,
        control::call_table,
        control::family,
        convert::family,
        float::family,
        integer::family,
        matrix::family,
        memory::bf16_sums,
        memory::family,
        together::family,
    ];
    let generated = families.map(|family| family().source());
    let mut failures = String::new();
    for source in generated.into_iter().chain([runtime::registers(), runtime::system_calls()]) {
        let folder = Folder::with(&[("k.ptx", &source)]);
        let mut ptxas = folder.command(Toolkit::Cuda12.ptxas().unwrap());
        let messages = outcome(ptxas.args(["-arch=sm_90", "-O0", "k.ptx"])).err();
        for message in messages.iter().flat_map(|text| text.lines()) {
            let number = message.split([' ', ';']).find_map(|word| word.parse::<usize>().ok());
            let line = number.and_then(|number| source.lines().nth(number.checked_sub(1)?));
            failures += &format!("{message}\n  {}\n", line.unwrap_or_default());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
