//! A file that takes its name only when it is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// An output that is being written. Dropping it leaves no trace of a new file.
pub struct AtomicOutput(Target);

enum Target {
    /// A pipe, a device, or a descriptor that we were handed.
    InPlace(File),
    /// A new file, and the path that it will take.
    Atomic(AtomicWriteFile, PathBuf),
}

impl AtomicOutput {
    /// Starts the file that is to appear at `path`, or behind the symbolic links there.
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            if let Some(file) = system::open_descriptor(&path) {
                return Ok(Self(Target::InPlace(file?)));
            }
            let Ok(target) = fs::read_link(&path) else { break };
            path.pop();
            path.push(target);
        }
        // Opening an earlier file shows that it may be replaced, and does not change it.
        match File::options().write(true).open(&path) {
            Ok(file) if !file.metadata()?.is_file() => return Ok(Self(Target::InPlace(file))),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let file = AtomicWriteFile::open(&path).map_err(|error| match error.kind() {
            kind @ ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
            kind => io::Error::new(kind, format!("cannot create a file in its folder: {error}")),
        })?;
        Ok(Self(Target::Atomic(file, path)))
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        match &mut self.0 {
            Target::InPlace(file) => file,
            Target::Atomic(file, _) => file,
        }
    }

    /// Stores all that was written, and then gives the file its name, unless `last_check` fails.
    pub fn publish(mut self, last_check: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        // NFS and quotas report their errors only at a sync or a close.
        let file = self.file();
        if file.metadata()?.is_file() {
            file.sync_all()?;
        }
        system::close_checked(file.try_clone()?)?;
        last_check()?;
        let Target::Atomic(file, path) = self.0 else { return Ok(()) };
        let ours = file.metadata()?;
        // An open file keeps its number, so no other can be taken for it.
        let _held = file.try_clone()?;
        file.commit().inspect_err(|_| system::remove_strays(&path, &ours))
    }
}

#[cfg(unix)]
mod system {
    use std::fs::{self, File, Metadata};
    use std::io;
    use std::os::fd::{BorrowedFd, RawFd};
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    /// The open file that a path such as `/dev/fd/1` stands for, or `None` for any other path.
    #[allow(unsafe_code)]
    pub fn open_descriptor(path: &Path) -> Option<io::Result<File>> {
        let number: RawFd = path.file_name()?.to_str()?.parse().ok().filter(|&it| it >= 0)?;
        let folder = path.parent()?.canonicalize().ok()?;
        let is_ours = |own: &str| fs::canonicalize(own).is_ok_and(|own| own == folder);
        if !["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].into_iter().any(is_ours) {
            // Another process's offset cannot be shared, and appending loses nothing.
            let is_theirs = folder.starts_with("/proc") && folder.ends_with("fd");
            return is_theirs.then(|| File::options().append(true).open(path));
        }
        // Only a duplicate shares the offset and the append mode: opening the path starts anew.
        Some(path.symlink_metadata().and_then(|_| {
            // SAFETY: the descriptor is open, as its entry shows, and is borrowed only to copy it.
            Ok(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?.into())
        }))
    }

    pub fn close_checked(file: File) -> io::Result<()> {
        Ok(nix::unistd::close(file)?)
    }

    /// Removes the temporary name that a failed rename leaves beside `path`.
    pub fn remove_strays(path: &Path, ours: &Metadata) {
        let entries = path.parent().and_then(|folder| folder.read_dir().ok());
        for entry in entries.into_iter().flatten().flatten().filter(|entry| entry.path() != path) {
            if entry.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (ours.dev(), ours.ino())) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub fn open_descriptor(_: &Path) -> Option<io::Result<File>> {
        None
    }

    pub fn close_checked(_: File) -> io::Result<()> {
        Ok(())
    }

    pub fn remove_strays(_: &Path, _: &Metadata) {}
}
