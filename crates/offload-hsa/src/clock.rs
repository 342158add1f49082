//! The runtime's system clock, on which it gives the times of packets.

use crate::runtime::ffi::*;
use crate::stream::HsaStream;
use offload_gpu::Clock;
use offload_hal::Result;
use std::time::Duration;

impl Clock for HsaStream {
    type Reading = u64;

    fn read(&self, _: Duration) -> Result<Option<u64>> {
        let gpu = &self.track.gpu;
        gpu.hsa.system_info(HSA_SYSTEM_INFO_TIMESTAMP).map(Some).map_err(|it| gpu.error(it))
    }

    fn between(&self, start: &u64, end: &u64) -> Result<i64> {
        let ticks = i128::from(end.wrapping_sub(*start) as i64);
        Ok((ticks * 1_000_000_000 / i128::from(self.track.gpu.hsa.ticks_per_second.max(1))) as i64)
    }
}
