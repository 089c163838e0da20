//! PoCL's binary: a header, then files, each a name and contents that follow their lengths. One is the program's LLVM
//! bitcode. The others have each kernel's machine code, for groups of any size.

use memchr::memmem;
use object::{Object, ObjectSymbol, elf};
use std::ops::Range;

const MAGIC: &[u8] = b"poclbin\0";
/// From the start of the header, the name of the folder in PoCL's cache that the files are unpacked to.
const FOLDER: usize = 36;
const BITCODE_NAME: &[u8] = b"\x0b\0\0\0/program.bc";

pub(super) struct Binary {
    bytes: Vec<u8>,
    /// Empty in a binary of another form.
    bitcode: Range<usize>,
}

impl Binary {
    pub fn new(bytes: Vec<u8>) -> Self {
        let bitcode = memmem::find(&bytes, BITCODE_NAME).and_then(|name| {
            let (len, rest) = bytes[name + BITCODE_NAME.len()..].split_first_chunk()?;
            let (start, contents) = (bytes.len() - rest.len(), rest.get(..u32::from_le_bytes(*len) as usize)?);
            Some(start..start + contents.len())
        });
        Self { bitcode: bitcode.unwrap_or_default(), bytes }
    }

    pub fn bitcode(&self) -> &[u8] {
        &self.bytes[self.bitcode.clone()]
    }

    /// With the data that lies among it.
    pub fn machine_code(&self) -> impl Iterator<Item = &[u8]> {
        [&self.bytes[..self.bitcode.start], &self.bytes[self.bitcode.end..]].into_iter()
    }

    pub fn undefined_symbols(&self) -> Vec<&str> {
        let files = memmem::find_iter(&self.bytes, &elf::ELFMAG).flat_map(|at| object::File::parse(&self.bytes[at..]));
        let mut names = Vec::new();
        for file in files {
            names.extend(file.dynamic_symbols().filter(ObjectSymbol::is_undefined).flat_map(|symbol| symbol.name()));
        }
        names
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// A binary whose launches run the machine code that it has. With bitcode, PoCL compiles anew for each size of group.
    pub fn without_bitcode(mut self) -> Vec<u8> {
        if let Some(header) = memmem::find(&self.bytes[..self.bitcode.start], MAGIC) {
            // Each takes a name that PoCL never gives. The old folder has the bitcode too.
            self.bytes[self.bitcode.start - size_of::<u32>() - 1] = b'-';
            self.bytes[header + FOLDER] = b'Z';
        }
        self.bytes
    }
}
