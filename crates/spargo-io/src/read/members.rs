//! gzip and bzip2 files: a series of members, which tar pads with zeros when it writes to a pipe.

use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;

/// More zeros than this are no padding, so a stream of nothing else ends.
const MOST_PADDING: usize = 1 << 24;

type Input<'a> = BufReader<&'a mut dyn Read>;

pub fn gzip(input: &mut dyn Read) -> impl Read {
    Members::new(input, GzDecoder::new, GzDecoder::into_inner)
}

pub fn bzip2(input: &mut dyn Read) -> impl Read {
    Members::new(input, BzDecoder::new, BzDecoder::into_inner)
}

struct Members<'a, D> {
    /// The decoder of one member; `None` after the last.
    decoder: Option<D>,
    open: fn(Input<'a>) -> D,
    close: fn(D) -> Input<'a>,
}

impl<'a, D> Members<'a, D> {
    fn new(input: &'a mut dyn Read, open: fn(Input<'a>) -> D, close: fn(D) -> Input<'a>) -> Self {
        Self { decoder: Some(open(BufReader::with_capacity(1 << 15, input))), open, close }
    }
}

impl<D: Read> Read for Members<'_, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if let Some(mut input) = self.decoder.take().map(self.close)
                && skip_padding(&mut input)?
            {
                self.decoder = Some((self.open)(input));
            }
        }
        Ok(0)
    }
}

/// Passes zeros, and tells whether anything follows them.
fn skip_padding(input: &mut Input) -> io::Result<bool> {
    for _ in 0..MOST_PADDING {
        match input.fill_buf() {
            Ok([]) => return Ok(false),
            Ok([0, ..]) => input.consume(1),
            Ok(_) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(true)
}
