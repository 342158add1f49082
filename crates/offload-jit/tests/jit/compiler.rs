//! Which `olcc` is run, how, and what is made of its answer.

use crate::client::THREADS;
use crate::site::{NOBODY, Site, TRANSLATE, answer, set_mode};
use std::fs;
use std::os::unix::fs::{chown, symlink};
use std::os::unix::process::CommandExt;

/// An `olcc` whose image is `text`.
fn saying(text: &str) -> String {
    format!("printf %s \"{text}\" >\"$out\"")
}

#[track_caller]
fn assert_fails(answer: &str, kind: &str, text: &str) {
    assert!(answer.starts_with(kind) && answer.contains(text), "{answer}");
}

/// Whether the machine has an `olcc` where a set-uid program looks last.
fn is_installed() -> bool {
    ["/usr/local/bin/olcc", "/usr/bin/olcc"].iter().any(|path| fs::exists(path).unwrap())
}

pub fn it_is_given_the_input_and_the_target() {
    let site = Site::new();
    site.add_olcc("a $b/olcc", &format!("echo warning; echo warning >&2; {TRANSLATE}"));
    for target in ["avx2", "90", "gfx90a:xnack+"] {
        let mut client = site.client("some text", target);
        assert_eq!(answer(client.env("OFFLOAD_OLCC", "a $b/olcc")), "[some text]");
    }
    let flags = ["cpu --isa avx2", "compute_90", "gfx90a:xnack+"];
    assert_eq!(site.runs(), flags.map(|it| format!("- --target {it} -o /proc/self/fd/3")));

    site.set_olcc(&saying("$OLCC_CLANG ${LD_PRELOAD-none}"));
    let variables = [("OLCC_CLANG", "mine"), ("LD_PRELOAD", "libm.so.6")];
    assert_eq!(answer(site.client("", "90").envs(variables)), "mine none");
}

pub fn bad_input_is_told_from_a_bad_tool() {
    let site = Site::new();
    for (script, kind, text) in [
        ("echo '<stdin>:12: error: what' >&2; exit 1", "Input(", "\"<stdin>:12: error: what\""),
        ("printf 'a\\0b\\377' >&2; exit 1", "Input(", "\"ab\u{fffd}\""),
        ("echo note; echo 'olcc: error: no linker' >&2; exit 1", "Tool(", "error: no linker"),
        ("echo 'olcc: internal error: oops' >&2; exit 1", "Tool(", "internal error: oops"),
        ("echo 'error: unexpected argument' >&2; exit 2", "Tool(", "status 2: error: unexpected"),
        ("exit 1", "Tool(", "named/olcc failed with status 1"),
        ("exit 0", "Tool(", "named/olcc wrote no image"),
        ("kill -TERM $$", "Tool(", "was ended by signal 15"),
        ("kill -KILL $PPID", "Tool(", "was ended by a signal"),
    ] {
        site.set_olcc(script);
        assert_fails(&answer(&mut site.client("a", "avx2")), kind, text);
    }
    site.set_olcc("seq 200000 >&2; exit 1");
    let long = answer(&mut site.client("a", "avx2"));
    assert!(long.starts_with("Input(\"1\\n2\\n") && long.len() < 6000, "{long}");
}

pub fn bad_settings_are_named() {
    let site = Site::new();
    for (name, value) in [
        ("OFFLOAD_CACHE_SIZE", "much"),
        ("OFFLOAD_CACHE_SIZE", "-1"),
        ("OFFLOAD_OLCC", "gone"),
        ("OFFLOAD_OLCC", "home"),
        ("OFFLOAD_OLCC", "runs"),
    ] {
        let error = answer(site.client("a", "avx2").env(name, value));
        assert_fails(&error, "Setting(", &format!("{name} is \\\"{value}\\\"; expected"));
    }
}

pub fn without_it_the_error_says_what_to_install() {
    let site = Site::new();
    let mut client = site.installed_client("prefix/lib/client");
    // Nor does the current folder supply one.
    client.env("OFFLOAD_OLCC", "").env("PATH", ":.:../named").current_dir(site.path("named"));
    let place = site.path("prefix/bin/olcc");
    let advice = format!("install liboffload's kernel compiler as {} or on PATH", place.display());
    assert_fails(&answer(&mut client), "Tool(", &advice);
}

pub fn the_one_that_came_with_the_library_is_preferred() {
    let site = Site::new();
    for place in ["path", "prefix/bin", "release", "bin"] {
        site.add_olcc(&format!("{place}/olcc"), &saying(place));
    }
    for (folder, expected) in [
        ("prefix/lib", "prefix/bin"),
        ("prefix/lib/offload/compat", "prefix/bin"),
        ("prefix/bin", "prefix/bin"),
        ("release", "release"),
        ("elsewhere", "path"),
    ] {
        let mut client = site.installed_client(&format!("{folder}/client"));
        assert_eq!(answer(client.env("PATH", site.path("path")).arg0("misleading")), "[x]");
        assert_eq!(answer(client.env_remove("OFFLOAD_OLCC")), expected, "from {folder}");
    }
}

pub fn it_runs_whatever_the_program_has_done_to_itself() {
    let site = Site::new();
    // The input is more than a pipe holds, and is never read.
    let input = "x".repeat(100_000);
    // `SIGCHLD` is bit 16.
    let ignored = "$((0x$(sed -n 's/^SigIgn:.//p' /proc/self/status) >> 16 & 1))";
    let blocked = "$((0x$(sed -n 's/^SigBlk:.//p' /proc/self/status)))";
    let ask = |habit, input: &str| {
        let mut client = site.client(input, "avx2");
        answer(client.args([habit, "has-threads"]).env("OFFLOAD_CACHE_SIZE", "0"))
    };
    for habit in [
        "ignores-children",
        "reaps-in-a-handler",
        "reaps-in-a-thread",
        "dies-of-broken-pipes",
        "closes-files",
        "blocks-signals",
    ] {
        let before = site.runs().len();
        site.set_olcc(&saying(&format!("{ignored} {blocked}")));
        assert_eq!(ask(habit, &input), "0 0", "{habit}");
        assert_eq!(site.runs().len(), before + THREADS);
        site.set_olcc(TRANSLATE);
        assert_eq!(ask(habit, "a"), "[a]", "{habit}");
        site.set_olcc(&format!("{TRANSLATE}; echo wrong >&2; exit 1"));
        assert_eq!(ask(habit, "a"), "Input(\"wrong\")", "{habit}");
    }
}

pub fn a_strangers_is_passed_over() {
    let site = Site::new();
    site.add_olcc("shared/olcc", &saying("beside"));
    let mut client = site.installed_client("shared/client");
    client.env_remove("OFFLOAD_OLCC").env("PATH", site.path("named"));
    assert_eq!(answer(&mut client), "beside");
    chown(site.path("shared/olcc"), Some(NOBODY), None).unwrap();
    assert_eq!(answer(&mut client), "[x]");
}

pub fn a_set_uid_program_obeys_no_variable() {
    let site = Site::new();
    let mut client = site.installed_client("prefix/lib/client");
    let (program, olcc) = (site.path("prefix/lib/client"), site.path("prefix/bin/olcc"));
    chown(&program, Some(NOBODY), Some(NOBODY)).unwrap();
    chown(site.path("home"), Some(NOBODY), None).unwrap();
    set_mode(&program, 0o4755);
    client.env("PATH", site.path("named")).env("OLCC_CLANG", "theirs");
    client.env("OFFLOAD_CACHE_DIR", site.cache()).env("XDG_CACHE_HOME", site.path("home"));

    site.add_olcc("prefix/bin/olcc", &saying("$(id -u) ${OLCC_CLANG-none} $PATH"));
    let expected = format!("{NOBODY} none /usr/local/bin:/usr/bin:/bin:/usr/bin:/bin");
    assert_eq!([answer(&mut client), answer(&mut client)], [&*expected; 2]);
    assert_eq!((site.runs().len(), fs::read_dir(site.path("home")).unwrap().count()), (2, 0));

    // A group alone would not keep the caller out of the compiler's files.
    set_mode(&program, 0o2755);
    assert_fails(&answer(client.uid(NOBODY - 1)), "Tool(", "would not protect olcc");

    set_mode(&program, 0o4755);
    let mut is_passed_over = || {
        let before = site.runs().len();
        let error = answer(&mut client);
        site.runs().len() == before && (is_installed() || error.contains("there is no olcc"))
    };
    for (path, mode) in [("prefix", 0o777), ("prefix/bin", 0o1777), ("prefix/bin/olcc", 0o775)] {
        assert!(!is_passed_over());
        set_mode(&site.path(path), mode);
        assert!(is_passed_over(), "{path}");
        set_mode(&site.path(path), 0o755);
    }
    fs::remove_file(&olcc).unwrap();
    symlink(site.path("named/olcc"), &olcc).unwrap();
    chown(site.path("named"), Some(NOBODY - 1), None).unwrap();
    assert!(is_passed_over());
}
