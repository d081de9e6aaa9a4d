"""The library's boxes, files and printing."""

from collections.abc import Callable


def printing(n: int) -> int:
    for i in range(n):
        print(f"line {i}")
    return n


FEATURES: dict[str, Callable[[int], int | str]] = {
    "printing": printing,
}
