//! The facts about a GPU.

use crate::agents::{Agents, Pools};
use crate::runtime::ffi::*;
use crate::runtime::{Outcome, Runtime, ask, collect, if_known};
use offload_hal::{DeviceInfo, DeviceKind, VectorWidths};
use offload_image::amd::Arch;
use std::ops::RangeInclusive;

pub(crate) const VENDOR: &str = "AMD";
const PCI_VENDOR_ID: u32 = 0x1002;
/// What a GPU without a serial number gives for its UUID.
const NO_UUID: &str = "GPU-XX";

pub(crate) struct Facts {
    pub(crate) info: DeviceInfo,
    pub(crate) agent: hsa_agent_t,
    pub(crate) all_agents: Agents,
    pub(crate) pools: Pools,
    pub(crate) profile: hsa_profile_t,
    /// Its own instruction set, and then any generic ones.
    pub(crate) isas: Vec<Arch>,
    /// How many packets a ring may have.
    pub(crate) ring_sizes: RangeInclusive<u32>,
    pub(crate) max_rings: u32,
    /// The compute units that a cooperative launch can count on.
    pub(crate) cooperative_units: u32,
    pub(crate) waves_per_unit: u32,
    pub(crate) simds_per_unit: u32,
}

pub(crate) fn read(hsa: &Runtime, agents: &Agents, agent: hsa_agent_t) -> Outcome<Facts> {
    let number = |attribute| hsa.agent_info::<u32>(agent, attribute);
    let name = |attribute| hsa.agent_info::<[u8; 64]>(agent, attribute).map(|it| text(&it));
    let (pools, isas) = (agents.pools_of(hsa, agent)?, isas(hsa, agent)?);
    let processor = name(HSA_AGENT_INFO_NAME)?;
    let mut uid = name(HSA_AMD_AGENT_INFO_UUID)?;
    // Partitions of one GPU may share its serial number.
    let has_same = |&other: &hsa_agent_t| {
        let theirs = hsa.agent_info::<[u8; 64]>(other, HSA_AMD_AGENT_INFO_UUID)?;
        Ok(usize::from(text(&theirs) == uid))
    };
    if uid == NO_UUID || agents.gpus.iter().map(has_same).sum::<Outcome<usize>>()? > 1 {
        uid += &format!("-node{}", number(HSA_AMD_AGENT_INFO_DRIVER_NODE_ID)?);
    }
    let product = Some(name(HSA_AMD_AGENT_INFO_PRODUCT_NAME)?).filter(|name| !name.is_empty());
    let max_group = hsa.agent_info::<[u16; 3]>(agent, HSA_AGENT_INFO_WORKGROUP_MAX_DIM)?;
    let compute_units = number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?;
    let waves_per_unit = number(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU)?;
    let warp_size = number(HSA_AGENT_INFO_WAVEFRONT_SIZE)?;
    let cooperative_units =
        match if_known(hsa.agent_info(agent, HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES))? {
            None | Some(0u8) => 0,
            Some(_) => if_known(number(HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT))?
                .unwrap_or(compute_units),
        };
    let info = DeviceInfo {
        kind: DeviceKind::Gpu,
        product_name: product.unwrap_or_else(|| processor.clone()),
        architecture: isas.first().map_or(&processor, |own| &own.processor).clone(),
        name: processor,
        uuid: [0; 16],
        uid,
        vendor: VENDOR.into(),
        vendor_id: PCI_VENDOR_ID,
        driver_version: hsa.version.to_string(),
        compute_units,
        clock_mhz: number(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)?,
        memory_clock_mhz: number(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY)?,
        memory_bus_bits: number(HSA_AMD_AGENT_INFO_MEMORY_WIDTH)?,
        cache_bytes: hsa.agent_info::<[u32; 4]>(agent, HSA_AGENT_INFO_CACHE_SIZE)?[1].into(),
        pci_address: number(HSA_AMD_AGENT_INFO_DOMAIN)? << 16 | number(HSA_AMD_AGENT_INFO_BDFID)?,
        max_unit_threads: waves_per_unit * warp_size,
        warp_size,
        max_group_threads: number(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)?,
        max_group: max_group.map(u32::from),
        // The header says threads, but ROCr gives either the most that a packet holds or, in later
        // versions, HIP's limits on groups.
        max_grid: hsa.agent_info(agent, HSA_AGENT_INFO_GRID_MAX_DIM)?,
        max_shared_bytes: pools.shared_bytes,
        memory_bytes: pools.device_bytes as u64,
        max_allocation_bytes: pools.max_allocation_bytes as u64,
        shares_host_memory: false,
        has_half: true,
        has_cooperative_launch: cooperative_units > 0,
        vector_widths: VectorWidths {
            char: 4,
            short: 2,
            int: 1,
            long: 1,
            float: 1,
            double: 1,
            half: 2,
        },
    };
    Ok(Facts {
        info,
        agent,
        all_agents: agents.clone(),
        pools,
        profile: number(HSA_AGENT_INFO_PROFILE)?,
        isas,
        ring_sizes: number(HSA_AGENT_INFO_QUEUE_MIN_SIZE)?..=number(HSA_AGENT_INFO_QUEUE_MAX_SIZE)?,
        max_rings: number(HSA_AGENT_INFO_QUEUES_MAX)?,
        cooperative_units,
        waves_per_unit,
        simds_per_unit: number(HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU)?,
    })
}

fn isas(hsa: &Runtime, agent: hsa_agent_t) -> Outcome<Vec<Arch>> {
    let mut found = Vec::new();
    // SAFETY: the callback and its data belong together, and each query has room for its answer.
    unsafe {
        for isa in collect(|visit, data| hsa.hsa_agent_iterate_isas(agent, visit, data))? {
            let length: u32 =
                ask(|value| hsa.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, value))?;
            // The header and ROCr disagree on whether the length counts the NUL.
            let mut name = vec![0u8; length as usize + 1];
            hsa.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast())?;
            found.extend(Arch::parse(&text(&name)));
        }
    }
    found.sort_by_key(Arch::is_generic);
    Ok(found)
}

fn text(bytes: &[u8]) -> String {
    let before_nul = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(before_nul).trim().into()
}
