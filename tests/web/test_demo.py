"""The pages and the report file on the demo's data, in Chromium."""

import re

import orjson
import pytest
from playwright.sync_api import expect

from monitor.demo.traffic import CANARY, ESTABLISHED
from tests.support.processes import fetch
from tests.support.product import lavr


def row_of(demo, language, release):
    return next(row for row in demo.report["rows"] if (row["language"], row["release"]) == (language, release))


def assert_shows_the_canary_in_hindi(section, demo):
    own, other = row_of(demo, "hi", CANARY), row_of(demo, "hi", ESTABLISHED)
    expect(section.locator("h1")).to_contain_text(f"{CANARY} in Hindi")
    figures = [f"{own['lavr']:.2%}", f"{other['lavr']:.2%}", f"{own['relative_change']:+,.0%}", own["affected_users"]]
    expect(section.locator(".tiles dt + dd")).to_have_text([*map(str, figures), "over 1M"])
    interval = f"{own['relative_change_low']:+,.0%} to {own['relative_change_high']:+,.0%}"
    expect(section.locator(".tiles")).to_contain_text(interval)
    arabic = next(cause["violations"] for cause in demo.report["causes"] if cause["script"] == "Arabic")
    leading = section.locator(".breakdown tbody tr").first
    expect(leading).to_contain_text(re.compile(rf"Arabic script.*{arabic} of {own['utterances']:,}", re.DOTALL))
    expect(section.locator(".characters li").first).to_contain_text("U+06A9")

    chart = section.get_by_role("img", name="LAVR over time")
    points = [re.search(r": (\d+) of (\d+)", text) for text in chart.locator(".serie-1 title").all_text_contents()]
    assert [sum(int(point[n]) for point in points) for n in (1, 2)] == [own["violations"], own["utterances"]]
    canary, baseline = (chart.locator(f".serie-{n} path").bounding_box() for n in (1, 0))
    assert canary["y"] < baseline["y"] and canary["x"] > baseline["x"]  # higher, and later


def test_the_alert_leads_to_its_figures(page, demo):
    response = page.goto(demo.url)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    expect(page.locator("#alerts li")).to_have_count(1)
    page.locator("#alerts").get_by_role("link").click()
    assert page.url == f"{demo.url}/release?release={CANARY}&language=hi"
    assert_shows_the_canary_in_hindi(page, demo)


def test_the_matrix_says_each_state_in_words(page, demo):
    page.goto(demo.url)
    assert page.locator(".matrix thead a").all_inner_texts()[0] == CANARY
    for row in demo.report["rows"]:
        cell = page.locator(f".matrix td a[href='release?release={row['release']}&language={row['language']}']")
        words = {"passed": "healthy", "inconclusive": "not enough data"}.get(row["status"], row["status"])
        assert f"{row['lavr']:.2%}" in cell.inner_text()
        assert cell.inner_text().endswith("baseline" if row["role"] == "baseline" else words)
    expect(page.locator("#coverage")).to_contain_text(f"{demo.report['records']['scored']:,}")


def test_a_release_without_a_language_shows_them_all(page, demo):
    page.goto(f"{demo.url}/release?release={CANARY}")
    expect(page.locator(".languages tbody tr")).to_have_count(9)
    page.get_by_role("link", name="1h").click()
    page.locator(".languages tbody a").first.click()
    assert page.url.endswith("language=hi&last=1h")
    hour = orjson.loads(fetch(page.url.replace("/release", "/api/release")))
    assert 0.5 < hour["changes"][0]["utterances"] / row_of(demo, "hi", CANARY)["utterances"] < 0.8  # 60 of 90 minutes


@pytest.mark.parametrize("path", ["/", f"/release?release={CANARY}", f"/release?release={CANARY}&language=hi"])
def test_a_page_fits_a_phone(page, demo, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(demo.url + path)
    assert page.locator("html").evaluate("root => root.scrollWidth") == 360


def test_the_report_file_needs_nothing_else(page, demo, tmp_path):
    file = tmp_path / "review.html"
    assert lavr("report", "--data", demo.store, "--html", file).returncode == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    page.locator("#alerts").get_by_role("link").click()
    assert_shows_the_canary_in_hindi(page.locator(":target"), demo)
    assert requests == [file.as_uri()]
    assert page.locator("a:not([href^='#'])").count() == 0


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("release", 400, "ame a release"),
        ("release?release=4.9", 404, "no events of a release named"),
        (f"release?release={CANARY}&last=2y", 400, "one of 1h"),
        (f"release?release={CANARY}&until=soon", 400, "must be a time"),
    ],
)
def test_a_bad_address_says_what_is_wrong(page, demo, path, status, words):
    for prefix in ("/", "/api/"):
        response = page.request.get(demo.url + prefix + path)
        assert response.status == status and words in response.text()


@pytest.mark.parametrize("query", ["language=sv", "rule=other", "until=0001-01-01", "until=9999-01-01"])
def test_a_choice_without_data_is_not_healthy(page, demo, query):
    assert page.goto(f"{demo.url}/release?release=4.1.1&{query}").ok
    expect(page.locator("main")).to_contain_text("Nothing was scored in this period")
    assert "healthy" not in page.locator("main").inner_text()
