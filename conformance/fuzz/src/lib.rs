//! Feeds libFuzzer's inputs to every parser of images. Any panic, overflow, hang or large
//! allocation is a finding. `cargo xtask test fuzz` builds and runs it.

use offload_image::{amd, bundle, cpu, describe, inventory, nvidia, plain, source};

#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(data: *const u8, size: usize) -> i32 {
    // SAFETY: libFuzzer passes an allocation of that size, never null.
    let image = unsafe { std::slice::from_raw_parts(data, size) };
    describe(image);
    inventory(image);
    if let Ok(text) = str::from_utf8(image) {
        drop((ptx_syntax::module(text), ptx_syntax::fragment(text)));
    }
    drop(source::for_cpu(image));
    drop(bundle::members(image));
    if let Ok(member) = cpu::select(image) {
        drop(cpu::parse(member));
        // With a fresh checksum, damage reaches the manifest's parser too.
        let mut resealed = member.to_vec();
        drop(cpu::seal(&mut resealed).and_then(|()| cpu::parse(&resealed)));
    }
    drop(plain::exports(image));
    for sm in [75, 90, 100] {
        nvidia::choose(image, sm).into_iter().flatten().for_each(|code| drop(code.open()));
        drop(source::for_nvidia(image, sm));
    }
    let gpu = Vec::from_iter(amd::Arch::parse("gfx942:sramecc+:xnack-"));
    amd::choose(image, &gpu).into_iter().flatten().for_each(|code| drop(code.open()));
    drop(source::for_amd(image, &gpu));
    0
}
