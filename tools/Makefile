# Libraries whose own requirements pip cannot meet beside ours. Each extra has what its inference needs, and the
# library itself is installed without its requirements.
PIP ?= $(firstword $(wildcard ../.venv/bin/pip) pip)

.PHONY: asteroid espnet

asteroid:
	$(PIP) install -e "..[asteroid]"
	$(PIP) install --no-deps asteroid==0.7.0

espnet:
	$(PIP) install -e "..[espnet]"
	$(PIP) install --no-deps espnet==202511
