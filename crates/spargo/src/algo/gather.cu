typedef Array<Word, WORDS> Load;

struct Args { FIELDS(Args) };

KERNEL(fill_sequence, BLOCK) {
    for (i64 i = thread_in_grid(); i < args.len; i += threads_in_grid()) args.positions[i] = args.start + args.step * i;
}

KERNEL(gather, BLOCK) {
#pragma unroll 4
    for (i64 i = thread_in_grid(); i < args.len; i += threads_in_grid())
        store_streamed(args.to + i, load_cached(args.from + load_streamed(args.positions + i)));
}
