"""What the labelled Python programs share. ../README.md explains the labels."""

import os

# Whether this run is the variant with the race mended.
FIXED = os.environ.get("VARIANT") == "fixed"

# Few enough that PyTorch works on a host tensor in the calling thread.
COUNT = 16384


def expect(array, value):
    """The fixed variant must also compute the right thing. Call it once the device is idle."""
    assert not FIXED or bool((array == value).all()), f"expected {value}, not {array}"
