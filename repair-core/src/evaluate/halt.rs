//! Stops a run over labels at a fault that every further document would meet.

use std::sync::OnceLock;

use super::Error;
use crate::driver::{self, ErrorKind};

#[derive(Default)]
pub(super) struct Halt(OnceLock<Error>);

impl Halt {
    /// Gives the result of `extraction`, which is not started once the run has halted.
    pub async fn watch<T>(
        &self,
        extraction: impl Future<Output = Result<T, driver::Error>>,
    ) -> Result<T, driver::Error> {
        if let Some(cause) = self.cause() {
            let message = format!("it was not started, since the run had stopped: {cause}");
            return Err(driver::Error::new(ErrorKind::Task, message));
        }
        let result = extraction.await;
        if let Err(error) = &result
            && error.would_fail_every_document()
        {
            _ = self.0.set(Error::new(error.to_string()));
        }
        result
    }

    /// The first such fault.
    pub fn cause(&self) -> Option<&Error> {
        self.0.get()
    }
}
