"""The report as one HTML file: the overview, then each release and each language that is under alert."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from monitor.adapters.store.database import Database
from monitor.adapters.store.overview import overview
from monitor.adapters.store.recency import data_end
from monitor.adapters.store.report import Window
from monitor.adapters.store.review import Subject, review
from monitor.web.links import ReportLinks
from monitor.web.matrix import ALERTING, Matrix, matrices
from monitor.web.period import Period
from monitor.web.rendering import render

MOST_SECTIONS = 30
_MOST_LANGUAGES = 5  # of one release


def report_document(database: Database, since: int | None, until: int | None, now: int) -> str:
    period = Period(Window.of(database, since, until), data_end(database, now), now)
    data = overview(database, period.window)
    subjects = list(_subjects(matrices(data.rates, data.states, period.stale)))
    shown = subjects[:MOST_SECTIONS]
    reviews = [review(database, period.window, subject, period.end or now) for subject in shown]
    values = {"bounded": (since is not None, until is not None), "left_out": len(subjects) - len(shown)}
    return render("report.html", period=period, data=data, reviews=reviews, links=ReportLinks(shown), **values)


def _subjects(laid_out: Sequence[Matrix]) -> Iterator[Subject]:
    for matrix in laid_out:
        for release in filter(matrix.utterances.get, matrix.releases):
            yield Subject(release, "", matrix.rule)
            rated = (language for language in matrix.languages if (release, language) in matrix.rates)
            alerting = [language for language in rated if matrix.states[release, language]["state"] in ALERTING]
            yield from (Subject(release, language, matrix.rule) for language in alerting[:_MOST_LANGUAGES])
