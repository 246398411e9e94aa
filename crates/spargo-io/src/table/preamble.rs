//! The lines above a table's first row, and what they say of its shape and its symmetry.

/// Comments past this number, or of more bytes than this, are prose.
const MOST_COMMENTS: usize = 1000;

#[derive(Default)]
pub struct Preamble {
    comments: Vec<Vec<u8>>,
    /// The lines that are not comments, with their numbers.
    pub headings: Vec<(u64, Vec<u8>)>,
}

#[derive(Default)]
pub struct Claims {
    pub rows: Option<u64>,
    pub columns: Option<u64>,
    /// A count of nodes. It is only the least size, since their numbers may have gaps.
    pub nodes: u64,
    /// Two or three numbers that may be the rows, the columns and the entries.
    pub numbers: Vec<u64>,
    pub symmetric: Option<bool>,
    pub counts_from_zero: bool,
    /// A line that speaks of symmetry, in words that do not settle it.
    pub doubt: Option<String>,
    /// In a KONECT file, how many columns come before those that are no part of the matrix.
    pub most_columns: usize,
    pub is_bipartite: bool,
    pub is_multigraph: bool,
}

impl Preamble {
    pub fn push_comment(&mut self, line: &[u8]) {
        if self.comments.len().max(line.len()) < MOST_COMMENTS
            && let Some(start) = line.iter().position(|byte| !b"#%/\" \t".contains(byte))
        {
            self.comments.push(line[start..].into());
        }
    }

    pub fn heading(&self) -> Option<&[u8]> {
        self.headings.last().map(|(_, line)| &line[..])
    }

    /// The comments, each without a label such as `Columns:`.
    pub fn comments(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.comments.iter().filter_map(|line| line.splitn(2, |&byte| byte == b':').last())
    }

    /// What the comments and the first `titles` headings say.
    pub fn claims(&self, titles: usize) -> Claims {
        let mut claims = Claims::default();
        for line in self.comments.iter().chain(self.headings[..titles].iter().map(|it| &it.1)) {
            claims.add(&String::from_utf8_lossy(line));
        }
        claims
    }
}

impl Claims {
    fn add(&mut self, line: &str) {
        let text = line.to_lowercase().replace('×', "x");
        let words: Vec<_> = (text.split(|c: char| !c.is_alphanumeric() && c != '.'))
            .flat_map(|word| match word.split_once('x') {
                Some((rows, columns)) if rows.parse::<u64>().is_ok() => [rows, "x", columns],
                _ => [word, "", ""],
            })
            .map(|word| word.trim_matches('.'))
            .filter(|word| !word.is_empty())
            .collect();
        self.counts_from_zero |= words == ["index", "base", "0"];
        self.add_symmetry(line, &words);
        self.add_sizes(&words);
    }

    fn add_symmetry(&mut self, line: &str, words: &[&str]) {
        let verdict = match *words {
            // KONECT's first line, whose second word names the kind of weights.
            [kind @ ("sym" | "asym" | "bip"), ref weights @ ..] if weights.len() < 2 => {
                let weights = weights.concat();
                self.most_columns = if weights == "unweighted" { 2 } else { 3 };
                self.is_bipartite = kind == "bip";
                self.is_multigraph =
                    ["positive", "dynamic", "multi"].iter().any(|it| weights.starts_with(it));
                Some(kind == "sym")
            }
            // Pajek's word for undirected links.
            ["edges"] if line.starts_with('*') => Some(true),
            [kind @ ("directed" | "undirected" | "symmetric"), ref rest @ ..] => match rest {
                ["false" | "no" | "0"] => Some(kind == "directed"),
                [] | ["true" | "yes" | "1"] | ["graph" | "network" | "matrix", ..] => {
                    Some(kind != "directed")
                }
                _ => None,
            },
            _ => None,
        };
        self.symmetric = self.symmetric.or(verdict);
        let is_denied = |at: usize| at > 0 && matches!(words[at - 1], "not" | "non");
        let speaks = |at: usize| matches!(words[at], "undirected" | "symmetric") && !is_denied(at);
        if (0..words.len()).any(speaks) {
            self.doubt = Some(line.into());
        }
    }

    fn add_numbers(&mut self, pair: Option<(u64, u64)>) {
        self.numbers.extend(
            pair.filter(|_| self.numbers.is_empty()).into_iter().flat_map(<[u64; 2]>::from),
        );
    }

    fn add_sizes(&mut self, words: &[&str]) {
        let number = |at: usize| words.get(at)?.parse::<u64>().ok();
        if let Some(numbers) = (0..words.len()).map(number).collect::<Option<Vec<_>>>() {
            match numbers[..] {
                [_, rows, columns] if self.most_columns > 0 && self.rows.is_none() => {
                    (self.rows, self.columns) = (Some(rows), Some(columns));
                }
                [_, _] | [_, _, _] if self.numbers.is_empty() => self.numbers = numbers,
                _ => {}
            }
            return;
        }
        let is_shape = |word: &str| matches!(word, "shape" | "size" | "dimensions" | "dims");
        let of_matrix = number(0).is_some() && words.len() == 3
            || words
                .iter()
                .any(|&word| matches!(word, "matrix" | "nonzeros" | "nnz") || is_shape(word));
        // A line counts as `3 rows, 5 columns` or as `rows: 3, columns: 5`, by its first count.
        let mut counts_lead = None;
        for (at, &word) in words.iter().enumerate() {
            let (before, after) = (at.checked_sub(1).and_then(number), number(at + 1));
            let mut count = || match *counts_lead.get_or_insert(before.is_some()) {
                true => before,
                false => after,
            };
            let pair = match word {
                "x" | "by" if of_matrix => before.zip(after),
                _ if is_shape(word) => after.zip(number(at + 2)),
                _ => None,
            };
            match (word, pair) {
                (_, Some((rows, columns))) => {
                    (self.rows, self.columns) = (Some(rows), Some(columns))
                }
                ("x" | "by", _) => self.add_numbers(before.zip(after)),
                ("m", _) if words.get(at + 2) == Some(&"n") => {
                    self.add_numbers(after.zip(number(at + 3)))
                }
                ("rows" | "nrows", _) => self.rows = self.rows.or(count()),
                ("columns" | "cols" | "ncols", _) => self.columns = self.columns.or(count()),
                ("nodes" | "vertices", _) => self.nodes = self.nodes.max(count().unwrap_or(0)),
                ("edges" | "entries" | "nnz", _) => _ = count(),
                _ => {}
            }
        }
    }
}
