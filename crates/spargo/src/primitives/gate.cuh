// The twin of `Gate` in launch.rs. Kernels return at once while theirs is shut.
struct Gate {
    u64* word;

    DEVICE bool is_shut() const { return word && !load_cached(word); }
    DEVICE void open() const { store_live(word, 1); }
};
