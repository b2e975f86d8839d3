//! Copies packets unpacked, with private text blotted out. A text can cross packets, so a first pass finds them all.

use hashbrown::HashMap;

use super::{DEBUG_BUILD, PACKED, STREAM_BITS, read_header, unpack};
use crate::base::error::Result;
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::import::codec::copy::CleanCopy;
use crate::import::codec::masking::Blot;
use crate::source::Input;

const HEAD_BYTES: usize = 4;

#[derive(Default)]
struct Stream {
    /// The last bytes that were searched, and those that have not been.
    recent: Vec<u8>,
    /// Of the first of those, and then of the next byte to be written.
    offset: usize,
    blots: Vec<Blot>,
}

pub async fn scrub(input: &mut Input, out: &mut Recording<'_>, copy: &mut CleanCopy<'_>) -> Result<()> {
    let (pace, reach, mut streams) = (out.pace.clone(), copy.masker.reach(), HashMap::<u16, Stream>::new());
    out.pace = pace.part(0.0, 0.5);
    let header = each_packet(input, out, &mut |id, payload| {
        let stream = streams.entry(id).or_default();
        stream.recent.extend_from_slice(payload.unwrap_or_default());
        stream.blots.extend(copy.masker.find(&stream.recent).into_iter().map(|blot| blot.moved(stream.offset)));
        stream.offset += stream.recent.drain(..stream.recent.len().saturating_sub(reach)).len();
    })
    .await?;
    streams.values_mut().for_each(|stream| stream.offset = 0);

    out.pace = pace.part(0.5, 1.0);
    input.restart_at(0);
    copy.write(&header);
    each_packet(input, out, &mut |id, payload| {
        let mut write = |tag: u16, bytes: &[u8]| {
            let size = (HEAD_BYTES + bytes.len()) as u16;
            [&size.to_le_bytes(), &tag.to_le_bytes(), bytes].iter().for_each(|part| copy.write(part));
        };
        // A payload that does not unpack stays one.
        let Some(mut payload) = payload.map(<[u8]>::to_vec) else { return write(id | PACKED, &[]) };
        let stream = streams.entry(id).or_default();
        stream.blots.iter().for_each(|blot| blot.apply(&mut payload, stream.offset));
        stream.offset += payload.len();
        payload.chunks(usize::from(u16::MAX) - HEAD_BYTES).for_each(|piece| write(id, piece));
    })
    .await?;
    copy.write_zeros(input.window().len().min(1));
    Ok(())
}

/// Gives the file's header.
async fn each_packet(
    input: &mut Input,
    out: &mut Recording<'_>,
    visit: &mut dyn FnMut(u16, Option<&[u8]>),
) -> Result<Vec<u8>> {
    let header = loop {
        out.more(input).await;
        let start = input.window().to_vec();
        if read_header(input)?.is_some() {
            break start[..input.offset() as usize].to_vec();
        }
    };
    let mut unpacked = Vec::new();
    loop {
        let mut bytes = Bytes::new(input.window());
        let (size, tag) = bytes.u16_le().zip(bytes.u16_le()).unwrap_or((u16::MAX, 0));
        let Some(length) = usize::from(size).checked_sub(HEAD_BYTES).filter(|_| tag & DEBUG_BUILD == 0) else { break };
        if let Some(payload) = bytes.take(length) {
            visit(tag & STREAM_BITS, if tag & PACKED == 0 { Some(payload) } else { unpack(payload, &mut unpacked) });
            input.consume(size.into());
        } else if !out.more(input).await {
            break;
        }
    }
    Ok(header)
}
