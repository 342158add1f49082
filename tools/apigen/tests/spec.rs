//! What someone who edits the spec sees.

use apigen::{Sources, Spec, generate};
use std::fs;
use std::path::Path;

/// The real spec, and one more file.
fn with_file(text: &str) -> Sources {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../api-spec");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let real = paths.filter(|path| path.extension().is_some_and(|ending| ending == "yaml"));
    let files =
        real.map(|path| (path.file_name().unwrap().into(), fs::read_to_string(&path).unwrap()));
    Sources::new(files.chain([("zz.yaml".into(), text.to_owned())]).collect())
}

fn outputs(text: &str) -> Vec<(String, String)> {
    let sources = with_file(text);
    let outputs = generate(&Spec::parse(&sources).unwrap());
    outputs.into_iter().map(|output| (output.path, output.text)).collect()
}

const FUNCTION: &str = "\
functions:
  - name: olxFrob
    doc: Frobs a | b */.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Size, type: size_t, nonzero: true, doc: How much. }
      - { name: Result, type: bool, pass: out, doc: Receives it. }
    errors:
      - { code: UNSUPPORTED, when: It cannot. }
";

#[test]
fn one_entry_reaches_every_layer_but_llvms_surface() {
    let all = outputs(FUNCTION);
    let text = |name: &str| &all.iter().find(|output| output.0.ends_with(name)).unwrap().1;
    for (file, expected) in [
        ("OffloadExt.h", "olxFrob(ol_device_handle_t Device, size_t Size, bool *Result);"),
        ("OffloadPrint.hpp", "const olx_frob_params_t *Params"),
        ("sys/src/generated.rs", "pub fn olxFrobWithCodeLoc("),
        ("api.rs", "fn x_frob(device: ol_device_handle_t, size: usize, result: Out<bool>)"),
        ("exports.rs", "fn olxFrob("),
        ("validate.rs", "check::nonzero(size, \"Size\")?;\ncheck::handle(device, \"Device\")?;"),
        ("trace.rs", "line.output(\"Result\", result);"),
        ("liboffload.map", "olxFrob;\n    olxFrobWithCodeLoc;"),
        ("api.md", "| `UNSUPPORTED` | It cannot. |"),
    ] {
        assert!(text(file).contains(expected), "{file} lacks {expected}");
    }
    for file in ["OffloadAPI.h", "level22.map", "level22.c", "level23.map", "level23.c"] {
        assert!(!text(file).contains("Frob"), "{file} has an extension");
    }
}

#[test]
fn an_entry_with_a_level_reaches_that_level_alone() {
    let all = outputs(&FUNCTION.replace("olxFrob", "olxFrob\n    level: 23"));
    let text = |name: &str| &all.iter().find(|output| output.0.ends_with(name)).unwrap().1;
    assert!(text("level23/OffloadAPI.h").contains("bool *Result) OL_BIND(Frob);"));
    assert!(text("level23/OffloadAPI.h").contains("} ol_frob_params_t;"));
    assert!(text("level23.c").contains(".symver olFrobTarget, olxFrob@OFFLOAD_1"));
    assert!(text("level23.map").contains(" olFrob;"));
    assert!(!text("offload/OffloadAPI.h").contains("Frob") && !text("level22.c").contains("Frob"));
}

#[test]
fn a_function_may_change_at_several_levels_or_end_at_one() {
    let entry = |keys| FUNCTION.replace("functions:\n", "").replace("olxFrob", keys);
    let entries = [
        "olFrob",
        "olxFrob\n    level: 23",
        "olxFrobAgain\n    level: 24\n    as: olFrob",
        "olTwiddle\n    until: 23",
        "olxTweak\n    level: 23\n    until: 24",
    ];
    let all = outputs(&format!("functions:\n{}", entries.map(entry).concat()));
    let text = |name: &str| &all.iter().find(|output| output.0.ends_with(name)).unwrap().1;
    for (folder, ending, has_twiddle, has_tweak) in [
        ("offload", ";", true, false),
        ("level23", " OL_BIND(Frob);", false, true),
        ("level24", " OL_BIND(FrobAgain);", false, false),
    ] {
        let header = text(&format!("{folder}/OffloadAPI.h"));
        let lines: Vec<_> = header.lines().filter(|line| line.contains(" olFrob(")).collect();
        assert!(matches!(lines[..], [line] if line.ends_with(&format!("){ending}"))), "{lines:?}");
        assert_eq!(header.matches("} ol_frob_params_t;").count(), 1);
        assert_eq!(
            (header.contains("Twiddle"), header.contains("Tweak")),
            (has_twiddle, has_tweak)
        );
    }
    assert!(["olTwiddle;", "olxTweak;"].iter().all(|name| text("liboffload.map").contains(name)));
    assert!(!all.iter().any(|output| output.0.contains("level24.")));
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line() {
    for (correct, mistaken, line, message) in [
        ("ol_device_handle_t", "ol_devise_handle_t", 5, "unknown type `ol_devise_handle_t`"),
        ("olxFrob", "olInit", 2, "`olInit` is declared twice"),
        ("olxFrob", "frob", 2, "must start with `ol`"),
        ("name: Size", "name: Device", 6, "`Device` is declared twice"),
        ("name: Size", "name: 2Size", 6, "not a C identifier"),
        ("nonzero", "nonzreo", 6, "unknown field `nonzreo`"),
        (", doc: How much.", "", 6, "missing field `doc`"),
        ("How much.", "''", 6, "`Size` has an empty `doc`"),
        ("nonzero: true", "multiple_of: Unit", 6, "`Unit` is not a `size_t` parameter"),
        ("pass: out", "pass: sideways", 7, "unknown variant `sideways`"),
        ("nonzero: true", "optional: true", 6, "`optional` is for"),
        ("pass: out", "pass: out, raw: true", 7, "`raw` is for"),
        ("olxFrob", "olxFrob\n    level: 22", 2, "none of those after 22"),
        ("olxFrob", "olFrob\n    level: 23", 2, "only an extension has a `level`"),
        ("olxFrob", "olxFrob\n    as: olFrob", 3, "`as` needs `level`"),
        ("olxFrob", "olxFrob\n    level: 24\n    until: 23", 2, "ends before it begins"),
        ("type: bool", "type: bytes", 7, "`bytes` needs"),
        ("UNSUPPORTED", "INVALID_SYMBOL", 9, "unknown error code `INVALID_SYMBOL`"),
        ("    errors:", "\terrors:", 8, "character"),
    ] {
        let sources = with_file(&FUNCTION.replace(correct, mistaken));
        let error = Spec::parse(&sources).err().expect(mistaken).to_string();
        assert!(
            error.starts_with(&format!("zz.yaml:{line}: ")) && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn an_enumeration_may_not_repeat_a_value() {
    let text = "enums:\n- name: olx_mode_t\n  prefix: OLX_MODE\n  doc: Modes.\n  values:\n  \
                - { name: A, value: 0x10000, doc: A. }\n  - { name: B, value: 65536, doc: B. }\n";
    let error = Spec::parse(&with_file(text)).err().unwrap().to_string();
    assert_eq!(error, "zz.yaml:7: `B` repeats the value 65536");
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let windows = format!("\u{feff}{}", FUNCTION.replace('\n', "\r\n"));
    assert!(outputs(&windows) == outputs(FUNCTION));
    let error = Spec::parse(&with_file(&windows.replace("bool", "boo"))).err().unwrap().to_string();
    assert_eq!(error, "zz.yaml:7: unknown type `boo`");
}
