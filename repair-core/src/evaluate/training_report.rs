//! What a training found, for the terminal and as a page.

use std::fmt::{self, Write};

use super::html::{self, COVERAGE_HEADING, ERROR_AXIS};
use super::plot::{Plot, PlotPoint, PlotScale};
use super::table::{ReportTable, cells};
use super::{Coverage, CurvePoint, Rate, Training};

const MODEL_ALONE: &str = "The model alone";

impl Training {
    /// One self-contained HTML page: the tables, error against coverage, and both against the number
    /// of labels. The evaluation of the model alone follows.
    pub fn to_html(&self) -> String {
        let no_gate = self
            .gate
            .as_ref()
            .err()
            .map(|why| format!("There is no gate: {why}."));
        let warnings: Vec<_> = no_gate.into_iter().chain(self.warnings()).collect();
        html::page(&self.title(), &warnings, |page| {
            html::write_figures(page, &self.figures())?;
            html::write_table(page, &self.accuracy())?;
            html::write_plots(page, COVERAGE_HEADING, &[self.error_against_coverage()])?;
            html::write_plots(
                page,
                "Both against the number of labels",
                &self.against_labels(),
            )?;
            html::write_table(page, &self.growth())?;
            writeln!(page, "<h2>{MODEL_ALONE}</h2>")?;
            html::write_figures(page, &self.report.headline())?;
            self.report.write_tables(page)
        })
    }

    /// What limits the figures, such as labels that all come from escalations.
    pub fn warnings(&self) -> Vec<String> {
        let copies = (self.copies > 0).then(|| {
            format!(
                "Left out as copies of another label: {} documents.",
                self.copies
            )
        });
        self.report
            .warnings_if(false)
            .into_iter()
            .chain(copies)
            .collect()
    }

    fn title(&self) -> String {
        let (report, bound) = (self.report.title(), percent(self.max_error));
        format!("{report}: trained for an error of at most {bound}")
    }

    /// The figures that matter most, each with its name.
    fn figures(&self) -> Vec<(&'static str, Rate)> {
        let mut figures = vec![("pass", self.coverage.passed)];
        if self.coverage.passed.count > 0 {
            figures.push(("wrong among them", self.coverage.wrong));
        }
        if self.skipped.count > 0 {
            figures.push(("pass with no call", self.skipped));
            figures.push(("calls saved", self.calls_saved));
        }
        figures
    }

    fn accuracy(&self) -> ReportTable {
        let share = |rate: Rate| rate.share().map(percent).unwrap_or_default();
        let fields = self.fields.iter().map(|it| (it.column.as_str(), it));
        let rows = fields
            .chain([("whole records", &self.records)])
            .map(|(name, it)| {
                let ranker = it.ranker.map_or_else(|| "-".to_owned(), share);
                cells![name, it.both.total, share(it.model), ranker, share(it.both)]
            });
        ReportTable {
            note: Some("Each label is judged by a ranker that was fitted without it.".to_owned()),
            ..ReportTable::new(
                &["Right", "of", "the model", "the ranker", "both together"],
                rows,
            )
        }
    }

    fn passing(&self) -> ReportTable {
        let rows = self.figures().into_iter();
        let rows = rows.map(|(name, it)| cells![name, it.count, it.total, it.percent()]);
        ReportTable::new(
            &["With the gate", "count", "of", "share (95% interval)"],
            rows,
        )
    }

    fn growth(&self) -> ReportTable {
        let share = |rate: Rate| rate.share().map_or_else(|| "-".to_owned(), percent);
        let rows = self.curve.iter().map(|it| {
            let Coverage { passed, wrong } = it.coverage;
            cells![it.labels, share(it.right), share(passed), share(wrong)]
        });
        ReportTable::new(
            &["Labels", "wholly right", "pass", "wrong among them"],
            rows,
        )
    }

    fn error_against_coverage(&self) -> Plot {
        let total = self.coverage.passed.total;
        let points = self.cuts.iter().map(|cut| PlotPoint {
            at: cut.passed.count,
            rate: cut.wrong,
            name: "Wrong".to_owned(),
        });
        Plot {
            across: format!("coverage: records that pass, of {total}"),
            up: ERROR_AXIS,
            scale: PlotScale::ShareOf(total),
            points: points.collect(),
            bound: Some(self.max_error),
            caption:
                "Each point is a threshold, the band its 95% interval, and the dashed line the \
                      error that is allowed."
                    .to_owned(),
        }
    }

    fn against_labels(&self) -> [Plot; 2] {
        let plot = |up, rate: fn(&CurvePoint) -> Rate, bound, caption: &str| {
            let points = self.curve.iter().map(|it| PlotPoint {
                at: it.labels,
                rate: rate(it),
                name: format!("With {} labels", it.labels),
            });
            Plot {
                across: "labels".to_owned(),
                up,
                scale: PlotScale::Count,
                points: points.filter(|it| it.rate.total > 0).collect(),
                bound,
                caption: caption.to_owned(),
            }
        };
        [
            plot(
                "coverage: records that pass",
                |it| it.coverage.passed,
                None,
                "While this line still rises, more labels mean fewer reviews.",
            ),
            plot(
                ERROR_AXIS,
                |it| it.coverage.wrong,
                Some(self.max_error),
                "There is no point where so few labels give no gate.",
            ),
        ]
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// Why there is no gate is left to the error in [`gate`](Training::gate).
impl fmt::Display for Training {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        for warning in self.warnings() {
            writeln!(f, "Warning: {warning}")?;
        }
        let tables = [
            self.accuracy(),
            self.passing(),
            self.growth(),
            self.report.spending(),
        ];
        tables.iter().try_for_each(|table| write!(f, "{table}"))
    }
}
