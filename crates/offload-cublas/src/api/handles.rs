//! Handles and their settings, copies, and facts about the library.

use super::*;
use crate::context::{self, CONTEXTS, copy, get, set};
use crate::status::{choice, describe, given};
use offload_cudalib::Status;
use std::ffi::c_char;

/// That of the toolkit whose macros programs see.
const VERSION: [int; 3] = [12, 0, 0];
const VERSION_NUMBER: int = VERSION[0] * 10_000;
/// The bit of a `cublasMath_t` that goes with any of its modes.
const NO_REDUCED_PRECISION: int = 16;

exports! {
    INTERNAL_ERROR;

    [cublasCreate, cublasLtCreate, cublasXtCreate] (handle: Option<&mut Handle>) => context::create(handle);
    [cublasDestroy, cublasLtDestroy, cublasXtDestroy] (handle: Handle) => CONTEXTS.destroy(handle);

    [cublasSetStream] (handle: Handle, stream: Stream) => CONTEXTS.with(handle, |it| {
        it.stream = stream;
        Ok(())
    });
    [cublasSetPointerMode] (handle: Handle, mode: int) =>
        set(handle, mode, matches!(mode, 0 | 1), |it| &mut it.pointer_mode);
    [cublasSetAtomicsMode] (handle: Handle, mode: int) =>
        set(handle, mode, matches!(mode, 0 | 1), |it| &mut it.atomics_mode);
    [cublasSetMathMode] (handle: Handle, mode: int) =>
        set(handle, mode, matches!(mode & !NO_REDUCED_PRECISION, 0..=4), |it| &mut it.math_mode);
    [cublasSetSmCountTarget] (handle: Handle, count: int) =>
        set(handle, count, count >= 0, |it| &mut it.sm_count);
    [cublasSetWorkspace] (handle: Handle, workspace: Address, _bytes: usize) =>
        context::set_workspace(handle, workspace);

    [cublasGetStream] (handle: Handle, stream: Option<&mut Stream>) => get(handle, stream, |it| it.stream);
    [cublasGetPointerMode] (handle: Handle, mode: Option<&mut int>) => get(handle, mode, |it| it.pointer_mode);
    [cublasGetAtomicsMode] (handle: Handle, mode: Option<&mut int>) => get(handle, mode, |it| it.atomics_mode);
    [cublasGetMathMode] (handle: Handle, mode: Option<&mut int>) => get(handle, mode, |it| it.math_mode);
    [cublasGetSmCountTarget] (handle: Handle, count: Option<&mut int>) => get(handle, count, |it| it.sm_count);

    [cublasGetVersion] (_handle: Handle, version: Option<&mut int>) =>
        given(version, "version").map(|it| *it = VERSION_NUMBER);
    [cublasGetProperty, cublasLtGetProperty] (which: int, value: Option<&mut int>) => {
        *given(value, "value")? = choice(which, |index| VERSION.get(index).copied(), "type")?;
        Ok(())
    };

    [cublasSetVector, cublasGetVector] (n: int, size: int, x: Address, incx: int, y: Address, incy: int) =>
        copy([1, n, size], (x, incx), (y, incy), None);
    [cublasSetVectorAsync, cublasGetVectorAsync]
    (n: int, size: int, x: Address, incx: int, y: Address, incy: int, stream: Stream) =>
        copy([1, n, size], (x, incx), (y, incy), Some(stream));
    [cublasSetMatrix, cublasGetMatrix]
    (rows: int, columns: int, size: int, a: Address, lda: int, b: Address, ldb: int) =>
        copy([rows, columns, size], (a, lda), (b, ldb), None);
    [cublasSetMatrixAsync, cublasGetMatrixAsync]
    (rows: int, columns: int, size: int, a: Address, lda: int, b: Address, ldb: int, stream: Stream) =>
        copy([rows, columns, size], (a, lda), (b, ldb), Some(stream));
}

#[unsafe(no_mangle)]
extern "C" fn cublasGetStatusName(status: Status) -> *const c_char {
    describe(status).0.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn cublasGetStatusString(status: Status) -> *const c_char {
    describe(status).1.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetVersion() -> usize {
    VERSION_NUMBER as usize
}
