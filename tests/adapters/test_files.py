import gzip
import io
import json
import subprocess
import sys
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from monitor.adapters.files import read_chunks, read_rows
from monitor.errors import InputError
from monitor.limits import Limits
from monitor.records.batches import Fault, Raw
from tests.records.decoding import NOON, event_decoder, faults

REQUIRED = ("languages", "text")
ROWS = [{"languages": "no", "text": text} for text in ("null", "NA", "123", 'Ja, "blåbær"; takk', "")]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = 'languages,text\nno,null\nno,NA\nno,123\nno,"Ja, ""blåbær""; takk"\nno,\n'
SAVED = {
    "plain": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last line ending": lambda text: text[:-1].encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / "data")

    return write


def parquet(table):
    pq.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


def records(path, required=REQUIRED, **options):
    return [value for chunk in read_chunks(path, required, **options) for value in chunk.values]


def values(path, required=REQUIRED):
    return [row.values for row in read_rows(path, required)]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("text", [JSONL, CSV], ids=["jsonl", "csv"])
def test_the_same_content_gives_the_same_bytes_however_it_was_saved(file, text, saved):
    plain = records(file(text))
    assert records(file(SAVED[saved](text))) == plain
    assert list(map(json.loads, plain)) == ROWS


@pytest.mark.parametrize("required", [REQUIRED, ()])
@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("languages,text", " Languages ,TEXT"),
        "Export of 1 January, all users\n,\n" + CSV,
        "sep=;\n" + CSV.replace("no,", "no;").replace("s,t", "s;t"),
        CSV.replace("no,", "no|").replace("s,t", "s|t"),
        CSV.replace("no,", "no, ").replace("s,t", "s, t"),
        CSV.replace("\n", ",,\n") + ",,,\n",
        CSV + "\ufefflanguages,text\n",
        "languages\ttext\n" + "".join(f"no\t{row['text']}\n" for row in ROWS),
    ],
)
def test_a_table_is_read_as_people_save_it(file, text, required):
    assert values(file(text), required) == ROWS


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", ["jsonl", "csv", "parquet"])
def test_standard_input_may_be_a_pipe_of_any_format(form, pack):
    content = {"jsonl": JSONL.encode(), "csv": CSV.encode(), "parquet": parquet(pa.Table.from_pylist(ROWS))}[form]
    script = (
        "import json, sys; from monitor.adapters.files import read_rows;"
        "print(json.dumps([[row.values for row in read_rows('-')], 'pyarrow' in sys.modules]))"
    )
    output = subprocess.run([sys.executable, "-c", script], input=pack(content), capture_output=True, check=True)
    assert json.loads(output.stdout) == [ROWS, form == "parquet"]


def test_parquet_types_reach_the_decoder(file):
    table = {
        "User ID": [7],
        "release": pa.array(["r1"]).dictionary_encode(),
        "text": pa.array([b"sch\xc3"]).view(pa.string()),
        "ts": pa.array([NOON * 10**6 + 1], pa.timestamp("ns", "Asia/Tokyo")),
        "languages": [["de", "no"]],
        "labels": pa.array([[("os", "ios")]], pa.map_(pa.string(), pa.string())),
    }
    decoder = event_decoder(labels=["os"])
    batch = decoder.decode(Raw(records(file(parquet(pa.table(table))), decoder.required)))
    assert (batch.user_id, batch.release, batch.text, batch.ts[0]) == (["7"], ["r1"], ["sch\ufffd"], NOON)
    assert (batch.languages, batch.labels) == ([("de", "no")], {"os": ["ios"]})


def test_csv_cells_reach_the_decoder(file):
    text = f"UserId,release,text,eventTime,is_final,hint\n007,1.10,null,{NOON},TRUE,no\n8,1.10,a,,FALSE,\n9,1.10,,,,\n"
    decoder = event_decoder({"ts": "eventTime"})
    batch = decoder.decode(Raw(records(file(text), decoder.required)))
    assert faults(batch) == [Fault.NONE, Fault.INTERIM, Fault.NONE]
    assert (batch.user_id[0], batch.release[0], batch.text[0], batch.ts[0]) == ("007", "1.10", "null", NOON)
    assert batch.hint == [("no",), None, None]


def test_a_bad_json_line_costs_only_itself(file):
    rows = list(read_rows(file(b'ut short"}\n\n{"text": "a"}\n[1]\n{"languages": "de", "text": "\xff"}'), REQUIRED))
    assert [(row.line, row.problem) for row in rows] == [
        (1, "the record is not one JSON object"),
        (3, "the field 'languages' is missing"),
        (4, "the record is not one JSON object"),
        (5, None),
    ]
    assert rows[-1].values["text"] == "\ufffd"


def test_json_lines_may_start_with_a_comment(file):
    assert values(file("# text, languages\n" + JSONL), required=()) == [None, *ROWS]


def test_a_bad_csv_row_costs_only_itself(file):
    text = 'Title\nlanguages,text\nde,"open\nde,a,b\nde\nde,"two\r\n\r\nlines"\nde,"open\nde,last\n'
    rows = list(read_rows(file(text), REQUIRED))
    assert [row.line for row in rows] == [3, 4, 5, 6, 9, 10]
    assert [row.values and row.values["text"] for row in rows] == [None, None, None, "two\n\nlines", None, "last"]
    assert "quote" in rows[0].problem and "more cells" in rows[1].problem and "'text'" in rows[2].problem


def test_tsv_needs_no_quoting(file):
    assert values(file('languages\ttext\nen\t"Yes," he said\n')) == [{"languages": "en", "text": '"Yes," he said'}]


def test_a_stray_byte_in_a_utf8_table_is_broken_text(file):
    assert values(file(CSV.encode() + b"no,bl\xc3\n"))[-1]["text"] == "bl\ufffd"


@pytest.mark.parametrize("text", [JSONL, CSV], ids=["jsonl", "csv"])
def test_an_oversized_line_is_rejected_without_being_held(file, text):
    *before, last = text.splitlines(keepends=True)
    path = file("".join(before) + "x" * 30_000_000 + "\n" + last)
    tracemalloc.start()
    rows = list(read_rows(path, REQUIRED, Limits(record_bytes=1_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "record_bytes" in rows.pop(-2).problem
    assert [row.values for row in rows] == ROWS
    assert peak < 5_000_000


def test_chunks_keep_their_size_and_line_numbers_across_reads(file):
    lines = [b'{"n":%d}' % n for n in range(1, 100_001)]
    for padding in range(13):  # so that some read ends between a CR and its LF
        chunks = list(read_chunks(file(b" " * padding + b"\r\n" + b"\r\n".join(lines)), size=30_000))
        assert [len(chunk.values) for chunk in chunks] == [30_000, 30_000, 30_000, 10_000]
        assert [value for chunk in chunks for value in chunk.values] == lines
        assert chunks[-1].lines[-1] == 100_001


@pytest.mark.parametrize("content", ["", "\n\n", "languages,text\n"])
def test_a_file_with_no_records_gives_no_chunks(file, content):
    assert list(read_chunks(file(content), REQUIRED)) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("languages,transcript\nde,a\n", "no column text; it has languages, transcript"),
        ("de,a\nde,b\n", "header row that names languages, text"),
        ("languages,text,Text\n", "'text' 2 times"),
        (CSV.encode("cp1252"), "line 5 is not UTF-8"),
        (b"languages,text\n" + b"de,a\n" * 100_000 + b"de,sch\xf6n\n", "line 100002 is not UTF-8"),
        (CSV.encode("utf-16-le"), "UTF-8"),
        (json.dumps(ROWS), "JSON document"),
        (json.dumps(ROWS, indent=2), "JSON document"),
        (json.dumps(ROWS[0], indent=2), "JSON document"),
        (gzip.compress(JSONL.encode())[:-20], "cut short"),
        (b"PAR1 and no more", "Parquet"),
        (b"PK\x03\x04", "Excel"),
        (b"Obj\x01", "Avro"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_problem_with_the_whole_file_names_its_cause(file, content, cause):
    with pytest.raises(InputError, match=f"data: .*{cause}"):
        records(file(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: No such file"):
        records(str(tmp_path / "nowhere"))
