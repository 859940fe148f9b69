//! Rich Text Format, as it reads with its tracked changes accepted.

mod story;
mod tables;
mod tokens;

use std::mem;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::tick;
use crate::FileError;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::flow::{Flow, Margins};
use crate::style::{Color, TextStyle};
use story::Story;
use tables::{ColorTable, FontTable, RtfFont};
use tokens::{RtfToken, RtfTokens};

const MAX_DEPTH: usize = 256;

pub(crate) fn open(
    bytes: &[u8],
    mut embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let content = read(bytes, &mut embedded)?;
    Ok(embedded.after([content.text]))
}

pub(crate) struct RtfContent {
    pub text: String,
    /// Whether the text is the HTML of a mail, which Outlook has wrapped in RTF.
    pub is_html: bool,
}

pub(crate) fn read(bytes: &[u8], embedded: &mut Embedded<'_>) -> Result<RtfContent, FileError> {
    // Which cell a shading belongs to is not worked out, nor what a shape lies behind.
    let has = |words: &[&str]| {
        RtfTokens(bytes).any(|token| matches!(token, RtfToken::Control(word, number) if words.contains(&word) && number != Some(0)))
    };
    let mut reader = RtfReader {
        embedded,
        state: RtfState::default(),
        has_shapes: has(&["shp", "background"]),
        has_shaded_cells: has(&["clcbpat", "clshdng", "trcbpat"]),
    };
    for token in RtfTokens(bytes) {
        reader.token(token)?;
        if matches!(token, RtfToken::Close) && reader.state.outer.is_empty() {
            let RtfState {
                story,
                margins,
                notes,
                is_html,
                ..
            } = reader.state;
            let mut body = story.finish(embedded.budget)?;
            body.append(notes);
            let text = margins.around(body);
            return Ok(RtfContent { text, is_html });
        }
    }
    Err(FileError::broken("it is cut off or damaged"))
}

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Destination {
    #[default]
    Text,
    /// Nowhere, but groups within it may be read.
    Properties,
    /// Nowhere, with all that is within it.
    Ignored,
    Fonts,
    Colors,
    Picture,
    FormField,
    FormOption,
    Header,
    Footer,
    Note,
    TextBox,
}

/// What holds until the end of a group.
#[derive(Clone, Copy, Default)]
struct Group {
    destination: Destination,
    /// The destination that this very group began, and that ends with it.
    began: Option<Destination>,
    character: CharacterFormat,
    paragraph_shading: Shading,
    is_in_table: bool,
    /// How many characters follow a `\u` for readers that know no Unicode, if not one.
    fallback_length: Option<i32>,
    /// In wrapped HTML, whether this is there only for readers of RTF.
    is_rtf_only: bool,
}

#[derive(Clone, Copy, Default)]
struct CharacterFormat {
    style: TextStyle,
    is_deleted: bool,
    font: Option<i32>,
    shading: Shading,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Shading {
    #[default]
    None,
    Plain(Color),
    Patterned,
}

#[derive(Default)]
struct FormField {
    kind: i32,
    result: Option<i32>,
    default: i32,
    options: Vec<String>,
}

#[derive(Default)]
struct RtfState {
    group: Group,
    outer: Vec<Group>,
    story: Story,
    outer_stories: Vec<Story>,
    margins: Margins,
    notes: Flow,
    note_count: usize,
    fonts: FontTable,
    colors: ColorTable,
    default_font: i32,
    encoding: Option<&'static Encoding>,
    is_html: bool,
    /// Whether `\*` came last, after which an unknown word begins a group to be ignored.
    is_optional: bool,
    /// Text that is not decoded yet, since a character may take several bytes or units.
    bytes: Vec<u8>,
    units: Vec<u16>,
    fallback_left: i32,
    picture: Vec<u8>,
    half_byte: Option<u8>,
    form_field: FormField,
}

struct RtfReader<'r, 'e> {
    embedded: &'r mut Embedded<'e>,
    state: RtfState,
    has_shapes: bool,
    has_shaded_cells: bool,
}

impl RtfReader<'_, '_> {
    fn token(&mut self, token: RtfToken<'_>) -> Result<(), FileError> {
        let state = &mut self.state;
        match token {
            RtfToken::Open => self.open_group()?,
            RtfToken::Close => self.close_group()?,
            _ if state.group.destination == Destination::Ignored => {}
            _ if state.fallback_left > 0 => state.fallback_left -= 1,
            RtfToken::Byte(byte) => self.byte(byte),
            RtfToken::Binary(data) if state.group.destination == Destination::Picture => {
                state.picture.extend(data);
            }
            RtfToken::Binary(_) => {}
            RtfToken::Control("u", Some(unit)) => {
                if !state.bytes.is_empty() {
                    self.flush()?;
                }
                let [low, high, ..] = unit.to_le_bytes();
                self.state.units.push(u16::from_le_bytes([low, high]));
                self.state.fallback_left = self.state.group.fallback_length.unwrap_or(1);
            }
            RtfToken::Control("*", _) => state.is_optional = true,
            RtfToken::Control(word, number) => {
                self.flush()?;
                self.control(word, number.unwrap_or(1))?;
            }
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), FileError> {
        self.embedded.budget.check_time()?;
        self.flush()?;
        let state = &mut self.state;
        if state.outer.len() >= MAX_DEPTH {
            let message = format!("its groups are nested more than {MAX_DEPTH} deep");
            return Err(FileError::too_large(message));
        }
        state.outer.push(state.group);
        state.group.began = None;
        state.fallback_left = 0;
        Ok(())
    }

    fn close_group(&mut self) -> Result<(), FileError> {
        self.flush()?;
        let is_shown = !self.style().is_hidden;
        let state = &mut self.state;
        let began = state.group.began;
        state.group = state.outer.pop().unwrap_or_default();
        state.fallback_left = 0;
        state.is_optional = false;
        match began {
            Some(Destination::Picture) => {
                let picture = mem::take(&mut state.picture);
                state.half_byte = None;
                if is_shown {
                    self.embedded.picture(&picture)?;
                }
            }
            Some(Destination::FormField) => {
                let field = mem::take(&mut state.form_field);
                state
                    .story
                    .enter(state.group.is_in_table, self.embedded.budget)?;
                state
                    .story
                    .flow
                    .push(field.shown().filter(|_| is_shown).unwrap_or_default());
            }
            Some(
                kind @ (Destination::Header
                | Destination::Footer
                | Destination::Note
                | Destination::TextBox),
            ) => {
                let outer = state.outer_stories.pop().unwrap_or_default();
                let flow = mem::replace(&mut state.story, outer).finish(self.embedded.budget)?;
                match kind {
                    Destination::Header => state.margins.headers.push(flow),
                    Destination::Footer => state.margins.footers.push(flow),
                    Destination::Note => state.notes.push(&flow.finish()),
                    _ => state.story.flow.float(flow),
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn byte(&mut self, byte: u8) {
        let state = &mut self.state;
        match state.group.destination {
            Destination::Fonts => state.fonts.byte(byte),
            Destination::Colors => state.colors.byte(byte),
            Destination::Picture => {
                let digit = char::from(byte)
                    .to_digit(16)
                    .and_then(|digit| u8::try_from(digit).ok());
                if let Some(digit) = digit {
                    match state.half_byte.take() {
                        Some(high) => state.picture.push(high << 4 | digit),
                        None => state.half_byte = Some(digit),
                    }
                }
            }
            _ => state.bytes.push(byte),
        }
    }

    fn control(&mut self, word: &str, number: i32) -> Result<(), FileError> {
        let is_optional = mem::take(&mut self.state.is_optional);
        if let Some(destination) = destination(word).or(is_optional.then_some(Destination::Ignored))
        {
            self.begin(destination, word);
            return Ok(());
        }
        if let Some(text) = special_character(word) {
            return self.write(text);
        }
        let state = &mut self.state;
        let budget = self.embedded.budget;
        match (state.group.destination, word) {
            (Destination::Fonts, _) => state.fonts.control(word, number),
            (Destination::Colors, _) => state.colors.control(word, number),
            (_, "fftype") => state.form_field.kind = number,
            (_, "ffres") => state.form_field.result = Some(number),
            (_, "ffdefres") => state.form_field.default = number,
            (_, "ansicpg") => {
                state.encoding = number.try_into().ok().and_then(codepage::to_encoding);
            }
            (_, "mac") => state.encoding = Some(encoding_rs::MACINTOSH),
            (_, "deff") => state.default_font = number,
            (_, "fromhtml") => state.is_html = true,
            (_, "chftn") => {
                state.note_count += usize::from(state.outer_stories.is_empty());
                let mark = format!("[{}]", state.note_count);
                self.write(&mark)?;
            }
            _ if state.group.is_rtf_only => state.format(word, number),
            (_, "par" | "sect" | "page") => {
                state.story.enter(state.group.is_in_table, budget)?;
                state.story.flow.end_paragraph();
            }
            (_, "trowd") => {
                state.story.edges.clear();
                state.group.is_in_table = true;
            }
            (_, "cellx") => state.story.edges.push(number),
            (_, "cell") => state.story.end_cell(budget)?,
            (_, "row") => {
                state.story.end_row(budget)?;
                state.group.is_in_table = false;
            }
            (_, "nestrow") => {
                state.story.flow.has_table = true;
                state.story.flow.start_line();
            }
            _ => state.format(word, number),
        }
        Ok(())
    }

    fn begin(&mut self, destination: Destination, word: &str) {
        let state = &mut self.state;
        // A second destination in one group would leave the first one open.
        if state.group.began.is_some() {
            return;
        }
        state.group.began = Some(destination);
        state.group.destination = destination;
        match destination {
            Destination::Header
            | Destination::Footer
            | Destination::Note
            | Destination::TextBox => {
                state.outer_stories.push(mem::take(&mut state.story));
                state.group.destination = Destination::Text;
                state.group.is_in_table = false;
            }
            Destination::FormOption => state.form_field.options.push(String::new()),
            _ if word == "htmltag" => state.group.is_rtf_only = false,
            _ => {}
        }
    }

    fn flush(&mut self) -> Result<(), FileError> {
        if self.state.units.is_empty() && self.state.bytes.is_empty() {
            return Ok(());
        }
        let encoding = self.font().and_then(|font| font.encoding);
        let state = &mut self.state;
        // Many writers give every font the Western character set, and mean the document's.
        let encoding = encoding
            .filter(|&own| own != WINDOWS_1252)
            .or(state.encoding);
        let mut text = String::from_utf16_lossy(&mem::take(&mut state.units));
        let bytes = mem::take(&mut state.bytes);
        text += &encoding
            .unwrap_or(WINDOWS_1252)
            .decode_without_bom_handling(&bytes)
            .0;
        self.write(&text)
    }

    fn write(&mut self, text: &str) -> Result<(), FileError> {
        let style = self.style();
        let state = &mut self.state;
        match (state.group.destination, state.form_field.options.last_mut()) {
            (Destination::FormOption, Some(option)) => *option += text,
            (Destination::Text, _) if state.group.is_rtf_only => {}
            (Destination::Text, _) if state.is_html => state.story.flow.push(text),
            (Destination::Text, _) => {
                state
                    .story
                    .enter(state.group.is_in_table, self.embedded.budget)?;
                state.story.flow.push_styled(text, style);
            }
            _ => {}
        }
        Ok(())
    }

    fn font(&self) -> Option<&RtfFont> {
        let state = &self.state;
        state
            .fonts
            .get(state.group.character.font.unwrap_or(state.default_font))
    }

    fn style(&self) -> TextStyle {
        let group = &self.state.group;
        let character = group.character;
        let is_paper_bare = !(self.has_shapes || (group.is_in_table && self.has_shaded_cells));
        TextStyle {
            is_hidden: character.style.is_hidden || character.is_deleted,
            background: match (character.shading, group.paragraph_shading) {
                (Shading::Plain(color), _) | (Shading::None, Shading::Plain(color)) => Some(color),
                (Shading::None, Shading::None) => is_paper_bare.then_some(Color::WHITE),
                _ => None,
            },
            font: self.font().map(RtfFont::kind).unwrap_or_default(),
            ..character.style
        }
    }
}

impl RtfState {
    fn format(&mut self, word: &str, number: i32) {
        let is_on = number != 0;
        let color = self.colors.get(number);
        let shading = color
            .filter(|_| is_on)
            .map_or(Shading::None, Shading::Plain);
        let group = &mut self.group;
        let character = &mut group.character;
        match word {
            "plain" => *character = CharacterFormat::default(),
            "v" => character.style.is_hidden = is_on,
            "deleted" | "mvf" => character.is_deleted = is_on,
            "strike" | "striked" => character.style.is_struck = is_on,
            "super" | "sub" | "up" | "dn" => character.style.is_shifted = is_on,
            "nosupersub" => character.style.is_shifted = false,
            "f" => character.font = Some(number),
            "cf" => character.style.color = color,
            "cb" | "chcbpat" | "highlight" => character.shading = shading,
            "chshdng" if is_on => character.shading = Shading::Patterned,
            "pard" => {
                group.is_in_table = false;
                group.paragraph_shading = Shading::None;
            }
            "intbl" => group.is_in_table = true,
            "cbpat" if group.paragraph_shading != Shading::Patterned => {
                group.paragraph_shading = shading;
            }
            "shading" if is_on => group.paragraph_shading = Shading::Patterned,
            "uc" => group.fallback_length = Some(number),
            "htmlrtf" => group.is_rtf_only = is_on,
            _ => {}
        }
    }
}

impl FormField {
    /// What a checkbox or a drop-down list shows. Neither has a result in the text.
    fn shown(&self) -> Option<&str> {
        const CHECKBOX: i32 = 1;
        const LIST: i32 = 2;
        const UNCHANGED: i32 = 25;
        let result = self
            .result
            .filter(|&result| result != UNCHANGED)
            .unwrap_or(self.default);
        match self.kind {
            CHECKBOX => Some(tick(result != 0)),
            LIST => self
                .options
                .get(usize::try_from(result).ok()?)
                .map(String::as_str),
            _ => None,
        }
    }
}

fn destination(word: &str) -> Option<Destination> {
    Some(match word {
        "fonttbl" => Destination::Fonts,
        "colortbl" => Destination::Colors,
        "pict" => Destination::Picture,
        "formfield" => Destination::FormField,
        "ffl" => Destination::FormOption,
        "header" | "headerl" | "headerr" | "headerf" => Destination::Header,
        "footer" | "footerl" | "footerr" | "footerf" => Destination::Footer,
        "footnote" => Destination::Note,
        "shptxt" => Destination::TextBox,
        "ud" | "htmltag" | "result" => Destination::Text,
        "fldinst" | "shpinst" | "shppict" | "sp" | "upr" | "object" | "nesttableprops" => {
            Destination::Properties
        }
        // The last three repeat, for older readers, what other groups hold.
        "info" | "stylesheet" | "listtable" | "revtbl" | "xe" | "tc" | "pntxta" | "pntxtb"
        | "nonshppict" | "shprslt" | "nonesttables" => Destination::Ignored,
        _ => return None,
    })
}

fn special_character(word: &str) -> Option<&'static str> {
    Some(match word {
        "line" => "\n",
        "tab" | "nestcell" => "\t",
        "~" => "\u{a0}",
        "_" => "-",
        "emspace" | "enspace" | "qmspace" => " ",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => return None,
    })
}
