"""What speech data is: types, audio, file formats, Kaldi data directories and scoring."""
