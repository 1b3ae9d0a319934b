"""A cheap stand-in for an embedding model: hashed word counts, the same in every process."""

import re
from zlib import crc32


def bag_of_words(text, size=128):
    vector = [0.0] * size
    for word in re.findall(r"\w+", text.lower()):
        vector[crc32(word.encode()) % size] += 1
    norm = sum(value * value for value in vector) ** 0.5
    return [value / norm for value in vector] if norm else [1.0, *vector[1:]]


class CountingEmbedder:
    name = "bag-of-words"

    def __init__(self):
        self.texts = []

    def __call__(self, texts):
        self.texts += texts
        return [bag_of_words(text) for text in texts]
