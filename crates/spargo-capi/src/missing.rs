//! The rest of the interface. Programs such as hipSPARSE bind every name when they load, so each is
//! exported. It ignores its arguments, says so once on standard error, and answers `not_implemented`.
//!
//! A test holds the list in docs/c-library.md to this table.

use std::io::{self, Write};
use std::sync::Once;

use crate::status::Status;

#[cold]
fn refuse(name: &str, said: &Once) -> Status {
    said.call_once(|| drop(writeln!(io::stderr(), "{name} is not implemented by spargo")));
    Status::NotImplemented
}

/// Names omit `rocsparse_`. Each under `X` stands for the four precisions. Those under `zero` ask
/// whether debugging is on, or take an error object, which is never made. They quietly answer no, null or success.
macro_rules! missing {
    (X { $($typed:ident)* } plain { $($plain:ident)* } $(zero { $($zero:ident)* })?) => {
        $(missing!("s" $typed); missing!("d" $typed); missing!("c" $typed); missing!("z" $typed);)*
        $(missing!("" $plain);)*
        $($(const _: () = {
            #[unsafe(export_name = concat!("rocsparse_", stringify!($zero)))]
            extern "C" fn exported() -> usize {
                0
            }
        };)*)?
    };
    ($letter:literal $name:ident) => {
        const _: () = {
            #[unsafe(export_name = concat!("rocsparse_", $letter, stringify!($name)))]
            extern "C" fn exported() -> Status {
                static SAID: Once = Once::new();
                refuse(concat!("rocsparse_", $letter, stringify!($name)), &SAID)
            }
        };
    };
}

missing! {
    X {
        bsrgeam bsrgemm bsrgemm_buffer_size bsrpad_value bsrxmv check_matrix_coo
        check_matrix_coo_buffer_size check_matrix_csc check_matrix_csc_buffer_size check_matrix_csr
        check_matrix_csr_buffer_size check_matrix_ell check_matrix_ell_buffer_size
        check_matrix_gebsc check_matrix_gebsc_buffer_size check_matrix_gebsr
        check_matrix_gebsr_buffer_size coomv csr2ell csr2hyb csrcolor csritilu0_compute
        csritilu0_history csritsv_analysis csritsv_buffer_size csritsv_solve ell2csr ellmv
        gebsr2gebsc gebsr2gebsc_buffer_size gemmi gemvi gemvi_buffer_size gpsv_interleaved_batch
        gpsv_interleaved_batch_buffer_size gtsv gtsv_buffer_size gtsv_interleaved_batch
        gtsv_interleaved_batch_buffer_size gtsv_no_pivot gtsv_no_pivot_buffer_size
        gtsv_no_pivot_strided_batch gtsv_no_pivot_strided_batch_buffer_size hyb2csr hybmv
    }
    plain {
        bell_get bsrgeam_nnzb bsrgemm_nnzb check_matrix_hyb check_matrix_hyb_buffer_size coo_aos_get
        coo_aos_set_pointers copy_color_info copy_hyb_mat create_bell_descr create_color_info
        create_coo_aos_descr create_ell_descr create_hyb_mat csr2ell_width csritilu0_buffer_size
        csritilu0_preprocess csritsv_clear csritsv_zero_pivot destroy_color_info destroy_hyb_mat
        dprune_dense2csr dprune_dense2csr_buffer_size dprune_dense2csr_by_percentage
        dprune_dense2csr_by_percentage_buffer_size dprune_dense2csr_nnz
        dprune_dense2csr_nnz_by_percentage droti ell2csr_nnz ell_get ell_set_pointers
        hyb2csr_buffer_size rot spitsv
        sprune_dense2csr sprune_dense2csr_buffer_size sprune_dense2csr_by_percentage
        sprune_dense2csr_by_percentage_buffer_size sprune_dense2csr_nnz
        sprune_dense2csr_nnz_by_percentage sroti
    }
}

#[cfg(rocm6)]
missing! {
    X {
        csritilu0_compute_ex csritsv_solve_ex
    }
    plain {
        argdescr_create argdescr_free argdescr_get_function_line argdescr_get_function_name
        argdescr_get_index argdescr_get_msg argdescr_get_name argdescr_get_pid argdescr_get_status
        argdescr_get_tid check_spmat const_bell_get const_coo_aos_get const_ell_get const_sell_get
        create_const_bell_descr create_const_sell_descr create_extract_descr create_sell_descr
        create_sparse_to_sparse_descr create_spgeam_descr create_sptrsm_descr create_sptrsv_descr
        csric0_get_tolerance csric0_set_tolerance csric0_singular_pivot csrilu0_get_tolerance
        csrilu0_set_tolerance csrilu0_singular_pivot destroy_extract_descr
        destroy_sparse_to_sparse_descr destroy_spgeam_descr destroy_sptrsm_descr
        destroy_sptrsv_descr disable_debug disable_debug_arguments disable_debug_arguments_verbose
        disable_debug_force_host_assert disable_debug_kernel_launch disable_debug_verbose
        disable_debug_warnings disable_roctx enable_debug enable_debug_arguments
        enable_debug_arguments_verbose enable_debug_force_host_assert enable_debug_kernel_launch
        enable_debug_verbose enable_debug_warnings enable_roctx extract extract_buffer_size
        extract_nnz inverse_permutation sell_get sparse_to_sparse sparse_to_sparse_buffer_size
        sparse_to_sparse_permissive spgeam spgeam_buffer_size spgeam_get_output spgeam_set_input
        spic0 spic0_buffer_size spic0_descr_create spic0_descr_destroy spic0_get_output
        spic0_set_input spildlt0 spildlt0_buffer_size spildlt0_descr_create spildlt0_descr_destroy
        spildlt0_get_output spildlt0_set_input spilu0 spilu0_buffer_size spilu0_descr_create
        spilu0_descr_destroy spilu0_get_output spilu0_set_input spmv_clear_extra spmv_set_extra
        sptrsm sptrsm_buffer_size sptrsm_get_output sptrsm_set_input sptrsv sptrsv_buffer_size
        sptrsv_descr_create sptrsv_descr_destroy sptrsv_get_output sptrsv_set_input
    }
    zero {
        destroy_error error_get_message state_debug state_debug_arguments
        state_debug_arguments_verbose state_debug_force_host_assert state_debug_kernel_launch
        state_debug_verbose state_roctx
    }
}
