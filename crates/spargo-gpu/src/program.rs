//! Kernel source, and how it is specialised.

use std::fmt::Write;
use std::marker::PhantomData;

use crate::KernelArg;
use crate::args::PROLOGUE;

/// A file of kernels, with the headers that it needs.
///
/// Each kernel takes one parameter, the source's `struct Args`, which `A` declares.
pub struct Program<A> {
    pub(crate) untyped: Untyped,
    args: PhantomData<fn(A)>,
}

/// A program, whatever the type of its arguments.
pub(crate) struct Untyped {
    name: &'static str,
    parts: &'static [(&'static str, &'static str)],
    declare_args: fn(&mut String),
    args_bytes: usize,
}

/// A name that a program's source uses and its caller gives a meaning.
///
/// These become typedefs and constants, not macros, which would leak into the compilers' own headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Define {
    /// `typedef .1 .0;`
    Type(&'static str, &'static str),
    /// `constexpr int .0 = .1;`
    Int(&'static str, u32),
}

/// A program specialised for one card: all that a compiler needs.
#[derive(Clone, Debug)]
pub struct Source {
    /// The program's name.
    pub name: &'static str,
    /// What it was specialised with.
    pub defines: Vec<Define>,
    /// One translation unit, with no `#include`.
    pub text: String,
}

impl<A: KernelArg> Program<A> {
    /// Names a program, made of the given (file name, text) parts in order.
    pub const fn new(name: &'static str, parts: &'static [(&'static str, &'static str)]) -> Self {
        let untyped = Untyped { name, parts, declare_args: A::declare, args_bytes: size_of::<A>() };
        Self { untyped, args: PhantomData }
    }

    /// The source for these defines, with `WARP` set to the card's warp width.
    pub fn source(&self, defines: &[Define], warp_width: u32) -> Source {
        self.untyped.source(defines, warp_width)
    }
}

impl Untyped {
    pub(crate) fn source(&self, defines: &[Define], warp_width: u32) -> Source {
        let mut text = String::new();
        for define in [Define::Int("WARP", warp_width)].iter().chain(defines) {
            let _ = match define {
                Define::Type(name, meaning) => writeln!(text, "typedef {meaning} {name};"),
                Define::Int(name, value) => writeln!(text, "constexpr int {name} = {value};"),
            };
        }
        text += PROLOGUE;
        (self.declare_args)(&mut text);
        for (file, part) in self.parts {
            let _ = writeln!(text, "#line 1 \"{file}\"\n{part}");
        }
        let size = self.args_bytes;
        let _ = writeln!(text, "static_assert(sizeof(Args) == {size}, \"Args differs in Rust\");");
        Source { name: self.name, defines: defines.to_vec(), text }
    }
}
