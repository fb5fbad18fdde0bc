# Libraries whose own requirements pip cannot meet beside ours. This installs what their inference needs.
PIP ?= $(if $(wildcard ../.venv/bin/pip),../.venv/bin/pip,pip)

.PHONY: asteroid espnet

asteroid:
	$(PIP) install requests
	$(PIP) install --no-deps asteroid==0.7.0 asteroid-filterbanks==0.4.0

espnet:
	$(PIP) install configargparse editdistance h5py humanfriendly librosa nltk opt-einsum pyyaml sentencepiece setuptools typeguard
	$(PIP) install --no-deps espnet==202511 asteroid-filterbanks==0.4.0 kaldiio torch-complex
