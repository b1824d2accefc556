"""Pictures and replays."""
