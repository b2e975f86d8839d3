//! What a web page went through.

mod filmstrip;
mod lists;
mod vitals;

use filmstrip::{FilmstripQuery, Filmstrips, ScreenshotImage, ScreenshotQuery};
use lists::{PageList, PageListQuery};
use vitals::{PageQuery, PageSummary};

use crate::query::prelude::*;
use crate::study::page::Page;

commands! { PageCommands:
    "page": PageQuery => PageSummary,
    "pageList": PageListQuery => PageList,
    "filmstrip": FilmstripQuery => Filmstrips,
    "screenshot": ScreenshotQuery => ScreenshotImage,
}

/// By default the first, which is the one under study.
fn find_page(trace: &OpenTrace, index: Option<usize>) -> Result<&Page> {
    let (pages, index) = (&trace.study.pages.pages, index.unwrap_or(0));
    pages.get(index).ok_or_else(|| {
        Error::not_found(match pages.len() {
            0 => "the recording shows no web page; record one in Chromium's Performance panel".to_owned(),
            count => format!("there is no page {index}: the last is {}", count - 1),
        })
    })
}
