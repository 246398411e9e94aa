//! `spargo spy`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use spargo_dyn::files::matrix;

use crate::picture::{self, Density};
use crate::settings::Settings;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo spy examples/plate.mtx
  spargo spy web-Google.txt.gz -o web.png --size 2000";

/// Draw where a matrix's entries lie, in the terminal or as a PNG
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Spy {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// Write a PNG here
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// The longest side, in pixels or characters [default: 1024 pixels, or what fits the terminal]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(8..=8192))]
    size: Option<u16>,
}

impl Spy {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let png = self.output.as_deref().filter(|path| !files::is_standard(path));
        if let Some(path) = png {
            let named =
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
            ensure!(
                named,
                "{}: the picture is a PNG; give its name the extension .png",
                path.display()
            );
        }
        let contents = settings.reading.matrix(&self.matrix, settings.dtype)?;
        let size = self.size.map(usize::from);
        let dtype = contents.dtype();
        let a = matrix(contents, dtype)?;
        let frame =
            if png.is_some() { picture::png::frame(size) } else { picture::text::frame(size) };
        let density = Density::of(&a, frame)?;
        let caption = format!("{}; {}", terminal::matrix(&a), density.legend());
        match png {
            Some(path) => {
                files::save(path, &picture::png::encode(&density)?)?;
                terminal::say(caption);
            }
            None => writeln!(io::stdout(), "{}{caption}", picture::text::draw(&density))?,
        }
        Ok(())
    }
}
