"""apps/examples/log_report.hako as one would write it in Python. It takes the same arguments."""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date


@dataclass(slots=True)
class Tally:
    requests: int = 0
    failures: int = 0
    size: int = 0
    milliseconds: float = 0.0

    def add(self, status: int, size: int, milliseconds: float) -> None:
        self.requests += 1
        if status >= 500:
            self.failures += 1
        self.size += size
        self.milliseconds += milliseconds

    def cells(self, name: str) -> list[str]:
        failed = 100 * self.failures / self.requests
        mean = self.milliseconds / self.requests
        return [name, str(self.requests), f"{failed:.1f}", f"{self.size / 1e6:.2f}", f"{mean:.1f}"]


def read_log(log: Iterable[str], owners: dict[str, str]) -> tuple[dict[str, Tally], dict[str, Tally]]:
    days: dict[str, Tally] = defaultdict(Tally)
    teams: dict[str, Tally] = defaultdict(Tally)
    for number, line in enumerate(log, 1):
        fields = line.split()
        if not fields:
            continue
        try:
            time, _, _, path, status_text, size_text, duration = fields
            status, size, milliseconds = int(status_text), int(size_text), float(duration)
            section = path.split("/", 2)[1]
        except (ValueError, IndexError) as error:
            print(f"line {number} of the log is left out: {error}", file=sys.stderr)
            continue
        days[time[:10]].add(status, size, milliseconds)
        teams[owners.get(section, "nobody")].add(status, size, milliseconds)
    return days, teams


def header(subject: str) -> list[str]:
    return [subject, "requests", "failed %", "MB", "mean ms"]


def print_row(cells: list[str]) -> None:
    print(cells[0].ljust(20) + "".join(cell.rjust(10) for cell in cells[1:]))


def main(log_path: str, owners_path: str, teams_path: str) -> None:
    with open(owners_path, newline="", encoding="utf-8-sig") as file:
        owners = {row["section"]: row["team"] for row in csv.DictReader(file, delimiter=";")}
    with open(sys.stdin.fileno() if log_path == "-" else log_path, encoding="utf-8") as log:
        days, teams = read_log(log, owners)

    print_row(header("day"))
    for day, tally in sorted(days.items()):
        print_row(tally.cells(date.fromisoformat(day).strftime("%a %d %b %Y")))

    print()
    print_row(header("team"))
    with open(teams_path, "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(header("team"))
        for team, tally in sorted(teams.items(), key=lambda item: -item[1].requests):
            print_row(tally.cells(team))
            table.writerow(tally.cells(team))


main(*sys.argv[1:])
