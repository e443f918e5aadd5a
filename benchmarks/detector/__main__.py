"""Usage: python -m benchmarks.detector [--quick] [--runs N] [--seed N] [EXPERIMENT ...]. Prints Markdown tables."""

from __future__ import annotations

import time

import click

from benchmarks.detector.experiments import EXPERIMENTS


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(EXPERIMENTS)))
@click.option("--quick", is_flag=True, help="A few runs of each: enough to see that it works, too few for rates.")
@click.option("--runs", type=click.IntRange(2), help="Runs for each row.")
@click.option("--seed", type=click.IntRange(0), default=2027, show_default=True)
def main(names: tuple[str, ...], quick: bool, runs: int | None, seed: int) -> None:
    """Run the product's voting and detector on simulated traffic."""
    for name in names or EXPERIMENTS:
        experiment, full_runs, quick_runs = EXPERIMENTS[name]
        started = time.process_time()
        click.echo(f"## {name}: {experiment.__doc__}\n")
        for number, row in enumerate(experiment(runs or (quick_runs if quick else full_runs), seed)):
            if number == 0:
                click.echo(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
            click.echo(f"| {' | '.join(v if isinstance(v, str) else f'{v:g}' for v in row.values())} |")
        click.echo(f"\n{time.process_time() - started:.0f} s of CPU\n")


if __name__ == "__main__":
    main()
