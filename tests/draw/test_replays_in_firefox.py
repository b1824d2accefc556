"""Each kind of replay, played to its end in real Firefox."""

import shutil

import pytest

from clew import backtrack, draw

# It does not import on every Python.
driving = pytest.importorskip("marionette_driver", exc_type=ImportError)
PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [
    pytest.mark.skipif(PROGRAM is None, reason="these tests need firefox on PATH"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),  # Marionette's own
]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    offline = {"network.dns.disabled": True, "network.connectivity-service.enabled": False}
    options = {"gecko_log": str(folder / "log"), "workspace": str(folder), "prefs": offline}
    driver = driving.marionette.Marionette(bin=PROGRAM, headless=True, **options)
    driver.start_session()
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


@pytest.fixture
def at_the_end(firefox, tmp_path):
    def play(replay):
        replay.save(tmp_path / "replay.html")
        firefox.navigate((tmp_path / "replay.html").as_uri())
        driving.Wait(firefox, timeout=60).until(lambda _: texts("[data-ready]"))
        firefox.actions.sequence("key", "keyboard").send_keys(driving.keys.Keys.END).perform()
        assert texts("#unsupported") == [""]
        return texts

    def texts(selector):
        return [each.text for each in firefox.find_elements("css selector", selector)]

    return play


def test_three_searches(at_the_end):
    texts = at_the_end(draw.replay_path([[1, 1, 1], [0, 0, 1]], (0, 0), (1, 2)))
    assert (texts(".count"), texts(".result")) == (["4"] * 3, ["3 steps, cost 3"] * 3)


def test_a_tree_with_boards_and_a_mouse(at_the_end, firefox):
    walk = backtrack.trace(0, lambda x: [x + 1], 2)
    texts = at_the_end(draw.replay_tree(walk, board=lambda x: [[x, "#"]]))
    assert (texts("#state"), texts("#board td")) == (["2 at depth 2: goal"], ["2", "#"])
    canvas = firefox.find_element("css selector", "canvas")
    firefox.actions.sequence("pointer", "mouse").pointer_move(0, 0, origin=canvas).perform()
    assert texts("#state") == ["1 at depth 1: expanded"]


def test_tiles(at_the_end):
    texts = at_the_end(draw.replay_tiles([[1, 2, 3], [0, 4, 6], [7, 5, 8]], "RDR"))
    assert len(texts(".tile.home")) == 8
