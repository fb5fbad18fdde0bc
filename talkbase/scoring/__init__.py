"""Error rates: `der.score_diarization` for who spoke when, `wer.score_transcripts` for who said what."""
