"""GiNZA's clauses for `peers.py`, which runs this file in GiNZA's own environment.

Reads a JSON list of texts. Writes where each text's clauses start, and the seconds that took.
Arguments name pipeline components to leave out.
"""

import json
import sys
import time

import ginza
import spacy


def clause_starts(doc) -> list[int]:
    starts = []
    for sentence in doc.sents:
        # A clause head's index is unique only within its sentence.
        before = None
        for token in sentence:
            if (head := ginza.clause_head_i(token)) != before:
                starts.append(token.idx)
            before = head
    return starts


def main() -> None:
    texts = json.load(sys.stdin)
    nlp = spacy.load("ja_ginza", exclude=sys.argv[1:])
    nlp(texts[0])
    start = time.perf_counter()
    starts = [clause_starts(doc) for doc in nlp.pipe(texts)]
    json.dump({"starts": starts, "seconds": time.perf_counter() - start}, sys.stdout)


if __name__ == "__main__":
    main()
