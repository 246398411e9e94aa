//! `rocsparse_mat_descr`: how to read a matrix's arrays.

use spargo::{Base, Structure};

use crate::ROCM_6;
use crate::argument::{Arg, Object, Out};
use crate::enums::{DiagType, FillMode, Raw, StorageMode};
use crate::export::functions;
use crate::status::{Result, Status, require};

#[derive(Clone, Copy)]
pub struct Descr {
    pub base: Base,
    pub structure: Structure,
    /// Only the triangular solves consult this and the diagonal's type.
    pub fill: FillMode,
    pub diagonal: DiagType,
    pub storage: StorageMode,
}

impl Descr {
    pub const NEW: Self = Self {
        base: Base::Zero,
        structure: Structure::General,
        fill: FillMode::Lower,
        diagonal: DiagType::NonUnit,
        storage: StorageMode::Sorted,
    };
}

impl Descr {
    pub fn check_general(&self, name: &str) -> Result {
        let structure = self.structure;
        require!(structure == Structure::General, NotImplemented, "{name} is {structure:?}");
        Ok(())
    }

    pub fn check_sorted(&self, name: &str) -> Result {
        let status = if ROCM_6 { Status::RequiresSortedStorage } else { Status::NotImplemented };
        match self.storage {
            StorageMode::Sorted => Ok(()),
            StorageMode::Unsorted => Err(status.because(format_args!("{name} is unsorted"))),
        }
    }
}

impl Arg<Object<Descr>> {
    pub fn base(&self) -> Result<Base> {
        Ok(self.get()?.base)
    }

    pub fn check_general(&self) -> Result {
        self.get()?.check_general(self.name)
    }

    pub fn check_sorted(&self) -> Result {
        self.get()?.check_sorted(self.name)
    }
}

functions! {
    fn rocsparse_create_mat_descr(descr: Out<Object<Descr>>) {
        descr.create(Descr::NEW)
    }

    fn rocsparse_copy_mat_descr(dest: Object<Descr>, src: Object<Descr>) {
        let copy = *src.get()?;
        require!(dest.address() != src.address(), InvalidPointer, "dest is src");
        *dest.get_mut()? = copy;
        Ok(())
    }

    fn rocsparse_destroy_mat_descr(descr: Object<Descr>) {
        drop(descr.value.take());
        Ok(())
    }
}

/// Exports the setter and the getter of each field. A getter cannot fail: null reads as a new descriptor.
macro_rules! fields {
    ($($field:ident: $type:ty = $set:ident, $get:ident;)*) => {$(
        functions! {
            fn $set(descr: Object<Descr>, $field: Raw<$type>) {
                let descr = descr.get_mut()?;
                descr.$field = $field.known()?;
                Ok(())
            }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $get(descr: Object<Descr>) -> Raw<$type> {
            descr.as_ref().unwrap_or(&Descr::NEW).$field.into()
        }
    )*};
}

fields! {
    base: Base = rocsparse_set_mat_index_base, rocsparse_get_mat_index_base;
    structure: Structure = rocsparse_set_mat_type, rocsparse_get_mat_type;
    fill: FillMode = rocsparse_set_mat_fill_mode, rocsparse_get_mat_fill_mode;
    diagonal: DiagType = rocsparse_set_mat_diag_type, rocsparse_get_mat_diag_type;
    storage: StorageMode = rocsparse_set_mat_storage_mode, rocsparse_get_mat_storage_mode;
}
