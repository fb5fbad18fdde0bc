"""Simulated recordings of several talkers, made from recordings of one each.

`readers` cuts speech into phrases, `conversation` places them in time, and `studio` gives them a sound.
`simulator` draws all three from the `settings`.
"""
