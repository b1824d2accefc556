"""The replay pages, driven in real Chromium."""

import io

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageColor

import clew
from benchmarks.browser import PROGRAM, chromium
from clew import backtrack, draw, grid
from clew.cli import main
from clew.draw.colours import OUTCOMES

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="the browser tests need chromium on PATH")

MAZE = np.array([list(row) for row in ["......", ".####.", "...#..", "##.#.#", "......"]]) == "."
ENDS = (2, 0), (2, 4)
MARKUP = '</script><img src=x onerror="document.title=1"><!-- $title & "'
THREAD, FRONTIER = [0xE5, 0x30, 0x4C], [0xFF, 0xA9, 0x14]
COLOUR_AT = """(canvas, [down, across]) => [...canvas.getContext("2d")
    .getImageData(across * canvas.width, down * canvas.height, 1, 1).data].slice(0, 3)"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def opened(browser, tmp_path):
    """Open a replay. The test fails if the page logs an error or asks for anything else."""
    page, faults, file = browser.new_page(has_touch=True), [], tmp_path / "replay.html"
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))

    def open_replay(replay, width=1100):
        replay.save(file)
        page.set_viewport_size({"width": width, "height": 700})
        page.goto(file.as_uri())
        page.wait_for_selector("[data-ready]")
        return page

    yield open_replay
    page.close()
    assert not faults


def step_of(page):
    return int(page.input_value("#slider"))


def colour_at(page, panel, cell):
    place = [(index + 0.5) / side for index, side in zip(cell, MAZE.shape, strict=True)]
    return page.locator("canvas").nth(panel).evaluate(COLOUR_AT, place)


def legend_of(page):
    keys = page.locator("#legend li")
    words, counts = (keys.locator(tag).all_text_contents() for tag in ("span", "b"))
    return {key: int(it.replace(",", "")) for key, it in zip(words, counts, strict=True) if it}


def coin_walk(total):
    options = {
        "cost": lambda state: state[1],
        "bound": lambda state: state[1] + (total - state[0]) // 7,
        "prune": lambda state: state[0] > total,
        "canonical": lambda state: state,
        "memo": True,
    }
    problem = (
        (0, 0),
        lambda state: [(state[0] + coin, state[1] + 1) for coin in (7, 5, 5, 2)],
        lambda state: state[0] == total,
    )
    return problem, options


def test_buttons_slider_and_keys(opened):
    page = opened(draw.replay_path(MAZE, *ENDS))
    last = int(page.get_attribute("#slider", "max"))
    for action, target, step in [
        (page.click, "#back", 0),
        (page.click, "#forward", 1),
        (page.keyboard.press, "ArrowRight", 2),
        (page.keyboard.press, "Shift+ArrowRight", 12),
        (page.click, "#back", 11),
        (page.locator("#slider").fill, "5", 5),
        (page.keyboard.press, "ArrowLeft", 4),  # once, though the slider has the focus
        (page.keyboard.press, "End", last),
        (page.keyboard.press, "Home", 0),
    ]:
        action(target)
        assert step_of(page) == step, target
        assert page.text_content("#position") == f"{step} / {last}"


def test_playing_pausing_and_running_to_the_end(opened):
    page = opened(draw.replay_path(MAZE, *ENDS))
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.click("#play")
    page.clock.run_for(1000)
    page.keyboard.press("Space")
    paused = step_of(page)
    page.clock.run_for(1000)
    assert 0 < paused == step_of(page) < 10
    assert page.get_attribute("#play", "aria-label") == "Play"
    for key in ("+", "+", "Space"):
        page.keyboard.press(key)
    page.clock.run_for(1500)
    assert page.input_value("#slider") == page.get_attribute("#slider", "max")
    assert page.get_attribute("#play", "aria-label") == "Play"


def test_the_frontier_spreads_and_then_the_path_is_drawn(opened):
    page = opened(draw.replay_path(MAZE, *ENDS))
    ground = colour_at(page, 0, (2, 1))
    page.keyboard.press("ArrowRight")
    assert [colour_at(page, 0, cell) for cell in [(2, 1), (1, 0), (2, 2)]] == [FRONTIER] * 2 + [
        ground
    ]
    assert page.locator(".result").all_text_contents() == [""] * 3
    page.keyboard.press("End")
    traces = [grid.trace(MAZE, *ENDS, method=method) for method in ("bfs", "dijkstra", "astar")]
    assert page.locator(".count").all_text_contents() == [str(len(it.settled)) for it in traces]
    assert page.locator(".result").all_text_contents() == ["8 steps, cost 8"] * 3
    for panel, trace in enumerate(traces):
        assert all(
            colour_at(page, panel, cell) == THREAD for cell in trace.path.cells[1:-1].tolist()
        )
    assert page.text_content("#notes") == ""


def test_a_thinned_record_says_so_and_keeps_its_counts(opened):
    page = opened(draw.replay_path(np.ones((700, 90)), (0, 0), (699, 89)))
    page.keyboard.press("End")
    assert page.locator(".count").first.text_content() == "63,000"
    assert "Thinned" in page.text_content("#notes")


@pytest.mark.parametrize(
    ("passable", "goal", "result"),
    [
        ([[1, 0, 1]], (0, 2), "no path"),
        ([[1, 0]], (0, 1), "no path"),
        ([[1]], (0, 0), "0 steps, cost 0"),
        (np.ones((3, 2, 2)), (2, 1, 1), "4 steps, cost 4"),
    ],
)
def test_odd_grids(opened, passable, goal, result):
    page = opened(draw.replay_path(passable, (0,) * len(goal), goal))
    page.keyboard.press("End")
    assert page.locator(".result").all_text_contents() == [result] * 3


def test_the_tree_counts_each_kind_of_cut_as_the_engine_does(opened):
    problem, options = coin_walk(20)
    stats = clew.Stats()
    backtrack.minimize(*problem, **options, stats=stats, compile=False)
    page = opened(draw.replay_tree(backtrack.trace(*problem, **options)))
    assert page.text_content("#state") == "(0, 0) at depth 0: expanded"
    page.keyboard.press("End")
    shown = legend_of(page)
    assert all(stats.cuts.values())
    assert {kind: shown[f"cut by {kind}"] for kind in stats.cuts} == stats.cuts
    swatches = page.locator("#legend i").evaluate_all("all => all.map(it => it.style.background)")
    assert len(set(swatches)) == len(swatches)


def test_a_large_tree_is_folded_and_keeps_its_counts(opened):
    walk = backtrack.trace(0, lambda depth: [depth + 1] * 3, 8)
    page = opened(draw.replay_tree(walk))
    page.keyboard.press("End")
    assert legend_of(page) == {"expanded": (3**8 - 1) // 2, "goal": 3**8}
    assert "Thinned" in page.text_content("#notes")


def test_tiles_end_in_order(opened):
    page = opened(draw.replay_tiles([[1, 2, 3], [0, 4, 6], [7, 5, 8]], "RDR"))
    page.emulate_media(reduced_motion="reduce")

    def reading_order():
        boxes = {tile.text_content(): tile.bounding_box() for tile in page.locator(".tile").all()}
        return "".join(sorted(boxes, key=lambda it: (round(boxes[it]["y"]), boxes[it]["x"])))

    assert reading_order() == "12346758"
    page.keyboard.press("End")
    assert reading_order() == "12345678"


def test_titles_and_states_stay_text(opened):
    page = opened(draw.replay_tree(backtrack.trace(MARKUP, lambda state: [], 0), title=MARKUP))
    assert page.title() == page.text_content("h1") == page.text_content("#state code") == MARKUP
    assert page.locator("img").count() == 0


def test_every_page_fits_a_phone(opened):
    problem, options = coin_walk(20)
    for replay in [
        draw.replay_path(MAZE, *ENDS, title="long_" * 40),
        draw.replay_tree(backtrack.trace(*problem, **options)),
        draw.replay_tiles(np.arange(256).reshape(8, 32), "RL" * 40),
    ]:
        page = opened(replay, width=320)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        slider = page.locator("#slider").bounding_box()
        assert slider["width"] > 80
        assert slider["y"] + slider["height"] <= 700


def test_a_replay_runs_inside_a_notebook_frame(browser):
    page = browser.new_page()
    page.set_content(draw.replay_path(MAZE, *ENDS)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("[data-ready]").wait_for()
    frame.locator("#forward").click()
    assert frame.locator(".count").all_text_contents() == ["1"] * 3


def queens_replay(n, folder):
    CliRunner().invoke(main, ["queens", str(n), "--replay", str(folder / "queens.html")])
    return draw.Replay((folder / "queens.html").read_text(encoding="utf-8"))


def goal_dots(page):
    """The middles of the green dots in the tree's lowest row of them, in the window's pixels."""
    image = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    box = page.locator("canvas").bounding_box()
    is_green = (image == ImageColor.getrgb(OUTCOMES["goal"][0])).all(axis=2)
    y = int(box["y"] + box["height"]) - 26
    return [(x, y) for _, x in grid.label(is_green[y : y + 1]).centroids.tolist()]


def test_pointing_at_a_solution_draws_its_board(opened, tmp_path):
    page = opened(queens_replay(8, tmp_path))
    assert "Point at a state" in page.text_content("#tools")
    page.keyboard.press("End")
    page.mouse.move(*goal_dots(page)[0])
    assert page.text_content("#state") == "(0, 4, 7, 5, 2, 6, 1, 3) at depth 8: goal"
    rows = page.locator("#board tr").all_text_contents()
    assert [row.index("♛") for row in rows] == [0, 4, 7, 5, 2, 6, 1, 3]
    page.keyboard.press("Home")  # with the mouse still there
    assert page.text_content("#state") == "() at depth 0: expanded"


def test_the_readout_follows_the_keys_while_the_mouse_rests_on_a_state(opened):
    page = opened(draw.replay_tree(backtrack.trace(0, lambda x: [x + 1], 5)))
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 26)
    page.keyboard.press("ArrowRight")
    assert page.text_content("#state code") == "1"


def test_a_finger_finds_each_solution_and_can_zoom(opened, tmp_path):
    page = opened(queens_replay(6, tmp_path), width=360)
    page.keyboard.press("End")
    dots = goal_dots(page)
    assert len(dots) == 4
    for x, y in dots:
        page.touchscreen.tap(x + 5, y - 4)
        assert page.text_content("#state").endswith("goal")
    page.touchscreen.tap(*dots[1])
    chosen = page.text_content("#state")
    for _ in range(4):
        page.tap("#zoom-in")
    page.keyboard.press("ArrowLeft")
    assert len(goal_dots(page)) == 1
    page.touchscreen.tap(*dots[1])
    assert page.text_content("#state") == chosen


def test_no_solution_is_said_at_the_top(opened, tmp_path):
    assert opened(queens_replay(3, tmp_path)).inner_text("#verdict") == "There is no solution."
    assert not opened(queens_replay(4, tmp_path)).is_visible("#verdict")


def test_space_presses_the_button_that_has_the_focus(opened):
    page = opened(draw.replay_path(MAZE, *ENDS))
    page.focus("#forward")
    page.keyboard.press("Space")
    assert (step_of(page), page.get_attribute("#play", "aria-label")) == (1, "Play")


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("shape", [(20, 30), (30, 30), (40, 10), (5, 60)])
def test_all_three_searches_are_in_view_with_their_counts_by_their_names(opened, width, shape):
    page = opened(draw.replay_path(np.ones(shape), (0, 0), (shape[0] - 1, shape[1] - 1)), width)
    page.keyboard.press("End")
    controls = page.locator("nav").bounding_box()
    names, counts, maps = (
        [each.bounding_box() for each in page.locator(selector).all()]
        for selector in ("h2", ".count", "canvas")
    )
    assert all(box["y"] + box["height"] <= controls["y"] for box in maps)
    for own, count in enumerate(counts):
        gaps = [np.hypot(name["x"] - count["x"], name["y"] - count["y"]) for name in names]
        assert np.argmin(gaps) == own


def test_a_browser_that_lacks_something_is_told_so(browser):
    page = browser.new_page()
    lacking = "<script>delete window.DecompressionStream</script></head>"
    page.set_content(draw.replay_path(MAZE, *ENDS).html.replace("</head>", lacking))
    page.wait_for_selector("#unsupported")
    assert "lacks DecompressionStream" in page.inner_text("#unsupported")
