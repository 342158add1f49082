//! The MessagePack note in which a code object describes its target and its kernels.

use super::{Arch, Hidden, Kernel};
use crate::{Error, Result, elf, invalid};
use rmpv::ValueRef;
use std::collections::BTreeMap;

const NOTE_OWNER: &[u8] = b"AMDGPU\0";
const NOTE_TYPE: u32 = 32;
/// The tree of a note takes up to 40 times its size.
const MAX_NOTE_BYTES: usize = 64 << 20;
/// The reader counts each level twice, and real metadata has six.
const MAX_DEPTH: usize = 32;
/// Each launch in flight has a copy of its arguments in pinned memory.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;
const MAX_ARGUMENT_ALIGNMENT: usize = 4096;

pub(super) struct Metadata<'a>(ValueRef<'a>);

impl<'a> Metadata<'a> {
    pub(super) fn read(object: &'a [u8]) -> Result<Self> {
        let note = elf::find_note(object, &elf::segments(object)?, NOTE_OWNER, NOTE_TYPE);
        let note =
            note.ok_or_else(|| invalid!("the code object has no metadata; is it linked?"))?;
        if note.len() > MAX_NOTE_BYTES {
            return Err(invalid!("the code object has more than 64 MiB of metadata"));
        }
        rmpv::decode::read_value_ref_with_max_depth(&mut &object[note], MAX_DEPTH)
            .map(Self)
            .map_err(|cause| invalid!("the code object's metadata is damaged: {cause}"))
    }

    pub(super) fn arch(&self) -> Result<Arch> {
        Arch::parse(text(&self.0, "amdhsa.target")?).ok_or_else(|| bad("amdhsa.target"))
    }

    pub(super) fn kernels(&self) -> Result<BTreeMap<String, Kernel>> {
        let named = |entry| Ok((text(entry, ".name")?.to_owned(), kernel(entry)?));
        list(&self.0, "amdhsa.kernels")?.iter().map(named).collect()
    }
}

fn kernel(entry: &ValueRef<'_>) -> Result<Kernel> {
    let mut kernel = Kernel {
        symbol: text(entry, ".symbol")?.into(),
        parameters: Vec::new(),
        explicit_bytes: 0,
        block_bytes: number(entry, ".kernarg_segment_size")? as usize,
        block_alignment: number(entry, ".kernarg_segment_align")? as usize,
        hidden: Vec::new(),
        needs_apertures: false,
        needs_grid_barrier: false,
        shared_bytes: number(entry, ".group_segment_fixed_size")?,
        private_bytes: number(entry, ".private_segment_fixed_size")?,
        has_dynamic_stack: get(entry, ".uses_dynamic_stack") == Some(&ValueRef::Boolean(true)),
        max_group_threads: number(entry, ".max_flat_workgroup_size")?,
        wave_size: number(entry, ".wavefront_size")?,
        vector_registers: number(entry, ".vgpr_count")?,
    };
    let Kernel { block_bytes, block_alignment, .. } = kernel;
    if block_bytes > MAX_ARGUMENT_BYTES || block_alignment > MAX_ARGUMENT_ALIGNMENT {
        return Err(invalid!(
            "a kernel has {block_bytes} bytes of arguments aligned to {block_alignment}; the \
             limits are {MAX_ARGUMENT_BYTES} and {MAX_ARGUMENT_ALIGNMENT}"
        ));
    }
    if ![32, 64].contains(&kernel.wave_size) {
        return Err(bad(".wavefront_size"));
    }
    if kernel.max_group_threads == 0 {
        return Err(bad(".max_flat_workgroup_size"));
    }
    for argument in list(entry, ".args")? {
        let (offset, size) = (number(argument, ".offset")?, number(argument, ".size")?);
        let end = offset.checked_add(size).filter(|&end| end as usize <= block_bytes);
        let end = end.ok_or_else(|| bad(".offset"))?;
        let Some(name) = text(argument, ".value_kind")?.strip_prefix("hidden_") else {
            kernel.parameters.push((offset as usize, size as usize));
            kernel.explicit_bytes = kernel.explicit_bytes.max(end as usize);
            continue;
        };
        kernel.needs_apertures |= matches!(name, "private_base" | "shared_base");
        kernel.needs_grid_barrier |= name == "multigrid_sync_arg";
        match hidden(name) {
            Some((field, width)) if width == size => kernel.hidden.push((offset as usize, field)),
            Some(_) => return Err(bad(".size")),
            None => {}
        }
    }
    Ok(kernel)
}

/// A hidden argument that is not always zero, and its size.
fn hidden(name: &str) -> Option<(Hidden, u32)> {
    let axis = |prefix| ["x", "y", "z"].iter().position(|it| name.strip_prefix(prefix) == Some(it));
    match name {
        "grid_dims" => Some((Hidden::Dimensions, 2)),
        "dynamic_lds_size" => Some((Hidden::DynamicSharedBytes, 4)),
        "queue_ptr" => Some((Hidden::Queue, 8)),
        _ => (axis("block_count_").map(|axis| (Hidden::Groups(axis), 4)))
            .or_else(|| Some((Hidden::GroupSize(axis("group_size_")?), 2))),
    }
}

fn bad(key: &str) -> Error {
    invalid!("the code object's metadata has no usable {key}")
}

fn get<'v, 'a>(map: &'v ValueRef<'a>, key: &str) -> Option<&'v ValueRef<'a>> {
    let ValueRef::Map(pairs) = map else { return None };
    pairs.iter().find(|(name, _)| as_text(name) == Some(key)).map(|(_, value)| value)
}

fn as_text<'v>(value: &'v ValueRef<'_>) -> Option<&'v str> {
    if let ValueRef::String(text) = value { text.as_str() } else { None }
}

fn text<'v>(map: &'v ValueRef<'_>, key: &str) -> Result<&'v str> {
    get(map, key).and_then(as_text).ok_or_else(|| bad(key))
}

fn number(map: &ValueRef<'_>, key: &str) -> Result<u32> {
    get(map, key).and_then(|value| value.as_u64()?.try_into().ok()).ok_or_else(|| bad(key))
}

/// A list that is absent is empty.
fn list<'v, 'a>(map: &'v ValueRef<'a>, key: &str) -> Result<&'v [ValueRef<'a>]> {
    match get(map, key) {
        Some(ValueRef::Array(items)) => Ok(items),
        Some(_) => Err(bad(key)),
        None => Ok(&[]),
    }
}
