"""Prints the frame for what is said in a WAV file: python listen.py MODEL FILE.wav

It needs espalier, transformers, torch and scipy, and downloads Whisper from Hugging Face.
"""

import json
import sys

from scipy.io import wavfile
from scipy.signal import resample_poly
from transformers import pipeline

import espalier

HOUSEHOLD = {"area": ["Kitchen", "Snug", "Study"], "name": ["Anglepoise", "Study Ceiling Lights"]}

model, path = sys.argv[1:]
rate, samples = wavfile.read(path)
mono = samples.reshape(len(samples), -1).mean(axis=1)
mono -= mono.mean()
sound = resample_poly(mono / max(abs(mono).max(), 1e-9), 16_000, rate)
recogniser = pipeline("automatic-speech-recognition", "openai/whisper-tiny")
text = recogniser(sound, generate_kwargs={"language": "en"})["text"].strip()
print(json.dumps(espalier.Parser(model).parse(text, lists=HOUSEHOLD, min_confidence=0.5)))
