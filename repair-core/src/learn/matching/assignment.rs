//! The Hungarian method. Taking the best pair first can rob another row of its only partner.

/// The column of each row, such that the weights have the largest sum. A weight of 0 makes no pair.
pub(super) fn best(weights: &[Vec<i64>]) -> Vec<Option<usize>> {
    let weight = |row: usize, column: usize| weights[row].get(column).copied().unwrap_or(0);
    let rows = weights.len();
    let columns = weights.first().map_or(0, Vec::len);
    let mut partners = vec![None; rows];
    if rows <= columns {
        for (column, row) in owners(rows, columns, weight).into_iter().enumerate() {
            if let Some(row) = row {
                partners[row] = Some(column);
            }
        }
    } else {
        partners = owners(columns, rows, |column, row| weight(row, column));
    }
    let partners = partners.into_iter().enumerate();
    partners
        .map(|(row, column)| column.filter(|&column| weight(row, column) > 0))
        .collect()
}

/// Ordered so that the least slack comes first, and then a free column, which ends the search.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NextColumn {
    slack: i64,
    is_taken: bool,
    column: usize,
}

/// The row of each column, where there are no more rows than columns.
fn owners(rows: usize, columns: usize, weight: impl Fn(usize, usize) -> i64) -> Vec<Option<usize>> {
    // Each new row starts in a column of its own, after the real ones.
    let start = columns;
    let mut owner = vec![None; columns + 1];
    let mut row_price = vec![0; rows];
    let mut column_price = vec![0; columns + 1];
    for new in 0..rows {
        owner[start] = Some(new);
        let mut slack = vec![i64::MAX; columns];
        let mut came_from = vec![start; columns];
        let mut is_reached = vec![false; columns + 1];
        let mut column = start;
        while let Some(row) = owner[column] {
            is_reached[column] = true;
            let mut nearest = NextColumn {
                slack: i64::MAX,
                is_taken: true,
                column: start,
            };
            for next in (0..columns).filter(|&next| !is_reached[next]) {
                let cost = -weight(row, next) - row_price[row] - column_price[next];
                if cost < slack[next] {
                    slack[next] = cost;
                    came_from[next] = column;
                }
                nearest = nearest.min(NextColumn {
                    slack: slack[next],
                    is_taken: owner[next].is_some(),
                    column: next,
                });
            }
            let step = nearest.slack;
            for other in 0..=columns {
                match owner[other].filter(|_| is_reached[other]) {
                    Some(row) => {
                        row_price[row] += step;
                        column_price[other] -= step;
                    }
                    None => slack[other] -= step,
                }
            }
            column = nearest.column;
        }
        while column != start {
            owner[column] = owner[came_from[column]];
            column = came_from[column];
        }
    }
    owner.truncate(columns);
    owner
}

#[cfg(test)]
mod tests {
    fn by_trying_all(weights: &[Vec<i64>], taken: u32) -> i64 {
        let Some((row, rest)) = weights.split_first() else {
            return 0;
        };
        let free = (0..row.len()).filter(|column| taken & (1 << column) == 0);
        let sums = free.map(|column| row[column] + by_trying_all(rest, taken | (1 << column)));
        sums.fold(by_trying_all(rest, taken), i64::max)
    }

    #[test]
    fn no_pairing_has_a_larger_sum() {
        let mut state = 7_i64;
        let mut draw = || {
            state = state * 48_271 % 0x7fff_ffff;
            state % 4
        };
        for case in 0..900 {
            let (rows, columns) = (case % 6, case / 6 % 6);
            let row = |_| (0..columns).map(|_| draw()).collect();
            let weights: Vec<Vec<_>> = (0..rows).map(row).collect();
            let partners = super::best(&weights);
            let pairs = weights.iter().zip(&partners);
            let sum: i64 = pairs.filter_map(|(row, at)| Some(row[(*at)?])).sum();
            assert_eq!(sum, by_trying_all(&weights, 0), "{weights:?}");
            let used: std::collections::BTreeSet<_> = partners.iter().flatten().collect();
            assert_eq!(used.len(), partners.iter().flatten().count());
        }
    }
}
