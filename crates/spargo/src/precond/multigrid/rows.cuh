// Totals `term(row, position)` over each row's entries, and calls `finish(row, total)`.
template <class Term, class Finish> DEVICE void total_rows(const Pattern& a, Teams teams, Term term, Finish finish) {
    const auto fold = [&](i64 row, u32 first, u32 stride) {
        decltype(term(0, 0)) total = {};
        for (i64 at = a.start_of(row) + first, end = a.start_of(row + 1); at < end; at += stride) total = total + term(row, at);
        return total;
    };
    reduce_rows(a.rows, teams, [&](i64 row) { return a.start_of(row + 1) - a.start_of(row); }, fold, finish);
}

// Calls `visit(row, position)` for each entry.
template <class Visit> DEVICE void visit_entries(const Pattern& a, Teams teams, Visit visit) {
    total_rows(a, teams, [&](i64 row, i64 at) { return visit(row, at), 0; }, [](i64, int) {});
}

// A total that is the largest of its terms.
template <class Number> struct Largest {
    Number number;

    DEVICE Largest operator+(Largest other) const { return {larger(number, other.number)}; }
};
