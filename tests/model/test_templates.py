import pytest

from browserwatch.model.templates import Part, TemplateError, compile_template

VARIABLES = {"name": "a&b", "rows": {"items": 2, "mug": 3}, "long": "x" * 5000, "twice": lambda text: text * 2}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ name | upper }} {#id}\n", "A&B {#id}\n"),
        ("{% for key in rows %}{{ loop.index }}{{ key }}{% if not loop.last %},{% endif %}{% endfor %}", "1items,2mug"),
        ("{% for key, n in {'a': 1}.items() %}{{ key ~ n }}{% endfor %}", "a1"),
        ("{{ rows.items * 2 }} {{ (7 / 3) | round(1) }} {{ name[:1] }}", "4 2.3 a"),
        ("{% set both = twice(name) %}{{ both | replace('&', '-') }}", "a-ba-b"),
        ("{{ [2, 1, 2] | unique | sort | reverse | join('+') }} {{ rows.no | default('none') }}", "2+1 none"),
        ("{{ long | truncate(5) }}{{ [1, 2] | first }}{{ [1, 2] | max }}", "xx...12"),
        ("{% raw %}{{ name }}{% endraw %} {{ '{{' }}", "{{ name }} {{"),
    ],
)
def test_rendering(source, expected):
    assert compile_template(source).render(VARIABLES) == expected


def test_only_values_are_escaped_and_a_value_is_never_a_template():
    template = compile_template("<{{ name }}>")
    assert template.render({"name": "{{ 1 + 1 }}"}, escape=lambda text: f"[{text}]") == "<[{{ 1 + 1 }}]>"
    assert template.parts({"name": 1}) == [Part("<", False), Part("1", True), Part(">", False)]


def test_an_unknown_name_gets_a_suggestion():
    template = compile_template("{% for one in rows %}{{ one }}{{ nmae }}{% endfor %}")
    assert template.names == {"rows", "nmae"}
    with pytest.raises(TemplateError, match="Did you mean `name`"):
        template.check_names(VARIABLES)


@pytest.mark.parametrize(
    "source",
    [
        "{{ name",
        "{{ missing }}",
        "{{ twice }}",
        "{{ 1 / 0 }}",
        "{{ name.__class__ }}",
        "{{ twice.__globals__ }}",
        "{{ name.ljust(10000000000) }}",
        "{{ '{:>10000000000}'.format(1) }}",
        "{{ '%10000000000d' % 1 }}",
        "{{ name * 10000000000 }}",
        "{{ name | center(10000000000) }}",
        "{{ name | _charge }}",
        "{{ 9 ** 999999999 }}",
        "{{ range(9) }}",
        "{{ long | replace('', long) }}",
        "{{ long | join(long) }}",
        "{% include 'file' %}",
        "{% macro again() %}{{ again() }}{% endmacro %}",
        "{% for a in long %}{% for b in long %}{% endfor %}{% endfor %}",
        "{% for a in long %}" + "text" * 100 + "{% endfor %}",
        "{% set a = name %}" + "{% set a = a ~ a %}" * 60,
        "{% set a = 9 %}" + "{% set a = a * a %}" * 60,
        "{% set a = [1] %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}",
        "{{ " + "(" * 1000 + "1" + ")" * 1000 + " }}",
        "{{ " + "9" * 5000 + " }}",
    ],
    ids=lambda source: source[:40],
)
def test_what_is_invalid_or_unbounded_is_refused(source):
    with pytest.raises(TemplateError):
        compile_template(source).render(VARIABLES)
