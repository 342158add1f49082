//! Accepts a launch whose brackets have been spaced out, as in `kernel << <grid, block >> >()`.
//!
//! Editors write that, nvcc takes it and clang does not. So a file that has an error and such a launch is
//! read from a copy without the spaces. They move to the side, so every line keeps its number.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::Job;
use crate::Error;

/// The four gaps, and the configuration between them. `operator<< <T>` is no launch.
static LAUNCH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\boperator\s*<<|<(\s*)<(\s*)<([^;]*?)>(\s*)>(\s*)>((?:\s|\\\r?\n)*\()")
        .unwrap()
});

/// Substitutes the files that `messages` name, and says whether that was any.
pub fn close_up(job: &mut Job, messages: &str) -> Result<bool, Error> {
    static PLACE: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"(?m)^(.+?):\d+:\d+: (?:error|note): ").unwrap());
    let places = PLACE.captures_iter(messages).map(|it| Path::new(it.extract::<1>().1[0]));
    let before = job.substitutes.len();
    for path in places.collect::<BTreeSet<_>>().into_iter().filter(|_| job.language.is_cuda_like())
    {
        let text = std::fs::read(path).unwrap_or_default();
        let closed = without_gaps(&text);
        if closed != text && !job.substitutes.contains_key(path) {
            let copy = job.clang.write(&format!("closed/{}", job.substitutes.len()), &closed)?;
            job.substitutes
                .insert(path.into(), [path.as_os_str(), copy.as_os_str()].join(";".as_ref()));
        }
    }
    Ok(job.substitutes.len() > before)
}

fn without_gaps(text: &[u8]) -> Vec<u8> {
    let close = |found: &Captures| match found.get(1) {
        Some(_) => {
            [b"<<<", &found[1], &found[2], &found[3], &found[4], &found[5], b">>>", &found[6]]
                .concat()
        }
        None => found[0].to_vec(),
    };
    LAUNCH.replace_all(text, close).into()
}

#[test]
fn only_launches_are_closed_up() {
    let closed = |text: &str| String::from_utf8(without_gaps(text.as_bytes())).unwrap();
    assert_eq!(closed("k << <n >> 2, 4 >> >(x);"), "k <<< n >> 2, 4  >>>(x);");
    assert_eq!(closed("k<T><\n<<1, f<U>(2)>\n>> (x);"), "k<T><<<\n1, f<U>(2)\n>>> (x);");
    for text in ["operator<< <A<B<C> > >(o, a);", "k<<<1, 1>>>(); A<B<C<D> > >();"] {
        assert_eq!(closed(text), text);
    }
}
