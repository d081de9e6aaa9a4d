"""Takes the name of a feature and a size, and prints the same checksum as main.hako.

Only the features that have `python` among their peers in sizes.tsv have a twin here.
"""

import sys
from collections.abc import Callable

import library
import streams
import values

FEATURES: dict[str, Callable[[int], int | str]] = {
    **library.FEATURES,
    **values.FEATURES,
    **streams.FEATURES,
}

print(FEATURES[sys.argv[1]](int(sys.argv[2])))
