//! The file that fitted models and plans are saved in.
//!
//! It is one line of text, `covary KIND VERSION CHECKSUM`, and then the value as CBOR (RFC 8949). The
//! checksum is the XXH64 of the CBOR, in hexadecimal. Each kind counts its own versions.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash64;

use crate::Error;
use crate::model::{read_file, write_file};

/// A value that users keep between runs.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    /// One word that tells this kind of file from the others.
    const KIND: &str;
    /// What to call it in a message, with its article.
    const NAME: &str;
    /// The format written. Every earlier one must still be read.
    const VERSION: u32;

    /// Returns whether the parts of a value that was read fit together.
    fn is_whole(&self) -> bool;
}

pub(crate) fn to_bytes<T: Stored>(value: &T) -> Vec<u8> {
    let mut body = Vec::new();
    ciborium::into_writer(value, &mut body).expect("plain data is written to memory");
    [format!("covary {} {} {}\n", T::KIND, T::VERSION, checksum(&body)).as_bytes(), &body].concat()
}

pub(crate) fn from_bytes<T: Stored>(bytes: &[u8]) -> Result<T, Error> {
    let refuse = |cause: String| Err(Error::Stored(cause));
    let end =
        bytes.iter().take(128).position(|&byte| byte == b'\n').unwrap_or(bytes.len().min(128));
    let (line, body) =
        (String::from_utf8_lossy(&bytes[..end]), bytes.get(end + 1..).unwrap_or(&[]));
    let words: Vec<&str> = line.split(' ').collect();
    let ["covary", kind, ref rest @ ..] = words[..] else {
        return refuse(format!("it is not {}", T::NAME));
    };
    if kind != T::KIND {
        return refuse(format!("it is a Covary file of the kind {kind:?}, not {}", T::NAME));
    }
    match rest.first().and_then(|version| version.parse::<u32>().ok()) {
        Some(version) if version > T::VERSION => refuse(format!(
            "it has format {version}, but this Covary reads up to {}; upgrade Covary",
            T::VERSION
        )),
        Some(1..) if rest[1..] == [checksum(body)] => match ciborium::from_reader::<T, _>(body) {
            Ok(value) if value.is_whole() => Ok(value),
            _ => refuse("it is damaged: its parts do not fit together".into()),
        },
        _ => refuse("it is damaged or cut short: its checksum does not match".into()),
    }
}

/// Writes the file whole or not at all.
pub(crate) fn save<T: Stored>(value: &T, path: &Path) -> Result<(), Error> {
    write_file(path, &to_bytes(value))
}

pub(crate) fn load<T: Stored>(path: &Path) -> Result<T, Error> {
    from_bytes(&read_file(path)?).map_err(|error| Error::in_file(path, error))
}

fn checksum(body: &[u8]) -> String {
    format!("{:016x}", XxHash64::oneshot(0, body))
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Stored for Vec<f64> {
        const KIND: &str = "list";
        const NAME: &str = "a list";
        const VERSION: u32 = 2;

        fn is_whole(&self) -> bool {
            !self.is_empty()
        }
    }

    fn refusal(bytes: &[u8]) -> String {
        from_bytes::<Vec<f64>>(bytes).unwrap_err().to_string()
    }

    #[test]
    fn every_cut_and_changed_byte_is_refused() {
        let list = vec![0.1, 1e-300, f64::MAX];
        let bytes = to_bytes(&list);
        assert_eq!(from_bytes::<Vec<f64>>(&bytes).unwrap(), list);
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 2;
            assert!(!refusal(&changed).is_empty() && !refusal(&bytes[..at]).is_empty());
        }
    }

    #[test]
    fn the_refusal_names_the_cause() {
        assert!(refusal(b"a,b\n1,2\n").contains("not a list"));
        assert!(refusal(b"covary plan 1 0\n").contains("\"plan\""));
        assert!(refusal(b"covary list 3 anything\n").contains("upgrade"));
        assert!(refusal(&to_bytes(&Vec::<f64>::new())).contains("do not fit"));
    }
}
