"""The pages on stores that are empty, old, large, mixed or full of awkward names."""

import csv
import io
import time

from playwright.sync_api import expect

from benchmarks.month import LANGUAGES
from tests.support.product import lavr

OLD = 1_700_000_000  # 14 Nov 2023, 22:13:20
DAY = 86_400


def events(count, ts, release="1", **fields):
    return [{"ts": ts, "release": release} | fields] * count


def test_an_empty_store(page, site, clickhouse_url, tmp_path):
    lavr("report", "--clickhouse", clickhouse_url, "--html", tmp_path / "empty.html")
    for address in (site.url, (tmp_path / "empty.html").as_uri()):
        page.goto(address)
        expect(page.locator("main")).to_contain_text("No events yet")
        assert "firing" not in page.locator("main").inner_text()


def test_old_data_opens_on_itself_whatever_strays_follow(page, site):
    strays = events(1, OLD + 90 * DAY) + events(1, int(time.time()) + 200 * DAY)
    site.replay(events(200, OLD) + events(50, OLD, text="Привет") + strays)
    for path in ("/", "/release?release=1&language=de"):
        page.goto(site.url + path)
        expect(page.get_by_role("status")).to_contain_text("events end at 14 Nov 2023, 22:14 UTC")
        expect(page.locator("main")).to_contain_text("20.00%")
        expect(page.locator(".badge")).to_contain_text("stale")


def test_a_release_that_stopped_is_stale_beside_a_live_one_and_keeps_its_page(page, site):
    now = int(time.time())
    site.replay(events(30, now - 3 * DAY - 600, "gone") + events(30, now - 3600, "paused") + events(30, now, "live"))
    page.goto(site.url)
    expect(page.get_by_role("status")).to_have_count(0)
    expect(page.locator(".matrix thead a")).to_have_text(["live", "paused"])
    assert ["stale" in text for text in page.locator(".matrix td").all_inner_texts()] == [False, True]
    page.goto(f"{site.url}/release?release=gone&language=de")
    expect(page.locator(".tiles")).to_contain_text("0 of 30 utterances")
    expect(page.get_by_role("status")).to_contain_text("3 days ago")


def test_hours_are_shown_once_the_minutes_have_expired(site, clickhouse, clickhouse_url):
    site.replay(events(40, OLD))
    clickhouse.query("ALTER TABLE sealed_minutes DELETE WHERE records > 0 SETTINGS mutations_sync = 1", clickhouse_url)
    shown = site.json("/api/release?release=1&last=1h")
    assert [[row["utterances"] for row in shown[part]] for part in ("changes", "series")] == [[40], [40]]


def test_rules_are_kept_apart(page, site):
    site.replay(events(10, OLD, text="„Danke“"))
    site.replay(events(30, OLD + 7200, text="„Danke“"), "--rule", "literal")
    page.goto(site.url)
    expect(page.locator(".matrix td b")).to_have_text(["100.00%", "0.00%"])
    page.goto(f"{site.url}/release?release=1&language=de")
    expect(page.locator(".tiles")).to_contain_text("30 of 30 utterances")
    page.get_by_role("link", name="default-").click()
    expect(page.locator(".tiles")).to_contain_text("0 of 10 utterances")


def test_names_stay_text(page, site, clickhouse_url, tmp_path):
    markup = "<img src=x onerror=alert(1)></title>"
    names = [markup, '"it\'s" \\ &amp; #?%41+{{ 1 }}', "=1+1", "إصدار ٢ (تجريبي)", "\u202eabc", "x" * 200]
    site.replay(
        [event for name in names for event in events(3, OLD, name, text="ç", labels={"app": markup})],
        *("--labels", "app"),
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site.url)
    links = {link.text_content(): link.get_attribute("href") for link in page.locator(".matrix thead a").all()}
    for name in names:
        page.goto(f"{site.url}/{links[name]}")
        assert page.locator("h1 bdi").first.text_content() == name
        expect(page.locator(".breakdown bdi", has_text=markup)).to_have_count(1)
        assert page.locator("img").count() == 0
        assert page.locator("html").evaluate("root => root.scrollWidth") == 360
        assert page.locator("h1 bdi").first.evaluate("name => name.matches(':dir(rtl)')") == (name == names[3])

    lavr("report", "--clickhouse", clickhouse_url, "--html", tmp_path / "names.html")
    page.goto((tmp_path / "names.html").as_uri())
    assert sorted(page.locator("article h1 bdi").all_text_contents()) == sorted(names)
    printed = csv.DictReader(io.StringIO(lavr("report", "--clickhouse", clickhouse_url, "--csv").stdout))
    assert "'=1+1" in [row["release"] for row in printed]


def test_fifty_languages_by_twenty_releases(page, site):
    site.replay([{"ts": OLD, "release": f"r{n}", "languages": [tag]} for n in range(20) for tag in LANGUAGES])
    page.goto(site.url)
    expect(page.locator(".matrix td a")).to_have_count(1000)
    page.locator(".scroll").evaluate("box => { box.scrollIntoView(); box.scrollTo(1e6, 1e6); }")
    for cells in (".matrix td", ".matrix tbody th", ".matrix thead th"):
        expect(page.locator(cells).last).to_be_in_viewport()
    assert page.locator("html").evaluate("root => root.scrollWidth") == page.viewport_size["width"]


def test_a_release_that_writes_nothing_has_a_page(page, site):
    site.replay(events(30, OLD) + events(30, OLD, "mute", text=""))
    page.goto(site.url)
    page.get_by_role("link", name="mute", exact=True).click()
    expect(page.locator(".breakdown")).to_contain_text("30 of 30")
