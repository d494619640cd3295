import pytest

from browserwatch.model.errors import UserError

CSV = 'url,name,selector,type,every\nhttps://a.example/x,Café price,"h1, #p",number,15m\nhttps://b.example/,,,,\n'


def test_columns_become_keys(imported):
    done = imported(CSV)
    first, second = done.monitors["café-price"], done.monitors["b"]
    value = first.values["value"]
    assert (first.title, first.every, value.select, value.type) == ("Café price", 900, "h1, #p", "number")
    assert (list(second.values), done.notes) == (["text"], "")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("é p", "é\xa0p"),
        "sep=;\n" + CSV.replace(",", ";").replace('"h1; #p"', "h1, #p"),
        CSV.replace(",", "\t").replace("h1\t", "h1,"),
        CSV.replace(",", ", ").replace("h1, ", "h1,"),
        "Pages to watch,,,,\n,,,,\n" + CSV.replace("\n", ",,\n,,,,\n\n"),
        CSV.replace("url,name,selector,type,every", " URL ,Title,CSS selector,TYPE,Interval").replace(
            "number", "Number"
        ),
        CSV.replace("15m", "0:15:00").replace("https://a", "HTTPS://a").replace(",,,,", ""),
    ],
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(imported, saved):
    assert imported(saved).yaml == imported(CSV).yaml


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Mine\n" + CSV, "Line 1 was left out"),
        ("url,owner\nhttps://a.example,Ann", "The column `owner` was left out"),
        (CSV + "https://c.example,c,h1, h2,text,1h", "line 4: Not imported: it has more cells"),
        (CSV + ",Total", "line 4: Not imported: its `url` is empty"),
        (CSV + "https://c.example,c,h1,money", "line 4: Not imported: `type`"),
        (CSV + "https://c.example,c,,,often", "c: `every` was left out"),
        (CSV + "https://c.example,c,,,15", "which means seconds"),
        ("https://a.example\nwww.b.example/x", "https:// was put before it"),
        ("https://a.example\nnot an address", "line 2: Not imported"),
        ("https://a.example/x Shops", "What follows the address was left out"),
        ("https://a.example/x,Shop", "put a header"),
    ],
)
def test_what_is_left_out_gets_a_note(imported, text, said):
    assert said in imported(text).notes


@pytest.mark.parametrize("header", ["", "URL\n"])
def test_a_list_of_addresses_gets_distinct_names(imported, header):
    urls = ["https://www.a.example/news.html", "https://a.example/news?at=1,2", "https://a.example/0123456789abcdef01"]
    done = imported("\ufeff" + header + "\r\n\r\n".join(urls))
    names = ["a-news", "a-news-2", "a"]
    assert {name: one.url for name, one in done.monitors.items()} == dict(zip(names, urls, strict=True))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CSV.encode("cp1252"), "input:2: This is not UTF-8 text"),
        (CSV.encode("utf-16"), "not UTF-8 text"),
        (CSV + 'https://c.example,"open\nhttps://d.example', "input:4: .*Close the quote"),
        ("url,URL\nhttps://a.example,https://b.example", "two columns named"),
        ("Dear diary", "in no format that can be imported"),
        ("\n# nothing yet\n", "holds nothing to watch"),
        ("monitors:\n  a:\n    url: https://a.example", "a browserwatch file already"),
    ],
)
def test_unreadable_files_are_explained(imported, content, said):
    with pytest.raises(UserError, match=said):
        imported(content)
