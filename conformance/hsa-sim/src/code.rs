//! What the loader reads from a code object. It goes by the ELF flags, as ROCr's does.

use crate::options::OPTIONS;
use crate::status::*;
use object::LittleEndian as Le;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use rmpv::Value;
use sim_kit::twin::number;

#[derive(Clone)]
pub struct Kernel {
    pub name: String,
    /// The name of its descriptor.
    pub symbol: String,
    /// The kind, offset and size of each.
    pub arguments: Vec<(String, usize, usize)>,
    pub block_bytes: usize,
    pub block_alignment: usize,
    pub shared_bytes: usize,
    pub private_bytes: usize,
    pub has_dynamic_stack: bool,
    pub max_threads: usize,
    pub lanes: usize,
}

pub struct Variable {
    pub name: String,
    pub size: usize,
    /// Its first bytes. The rest are zeros.
    pub initial: Vec<u8>,
}

pub fn read(object: &[u8]) -> Result<(Vec<Kernel>, Vec<Variable>)> {
    let field = |offset, size| number(object, offset, size).ok_or(INVALID_CODE_OBJECT);
    let newest_abi = if OPTIONS.version == 0 { 3 } else { 4 };
    let is_loadable = object.starts_with(b"\x7fELF")
        && [field(7, 1)?, field(16, 2)?, field(18, 2)?] == [64, 3, 224]
        && (3..=newest_abi).contains(&field(8, 1)?);
    if !is_loadable {
        return Err(INVALID_CODE_OBJECT);
    } else if !suits_gpu(field(48, 4)?) {
        return Err(INCOMPATIBLE_ARGUMENTS);
    }
    contents(object).ok_or(INVALID_CODE_OBJECT)
}

fn suits_gpu(flags: usize) -> bool {
    let processor = OPTIONS.processor;
    // Unsupported, any, off and on.
    let allows = |shift: u32, is_on: bool| [true, true, !is_on, is_on][flags >> shift & 3];
    let is_generic = flags >> 24 > 0 && processor.family.is_some_and(|it| it.1 == flags as u8);
    (processor.number == flags as u8 || is_generic) && allows(8, OPTIONS.xnack) && allows(10, true)
}

fn contents(object: &[u8]) -> Option<(Vec<Kernel>, Vec<Variable>)> {
    let sections = FileHeader64::<Le>::parse(object).ok()?.sections(Le, object).ok()?;
    let mut notes = sections.section_by_name(Le, b".note")?.1.notes(Le, object).ok()??;
    let note = std::iter::from_fn(|| notes.next().ok()?).find(|note| note.name() == b"AMDGPU")?;
    let metadata = rmpv::decode::read_value(&mut note.desc()).ok()?;
    let kernels = metadata["amdhsa.kernels"].as_array()?.iter().map(kernel);

    let (symbols, mut variables) =
        (sections.symbols(Le, object, elf::SHT_DYNSYM).ok()?, Vec::new());
    for (index, symbol) in symbols.enumerate().filter(|it| it.1.st_type() == elf::STT_OBJECT) {
        let name = str::from_utf8(symbols.symbol_name(Le, symbol).ok()?).ok()?.to_owned();
        let section = sections.section(symbols.symbol_section(Le, symbol, index).ok()??).ok()?;
        let offset = symbol.st_value(Le).checked_sub(section.sh_addr(Le))? as usize;
        let (size, bytes) = (symbol.st_size(Le) as usize, section.data(Le, object).ok()?);
        if !name.ends_with(".kd") {
            let initial = bytes.iter().skip(offset).take(size).copied().collect();
            variables.push(Variable { name, size, initial });
        }
    }
    Some((kernels.collect::<Option<_>>()?, variables))
}

fn kernel(entry: &Value) -> Option<Kernel> {
    let size = |map: &Value, key: &str| Some(map[key].as_u64()? as usize);
    let argument = |map: &Value| {
        Some((map[".value_kind"].as_str()?.into(), size(map, ".offset")?, size(map, ".size")?))
    };
    Some(Kernel {
        name: entry[".name"].as_str()?.into(),
        symbol: entry[".symbol"].as_str()?.into(),
        arguments: entry[".args"]
            .as_array()
            .into_iter()
            .flatten()
            .map(argument)
            .collect::<Option<_>>()?,
        block_bytes: size(entry, ".kernarg_segment_size")?,
        block_alignment: size(entry, ".kernarg_segment_align")?,
        shared_bytes: size(entry, ".group_segment_fixed_size")?,
        private_bytes: size(entry, ".private_segment_fixed_size")?,
        has_dynamic_stack: entry[".uses_dynamic_stack"].as_bool() == Some(true),
        max_threads: size(entry, ".max_flat_workgroup_size")?,
        lanes: size(entry, ".wavefront_size")?,
    })
}

impl Kernel {
    /// The offset and size of each parameter that the source declares.
    pub fn parameters(&self) -> impl Iterator<Item = (usize, usize)> {
        self.arguments.iter().filter(|it| !it.0.starts_with("hidden_")).map(|it| (it.1, it.2))
    }
}
