//! The interface's enumerations. C may put any integer in one, so they cross as integers.

use std::ffi::c_void;
use std::marker::PhantomData;

use spargo::{Base, Dtype, Layout, Op, Structure};

use crate::argument::Arg;
use crate::status::{Result, Status, require};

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

/// Numbers the variants of one of spargo's enums, or of a new one. Some have a number in only one release.
macro_rules! enumeration {
    ($name:literal as enum $type:ident { $($(#[$only:meta])* $variant:ident = $number:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(dead_code)]
        pub enum $type { $($variant),* }
        enumeration!($name as $type { $($(#[$only])* $variant = $number),* });
    };
    ($name:literal as $type:ident { $($(#[$only:meta])* $variant:ident = $number:literal),* }) => {
        impl Enumeration for $type {
            const NAME: &str = concat!("rocsparse_", $name);
            const VALUES: &[(i32, Self)] = &[$($(#[$only])* ($number, Self::$variant)),*];
        }
    };
}

enumeration!("operation" as Op { None = 111, Transpose = 112, ConjugateTranspose = 113 });
enumeration!("index_base" as Base { Zero = 0, One = 1 });
enumeration!("matrix_type" as Structure { General = 0, Symmetric = 1, Hermitian = 2, Triangular = 3 });
enumeration!("direction" as Layout { RowMajor = 0, ColumnMajor = 1 });
enumeration!("datatype" as Dtype {
    F32 = 151, F64 = 152, C64 = 154, C128 = 155, I8 = 160, U8 = 161, I32 = 162, U32 = 163,
    #[cfg(rocm6)] F16 = 150
});

enumeration!("fill_mode" as enum FillMode { Lower = 0, Upper = 1 });
enumeration!("diag_type" as enum DiagType { NonUnit = 0, Unit = 1 });
enumeration!("storage_mode" as enum StorageMode { Sorted = 0, Unsorted = 1 });
enumeration!("pointer_mode" as enum PointerMode { Host = 0, Device = 1 });
enumeration!("action" as enum Action { Symbolic = 0, Numeric = 1 });
enumeration!("analysis_policy" as enum AnalysisPolicy { Reuse = 0, Force = 1 });
enumeration!("solve_policy" as enum SolvePolicy { Auto = 0 });
enumeration!("indextype" as enum IndexType { U16 = 1, I32 = 2, I64 = 3 });
enumeration!("format" as enum Format { Coo = 0, Csr = 2, Csc = 3, Bsr = 6 });
enumeration!("spmat_attribute" as enum Attribute { FillMode = 0, DiagType = 1, MatrixType = 2, StorageMode = 3 });
enumeration!("order" as enum Order { Row = 0, Column = 1 });
enumeration!("spmv_alg" as enum SpmvAlgorithm {
    Default = 0, Coo = 1, CsrAdaptive = 2, CsrStream = 3, Ell = 4, CooAtomic = 5, Bsr = 6,
    #[cfg(rocm6)] CsrLrb = 7, #[cfg(rocm6)] CsrNnzSplit = 8, #[cfg(rocm6)] Sell = 9
});
enumeration!("spmm_alg" as enum SpmmAlgorithm {
    Default = 0, Csr = 1, CooSegmented = 2, CooAtomic = 3, CsrRowSplit = 4, CsrMerge = 5,
    CooSegmentedAtomic = 6, Bell = 7, Bsr = 8, #[cfg(rocm6)] CsrMergePath = 9
});
enumeration!("sddmm_alg" as enum SddmmAlgorithm { Default = 0, #[cfg(rocm6)] Dense = 1 });
enumeration!("*_alg" as enum OnlyAlgorithm { Default = 0 });
enumeration!("*_stage" as enum Stage {
    #[cfg(not(rocm6))] Auto = 0, BufferSize = 1, Preprocess = 2, Compute = 3
});
enumeration!("spgemm_stage" as enum SpgemmStage {
    #[cfg(not(rocm6))] Auto = 0, BufferSize = 1, Nnz = 2, Compute = 3, Symbolic = 4, Numeric = 5
});
#[cfg(rocm6)]
enumeration!("v2_spmv_stage" as enum SecondStage { Analysis = 0, Compute = 1 });
#[cfg(rocm6)]
enumeration!("spmv_input" as enum SpmvInput { Algorithm = 0, Operation = 1, ScalarType = 2, ComputeType = 3 });

impl IndexType {
    pub fn dtype(self) -> Dtype {
        match self {
            Self::U16 => Dtype::U16,
            Self::I32 => Dtype::I32,
            Self::I64 => Dtype::I64,
        }
    }
}

impl<E: Enumeration> Arg<Raw<E>> {
    pub fn known(self) -> Result<E> {
        self.decode().ok_or_else(|| {
            Status::InvalidValue.because(format_args!(
                "{} is {}, not a {}",
                self.name,
                self.0,
                E::NAME
            ))
        })
    }

    /// Reads one from the host's memory, where the caller says that it has so many bytes.
    pub unsafe fn read(data: Arg<*const c_void>, bytes: Arg<usize>) -> Result<E> {
        require!(*bytes == size_of::<i32>(), InvalidSize, "{} is {}, not 4", bytes.name, *bytes);
        // SAFETY: the caller's promise.
        Self { name: data.name, value: unsafe { data.cast::<Raw<E>>().read_unaligned() } }.known()
    }
}
