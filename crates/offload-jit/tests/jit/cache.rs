//! What the cache keeps, and what it survives.

use crate::site::{NOBODY, Site, TRANSLATE, answer, is_root, set_mode};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::{fs, thread};

fn plain(client: &mut Command) -> &mut Command {
    client
}

/// Each small entry counts as 4096 bytes.
fn room_for_three(client: &mut Command) -> &mut Command {
    client.env("OFFLOAD_CACHE_SIZE", "12288")
}

pub fn a_hit_does_not_run_olcc() {
    let site = Site::new();
    assert!(site.misses("a", plain));
    assert!(!site.misses("a", plain));
    assert_eq!((site.runs().len(), site.entries().len()), (1, 1));
}

pub fn the_key_is_input_target_and_compiler() {
    let site = Site::new();
    assert!(site.misses("a", plain) && site.misses("b", plain));
    for _ in 0..2 {
        for target in ["baseline", "80", "90", "gfx90a", "gfx90a:xnack+"] {
            assert_eq!(answer(&mut site.client("a", target)), "[a]");
        }
        assert_eq!(site.runs().len(), 7);
    }
    assert!(site.misses("a", |it| it.env("OLCC_CLANG", "another")));
    assert!(!site.misses("a", |it| it.env("LANG", "C")));

    // An upgrade that keeps both the size and the date.
    let olcc = site.path("named/olcc");
    let date = fs::metadata(&olcc).unwrap().modified().unwrap();
    site.set_olcc(&TRANSLATE.replace("[%s]", "(%s)"));
    fs::File::open(&olcc).unwrap().set_modified(date).unwrap();
    assert_eq!(answer(&mut site.client("a", "avx2")), "(a)");

    // An upgrade in the middle of a run.
    site.set_olcc(&format!("{TRANSLATE}; touch -d 2001-01-01 \"$0\""));
    let before = site.entries().len();
    assert!(site.misses("c", plain));
    assert_eq!(site.entries().len(), before);
}

pub fn failures_are_not_kept() {
    let site = Site::new();
    site.set_olcc(&format!("{TRANSLATE}; [ -z \"$FAIL\" ] || kill -KILL $$"));
    // Such a program cannot learn the status from the system.
    let failed = answer(site.client("a", "avx2").arg("ignores-children").env("FAIL", "1"));
    assert!(failed.starts_with("Tool(") && failed.contains("signal 9"), "{failed}");
    assert!(site.entries().is_empty() && site.misses("a", plain));
}

pub fn the_least_recently_used_go_first() {
    let site = Site::new();
    assert!(["a", "b", "c"].iter().all(|input| site.misses(input, room_for_three)));
    let foreign = site.cache().join("notes.image");
    fs::write(&foreign, [0; 20000]).unwrap();
    assert!(!site.misses("a", room_for_three));
    assert!(site.misses("d", room_for_three));
    assert!(foreign.exists() && site.entries().len() == 4);
    assert!(["a", "c", "d"].iter().all(|input| !site.misses(input, room_for_three)));
    assert!(site.misses("b", room_for_three));
}

pub fn an_image_beyond_the_limit_displaces_nothing() {
    let (site, large) = (Site::new(), "x".repeat(13000));
    assert!(site.misses("a", room_for_three) && site.misses(&large, room_for_three));
    assert!(!site.misses("a", room_for_three) && site.misses(&large, room_for_three));
}

pub fn size_zero_turns_it_off() {
    let site = Site::new();
    assert!(site.misses("a", |it| it.env("OFFLOAD_CACHE_SIZE", "0")));
    assert!(!site.path("home/.cache").exists());
    assert!(site.misses("a", plain) && site.misses("a", |it| it.env("OFFLOAD_CACHE_SIZE", "0")));
}

/// With more inputs than room, entries are written, read and removed all at once.
pub fn processes_and_threads_share_it() {
    let site = &Site::new();
    thread::scope(|scope| {
        for first in 0..6 {
            scope.spawn(move || {
                for step in first..first + 10 {
                    let input = (step / 2 % 5).to_string().repeat(3000);
                    site.misses(&input, |it| room_for_three(it).arg("has-threads"));
                }
            });
        }
    });
    assert!((1..=3).contains(&site.entries().len()), "{:?}", site.entries());
}

pub fn a_kill_in_mid_write_leaves_no_entry() {
    let (site, input) = (Site::new(), "x".repeat(1000));
    // The image fits, and the end of its entry does not.
    let status = site.client(&input, "avx2").arg("writes-at-most-1010").status().unwrap();
    assert_eq!(status.signal(), Some(libc::SIGXFSZ));
    let [draft] = &site.entries()[..] else { panic!("expected one file") };
    assert_eq!(fs::metadata(draft).unwrap().len(), 1010);

    assert!(site.misses(&input, plain) && !site.misses(&input, plain));
    assert!(site.misses("a", room_for_three) && site.misses("b", room_for_three));
    assert!(!draft.exists(), "what was left is never removed");
}

pub fn a_damaged_entry_is_replaced() {
    let site = Site::new();
    assert!(site.misses("other", plain));
    let other = site.entries().remove(0);
    assert!(site.misses("input", plain));
    let entry = site.entries().into_iter().find(|it| *it != other).unwrap();
    let good = fs::read(&entry).unwrap();
    let flipped = |at: usize| [&good[..at], &[!good[at]], &good[at + 1..]].concat();
    let (cut, longer) = (good[..good.len() - 1].to_vec(), [&good[..], b"\0"].concat());
    let (zeros, misplaced) = (vec![0; good.len()], fs::read(&other).unwrap());
    for bad in [vec![], cut, longer, zeros, flipped(2), flipped(good.len() - 1), misplaced] {
        fs::write(&entry, &bad).unwrap();
        assert!(site.misses("input", plain) && !site.misses("input", plain), "{bad:?}");
    }

    fs::rename(&entry, site.path("moved")).unwrap();
    symlink(site.path("moved"), &entry).unwrap();
    assert!(site.misses("input", plain) && !site.misses("input", plain));
    fs::remove_file(&entry).unwrap();
    assert!(Command::new("mkfifo").arg(&entry).status().unwrap().success());
    assert!(site.misses("input", plain) && !site.misses("input", plain));
}

pub fn it_is_private_and_in_the_usual_place() {
    let site = Site::new();
    let mode = |path: &_| fs::metadata(path).unwrap().mode() & 0o777;
    assert!(site.misses("a", |it| {
        let open_to_all = || {
            // SAFETY: `umask` has no preconditions.
            unsafe { libc::umask(0) };
            Ok(())
        };
        // SAFETY: that call is safe after a `fork`.
        unsafe { it.pre_exec(open_to_all) }
    }));
    assert_eq!((mode(&site.cache()), mode(&site.entries()[0])), (0o700, 0o600));

    assert!(!site.misses("a", |it| it.env("XDG_CACHE_HOME", "relative")));
    assert!(site.misses("a", |it| it.env("XDG_CACHE_HOME", site.path("xdg"))));
    assert!(site.misses("a", |it| {
        it.env("XDG_CACHE_HOME", site.path("xdg")).env("OFFLOAD_CACHE_DIR", site.path("my/own"))
    }));
    for folder in ["xdg/liboffload", "my/own"] {
        assert_eq!(fs::read_dir(site.path(folder)).unwrap().count(), 1);
    }
}

pub fn a_home_that_is_missing_or_read_only_costs_only_time() {
    let site = Site::new();
    assert!(site.misses("a", |it| it.env_remove("HOME")));
    assert!(site.misses("a", |it| it.env("HOME", site.path("gone"))));
    assert!(site.misses("a", |it| it.env("HOME", site.path("runs"))));
    assert!(!site.path("gone").exists());

    let mut client = site.installed_client("client");
    // Modes do not stop root.
    if is_root() {
        chown(site.path("home"), Some(NOBODY), None).unwrap();
        client.uid(NOBODY);
    }
    let mut misses = |variant| {
        let before = site.runs().len();
        assert_eq!(answer(client.env("OLCC_CLANG", variant)), "[x]");
        site.runs().len() > before
    };
    set_mode(&site.path("home"), 0o500);
    assert!(misses("a") && misses("a"));
    set_mode(&site.path("home"), 0o700);
    assert!(misses("a"));
    set_mode(&site.cache(), 0o500);
    assert!(!misses("a") && misses("b") && misses("b"));
    set_mode(&site.cache(), 0o700);
}

pub fn what_others_can_write_is_not_used() {
    let site = Site::new();
    assert!(site.misses("a", plain));
    for mode in [0o770, 0o707, 0o1777] {
        set_mode(&site.cache(), mode);
        assert!(site.misses("a", plain) && site.misses("b", plain));
        assert_eq!(site.entries().len(), 1);
    }
    set_mode(&site.cache(), 0o755);
    assert!(!site.misses("a", plain));
    for mode in [0o660, 0o606] {
        set_mode(&site.entries()[0], mode);
        assert!(site.misses("a", plain) && !site.misses("a", plain));
    }
}

pub fn what_another_user_owns_is_not_used() {
    let site = Site::new();
    let give = |path, user| chown(path, Some(user), None).unwrap();
    give(site.path("home"), NOBODY);
    assert!(site.misses("a", plain) && !site.path("home/.cache").exists());
    give(site.path("home"), 0);
    assert!(site.misses("a", plain));
    give(site.entries().remove(0), NOBODY);
    assert!(site.misses("a", plain) && !site.misses("a", plain));
    give(site.cache(), NOBODY);
    assert!(site.misses("a", plain) && site.misses("a", plain));
}
