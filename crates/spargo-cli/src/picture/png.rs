//! A picture as a PNG.

use anyhow::Result;
use png::{ColorType, Encoder};

use super::{Density, Frame};

const DARKEST: u8 = 254;
/// The palette's place for the border, which shows where empty rows and columns end.
const BORDER: u8 = 255;
/// From one entry in a cell to the most. The lightest still stands out on white.
const RAMP: [[f64; 3]; 2] = [[116.0, 169.0, 223.0], [6.0, 22.0, 70.0]];

pub fn frame(side: Option<usize>) -> Frame {
    Frame { side: side.unwrap_or(1024), aspect: 1 }
}

pub fn encode(density: &Density) -> Result<Vec<u8>> {
    let (width, height) = (density.across.dots() + 2, density.down.dots() + 2);
    let mut pixels = vec![BORDER; width * height];
    for (pixels, line) in pixels.chunks_mut(width).skip(1).zip(density.lines(DARKEST)) {
        pixels[1..width - 1].copy_from_slice(&line);
    }
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
    encoder.set_color(ColorType::Indexed);
    encoder.set_palette((0..=u8::MAX).flat_map(colour).collect::<Vec<_>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(bytes)
}

fn colour(shade: u8) -> [u8; 3] {
    match shade {
        0 => [255; 3],
        BORDER => [160; 3],
        _ => {
            let share = f64::from(shade - 1) / f64::from(DARKEST - 1);
            std::array::from_fn(|channel| {
                (RAMP[0][channel] * (1.0 - share) + RAMP[1][channel] * share) as u8
            })
        }
    }
}
