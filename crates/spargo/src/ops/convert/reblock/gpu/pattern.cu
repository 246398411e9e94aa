struct Listing : Counting {
    static constexpr bool WRITES = true;

    DEVICE void visit(const Args& args, Team team, Window window) const { window.write_columns(args.to, team); }
};

KERNEL(count_blocks, BLOCK) { merge_rows(args, Counting()); }
KERNEL(write_columns, BLOCK) { merge_rows(args, Listing()); }
