//! A picture in shaded characters, which read well on light and dark terminals and in a file.

use terminal_size::{Height, Width, terminal_size};

use super::{Density, Frame};

const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];
/// A character is about twice as tall as it is wide.
const ASPECT: usize = 2;

/// A frame `side` characters wide, or else the largest that leaves room for the border and a prompt.
pub fn frame(side: Option<usize>) -> Frame {
    let fitting = |(Width(width), Height(height))| {
        usize::from(width)
            .saturating_sub(2)
            .min(usize::from(height).saturating_sub(5) * ASPECT)
            .max(8)
    };
    Frame { side: side.or_else(|| terminal_size().map(fitting)).unwrap_or(64), aspect: ASPECT }
}

pub fn draw(density: &Density) -> String {
    let rule = "─".repeat(density.across.dots());
    let lines = density.lines(SHADES.len() as u8 - 1).map(|line| {
        format!("│{}│\n", line.iter().map(|&shade| SHADES[usize::from(shade)]).collect::<String>())
    });
    format!("┌{rule}┐\n{}└{rule}┘\n", lines.collect::<String>())
}
