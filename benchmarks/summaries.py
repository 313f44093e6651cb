"""ROUGE of extracts against GUM's human-written summaries, beside the lead baseline."""

from collections.abc import Callable
from statistics import mean

from gum_trees import arguments, gold_and_predicted, ratio_interval
from rouge_score.rouge_scorer import RougeScorer

import kugiri
from kugiri import Document

METRICS = ["rouge1", "rouge2", "rougeL"]


def lead_sentences(doc: Document, budget: int) -> str:
    """The opening sentences that fit whole."""
    words: list[str] = []
    for start, end in doc.sentences:
        sentence = doc.text[start:end].split()
        if len(words) + len(sentence) > budget:
            break
        words += sentence
    return " ".join(words)


SYSTEMS: dict[str, Callable[[Document, Document, int], str]] = {
    "Kugiri": lambda _, predicted, budget: kugiri.summarize(predicted, max_words=budget),
    "Lead, words": lambda gold, _, budget: " ".join(gold.text.split()[:budget]),
    "Lead, whole sentences": lambda _, predicted, budget: lead_sentences(predicted, budget),
    "Kugiri, gold trees": lambda gold, _, budget: kugiri.summarize(gold, max_words=budget),
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--budgets", type=int, nargs="+", default=[50, 100])
    options = parser.parse_args()
    gold, predicted = gold_and_predicted(options)
    scorer = RougeScorer(METRICS, use_stemmer=True)
    references = [doc.extra["summaries"] for doc in gold]
    lengths = [len(summary.split()) for summaries in references for summary in summaries]
    print(f"{len(gold)} documents, {len(lengths)} summaries of {mean(lengths):.0f} words\n")
    print("| Budget | System | Words | ROUGE-1 | ROUGE-2 | ROUGE-L | Kugiri's ROUGE-1 lead (95%) |")
    print("|---|---|---|---|---|---|---|")
    for budget in options.budgets:
        ours: list[float] = []
        for name, system in SYSTEMS.items():
            extracts = [system(*pair, budget) for pair in zip(gold, predicted, strict=True)]
            scores: dict[str, list[float]] = {metric: [] for metric in METRICS}
            for extract, summaries in zip(extracts, references, strict=True):
                each = [scorer.score(summary, extract) for summary in summaries]
                for metric in METRICS:
                    scores[metric].append(100 * mean(one[metric].fmeasure for one in each))
            lead = ""
            if ours:
                gaps = [a - b for a, b in zip(ours, scores["rouge1"], strict=True)]
                low, high = ratio_interval(gaps, [1] * len(gaps))
                lead = f"{mean(gaps):+.1f} ({low:+.1f} to {high:+.1f})"
            ours = ours or scores["rouge1"]
            words = mean(len(extract.split()) for extract in extracts)
            cells = " | ".join(f"{mean(scores[metric]):.1f}" for metric in METRICS)
            print(f"| {budget} | {name} | {words:.0f} | {cells} | {lead} |")


if __name__ == "__main__":
    main()
