//! Texture and surface objects.

use super::*;
use crate::array::Format;
use crate::runtime;
use crate::texture::{MAX_LINEAR, Object};

#[unsafe(no_mangle)]
pub extern "C" fn cudaCreateTextureObject(
    pTexObject: Option<&mut cudaTextureObject_t>,
    pResDesc: Option<&cudaResourceDesc>,
    pTexDesc: Option<&cudaTextureDesc>,
    pResViewDesc: Option<&cudaResourceViewDesc>,
) -> cudaError_t {
    call(|| {
        let (resource, sampling) = (given(pResDesc, "pResDesc")?, given(pTexDesc, "pTexDesc")?);
        answer(pTexObject, "pTexObject", || Object::create(resource, Some(sampling), pResViewDesc))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDestroyTextureObject(texObject: cudaTextureObject_t) -> cudaError_t {
    call(|| Object::destroy(texObject, true))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetTextureObjectResourceDesc(
    pResDesc: Option<&mut cudaResourceDesc>,
    texObject: cudaTextureObject_t,
) -> cudaError_t {
    call(|| answer(pResDesc, "pResDesc", || Ok(Object::get(texObject, true)?.resource)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetTextureObjectTextureDesc(
    pTexDesc: Option<&mut cudaTextureDesc>,
    texObject: cudaTextureObject_t,
) -> cudaError_t {
    call(|| {
        answer(pTexDesc, "pTexDesc", || {
            given(Object::get(texObject, true)?.sampling, "the description")
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetTextureObjectResourceViewDesc(
    pResViewDesc: Option<&mut cudaResourceViewDesc>,
    texObject: cudaTextureObject_t,
) -> cudaError_t {
    call(|| {
        answer(pResViewDesc, "pResViewDesc", || {
            given(Object::get(texObject, true)?.view, "the texture's view")
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetTexture1DLinearMaxWidth(
    maxWidthInElements: Option<&mut usize>,
    fmtDesc: Option<&cudaChannelFormatDesc>,
    device: c_int,
) -> cudaError_t {
    call(|| {
        runtime::device(device).and(Format::of(given(fmtDesc, "fmtDesc")?))?;
        answer(maxWidthInElements, "maxWidthInElements", || Ok(MAX_LINEAR as usize))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaCreateSurfaceObject(
    pSurfObject: Option<&mut cudaSurfaceObject_t>,
    pResDesc: Option<&cudaResourceDesc>,
) -> cudaError_t {
    call(|| {
        answer(pSurfObject, "pSurfObject", || {
            Object::create(given(pResDesc, "pResDesc")?, None, None)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDestroySurfaceObject(surfObject: cudaSurfaceObject_t) -> cudaError_t {
    call(|| Object::destroy(surfObject, false))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetSurfaceObjectResourceDesc(
    pResDesc: Option<&mut cudaResourceDesc>,
    surfObject: cudaSurfaceObject_t,
) -> cudaError_t {
    call(|| answer(pResDesc, "pResDesc", || Ok(Object::get(surfObject, false)?.resource)))
}
