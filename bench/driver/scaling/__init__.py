"""The sweep over thread counts: `scripts/bench --scaling`."""
