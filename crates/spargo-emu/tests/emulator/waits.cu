// Threads that wait for each other. The data is a ticket counter, a total, and then a flag for each waiter.

DEVICE u32* flags(const Args& args) { return (u32*)(args.data + 2); }

// Each block waits for the one before it: by ticket, or in variant 1 by its own number.
KERNEL(in_turn, 64) {
    if (threadIdx.x != 0) return;
    const u64 turn = args.variant == 1 ? blockIdx.x : atomic_add(args.data, 1);
    if (turn > 0) wait_for(flags(args) + turn - 1, 1);
    args.data[1] = 2 * args.data[1] + turn % 2;
    store_release(flags(args) + turn, 1);
}

// Each of 32 threads, `variant` apart, waits for the one before it.
KERNEL(in_block, 256) {
    const u32 turn = threadIdx.x / args.variant;
    if (threadIdx.x % args.variant || turn >= 32) return;
    if (turn > 0) wait_for(flags(args) + turn - 1, 1);
    args.data[1] += 1;
    store_release(flags(args) + turn, 1);
}
