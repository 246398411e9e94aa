//! A file that takes its name only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// An output that is being written. Dropping it leaves no trace.
pub struct Draft {
    file: File,
    /// `None` for a pipe or a device, which is written in place.
    destination: Option<PathBuf>,
    /// Its name meanwhile. On Linux it has none, so even a killed process leaves nothing behind.
    name: Option<TempPath>,
}

impl Draft {
    /// Starts the file that is to appear at `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        // Opening an earlier file shows that it may be replaced, and does not change it.
        let earlier = match File::options().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => {
                return Ok(Self { file, destination: None, name: None });
            }
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let destination = follow_links(std::path::absolute(path)?);
        let (file, name) = match nameless::create(folder(&destination)) {
            Some(file) => (file, None),
            None => {
                let create = |name: &Path| File::create_new(name);
                let (file, name) =
                    hidden().make_in(folder(&destination), create).map_err(plain)?.into_parts();
                (file, Some(name))
            }
        };
        if let Some(permissions) = earlier {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file, destination: Some(destination), name })
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Gives the file its name, in one step.
    pub fn publish(self) -> io::Result<()> {
        let Some(destination) = self.destination else { return Ok(()) };
        // Some file systems report a full disk only now: an earlier file must outlive that.
        if destination.exists() {
            self.file.sync_data()?;
        }
        let name = match self.name {
            Some(name) => name,
            None => hidden()
                .make_in(folder(&destination), |name| nameless::link(&self.file, name))?
                .into_temp_path(),
        };
        Ok(name.persist(destination)?)
    }
}

/// The file behind any symbolic links, which is replaced while they stay.
fn follow_links(mut path: PathBuf) -> PathBuf {
    while let Ok(target) = fs::read_link(&path) {
        path = folder(&path).join(target);
    }
    path
}

fn folder(absolute: &Path) -> &Path {
    absolute.parent().unwrap_or(absolute)
}

fn hidden() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".spargo-");
    builder
}

/// An error without the temporary name, which would mean nothing to its reader.
fn plain(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        kind => io::Error::new(kind, format!("cannot create a file in its folder: {kind}")),
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// `None` where the file system has no such files, or where one could not be named later.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?.into();
        alias(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, alias(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn alias(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
