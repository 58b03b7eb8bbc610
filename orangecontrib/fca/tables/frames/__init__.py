"""DataFrames in place of tables: the one conversion, the way back, and decorators that do both."""

from .calls import Returns, read_frame, takes_frames
from .reading import as_table
from .writing import as_frame, rows_as_frame

__all__ = ["Returns", "as_frame", "as_table", "read_frame", "rows_as_frame", "takes_frames"]
