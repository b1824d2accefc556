"""Replays: Python records what an engine did, and a page's scripts only play it back."""
