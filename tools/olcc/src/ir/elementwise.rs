//! The instructions that work on vectors as they do on scalars.

use super::{Opcode, Value};

const INTRINSICS: &str = "bitreverse bswap canonicalize ceil copysign ctpop fabs floor fma \
    fmuladd fshl fshr maximum maximumnum maxnum minimum minimumnum minnum nearbyint rint round \
    roundeven sadd.sat smax smin sqrt ssub.sat trunc uadd.sat umax umin usub.sat";

impl Value {
    /// Whether the same operation takes a vector for each operand, and is harmless for any element.
    pub fn is_elementwise(self) -> bool {
        use Opcode::*;
        match self.opcode() {
            Some(LLVMICmp | LLVMFCmp | LLVMSelect | LLVMFNeg | LLVMFreeze) => true,
            Some(LLVMCall) => self
                .intrinsic()
                .is_some_and(|name| INTRINSICS.split_whitespace().any(|known| known == name)),
            Some(LLVMFRem) => false,
            _ => self.is_cast() || self.is_binary() && !self.is_division(),
        }
    }
}
