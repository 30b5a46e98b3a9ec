"""What a cast remembers. `State` holds it and belongs to the writer. `Cast` is the view that everything else reads."""

from castline.cast.state.state import State
from castline.cast.state.view import Cast

__all__ = ["Cast", "State"]
