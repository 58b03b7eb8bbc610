"""The format of the FIMI workshops: a line of item numbers for each object, and no header."""

from Orange.data import Table
from Orange.data.io import FileFormat

from ..tables.text import excerpt
from ._lines import broken, filled, is_count, read_lines
from ._tables import context_table, crosses_of


class FimiContextFormat(FileFormat):
    EXTENSIONS = (".dat", ".DAT")
    DESCRIPTION = "FIMI transactions"
    PRIORITY = 100 * FileFormat.PRIORITY  # any other add-on's reader of .dat comes first

    def read(self) -> Table:
        lines = read_lines(self.filename)
        if not (with_items := filled(lines)):
            raise broken(1, "the file holds no item")
        transactions = []
        for line in lines[: with_items[-1].number]:
            words = line.text.split()
            if not all(map(is_count, words)):
                stray = next(word for word in words if not is_count(word))
                raise broken(line.number, f"an item is a whole number, not {excerpt(stray)}")
            transactions.append(list(map(int, words)))
        items = sorted(set().union(*transactions))
        columns = {item: column for column, item in enumerate(items)}
        intents = [[columns[item] for item in transaction] for transaction in transactions]
        objects = [str(number) for number in range(1, len(intents) + 1)]
        crosses = crosses_of(intents, len(items))
        return context_table(self.filename, objects, list(map(str, items)), crosses)
