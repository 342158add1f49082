//! Rewords clang's errors where the cause is a part of CUDA that olcc leaves out.
//!
//! To clang such a name is just undeclared. Going by its spelling covers a toolkit's every function
//! without listing one.

use super::{Device, Language};
use crate::Error;

const LACKING: &str = "liboffload does not provide this part of the API";
const TEXTURE_REFERENCES: &str = "CUDA 12 has no texture or surface references; use an object";
const NO_CCCL: &str = "install Thrust, CUB and libcu++, which are conda-forge's package cccl, and name \
    their folder with -I or their prefix with CCCL_ROOT";

/// How clang starts to say that it does not know a name.
const UNKNOWN: [&str; 4] = [
    "use of undeclared identifier ",
    "unknown type name ",
    "no template named ",
    "variable has incomplete type ",
];

/// CCCL's libraries, by how the names of their headers start.
const CCCL: &str = "cub/ cuda/ nv/ thrust/";
/// The same for those of which we have a part.
const PARTS: &str = "cooperative_groups/ cublas cuda_ cudaGL curand hip/ nvtx";
/// The same for the toolkits' other libraries.
const LIBRARIES: &str = "cudnn cufft cufile cupti cusolver cusparse cutensor hipblas hipcub/ hipfft \
    hiprand hipsparse nccl npp nvJitLink nvjpeg nvml nvrtc rocblas rocprim/";

pub fn unsupported(failure: Error, language: Language, device: &Device) -> Error {
    let Error::Source(messages) = &failure else { return failure };
    let reword = |line: &str| {
        let (place, complaint) = line.split_once("error: ")?;
        Some(format!("{place}error: {}", reason(complaint, language)?))
    };
    let lines =
        messages.lines().map(|line| reword(line).unwrap_or_else(|| summary(line, device)) + "\n");
    Error::Source(lines.collect())
}

/// clang's last line names the GPU that it believed in.
pub fn summary(line: &str, device: &Device) -> String {
    match line.split_once(" generated when compiling for ") {
        Some((count, _)) if count.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("{count} generated when compiling for {}.", device.name)
        }
        _ => line.into(),
    }
}

fn reason(complaint: &str, language: Language) -> Option<String> {
    let missing_header = complaint.strip_suffix("' file not found").and_then(|it| it.get(1..));
    let unknown = UNKNOWN.iter().find_map(|start| complaint.strip_prefix(start));
    let unknown = unknown.and_then(|rest| rest.trim_start_matches('\'').split(['\'', ';']).next());
    if !language.is_cuda_like() {
        let is_cuda = matches!(unknown, Some("__global__" | "__device__"))
            || matches!(missing_header, Some("cuda_runtime.h" | "hip/hip_runtime.h"));
        return is_cuda.then(|| format!("{complaint}; CUDA and HIP sources end in .cu or .hip"));
    }
    if let Some(header) = missing_header {
        let is_in = |starts: &str| starts.split_whitespace().any(|start| header.starts_with(start));
        let reason = match header {
            "cublas.h" => "liboffload has only the newer API, in cublas_v2.h",
            _ if is_in(CCCL) => NO_CCCL,
            _ if is_in(PARTS) => LACKING,
            _ => is_in(LIBRARIES).then_some("liboffload does not provide this library")?,
        };
        return Some(format!("{complaint}: {reason}"));
    }
    let is_for_host = complaint.contains("__host__ function") && complaint.contains("from __");
    if is_for_host && complaint.contains("'cuda")
        || complaint.starts_with("no matching function for call to 'cudaDeviceSynchronize'")
    {
        return Some(format!("{complaint}: a kernel cannot call the runtime API"));
    }
    let name = unknown?;
    let is_reference = ["texture", "surface"].contains(&name)
        || ["cudaBind", "cudaUnbind"].iter().any(|start| name.starts_with(start));
    let reason = is_reference.then_some(TEXTURE_REFERENCES).or(is_api(name).then_some(LACKING));
    Some(format!("{name}: {}", reason?))
}

fn is_api(name: &str) -> bool {
    let mut rests = ["cuda", "hip", "cu"].into_iter().filter_map(|start| name.strip_prefix(start));
    rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
}
