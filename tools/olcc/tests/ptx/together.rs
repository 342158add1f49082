//! What threads do together: warp operations and barriers.

use crate::cases::{Family, GROUP, Row};
use crate::inputs::Input::{Below, Count, Vote};
use crate::inputs::{Integer, WORD};
use crate::integer::Binary;

/// Code that leaves a mask of members in `%w32`, and what that is for a lane.
type Team = (&'static str, fn(usize) -> u32);

const TEAMS: [Team; 2] = [
    ("mov.u32 %w32, -1;", |_| !0),
    ("and.b32 %w32, %me, 1; shl.b32 %w32, 0x55555555, %w32;", |me| 0x5555_5555 << (me % 2)),
];
const WITH_PREDICATE: &str = "selp.u32 %u32, 1, 0, %p; mov.b64 %d64, {%t32, %u32};";

/// The lanes of `me`'s warp that are in `members`, with their first operands.
fn lanes(group: &[Row], me: usize, members: u32) -> impl Iterator<Item = (usize, u64)> + Clone {
    let warp = group[me - me % 32..][..32].iter().map(|row| row[0]);
    warp.enumerate().filter(move |(lane, _)| members >> lane & 1 == 1)
}

fn ballot(lanes: impl Iterator<Item = (usize, u64)>, holds: impl Fn(u64) -> bool) -> u32 {
    lanes.map(|(lane, value)| u32::from(holds(value)) << lane).sum()
}

pub fn family() -> Family {
    let mut all = Family::new(&format!(".shared .align 4 .u32 cells[{GROUP}];"), 4);
    all.rows = 5 * GROUP;
    for mode in ["up", "down", "bfly", "idx"] {
        let shuffle = move |group: &[Row], me: usize, b: u64, c: u64| {
            let (lane, b, segment) = (me as i64 % 32, b as i64 % 32, c as i64 >> 8 & 31);
            let bound = lane & segment | c as i64 & 31 & !segment;
            let source = match mode {
                "up" => Some(lane - b).filter(|&it| it >= bound),
                "down" => Some(lane + b).filter(|&it| it <= bound),
                "bfly" => Some(lane ^ b).filter(|&it| it <= bound),
                _ => Some(lane & segment | b & !segment).filter(|&it| it <= bound),
            };
            group[me - me % 32 + source.unwrap_or(lane) as usize][0]
                | u64::from(source.is_some()) << 32
        };
        let code = format!("shfl.sync.{mode}.b32 %t32|%p, %a32, %b32, %c32, -1; {WITH_PREDICATE}");
        all.across(code, &[WORD, Count, Below(1 << 13)], move |g, me| {
            shuffle(g, me, g[me][1], g[me][2])
        });
        for clamp in [0, 0x1800].map(|segment| segment | if mode == "up" { 0 } else { 31 }) {
            let code = format!("shfl.sync.{mode}.b32 %d32, %a32, 11, {clamp}, 0xffffffff;");
            all.across(code, &[WORD], move |group, me| shuffle(group, me, 11, clamp));
        }
    }
    for (team, members) in TEAMS {
        let vote = |op| format!("{team} setp.eq.u32 %q, %a32, 0; vote.sync.{op}, !%q, %w32;");
        let yes = move |group: &[Row], me| ballot(lanes(group, me, members(me)), |it| it != 0);
        all.across(vote("ballot.b32 %d32"), &[Vote], yes);
        for (op, if_none, if_some, if_all) in [
            ("all.pred %p", false, false, true),
            ("any.pred %p", false, true, true),
            ("uni.pred %p", true, false, true),
        ] {
            all.across(vote(op) + "selp.u32 %d32, 1, 0, %p;", &[Vote], move |g, me| {
                match yes(g, me) {
                    0 => if_none,
                    votes if votes == members(me) => if_all,
                    _ => if_some,
                }
            });
        }
        let same =
            move |g: &[Row], me: usize| ballot(lanes(g, me, members(me)), |it| it == g[me][0]);
        for (bits, value) in [(32, "%a32"), (64, "%t64")] {
            let start = format!("{team} mov.b64 %t64, {{5, %a32}};");
            all.across(
                format!("{start} match.any.sync.b{bits} %d32, {value}, %w32;"),
                &[Vote],
                same,
            );
            let code =
                format!("{start} match.all.sync.b{bits} %t32|%p, {value}, %w32; {WITH_PREDICATE}");
            all.across(code, &[Vote], move |group, me| {
                if same(group, me) == members(me) { 1 << 32 | u64::from(members(me)) } else { 0 }
            });
        }
        let folds: [(_, Binary); 8] = [
            ("add.s32", |a, b| a + b),
            ("min.s32", i128::min),
            ("min.u32", i128::min),
            ("max.s32", i128::max),
            ("max.u32", i128::max),
            ("and.b32", |a, b| a & b),
            ("or.b32", |a, b| a | b),
            ("xor.b32", |a, b| a ^ b),
        ];
        for (op, f) in folds {
            let ty = Integer::named(&op[op.len() - 3..]);
            all.across(
                format!("{team} redux.sync.{op} %d32, %a32, %w32;"),
                &[WORD],
                move |g, me| {
                    lanes(g, me, members(me)).map(|(_, value)| ty.value(value)).reduce(f).unwrap()
                },
            );
        }
        // Any member may be elected, but just one, and all must be told which.
        let code = format!(
            "{team} elect.sync %t32|%p, %w32; vote.sync.ballot.b32 %u32, %p, %w32;
            shl.b32 %t32, 1, %t32; xor.b32 %d32, %t32, %u32;"
        );
        all.code(code, &[], |_| 0u32);
    }
    let code = "mov.u32 %d32, 0; bar.warp.sync -1; setp.eq.u32 %p, %a32, 0; @%p bra skip;
        activemask.b32 %d32; skip:";
    all.across(code, &[Vote], |g, me| {
        if g[me][0] == 0 { 0 } else { ballot(lanes(g, me, !0), |it| it != 0) }
    });
    // Lanes may meet at different copies of one instruction.
    let code = "and.b32 %t32, %me, 1; setp.eq.u32 %p, %t32, 0; @%p bra even;
        shfl.sync.bfly.b32 %d32, %a32, 1, 31, -1; add.u32 %d32, %d32, 1; bra done;
        even: shfl.sync.bfly.b32 %d32, %b32, 1, 31, -1; done:";
    all.across(code, &[WORD; 2], |g, me| if me % 2 == 0 { g[me + 1][0] } else { g[me - 1][1] + 1 });
    barriers(&mut all);
    all
}

fn barriers(all: &mut Family) {
    let own = "bar.sync 0; mov.u32 %w32, cells; mad.lo.u32 %v32, %me, 4, %w32;";
    let read = |flip: usize| {
        format!(
            "xor.b32 %t32, %me, {flip}; mad.lo.u32 %t32, %t32, 4, %w32; ld.shared.u32 %d32, [%t32];"
        )
    };
    for (barrier, flip) in [
        ("bar.sync 0", 127),
        ("barrier.sync 15", 96),
        ("barrier.cta.sync.aligned 3, 128", 65),
        ("shr.u32 %t32, %me, 6; add.u32 %t32, %t32, 1; bar.sync %t32, 64", 63),
        ("setp.lt.u32 %p, %me, 48; @%p barrier.sync 1; @!%p barrier.sync 1", 127),
        ("bar.warp.sync 0xffffffff", 31),
    ] {
        let code = format!("{own} st.shared.u32 [%v32], %a32; {barrier}; {}", read(flip));
        all.across(code, &[WORD], move |group, me| group[me ^ flip][0]);
    }
    // The last two warps hand five values to the first two, through one cell for each thread.
    let code = format!(
        "{own} mov.u32 %u32, 0; mov.u32 %x32, 0; setp.lt.u32 %p, %me, 64; @%p bra take;
        give: mad.lo.u32 %t32, %a32, %u32, 1; st.shared.u32 [%v32], %t32; bar.arrive 1, 128;
        bar.sync 2, 128;
        add.u32 %u32, %u32, 1; setp.lt.u32 %q, %u32, 5; @%q bra give; bra done;
        take: bar.sync 1, 128; {} bar.arrive 2, 128; add.u32 %x32, %x32, %d32;
        add.u32 %u32, %u32, 1; setp.lt.u32 %q, %u32, 5; @%q bra take;
        done: mov.u32 %d32, %x32;",
        read(64)
    );
    all.across(code, &[WORD], |group, me| if me < 64 { 10 * group[me + 64][0] + 5 } else { 0 });
    // The first two warps must stay at their barrier while the others pass one of their own twice.
    let code = format!(
        "{own} setp.lt.u32 %p, %me, 64; @%p bra meet; st.shared.u32 [%v32], %a32; bar.sync 4, 64;
        {} bar.sync 4, 64; st.shared.u32 [%v32], %d32; meet: bar.sync 5, 128; @!%p bra done;
        {} done:",
        read(32),
        read(64)
    );
    all.across(code, &[WORD], |group, me| group[(me | 64) ^ 32][0]);
    for (operands, size) in [("0", GROUP), ("%t32, 64", 64)] {
        let start =
            "bar.sync 0; setp.eq.u32 %q, %a32, 0; shr.u32 %t32, %me, 6; add.u32 %t32, %t32, 6;";
        let count = move |g: &[Row], me: usize| {
            g[me - me % size..][..size].iter().filter(|r| r[0] == 0).count()
        };
        all.across(format!("{start} bar.red.popc.u32 %d32, {operands}, %q;"), &[Vote], count);
        let code = format!(
            "{start} barrier.red.and.pred %p, {operands}, !%q; bar.red.or.pred %r, {operands}, !%q;
            selp.u32 %d32, 1, 0, %p; @%r add.u32 %d32, %d32, 2;"
        );
        all.across(code, &[Vote], move |g, me| {
            u32::from(count(g, me) == 0) + 2 * u32::from(count(g, me) < size)
        });
    }
    // Each thread draws a different ticket from one counter, so the tickets add up to a known sum.
    let code = format!(
        "{own} st.shared.u32 [%v32], 0; bar.sync 0; atom.shared.inc.u32 %t32, [cells], 999;
        red.shared.add.u32 [cells+4], %t32; red.shared.max.u32 [cells+8], %a32; bar.sync 0;
        ld.shared.u32 %d64, [cells+4]; ld.shared.u32 %e64, [cells+8];"
    );
    all.across(code, &[WORD], |group, _| {
        u128::from(group.iter().map(|row| row[0]).max().unwrap()) << 64
            | (0..GROUP as u128).sum::<u128>()
    });
}

#[test]
fn warp_operations_and_barriers_follow_the_manual() {
    family().check();
}
