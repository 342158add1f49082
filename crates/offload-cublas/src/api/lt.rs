//! cuBLASLt.

use super::*;
use crate::lt::descriptors::*;
use crate::lt::{self, Heuristic};

exports! {
    INTERNAL_ERROR;

    [cublasLtMatrixLayoutCreate] (it: Option<&mut Handle>, stored: int, rows: u64, columns: u64, ld: i64) =>
        LAYOUTS.create(it, || Ok(Layout::new(stored, [rows, columns], ld)));
    [cublasLtMatmulDescCreate] (it: Option<&mut Handle>, compute: int, scale: int) =>
        MATMULS.create(it, || Ok(Matmul::new(compute, scale)));
    [cublasLtMatmulPreferenceCreate] (it: Option<&mut Handle>) =>
        PREFERENCES.create(it, || Ok(Preference::DEFAULT));

    [cublasLtMatrixLayoutDestroy: Layout, cublasLtMatmulDescDestroy: Matmul,
     cublasLtMatmulPreferenceDestroy: Preference]
    (it: Handle) => if it == Handle::NULL { Ok(()) } else { T::all().destroy(it) };

    [cublasLtMatrixLayoutSetAttribute: Layout, cublasLtMatmulDescSetAttribute: Matmul,
     cublasLtMatmulPreferenceSetAttribute: Preference]
    (it: Handle, attribute: int, buffer: Address, size: usize) => set::<T>(it, attribute, buffer, size);

    [cublasLtMatrixLayoutGetAttribute: Layout, cublasLtMatmulDescGetAttribute: Matmul,
     cublasLtMatmulPreferenceGetAttribute: Preference]
    (it: Handle, attribute: int, buffer: Address, size: usize, written: Option<&mut usize>) =>
        get::<T>(it, attribute, buffer, size, written);

    [cublasLtMatmulAlgoGetHeuristic]
    (handle: Handle, matmul: Handle, a: Handle, b: Handle, c: Handle, d: Handle, preference: Handle,
     wanted: int, results: Option<&mut Heuristic>, count: Option<&mut int>) =>
        lt::heuristic([handle, matmul, preference], [a, b, c, d], wanted, results, count);

    [cublasLtMatmul]
    (handle: Handle, matmul: Handle, alpha: Address, a: Address, a_layout: Handle, b: Address,
     b_layout: Handle, beta: Address, c: Address, c_layout: Handle, d: Address, d_layout: Handle,
     _algorithm: Address, _workspace: Address, _workspace_bytes: usize, stream: Stream) => {
        let layouts = [a_layout, b_layout, c_layout, d_layout];
        lt::matmul(handle, matmul, [alpha, beta], layouts, [a, b, c, d], stream)
    };
}
