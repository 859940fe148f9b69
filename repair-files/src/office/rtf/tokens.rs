//! The syntax of RTF.

#[derive(Clone, Copy)]
pub(super) enum RtfToken<'a> {
    Open,
    Close,
    /// A control word such as `\fs24`, or a control symbol such as `\~`.
    Control(&'a str, Option<i32>),
    /// A byte of text, plain or escaped.
    Byte(u8),
    /// The data after `\bin`.
    Binary(&'a [u8]),
}

pub(super) struct RtfTokens<'a>(pub &'a [u8]);

impl<'a> Iterator for RtfTokens<'a> {
    type Item = RtfToken<'a>;

    fn next(&mut self) -> Option<RtfToken<'a>> {
        self.take_matching(|byte| matches!(byte, b'\r' | b'\n'));
        Some(match self.take_bytes(1)?[0] {
            b'{' => RtfToken::Open,
            b'}' => RtfToken::Close,
            b'\\' => self.control()?,
            byte => RtfToken::Byte(byte),
        })
    }
}

impl<'a> RtfTokens<'a> {
    fn control(&mut self) -> Option<RtfToken<'a>> {
        let word = self.take_matching(u8::is_ascii_alphabetic);
        if word.is_empty() {
            return self.symbol();
        }
        let is_negative = matches!(self.0, [b'-', b'0'..=b'9', ..]);
        self.take_bytes(is_negative.into());
        let number = ascii(self.take_matching(u8::is_ascii_digit))
            .parse::<i32>()
            .ok();
        let number = number.map(|number| if is_negative { -number } else { number });
        self.0 = self.0.strip_prefix(b" ").unwrap_or(self.0);
        Some(match word {
            b"bin" => RtfToken::Binary(self.take_bytes(number.unwrap_or(0).try_into().ok()?)?),
            _ => RtfToken::Control(ascii(word), number),
        })
    }

    fn symbol(&mut self) -> Option<RtfToken<'a>> {
        let symbol = self.take_bytes(1)?;
        Some(match symbol[0] {
            b'\'' => RtfToken::Byte(u8::from_str_radix(ascii(self.take_bytes(2)?), 16).ok()?),
            byte @ (b'\\' | b'{' | b'}') => RtfToken::Byte(byte),
            b'\r' | b'\n' => RtfToken::Control("par", None),
            _ => RtfToken::Control(ascii(symbol), None),
        })
    }

    fn take_bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn take_matching(&mut self, matches: impl Fn(&u8) -> bool) -> &'a [u8] {
        let count = self.0.iter().take_while(|byte| matches(byte)).count();
        self.take_bytes(count).unwrap_or_default()
    }
}

fn ascii(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}
