//! The bytes of arguments and replies: a version and a count, and then entries of a tag, a size and a payload.

const VERSION: u16 = 1;

/// A list of no entries.
pub(super) const NO_ARGUMENTS: [u8; 4] = [VERSION as u8, 0, 0, 0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Entry<'a> {
    /// A host handle without a payload.
    Null,
    Bool(bool),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Handle {
        type_id: u32,
        instance: u32,
    },
    HostHandle(u64),
}

/// An entry's size, or the number of entries, does not fit its 16 bits.
#[derive(Debug)]
pub(super) struct TooLarge;

pub(super) fn begin_list(list: &mut Vec<u8>, count: usize) -> Result<(), TooLarge> {
    list.clear();
    list.extend(VERSION.to_le_bytes());
    list.extend(u16::try_from(count).map_err(|_| TooLarge)?.to_le_bytes());
    Ok(())
}

pub(super) fn add_entry(list: &mut Vec<u8>, entry: Entry<'_>) -> Result<(), TooLarge> {
    let mut add = |tag: u8, payload: &[u8]| {
        list.extend([tag, 0]);
        list.extend(u16::try_from(payload.len()).map_err(|_| TooLarge)?.to_le_bytes());
        list.extend(payload);
        Ok(())
    };
    match entry {
        Entry::Bool(value) => add(1, &[value.into()]),
        Entry::I32(value) => add(2, &value.to_le_bytes()),
        Entry::I64(value) => add(3, &value.to_le_bytes()),
        Entry::F32(value) => add(4, &value.to_le_bytes()),
        Entry::F64(value) => add(5, &value.to_le_bytes()),
        Entry::Text(text) => add(6, text.as_bytes()),
        Entry::Bytes(bytes) => add(7, bytes),
        Entry::Handle { type_id, instance } => {
            add(8, [type_id, instance].map(u32::to_le_bytes).as_flattened())
        }
        Entry::HostHandle(handle) => add(9, &handle.to_le_bytes()),
        Entry::Null => add(9, &[]),
    }
}

/// The result in a reply, or what is wrong with it.
pub(super) fn first_entry(reply: &[u8]) -> Result<Entry<'_>, String> {
    if reply.is_empty() {
        return Ok(Entry::Null);
    }
    let cut_short = || format!("it ends after {} bytes", reply.len());
    let (&[version_low, version_high, count_low, count_high], entries) =
        reply.split_first_chunk().ok_or_else(cut_short)?;
    let (version, count) =
        (u16::from_le_bytes([version_low, version_high]), u16::from_le_bytes([count_low, count_high]));
    if version != VERSION {
        return Err(format!("its version is {version}, not {VERSION}"));
    }
    if count == 0 {
        return Ok(Entry::Null);
    }
    let (&[tag, _, size_low, size_high], rest) = entries.split_first_chunk().ok_or_else(cut_short)?;
    let size = u16::from_le_bytes([size_low, size_high]);
    // The size of a long text has lost its upper bits. If that is the only entry, the reply's length has them.
    let fills_reply = count == 1 && rest.len() as u16 == size;
    let payload = if fills_reply { rest } else { rest.get(..size.into()).ok_or_else(cut_short)? };
    let entry = match tag {
        1 => payload.try_into().map(|[byte]: [u8; 1]| Entry::Bool(byte != 0)),
        2 => payload.try_into().map(i32::from_le_bytes).map(Entry::I32),
        3 => payload.try_into().map(i64::from_le_bytes).map(Entry::I64),
        4 => payload.try_into().map(f32::from_le_bytes).map(Entry::F32),
        5 => payload.try_into().map(f64::from_le_bytes).map(Entry::F64),
        6 => Ok(Entry::Text(str::from_utf8(payload).map_err(|_| "its text is not UTF-8")?)),
        7 => Ok(Entry::Bytes(payload)),
        8 => (payload.try_into().map(u64::from_le_bytes))
            .map(|both| Entry::Handle { type_id: both as u32, instance: (both >> 32) as u32 }),
        9 if payload.is_empty() => Ok(Entry::Null),
        9 => payload.try_into().map(u64::from_le_bytes).map(Entry::HostHandle),
        _ => return Err(format!("it has the unknown tag {tag}")),
    };
    entry.map_err(|_| format!("its entry with the tag {tag} has {} bytes", payload.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: [Entry<'_>; 10] = [
        Entry::Null,
        Entry::Bool(true),
        Entry::I32(-7),
        Entry::I64(i64::MIN),
        Entry::F32(0.5),
        Entry::F64(-2.25),
        Entry::Text("箱"),
        Entry::Bytes(&[0, 255]),
        Entry::Handle { type_id: 3, instance: 9 },
        Entry::HostHandle(1 << 40),
    ];

    fn list_of(entry: Entry<'_>) -> Vec<u8> {
        let mut list = Vec::new();
        begin_list(&mut list, 1).and_then(|()| add_entry(&mut list, entry)).unwrap();
        list
    }

    #[test]
    fn every_type_comes_back_as_it_was_sent() {
        for entry in SAMPLES {
            assert_eq!(first_entry(&list_of(entry)), Ok(entry));
        }
    }

    #[test]
    fn a_reply_that_is_cut_anywhere_is_refused() {
        for list in SAMPLES.map(list_of) {
            for length in 1..list.len() {
                assert!(first_entry(&list[..length]).is_err(), "{list:?} cut to {length}");
            }
        }
    }
}
