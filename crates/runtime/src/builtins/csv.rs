//! `CsvReaderBox`, `CsvWriterBox` and the functions of `CSV`.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader};
use std::rc::Rc;

use hako_base::FileUse;
use hako_builtins::{CsvId, Owner};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done, done_text};
use super::file::{open_or_raise, stream_of};
use super::options::Options;
use super::world::Permit;
use crate::csv::{ReadOptions, Reader, WriteOptions, Writer};
use crate::heap::pool;
use crate::objects::{Library, State};
use crate::streams::{Access, Input, Stream};
use crate::{Array, ErrorKind, Key, Map, Outcome, Str, Value};

pub(super) const fn code(id: CsvId) -> Code {
    match id {
        CsvId::Parse => Plain(|call| parse(call, Reader::row)),
        CsvId::ParseRecords => Plain(|call| parse(call, Reader::record)),
        CsvId::Stringify => Plain(stringify),
        CsvId::NewReader => WithWorld(new_reader),
        CsvId::ReadRow => WithWorld(|call, _| done(read(call, Reader::row)?)),
        CsvId::ReadRecord => WithWorld(|call, _| done(read(call, Reader::record)?)),
        CsvId::Columns => WithWorld(|call, _| {
            let names =
                read(call, |reader, input, source| reader.header(input, source).map(<[Str]>::to_vec))?;
            done(Array::from_values(names.into_iter().map(Value::from))?)
        }),
        CsvId::Line => Plain(|call| done(reader_state(call).1.borrow().line())),
        CsvId::CloseReader => {
            WithWorld(|call, _| done(reader_state(call).0.borrow_mut().close(call.runtime)?))
        }
        CsvId::NewWriter => WithWorld(new_writer),
        CsvId::Write => WithWorld(|call, _| write(call)),
        CsvId::CloseWriter => {
            WithWorld(|call, _| done(writer_state(call).0.borrow_mut().close(call.runtime)?))
        }
    }
}

/// In each list, the last option applies only to a file.
const READ_OPTIONS: [&str; 7] = ["separator", "columns", "skip", "trim", "ragged", "formulas", "encoding"];
const WRITE_OPTIONS: [&str; 5] = ["separator", "columns", "crlf", "formulas", "encoding"];

fn separator(call: &mut Call<'_>, options: &Options) -> Outcome<Option<u8>> {
    let expected = "one ASCII character, other than a quote or a line break,";
    options.get(call, "separator", expected, |value| match *value.as_str()?.text().as_bytes() {
        [byte] if !b"\"\r\n".contains(&byte) => Some(byte),
        _ => None,
    })
}

fn columns(call: &mut Call<'_>, options: &Options) -> Outcome<Option<Vec<Str>>> {
    options.get(call, "columns", "an array of one or more Strings", |value| {
        let names = value.as_array().filter(|names| !names.is_empty())?;
        names.iter().map(|name| name.as_str().cloned()).collect()
    })
}

fn reader(call: &mut Call<'_>, options: &Options) -> Outcome<Reader> {
    Ok(Reader::new(ReadOptions {
        separator: separator(call, options)?,
        skip: options.count(call, "skip")?.unwrap_or(0),
        ragged: options.flag(call, "ragged", false)?,
        trim: options.flag(call, "trim", false)?,
        formulas: options.flag(call, "formulas", false)?,
        columns: columns(call, options)?.unwrap_or_default(),
    }))
}

fn writer(call: &mut Call<'_>, options: &Options) -> Outcome<Writer> {
    Writer::new(WriteOptions {
        separator: separator(call, options)?.unwrap_or(b','),
        has_crlf: options.flag(call, "crlf", false)?,
        formulas: options.flag(call, "formulas", false)?,
        columns: columns(call, options)?,
    })
}

/// The first argument: a FileBox, or the path of a file to open.
fn stream(
    call: &mut Call<'_>,
    permit: Permit,
    options: &Options,
    access: Access,
) -> Outcome<Rc<RefCell<Stream>>> {
    let encoding = options.text(call, "encoding")?;
    if let Some(stream) = stream_of(&call.args[0]) {
        if encoding.is_some() {
            let problem = "takes the option `encoding` only with a path; a FileBox has its own";
            return Err(call.fail(ErrorKind::ValueError, problem));
        }
        return Ok(stream.clone());
    }
    let (path, charset) =
        (call.typed(0, "a path or a FileBox", Value::as_str)?, call.charset_named(encoding)?);
    Ok(Rc::new(RefCell::new(open_or_raise(call, permit, path, access, charset)?)))
}

fn new_reader(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let options = Options::of(call, 1, &READ_OPTIONS)?;
    let reader = Box::new(RefCell::new(reader(call, &options)?));
    done(Library::new(
        Owner::CsvReader,
        State::CsvReader(stream(call, permit, &options, Access::Read)?, reader),
    ))
}

fn reader_state<'a>(call: &Call<'a>) -> (&'a RefCell<Stream>, &'a RefCell<Reader>) {
    let State::CsvReader(stream, reader) = call.state() else { unreachable!() };
    (stream, reader)
}

fn read<T>(
    call: &mut Call<'_>,
    take: impl FnOnce(&mut Reader, &mut Input, &mut dyn BufRead) -> io::Result<T>,
) -> Outcome<T> {
    let (stream, reader) = reader_state(call);
    stream.borrow_mut().read(call.runtime, |input, source| take(&mut reader.borrow_mut(), input, source))
}

fn parse<T: Into<Value>>(
    call: &mut Call<'_>,
    next: impl Fn(&mut Reader, &mut Input, &mut dyn BufRead) -> io::Result<Option<T>>,
) -> Outcome {
    let (text, options) = (call.string(0)?, Options::of(call, 1, &READ_OPTIONS[..READ_OPTIONS.len() - 1])?);
    let (text, mut reader) = (text.text(), reader(call, &options)?);
    let (mut input, mut source, rows) = (Input::default(), text.as_bytes(), Array::new());
    while let Some(row) = next(&mut reader, &mut input, &mut source)
        .map_err(|cause| call.runtime.cannot("read the CSV text", cause))?
    {
        pool::check_memory()?;
        rows.push(row.into())?;
    }
    done(rows)
}

fn new_writer(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let options = Options::of(call, 1, &WRITE_OPTIONS)?;
    let mut writer = writer(call, &options)?;
    let stream = stream(call, permit, &options, Access::Overwrite)?;
    if stream.borrow().appends_to_regular_file() {
        let given_separator = separator(call, &options)?;
        continue_file(call, permit, &stream.borrow(), &mut writer, given_separator)?;
    }
    pass_on(call, &mut writer, &stream)?;
    done(Library::new(Owner::CsvWriter, State::CsvWriter(stream, Box::new(RefCell::new(writer)))))
}

/// Makes the rows that are appended fit those that the file has: their separator, their header and their last line.
fn continue_file(
    call: &mut Call<'_>,
    permit: Permit,
    stream: &Stream,
    writer: &mut Writer,
    separator: Option<u8>,
) -> Outcome<()> {
    let path = stream.name().text();
    // A file that may be written but not read is taken as it is.
    let Ok((readable, _)) = call.file(permit, &path, FileUse::Write).open(Access::Read) else {
        return Ok(());
    };
    let mut reader = Reader::new(ReadOptions { separator, ragged: true, ..ReadOptions::default() });
    if let Ok(Some(first_row)) = reader.row(&mut Input::new(stream.charset()), &mut BufReader::new(&readable))
    {
        let header: Vec<Str> = first_row.iter().filter_map(|name| name.as_str().cloned()).collect();
        if writer.options.columns.as_ref().is_some_and(|columns| *columns != header) {
            let problem = format_args!("cannot add other columns to {}, whose header is {header:?}", &*path);
            return Err(call.fail(ErrorKind::ValueError, problem));
        }
        writer.continue_after(header, reader.separator());
    }
    // Files are often saved without a final line ending.
    if stream.ends_within_line(&readable).unwrap_or(false) {
        writer.start_on_new_line();
    }
    Ok(())
}

fn writer_state<'a>(call: &Call<'a>) -> (&'a RefCell<Stream>, &'a RefCell<Writer>) {
    let State::CsvWriter(stream, writer) = call.state() else { unreachable!() };
    (stream, writer)
}

fn write(call: &mut Call<'_>) -> Outcome {
    let (stream, writer) = writer_state(call);
    let writer = &mut *writer.borrow_mut();
    let had_header = writer.inferred_columns.is_some();
    let written = add(call, writer, &call.args[0]).and_then(|()| pass_on(call, writer, stream));
    if written.is_err() && !had_header {
        // The header that this row made goes with it, and the next row makes another.
        writer.forget_inferred_header();
    }
    done(written?)
}

/// Moves the finished rows to the stream.
fn pass_on(call: &mut Call<'_>, writer: &mut Writer, stream: &RefCell<Stream>) -> Outcome<()> {
    let written = stream.borrow_mut().write_text(call.runtime, &writer.text);
    writer.text.clear();
    written.map(drop)
}

fn stringify(call: &mut Call<'_>) -> Outcome {
    let (rows, options) = (call.array(0)?, Options::of(call, 1, &WRITE_OPTIONS[..WRITE_OPTIONS.len() - 1])?);
    let mut writer = writer(call, &options)?;
    rows.iter().try_for_each(|row| add(call, &mut writer, &row))?;
    done_text(&writer.text)
}

/// Adds an array or a map as a row. If it is refused, nothing of it is added.
fn add(call: &mut Call<'_>, writer: &mut Writer, row: &Value) -> Outcome<()> {
    let cells = match (row.as_array(), row.as_map()) {
        (Some(cells), _) if cells.is_empty() => {
            return Err(call.fail(ErrorKind::ValueError, "needs a cell in each row"));
        }
        (Some(cells), _) => (0..cells.len()).map(|index| cell(call, &cells.get(index as i64))).collect(),
        (_, Some(record)) => cells_of_record(call, writer, record),
        _ => {
            let found = call.runtime.describe_type(row);
            Err(call
                .fail(ErrorKind::TypeError, format_args!("needs an Array or a Map as a row, not {found}")))
        }
    }?;
    writer.add_row(&cells)
}

/// Without the option `columns`, the first record's keys make the header.
fn cells_of_record(call: &mut Call<'_>, writer: &mut Writer, record: &Map) -> Outcome<Vec<Str>> {
    if writer.options.columns.is_none() && writer.inferred_columns.is_none() {
        let names: Vec<_> = record.sorted_entries()?.into_iter().map(|(name, _)| name).collect();
        if names.is_empty() {
            return Err(call.fail(ErrorKind::ValueError, "needs a cell in each row"));
        }
        writer.add_row(&names)?;
        writer.inferred_columns = Some(names);
    }
    if let Some(names) = &writer.inferred_columns
        && names.iter().filter(|name| record.has(Key::string(name))).count() < record.len()
        && let Some((extra, _)) = record.sorted_entries()?.iter().find(|(name, _)| !names.contains(name))
    {
        let problem = format_args!("has no column for the key {extra:?}; list all with the option `columns`");
        return Err(call.fail(ErrorKind::ValueError, problem));
    }
    let names = writer.options.columns.iter().chain(&writer.inferred_columns).flatten();
    names.map(|name| cell(call, &record.get(Key::string(name)).unwrap_or_default())).collect()
}

fn cell(call: &mut Call<'_>, value: &Value) -> Outcome<Str> {
    match value.as_str() {
        Some(text) => Ok(text.clone()),
        None if value.is_null() => Ok(Str::EMPTY),
        None if value.is_counted() && value.as_date().is_none() => {
            let found = call.runtime.describe_type(value);
            Err(call.fail(
                ErrorKind::TypeError,
                format_args!("needs a String, number, Bool, date or null as a cell, not {found}"),
            ))
        }
        None => call.runtime.text(value),
    }
}
