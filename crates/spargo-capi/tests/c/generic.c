/* The generic routines, in each format and with each pair of index types. */

#include "oracle.h"

#define COMPUTE 3
#define EACH_OP(op) for (rocsparse_operation op = PLAIN; op <= ADJOINT; op++)

/* The emulator compiles each kernel anew for 64-bit indices, so it takes those that are narrowed.
 */
static const Kind KINDS[] = {
    {rocsparse_format_csr, I32, I32, 1, 1, 0}, {rocsparse_format_csc, I32, I32, 0, 1, 0},
    {rocsparse_format_coo, I32, I32, 1, 1, 0}, {rocsparse_format_bsr, I64, I32, 1, 2, 1},
#ifndef EMULATED
    {rocsparse_format_csr, I64, I32, 0, 1, 0}, {rocsparse_format_csr, I64, I64, 1, 1, 0},
    {rocsparse_format_csc, I64, I32, 1, 1, 0}, {rocsparse_format_csc, I64, I64, 1, 1, 0},
    {rocsparse_format_coo, I64, I64, 0, 1, 0}, {rocsparse_format_bsr, I64, I64, 0, 2, 0},
#endif
};
#define EACH_KIND(kind) \
    for (const Kind* kind = KINDS; kind < KINDS + sizeof KINDS / sizeof *KINDS; kind++)

static size_t bytes;

static Value* in_order(Table a, rocsparse_order order) {
    return on_device(order == rocsparse_order_row ? after(TRANSPOSED, a) : a);
}

static Table from_order(const Value* items, int rows, int cols, rocsparse_order order) {
    return order == rocsparse_order_row ? after(TRANSPOSED, fetched(items, cols, rows))
                                        : fetched(items, rows, cols);
}

TEST(products_with_vectors_and_dense_matrices) {
    EACH_KIND(kind)
        for (int is_empty = 0; is_empty < 2; is_empty++) {
            const Table table = is_empty ? zeros(6, 8) : any_table(6, 8, 3);
            const rocsparse_spmat_descr a = described(sparse(table, *kind), *kind, 6, 8);
            EACH_OP(op) {
                const Table left = after(op, table), x = any_table(left.cols, 1, 1),
                            y = any_table(left.rows, 1, 1);
                Value *xs = on_device(x), *ys = on_device(y);
                /* Only the first operation is analysed, and the product needs no buffer. */
                for (int stage = 1; stage <= COMPUTE; stage++)
                    OK(STAGED_SPMV(handle, op, scalar(2), a, vector_of(xs, x.rows), scalar(-1),
                                   vector_of(ys, y.rows), DATATYPE, 0, stage, &bytes, NULL));
                EXPECT_CLOSE(fetched(ys, y.rows, 1), combined(2, times(left, x), -1, y));

                const rocsparse_operation op_b = PLAIN + (op + (kind - KINDS)) % 3;
                const rocsparse_order order = is_empty || op == TRANSPOSED;
                const Table right = any_table(left.cols, 3, 1), b = after(op_b, right),
                            c = any_table(left.rows, 3, 1);
                Value* cs = in_order(c, order);
                OK(rocsparse_spmm(handle, op, op_b, scalar(2), a,
                                  matrix_of(in_order(b, order), b.rows, b.cols, order), scalar(-1),
                                  matrix_of(cs, c.rows, 3, order), DATATYPE, 0, COMPUTE, NULL,
                                  buffer));
                EXPECT_CLOSE(from_order(cs, c.rows, 3, order),
                             combined(2, times(left, right), -1, c));
            }
        }
}

TEST(a_product_of_dense_matrices_at_the_places_of_a_sparse_one) {
    EACH_KIND(kind)
        for (int variant = 0; variant < 5; variant++) {
            const rocsparse_operation op_a = PLAIN + variant % 2, op_b = PLAIN + variant / 2 % 2;
            const rocsparse_order order = (variant + (kind - KINDS)) % 2;
            const int inner = variant == 4 ? 0 : 5;
            const Table left = any_table(6, inner, 1), right = any_table(inner, 8, 1),
                        a = after(op_a, left), b = after(op_b, right), c = any_table(6, 8, 3);
            const Sparse stored = sparse(c, *kind);
            const rocsparse_spmat_descr cs = described(stored, *kind, 6, 8);
            const rocsparse_dnmat_descr as = matrix_of(in_order(a, order), a.rows, a.cols, order),
                                        bs = matrix_of(in_order(b, !order), b.rows, b.cols, !order);
#define SAMPLED(op_a) handle, op_a, op_b, scalar(2), as, bs, scalar(-3), cs, DATATYPE, 0
            EXPECT(rocsparse_sddmm(SAMPLED(ADJOINT), NULL), rocsparse_status_not_implemented);
            if (kind->format == rocsparse_format_bsr) {
                EXPECT(rocsparse_sddmm(SAMPLED(op_a), NULL), rocsparse_status_not_implemented);
                continue;
            }
            OK(rocsparse_sddmm_buffer_size(SAMPLED(op_a), &bytes));
            EXPECT(bytes, 0);
            OK(rocsparse_sddmm_preprocess(SAMPLED(op_a), NULL));
            OK(rocsparse_sddmm(SAMPLED(op_a), NULL));
            const Table expected = combined(2, times(left, right), -3, c);
            for (int at = 0; at < 6 * 8; at++)
                if (c.items[at] == 0) expected.items[at] = 0;
            EXPECT_CLOSE(from_sparse(stored, *kind, 6, 8), expected);
        }
}

TEST(a_batch_may_share_one_operand) {
    const rocsparse_order order = rocsparse_order_column;
    const Sparse both = {1, INTS(0, 1, 1, 0, 0, 1), INTS(1, 0), VALUES(2, 3)};
    const rocsparse_spmat_descr a = described(both, CSR, 2, 2);
    Value* cs = unwritten(5 * sizeof(Value));
    const rocsparse_dnmat_descr b = matrix_of(VALUES(1, 10, 100, 1000), 2, 1, order),
                                c = matrix_of(cs, 2, 1, order);
    EXPECT(rocsparse_dnmat_set_strided_batch(c, 2, 1), BAD_VALUE);
    OK(rocsparse_dnmat_set_strided_batch(c, 2, 3));
#define BATCH                                                                                 \
    rocsparse_spmm(handle, PLAIN, PLAIN, scalar(1), a, b, scalar(0), c, DATATYPE, 0, COMPUTE, \
                   NULL, buffer)
    EXPECT(BATCH, BAD_VALUE);
    const double complex expected[][4] = {{20, 0, 2000, 0}, {20, 0, 0, 3}, {20, 0, 0, 300}};
    for (int batched = 1; batched <= 3; batched++) {
        OK(rocsparse_dnmat_set_strided_batch(b, batched & 1 ? 2 : 1, 2));
        OK(rocsparse_csr_set_strided_batch(a, batched & 2 ? 2 : 1, 3, 1));
        OK(BATCH);
        expect_values(HERE, "the first", cs, expected[batched - 1], 2);
        expect_values(HERE, "the second", cs + 3, expected[batched - 1] + 2, 2);
    }
}

TEST(narrower_inputs_are_converted) {
    rocsparse_spmat_descr a;
    rocsparse_dnvec_descr x;
    Value* y = VALUES(1, 1);
    OK(rocsparse_create_csr_descr(&a, 2, 3, 3, INTS(0, 2, 3), INTS(0, 2, 1),
                                  copy_of(LIST(float, 0.5, 2, 3)), I32, I32, 0,
                                  rocsparse_datatype_f32_r));
    OK(rocsparse_create_dnvec_descr(&x, 3, copy_of(LIST(int8_t, -100, 2, 100)),
                                    rocsparse_datatype_i8_r));
    for (int stage = 2; stage <= COMPUTE; stage++)
        OK(STAGED_SPMV(handle, PLAIN, scalar(1), a, x, scalar(1), vector_of(y, 2), DATATYPE, 0,
                       stage, NULL, buffer));
    EXPECT_VALUES(y, 151, 7);
    rocsparse_dnmat_descr b;
    const rocsparse_order order = rocsparse_order_row;
    OK(rocsparse_create_dnmat_descr(&b, 3, 1, 2, copy_of(LIST(int8_t, 2, 9, 1, 9, 3)),
                                    rocsparse_datatype_i8_r, order));
    OK(rocsparse_spmm(handle, PLAIN, PLAIN, scalar(1), a, b, scalar(1), matrix_of(y, 2, 1, order),
                      DATATYPE, 0, COMPUTE, NULL, buffer));
    EXPECT_VALUES(y, 158, 10);
    OK(rocsparse_destroy_dnmat_descr(b));
    EXPECT(STAGED_SPMV(handle, PLAIN, WILD, a, x, WILD, x, rocsparse_datatype_i8_r, 0, COMPUTE,
                       NULL, buffer),
           NOT_IMPLEMENTED);
    EXPECT(
        STAGED_SPMV(handle, PLAIN, WILD, a, x, WILD, vector_of(y, 2), DATATYPE, 0, 0, &bytes, NULL),
        ROCM_6 ? BAD_VALUE : 0);
    OK(rocsparse_destroy_spmat_descr(a));
    OK(rocsparse_destroy_dnvec_descr(x));
}

TEST(bytes_are_summed_as_integers) {
    rocsparse_spmat_descr a;
    rocsparse_dnvec_descr x, y;
    const rocsparse_datatype i8 = rocsparse_datatype_i8_r, i32 = rocsparse_datatype_i32_r;
    rocsparse_int on_the_host[] = {-3, 1}, *ys = INTS(2000000001, -5);
    const rocsparse_int* scalars = in_device_mode ? INTS(-3, 1) : on_the_host;
    OK(rocsparse_create_csr_descr(&a, 2, 3, 3, INTS(0, 2, 3), INTS(0, 2, 1),
                                  copy_of(LIST(int8_t, -128, 1, 127)), I32, I32, 0, i8));
    OK(rocsparse_create_dnvec_descr(&x, 3, copy_of(LIST(int8_t, 100, 2, 7)), i8));
    OK(rocsparse_create_dnvec_descr(&y, 2, ys, i32));
    OK(STAGED_SPMV(handle, PLAIN, scalars, a, x, scalars + 1, y, i32, 0, COMPUTE, NULL, buffer));
    EXPECT_INTS(ys, 2000038380, -767);
    OK(rocsparse_destroy_spmat_descr(a));
    OK(rocsparse_destroy_dnvec_descr(x));
    OK(rocsparse_destroy_dnvec_descr(y));
}

TEST(one_descriptor_solves_with_each_triangle) {
    const Table table = stencil(3, 1), x = any_table(9, 1, 1), xs = any_table(9, 2, 1);
    const rocsparse_order order = rocsparse_order_column;
    EACH_KIND(kind) {
        if (kind->format != rocsparse_format_csr && kind->format != rocsparse_format_coo) continue;
        const rocsparse_spmat_descr a = described(sparse(table, *kind), *kind, 9, 9);
        EACH_OP(op)
            for (int fill = LOWER; fill <= UPPER; fill++) {
                const Table left = after(op, triangle(table, fill, false));
                Value *y = unwritten(9 * sizeof(Value)), *c = unwritten(18 * sizeof(Value));
                set_triangle(a, fill, false);
                OK(rocsparse_spsv(handle, op, scalar(2), a, vector_of(on_device(times(left, x)), 9),
                                  vector_of(y, 9), DATATYPE, 0, COMPUTE, NULL, buffer));
                EXPECT_CLOSE(fetched(y, 9, 1), combined(2, x, 0, x));
                /* ROCm 5 leaves the solution transposed. */
                const rocsparse_dnmat_descr b =
                    matrix_of(on_device(after(TRANSPOSED, times(left, xs))), 2, 9, order);
                OK(rocsparse_spsm(handle, op, TRANSPOSED, scalar(1), a, b,
                                  matrix_of(c, ROCM_6 ? 9 : 2, ROCM_6 ? 2 : 9, order), DATATYPE, 0,
                                  COMPUTE, NULL, buffer));
                EXPECT_CLOSE(from_order(c, 9, 2, ROCM_6 ? order : rocsparse_order_row), xs);
                OK(rocsparse_dnmat_set_strided_batch(b, 2, 18));
                EXPECT(rocsparse_spsm(handle, op, TRANSPOSED, scalar(1), a, b, b, DATATYPE, 0,
                                      COMPUTE, NULL, buffer),
                       NOT_IMPLEMENTED);
            }
    }
}

TEST(new_pointers_void_a_triangle_s_analysis_even_if_they_are_the_same) {
    const Sparse given = {3, INTS(0, 1, 3), INTS(0, 0, 1), VALUES(1, 1, 1)};
    const rocsparse_spmat_descr a = described(given, CSR, 2, 2);
    Value* y = VALUES(0, 0);
    for (int turn = 0; turn < 2; turn++) {
        OK(rocsparse_spsv(handle, PLAIN, scalar(1), a, vector_of(VALUES(1, 5), 2), vector_of(y, 2),
                          DATATYPE, 0, COMPUTE, NULL, buffer));
        EXPECT_VALUES(y, 1, 4 + turn);
        upload(given.ptr, LIST(int, 0, 2, 3)), upload(given.col, LIST(int, 0, 1, 1));
        OK(rocsparse_csr_set_pointers(a, given.ptr, given.col, given.val));
    }
}

TEST(sparse_products_with_either_term_or_both) {
    const Table ta = any_table(10, 8, 6), tb = any_table(8, 6, 6), td = any_table(10, 6, 8);
    EACH_KIND(kind)
        for (int terms = 1; terms <= 3; terms++) {
            if (kind->format != rocsparse_format_csr && kind->format != rocsparse_format_bsr) break;
            const rocsparse_spmat_descr a = described(sparse(ta, *kind), *kind, 10, 8),
                                        b = described(sparse(tb, *kind), *kind, 8, 6);
            Sparse c = {.ptr = unwritten_indices(kind->ptr_type, 10 / kind->dim + 1)};
            const rocsparse_spmat_descr d = described(sparse(td, *kind), *kind, 10, 6),
                                        result = described(c, *kind, 10, 6);
#define SPGEMM(stage)                                                          \
    rocsparse_spgemm(handle, PLAIN, PLAIN, terms & 1 ? scalar(2) : NULL, a, b, \
                     terms & 2 ? scalar(3) : NULL, d, result, DATATYPE, 0,     \
                     rocsparse_spgemm_stage_##stage, &bytes, buffer)
            int64_t size, count;
            OK(SPGEMM(buffer_size));
            OK(SPGEMM(nnz));
            EXPECT(SPGEMM(compute), BAD_POINTER);
            OK(rocsparse_spmat_get_size(result, &size, &size, &count));
            for (int is_split = 0; is_split < 2; is_split++) {
                c.nnz = count, c.col = unwritten_indices(kind->col_type, count),
                c.val = unwritten(count * kind->dim * kind->dim * sizeof(Value));
                OK((kind->dim > 1 ? rocsparse_bsr_set_pointers
                                  : rocsparse_csr_set_pointers)(result, c.ptr, c.col, c.val));
                OK(is_split ? SPGEMM(symbolic) || SPGEMM(numeric) : (int)SPGEMM(compute));
                EXPECT_CLOSE(from_sparse(c, *kind, 10, 6),
                             combined(terms & 1 ? 2 : 0, times(ta, tb), terms & 2 ? 3 : 0, td));
            }
        }
}

TEST(a_product_of_blocks_may_be_added_to_its_own_result) {
    const Kind kind = BSR(2, BY_ROWS);
    const Sparse c = {1, INTS(0, 1), INTS(0), VALUES(1, 10, 100, 1000)};
    const Sparse factor = {1, INTS(0, 1), INTS(0), VALUES(1, 2, 3, 4)};
    const rocsparse_spmat_descr a = described(factor, kind, 2, 2), result = described(c, kind, 2, 2),
                                d = result;
    rocsparse_spmat_descr b = a;
    const int terms = 3;
    OK(SPGEMM(buffer_size) || SPGEMM(compute));
    EXPECT_VALUES(c.val, 17, 50, 330, 3044);
    b = described(factor, BSR(2, BY_COLUMNS), 2, 2);
    EXPECT(SPGEMM(compute), NOT_IMPLEMENTED);
}

TEST(a_term_that_was_not_counted_is_never_dropped) {
    const rocsparse_spmat_descr a = described((Sparse){1, INTS(0, 1), INTS(0), VALUES(5)}, CSR, 1, 1),
                                b = a, none = described((Sparse){.ptr = INTS(0, 0)}, CSR, 1, 1);
    const Sparse c = {1, INTS(0, 0), INTS(0), VALUES(0)};
    const rocsparse_spmat_descr result = described(c, CSR, 1, 1);
    const int terms = 3;
    rocsparse_spmat_descr d = none;
    OK(SPGEMM(buffer_size) || SPGEMM(nnz));
    d = a;
    EXPECT(SPGEMM(compute), BAD_VALUE);
    OK(SPGEMM(nnz) || SPGEMM(compute));
    EXPECT_VALUES(c.val, 65);
}

TEST(to_dense_matrices_and_back) {
    EACH_KIND(kind)
        for (rocsparse_order order = 0; order < 2 && kind->dim == 1; order++) {
            const Table table = any_table(5, 7, 3);
            const Sparse given = sparse(table, *kind);
            Value* items = unwritten(35 * sizeof(Value));
            const rocsparse_dnmat_descr dense = matrix_of(items, 5, 7, order);
            OK(rocsparse_sparse_to_dense(handle, described(given, *kind, 5, 7), dense, 0, &bytes,
                                         buffer));
            EXPECT_CLOSE(from_order(items, 5, 7, order), table);

            Sparse back = {.ptr = unwritten_indices(kind->ptr_type, 35)};
            const rocsparse_spmat_descr b = described(back, *kind, 5, 7);
            int64_t size, count;
            OK(rocsparse_dense_to_sparse(handle, dense, b, 0, &bytes, NULL));
            void* room = unwritten(bytes);
            EXPECT(rocsparse_dense_to_sparse(handle, dense, b, 0, &bytes, room), BAD_SIZE);
            OK(rocsparse_dense_to_sparse(handle, dense, b, 0, NULL, room));
            OK(rocsparse_spmat_get_size(b, &size, &size, &count));
            EXPECT(count, given.nnz);
            back.nnz = count, back.col = unwritten_indices(kind->col_type, count),
            back.val = unwritten(count * sizeof(Value));
            OK(rocsparse_csr_set_pointers(b, back.ptr, back.col, back.val));
            OK(rocsparse_dense_to_sparse(handle, dense, b, 0, &bytes, room));
            EXPECT_CLOSE(from_sparse(back, *kind, 5, 7), table);
            /* With room to spare, the descriptor learns the count. */
            upload(items, on_host(35 * sizeof(Value)), 35 * sizeof(Value));
            OK(rocsparse_dense_to_sparse(handle, dense, b, 0, &bytes, room));
            OK(rocsparse_spmat_get_size(b, &size, &size, &count));
            EXPECT(count, 0);
        }
}

TEST(a_sparse_vector_with_a_dense_one) {
    rocsparse_spvec_descr x;
    Value *xs = VALUES(2 + I, 3), *ys = VALUES(1, 10, 100), *result = slot(sizeof(Value)), found;
    const rocsparse_dnvec_descr y = vector_of(ys, 3);
    OK(rocsparse_create_spvec_descr(&x, 3, 2, LONGS(3, 1), xs, I64, 1, DATATYPE));
    EACH_OP(op) {
        OK(rocsparse_spvv(handle, op, x, y, result, DATATYPE, NULL, buffer));
        read_slot(&found, result, sizeof found);
        EXPECT_VALUES((Value*)copy_of(&found, sizeof found),
                      203 + (op == ADJOINT ? -100 : 100) * I);
    }
    OK(rocsparse_gather(handle, vector_of(VALUES(7, 8, 9), 3), x));
    EXPECT_VALUES(xs, 9, 7);
    OK(rocsparse_scatter(handle, x, y));
    EXPECT_VALUES(ys, 7, 10, 9);
    OK(rocsparse_destroy_spvec_descr(x));
}
