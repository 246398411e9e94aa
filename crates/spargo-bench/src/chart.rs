//! A benchmark's ratios as an SVG picture: a line for each matrix, a dot for each case, on a
//! logarithmic axis.

use std::fmt::Write;

const WIDTH: f64 = 720.0;
const LEFT: f64 = 130.0;
const RIGHT: f64 = 690.0;
const LINE: f64 = 24.0;
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"];

/// The dots so far.
pub struct Chart {
    title: String,
    matrices: Vec<String>,
    series: Vec<String>,
    /// The numbers of a matrix and a series, and their ratio.
    dots: Vec<(usize, usize, f64)>,
}

impl Chart {
    /// A chart with no dots.
    pub fn new(title: String) -> Self {
        Self { title, matrices: Vec::new(), series: Vec::new(), dots: Vec::new() }
    }

    /// Adds a dot to a matrix's line.
    pub fn add(&mut self, matrix: &str, series: String, ratio: f64) {
        fn number(names: &mut Vec<String>, name: String) -> usize {
            names.iter().position(|known| *known == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            })
        }
        self.dots.push((
            number(&mut self.matrices, matrix.into()),
            number(&mut self.series, series),
            ratio,
        ));
    }

    /// The picture's text.
    pub fn draw(&self) -> String {
        let octaves =
            || self.dots.iter().map(|dot| dot.2.log2()).filter(|octave| octave.is_finite());
        let (low, high) =
            (octaves().fold(-1.0, f64::min).floor(), octaves().fold(1.0, f64::max).ceil());
        let x = |octave: f64| LEFT + (RIGHT - LEFT) * (octave - low) / (high - low);
        let top = 44.0 + LINE * self.series.len().div_ceil(4) as f64;
        let y = |line: usize| top + LINE * (line as f64 + 0.5);
        let bottom = top + LINE * self.matrices.len() as f64;
        let dot = |x: f64, y: f64, series: usize| {
            format!(
                r#"<circle cx="{x:.1}" cy="{y}" r="5" fill="{}" opacity="0.85"/>"#,
                COLOURS[series % COLOURS.len()]
            )
        };
        let text = |x: f64, y: f64, anchor: &str, words: &str| {
            format!(
                r#"<text x="{x:.1}" y="{}" text-anchor="{anchor}">{}</text>"#,
                y + 4.0,
                escaped(words)
            )
        };
        let line = |from: (f64, f64), to: (f64, f64), colour: &str| {
            format!(
                r#"<path d="M{:.1} {}L{:.1} {}" stroke="{colour}"/>"#,
                from.0, from.1, to.0, to.1
            )
        };

        let mut parts = vec![
            r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
            text(WIDTH / 2.0, 18.0, "middle", &self.title),
        ];
        for (series, name) in self.series.iter().enumerate() {
            let at = (LEFT + 140.0 * (series % 4) as f64, 48.0 + LINE * (series / 4) as f64);
            parts.extend([dot(at.0, at.1, series), text(at.0 + 10.0, at.1, "start", name)]);
        }
        for (number, name) in self.matrices.iter().enumerate() {
            parts.extend([
                line((LEFT, y(number)), (RIGHT, y(number)), "#eee"),
                text(LEFT - 12.0, y(number), "end", name),
            ]);
        }
        for octave in (low as i32..=high as i32).map(f64::from) {
            parts.push(line(
                (x(octave), top),
                (x(octave), bottom),
                if octave == 0.0 { "black" } else { "#ccc" },
            ));
            parts.push(text(x(octave), bottom + 14.0, "middle", &format!("{}×", octave.exp2())));
        }
        parts.extend(self.dots.iter().map(|&(matrix, series, ratio)| {
            dot(x(ratio.log2().clamp(low, high)), y(matrix), series)
        }));

        let height = bottom + 32.0;
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">"#
        );
        parts.iter().for_each(|part| _ = write!(svg, "\n{part}"));
        svg + "\n</svg>\n"
    }
}

/// A file's name stays text, whatever it holds.
fn escaped(words: &str) -> String {
    // XML has no way to write most control characters.
    let words = words.replace(char::is_control, "\u{fffd}");
    words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_stand_on_a_logarithmic_axis_and_names_stay_text() {
        let mut chart = Chart::new("title".into());
        chart.add("<script>&\u{1b}", "f32".into(), 1.0);
        chart.add("b", "f32".into(), 8.0);
        let svg = chart.draw();
        assert!(
            svg.contains("&lt;script&gt;&amp;")
                && !svg.contains("<script")
                && !svg.contains('\u{1b}')
        );
        // The axis runs from 1/2 to 8, so 1 is a quarter of the way along.
        assert!(
            svg.contains(r#"<circle cx="270.0" cy="80""#)
                && svg.contains(r#"<circle cx="690.0" cy="104""#),
            "{svg}"
        );
    }
}
