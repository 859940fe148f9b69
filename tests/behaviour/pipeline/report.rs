use repair_core::patterns::IssueReport;
use repair_core::provider::Scripted;
use repair_core::{Code, Extractor};

use crate::pipeline::{BAD, Crate, GOOD, NOTE};

#[tokio::test]
async fn a_last_reply_that_cannot_be_read_repairs_nothing() {
    for (last, repaired) in [(r#"{"kg":"#, 0), (GOOD, 1)] {
        let extractor = Extractor::new(Scripted::new([BAD[0], "no idea", last]));
        let mut report = IssueReport::new();
        report.add_outcome(&extractor.extract::<Crate>(NOTE).await.unwrap());
        let groups = report.groups();
        let range = groups.iter().find(|group| group.code == Code::OutOfRange);
        assert_eq!(range.unwrap().repaired, repaired);
    }
}
