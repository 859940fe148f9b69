//! The records of BIFF8, as in MS-XLS.

use std::iter;

use crate::FileError;

const CONTINUE: u16 = 0x003c;

/// A record, with those that continue it. Reading it moves through its bytes.
pub(super) struct Record<'a> {
    pub kind: u16,
    rest: &'a [u8],
    /// The stream from the next record on.
    stream: &'a [u8],
}

/// A string, and the fonts that begin at some of its UTF-16 units.
pub(super) struct RichString {
    pub units: Vec<u16>,
    pub runs: Vec<FontRun>,
}

pub(super) struct FontRun {
    pub start: usize,
    pub font: u16,
}

/// The records, up to the first that is cut off.
pub(super) fn records(mut stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let all = iter::from_fn(move || {
        let record = Record::first_of(stream)?;
        stream = record.stream;
        Some(record)
    });
    all.filter(|record| record.kind != CONTINUE)
}

impl<'a> Record<'a> {
    fn first_of(stream: &'a [u8]) -> Option<Self> {
        let (&[kind_low, kind_high, size_low, size_high], stream) = stream.split_first_chunk()?;
        let size = u16::from_le_bytes([size_low, size_high]);
        let (rest, stream) = stream.split_at_checked(size.into())?;
        let kind = u16::from_le_bytes([kind_low, kind_high]);
        Some(Self { kind, rest, stream })
    }

    /// The bytes before the next continuation.
    pub fn remaining(&self) -> &'a [u8] {
        self.rest
    }

    /// Moves to the start of the next continuation, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(next) = Self::first_of(self.stream).filter(|next| next.kind == CONTINUE) else {
            return false;
        };
        self.rest = next.rest;
        self.stream = next.stream;
        true
    }

    pub fn is_at_end(&mut self) -> bool {
        while self.rest.is_empty() {
            if !self.advance() {
                return true;
            }
        }
        false
    }

    pub fn u8(&mut self) -> Result<u8, FileError> {
        if self.is_at_end() {
            return Err(FileError::broken("a record is cut off"));
        }
        let byte = self.rest[0];
        self.rest = &self.rest[1..];
        Ok(byte)
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N], FileError> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.u8()?;
        }
        Ok(bytes)
    }

    pub fn u16(&mut self) -> Result<u16, FileError> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, FileError> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub fn index(&mut self) -> Result<usize, FileError> {
        self.u16().map(usize::from)
    }

    pub fn skip(&mut self, bytes: usize) -> Result<(), FileError> {
        (0..bytes).try_for_each(|_| self.u8().map(drop))
    }

    /// A string whose length takes one byte.
    pub fn short_string(&mut self) -> Result<String, FileError> {
        let length = self.u8()?;
        self.string_of(length.into())
    }

    pub fn string(&mut self) -> Result<String, FileError> {
        let length = self.index()?;
        self.string_of(length)
    }

    pub fn string_of(&mut self, length: usize) -> Result<String, FileError> {
        if length == 0 {
            return Ok(String::new());
        }
        let flags = self.u8()?;
        Ok(String::from_utf16_lossy(&self.units(length, flags)?))
    }

    pub fn rich_string(&mut self) -> Result<RichString, FileError> {
        const HAS_PHONETICS: u8 = 0x04;
        const HAS_RUNS: u8 = 0x08;
        let length = self.index()?;
        let flags = self.u8()?;
        let run_count = if flags & HAS_RUNS == 0 {
            0
        } else {
            self.u16()?
        };
        let phonetic_bytes = if flags & HAS_PHONETICS == 0 {
            0
        } else {
            self.u32()?
        };
        let units = self.units(length, flags)?;
        let mut runs = Vec::new();
        for _ in 0..run_count {
            let start = self.index()?;
            let font = self.u16()?;
            runs.push(FontRun { start, font });
        }
        self.skip(phonetic_bytes as usize)?;
        Ok(RichString { units, runs })
    }

    /// Characters take one byte or two, as the flags say. Each continuation has flags of its own.
    fn units(&mut self, length: usize, mut flags: u8) -> Result<Vec<u16>, FileError> {
        const IS_WIDE: u8 = 0x01;
        let mut units = Vec::new();
        for _ in 0..length {
            if self.rest.is_empty() {
                flags = self.u8()?;
            }
            units.push(if flags & IS_WIDE == 0 {
                self.u8()?.into()
            } else {
                self.u16()?
            });
        }
        Ok(units)
    }
}
