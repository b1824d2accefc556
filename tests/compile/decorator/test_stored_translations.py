"""A decorated function's translation serves a later process only while its code and types hold."""

import pytest

import clew
from clew._compile.decorator import calling, translation
from clew._compile.decorator.wrapper import ABSENT

SOURCE = """
import collections

Step = collections.namedtuple("Step", "to cost")

class Tally:
    def __init__(self):
        self.calls = 0
    def note(self):
        self.calls += 1

def toll(step):
    return step.cost * SCALE

SCALE, tally, route, longest = 2, Tally(), [], []
ROADS = {0: [Step(1, 3), Step(2, 1)], 1: [Step(3, 2)], 2: [Step(3, 3)], 3: []}

@decorator
def walk(town):
    global longest
    tally.note()
    route.append(town)
    if len(route) > len(longest):
        longest = route[:]
        print(town)
    best = max((toll(step) + walk(step.to)[1] for step in ROADS[town]), default=0)
    return Step(route.pop(), best)
"""
NEW_CODE = {
    "helper": ("cost * SCALE", "cost + SCALE"),
    "method": ("calls += 1", "calls += 5"),
    "order of fields": ('"to cost"', '"cost to"'),
    "type of a global": ("= 2, Tally()", "= 2.5, Tally()"),
    "type in a table": ("Step(3, 3)", "Step(3, 3.5)"),
}
NEW_DATA = {"nothing": ("", ""), "numbers": ("= 2, Tally(), []", "= 7, Tally(), [8]")}


@pytest.mark.parametrize("name", NEW_CODE | NEW_DATA)
def test_only_a_change_of_code_or_types_is_translated_again(name, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CLEW_CACHE_DIR", str(tmp_path))
    calls, settle = [], translation.until_settled
    monkeypatch.setattr(translation, "until_settled", lambda *a: calls.append(a) or settle(*a))

    def outcome(source, decorator):
        """Run the source as a new process would."""
        calling._versions_of.cache_clear()
        calls.clear()
        exec(source, names := {"__name__": __name__, "decorator": decorator})
        walk = names["walk"]
        result = calling.call(walk, (0,), {}).result if decorator is clew.compiled else walk(0)
        assert result is not ABSENT
        assert type(result) is names["Step"]
        return result, names["tally"].calls, names["longest"], capsys.readouterr().out

    source = SOURCE.replace(*(NEW_CODE | NEW_DATA)[name])
    expected = outcome(source, lambda function: function)
    outcome(SOURCE, clew.compiled)
    assert outcome(source, clew.compiled) == expected
    assert bool(calls) == (name in NEW_CODE)
