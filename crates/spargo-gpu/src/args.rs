//! A kernel's arguments, declared once in Rust. The C++ side is generated from that.

use bytemuck::NoUninit;

/// A value that can be passed to a kernel.
pub trait KernelArg: NoUninit {
    /// Its type in kernel source.
    fn type_name() -> String;

    /// Appends what that source needs to define the type.
    fn declare(_source: &mut String) {}
}

macro_rules! numbers {
    ($($number:ty: $name:literal),*) => {$(
        impl KernelArg for $number {
            fn type_name() -> String {
                $name.into()
            }
        }
    )*};
}

// Kernels count in signed integers.
numbers!(u16: "u16", u32: "u32", u64: "u64", usize: "i64", isize: "i64", f64: "double");

impl<A: KernelArg, const N: usize> KernelArg for [A; N]
where
    Self: NoUninit,
{
    fn type_name() -> String {
        format!("{}[{N}]", A::type_name())
    }
}

/// Declares a struct that kernels take, or that is a field of one.
///
/// Kernel source gets its fields as `FIELDS(name)`, and may add methods. A field's C++ type follows
/// from its Rust type unless `as` states it, as it must for a pointer. Kernels fail to compile if a
/// field's size differs between the two.
///
/// ```
/// use spargo_gpu::{Address, Program, kernel_args};
///
/// kernel_args! {
///     struct Args {
///         items: Address as "float*",
///         len: usize,
///     }
/// }
/// static FILL: Program<Args> = Program::new("fill", &[("fill.cu", "struct Args { FIELDS(Args) };")]);
/// assert!(FILL.source(&[], 32).text.contains("Declared<float*> items;"));
/// ```
#[macro_export]
macro_rules! kernel_args {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(as $in_kernels:ident)? {
            $($(#[$note:meta])* $sight:vis $field:ident: $type:ty $(as $stated:literal)?),* $(,)?
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, ::bytemuck::NoUninit)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$note])* $sight $field: $type),*
        }

        impl $crate::KernelArg for $name {
            fn type_name() -> String {
                [$(stringify!($in_kernels),)? stringify!($name)][0].into()
            }

            fn declare(source: &mut String) {
                let fields = [$((
                    stringify!($field),
                    $crate::field_type!(source, $type $(, $stated)?),
                    size_of::<$type>(),
                )),*];
                $crate::declare_fields(source, &Self::type_name(), &fields);
            }
        }
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! field_type {
    ($source:ident, $type:ty, $stated:literal) => {
        String::from($stated)
    };
    ($source:ident, $type:ty) => {{
        <$type as $crate::KernelArg>::declare($source);
        <$type as $crate::KernelArg>::type_name()
    }};
}

/// What makes `FIELDS` work. The alias lets an array's type stand before its name.
pub(crate) const PROLOGUE: &str =
    "template <class Type> using Declared = Type;\n#define FIELDS(name) name##_FIELDS\n";

/// Appends the definition of `FIELDS(name)`, given each field's name, type and size.
#[doc(hidden)]
pub fn declare_fields(source: &mut String, name: &str, fields: &[(&str, String, usize)]) {
    *source += &format!("#define {name}_FIELDS");
    for (field, its_type, bytes) in fields {
        *source += &format!(" Declared<{its_type}> {field};");
        *source +=
            &format!(" static_assert(sizeof({its_type}) == {bytes}, \"{field} differs in Rust\");");
    }
    source.push('\n');
}
