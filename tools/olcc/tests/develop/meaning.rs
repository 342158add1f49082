//! What a GPU accepts and defines, beyond the random kernels that are compared with a model of one.

use offload_exec::Fault;

use crate::harness::{Shape, Target, address, compile, expect, run, targets};
use crate::support::{Folder, quick};

const ALL_TARGETS: [&str; 6] = ["--target", "cpu", "--target", "sm_90", "--target", "gfx942"];

fn listing_for_all_targets(file: &str, source: &str) -> String {
    let folder = Folder::with(&[(file, source)]);
    folder.olcc(&[&[file, "-o", "image"], &ALL_TARGETS[..]].concat()).unwrap();
    folder.olcc(&["--list", "image"]).unwrap()
}

#[test]
fn host_code_may_name_any_device_symbol() {
    let source = "static __constant__ int bias, levels[4];
        static __device__ int counter;
        extern __device__ int theirs;
        __global__ void elsewhere(int *);
        const void *all[] = {(void *)elsewhere, &bias, levels, &counter, &theirs};
        __global__ void k(int *out) { *out = bias + levels[*out] + counter++; }";
    let listing = listing_for_all_targets("k.cu", source);
    assert!(listing.matches("bias").count() >= 3, "{listing}");
}

#[test]
fn names_need_not_be_ascii() {
    let source = "__device__ int größe;
        __global__ void añadir(int *out) { __shared__ int ñ[2]; ñ[threadIdx.x] = größe; __syncthreads(); *out = ñ[1]; }";
    let listing = listing_for_all_targets("k.cu", source);
    assert!(listing.matches("= añadir(int*)").count() >= 3, "{listing}");
}

#[test]
fn operations_that_need_a_helper_library_link_and_are_right() {
    let source = "#include <gpuintrin.h>
        __gpu_kernel void helped(uint32_t *out) {
            int t = __gpu_thread_id_x();
            __int128 wide = (__int128)(1e25 * (t + 1));
            _Complex float z = __builtin_complex((float)t, 2.0f);
            z = z * z / __builtin_complex(2.0f, 0.0f);
            out[t] = (float)(wide / ((__int128)1e25 + out[t])) + __imag__ z + __builtin_powif(0.5f, -t);
        }";
    listing_for_all_targets("k.c", source);
    for target in targets("k.c", source) {
        assert_eq!(target.output("helped", Shape::line(1, 2), 2), [2, 6], "{}", target.label);
    }

    let source = "KERNEL k(u32 *out) {
        static unsigned __int128 total;
        __atomic_fetch_add(&total, ((unsigned __int128)1 << 64) - 1, __ATOMIC_RELAXED);
        SYNC;
        out[TX] = __atomic_load_n(&total, __ATOMIC_RELAXED) >> 64;
    }";
    expect("k.c", source, Shape::line(1, 40), |_| 39);
}

#[test]
fn conversions_to_bfloat16_round_once_to_nearest_even() {
    let tiny = 2f64.powi(-40);
    let cases = [
        (3.0, 0x4040, 0x4040),
        (1.00390625, 0x3f80, 0x3f80),
        (1.01171875, 0x3f82, 0x3f82),
        (1.00390625 + tiny, 0x3f81, 0x3f80),
        (-1.01171875 + tiny, 0xbf81, 0xbf82),
        (1e300, 0x7f80, 0x7f80),
        (-1e-300, 0x8000, 0x8000),
        (f64::NAN, 0x7fc0, 0x7fc0),
    ];
    let source = "KERNEL k(__bf16 *out, double *in) { out[2 * TX] = in[TX]; out[2 * TX + 1] = (float)in[TX]; }";
    for target in targets("k.c", source) {
        let (mut out, mut input) = ([[0u16; 2]; 8], cases.map(|case| case.0));
        target.run("k", Shape::line(1, 8), &[address(&mut out), address(&mut input)]);
        assert_eq!(
            out,
            cases.map(|(_, direct, through_float)| [direct, through_float]),
            "{}",
            target.label
        );
    }
}

#[test]
fn hip_shifts_and_converts_as_an_amd_gpu_does() {
    let source = "extern \"C\" __global__ void k(u32 *out) { out[TX] = (1u << TX) + (long)(out[TX] / 0.0); }";
    expect("k.hip", source, Shape::line(1, 40), |t| 1 << (t % 32));
}

const CONSTANT_SHIFTS: &str = r#"
    #define MASK(n) ((1u << (n)) - 1)
    template <int N> __device__ u32 mask() { return MASK(N); }
    template <int N> struct Bits { static const u32 all = (1u << N) - 1; enum { TOP = -8 >> N }; };
    const u32 global = 0xf0000000u >> 40;
    extern "C" __global__ void k(u32 *out) {
        u32 x = TX + 1, y = x;
        int sized[Bits<2>::all];
        y <<= 33;
        u32 all[] = {mask<32>(), mask<4>(), Bits<32>::all, (u32)Bits<33>::TOP, global, x << 32, y,
            1u << -1, (u32)(1ull << 65 >> 1), sizeof sized, MASK(warpSize), 5 / 0 > 3 ? 7u : 7u};
        out[TX] = all[TX];
    }"#;

#[test]
fn constant_operands_give_what_variables_give() {
    let (full, shape) = (u32::MAX, Shape::line(1, 12));
    let clamped = [full, 15, full, full, 0, 0, 0, 0, 0, 12, full, 7];
    expect("k.cu", CONSTANT_SHIFTS, shape, |t| clamped[t as usize]);
    let wrapped = [0, 15, 0, -4i32 as u32, 0xf0_0000, 6, 14, 1 << 31, 1, 12, 0, 7];
    expect("k.hip", CONSTANT_SHIFTS, shape, |t| wrapped[t as usize]);
}

#[test]
fn constant_operands_are_found_where_their_warning_is_off() {
    let source = "#pragma GCC diagnostic ignored \"-Wshift-count-overflow\"\r
        KERNEL k(u32 *out) { out[TX] = /* é */ (1u << 32) - 1 + (-64 >> 99) + (TX << 32) + 7 % 0 * 0
            + (-2147483647 - 1) / -1 * 0; }";
    for name in ["k.c", "k.cpp"] {
        expect(name, source, Shape::line(1, 2), |_| u32::MAX - 1);
    }
}

#[test]
fn loops_that_cannot_be_waiting_never_yield_and_others_do() {
    let source = "#define K(name) extern \"C\" __global__ void name(u32 *p, u32 *q, u32 n)
        K(add_double) { u64 *at = (u64 *)p, old = *at, guess;
            do old = atomicCAS(at, guess = old, __double_as_longlong(__longlong_as_double(old) + n)); while (guess != old); }
        K(max_float) { for (u32 old = *p, guess; __uint_as_float(old) < n;)
            if (old = atomicCAS(p, guess = old, __float_as_uint(n)), old == guess) break; }
        K(reload) { for (u32 old; old = *(volatile u32 *)p, atomicCAS(p, old, old * n) != old;) {} }
        K(builtin) { u32 old = *p; while (!__atomic_compare_exchange_n(p, &old, old * n, true, 0, 0)) {} }
        K(counted) { for (u32 i = q[TX]; i < q[TX + 1]; i++) if (atomicMin(p + i, n) > n) p[atomicAdd(p, 1)] = i; }
        K(waits_for_lock) { while (atomicCAS(p, 0, 1)) {} }
        K(waits_for_bit) { u32 old = 0, guess; do old = atomicCAS(p, guess = old & ~1, old | 1); while (old != guess); }
        K(waits_inside_retry) { u32 old = *p, guess; do old = atomicCAS(p, guess = old, old); while (old != guess || old == 0); }
        K(waits_by_branch) { for (u32 i = 0; i < n;) if (*(volatile u32 *)p) q[i++] = 1; }
        K(waits_through_memory) { do { q[TX] = *(volatile u32 *)p; p[n] = 1; } while (q[TX] == 0); }
        K(waits_behind_barrier) { if (TX == 0) atomicAdd(p, 1); while (*p < n) __syncthreads(); }
        K(tiled) { for (u32 i = 0; i < *q; i++) { p[i] = i; __syncthreads(); } }
        K(waits_behind_fence) { while (*p == 0) __threadfence(); }";
    let output = compile("k.cu", source, &quick());
    for kernel in offload_image::cpu::parse(&output.image).unwrap().kernels {
        assert_eq!(kernel.may_wait, kernel.name.starts_with("waits"), "{}", kernel.name);
        assert!(!kernel.variants.is_empty(), "{}", kernel.name);
    }
}

#[test]
fn the_first_lane_through_a_lock_waits_for_the_others_at_a_shuffle() {
    let source = "extern \"C\" __global__ void k(u32 *out) {
        __shared__ u32 lock;
        lock = 0;
        __syncthreads();
        again: if (atomicCAS(&lock, 0, TX + 1)) goto again;
        __syncwarp(__activemask());
        atomicExch(&lock, 0);
        out[TX] = __shfl(TX + 7, 0);
    }";
    expect("k.cu", source, Shape::line(1, 32), |_| 7);
}

#[test]
fn a_lock_gets_through_beside_a_group_that_shares_what_it_polls() {
    let source = "__device__ u32 lock, done;
        extern \"C\" __global__ void k(u32 *out) {
            __shared__ u32 seen;
            if (blockIdx.x == 0) {
                while (atomicCAS(&lock, 0, 1)) {}
                *(volatile u32 *)&done += 1;
                atomicExch(&lock, 0);
            } else {
                do {
                    __syncthreads();
                    if (TX == 0) seen = atomicAdd(&done, 0);
                    __syncthreads();
                } while (seen < 32);
            }
            out[32 * blockIdx.x + TX] = 1;
        }";
    expect("k.cu", source, Shape::line(2, 32), |_| 1);
}

#[test]
fn a_race_on_a_flag_makes_no_thread_skip_its_work() {
    let source = "KERNEL k(u32 *out) {
        static __gpu_local u32 have;
        for (u32 round = 0; round < 4; round++) {
            SYNC; if (TX == 0) have = 0; SYNC;
            while (!have) { if (TX == 0 && __atomic_fetch_add(out + 64, 1, 0) < 99) have = 1; SYNC; }
            __atomic_fetch_add(out + TX, 1, 0);
        }
    }
    KERNEL leaves(u32 *out) {
        if (out[64]) return;
        out[64] = 1;
        u32 id = __atomic_fetch_add(out + 65, 1, 0);
        SYNC;
        __atomic_fetch_add(out + id, 1, 0);
    }";
    for target in Target::all(&compile("k.c", source, &quick()).image) {
        assert_eq!(target.output("k", Shape::line(1, 64), 65)[..64], [4; 64], "{}", target.label);
        let out = target.output("leaves", Shape::line(1, 64), 66);
        let expected: Vec<_> = (0..64).map(|id| u32::from(id < out[65])).collect();
        assert_eq!(out[..64], expected, "{}", target.label);
    }
}

#[test]
fn a_plain_flag_is_read_anew_in_a_loop_that_only_it_can_end() {
    let waits = [
        "while (!flag) __atomic_fetch_add(&spins, 1, 0);",
        "while (!is_set(&flag) && !__atomic_load_n(&spins, 0)) {}",
        "for (;;) { __atomic_store_n(&spins, TX, 0); if (flag == 1) break; }",
        "while (!flag) {}",
    ];
    for wait in waits {
        let source = format!(
            "u32 flag, spins;
            static int is_set(u32 *word) {{ return *word != 0; }}
            KERNEL k(u32 *out) {{
                if (TX == 95) __atomic_store_n(&flag, 1, 0);
                if (TX < 64) {{ {wait} }}
                out[TX] = TX < 64 ? flag : 1;
            }}"
        );
        expect("k.c", &source, Shape::line(1, 96), |_| 1);
    }
}

#[test]
fn lanes_that_own_no_lock_stay_with_their_warp_while_the_waiters_count() {
    let source = r#"__device__ unsigned word, total;
        extern "C" __global__ void k(unsigned *out) {
            __shared__ volatile unsigned board[64];
            unsigned t = threadIdx.x, tries = 0;
            if (t % 32 > 2) {
                while (atomicCAS(&word, 0, 1)) tries++;
                *(volatile unsigned *)&total += tries;
                atomicExch(&word, 0);
            }
            board[t] = t;
            out[blockIdx.x * 64 + t] = board[t ^ 31];
        }"#;
    expect("k.cu", source, Shape::line(3, 64), |id| (id % 64) ^ 31);
}

#[test]
fn a_function_that_is_not_inlined_may_wait() {
    let source =
        "static void lock(u32 *word) { while (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE)) {} }
        void (*take)(u32 *) = lock;
        KERNEL k(u32 *out) {
            static u32 word, count;
            take(&word);
            out[count++] = 1;
            __atomic_store_n(&word, 0, __ATOMIC_RELEASE);
        }";
    expect("k.c", source, Shape::line(3, 70), |_| 1);
}

#[test]
fn a_bad_address_in_any_code_that_a_kernel_runs_is_a_fault() {
    let source = "#include <stdio.h>
        KERNEL copies(char *out, char *bad, u32 n) { memcpy(out, bad, n); }
        KERNEL calls(char *out, void (*bad)(void)) { bad(); }
        KERNEL prints(char *out, char *bad) { printf(\"%s\", bad); }
        KERNEL is_null(char *out, char *bad, u32 n) { char *p = 0; if (n == 0) p = out; p[4096] = 1; }";
    for target in Target::all(&compile("k.c", source, &quick()).image) {
        for name in ["copies", "calls", "prints", "is_null"] {
            let outcome =
                run(target.kernel(name), Shape::line(2, 5), &[address(&mut [0u8; 5000]), 4096, 1]);
            assert!(matches!(outcome, Err(Fault::Address(4096, _))), "{name}: {outcome:?}");
        }
    }
}

#[test]
fn a_runaway_store_to_a_private_array_is_a_fault_too() {
    let source = "KERNEL k(u32 *out, u32 n) { volatile u32 own[32]; for (u32 i = 0; i < n; i++) own[i] = 1; *out = own[n % 32]; }";
    for target in Target::all(&compile("k.c", source, &quick()).image) {
        let outcome = run(target.kernel("k"), Shape::line(1, 1), &[address(&mut [0u32]), 1 << 30]);
        assert!(matches!(outcome, Err(Fault::Address(..))), "{}: {outcome:?}", target.label);
    }
}
