//! Virtual and external memory. Both are files in memory, so processes really share them.

use crate::call::{Call, Out, entries};
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{Id, Kind, Region, World, new_id};
use sim_kit::file;
use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

const GRANULE: usize = 2 << 20;
const PAGE: usize = 64 << 10;
/// Starts the name of the file behind virtual memory. The device follows.
const NAME: &str = "cuda-sim-";
/// The value of each of these: pinned memory, a location that is a device, and a file descriptor.
const FIRST: u32 = 1;
const READ_WRITE: u32 = 3;
/// The name of a file that stands for a graphics API's dedicated allocation.
const DEDICATED_NAME: &str = "dedicated";
/// The name of a file that Mesa's lavapipe has exported. It does not show whether it is dedicated.
const LAVAPIPE_NAME: &str = "llvmpipe memory fd";

#[derive(Default)]
pub struct Shared {
    physical: BTreeMap<Id, Backing>,
    external: BTreeMap<Id, External>,
    /// By first address.
    reservations: BTreeMap<usize, Reservation>,
}

struct Backing {
    device: usize,
    size: usize,
    file: File,
    is_exportable: bool,
}

/// A graphics API's memory.
struct External {
    device: usize,
    size: usize,
    file: File,
    /// Where in the file it starts.
    offset: usize,
}

/// Lavapipe's files start with their size, and then the offset of the memory.
fn lavapipe_offset(file: &File) -> Option<usize> {
    let mut word = [0; 8];
    file.read_exact_at(&mut word, 8).ok().map(|()| usize::from_ne_bytes(word))
}

/// Only one that is mapped whole is simulated, on the device that was current when it was made.
struct Reservation {
    device: usize,
    size: usize,
    is_mapped: bool,
}

/// `CUmemAllocationProp`.
#[derive(Default)]
#[repr(C)]
struct Properties {
    kind: u32,
    handle_types: u32,
    location: u32,
    device: i32,
    rest: [u64; 2],
}

/// `CUDA_EXTERNAL_MEMORY_HANDLE_DESC`.
#[repr(C)]
struct ExternalHandle {
    kind: u32,
    handle: [usize; 2],
    size: usize,
    flags: u32,
    reserved: [u32; 16],
}

/// `CUDA_EXTERNAL_MEMORY_BUFFER_DESC`.
#[repr(C)]
struct ExternalBuffer {
    offset: usize,
    size: usize,
    flags_and_reserved: [u32; 17],
}

impl Shared {
    pub fn live_objects(&self, device: usize) -> impl Iterator<Item = &'static str> {
        let physical = self.physical.values().map(|it| (it.device, "a handle of virtual memory"));
        let external = self.external.values().map(|it| (it.device, "external memory"));
        let reservations = self.reservations.values().map(|it| (it.device, "reserved addresses"));
        physical.chain(external).chain(reservations).filter(move |it| it.0 == device).map(|it| it.1)
    }
}

impl World {
    pub fn release_shared(&mut self, device: usize) {
        let Shared { physical, external, reservations } = &mut self.shared;
        physical.retain(|_, it| it.device != device);
        external.retain(|_, it| it.device != device);
        for (&start, _) in reservations.iter().filter(|(_, it)| it.device == device) {
            self.devices[device].arena.free(start);
        }
        reservations.retain(|_, it| it.device != device);
    }
}

impl Call {
    /// The device that the properties name.
    fn located(&self, properties: Option<&Properties>) -> Result<usize> {
        self.require(OPTIONS.extras, "the GPU has no virtual memory")?;
        match properties {
            Some(&Properties {
                kind: FIRST,
                handle_types: ..=FIRST,
                location: FIRST,
                device,
                rest: [0, 0],
            }) => self.ordinal(device),
            _ => Err(self.refuse(INVALID_VALUE, "the properties are not those of device memory")),
        }
    }

    fn whole_granules(&self, size: usize) -> Result {
        self.require(size > 0 && size.is_multiple_of(GRANULE), "the size is not whole granules")
    }

    fn physical(&self, handle: Id) -> Result<&Backing> {
        let found = self.shared.physical.get(&handle);
        found.ok_or_else(|| self.refuse(INVALID_VALUE, "there is no such memory"))
    }

    /// The device of a whole reservation, which must be in that state.
    fn reservation(&self, start: usize, size: usize, is_mapped: bool) -> Result<usize> {
        let found = self.shared.reservations.get(&start);
        let found = found.filter(|it| (it.size, it.is_mapped) == (size, is_mapped));
        let state = if is_mapped { "mapped" } else { "unmapped" };
        let why = format_args!("the range is not a whole reservation that is {state}");
        found.map(|it| it.device).ok_or_else(|| self.refuse(INVALID_VALUE, why))
    }

    fn add_physical(&mut self, out: Out<Id>, backing: Backing) -> Result {
        let id = new_id();
        self.put(out, id)?;
        self.shared.physical.insert(id, backing);
        Ok(())
    }
}

entries! {
    fn cuMemGetAllocationGranularity(call, out: Out<usize>, properties: Option<&Properties>, which: u32) {
        call.located(properties)?;
        call.require(which <= 1, "there is no such granularity")?;
        call.put(out, GRANULE)
    }

    fn cuMemCreate(call, out: Out<Id>, size: usize, properties: Option<&Properties>, flags: u64) {
        let device = call.located(properties)?;
        call.device()?;
        call.whole_granules(size)?;
        call.require(flags == 0, "the flags must be 0")?;
        let file = (size <= OPTIONS.memory).then(|| file::create(&format!("{NAME}{device}"), size));
        let file = file.flatten().ok_or(OUT_OF_MEMORY)?;
        file.write_all_at(&[0xcd; 4096], 0).map_err(|_| OUT_OF_MEMORY)?;
        let is_exportable = properties.is_some_and(|it| it.handle_types == FIRST);
        call.add_physical(out, Backing { device, size, file, is_exportable })
    }

    fn cuMemRelease(call, handle: Id) {
        call.physical(handle)?;
        call.shared.physical.remove(&handle);
        Ok(())
    }

    fn cuMemGetAllocationPropertiesFromHandle(call, out: Out<Properties>, handle: Id) {
        let device = call.physical(handle)?.device as i32;
        call.put(out, Properties { kind: FIRST, location: FIRST, device, ..Default::default() })
    }

    fn cuMemExportToShareableHandle(call, out: Out<i32>, handle: Id, kind: u32, flags: u64) {
        let memory = call.physical(handle)?;
        call.require(kind == FIRST && flags == 0, "the type or the flags are wrong")?;
        call.require(memory.is_exportable, "the memory was not made for a file descriptor")?;
        call.put(out, file::hand_out(&memory.file).ok_or(OUT_OF_MEMORY)?)
    }

    fn cuMemImportFromShareableHandle(call, out: Out<Id>, descriptor: usize, kind: u32) {
        call.require(OPTIONS.extras && kind == FIRST, "the GPU cannot import this type")?;
        call.require(descriptor <= i32::MAX as usize, "the descriptor is passed by value")?;
        // No finding, and no telling status: a library cannot know what a program's descriptor is.
        let (name, size, file) = file::inspect(descriptor as i32).ok_or(UNKNOWN)?;
        let device = name.strip_prefix(NAME).and_then(|number| number.parse().ok());
        let device = device.filter(|&device| device < OPTIONS.devices).ok_or(UNKNOWN)?;
        call.add_physical(out, Backing { device, size, file, is_exportable: false })
    }

    fn cuMemAddressReserve(call, out: Out<usize>, size: usize, alignment: usize, near: usize, flags: u64) {
        let device = call.device()?;
        call.whole_granules(size)?;
        call.require(alignment <= GRANULE && near == 0 && flags == 0, "only the size is simulated")?;
        let start = call.devices[device].arena.allocate_aligned(size, GRANULE).ok_or(OUT_OF_MEMORY)?;
        call.shared.reservations.insert(start, Reservation { device, size, is_mapped: false });
        call.put(out, start)
    }

    fn cuMemAddressFree(call, start: usize, size: usize) {
        let device = call.reservation(start, size, false)?;
        call.shared.reservations.remove(&start);
        call.devices[device].arena.free(start);
        Ok(())
    }

    fn cuMemMap(call, start: usize, size: usize, offset: usize, handle: Id, flags: u64) {
        let (device, memory) = (call.reservation(start, size, false)?, call.physical(handle)?);
        call.require(offset == 0 && flags == 0, "the offset and the flags must be 0")?;
        call.require(memory.device == device, "a peer's virtual memory is not simulated")?;
        // Not a finding: nothing tells an importer the size.
        if size > memory.size {
            return Err(INVALID_VALUE);
        }
        let World { devices, shared, .. } = &mut **call;
        devices[device].arena.share(start, size, &shared.physical[&handle].file, 0).ok_or(OUT_OF_MEMORY)?;
        shared.reservations.entry(start).and_modify(|it| it.is_mapped = true);
        Ok(())
    }

    fn cuMemSetAccess(call, start: usize, size: usize, access: Option<&[u32; 3]>, count: usize) {
        let device = call.reservation(start, size, true)?;
        let is_own = count == 1 && access == Some(&[FIRST, device as u32, READ_WRITE]);
        call.require(is_own, "only full access for the memory's own device is simulated")?;
        call.regions.insert(start, Region { kind: Kind::Virtual, device, size });
        Ok(())
    }

    fn cuMemUnmap(call, start: usize, size: usize) {
        let device = call.reservation(start, size, true)?;
        if call.regions.contains_key(&start) {
            call.free(start, &[Kind::Virtual], INVALID_VALUE)?;
        }
        call.devices[device].arena.unshare(start);
        call.shared.reservations.entry(start).and_modify(|it| it.is_mapped = false);
        Ok(())
    }

    fn cuImportExternalMemory(call, out: Out<Id>, handle: Option<&ExternalHandle>) {
        let (device, id) = (call.device()?, new_id());
        let is_opaque = |it: &&ExternalHandle| it.kind == FIRST && it.flags <= 1 && it.reserved == [0; 16];
        let &ExternalHandle { handle: [descriptor, _], size, flags, .. } = (handle.filter(is_opaque))
            .ok_or_else(|| call.refuse(INVALID_VALUE, "it is no opaque descriptor"))?;
        // Any file in memory stands for a graphics API's. As above, a wrong one is no finding.
        let (name, length, file) = file::inspect(descriptor as i32).ok_or(UNKNOWN)?;
        let offset = match name.as_str() {
            LAVAPIPE_NAME => lavapipe_offset(&file),
            name => ((name == DEDICATED_NAME) == (flags == 1)).then_some(0),
        };
        let fits = |&offset: &usize| (1..=length.saturating_sub(offset)).contains(&size);
        let offset = offset.filter(fits).ok_or(UNKNOWN)?;
        call.put(out, id)?;
        // SAFETY: on success, the descriptor is the driver's.
        unsafe { libc::close(descriptor as i32) };
        call.shared.external.insert(id, External { device, size, file, offset });
        Ok(())
    }

    fn cuExternalMemoryGetMappedBuffer(call, out: Out<usize>, id: Id, buffer: Option<&ExternalBuffer>) {
        let owner = call.shared.external.get(&id).map(|it| it.device);
        let (device, limit) = (call.own("external memory", owner)?, call.shared.external[&id].size);
        let size = match buffer {
            Some(it) if it.offset == 0 && it.flags_and_reserved == [0; 17] => it.size,
            _ => return Err(call.refuse(INVALID_VALUE, "only a buffer at the start is simulated")),
        };
        call.require((1..=limit).contains(&size), "the buffer is not within the memory")?;
        let World { devices, shared, regions, .. } = &mut **call;
        let arena = &mut devices[device].arena;
        let start = arena.allocate_aligned(size, PAGE).ok_or(OUT_OF_MEMORY)?;
        let External { file, offset, .. } = &shared.external[&id];
        if arena.share(start, size, file, *offset).is_none() {
            arena.free(start);
            return Err(OUT_OF_MEMORY);
        }
        regions.insert(start, Region { kind: Kind::External(id), device, size });
        call.put(out, start)
    }

    fn cuDestroyExternalMemory(call, id: Id) {
        let owner = call.shared.external.get(&id).map(|it| it.device);
        call.own("external memory", owner)?;
        call.shared.external.remove(&id);
        Ok(())
    }
}
