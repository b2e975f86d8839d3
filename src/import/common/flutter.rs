//! What Flutter's DevTools saves: another recording, as a list of its bytes.
//!
//! ```text
//! { "devToolsSnapshot": true, ..., "performance": { "traceBinary": [ 10, 17, ... ], ... } }
//! ```

use crate::base::error::{Error, Result};
use crate::import::codec::json::{Document, IntegerScanner, Stop, Value, root_keys};
use crate::import::{Format, Recording, SNIFFED_BYTES, recognise as format_of, unknown_format};
use crate::source::{Input, Member, Memory};

pub const FORMATS: &[Format] =
    &[Format { name: "flutter-devtools", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false }];

/// Of the time that a file takes.
const UNPACKING_SHARE: f64 = 0.4;

fn recognise(start: &[u8]) -> bool {
    root_keys(start).iter().any(|key| key == "devToolsSnapshot")
        && memchr::memmem::find(start, b"\"traceBinary\"").is_some()
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.part(UNPACKING_SHARE, 1.0);
    out.pace = out.pace.part(0.0, UNPACKING_SHARE);
    let member = Member::new(out.info.name.clone(), Memory::new(unpack(input, out).await?));
    let mut inner = Input::open(&member, 4 * SNIFFED_BYTES)?;
    inner.fill_by(SNIFFED_BYTES);
    // A file that held itself again and again would never end.
    let (format, _) = format_of(inner.window()).filter(|_| !recognise(inner.window())).ok_or_else(unknown_format)?;
    out.pace = pace;
    (format.read)(&mut inner, out).await
}

async fn unpack(input: &mut Input, out: &mut Recording<'_>) -> Result<Vec<u8>> {
    let mut document = Document::open(input, out).await;
    let (mut scanner, mut numbers, mut bytes) = (IntegerScanner::default(), Vec::new(), Vec::new());
    while let Some((key, opening)) = document.next_member(out).await {
        match (&*key, opening) {
            ("performance", b'{') => document.unwrap(),
            ("traceBinary", b'[') => {
                document
                    .items(out, &mut |cursor, _| {
                        while !cursor.take(b']')? {
                            let end = scanner.scan(cursor.window, cursor.at, &mut numbers);
                            if end == std::mem::replace(&mut cursor.at, end) {
                                bytes.push(Value(&cursor.value()?).integer().ok_or(Stop::Bad)? as u8);
                            }
                            bytes.extend(numbers.drain(..).map(|number| number as u8));
                        }
                        Ok(())
                    })
                    .await;
            }
            _ => drop(document.whole(out).await),
        }
    }
    let ending = document.ending();
    if bytes.is_empty() {
        return Err(Error::damaged(
            "it holds no timeline; save it from the Performance view after recording",
            ending.offset,
        ));
    }
    ending.report(out);
    Ok(bytes)
}
