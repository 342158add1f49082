//! The attributes of a stream or a kernel node that change nothing here. A program may read them back.

use crate::api::types::{cudaLaunchAttributeID, cudaLaunchAttributeValue};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Hints(BTreeMap<usize, cudaLaunchAttributeValue>);

// SAFETY: the address in an access policy is only kept, and never followed.
unsafe impl Send for Hints {}

impl Hints {
    pub fn set(&mut self, name: cudaLaunchAttributeID, value: &cudaLaunchAttributeValue) {
        // A priority is clamped to the device's range, which has only 0.
        if name != cudaLaunchAttributeID::cudaLaunchAttributePriority {
            self.0.insert(name as usize, *value);
        }
    }

    pub fn get(&self, name: cudaLaunchAttributeID) -> cudaLaunchAttributeValue {
        self.0.get(&(name as usize)).copied().unwrap_or(cudaLaunchAttributeValue { pad: [0; 64] })
    }
}
