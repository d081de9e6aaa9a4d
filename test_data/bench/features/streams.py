"""Files, directories, programs, encodings and CSV. Files are made in the working directory."""

import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def line_writing(n: int) -> int:
    with open("lines.txt", "w", encoding="utf-8") as file:
        file.writelines(f"line number {i}\n" for i in range(n))
    return os.path.getsize("lines.txt")


def line_filter(n: int) -> int:
    Path("log.txt").write_text("GET /index.html 200\nGET /a/missing/page.html 404\n" * (n // 2))
    with open("log.txt", encoding="utf-8") as lines:
        sys.stdout.writelines(line for line in lines if "404" in line)
    return n


def printing_pieces(n: int) -> int:
    sys.stdout.writelines(f"{i} " for i in range(n))
    sys.stdout.flush()
    return n


def seeking(n: int) -> int:
    Path("records.txt").write_text("0123456789abcdef" * 1000)
    total = 0
    with open("records.txt", "r+b") as file:
        for i in range(n):
            file.seek(i * 37 % 1000 * 16)
            total += len(file.read(4).decode()) + file.read(4)[i % 4]
            file.write(b"x")
            file.flush()
            if i % 100 == 0:
                total += file.tell() + os.fstat(file.fileno()).st_size
        file.truncate(16)
        os.fsync(file)
        return total + os.fstat(file.fileno()).st_size


def whole_files(n: int) -> int:
    text = "some text\n" * 100
    first, second, third, temporary = map(Path, ["first.txt", "second.txt", "third.txt", "first.tmp"])
    total = 0
    for i in range(n):
        first.write_text(text)
        with first.open("a") as file:
            file.write(str(i))
        shutil.copy(first, second)
        second.rename(third)
        temporary.write_text("short")
        temporary.replace(first)
        second.write_bytes(first.read_bytes())
        total += len(third.read_text()) + second.stat().st_size
        for path in (first, second, third):
            path.unlink()
    return total


def directories(n: int) -> int:
    total = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for i in range(200):
            os.makedirs(f"tree/{i % 20}/below", exist_ok=True)
            Path(f"tree/{i % 20}/below/{i}").write_text("")
        for i in range(n):
            files = sorted(f"{directory}/{name}" for directory, _, names in os.walk("tree") for name in names)
            total += len(files) + len(os.listdir("tree"))
            path = os.path.realpath(f"{os.getcwd()}/{files[i % 200]}")
            if os.path.exists(path) and os.path.isfile(path) and os.path.getmtime(path) > 0:
                total += 1
            os.mkdir("empty")
            if os.path.isdir("empty"):
                os.rmdir("empty")
    return total


def processes(n: int) -> int:
    text = "some text\n" * 1000
    total = 0
    for _ in range(n):
        result = subprocess.run(["cat"], input=text, timeout=10, capture_output=True, text=True, check=False)
        total += result.returncode + len(result.stdout)
    return total


def encodings(n: int) -> int:
    text = "Größe und café, twice. " * 100
    total = 0
    for _ in range(n):
        for encoding in ("utf-8", "utf-16le", "windows-1252"):
            encoded = text.encode(encoding)
            total += len(encoded) + len(encoded.decode(encoding))
    return total


def byte_scan(n: int) -> int:
    Path("bytes.bin").write_text("0123456789" * (n // 10))
    return sum(Path("bytes.bin").read_bytes())


def csv_reading(n: int) -> int:
    rows = '17,Ada Lovelace,"London, England",12.5\n18,Alan Turing,Wilmslow,7\n' * (n // 2)
    Path("people.csv").write_text("id,name,place,score\n" + rows)
    with open("people.csv", newline="", encoding="utf-8") as file:
        table = csv.DictReader(file)
        total = sum(len(record["place"]) + table.line_num % 2 for record in table)
    with open("people.csv", newline="", encoding="utf-8") as file:
        return total + sum(len(row[1]) for row in csv.reader(file))


def csv_writing(n: int) -> int:
    with open("people.csv", "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["id", "name", "place"])
        table.writerows([i, f"person {i}", "London, England"] for i in range(n))
    return os.path.getsize("people.csv")


def csv_text(n: int) -> int:
    rows: list[list[int | str]] = [["id", "name"]]
    rows.extend([i, f"Lovelace, Ada {i}"] for i in range(100))
    total = 0
    for i in range(n):
        written = io.StringIO()
        csv.writer(written, lineterminator="\n").writerows(rows)
        text = written.getvalue()
        records = list(csv.DictReader(io.StringIO(text)))
        total += len(text) + len(list(csv.reader(io.StringIO(text)))) + len(records[i % 100]["name"])
    return total


FEATURES: dict[str, Callable[[int], int | str]] = {
    "lineWriting": line_writing,
    "lineFilter": line_filter,
    "printingPieces": printing_pieces,
    "seeking": seeking,
    "wholeFiles": whole_files,
    "directories": directories,
    "processes": processes,
    "encodings": encodings,
    "byteScan": byte_scan,
    "csvReading": csv_reading,
    "csvWriting": csv_writing,
    "csvText": csv_text,
}
