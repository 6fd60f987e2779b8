"""The command-line options that describe a table, derived from the fields of `DataSpec`."""

from dataclasses import fields

from ccfbench.cli.option_tables import OptionTable
from ccfbench.data.spec import DataSpec

COLUMNS: OptionTable = {
    option.name: (str, option.metadata["placeholder"], option.metadata["help"])
    for option in fields(DataSpec)
    if option.metadata.get("help")
}
_DATA_HELP = (
    "Your own CSV, Parquet or Excel file, or a folder of them; replaces the grid's data sets. "
    "Give it more than once to read several as one table."
)
OWN: OptionTable = {"data": (list[str], "FILE|FOLDER", _DATA_HELP), **COLUMNS}
