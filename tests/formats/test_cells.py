from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix import FloorfixError
from floorfix.formats.cells import Numbers, Times, spell, unspell


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1.234", "−2", "1e-3"], ",", [1.234, -2, 0.001]),
        (["1,234", "-2"], ";", [1.234, -2]),
        (["1,234", "0,5"], ",", [1.234, 0.5]),
        (["1.234,5", "1 234,5"], ";", [1234.5, 1234.5]),
        (["1,234.5", "1,234,567"], ",", [1234.5, 1234567]),
    ],
)
def test_numbers(cells, separator, expected):
    assert list(map(Numbers(cells, separator), cells)) == expected


@pytest.mark.parametrize(
    ("cells", "separator", "elsewhere"),
    [
        (["1,234"], ",", []),
        (["1.234", "2,5"], ";", []),
        (["1.920"], ";", ["0,5"]),
        (["1,920"], "\t", ["0.5"]),
    ],
)
def test_a_mark_that_may_group_thousands_is_refused(cells, separator, elsewhere):
    with pytest.raises(FloorfixError, match="fraction or thousands"):
        Numbers(cells, separator, elsewhere)(cells[0])


@given(
    st.lists(st.floats(-1e6, 1e6), min_size=1), st.integers(0, 6), st.sampled_from([",.", ";,", "\t,", ";."])
)
def test_a_column_reads_back_in_any_locale(values, decimals, marks):
    cells = [f"{value:.{decimals}f}" for value in values]
    spelled = [cell.replace(".", marks[1]) for cell in cells]
    assert list(map(Numbers(spelled, marks[0]), spelled)) == list(map(float, cells))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14T14:05:00",
        "2024-03-14 15:05:00+01:00",
        "2024/3/14 14:05",
        "2024:03:14 14:05:00",
        "14.03.2024 14:05",
        "3/14/2024 2:05:00 PM",
        "14 Mar 2024 14:05:00",
        "March 14, 2024 2:05 PM",
        "1710425100",
    ],
)
def test_spellings_of_one_moment(cell):
    assert Times([cell])(cell) == datetime(2024, 3, 14, 14, 5, tzinfo=UTC).timestamp()


def test_the_column_shows_whether_the_day_comes_first():
    with pytest.raises(FloorfixError, match="day or the month"):
        Times(["01/02/2024"])("01/02/2024")
    assert Times(["13/02/2024"])("01/02/2024") == datetime(2024, 2, 1, tzinfo=UTC).timestamp()


def test_a_stopwatch_time():
    assert list(map(Times(), ["1:02.5", "1:00:01"])) == [62.5, 3601]


@given(st.text("0123456789.,:-/ eE+TZMarP", min_size=1) | st.text(min_size=1))
def test_any_cell_gives_a_number_or_a_message(cell):
    for read in Numbers([cell]), Times([cell], ";"):
        try:
            assert isinstance(read(cell), float)
        except FloorfixError as error:
            assert repr(cell) in str(error) or "day or the month" in str(error)


@given(st.text("='+-@ a1."))
def test_text_stays_text_and_reads_back(text):
    written = spell(text)
    if written.lstrip().startswith(tuple("=+-@")):
        float(written)
    assert unspell(written) == text.strip()
