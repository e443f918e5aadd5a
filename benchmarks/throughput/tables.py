"""The results as Markdown tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from benchmarks.throughput.contenders import PEERS, PRODUCTS
from benchmarks.throughput.measure import Delay, Throughput

Results = Mapping[str, Mapping[str, Sequence[Throughput]]]  # by shape and contender

MEGABYTE = 1e6


def median_run(runs: Sequence[Throughput]) -> Throughput:
    return sorted(runs, key=lambda run: run.per_cpu_second)[(len(runs) - 1) // 2]


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    if len(lines) == 1:
        return ""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"\n{title}\n\n" + "".join(f"| {line} |\n" for line in padded)


def _speed(runs: Sequence[Throughput]) -> list[str]:
    run, rates = median_run(runs), [each.per_cpu_second for each in runs]
    return [
        f"{run.events:,}",
        f"{run.per_cpu_second:,.0f}",
        f"{min(rates):,.0f} to {max(rates):,.0f}",
        f"{run.per_wall_second:,.0f}",
        f"{run.worker_cpu_seconds:.2f} + {run.server_cpu_seconds:.2f}",
        f"{run.worker_peak_bytes / MEGABYTE:,.0f}",
        f"{run.startup_wall_seconds:.1f} ({run.startup_cpu_seconds:.1f})",
    ]


def speeds(results: Results) -> str:
    header = ["Shape", "Contender", "Events", "Per CPU-s", "Range", "Per wall s", "CPU-s: workers + server"]
    return _table(
        "Steady state, the median run. The embedded store's CPU is the worker's. The broker's is not counted.",
        [*header, "Workers' peak MB", "Start-up s (CPU-s)"],
        ([shape, name, *_speed(runs)] for shape, field in results.items() for name, runs in field.items()),
    )


def ratios(results: Results) -> str:
    rates = {
        shape: {name: median_run(runs).per_cpu_second for name, runs in field.items()}
        for shape, field in results.items()
    }
    peers = [peer for peer in PEERS if any(peer in rate for rate in rates.values())]
    text = _table(
        "Events per CPU-second, with the server's CPU included, as a multiple of each peer's.",
        ["Shape", "Product", *peers],
        (
            [shape, name, *(f"{rate[name] / rate[peer]:.2f}" if peer in rate else "" for peer in peers)]
            for shape, rate in rates.items()
            for name in PRODUCTS
            if name in rate and peers
        ),
    )
    plain = rates.get("plain", {})
    if {"lavr-server", "lavr-two-workers"} <= plain.keys():
        change = plain["lavr-server"] / plain["lavr-two-workers"] - 1
        text += f"\nCPU for each event, two workers against one: {change:+.1%}\n"
    return text


def delays(results: Mapping[str, Delay]) -> str:
    return _table(
        "Seconds from event to stored count, at half of the contender's wall rate on plain traffic.",
        ["Contender", "Events/s asked", "Events/s sent", "Median", "p99", "Longest"],
        (
            [name, f"{each.asked_per_second:,.0f}", f"{each.sent_per_second:,.0f}"]
            + [f"{seconds:.2f}" for seconds in (each.median_seconds, each.p99_seconds, each.longest_seconds)]
            for name, each in results.items()
        ),
    )
