//! Nothing here runs code for a GPU, so these tests read it for what a kernel relies on.

use crate::support::{Folder, assert_has, outcome};

const AMD_TARGETS: [&str; 4] = ["gfx90a", "gfx942", "gfx1100", "gfx1201"];

/// The instructions of a source's only kernel: PTX for `compute_90`, and otherwise AMD's.
fn instructions(file: &str, source: &str, target: &str) -> Vec<String> {
    let folder = Folder::with(&[(file, source)]);
    folder.olcc(&[file, "--target", target, "-o", "image"]).unwrap();
    let text = match target {
        "compute_90" => String::from_utf8(folder.read("image")).unwrap(),
        _ => outcome(folder.command("llvm-objdump-22").args(["-d", "image"])).unwrap(),
    };
    let code = |line: &str| Some(line.strip_prefix('\t')?.split("//").next()?.trim().to_owned());
    text.lines().filter_map(code).collect()
}

/// The places of the instructions that have one of `words` in them.
fn find(code: &[String], words: &[&str]) -> Vec<usize> {
    (0..code.len()).filter(|&at| words.iter().any(|word| code[at].contains(word))).collect()
}

const BRANCHES: [&str; 3] = [" bra", "s_cbranch_exec", "saveexec"];
const LOADS: [&str; 6] =
    ["ld.global", "ld.volatile", "global_load", "flat_load", "s_load_dword s", "s_load_b32"];
const BARRIERS: [&str; 2] = ["bar.sync", "s_barrier"];

fn for_each_gpu(source: &str, holds: impl Fn(&[String]) -> bool) {
    for target in ["compute_90", "gfx942", "gfx1201"] {
        let code = instructions("k.cu", source, target);
        assert!(holds(&code), "{target}:\n{}", code.join("\n"));
    }
}

#[test]
fn a_cuda_file_is_no_hip_file_on_any_gpu() {
    let source = "#if defined(__HIPCC__) || !defined(__CUDACC__) || __CUDA_ARCH__ < 700
        #error
        #endif
        __global__ void k(int *out) {
          static_assert(warpSize == 32 && sizeof __activemask() == 4);
          *out = out[1];
        }";
    for_each_gpu(source, |code| !find(code, &LOADS).is_empty());
}

#[test]
fn only_the_leader_runs_what_sets_its_variable() {
    let source = "__global__ void k(int *out) {
        int ticket;
        if (threadIdx.x % 32 == 0) ticket = atomicExch(out, 1);
        out[1 + threadIdx.x] = __shfl_sync(~0u, ticket, 0);
    }";
    for_each_gpu(source, |code| {
        find(code, &BRANCHES).first().is_some_and(|&branch| branch < find(code, &["atom"])[0])
    });
}

#[test]
fn a_shift_of_constants_by_the_width_gives_zero() {
    let source = "__global__ void k(unsigned *out) { *out = (1u << 32) + 0x7654321; }";
    for_each_gpu(source, |code| !find(code, &["0x7654321", "124076833"]).is_empty());
}

#[test]
fn restricted_memory_is_read_again_after_a_barrier() {
    let source = "__global__ void k(int *__restrict__ out) {
        int before = out[0];
        __syncthreads();
        if (threadIdx.x == 0) out[0] = 1234;
        __syncthreads();
        out[1 + threadIdx.x] = out[0] + before;
    }";
    for_each_gpu(source, |code| find(code, &LOADS).last() > find(code, &BARRIERS).last());
}

#[test]
fn a_plain_flag_beside_an_atomic_is_polled() {
    let source = "__device__ int flag, spins;
        __global__ void k() { while (!flag) atomicAdd(&spins, 1); }";
    for_each_gpu(source, |code| {
        let is_fresh =
            |&at: &usize| ["volatile", "sc1", "SCOPE_SYS"].iter().any(|it| code[at].contains(it));
        find(code, &LOADS).iter().any(is_fresh)
    });
}

#[test]
fn loads_with_a_cache_hint_are_not_merged() {
    let source = "__global__ void k(int *out) {
        int *p = out + threadIdx.x;
        *p = __ldcg(p) * __ldcg(p) + __ldcs(p) * __ldca(p);
    }";
    for_each_gpu(source, |code| find(code, &LOADS[..4]).len() == 4);
}

#[test]
fn results_that_cpp_leaves_undefined_are_folded_as_a_gpu_computes_them() {
    // The store stays only if the optimiser finds every one of these true.
    let source = "__global__ void k(int *out) {
        int zero = 0, width = 32;
        float big = 3e9f, none = -0.0f;
        int quotient = 6 / zero;
        if ((1u << width) == 0 && -8 >> width == -1 && (int)big == 2147483647 && (unsigned)-big == 0 &&
            !signbit(fmaxf(none, 0.0f)) && signbit(fminf(0.0f, none)) && (quotient | 1) != 0)
            *out = 0x12345;
    }";
    for_each_gpu(source, |code| {
        find(code, &["74565", "0x12345"]).len() == 1 && find(code, &BRANCHES).is_empty()
    });
}

#[test]
fn amd_atomics_work_on_host_memory() {
    // Across PCIe only integer addition, exchange and compare-and-swap are atomic.
    for call in [
        "atomicAdd_system((float *)p, 1)",
        "atomicMax_system(p, x)",
        "atomicOr_system(p, x)",
        "atomicAdd((double *)p, 1)",
    ] {
        let source =
            format!("__global__ void k(int *p, int x) {{ p += 2 * threadIdx.x; {call}; }}");
        for target in AMD_TARGETS {
            let code = instructions("k.cu", &source, target);
            let is_loop = find(&code, &["_atomic_"]) == find(&code, &["_atomic_cmpswap"]);
            // These have the instructions for all memory, as long as the scope allows for it.
            let has_instruction = match target {
                "gfx942" | "gfx1201" => {
                    !call.contains("_system") || !find(&code, &[" sc1", "SCOPE_SYS"]).is_empty()
                }
                _ => false,
            };
            assert!(is_loop || has_instruction, "{call} on {target}:\n{}", code.join("\n"));
        }
    }
}

#[test]
fn amd_stores_are_released_before_a_barrier() {
    let source = "#include <gpuintrin.h>
        static __gpu_local int tile[256] __attribute__((loader_uninitialized));
        __gpu_kernel void k(int *out) {
            tile[__gpu_thread_id_x()] = __gpu_thread_id_x();
            __gpu_sync_threads();
            out[__gpu_thread_id_x()] = tile[255 - __gpu_thread_id_x()];
        }";
    for target in AMD_TARGETS {
        let code = instructions("k.c", source, target);
        let between = find(&code, &["ds_write", "ds_store"])[0]..find(&code, &BARRIERS)[0];
        let waits = find(&code[between], &["lgkmcnt(0)", "dscnt 0x0"]);
        assert!(!waits.is_empty(), "{target}:\n{}", code.join("\n"));
    }
}

#[test]
fn an_amd_thread_exits_alone() {
    let source = "#include <gpuintrin.h>
        __attribute__((noinline)) void leave_if(int odd) { if (odd) __gpu_exit(); }
        __gpu_kernel void k(int *out) { leave_if(__gpu_thread_id_x() % 2); out[__gpu_thread_id_x()] = 1; }";
    for target in AMD_TARGETS {
        let code = instructions("k.c", source, target);
        let (stores, ends) = (find(&code, &["_store_"]), find(&code, &["s_endpgm"]));
        assert!(
            ends.len() == 1 && stores.len() == 1 && stores < ends,
            "{target}:\n{}",
            code.join("\n")
        );
    }
    let recursive = "#include <gpuintrin.h>
        int down(int n) { if (n == 9) __gpu_exit(); return n ? down(n - 1) * down(n / 2) : 1; }
        __gpu_kernel void k(int *out) { *out = down(*out); }";
    let refusal = Folder::with(&[("k.c", recursive)]).olcc(&["k.c", "--target", "gfx942"]);
    assert_has(&refusal.unwrap_err(), &["k.c:2", "__gpu_exit cannot be in", "as down is"]);
}

#[test]
fn an_amd_kernel_may_have_a_plain_shared_variable() {
    let source = "#include <gpuintrin.h>
        __gpu_kernel void k(int *p) {
            static __gpu_local int s[64];
            s[__gpu_thread_id_x()] = *p;
            __gpu_sync_threads();
            *p = s[p[1]];
        }";
    assert_eq!(find(&instructions("k.c", source, "gfx942"), &["ds_write", "ds_read"]).len(), 2);
}

#[test]
fn on_amd_a_printed_record_is_reserved_then_written_back_and_then_marked_complete() {
    let source = "__global__ void k(int n) { assert(printf(\"%d %s\", n, \"text\") == 2); }";
    let code = instructions("k.cu", source, "gfx942");
    // `sc1` is the scope of the whole system, and the mark is the last store of 16 bits.
    let (reserve, mark) = (find(&code, &["atomic_add_x2"])[0], find(&code, &["store_short"]));
    let mark = *mark.iter().rfind(|&&at| code[at].ends_with("sc0 sc1")).unwrap();
    let write_back = find(&code[..mark], &["buffer_wbl2 sc0 sc1"]).pop().unwrap();
    assert!(code[reserve].ends_with("sc1") && reserve < write_back, "{}", code.join("\n"));
    assert!(!find(&code[write_back..mark], &["s_waitcnt vmcnt(0)"]).is_empty());
    assert!(!find(&code, &["s_trap"]).is_empty());
}
