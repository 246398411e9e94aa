/* Dense matrices on the host, the plainest arithmetic on them, and the library's forms of them. */

#pragma once

#include "harness.h"

#define I32 rocsparse_indextype_i32
#define I64 rocsparse_indextype_i64
#define LOWER rocsparse_fill_mode_lower
#define UPPER rocsparse_fill_mode_upper
#define REUSE rocsparse_analysis_policy_reuse
#define AUTO rocsparse_solve_policy_auto

#if ROCM_6
#define STAGED_SPMV rocsparse_spmv
#define BSRMV_ANALYSIS X(bsrmv_analysis)
#define ANALYSED_BSRMV X(bsrmv)
#else
#define STAGED_SPMV rocsparse_spmv_ex
#define BSRMV_ANALYSIS X(bsrmv_ex_analysis)
#define ANALYSED_BSRMV X(bsrmv_ex)
#endif

/* By columns. A vector has one. */
typedef struct {
    int rows, cols;
    double complex* items;
} Table;
#define AT(table, row, col) (table).items[(row) + (col) * (table).rows]

Table zeros(int rows, int cols);
/* Small whole numbers, complex if the values are. About one in `sparsity` is not zero. */
Table any_table(int rows, int cols, int sparsity);
/* An unsymmetric stencil on a square grid, with `dim` coupled unknowns a point. Its diagonal
 * dominates. */
Table stencil(int side, int dim);
Table after(rocsparse_operation op, Table a);
Table times(Table a, Table b);
Table combined(double complex alpha, Table a, double complex beta, Table b);
Table triangle(Table a, rocsparse_fill_mode fill, bool is_unit);

Value* on_device(Table a);
Table fetched(const Value* items, int rows, int cols);

/* The items that are not zero, or the square blocks that hold any. COO's `ptr` has its rows. */
typedef struct {
    int nnz;
    void *ptr, *col;
    Value* val;
} Sparse;

typedef struct {
    rocsparse_format format;
    rocsparse_indextype ptr_type, col_type;
    rocsparse_index_base base;
    int dim;
    rocsparse_direction dir;
} Kind;
#define CSR ((Kind){rocsparse_format_csr, I32, I32, 0, 1, 0})
#define BSR(dim, dir) ((Kind){rocsparse_format_bsr, I32, I32, 0, dim, dir})

Sparse sparse(Table a, Kind kind);
Table from_sparse(Sparse a, Kind kind, int rows, int cols);
void* unwritten_indices(rocsparse_indextype type, int count);

/* The harness destroys these descriptors. */
rocsparse_spmat_descr described(Sparse a, Kind kind, int rows, int cols);
rocsparse_dnvec_descr vector_of(Value* items, int size);
rocsparse_dnmat_descr matrix_of(Value* items, int rows, int cols, rocsparse_order order);
void set_triangle(rocsparse_spmat_descr a, rocsparse_fill_mode fill, bool is_unit);
rocsparse_mat_descr as_triangle(rocsparse_mat_descr descr, rocsparse_fill_mode fill, bool is_unit);

/* Within a hundred roundings of the largest item. */
bool are_close(Table found, Table expected);
#define EXPECT_CLOSE(found, expected) EXPECT(are_close(found, expected), true)
