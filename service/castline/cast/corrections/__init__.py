"""What is done with an analyst's correction."""

from castline.cast.corrections.corrector import Corrector

__all__ = ["Corrector"]
