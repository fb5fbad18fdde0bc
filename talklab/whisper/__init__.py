"""Whisper (Radford and others, 2023) in torch, for inputs of any length up to its 30 s."""

from talklab.whisper.decoder import Memory, Tokens, WhisperDecoder
from talklab.whisper.encoder import WhisperEncoder, WhisperMel
from talklab.whisper.files import full_name

__all__ = ["Memory", "Tokens", "WhisperDecoder", "WhisperEncoder", "WhisperMel", "full_name"]
