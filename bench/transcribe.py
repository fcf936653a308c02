"""Speaks sentences with piper, and writes down what whisper-tiny hears, for `./dev bench heard`.

It needs piper-tts, torch, transformers and scipy, and downloads the models from Hugging Face.
"""

import json
from itertools import batched, cycle

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy.signal import resample_poly
from transformers import pipeline

from contacts import messages
from program import ROOT, Record, records_in, write_lines

FOLDER = ROOT / "examples" / "behaviour"
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
)
RATE = 16_000


def load_voice(name: str) -> PiperVoice:
    model, config = (
        hf_hub_download("rhasspy/piper-voices", name + ending) for ending in (".onnx", ".onnx.json")
    )
    return PiperVoice.load(model, config)


def speak(text: str, voice: PiperVoice) -> Record:
    sound = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    return {"raw": resample_poly(sound, RATE, voice.config.sample_rate), "sampling_rate": RATE}


def main() -> None:
    voices = cycle(list(map(load_voice, VOICES)))
    recogniser = pipeline("automatic-speech-recognition", "openai/whisper-tiny")
    settings = {"language": "en", "num_beams": 1, "max_new_tokens": 64}
    for split, count in (("dev", 400), ("test", 200)):
        rows = [{"typed": text, "contact": name} for text, name in messages(split, count)]
        rows += [{"typed": row["input"]} for row in records_in(FOLDER / f"en.{split}.jsonl")]
        for some in batched(rows, 8):
            sounds = [speak(row["typed"], next(voices)) for row in some]
            for row, heard in zip(
                some, recogniser(sounds, batch_size=8, generate_kwargs=settings), strict=True
            ):
                row["input"] = heard["text"].strip()
        write_lines(
            (json.dumps(row, ensure_ascii=False) for row in rows), FOLDER / f"heard.{split}.jsonl"
        )


if __name__ == "__main__":
    main()
