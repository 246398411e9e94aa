struct Args { FIELDS(Args) };

KERNEL(lengths, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) args.items[at] = args.offsets[at + 1] - args.offsets[at];
}

KERNEL(increment, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) args.items[at]++;
}
