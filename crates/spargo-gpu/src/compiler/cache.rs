//! Compiled kernels on disk. The cache is disposable: any failure here only costs a compilation.

use std::io::Write;
use std::path::PathBuf;
use std::{env, fs, io};

use sha2::{Digest, Sha256};

/// A folder of binaries, each named by the hash of all that went into it.
pub struct Cache {
    directory: Option<PathBuf>,
}

impl Cache {
    /// The user's cache: `SPARGO_CACHE_DIR`, or `spargo` in the platform's cache folder.
    pub fn of_user() -> Self {
        let named =
            env::var_os("SPARGO_CACHE_DIR").filter(|name| !name.is_empty()).map(PathBuf::from);
        Self { directory: named.or_else(|| Some(dirs::cache_dir()?.join("spargo"))) }
    }

    /// The binary stored under `key`, or else the one that `build` makes, which is then stored.
    pub fn get_or_build<E>(
        &self,
        key: &[&str],
        build: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let Some(directory) = &self.directory else { return build() };
        let path = directory.join(file_name(key));
        if let Some(binary) = fs::read(&path).ok().and_then(verified) {
            return Ok(binary);
        }
        let binary = build()?;
        let store = || -> io::Result<()> {
            fs::create_dir_all(directory)?;
            // Other processes see the whole file or none.
            let mut file = tempfile::NamedTempFile::new_in(directory)?;
            file.write_all(&Sha256::digest(&binary))?;
            file.write_all(&binary)?;
            file.persist(&path)?;
            Ok(())
        };
        let _ = store();
        Ok(binary)
    }
}

fn file_name(key: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in key {
        hash.update(part.len().to_le_bytes());
        hash.update(part);
    }
    format!("{:x}.bin", hash.finalize())
}

/// Strips a file's checksum, if it holds. Drivers crash on a damaged binary.
fn verified(mut file: Vec<u8>) -> Option<Vec<u8>> {
    let (checksum, binary) = file.split_at_checked(Sha256::output_size())?;
    (*Sha256::digest(binary) == *checksum).then(|| file.split_off(Sha256::output_size()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(cache: &Cache, key: &[&str], fresh: &str) -> String {
        String::from_utf8(cache.get_or_build(key, || Ok::<_, ()>(fresh.into())).unwrap()).unwrap()
    }

    #[test]
    fn a_key_is_built_once() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { directory: Some(folder.path().join("new")) };
        assert_eq!(get(&cache, &["ab", "c"], "first"), "first");
        assert_eq!(get(&cache, &["ab", "c"], "second"), "first");
        assert_eq!(get(&cache, &["a", "bc"], "third"), "third");
    }

    #[test]
    fn a_damaged_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { directory: Some(folder.path().into()) };
        let path = folder.path().join(file_name(&["key"]));
        get(&cache, &["key"], "binary");
        let whole = fs::read(&path).unwrap();
        for length in [0, 5, whole.len() - 1] {
            fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(get(&cache, &["key"], "rebuilt"), "rebuilt");
            assert_eq!(get(&cache, &["key"], "again"), "rebuilt");
        }
    }

    #[test]
    fn a_folder_that_cannot_be_written_is_no_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache { directory: Some(file.path().join("under-a-file")) };
        assert_eq!(get(&cache, &["key"], "first"), "first");
        assert_eq!(get(&cache, &["key"], "second"), "second");
    }
}
