//! Finds what a stream unpacks to before the parser does, which has no limit and minds no checksum.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use flate2::read::{DeflateDecoder, ZlibDecoder};
use hayro_interpret::Image;
use hayro_interpret::hayro_syntax::Filter;
use hayro_interpret::hayro_syntax::object::dict::keys::{
    COLUMNS, DECODE_PARMS, DP, EARLY_CHANGE, HEIGHT, MASK, SMASK, WIDTH,
};
use hayro_interpret::hayro_syntax::object::{Dict, FromBytes, Object, Stream};

use crate::FileError;
use crate::budget::Budget;

/// No filter makes more than this many bytes of one. LZW comes nearest.
const MAX_RATIO: u64 = 3000;

pub(super) struct Unpacked {
    /// Counting stops once it is past the limit.
    pub size: u64,
    pub is_damaged: bool,
}

/// Refuses a stream that is past the limit on its own.
pub(super) fn check_size(stream: &Stream<'_>, budget: &Budget) -> Result<(), FileError> {
    let limit = budget.limits.unpacked_bytes;
    let packers = stream.filters().into_iter().filter(|it| is_packer(*it));
    let packed = stream.raw_data().len() as u64;
    if packers.fold(packed, |size, _| size.saturating_mul(MAX_RATIO)) <= limit {
        return Ok(());
    }
    budget.check_size(measure(stream, limit).size)
}

/// Refuses a picture with too many pixels, by what the file or the picture's own header says.
pub(super) fn check_picture(image: &Image<'_, '_>, budget: &Budget) -> Result<(), FileError> {
    let check = |stream: &Stream<'_>, width: u32, height: u32| {
        budget.check_pixels(u64::from(width) * u64::from(height))?;
        budget.check_pixels(coded_pixels(stream, height, budget).unwrap_or(0))
    };
    let stream = match image {
        Image::Stencil(image) => image.stream(),
        Image::Raster(image) => image.stream(),
    };
    check(stream, image.width(), image.height())?;
    for mask in [SMASK, MASK]
        .map(|key| stream.dict().get::<Stream<'_>>(key))
        .iter()
        .flatten()
    {
        let [width, height] = [WIDTH, HEIGHT].map(|key| mask.dict().get(key).unwrap_or(0));
        check(mask, width, height)?;
    }
    Ok(())
}

/// The pixels of a format that has a size of its own. The parser holds JPEG to the declared size.
fn coded_pixels(stream: &Stream<'_>, height: u32, budget: &Budget) -> Option<u64> {
    let filters = stream.filters();
    let (last, first) = filters.split_last()?;
    let coded = || unpack(stream, first, budget.limits.unpacked_bytes);
    let (width, height) = match last {
        Filter::CcittFaxDecode => (parameter(stream, COLUMNS)?, height),
        Filter::JpxDecode => {
            let coded = coded();
            let settings = hayro_jpeg2000::DecodeSettings::default();
            let picture = hayro_jpeg2000::Image::new(&coded, &settings).ok()?;
            (picture.width(), picture.height())
        }
        Filter::Jbig2Decode => {
            let coded = coded();
            let settings = hayro_jbig2::DecodeSettings { strict: false };
            let picture = hayro_jbig2::Page::new_embedded(&coded, None, &settings).ok()?;
            (picture.width(), picture.height())
        }
        _ => return None,
    };
    Some(u64::from(width) * u64::from(height))
}

fn parameter(stream: &Stream<'_>, key: &[u8]) -> Option<u32> {
    let dict = stream.dict();
    match dict
        .get::<Object<'_>>(DP)
        .or_else(|| dict.get(DECODE_PARMS))?
    {
        Object::Array(all) => all
            .iter::<Object<'_>>()
            .find_map(|it| it.into_dict()?.get(key)),
        one => one
            .into_dict()
            .as_ref()
            .and_then(|it: &Dict<'_>| it.get(key)),
    }
}

fn is_packer(filter: Filter) -> bool {
    use Filter::{Ascii85Decode, FlateDecode, LzwDecode, RunLengthDecode};
    matches!(
        filter,
        Ascii85Decode | FlateDecode | LzwDecode | RunLengthDecode
    )
}

/// The most that a stream takes at any step of unpacking it. The last step keeps nothing.
pub(super) fn measure(stream: &Stream<'_>, limit: u64) -> Unpacked {
    let filters = stream.filters();
    let last = filters.iter().rposition(|it| is_packer(*it));
    let packed = unpack(stream, &filters[..last.unwrap_or(0)], limit);
    let mut output = Limited::new(io::sink(), limit);
    let result = last.map(|last| apply(stream, filters[last], &packed, &mut output));
    Unpacked {
        size: output.written.max(packed.len() as u64),
        // Some writers leave the checksum out.
        is_damaged: matches!(result, Some(Err(it)) if it.kind() == io::ErrorKind::InvalidInput),
    }
}

/// Stops at the first step that is past the limit, and gives what it has.
fn unpack<'a>(stream: &Stream<'a>, filters: &[Filter], limit: u64) -> Cow<'a, [u8]> {
    let mut data = stream.raw_data();
    for &filter in filters {
        let mut output = Limited::new(Vec::new(), limit);
        // After damage the parser goes on with what it has, so that is what counts.
        drop(apply(stream, filter, &data, &mut output));
        data = output.inner.into();
        if output.written > limit {
            break;
        }
    }
    data
}

fn apply(
    stream: &Stream<'_>,
    filter: Filter,
    data: &[u8],
    output: &mut impl Write,
) -> io::Result<()> {
    match filter {
        Filter::FlateDecode => {
            let has_header = matches!(*data, [method, flags, ..]
                if method & 15 == 8 && u16::from_be_bytes([method, flags]) % 31 == 0);
            let mut decoder: Box<dyn Read> = if has_header {
                Box::new(ZlibDecoder::new(data))
            } else {
                Box::new(DeflateDecoder::new(data))
            };
            io::copy(&mut decoder, output).map(drop)
        }
        Filter::LzwDecode => {
            let mut decoder = match parameter(stream, EARLY_CHANGE) {
                Some(0) => weezl::decode::Decoder::new(weezl::BitOrder::Msb, 8),
                _ => weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8),
            };
            decoder.into_stream(output).decode_all(data).status
        }
        Filter::RunLengthDecode => run_length(data, output),
        Filter::Ascii85Decode => output.write_all(&by_parser("ASCII85Decode", data)),
        Filter::AsciiHexDecode => output.write_all(&by_parser("ASCIIHexDecode", data)),
        _ => output.write_all(data),
    }
}

fn run_length(mut data: &[u8], output: &mut impl Write) -> io::Result<()> {
    loop {
        data = match *data {
            [count @ 0..=127, ref rest @ ..] => {
                let (literal, rest) = rest.split_at(rest.len().min(usize::from(count) + 1));
                output.write_all(literal)?;
                rest
            }
            [count @ 129..=255, byte, ref rest @ ..] => {
                output.write_all(&[byte; 128][..257 - usize::from(count)])?;
                rest
            }
            _ => return Ok(()),
        };
    }
}

/// Has the parser apply one filter that makes at most four bytes of one.
fn by_parser(filter: &str, data: &[u8]) -> Vec<u8> {
    let head = format!("<< /Filter /{filter} /Length {} >> stream\n", data.len());
    let stream = [head.as_bytes(), data, b"\nendstream"].concat();
    let decoded = Stream::from_bytes(&stream).and_then(|it| it.decoded_data().ok());
    decoded.unwrap_or_default().into_owned()
}

/// A writer that fails once it is past its limit.
struct Limited<W> {
    inner: W,
    written: u64,
    limit: u64,
}

impl<W> Limited<W> {
    fn new(inner: W, limit: u64) -> Self {
        Self {
            inner,
            written: 0,
            limit,
        }
    }
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.written > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let written = self.inner.write(bytes)?;
        self.written += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
