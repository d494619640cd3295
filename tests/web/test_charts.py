import pytest

from browserwatch.web import charts


def test_a_chart_holds_each_number_until_the_next_and_breaks_where_there_was_none():
    drawn = charts.chart("price", "", [(0, 10.0), (25, None), (50, 40.0)], 100, "UTC")
    assert drawn.line == "M0.0 100.0V100.0H25.0M50.0 0.0V0.0H100"
    assert [text for _, text in drawn.y_ticks] == ["10", "20", "30", "40"]


@pytest.mark.parametrize("numbers", [(5.0, 5.0), (-1.7e308, 1.7e308), (0.0, 5e-324), (1e17, 1e17 + 16), (0.1, 0.3)])
def test_any_numbers_stay_inside_their_chart(numbers):
    drawn = charts.chart("n", "", list(enumerate(numbers)), 2, "UTC")
    assert len(drawn.markers) == 2 and all(0 <= y <= 100 for _, y, _ in drawn.markers)
