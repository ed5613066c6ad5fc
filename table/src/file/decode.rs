//! Bytes to text. ASCII reads the same in every usual encoding, so the detector is asked only
//! when a line with other bytes arrives, however late that is.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8};

use super::Input;
use super::split::ROW_LIMIT;
use crate::feed::Feed;
use crate::{Error, Result};

const PIECE_BYTES: usize = 1 << 17;
/// The detector is slow, and has seen enough after this many lines that are not ASCII.
const DETECTOR_LINES: usize = 200;

/// Reads text in pieces. Bytes that are no text end the feed with `InvalidData`, after all the
/// text before them, so that the reader of the feed knows their line.
pub(super) fn read(
    name: &str,
    mut input: Input,
    given: Option<&'static Encoding>,
) -> Result<Feed<String>> {
    let source = name.to_owned();
    Feed::spawn(name, move |sink| {
        let mut decoder = Decoder { inner: given.map(Encoding::new_decoder), is_guess: false };
        let mut buffer = vec![0; PIECE_BYTES];
        let (mut filled, mut is_first) = (0, true);
        loop {
            if filled == buffer.len() {
                buffer.resize(filled * 2, 0);
            }
            let read = match input.read(&mut buffer[filled..]) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map_err(|cause| Error::io(&source, cause))?,
            };
            filled += read;
            if std::mem::take(&mut is_first) && given.is_none() {
                decoder = Decoder::starting_with(&buffer[..filled])
                    .map_err(|reason| invalid(&source, reason))?;
            }
            // Detection needs whole lines, lest half a character mislead it.
            let is_stated = decoder.inner.is_some() && !decoder.is_guess;
            let whole = if read == 0 || is_stated || filled > ROW_LIMIT {
                filled
            } else {
                memchr::memrchr2(b'\n', b'\r', &buffer[..filled]).map_or(0, |end| end + 1)
            };
            let (text, fault) = decoder.decode(&buffer[..whole], read == 0);
            if !text.is_empty() {
                sink.send(text)?;
            }
            match fault {
                Some(reason) => return Err(invalid(&source, &reason)),
                None if read == 0 => return Ok(()),
                None => buffer.copy_within(whole..filled, 0),
            }
            filled -= whole;
        }
    })
}

fn invalid(name: &str, reason: &str) -> Error {
    Error::io(name, io::Error::new(io::ErrorKind::InvalidData, reason))
}

struct Decoder {
    /// `None` while all is ASCII.
    inner: Option<encoding_rs::Decoder>,
    is_guess: bool,
}

impl Decoder {
    fn starting_with(bytes: &[u8]) -> Result<Self, &'static str> {
        let inner = Encoding::for_bom(bytes).map(|(encoding, _)| encoding.new_decoder());
        if inner.is_none() && bytes.iter().take(2).any(|&byte| byte == 0) {
            return Err("this is not text, or is UTF-16 without a byte-order mark; \
                        for that, give --encoding utf-16le or utf-16be");
        }
        Ok(Self { inner, is_guess: false })
    }

    /// The text up to the first fault, and that fault.
    fn decode(&mut self, mut bytes: &[u8], is_last: bool) -> (String, Option<String>) {
        if self.inner.is_none() && !bytes.is_ascii() {
            *self = Self { inner: Some(detect(bytes).new_decoder()), is_guess: true };
        }
        let mut ascii = UTF_8.new_decoder();
        let decoder = self.inner.as_mut().unwrap_or(&mut ascii);
        let encoding = decoder.encoding();
        let mut fault = None;
        if self.is_guess && encoding != UTF_8 && encoding.is_single_byte() {
            // Any bytes pass for a one-byte encoding, so UTF-8 among them would turn to rubbish.
            if let Some((start, _)) =
                foreign_lines(bytes).find(|line| str::from_utf8(line.1).is_ok())
            {
                bytes = &bytes[..start];
                fault = Some(format!(
                    "this line is UTF-8 but others are {}; save the file in one encoding, \
                     or give --encoding",
                    encoding.name()
                ));
            }
        }
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or(0));
        let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
        if result != DecoderResult::InputEmpty {
            fault = Some(format!(
                "this line is not valid {}; save the file in one encoding, or give --encoding",
                encoding.name()
            ));
        }
        (text, fault)
    }
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for (_, line) in foreign_lines(bytes).take(DETECTOR_LINES) {
        detector.feed(line, false);
        detector.feed(b"\n", false);
    }
    // The domain tips scant evidence towards Windows-1252.
    detector.guess(Some(b"de"), Utf8Detection::Allow)
}

/// The lines that are not ASCII, with their offsets.
fn foreign_lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]);
    ends.map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start, &bytes[start..end])
    })
    .filter(|line| !line.1.is_ascii())
}
