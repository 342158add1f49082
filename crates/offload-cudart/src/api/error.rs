//! Each thread's last error, and the texts of errors.

use super::*;
use crate::status::LAST_ERROR;
use crate::{kernel, runtime};
use heck::ToSnakeCase;
use std::ffi::CString;
use std::sync::LazyLock;
use strum::{EnumMessage, IntoEnumIterator};

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetLastError() -> cudaError_t {
    let error = cudaPeekAtLastError();
    LAST_ERROR.set(cudaError::cudaSuccess);
    error
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaPeekAtLastError() -> cudaError_t {
    kernel::forget_refusal();
    match LAST_ERROR.get() {
        cudaError::cudaSuccess => (runtime::check_process().err())
            .or_else(runtime::known_failure)
            .map_or(cudaError::cudaSuccess, |failure| failure.code),
        error => error,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetErrorName(error: MaybeUninit<cudaError_t>) -> *const c_char {
    text(error, |texts| &texts.name)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetErrorString(error: MaybeUninit<cudaError_t>) -> *const c_char {
    text(error, |texts| &texts.meaning)
}

#[unsafe(no_mangle)]
pub extern "C" fn __offloadGetHipErrorName(error: MaybeUninit<cudaError_t>) -> *const c_char {
    text(error, |texts| &texts.hip_name)
}

struct Texts {
    error: cudaError,
    name: CString,
    hip_name: CString,
    meaning: CString,
}

fn text(error: MaybeUninit<cudaError>, pick: fn(&Texts) -> &CString) -> *const c_char {
    static ALL: LazyLock<Vec<Texts>> = LazyLock::new(|| cudaError::iter().map(texts).collect());
    let error = choice(error, cudaError::from_repr, "error").ok();
    let texts = ALL.iter().find(|texts| Some(texts.error) == error);
    texts.map_or(c"unrecognized error code", |texts| pick(texts)).as_ptr()
}

fn texts(error: cudaError) -> Texts {
    let name = format!("{error:?}");
    let hip_name = match error {
        cudaError::cudaErrorMemoryAllocation => "hipErrorOutOfMemory".into(),
        cudaError::cudaErrorInvalidResourceHandle => "hipErrorInvalidHandle".into(),
        _ => name.replacen("cuda", "hip", 1),
    };
    let spelled = name.trim_start_matches("cudaError").to_snake_case().replace('_', " ");
    let meaning = error.get_documentation().map_or(spelled, String::from);
    let [name, hip_name, meaning] =
        [name, hip_name, meaning].map(|text| CString::new(text).unwrap_or_default());
    Texts { error, name, hip_name, meaning }
}
