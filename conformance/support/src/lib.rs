//! Support for the C++ conformance suite: its kernel images, ways to damage them, and what the
//! process is using. No `ol` call goes through here; those use the real header and library.

use libloading::Library;
use std::{env, fs, io};

/// The name of each simulated driver, and its function that takes a bundle.
const SIMULATORS: [(&str, &str); 2] =
    [("libcuda.so.1", "cudaSimOfferBundle"), ("libhsa-runtime64.so.1", "hsaSimOfferBundle")];

#[cxx::bridge(namespace = "cts")]
mod bridge {
    /// What the process holds.
    struct Usage {
        threads: usize,
        descriptors: usize,
        mappings: usize,
        resident_bytes: usize,
    }

    /// One element of a profile. What it lacks is empty or zero.
    struct TimelineEvent {
        phase: String,
        name: String,
        track: u64,
        start: f64,
        length: f64,
        id: u64,
        /// A track's name, or a call's location.
        text: String,
    }

    extern "Rust" {
        fn timeline_events(path: &str) -> Result<Vec<TimelineEvent>>;
        fn beside_program(name: &str) -> Result<String>;
        fn kernel_image(name: &str) -> Result<Vec<u8>>;
        fn plain_image(bundle: &[u8]) -> Vec<u8>;
        fn damaged(image: &[u8], seed: u64) -> Vec<u8>;
        fn process_usage() -> Result<Usage>;
    }
}

/// The path of a file that was built with the suite.
fn beside_program(name: &str) -> io::Result<String> {
    Ok(env::current_exe()?.with_file_name(name).to_string_lossy().into_owned())
}

/// The image of the file `name` in `conformance/kernels/`, for the devices under test.
fn kernel_image(name: &str) -> io::Result<Vec<u8>> {
    let path = beside_program(&format!("kernels/{name}.bin"))?;
    fs::read(&path).map_err(|cause| io::Error::new(cause.kind(), format!("{path}: {cause}")))
}

/// For a library that reads no bundles: the first GPU image in one. A simulator is
/// shown the whole, as our own library would show it.
fn plain_image(bundle: &[u8]) -> Vec<u8> {
    for (driver, offer) in SIMULATORS {
        // SAFETY: the library under test loads the driver too, and only a simulator has this function, with this type.
        unsafe {
            let Ok(driver) = Library::new(driver) else {
                continue;
            };
            if let Ok(offer) = driver.get::<unsafe extern "C" fn(*const u8, usize)>(offer) {
                offer(bundle.as_ptr(), bundle.len());
            }
        }
    }
    let members = offload_image::bundle::members(bundle).unwrap_or_default();
    let for_gpu = members.iter().find(|member| !member.arch.is_empty());
    for_gpu.map_or(bundle, |member| member.image).to_vec()
}

/// A copy of `image` with a few bytes changed, more often near the start, where headers are.
fn damaged(image: &[u8], seed: u64) -> Vec<u8> {
    let mut state = seed;
    let mut below = |limit: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let mut copy = image.to_vec();
    for _ in 0..=below(4) {
        let reach = [64, 1024, copy.len()][below(3)].min(copy.len());
        copy[below(reach)] ^= 1 + below(255) as u8;
    }
    copy
}

fn process_usage() -> io::Result<bridge::Usage> {
    let status = fs::read_to_string("/proc/self/status")?;
    let field = |name: &str| {
        let line = status.lines().find_map(|line| line.strip_prefix(name));
        let number = line.and_then(|rest| rest.split_whitespace().next()?.parse::<usize>().ok());
        number.ok_or_else(|| io::Error::other(format!("/proc/self/status has no {name}")))
    };
    Ok(bridge::Usage {
        threads: field("Threads:")?,
        descriptors: fs::read_dir("/proc/self/fd")?.count(),
        mappings: fs::read_to_string("/proc/self/maps")?.lines().count(),
        resident_bytes: field("VmRSS:")? << 10,
    })
}

/// Fails unless the file is strictly JSON.
fn timeline_events(path: &str) -> io::Result<Vec<bridge::TimelineEvent>> {
    let events: Vec<serde_json::Value> = serde_json::from_slice(&fs::read(path)?)?;
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let convert = |event: &serde_json::Value| bridge::TimelineEvent {
        phase: text(&event["ph"]),
        name: text(&event["name"]),
        track: event["tid"].as_u64().unwrap_or_default(),
        start: event["ts"].as_f64().unwrap_or_default(),
        length: event["dur"].as_f64().unwrap_or_default(),
        id: event["id"].as_u64().unwrap_or_default(),
        text: text(&event["args"]["name"]) + &text(&event["args"]["location"]),
    };
    Ok(events.iter().map(convert).collect())
}
