"""One signal per talker, by guided source separation (Boeddeker and others, 2018).

Axes are F, frequency; D, channel; T, frame; and K, class: each talker, and last the noise. Spectra are (F, D, T).
Sums over frames are taken in single precision, and the small matrices that they give are solved in double.
"""
