"""Keep some readers from the voice spaces, for the judge to learn on others: `split_readers.py ALL KNOWN JUDGE`.

The judge needs readers with much to say, so it gets two in three of the longest, and a fifth of the rest.
"""

import sys
from collections import Counter
from pathlib import Path

from talkbase.kaldi import DataDirectory

LONGEST = 18

source, known, judge = map(Path, sys.argv[1:])
data = DataDirectory.read(source)
counts = Counter(utterance.speaker or utterance.id for utterance in data.utterances)
readers = sorted(counts, key=lambda name: (-counts[name], name))
held = {name for place, name in enumerate(readers[:LONGEST]) if place % 3} | set(readers[LONGEST::5])
data.subset(speakers=set(readers) - held).write(known)
data.subset(speakers=held).write(judge)
