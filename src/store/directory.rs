//! The data directory: its lock, its topologies and its generated token.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{StoreError, Stored, TopologyFile};
use crate::topology::Topology;

const EXTENSION: &str = ".db";
const SCRATCH_PREFIX: &str = ".unfinished-";

/// A data directory, which no other process may use while this value lives.
#[derive(Debug)]
pub struct DataDir {
    root: PathBuf,
    _lock: File,
}

impl DataDir {
    /// Locks `root`, making it if need be, and clears away what a crash left unfinished.
    pub fn open(root: &Path) -> Result<Self, StoreError> {
        let root = std::path::absolute(root)?;
        let new_levels = root.ancestors().take_while(|level| !level.exists()).count();
        let (mut folder, mut file) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        folder.recursive(true).create(&root)?;
        root.ancestors().skip(1).take(new_levels).try_for_each(sync_directory)?;

        let lock = file.create(true).append(true).open(root.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let directory = Self { root, _lock: lock };
        for name in directory.file_names()? {
            if name.starts_with(SCRATCH_PREFIX) {
                fs::remove_file(directory.root.join(name))?;
            }
        }
        Ok(directory)
    }

    /// The names of the stored topologies.
    pub fn topologies(&self) -> io::Result<Vec<String>> {
        let files = self.file_names()?;
        let names = files.iter().filter_map(|file| file.strip_suffix(EXTENSION)).map(topology_name);
        Ok(names.collect())
    }

    /// The file of the topology called `name`, which must be fit for a file name.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(file_stem(name) + EXTENSION)
    }

    pub fn load(&self, name: &str) -> Result<(TopologyFile, Stored), StoreError> {
        TopologyFile::load(&self.path(name))
    }

    /// Stores a new topology. A file that has its name already is never replaced.
    pub fn create(
        &self,
        name: &str,
        topology: &Topology,
        revision: u64,
    ) -> Result<TopologyFile, StoreError> {
        let (scratch, path) = (self.scratch()?, self.path(name));
        TopologyFile::fill(scratch.path(), topology, revision, [])?;
        if !path.exists() {
            remove_journals(&path)?;
        }
        scratch.persist_noclobber(&path).map_err(io::Error::from)?;
        let opened = sync_directory(&self.root).map_err(StoreError::from);
        opened.and_then(|()| TopologyFile::open(&path)).inspect_err(|_| {
            // The caller is told that it failed, so it must be free to try again.
            let _ = fs::remove_file(&path);
        })
    }

    /// Removes a topology whose file is closed. Unlinking works even on a full disk.
    pub fn delete(&self, name: &str) -> Result<(), StoreError> {
        let path = self.path(name);
        fs::remove_file(&path)?;
        remove_journals(&path)?;
        Ok(sync_directory(&self.root)?)
    }

    /// An empty file that only its owner can read, and that goes when it is dropped.
    pub fn scratch(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::with_prefix_in(SCRATCH_PREFIX, &self.root)
    }

    /// The place and the text of this directory's own token, which the first call makes up.
    pub fn token(&self) -> io::Result<(PathBuf, String)> {
        let path = self.root.join("token");
        if !path.exists() {
            let mut secret = [0; 32];
            getrandom::fill(&mut secret).map_err(io::Error::other)?;
            let mut scratch = self.scratch()?;
            writeln!(scratch, "{}", secret.map(|byte| format!("{byte:02x}")).concat())?;
            scratch.as_file().sync_all()?;
            scratch.persist(&path)?;
            sync_directory(&self.root)?;
        }
        let token = fs::read_to_string(&path)?.trim().to_owned();
        if token.is_empty() {
            return Err(io::Error::other(format!("{} is empty; remove it", path.display())));
        }
        Ok((path, token))
    }

    fn file_names(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.root)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }
}

/// Marks each capital with `+`, since some file systems take `Office` and `office` for one name.
fn file_stem(name: &str) -> String {
    let mark = |letter: char| letter.is_ascii_uppercase().then_some('+');
    name.chars().flat_map(|letter| mark(letter).into_iter().chain([letter])).collect()
}

fn topology_name(stem: &str) -> String {
    stem.replace('+', "")
}

/// A journal left beside a new file of the same name would be played into it.
fn remove_journals(path: &Path) -> io::Result<()> {
    ["db-wal", "db-journal"].into_iter().try_for_each(|extension| {
        match fs::remove_file(path.with_extension(extension)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    })
}

/// Makes the directory's list of files durable. Windows has no such call.
fn sync_directory(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
