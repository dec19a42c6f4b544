import csv
import gzip
import io
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix import FloorfixError
from floorfix.formats.table import Table, write_table

CELL = st.text('ab7 ,;\t|"\né', max_size=5).map(str.strip)


@given(
    rows=st.lists(st.tuples(CELL.filter(bool), CELL), max_size=6),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from([[], [["Survey of March"], []]]),
    block=st.sampled_from([64, 1 << 20]),
)
def test_reads_what_the_csv_module_writes(tmp_path_factory, rows, separator, encoding, ending, title, block):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows([*title, [" ID", "Label "], *rows])
    (path := tmp_path_factory.mktemp("table") / "t.csv").write_bytes(text.getvalue().encode(encoding))
    with patch("floorfix.formats.text.BLOCK", block):
        table = Table.read(path, ["id", "label"])
    assert list(zip(table.texts("id"), table.texts("label"))) == rows
    assert table.rows.tolist() == [len(title) + 2 + row for row in range(len(rows))]


@given(st.lists(st.text("ab ,\n", max_size=12), max_size=3))
def test_large_and_small_tables_are_split_alike(blocks):
    def read():
        table = Table(iter(["id,x\n1,2\n", *(f"{block}\n" for block in blocks)]), "t", ["id", "x"])
        return list(table.records()), table.rows.tolist(), table.problems()

    with patch("floorfix.formats.grid.BULK_CHARACTERS", 1):
        in_bulk = read()
    assert in_bulk == read()


def test_codes_widen_as_blocks_bring_more_distinct_cells():
    blocks = ["id\n0\n", *("".join(f"{n}\n" for n in range(at, at + 300)) for at in (1, 301))]
    with patch("floorfix.formats.grid.BULK_CHARACTERS", 1):
        assert Table(iter(blocks), "t", ["id"]).texts("id") == list(map(str, range(601)))


@given(st.text('id,x;"\n\t\x00 1.') | st.text())
def test_any_text_gives_a_table_or_a_message(text):
    try:
        table = Table(f"id,x\n{text}".replace("\r", "\n"), "t.csv", ["id", "x"])
        assert len(table.numbers("x")) == len(table)
        table.check()
    except FloorfixError as error:
        assert "t.csv" in str(error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\na,1,5\n", "row 2: it has more cells than the header"),
        ('id,x\na,1\n"b,2\nc,3\n', "row 3: a quote is opened and never closed"),
        ("id,x,X\na,1,2\n", "more than one column named x"),
        ("id,x (ft)\na,1\n", "no column x; its header reads: id, x (ft)"),
        ("id,x (px)\na,1\n", "no column x"),
        ("Title\n\nid,x\n\na,one\n", "row 5: x 'one' is not a number"),
        ("id,x,time\na,1,45365.41667\nb,2,45365.41701\n", "count of days"),
    ],
)
def test_messages(text, message):
    with pytest.raises(FloorfixError) as caught:
        table = Table(text, "t.csv", ["id", "x"])
        table.numbers("x"), table.times("time")
        table.check()
    assert message in str(caught.value)


def test_a_fault_in_many_rows_does_not_hide_another():
    table = Table("id,x\n" + "a,\n" * 500 + ",1\n", "t", ["id", "x"])
    table.numbers("x", required=True), table.texts("id", required=True)
    assert table.problems() == ["t, row 2: x is empty (and 499 more rows like it)", "t, row 502: id is empty"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id\na\ncafé\n".encode("cp1252"), "line 3: this is not UTF-8"),
        ("t.csv.gz", gzip.compress(b"id\n" + b"abc\n" * 1000)[:-20], "damaged or cut short"),
        ("t.csv.gz", b"id\na\n", "damaged or cut short"),
        ("t.csv.gz", gzip.compress(b"\0" * 2**20) * 100, "line over the limit"),
        ("t.csv.gz", gzip.compress(b"id\n" * 2**19) * 2000, "200 times its size"),
    ],
    ids=["code page", "cut short", "not gzip", "bomb of one line", "bomb of rows"],
)
def test_bad_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FloorfixError, match=message):
        Table.read(tmp_path / name, ["id"])


def test_too_many_rows(monkeypatch):
    monkeypatch.setattr("floorfix.formats.grid.MAX_ROWS", 3)
    with pytest.raises(FloorfixError, match="over the limit of 3 rows"):
        Table("id\n" + "a\n" * 4, "t", ["id"])


def test_formulas_are_written_as_text(tmp_path):
    write_table(tmp_path / "t.csv", [{"id": "=1+1", "x": -2.5, "label": "@home"}])
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == "'=1+1,-2.5,'@home"
    assert Table.read(tmp_path / "t.csv", ["id"]).texts("id") == ["=1+1"]
