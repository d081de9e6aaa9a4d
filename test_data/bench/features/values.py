"""Folds, sorting, numbers as text, regular expressions, dates, formats and ways to see values."""

import base64
import json
import re
import tomllib
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypedDict


class Person(TypedDict):
    age: int
    id: int
    name: str


def scattered(count: int) -> list[int]:
    return [i * 7919 % 10007 for i in range(count)]


def people(count: int) -> list[Person]:
    return [{"age": key % 90, "id": key, "name": f"user number {key}"} for key in scattered(count)]


def sort_keys(n: int) -> int:
    users = people(2000)
    total = 0
    for i in range(n):
        by_age = users.copy()
        by_age.sort(key=lambda user: user["age"])
        total += by_age[i % 2000]["id"] + sorted(users, key=lambda user: (user["age"], user["name"]))[i % 2000]["id"]
    return total


def array_copies(n: int) -> int:
    numbers = scattered(100)
    total = 0
    for i in range(n):
        joined = numbers + [i] * 100
        joined.extend(numbers[::-1])
        total += joined.copy()[i % 300]
    return total


def map_entries(n: int) -> int:
    ages = {user["name"]: user["age"] for user in people(50)}
    total = 0
    for i in range(n):
        total += sorted(ages.copy().items())[i % 50][1]
    return total


def padding(n: int) -> int:
    total = 0
    for i in range(n):
        cell = (chr(65 + i % 26) + str(i)).rjust(10).ljust(14)
        total += len(cell.lstrip()) + len(cell.rstrip())
    return total


def text_lines(n: int) -> int:
    text = "Content-Type: text/plain: and more\r\n" * 10
    total = 0
    for i in range(n):
        for line in text.splitlines():
            total += len(line.split(": ", 1)[1])
    return total


def fixed_digits(n: int) -> int:
    total = 0
    for i in range(n):
        text = f"{i / 7:.2f}"
        total += ord(text[-1]) + int(float(text))
    return total


def other_bases(n: int) -> int:
    total = 0
    for i in range(n):
        total += int(format(i * 31, "x"), 16) % 7
    return total


def regex_groups(n: int) -> int:
    pattern = re.compile(r'^(?P<host>\S+) \S+ \S+ \[([^\]]+)\] "(?P<verb>\w+) ([^ ]+)[^"]*" (\d+)')
    total = 0
    for i in range(n):
        line = '10.0.0.7 - - [10/Oct/2024:13:55:36 +0000] "GET /index.html HTTP/1.1" 200 ' + str(i)
        if (first := pattern.search(line)) and (second := pattern.search(line)):
            total += len(first.groups()[3]) + len(second.groupdict()["verb"])
    return total


def regex_callbacks(n: int) -> int:
    pattern = re.compile(r"(\w+)=(\d+)")
    text = "width=640 and height=480; " * 5
    total = 0
    for i in range(n):
        total += len(pattern.findall(text)[i % 10][0])
        total += len(pattern.sub(lambda found: found[2] + found[1], text))
    return total


def toml_reading(n: int) -> int:
    text = "\n".join('[[users]]\nage = {age}\nid = {id}\nname = "{name}"\n'.format(**user) for user in people(100))
    total = 0
    for i in range(n):
        document = tomllib.loads(text)
        total += tomllib.loads(text)["users"][i % 100]["age"] + len(json.loads(json.dumps(document))["users"])
    return total


def date_reading(n: int) -> int:
    total = 0
    for i in range(n):
        date = datetime.fromisoformat(f"2024-03-{10 + i % 19}T09:30:00+01:00").astimezone(UTC)
        total += int(date.timestamp()) % 1000 + date.day + date.hour + ord(date.isoformat()[9])
    return total


def date_formats(n: int) -> int:
    total = 0
    for i in range(n):
        date = datetime.strptime(f"{10 + i % 19}/Oct/2024:13:55:36 -0700", "%d/%b/%Y:%H:%M:%S %z")
        total += ord(date.strftime("%Y-%m-%d %H:00")[9])
    return total


def inspecting(n: int) -> int:
    users = people(100)
    total = 0
    for i in range(n):
        total += len(repr(users).split("name"))
    return total


def equal_contents(n: int) -> int:
    left, right = people(100), people(100)
    total = 0
    for i in range(n):
        assert left == right
        total += 1
    return total


def base64_text(n: int) -> int:
    text = "The quick brown fox jumps over the lazy dog. " * 20
    total = 0
    for i in range(n):
        coded = base64.b64encode((text + str(i)).encode()).decode()
        total += len(coded) + len(base64.b64decode(coded).decode()) + base64.b64decode(coded)[i % 900]
    return total


def hex_text(n: int) -> int:
    text = "The quick brown fox jumps over the lazy dog. " * 20
    total = 0
    for i in range(n):
        coded = (text + str(i)).encode().hex()
        total += len(coded) + len(bytes.fromhex(coded).decode()) + bytes.fromhex(coded)[i % 900]
    return total


def utf8_bytes(n: int) -> int:
    total = 0
    for i in range(n):
        data = f"箱 number {i}".encode()
        total += len(data.decode()) + len(base64.urlsafe_b64encode(data).rstrip(b"="))
    return total


FEATURES: dict[str, Callable[[int], int | str]] = {
    "sortKeys": sort_keys,
    "arrayCopies": array_copies,
    "mapEntries": map_entries,
    "padding": padding,
    "textLines": text_lines,
    "fixedDigits": fixed_digits,
    "otherBases": other_bases,
    "regexGroups": regex_groups,
    "regexCallbacks": regex_callbacks,
    "tomlReading": toml_reading,
    "dateReading": date_reading,
    "dateFormats": date_formats,
    "inspecting": inspecting,
    "equalContents": equal_contents,
    "base64Text": base64_text,
    "hexText": hex_text,
    "utf8Bytes": utf8_bytes,
}
