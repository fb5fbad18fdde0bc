"""Recognizers: the words in one window of audio."""
