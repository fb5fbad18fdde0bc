"""Measure `talkover speak` in each style: Whisper's word error rate, pitch, pace, level, and speed on one thread.

python -m tools.bench_speak
"""

import argparse
import time

import numpy as np
import soxr

from dialogue.speech.empathy import ANSWERS
from dialogue.speech.sound import median_pitch
from talkbase.scoring.wer import score_transcripts
from talkbase.signal import RATE, Samples, Signal
from talkbase.transcript import Segment, Transcript
from talklab.compute import Compute
from talklab.runtime import onnxruntime
from talkover.speaking import speak
from tsasr.catalog import load_recognizer
from tsasr.packing import Stretch
from tsasr.transcription import Transcriber

# A model wrote these. None has a word that changes the style.
SENTENCES = """Thank you for calling our service center.
Could you tell me your account number?
Your order will arrive on Friday morning.
Let me check that for you right away.
I understand how important this is to you.
We will send a replacement at no charge.
Please hold while I look up the details.
The payment was received yesterday afternoon.
Is there anything else I can do today?
A technician can visit you next week.
Your new card is already on its way.
I have updated the address on your file.
The store opens at nine every day.
You can return the item within thirty days.
I will ask my manager to call you back.
The next train leaves from platform four.
Your appointment has been moved to Monday.
Please turn the device off and on again.
The refund should appear in a few days.
Would you like a receipt with that?
We have a larger size in the warehouse.
Your password has now been changed.
Take all the time that you need.
The elevator is just around the corner.
I can offer you a seat by the window.
That is very good to hear.
Your subscription ends at the end of March.
Which color would you prefer?
The repair is covered by your warranty.
I will stay on the line until it works.
Our records show two separate charges.
You should receive a message very soon.
The doctor will see you in a moment.
Please keep the box and the label.
We are working hard to solve the problem.
Have you tried a different cable?
Breakfast is served on the second floor.
Your luggage was found at the airport.
I have added a note to your account.
The delivery driver will ring the bell.
There is no fee for this change.
May I have your date of birth?
The network should be back within an hour.
We appreciate your patience and your trust.
You can pay by card or in cash.
Someone will meet you at the main entrance.
I will explain each step as we go.
Your table is ready whenever you are.
Call us again if anything changes.
I hope you have a pleasant evening.""".splitlines()


def word_error_rate(texts: list[str], clips: list[Samples], transcriber: Transcriber) -> float | None:
    sides = list(map(Signal.of, clips))
    heard, _ = transcriber.words(sides, [Stretch(0, side.duration, n) for n, side in enumerate(sides)], "en")
    found = ["".join(word.text for word in words) for words in heard]
    reference, hypothesis = (
        {str(n): Transcript(str(n), 60.0, (Segment("agent", 0.0, 60.0, text),)) for n, text in enumerate(each)}
        for each in (texts, found)
    )
    return score_transcripts(reference, hypothesis, ["wer"]).total["wer"].rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tts-model")
    parser.add_argument("--asr-model", default="openai/whisper-base")
    parser.add_argument("--count", type=int, default=len(SENTENCES))
    options = parser.parse_args()
    texts, transcriber = SENTENCES[: options.count], Transcriber(load_recognizer(options.asr_model, Compute.choose()))
    onnxruntime.set_seed(0)
    speak("Hello.", tts_model=options.tts_model, threads=1)
    print("| caller | agent | WER, % | pitch, Hz | words a minute | level, dB | times real time |\n" + "|---" * 7 + "|")
    for feeling, manner in ANSWERS.items():
        began = time.process_time()
        said = [speak(text, feeling, tts_model=options.tts_model, threads=1) for text in texts]
        spent = time.process_time() - began
        clips = [soxr.resample(samples, rate, RATE) for samples, rate in said]
        seconds, pitches = sum(map(len, clips)) / RATE, np.array([median_pitch(clip, RATE) for clip in clips], float)
        cells = [
            f"{word_error_rate(texts, clips, transcriber):.1f}",
            f"{np.nanmean(pitches):.0f} ± {1.96 * np.nanstd(pitches) / len(pitches) ** 0.5:.0f}",
            f"{60 * len(' '.join(texts).split()) / seconds:.0f}",
            f"{20 * np.log10(np.concatenate(clips).std()):.1f}",
            f"{seconds / spent:.1f}",
        ]
        print(f"| {feeling} | {manner} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
