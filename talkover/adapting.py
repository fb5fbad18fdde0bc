"""`talkover train tsasr`, with the separator that the adapters are to follow."""

from pathlib import Path

from separation.catalog import load_separator
from tsasr.training.adapters import AdapterSettings, AdapterTask


class SeparatedAdapterTask(AdapterTask):
    def __init__(self, settings: AdapterSettings) -> None:
        super().__init__(settings, load_separator(settings.separator))
        if Path(settings.separator).is_file():
            self.sources = {**self.sources, "separator": Path(settings.separator)}
