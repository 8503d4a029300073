"""The benchmarks print Markdown tables."""

from collections.abc import Iterable


def print_row(name: str, cells: Iterable[str]) -> None:
    print(f"| {name:<24} |", *(f"{cell:>11} |" for cell in cells), flush=True)
