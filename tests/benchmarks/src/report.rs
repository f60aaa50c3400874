//! Prints the figures as a Markdown table.

pub fn heading() {
    println!("| Measure | Assent | Beside | Ratio |\n|---|---|---|---|");
}

pub fn alone(measure: &str, figure: String) {
    println!("| {measure} | {figure} | | |");
}

/// Two times, in seconds.
pub fn beside(measure: &str, ours: f64, other: &str, theirs: f64) {
    let ratio =
        if theirs > 1.5 * ours { format!("{:.1}x faster", theirs / ours) } else { format!("{:.2}x", ours / theirs) };
    println!("| {measure} | {} | {other}: {} | {ratio} |", time(ours), time(theirs));
}

/// Two counts a second.
pub fn rates(measure: &str, ours: f64, other: &str, theirs: f64) {
    println!("| {measure} | {ours:.0} a second | {other}: {theirs:.0} | {:.2}x the rate |", ours / theirs);
}

pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1e-9, "ns"));
    let count = seconds / size;
    format!("{count:.*} {unit}", usize::from(count < 100.0) + usize::from(count < 10.0))
}
