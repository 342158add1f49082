//! A bar chart of the speedups, on a logarithmic scale so that wins and losses look alike.

use crate::report::Row;

const WIDTH: f64 = 720.0;
const LEFT: f64 = 230.0;
const RIGHT: f64 = 50.0;
const TOP: f64 = 44.0;
const ROW: f64 = 22.0;

pub fn svg<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let mut bars: Vec<_> =
        rows.filter_map(|row| Some((row.measure.name(), row.speedup()?))).collect();
    bars.sort_by(|a, b| b.1.total_cmp(&a.1));
    let doublings = || bars.iter().map(|(_, speedup)| speedup.log2());
    let (low, high) =
        (doublings().fold(-1.0, f64::min).floor(), doublings().fold(1.0, f64::max).ceil());
    let x = |doublings: f64| LEFT + (doublings - low) / (high - low) * (WIDTH - LEFT - RIGHT);
    let bottom = TOP + ROW * bars.len() as f64;
    let text = |x: f64, y: f64, anchor: &str, words: &str| {
        format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'>{words}</text>")
    };

    let height = bottom + 30.0;
    let mut lines = vec![
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' \
             font-family='sans-serif' font-size='13' fill='#222'>"
        ),
        "<rect width='100%' height='100%' fill='#fff'/>".into(),
        text(
            LEFT,
            24.0,
            "start",
            "Times faster than the better of Intel's OpenCL runtime and PoCL",
        ),
    ];
    for tick in (low as i32..=high as i32).map(f64::from) {
        let colour = if tick == 0.0 { "#222" } else { "#ddd" };
        lines.push(format!("<path d='M{:.1} {TOP}V{bottom}' stroke='{colour}'/>", x(tick)));
        lines.push(text(x(tick), bottom + 18.0, "middle", &tick.exp2().to_string()));
    }
    for (index, (name, speedup)) in bars.iter().enumerate() {
        let (top, end) = (TOP + ROW * index as f64 + 4.0, x(speedup.log2()));
        let colour = if *speedup >= 1.0 { "#2b6cb0" } else { "#c05621" };
        lines.push(format!("<path d='M{:.1} {top}H{end:.1}v14H{0:.1}z' fill='{colour}'/>", x(0.0)));
        lines.push(text(LEFT - 10.0, top + 12.0, "end", name));
        lines.push(text(end.max(x(0.0)) + 6.0, top + 12.0, "start", &format!("{speedup:.2}")));
    }
    lines.join("\n") + "\n</svg>\n"
}
