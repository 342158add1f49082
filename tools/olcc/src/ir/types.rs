//! Types, and their constants.

use std::fmt;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;

use super::{Kind, LAYOUT, Value, context, raw, take_message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    pub fn void() -> Self {
        Self(llvm!(LLVMVoidTypeInContext(context())))
    }

    pub fn int(bits: u32) -> Self {
        Self(llvm!(LLVMIntTypeInContext(context(), bits)))
    }

    pub fn half() -> Self {
        Self(llvm!(LLVMHalfTypeInContext(context())))
    }

    pub fn bfloat() -> Self {
        Self(llvm!(LLVMBFloatTypeInContext(context())))
    }

    pub fn float() -> Self {
        Self(llvm!(LLVMFloatTypeInContext(context())))
    }

    pub fn double() -> Self {
        Self(llvm!(LLVMDoubleTypeInContext(context())))
    }

    pub fn pointer() -> Self {
        Self(llvm!(LLVMPointerTypeInContext(context(), 0)))
    }

    pub fn pointer_in(address_space: u32) -> Self {
        Self(llvm!(LLVMPointerTypeInContext(context(), address_space)))
    }

    pub fn function(result: Self, parameters: &[Self]) -> Self {
        Self(llvm!(LLVMFunctionType(result.0, raw(parameters), parameters.len() as u32, 0)))
    }

    pub fn structure(fields: &[Self]) -> Self {
        Self(llvm!(LLVMStructTypeInContext(context(), raw(fields), fields.len() as u32, 0)))
    }

    /// The fields of a struct, or the elements of an array or vector.
    pub fn parts(self) -> Option<Vec<Self>> {
        match self.kind() {
            Kind::LLVMStructTypeKind => Some(
                (0..llvm!(LLVMCountStructElementTypes(self.0))).map(|i| self.field(i).0).collect(),
            ),
            Kind::LLVMArrayTypeKind => {
                Some(vec![self.element(); llvm!(LLVMGetArrayLength2(self.0)) as usize])
            }
            Kind::LLVMVectorTypeKind => Some(vec![self.element(); self.length() as usize]),
            _ => None,
        }
    }

    /// Whether this is a number or pointer of 1, 2, 4 or 8 bytes.
    pub fn is_machine_scalar(self) -> bool {
        self.is_float()
            || self.is_pointer()
            || self.is_int() && matches!(self.bits(), 8 | 16 | 32 | 64)
    }

    pub fn vector(self, length: u32) -> Self {
        Self(llvm!(LLVMVectorType(self.0, length)))
    }

    pub fn array(self, length: u64) -> Self {
        Self(llvm!(LLVMArrayType2(self.0, length)))
    }

    pub fn kind(self) -> Kind {
        llvm!(LLVMGetTypeKind(self.0))
    }

    pub fn is_void(self) -> bool {
        self.kind() == Kind::LLVMVoidTypeKind
    }

    pub fn is_int(self) -> bool {
        self.kind() == Kind::LLVMIntegerTypeKind
    }

    pub fn is_bool(self) -> bool {
        self == Self::int(1)
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == Kind::LLVMPointerTypeKind
    }

    pub fn is_vector(self) -> bool {
        self.kind() == Kind::LLVMVectorTypeKind
    }

    pub fn is_float(self) -> bool {
        use Kind::*;
        matches!(self.kind(), LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind)
    }

    pub fn address_space(self) -> u32 {
        llvm!(LLVMGetPointerAddressSpace(self.0))
    }

    /// The element type of a vector or array.
    pub fn element(self) -> Self {
        Self(llvm!(LLVMGetElementType(self.0)))
    }

    /// The element type of a vector, and any other type itself.
    pub fn scalar(self) -> Self {
        if self.is_vector() { self.element() } else { self }
    }

    /// `scalar`, or if this is a vector, one of as many of those.
    pub fn with_scalar(self, scalar: Self) -> Self {
        if self.is_vector() { scalar.vector(self.length()) } else { scalar }
    }

    /// The length of a vector.
    pub fn length(self) -> u32 {
        llvm!(LLVMGetVectorSize(self.0))
    }

    /// The type and byte offset of a struct's field.
    pub fn field(self, index: u32) -> (Self, u64) {
        let ty = Self(llvm!(LLVMStructGetTypeAtIndex(self.0, index)));
        (ty, llvm!(LLVMOffsetOfElement(LAYOUT.get(), self.0, index)))
    }

    pub fn bits(self) -> u32 {
        llvm!(LLVMSizeOfTypeInBits(LAYOUT.get(), self.0)) as u32
    }

    /// The distance in bytes between two elements of an array of this type.
    pub fn size(self) -> u64 {
        llvm!(LLVMABISizeOfType(LAYOUT.get(), self.0))
    }

    pub fn alignment(self) -> u32 {
        llvm!(LLVMABIAlignmentOfType(LAYOUT.get(), self.0))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn ones(self) -> Value {
        Value(llvm!(LLVMConstAllOnes(self.0)))
    }

    pub fn poison(self) -> Value {
        Value(llvm!(LLVMGetPoison(self.0)))
    }

    pub fn undefined(self) -> Value {
        Value(llvm!(LLVMGetUndef(self.0)))
    }

    /// A floating-point constant, rounded to this type; in every lane if it is a vector.
    pub fn real(self, value: f64) -> Value {
        Value(llvm!(LLVMConstReal(self.0, value)))
    }

    /// An integer constant, wrapped to this type's width; in every lane if it is a vector.
    pub fn constant(self, value: i64) -> Value {
        if self.is_vector() {
            return Value::vector(&vec![self.element().constant(value); self.length() as usize]);
        }
        let unused_bits = 64u32.saturating_sub(self.bits());
        Value(llvm!(LLVMConstInt(self.0, (value << unused_bits >> unused_bits) as u64, 1)))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&take_message(llvm!(LLVMPrintTypeToString(self.0))))
    }
}
