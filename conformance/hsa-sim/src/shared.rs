//! Memory that a dma-buf stands for. That is a file in memory here, so processes really share it.

use crate::call::{Call, entries, run};
use crate::machine::{Agent, PAGE, Pool};
use crate::memory::{Kind, Region};
use crate::status::*;
use crate::world::Id;
use sim_kit::file;
use std::fs::File;
use std::os::unix::fs::FileExt;

const NAME: &str = "hsa-sim-dma-buf";
/// ROCr cuts allocations of other sizes out of blocks of this one, which it exports whole.
const BLOCK: usize = 2 << 20;

/// Where an allocation starts in its dma-buf.
fn offset_of(size: usize) -> usize {
    if size.is_multiple_of(BLOCK) { 0 } else { 16 * PAGE }
}

impl Call {
    /// Moves an allocation's bytes into a file, which takes its place.
    fn move_to_file(&mut self, gpu: usize, start: usize, size: usize) -> Option<File> {
        self.wait_until(|world| !world.is_in_use(start..start + size));
        let (offset, arena) = (offset_of(size), &mut self.arenas[gpu]);
        let file = file::create(NAME, offset + size)?;
        arena.open();
        // SAFETY: the range is an allocation, and its arena is open.
        let pages = unsafe { std::slice::from_raw_parts(start as *const u8, size) }.chunks(PAGE);
        let written = (pages.zip((offset..).step_by(PAGE)).filter(|(page, _)| **page != [0; PAGE]))
            .try_for_each(|(page, at)| file.write_all_at(page, at as u64));
        arena.close();
        written.ok().and_then(|()| arena.share(start, size, &file, offset)).map(|()| file)
    }
}

export_since!(1, hsa_amd_portable_export_dmabuf = export);

extern "C" fn export(address: usize, length: usize, descriptor: usize, offset: usize) -> Status {
    run("hsa_amd_portable_export_dmabuf", |call| {
        call.require(descriptor != 0 && offset != 0, "a pointer is null")?;
        let found =
            call.region_at(address).filter(|(start, it)| length <= start + it.size - address);
        let (gpu, start, size) = match found {
            Some((
                start,
                &Region { kind: Kind::Pool(Pool { owner: Agent::Gpu(gpu), .. }), size, .. },
            )) => (gpu, start, size),
            Some(_) => return Err(call.refuse(INVALID_AGENT, "the memory is from no GPU's pool")),
            None => return Err(call.refuse(INVALID_ALLOCATION, "no allocation holds the range")),
        };
        if !call.exports.contains_key(&start) {
            let file = call.move_to_file(gpu, start, size).ok_or(OUT_OF_RESOURCES)?;
            call.exports.insert(start, file);
        }
        call.put(descriptor, file::hand_out(&call.exports[&start]).ok_or(OUT_OF_RESOURCES)?)?;
        call.put(offset, (offset_of(size) + address - start) as u64)
    })
}

entries! {
    fn hsa_amd_interop_map_buffer(
        call, count: u32, agents: *const Id, descriptor: i32, flags: u32, size_out: usize, out: usize,
        _metadata_size: usize, _metadata: usize,
    ) {
        call.require(count > 0 && flags == 0, "there are no agents, or there are flags")?;
        call.require(size_out != 0 && out != 0, "a pointer is null")?;
        let gpus = call.list(agents, count as usize)?.into_iter().map(|agent| call.gpu(agent));
        let gpus = gpus.collect::<Result<Vec<_>>>()?;
        // Not a finding: a library cannot know what a program's descriptor is.
        let found = file::inspect(descriptor).filter(|found| found.0 == NAME);
        let (_, size, file) = found.ok_or(INVALID_ARGUMENT)?;
        let (kind, arena) = (Kind::Graphics(gpus[0]), &mut call.arenas[gpus[0]]);
        let start = arena.allocate_aligned(size, PAGE).ok_or(OUT_OF_RESOURCES)?;
        if arena.share(start, size, &file, 0).is_none() {
            arena.free(start);
            return Err(OUT_OF_RESOURCES);
        }
        let agents = gpus.into_iter().map(Agent::Gpu).collect();
        call.regions.insert(start, Region { kind, size, agents });
        call.put(size_out, size)?;
        call.put(out, start)
    }

    fn hsa_amd_interop_unmap_buffer(call, start: usize) {
        let is_mapped = call.regions.get(&start).is_some_and(|it| matches!(it.kind, Kind::Graphics(_)));
        call.require(is_mapped, "no dma-buf is mapped at this address")?;
        call.release(start)
    }
}
