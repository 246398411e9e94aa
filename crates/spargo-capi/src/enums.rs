//! The interface's enumerations. C may put any integer in one, so they cross as integers.

use std::marker::PhantomData;

use spargo::{Base, Dtype, Layout, Op, Structure};

/// An integer that should stand for an `E`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Raw<E>(pub i32, PhantomData<E>);

pub trait Enumeration: Copy + PartialEq + 'static {
    /// Its name in C.
    const NAME: &str;
    const VALUES: &[(i32, Self)];
}

impl<E: Enumeration> Raw<E> {
    pub fn decode(self) -> Option<E> {
        E::VALUES.iter().find(|(number, _)| *number == self.0).map(|(_, value)| *value)
    }
}

impl<E: Enumeration> From<E> for Raw<E> {
    fn from(value: E) -> Self {
        let known = E::VALUES.iter().find(|(_, known)| *known == value);
        Self(known.expect("only values that C can name go back to it").0, PhantomData)
    }
}

/// Numbers the variants of one of spargo's enums, or of a new one.
macro_rules! enumeration {
    ($name:literal as enum $type:ident { $($variant:ident = $number:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant),* }
        enumeration!($name as $type { $($variant = $number),* });
    };
    ($name:literal as $type:ident { $($variant:ident = $number:literal),* }) => {
        impl Enumeration for $type {
            const NAME: &str = concat!("rocsparse_", $name);
            const VALUES: &[(i32, Self)] = &[$(($number, Self::$variant)),*];
        }
    };
}

enumeration!("operation" as Op { None = 111, Transpose = 112, ConjugateTranspose = 113 });
enumeration!("index_base" as Base { Zero = 0, One = 1 });
enumeration!("matrix_type" as Structure { General = 0, Symmetric = 1, Hermitian = 2, Triangular = 3 });
enumeration!("direction" as Layout { RowMajor = 0, ColumnMajor = 1 });
enumeration!("datatype" as Dtype { F32 = 151, F64 = 152, C64 = 154, C128 = 155 });

enumeration!("fill_mode" as enum FillMode { Lower = 0, Upper = 1 });
enumeration!("diag_type" as enum DiagType { NonUnit = 0, Unit = 1 });
enumeration!("storage_mode" as enum StorageMode { Sorted = 0, Unsorted = 1 });
enumeration!("pointer_mode" as enum PointerMode { Host = 0, Device = 1 });
enumeration!("action" as enum Action { Symbolic = 0, Numeric = 1 });
enumeration!("analysis_policy" as enum AnalysisPolicy { Reuse = 0, Force = 1 });
enumeration!("solve_policy" as enum SolvePolicy { Auto = 0 });
enumeration!("indextype" as enum IndexType { U16 = 1, I32 = 2, I64 = 3 });
enumeration!("format" as enum Format { Csr = 2 });
enumeration!("spmat_attribute" as enum Attribute { FillMode = 0, DiagType = 1, MatrixType = 2, StorageMode = 3 });
enumeration!("spmv_alg" as enum Algorithm {
    Default = 0, Coo = 1, CsrAdaptive = 2, CsrStream = 3, Ell = 4, CooAtomic = 5, Bsr = 6
});
