//! The attributes of a stream or a kernel node that change nothing here. A program may read them back.

use crate::api::types::{UnnamedCluster, cudaLaunchAttributeID, cudaLaunchAttributeValue};
use crate::status::Result;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Hints(BTreeMap<usize, cudaLaunchAttributeValue>);

// SAFETY: the address in an access policy is only kept, and never followed.
unsafe impl Send for Hints {}

/// Refuses what would be more than a hint.
pub fn check(name: cudaLaunchAttributeID, value: &cudaLaunchAttributeValue) -> Result {
    if name == cudaLaunchAttributeID::cudaLaunchAttributeClusterDimension {
        // SAFETY: the name says which member the program has set.
        let UnnamedCluster { x, y, z } = unsafe { value.clusterDim };
        require!(
            [x, y, z] == [1; 3],
            cudaErrorNotSupported,
            "clusterDim is {:?}; expected a single block, since no device has clusters",
            [x, y, z]
        );
    }
    Ok(())
}

impl Hints {
    pub fn set(&mut self, name: cudaLaunchAttributeID, value: &cudaLaunchAttributeValue) -> Result {
        check(name, value)?;
        // A priority is clamped to the device's range, which has only 0.
        if name != cudaLaunchAttributeID::cudaLaunchAttributePriority {
            self.0.insert(name as usize, *value);
        }
        Ok(())
    }

    pub fn get(&self, name: cudaLaunchAttributeID) -> cudaLaunchAttributeValue {
        self.0.get(&(name as usize)).copied().unwrap_or(cudaLaunchAttributeValue { pad: [0; 64] })
    }
}
