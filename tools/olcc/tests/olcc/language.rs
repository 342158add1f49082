//! What kernels can say, checked against values worked out here.

use offload_exec::{Fault, Parameter};

use crate::harness::{Shape, address, expect, run, targets};

#[test]
fn ids_cover_a_three_dimensional_grid() {
    let source = "KERNEL k(u32 *out) {
        out[GID] = GID * 32 + LANE + __gpu_thread_id(3) + __gpu_num_blocks(7) - 1;
    }";
    expect("k.c", source, Shape::new([2, 3, 2], [5, 3, 4]), |i| i * 32 + i % 60 % 32);
}

#[test]
fn static_and_dynamic_shared_memory_do_not_overlap() {
    let source = "__gpu_local u32 first[100];
    extern __gpu_local u32 dynamic[], same[];
    __attribute__((noinline)) static void put(u32 i) { first[i] = i; }
    KERNEL k(u32 *out) {
        [[clang::loader_uninitialized]] static __gpu_local u32 second[100];
        put(TX); second[TX] = 1000 * TX; dynamic[TX] = 1000000 * GROUP;
        SYNC;
        u32 own;
        out[GID] = first[99 - TX] + second[99 - TX] + same[99 - TX]
            + !__gpu_is_ptr_local((void *)&same[TX]) + __gpu_is_ptr_local(out)
            + !__gpu_is_ptr_private(&own) + __gpu_is_ptr_private(out);
    }";
    let shape = Shape { dynamic_shared_bytes: 400, ..Shape::line(3, 100) };
    expect("k.cpp", source, shape, |i| (99 - i % 100) * 1001 + 1_000_000 * (i / 100));
}

#[test]
fn threads_that_have_ended_do_not_count_at_a_barrier() {
    let source = "__gpu_local u32 s[64];
    KERNEL k(u32 *out) {
        if (TX >= 50) return;
        if (TX >= 40) __gpu_exit();
        s[TX] = TX + 1; SYNC; out[GID] = s[39 - TX];
    }";
    expect("k.c", source, Shape::line(2, 64), |i| 40u32.saturating_sub(i % 64));
}

#[test]
fn parameters_are_laid_out_as_a_struct() {
    #[repr(C)]
    struct Arguments(u8, bool, Inner, *mut u32, i16);
    #[repr(C)]
    struct Inner(u8, f64, [i16; 3]);
    let source = "struct Inner { char c; double d; short s[3]; };
    KERNEL k(char c, bool b, Inner in, u32 *out, short last) {
        in.s[TX % 3] += TX;
        out[TX] = c + b + in.c + in.d + in.s[0] + in.s[1] + in.s[2] + last;
    }";
    for target in targets("k.cpp", source) {
        let places = [(0, 1), (1, 1), (8, 24), (32, 8), (40, 2)];
        let kernel = target.kernel("k");
        assert_eq!(kernel.parameters(), places.map(|(offset, size)| Parameter { offset, size }));
        assert_eq!(kernel.argument_bytes(), 42);
        let (mut out, mut block) = ([0u32; 40], [0u64; 6]);
        let arguments = Arguments(2, true, Inner(4, 8.0, [16, 32, 64]), out.as_mut_ptr(), -27);
        // SAFETY: the block has the struct's size and alignment.
        unsafe { block.as_mut_ptr().cast::<Arguments>().write(arguments) };
        target.run("k", Shape::line(1, 40), &block);
        assert_eq!(out, std::array::from_fn(|i| 100 + i as u32), "{}", target.label);
    }
}

#[test]
fn constructors_and_destructors_run_in_order() {
    let source = "u64 trail;
    extern const int limit = 7;
    static int hidden;
    static void mark(int digit) { trail = trail * 10 + digit + hidden; }
    struct Object { int id; Object(int id) : id(id) { mark(id); } ~Object() { mark(id); } };
    static Object first(3), second(4);
    [[gnu::constructor(300)]] void late() { mark(2); }
    [[gnu::constructor(200)]] void early() { mark(1); }
    [[gnu::destructor(200)]] void last() { mark(7); }
    [[gnu::destructor(300)]] void sooner() { mark(6); }
    KERNEL k() { static Object local(5); }";
    for target in targets("k.cpp", source) {
        let module = &target.module;
        let globals: Vec<_> =
            module.globals().iter().map(|g| (&*g.name, g.size, g.writable)).collect();
        assert_eq!(globals, [("trail", 8, true), ("limit", 4, false)]);
        let kernel = target.kernel("k");
        for kernel in [module.constructor().unwrap(), kernel, kernel, module.destructor().unwrap()]
        {
            run(kernel, Shape::line(1, 1), &[]).unwrap();
        }
        // SAFETY: the global is a live `u64`.
        assert_eq!(unsafe { *(module.globals()[0].address as *const u64) }, 1234554367);
    }
}

#[test]
fn kernels_may_have_the_names_of_library_functions() {
    let source = "KERNEL read(u32 *out) { out[0] = 1; }
    KERNEL write(u32 *out, u64 n) { memset(out, 2, n); }
    KERNEL bcmp(u32 *out) { out[0] = memcmp(out, out + 1, out[2]) == 0; }";
    for target in targets("k.c", source) {
        assert_eq!(target.output("read", Shape::line(1, 1), 1), [1]);
        assert_eq!(target.output("bcmp", Shape::line(1, 1), 3), [1, 0, 0]);
        let mut out = [0u32; 2];
        target.run("write", Shape::line(1, 1), &[address(&mut out), 5]);
        assert_eq!(out, [0x0202_0202, 2]);
    }
}

#[test]
fn recursion_and_indirect_calls_see_their_thread() {
    let source = "__gpu_local u32 s[48];
    static u32 fib(u32 n) { return n < 2 ? n + s[TX] : fib(n - 1) + fib(n - 2); }
    struct Base { virtual u32 get() const = 0; };
    struct Even : Base { u32 get() const override { return TX; } };
    struct Odd : Base { u32 get() const override { return 1000 * GROUP; } };
    KERNEL k(u32 *out) {
        Even even; Odd odd;
        const Base *volatile base = TX % 2 ? (Base *)&odd : &even;
        s[TX] = 0;
        out[GID] = fib(TX % 10) + base->get();
    }";
    let fib = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34];
    expect("k.cpp", source, Shape::line(2, 48), |i| {
        fib[(i % 48 % 10) as usize] + if i % 2 == 1 { 1000 * (i / 48) } else { i % 48 }
    });
}

#[test]
fn threads_can_wait_for_each_other() {
    let source = "__gpu_local u32 turn, lock, count;
    KERNEL k(u32 *out) {
        if (TX == 0) turn = SIZE - 1, lock = 0, count = 0;
        SYNC;
        while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != TX) {}
        u32 place = count++;
        __atomic_store_n(&turn, TX - 1, __ATOMIC_RELEASE);
        SYNC;
        while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) __gpu_thread_suspend();
        count++;
        __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
        SYNC;
        out[GID] = place + count;
    }";
    expect("k.c", source, Shape::line(2, 70), |i| 69 - i % 70 + 140);
}

#[test]
fn lane_operations_involve_the_active_lanes() {
    let source = "KERNEL k(u32 *all) {
        u32 *out = all + 12 * TX;
        if (TX % 3 == 1 && TX < 64) return;
        u64 m = ACTIVE;
        out[0] = m;
        out[1] = __gpu_ballot(m, TX % 2);
        out[2] = __gpu_read_first_lane_u64(m, (u64)TX << 32) >> 32;
        out[3] = __gpu_shuffle_idx_f64(m, LANE + 1, TX, 8);
        out[4] = __gpu_lane_sum_u32(m, TX);
        out[5] = __gpu_lane_scan_u64(m, TX);
        out[6] = __gpu_lane_sum_f32(m, TX) + __gpu_lane_scan_f32(m, TX);
        u64 peers = __gpu_match_any_u32(m, TX % 5);
        out[7] = peers;
        out[8] = __gpu_lane_sum_f64(peers, 1);
        out[9] = __gpu_match_all_u64(m, TX / 32);
        out[10] = __gpu_match_all_u32(m, TX);
        __gpu_sync_lane(m);
        out[11] = __gpu_is_first_in_lane(m) + __gpu_num_lanes();
    }";
    let is_active = |t: u32| t < 110 && (t % 3 != 1 || t >= 64);
    let row = |t: u32| {
        let warp = || (t & !31..(t | 31) + 1).filter(|&other| is_active(other));
        let set = |test: &dyn Fn(u32) -> bool| {
            warp().filter(|&o| test(o)).map(|o| 1u32 << (o % 32)).sum::<u32>()
        };
        let (first, next) = (warp().next().unwrap(), t & !7 | (t + 1) & 7);
        let (sum, scan) = (warp().sum::<u32>(), warp().filter(|&other| other <= t).sum::<u32>());
        let (mask, peers) = (set(&|_| true), set(&|other| other % 5 == t % 5));
        let shuffled = if is_active(next) { next } else { 0 };
        let odd = set(&|other| other % 2 == 1);
        let last = 32 + u32::from(t == first);
        [
            mask,
            odd,
            first,
            shuffled,
            sum,
            scan,
            sum + scan,
            peers,
            peers.count_ones(),
            mask,
            0,
            last,
        ]
    };
    let expected: Vec<_> =
        (0..110).flat_map(|t| if is_active(t) { row(t) } else { [0; 12] }).collect();
    for target in targets("k.c", source) {
        assert_eq!(target.output("k", Shape::line(1, 110), 1320), expected, "{}", target.label);
    }
}

#[test]
fn atomics_lose_no_update() {
    let source = "__gpu_local u32 bins[4];
    KERNEL k(u32 *out) {
        if (TX < 4) bins[TX] = 0;
        SYNC;
        __scoped_atomic_fetch_add(&bins[TX % 4], 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
        SYNC;
        if (TX < 4) __atomic_fetch_add(&out[0], bins[TX], __ATOMIC_SEQ_CST);
        __atomic_fetch_max(&out[1], GID, __ATOMIC_RELAXED);
        __scoped_atomic_fetch_add((float *)&out[2], 0.5f, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
        __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
        u32 old = __atomic_load_n(&out[3], __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(&out[3], &old, old + 3, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
        if (TX % 2) out[8 + __atomic_fetch_add(&out[4], 2, __ATOMIC_RELAXED) / 2] += 1;
        __atomic_fetch_xor(&out[5], GID + 1, __ATOMIC_RELAXED);
        __atomic_fetch_sub(&out[6], TX, __ATOMIC_RELAXED);
        __atomic_fetch_or(&out[7], 1u << TX % 20, __ATOMIC_RELAXED);
    }";
    let mut expected =
        vec![150, 149, 75f32.to_bits(), 450, 150, 151, 3675u32.wrapping_neg(), 0xf_ffff];
    expected.extend([1; 75]);
    for target in targets("k.c", source) {
        assert_eq!(target.output("k", Shape::line(3, 50), 83), expected, "{}", target.label);
    }
}

#[test]
fn traps_fail_the_launch_and_name_the_thread() {
    let source = "static u32 deep(u32 n) { volatile u32 pad[64] = {n}; return n ? deep(n + 1) + pad[0] : 0; }
    KERNEL k(u32 how) {
        SYNC;
        if (GID != 77) return;
        if (how == 0) __builtin_trap();
        if (how == 1) __builtin_unreachable();
        if (how == 2) { volatile u32 sink = deep(how); }
        if (how >= 3 && how != 4) { *(volatile char *)__builtin_alloca(how << 28) = 1; }
    }";
    let reasons = ["trap at ", "unreachable code reached at ", "stack overflow", "stack overflow"];
    for target in targets("k.c", source) {
        for (how, reason) in (0..).zip(reasons) {
            let Err(Fault::Trap(message)) = run(target.kernel("k"), Shape::line(2, 64), &[how])
            else {
                panic!("{}: no trap for {reason}", target.label);
            };
            let start = format!("kernel k, group [1, 0, 0], thread [13, 0, 0]: {reason}");
            assert!(message.starts_with(&start), "{}: {message}", target.label);
        }
        target.run("k", Shape::line(2, 64), &[4]);
    }
}

#[test]
fn division_by_zero_does_not_kill_the_process() {
    let source = "KERNEL k(u32 *out) {
        int zero = out[TX], lowest = INT32_MIN + zero;
        volatile int sink = 7 / zero + lowest % (zero - 1) + 7ull / zero;
        out[TX] = 1;
    }";
    expect("k.c", source, Shape::line(1, 33), |_| 1);
}

#[test]
fn maths_headers_serve_c_and_cxx() {
    let source = "KERNEL k(u32 *out) {
        int exponent;
        float x = TX + out[TX];
        out[TX] = sqrt(TX * TX) + fmodf(x, 4) + erff(100 * x) + frexp(8.0, &exponent) * exponent
            + lroundf(tgammaf(3 + out[TX])) + isnan(x) + pow(x, 2);
    }";
    for file_name in ["k.c", "k.cpp"] {
        expect(file_name, source, Shape::line(1, 40), |i| i + i % 4 + i.min(1) + 4 + i * i);
    }
}

#[test]
fn unusual_constructs_still_run() {
    let source = "__attribute__((optnone, noinline)) static u32 tangled(u32 x, u32 depth) {
        if (x & 1) goto inside;
        do { x += 2; inside: x += depth ? tangled(0, 0) : 0; } while (x % 4 < 2);
        return x;
    }
    __attribute__((alias(\"tangled\"))) static u32 other_name(u32, u32);
    __attribute__((used)) static __gpu_local u32 kept;
    KERNEL k(u32 *out) {
        static const void *const steps[] = {&&even, &&odd};
        unsigned __int128 big = (unsigned __int128)TX << 70;
        _Float16 half = TX;
        u32 x = other_name(4 * TX, 0) + (big / (out[TX] + 4) >> 68) + (u32)(half * 2);
        __asm__ volatile(\"\" ::: \"memory\");
        goto *steps[TX & 1];
    even: x++; if (x % 4 < 2) goto *steps[x & 1];
    odd: out[TX] = x;
    }
    KERNEL plain(u32 *out) { _Float16 h = TX; out[TX] = (u32)(h * 2) + (((unsigned __int128)TX << 70) / (out[TX] + 4) >> 68); }";
    for target in targets("k.c", source) {
        let expected = (0..40).map(|t| 7 * t + 2 + (t + 1) % 2);
        assert!(
            target.output("k", Shape::line(1, 40), 40).into_iter().eq(expected),
            "{}",
            target.label
        );
        assert!(
            target.output("plain", Shape::line(1, 40), 40).into_iter().eq((0..40).map(|t| 3 * t))
        );
    }
}
