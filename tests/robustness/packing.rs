//! Writes the wrappers that the core takes off.

use std::io::Write;

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

pub fn skippable_frame(bytes: &[u8]) -> Vec<u8> {
    [b"\x53\x2a\x4d\x18", &(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

/// A zstd frame of `blocks` times 128 KiB of one byte, in four bytes each.
pub fn zstd_run(byte: u8, blocks: usize) -> Vec<u8> {
    [&b"\x28\xb5\x2f\xfd\0\x38"[..], &[2, 0, 0x10, byte].repeat(blocks), &[1, 0, 0]].concat()
}

pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(bytes_of).collect()
}

pub const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;

/// An archive of names, methods and contents. The directory lists each member `copies` times.
pub fn zip_listing(members: &[(&str, u16, &[u8])], copies: usize) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for &(name, method, bytes) in members {
        let mut deflate = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
        deflate.write_all(bytes).unwrap();
        let packed = if method == DEFLATED { deflate.finish().unwrap() } else { bytes.to_vec() };
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        let header = |name: &str| {
            let numbers =
                [u32::from(method) << 16, 0, crc.sum(), packed.len() as u32, bytes.len() as u32, name.len() as u32];
            [&[20, 0][..], numbers.map(u32::to_le_bytes).as_flattened()].concat()
        };
        for copy in 0..copies {
            let name = if copy == 0 { name.to_owned() } else { format!("{name}{copy}") };
            let offset = (archive.len() as u32).to_le_bytes();
            directory.extend([b"PK\x01\x02\x14\0", &header(&name)[..], &[0; 10], &offset, name.as_bytes()].concat());
        }
        archive.extend([b"PK\x03\x04", &header(name)[..], name.as_bytes(), &packed].concat());
    }
    let count = (members.len() * copies) as u32;
    let end = [0, count << 16 | count, directory.len() as u32, archive.len() as u32].map(u32::to_le_bytes);
    [&archive, &directory, &b"PK\x05\x06"[..], end.as_flattened(), &[0, 0]].concat()
}

pub fn zip(members: &[(&str, u16, &[u8])]) -> Vec<u8> {
    zip_listing(members, 1)
}

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, bytes).unwrap();
    }
    archive.into_inner().unwrap()
}
