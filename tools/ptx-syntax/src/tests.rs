//! What the tests of whole kernels would not notice.

use crate::{Constant, Initial, Operand, StatementKind, fragment, module};

fn constant(text: &str) -> Result<Constant, String> {
    let text = format!("mov.b64 a, {text};");
    match &fragment(&text).map_err(|error| error.message)?[0].kind {
        StatementKind::Instruction(it) => match it.operands[1] {
            Operand::Constant(number) => Ok(number),
            ref other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    }
}

#[test]
fn expressions_follow_c_but_for_the_remainder() {
    let integers = [
        ("1 + 2 * 3 << 1", 14),
        ("010 + 0x10 + 0b10 + WARP_SZ", 58),
        ("-7 / 2", -3),
        ("-1 % 10", 5),
        ("-8 >> 1", -4),
        ("(.u64) -8 >> 61", 7),
        ("(-1 < 0) + (-1 < 0U)", 1),
        ("0 ? 1 : !0 && 2 ? 3 : 4", 3),
        ("1 << 64", 0),
    ];
    for (text, value) in integers {
        assert_eq!(constant(text), Ok(Constant::Integer(value)), "{text}");
    }
    assert_eq!(constant("1.5e-1 * 2.0"), Ok(Constant::Double(0.3)));
    assert_eq!(constant("-0f3F800000"), Ok(Constant::Single(0xbf80_0000)));
    assert_eq!(constant("1 / 0"), Err("`/` has no result for these numbers".into()));
}

#[test]
fn initialisers_fill_rows_and_open_dimensions() {
    let start = ".version 8.0 .target sm_90 .address_size 64\n";
    let text = format!("{start}.global .u32 a[][3] = {{{{1}}, {{2, 3}}}};");
    let table = module(&text).unwrap().variables.remove(0);
    let value = |number| Initial::Constant(Constant::Integer(number));
    assert_eq!(
        (table.bytes(), table.initial),
        (24, vec![(0, value(1)), (3, value(2)), (4, value(3))])
    );
    for (declaration, reason) in [
        (".global .u8 a[2] = {1, 2, 3};", "there are more than 2 values"),
        (".global .u8 a[1 << 40][1 << 40];", "a has more than 1073741824 bytes"),
        (".global .align 3 .u8 a;", "the alignment is 3"),
    ] {
        let error = module(&format!("{start}/*\n*/ {declaration}")).unwrap_err();
        assert!(error.line == 3 && error.message.starts_with(reason), "{error:?}");
    }
}
