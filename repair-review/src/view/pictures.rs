//! Draws the pages of a file. Without the feature `pictures` there is nothing to draw from, and a
//! page is shown as its text.

pub(crate) use drawing::PictureSource;
pub(super) use drawing::is_printed;

#[cfg(feature = "pictures")]
mod drawing {
    use std::sync::{Arc, OnceLock};

    use repair_core::files::{File, FileFormat, FileOptions};

    pub(crate) struct PictureSource {
        data: Arc<[u8]>,
        name: String,
        /// Opened for the first picture, and kept for the others.
        file: OnceLock<Result<File, String>>,
    }

    pub(in crate::view) fn is_printed(data: &[u8], name: &str) -> bool {
        matches!(
            FileFormat::of(data, name),
            FileFormat::Pdf | FileFormat::Picture(_)
        )
    }

    impl PictureSource {
        #[expect(
            clippy::unnecessary_wraps,
            reason = "without the feature there is none"
        )]
        pub fn new(data: &Arc<[u8]>, name: &str) -> Option<Arc<Self>> {
            Some(Arc::new(Self {
                data: Arc::clone(data),
                name: name.to_owned(),
                file: OnceLock::new(),
            }))
        }

        pub fn is_of(&self, data: &[u8]) -> bool {
            *self.data == *data
        }

        /// 0 if it is no PDF or picture that can be opened. This blocks.
        pub fn page_count(&self) -> usize {
            let file = is_printed(&self.data, &self.name).then(|| self.file());
            file.and_then(Result::ok).map_or(0, File::page_count)
        }

        /// The media type and the bytes of the page at this index. This blocks.
        pub fn draw(&self, index: usize) -> Result<(&'static str, Vec<u8>), String> {
            let picture = self
                .file()?
                .picture(index)
                .map_err(|cause| cause.to_string())?;
            Ok(("image/png", picture.ok_or("it has no picture")?.png))
        }

        fn file(&self) -> Result<&File, String> {
            let opened = self.file.get_or_init(|| {
                let options = FileOptions::new().name(&self.name).without_ocr();
                File::open(Arc::clone(&self.data), &options).map_err(|cause| cause.to_string())
            });
            opened.as_ref().map_err(Clone::clone)
        }
    }
}

#[cfg(not(feature = "pictures"))]
mod drawing {
    use std::sync::Arc;

    pub(crate) enum PictureSource {}

    pub(in crate::view) fn is_printed(_: &[u8], _: &str) -> bool {
        false
    }

    impl PictureSource {
        pub fn new(_: &Arc<[u8]>, _: &str) -> Option<Arc<Self>> {
            None
        }

        pub fn is_of(&self, _: &[u8]) -> bool {
            match *self {}
        }

        pub fn page_count(&self) -> usize {
            match *self {}
        }

        pub fn draw(&self, _: usize) -> Result<(&'static str, Vec<u8>), String> {
            match *self {}
        }
    }
}
