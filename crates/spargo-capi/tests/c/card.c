/* What only a card can show: graphs, that calls do not wait, and that memory comes back. */

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "harness.h"

static cudaStream_t current_stream(void) {
    hipStream_t stream;
    OK(rocsparse_get_stream(handle, &stream));
    return (cudaStream_t)stream;
}

/* Captures y += A·x, replays it before and after a change of values, and counts the nodes that are
 * not kernels. */
static int capture_and_replay(Matrix a, rocsparse_mat_info analysis) {
    const cudaStream_t stream = current_stream();
    const Value *one = scalar(1), *x = VALUES(1, 2, 3), *doubled = VALUES(2, 4, 6);
    Value* y = VALUES(0, 0);
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(X(csrmv)(handle, PLAIN, 2, 3, 3, one, base0, a.val, a.ptr, a.col, analysis, x, one, y));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph, 0));
    EXPECT_VALUES(y, 0, 0);
    for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(replay, stream));
    OK(cudaMemcpyAsync(a.val, doubled, 3 * sizeof(Value), cudaMemcpyDefault, stream));
    OK(cudaGraphLaunch(replay, stream));
    EXPECT_VALUES(y, 35, 30);

    cudaGraphNode_t nodes[16];
    size_t count = 16;
    int others = 0;
    OK(cudaGraphGetNodes(graph, nodes, &count));
    for (size_t i = 0; i < count; i++) {
        enum cudaGraphNodeType type;
        OK(cudaGraphNodeGetType(nodes[i], &type));
        others += type != cudaGraphNodeTypeKernel;
    }
    OK(cudaGraphExecDestroy(replay));
    OK(cudaGraphDestroy(graph));
    return others;
}

TEST(an_analysed_product_is_a_graph_of_kernels) {
    const Matrix a = MATRIX_A;
    OK(X(csrmv_analysis)(handle, PLAIN, 2, 3, 3, base0, a.val, a.ptr, a.col, info));
    EXPECT(capture_and_replay(a, info), 0);
}

TEST(a_product_without_analysis_can_be_captured_too) {
    capture_and_replay((Matrix)MATRIX_A, NULL);
}

static atomic_bool released, gave_up;

/* Holds a stream until it is released, or for five seconds. */
static void hold(void* unused) {
    (void)unused;
    for (const time_t start = time(NULL); !released && !gave_up;) gave_up = time(NULL) > start + 5;
}

TEST(no_call_waits_unless_it_answers_the_host) {
    const Matrix a = MATRIX_A, b = MATRIX_B, g = MATRIX_G, c = room(3, 6, 12);
    const Value *one = scalar(1), *x = VALUES(1, 2, 3, 4, 5, 6);
    Value* y = VALUES(0, 0);
    rocsparse_int* count = slot(4);
    size_t* size = slot(8);
    /* A shape of more than 2^31 positions, where only the size of C's arrays rules out an overflow.
     */
    const int wide = 1 << 29;
    OK(X(csrmv_analysis)(handle, PLAIN, 2, 3, 3, base0, a.val, a.ptr, a.col, info));

    /* Loading a kernel may wait, so the first pass loads them all. */
    for (int held = 0; held < 2; held++) {
        released = gave_up = false;
        if (held) OK(cudaLaunchHostFunc(current_stream(), hold, NULL));
        OK(X(csrmv)(handle, PLAIN, 2, 3, 3, one, base0, a.val, a.ptr, a.col, info, x, one, y));
        OK(X(csrmv)(handle, PLAIN, 2, 3, 3, one, base0, a.val, a.ptr, a.col, NULL, x, one, y));
        OK(X(gebsrmv)(handle, BY_ROWS, PLAIN, 1, 2, 1, one, base0, g.val, g.ptr, g.col, 2, 3, x,
                      one, y));
        OK(X(csr2csc)(handle, 2, 3, 3, a.val, a.ptr, a.col, c.val, c.col, c.ptr, 1, 0, buffer));
        OK(X(gebsr2csr)(handle, BY_ROWS, 1, wide, base0, g.val, g.ptr, g.col, 2, 3, base0, c.val,
                        c.ptr, c.col));
        OK(X(csr2gebsr_buffer_size)(handle, BY_ROWS, 2, 3, base0, b.val, b.ptr, b.col, 2, 2, size));
        if (in_device_mode) {
            OK(rocsparse_csrgeam_nnz(handle, 2, 3, base0, 0, NULL, NULL, base0, 0, NULL, NULL,
                                     base1, c.ptr, count));
            OK(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, 2, 3, base0, b.ptr, b.col, base0, c.ptr, 2,
                                       2, count, buffer));
            OK(X(csr2gebsr)(handle, BY_ROWS, 2, 3, base0, b.val, b.ptr, b.col, base0, c.val, c.ptr,
                            c.col, 2, 2, buffer));
            OK(rocsparse_gebsr2gebsr_nnz(handle, BY_ROWS, 1, 2, 1, base0, g.ptr, g.col, 2, 3, base0,
                                         c.ptr, 3, 2, count, buffer));
            OK(X(gebsr2gebsr)(handle, BY_ROWS, 1, 2, 1, base0, g.val, g.ptr, g.col, 2, 3, base0,
                              c.val, c.ptr, c.col, 3, 2, buffer));
#ifndef IS_COMPLEX
            OK(X(prune_csr2csr_nnz_by_percentage)(handle, 2, 3, 3, base0, a.val, a.ptr, a.col, 50,
                                                  base0, c.ptr, count, info, buffer));
            OK(X(prune_csr2csr_by_percentage)(handle, 2, 3, 3, base0, a.val, a.ptr, a.col, 50,
                                              base0, c.val, c.ptr, c.col, info, buffer));
#endif
            OK(rocsparse_csrgeam_nnz(handle, 2, 3, base0, 3, a.ptr, a.col, base0, 3, b.ptr, b.col,
                                     base0, c.ptr, count));
            OK(X(csrgeam)(handle, 2, 3, one, base0, 3, a.val, a.ptr, a.col, one, base0, 3, b.val,
                          b.ptr, b.col, base0, c.val, c.ptr, c.col));
        }
        EXPECT(gave_up, false);
        released = true;
        OK(cudaStreamSynchronize(current_stream()));
    }
    EXPECT_VALUES(y, 92, 178);
    if (in_device_mode) EXPECT_VALUES(c.val, 1, 4, 0, 5, 3);
}

static size_t free_memory(void) {
    size_t free, total;
    OK(cudaDeviceSynchronize());
    OK(cudaMemGetInfo(&free, &total));
    return free;
}

/* The card must be this program's alone. The pool grows by 32 MiB at a time, so the matrix is large
 * enough for a leak of even its plan's smallest array to show. */
#ifdef PRECISION_d
TEST(ten_thousand_rounds_leave_no_memory_behind) {
    enum { ROWS = 1 << 20, ROUNDS = 10000 };
    static rocsparse_int diagonal[ROWS + 1];
    if (in_device_mode) return;
    for (int i = 0; i <= ROWS; i++) diagonal[i] = i;
    const rocsparse_int* indices = copy_of(diagonal, sizeof diagonal);
    const Value *one = scalar(1), *values = unwritten(ROWS * sizeof(Value));
    Value* y = unwritten(ROWS * sizeof(Value));

    size_t before = 0;
    for (int round = -1; round < ROUNDS; round++) {
        if (round == 0) before = free_memory();
        const hipStream_t stream = new_stream();
        rocsparse_handle fresh;
        rocsparse_mat_descr descr;
        rocsparse_mat_info analysis;
        OK(rocsparse_create_handle(&fresh));
        OK(rocsparse_set_stream(fresh, stream));
        OK(rocsparse_create_mat_descr(&descr));
        OK(rocsparse_create_mat_info(&analysis));
        OK(X(csrmv_analysis)(fresh, PLAIN, ROWS, ROWS, ROWS, descr, values, indices, indices,
                             analysis));
        OK(X(csrmv)(fresh, PLAIN, ROWS, ROWS, ROWS, one, descr, values, indices, indices, analysis,
                    values, one, y));
        drop_stream(stream);
        if (round % 2) OK(rocsparse_csrmv_clear(fresh, analysis));
        OK(rocsparse_destroy_handle(fresh));
        OK(rocsparse_destroy_mat_descr(descr));
        OK(rocsparse_destroy_mat_info(analysis));
    }
    const size_t after = free_memory();
    printf("free device memory: %zu bytes before %d rounds, %zu after\n", before, ROUNDS, after);
    EXPECT(after >= before, true);
}
#endif
