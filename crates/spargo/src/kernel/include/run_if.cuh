// A flag that says whether a kernel should do its work. `RunIf` in flags.rs tells why.
struct RunIf {
    u64* flag;

    DEVICE bool skips() const { return flag && !load_cached(flag); }
    DEVICE void set() const { store_live(flag, 1); }
};
