//! Budgets as users write them.

use crate::query::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Budget {
    MaxCount,
    MaxBytes,
    MaxGrowth,
    MaxGrowthBytes,
    MaxDuration,
    MaxTotal,
    MaxRegression,
    NoLeaks,
}

impl Budget {
    pub fn is_time(self) -> bool {
        matches!(self, Self::MaxDuration | Self::MaxTotal | Self::MaxRegression)
    }

    fn is_bytes(self) -> bool {
        matches!(self, Self::MaxBytes | Self::MaxGrowthBytes)
    }

    /// A unit in lower case, as nanoseconds, bytes or objects.
    fn unit(self, name: &str) -> Option<f64> {
        match name {
            "" => Some(1.0),
            "b" if self.is_bytes() => Some(1.0),
            _ if self.is_bytes() => {
                let power = "kmgt".find(name.chars().next()?)? as i32 + 1;
                [("", 1024f64), ("ib", 1024.0), ("b", 1000.0)]
                    .into_iter()
                    .find_map(|(rest, base)| (rest == &name[1..]).then(|| base.powi(power)))
            }
            _ => [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9), ("min", 60e9)]
                .into_iter()
                .find_map(|(unit, ns)| (unit == name && self.is_time()).then_some(ns)),
        }
    }

    fn amount(self, text: &str) -> Option<f64> {
        let text = text.trim().to_lowercase();
        if self == Self::MaxRegression {
            return text.strip_suffix('%')?.trim_end().parse().ok();
        }
        let (digits, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        Some(digits.trim_end().parse::<f64>().ok()? * self.unit(unit)?)
    }

    fn example(self) -> &'static str {
        match self {
            Self::MaxRegression => "NAME=10%",
            _ if self.is_time() => "NAME=16ms",
            _ if self.is_bytes() => "TYPE=10MiB",
            _ => "TYPE=100",
        }
    }
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(untagged, expecting = "a budget is a text such as \"Frame=16ms\", or { name, limit }")]
pub enum Limit {
    /// As on the command line: `Frame=16ms`.
    Text(String),
    /// In nanoseconds, bytes, objects or percent.
    Exact { name: String, limit: f64 },
}

impl Limit {
    /// The name and its limit.
    pub fn read(&self, budget: Budget) -> Result<(&str, f64)> {
        let (read, given) = match self {
            Self::Text(text) => {
                (text.rsplit_once('=').and_then(|(name, amount)| Some((name, budget.amount(amount)?))), text.clone())
            }
            Self::Exact { name, limit } => (Some((name.as_str(), *limit)), format!("{name}={limit}")),
        };
        match read {
            Some((name, limit)) if !name.is_empty() && limit >= 0.0 => Ok((name, limit)),
            _ => Err(Error::usage(format!("this budget takes {} or the like, not \"{given}\"", budget.example()))),
        }
    }
}
