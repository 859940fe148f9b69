//! TIFF pages in fax coding, of which the TIFF decoder lacks Group 3. PDFs have the same coding.

use std::io::Cursor;

use hayro_interpret::hayro_syntax::object::stream::ImageDecodeParams;
use hayro_interpret::hayro_syntax::object::{FromBytes, Stream};
use image::GrayImage;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

const T4_OPTIONS: Tag = Tag::Unknown(292);

/// The first page of a TIFF, if it is in Group 3 and whole.
pub(super) fn decode(file: &[u8]) -> Option<GrayImage> {
    let mut tiff = Decoder::new(Cursor::new(file)).ok()?;
    let (width, height) = tiff.dimensions().ok()?;
    let mut number = |tag| tiff.find_tag_unsigned::<u32>(tag).ok().flatten();
    let coding = match number(Tag::Compression)? {
        2 => "/K 0 /EncodedByteAlign true".to_owned(),
        3 => format!("/K {} /EndOfLine true", number(T4_OPTIONS).unwrap_or(0) & 1),
        _ => return None,
    };
    let is_inverted = number(Tag::PhotometricInterpretation) == Some(1);
    let has_reversed_bits = number(Tag::FillOrder) == Some(2);
    let rows_per_strip = number(Tag::RowsPerStrip).unwrap_or(height).max(1);
    let offsets = tiff.get_tag_u64_vec(Tag::StripOffsets).ok()?;
    let lengths = tiff.get_tag_u64_vec(Tag::StripByteCounts).ok()?;

    let mut grey = Vec::new();
    let tops = (0..height).step_by(rows_per_strip as usize);
    for (top, (offset, length)) in tops.zip(offsets.into_iter().zip(lengths)) {
        let strip = file.get(usize::try_from(offset).ok()?..)?;
        let strip = strip.get(..usize::try_from(length).ok()?)?;
        let mut stream = format!(
            "<< /Length {length} /Filter /CCITTFaxDecode /DecodeParms \
             << {coding} /Columns {width} /BlackIs1 {is_inverted} /EndOfBlock false >> >> stream\n"
        )
        .into_bytes();
        let in_order = |&byte: &u8| {
            if has_reversed_bits {
                byte.reverse_bits()
            } else {
                byte
            }
        };
        stream.extend(strip.iter().map(in_order));
        stream.extend(b"\nendstream");
        let size = ImageDecodeParams {
            width,
            height: rows_per_strip.min(height - top),
            ..ImageDecodeParams::default()
        };
        grey.extend_from_slice(&Stream::from_bytes(&stream)?.decoded_image(&size).ok()?.data);
    }
    GrayImage::from_raw(width, height, grey)
}
