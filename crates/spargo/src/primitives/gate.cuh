// The twin of `Gate` in launch.rs. Kernels return at once while theirs is shut.
struct Gate {
    const u64* word;

    DEVICE bool is_shut() const { return word && !load_cached(word); }
};
