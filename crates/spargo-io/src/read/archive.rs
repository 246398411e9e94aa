//! Finding the matrix in a tar or zip archive, without unpacking to disk.

use std::io::{self, Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::refuse;
use crate::input::streams::{Watched, damaged};
use crate::input::{Contents, Job};
use crate::{Error, ErrorKind, Result, numpy};

pub trait Seekable: Read + Seek {}

impl<R: Read + Seek> Seekable for R {}

/// Reads a member of any format, given its name.
type Load<'a> = dyn Fn(&str, &mut dyn Read) -> Result<Contents> + 'a;

pub fn load_tar(job: &Job, input: &mut dyn Read, load: &Load) -> Result<Contents> {
    // The tar crate reports a bad header as a bare message.
    let blame = |error: io::Error| match Error::from(error) {
        error if error.kind() == ErrorKind::Io(io::ErrorKind::Other) => damaged(error),
        error => error,
    };
    let (mut archive, mut choice, mut expanded) = (tar::Archive::new(input), Choice::default(), 0);
    for member in archive.entries().map_err(blame)? {
        let mut member = member.map_err(blame)?;
        if member.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            choice.offer(&name, || load(&name, &mut job.bounded(&mut member, &mut expanded)))?;
        }
    }
    // The checksum of the gzip around the archive comes last.
    io::copy(archive.into_inner(), &mut io::sink())?;
    choice.finish("tar")
}

pub fn load_zip(job: &Job, input: &mut dyn Seekable, load: &Load) -> Result<Contents> {
    let mut archive = ZipArchive::new(input)?;
    let holds = |name| archive.index_for_name(name).is_some();
    if holds("[Content_Types].xml") || holds("content.xml") {
        refuse!("this is a spreadsheet's own format; save it as CSV");
    }
    if holds("format.npy") {
        return numpy::read_sparse(job, &mut |name, read| match archive.by_name(name) {
            Ok(member) => read(&mut Watched::new(member, |_| Ok(())))
                .map(|()| true)
                .map_err(|error| error.in_member(name)),
            Err(ZipError::FileNotFound) => Ok(false),
            Err(error) => Err(error.into()),
        });
    }
    let (mut choice, mut expanded) = (Choice::default(), 0);
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        choice.offer(&name, || load(&name, &mut job.bounded(member, &mut expanded)))?;
    }
    choice.finish("zip")
}

#[doc(hidden)]
impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) if error.raw_os_error().is_some() => error.into(),
            ZipError::InvalidArchive(_) | ZipError::Io(_) => damaged(error),
            other => Self::invalid(format!("{other}; unpack the archive first")),
        }
    }
}

/// How likely a member is to be the archive's matrix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Other,
    /// `out.name`. KONECT keeps `meta.name` and the nodes' attributes beside it.
    Konect,
    MatrixMarket,
    /// `name/name.mtx`. The SuiteSparse Collection keeps right-hand sides and such beside it.
    Principal,
}

impl Rank {
    /// `None` for folders, for the hidden files that macOS adds, and for a README or a licence.
    fn of(name: &str) -> Option<Self> {
        const PAPERS: [&str; 4] = ["readme", "license", "licence", "copying"];
        const EXTENSIONS: [&str; 8] = ["txt", "csv", "tsv", "dat", "log", "npy", "npz", "gz"];
        let name = name.to_lowercase();
        let mut parts = name.rsplit(['/', '\\']);
        let file = parts.next().filter(|file| !file.is_empty() && !file.starts_with('.'))?;
        let (first, rest) = file.split_once('.').unwrap_or((file, "txt"));
        Some(match market_stem(file) {
            Some(stem) if parts.next() == Some(&stem) => Self::Principal,
            Some(_) => Self::MatrixMarket,
            None if PAPERS.contains(&first) => return None,
            None if first == "out" && !rest.split('.').all(|it| EXTENSIONS.contains(&it)) => {
                Self::Konect
            }
            None => Self::Other,
        })
    }
}

/// A name without its extensions, in lower case, if they are Matrix Market's.
pub fn market_stem(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".bz2");
    name.strip_suffix(".mtx").or_else(|| name.strip_suffix(".mm")).map(Into::into)
}

/// The best member so far. An archive passes by once, so each that leads is read at once.
#[derive(Default)]
struct Choice {
    best: Option<(Rank, String, Result<Contents>)>,
    /// A member as likely as the best.
    rival: Option<String>,
}

impl Choice {
    fn offer(&mut self, name: &str, load: impl FnOnce() -> Result<Contents>) -> Result<()> {
        let Some(rank) = Rank::of(name) else { return Ok(()) };
        match self.best.as_ref().map(|best| rank.cmp(&best.0)) {
            Some(std::cmp::Ordering::Less) => {}
            Some(std::cmp::Ordering::Equal) => self.rival = Some(name.into()),
            Some(std::cmp::Ordering::Greater) | None => {
                *self = Self::default();
                match load().map_err(|error| error.in_member(name)) {
                    Err(error)
                        if rank == Rank::Principal
                            || matches!(
                                error.kind(),
                                ErrorKind::Limit | ErrorKind::Io(io::ErrorKind::Interrupted)
                            ) =>
                    {
                        return Err(error);
                    }
                    outcome => self.best = Some((rank, name.into(), outcome)),
                }
            }
        }
        Ok(())
    }

    fn finish(self, layer: &str) -> Result<Contents> {
        let Some((rank, name, outcome)) = self.best else {
            refuse!("the archive holds no file of data")
        };
        if let Some(rival) = self.rival {
            refuse!("the archive holds both {name:?} and {rival:?}; unpack it and name one");
        }
        let contents = outcome?.packed_in(layer);
        Ok(if rank == Rank::Principal {
            contents
        } else {
            contents.noting(format!("read the member {name:?}"))
        })
    }
}
