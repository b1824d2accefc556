"""What a real Jupyter kernel sends to the notebook for clew's results."""

import base64

import pytest
from jupyter_client.manager import start_new_kernel


@pytest.fixture(scope="module")
def run():
    manager, client = start_new_kernel(kernel_name="python3", startup_timeout=120)

    def shown(cell):
        messages = []
        reply = client.execute_interactive(cell, output_hook=messages.append, timeout=240)
        assert reply["content"]["status"] == "ok", reply["content"]
        return [each["content"]["data"] for each in messages if "data" in each["content"]]

    shown("from clew import backtrack, draw, grid, search")
    yield shown
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_grid_path_is_a_picture(run):
    (output,) = run("maze = [[1, 1], [0, 1]]\ngrid.shortest_path(maze, (0, 0), (1, 1))")
    assert base64.b64decode(output["image/png"]).startswith(b"\x89PNG")
    assert "cost=2" in output["text/plain"]


def test_a_path_of_states_is_a_chain_and_a_trace_is_a_replay(run):
    (chain,) = run("search.shortest_path('<', lambda text: [text + 'b'], '<bb')")
    assert "&lt;bb" in chain["text/html"]
    (replay,) = run("backtrack.trace(2, lambda x: [x - 1], 0)")
    assert "<iframe srcdoc=" in replay["text/html"]
