"""EEND models. A file here that defines a `Network` is a model of that file's name."""
