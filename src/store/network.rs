//! The topology's own encoding, after the revision at which it was stored, cut into rows.

use std::io::{self, BufWriter, Cursor, Read, Write};

use rusqlite::{Connection, Rows, Statement};

use super::{StoreError, checksum, verified};
use crate::topology::Topology;

pub(super) const SCHEMA: &str = "CREATE TABLE topology (
    part INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, body BLOB NOT NULL)";

const PART_BYTES: usize = 1 << 20;

pub(super) fn replace(
    connection: &Connection,
    topology: &Topology,
    revision: u64,
) -> Result<(), StoreError> {
    connection.execute("DELETE FROM topology", [])?;
    let insert = connection.prepare("INSERT INTO topology (checksum, body) VALUES (?, ?)")?;
    let mut parts = BufWriter::with_capacity(PART_BYTES, PartWriter(insert));
    let mut write = || {
        parts.write_all(&revision.to_le_bytes())?;
        topology.write_to(&mut parts)?;
        parts.flush()
    };
    let written = write();
    // Dropping the buffer would try its rows again, outside a transaction that has failed.
    drop(parts.into_parts());
    written.map_err(|error| error.downcast().map_or_else(StoreError::Io, StoreError::Sqlite))
}

pub(super) fn read(connection: &Connection) -> Result<(Topology, u64), StoreError> {
    let mut select = connection.prepare("SELECT body, checksum FROM topology ORDER BY part")?;
    let mut parts = PartReader { rows: select.query([])?, part: Cursor::default() };
    let mut revision = [0; 8];
    let topology = parts.read_exact(&mut revision).and_then(|()| Topology::read_from(parts));
    let topology =
        topology.map_err(|error| error.downcast().unwrap_or_else(StoreError::damaged))?;
    Ok((topology, u64::from_le_bytes(revision)))
}

struct PartWriter<'a>(Statement<'a>);

impl Write for PartWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = &bytes[..bytes.len().min(PART_BYTES)];
        self.0.execute((checksum(part), part)).map_err(io::Error::other)?;
        Ok(part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct PartReader<'a> {
    rows: Rows<'a>,
    part: Cursor<Vec<u8>>,
}

impl PartReader<'_> {
    fn advance(&mut self) -> Result<(), StoreError> {
        if let Some(row) = self.rows.next()? {
            verified(row)?.clone_into(self.part.get_mut());
            self.part.set_position(0);
        }
        Ok(())
    }
}

impl Read for PartReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.part.position() == self.part.get_ref().len() as u64 {
            self.advance().map_err(io::Error::other)?;
        }
        self.part.read(buffer)
    }
}
