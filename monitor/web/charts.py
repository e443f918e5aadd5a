"""Line charts, drawn by pygal as bare SVG: the page's stylesheet colours them, and they hold no user's text."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from monitor.adapters.store.recency import HOUR
from monitor.adapters.store.review import Review
from monitor.web import wording
from monitor.web.period import DAY

_WIDTH, _HEIGHT = 560, 250
_MOST_TICKS = 5
_TIME_TICKS = [60 * n for n in (1, 5, 15, 30)] + [HOUR * n for n in (1, 2, 3, 6, 12)] + [DAY * n for n in (1, 2, 7, 14)]
_LEAST_TOP = {"lavr": 0.01, "utterances": 4}
_FORMATS: dict[str, Callable[[float], str]] = {"lavr": lambda v: f"{v * 100:g}%", "utterances": wording.compact}


def over_time(review: Review, figure: str) -> Markup:
    """`lavr` or `utterances`. Series 0 is the baseline and 1 the release. Any others mark when alerts fired."""
    import pygal
    from pygal.style import Style

    times = [wording.epoch(row["time"]) for row in review.series]
    start, stop = min(times), max(*times, min(times) + review.step)
    steps = range(start, stop + 1, review.step)
    whole = [time for time in steps if review.drawn.since <= time <= review.drawn.until - review.step]
    shown = whole if figure == "utterances" and whole else steps  # part of a step would look like a fall in traffic
    levels = _levels(max(_LEAST_TOP[figure], *(row[figure] for row in review.series)))
    chart = pygal.XY(
        width=_WIDTH,
        height=_HEIGHT,
        margin=8,
        margin_right=26,
        style=Style(label_font_size=15),  # only sets the room that labels get
        css=[],
        js=[],
        show_legend=False,
        disable_xml_declaration=True,
        allow_interruptions=True,
        truncate_label=-1,
        dots_size=2.2,
        xrange=(start, stop),
        range=(0, levels[-1]),
        x_labels=_time_labels(start, stop),
        y_labels=[{"value": level, "label": _FORMATS[figure](level)} for level in levels],
    )
    for release in (review.baseline, review.release):
        chart.add("", _points(review, release, figure, shown))
    for fired_at in {wording.epoch(alert["fired_at"]) for alert in review.alerts}:
        if start <= fired_at < stop + review.step:
            chart.add("", [(min(fired_at, stop), level) for level in (0, levels[-1])], show_dots=False)
    chart.add_xml_filter(_bare)
    return Markup(chart.render())


def _points(review: Review, release: str | None, figure: str, times: Iterable[int]) -> list[Any]:
    """A step without utterances is a gap in the line, never a rate of 0."""
    points = {
        (time := wording.epoch(row["time"])): {
            "value": (time, row[figure]),
            "label": f"{wording.moment(time)}: {row['violations']:,} of {row['utterances']:,}, {row['lavr']:.2%}",
        }
        for row in review.series
        if row["release"] == release
    }
    return [points.get(time, (time, None)) for time in times] if points else []


def _levels(top: float) -> list[float]:
    """Round numbers from 0 to `top` or just above."""
    power = 10.0 ** math.floor(math.log10(top / _MOST_TICKS))
    gap = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * _MOST_TICKS >= top)
    return [gap * number for number in range(math.ceil(top / gap) + 1)]


def _time_labels(start: int, stop: int) -> list[dict[str, object]]:
    least = (stop - start) / _MOST_TICKS
    gap = next((gap for gap in _TIME_TICKS if gap >= least), math.ceil(least / DAY) * DAY)
    moments = {time: datetime.fromtimestamp(time, UTC) for time in range(start + -start % gap, stop + 1, gap)}
    return [
        {"value": time, "label": f"{at:%H:%M}" if time % DAY else f"{at.day} {at:%b}"} for time, at in moments.items()
    ]


def _bare(root: Any) -> Any:
    """Drop pygal's script, styles and scripted tooltips. A point's label becomes the browser's own tooltip."""
    root.attrib.pop("id")
    root[:] = [child for child in root if child.tag == "g"]
    for parent in list(root.iter("g")):
        for child in list(parent):
            if child.tag == "desc" and child.get("class") == "label":
                child.tag = "title"
            elif child.tag in ("desc", "title", "rect") or "style" in child.attrib:
                parent.remove(child)
    return root
