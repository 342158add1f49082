//! Fills in the blanks of a kernel's text at random.

use fastrand::Rng;

/// Each `$` and capital in `template` stands for one of the choices under that letter, which may have blanks too.
pub fn expand(template: &str, blanks: &[(char, &[&str])], rng: &mut Rng) -> String {
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (_, choices) = blanks.iter().find(|(letter, _)| part.starts_with(*letter)).unwrap();
        text += &expand(choices[rng.usize(..choices.len())], blanks, rng);
        text += &part[1..];
    }
    text
}
