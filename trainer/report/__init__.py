"""One self-contained HTML page about a model, its training and its accuracy."""

from locutor.trainer.report.page import check_destination, write

__all__ = ["check_destination", "write"]
