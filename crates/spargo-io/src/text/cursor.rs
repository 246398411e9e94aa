//! A position in text, from which tokens are taken line by line.

use memchr::memchr2;

use super::number::{self, Precision};
use crate::Result;

#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a [u8]);

/// Space within a line. DOS programs end a file with Ctrl-Z.
#[inline]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c | 0x1a)
}

#[inline]
fn ends_token(next: Option<&u8>) -> bool {
    next.is_none_or(|&byte| is_space(byte) || byte == b'\n' || byte == b'\r')
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self(text)
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    /// Passes space, and gives the next byte unless the line ends there.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let [byte, rest @ ..] = self.0 {
            match *byte {
                b'\n' | b'\r' => break,
                byte if is_space(byte) => self.0 = rest,
                byte => return Some(byte),
            }
        }
        None
    }

    /// Takes what is left of the line, without the space around it.
    #[inline]
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        self.peek();
        let line = self.whole_line();
        &line[..line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)]
    }

    /// Takes what is left of the line with its space, where a tab may stand for an empty field.
    #[inline]
    pub fn whole_line(&mut self) -> &'a [u8] {
        let line;
        (line, self.0) = self.0.split_at(memchr2(b'\n', b'\r', self.0).unwrap_or(self.0.len()));
        line.strip_suffix(b"\x1a").unwrap_or(line)
    }

    /// Moves to the start of the next line.
    #[inline]
    pub fn next_line(&mut self) {
        if !matches!(self.0, [b'\n' | b'\r', ..]) {
            self.rest_of_line();
        }
        if let [b'\r', b'\n', rest @ ..] | [_, rest @ ..] = self.0 {
            self.0 = rest;
        }
    }

    /// Takes the line's next token.
    pub fn token(&mut self) -> Option<&'a [u8]> {
        self.peek()?;
        let len = self.0.iter().take_while(|&byte| !ends_token(Some(byte))).count();
        self.0.split_off(..len)
    }

    /// The tokens that are left in the line.
    pub fn tokens(mut self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || self.token())
    }

    /// Takes the line's next token, which must be a whole number.
    #[inline(always)]
    pub fn whole(&mut self) -> Option<Result<u64>> {
        self.peek()?;
        let (value, len) = number::leading_digits(self.0);
        if !ends_token(self.0.get(len)) {
            return self.token().map(number::whole);
        }
        self.0 = &self.0[len..];
        Some(Ok(value))
    }

    /// Takes the line's next token, which must be a number.
    #[inline(always)]
    pub fn real(&mut self, precision: Precision) -> Option<Result<f64>> {
        self.peek()?;
        match precision.leading_real(self.0) {
            Some((value, len)) if value.is_finite() && ends_token(self.0.get(len)) => {
                self.0 = &self.0[len..];
                Some(Ok(value))
            }
            _ => self.token().map(|token| precision.real(token)),
        }
    }
}
