"""A tiny encoder with random weights, and invented treebanks that it can learn in seconds."""

from random import Random

from kugiri import Document, Node, Segment

SUBJECTS = ["the crew", "my aunt", "a guest", "the driver", "our team", "the cook"]
VERBS = ["left early", "stayed inside", "called home", "waited", "packed the van", "slept"]
LINKS = {"because": "cause", "although": "concession", "unless": "condition"}


def treebank(count, seed=0, links=LINKS):
    """Documents of two sentences, each a clause and a satellite whose first word is its label."""
    random = Random(seed)
    docs = []
    for number in range(count):
        words = random.choices(list(links), k=2)
        clauses = [f"{random.choice(SUBJECTS)} {random.choice(VERBS)}" for _ in range(4)]
        texts = [clauses[0], f"{words[0]} {clauses[1]}.", clauses[2], f"{words[1]} {clauses[3]}."]
        spans, start = [], 0
        for text in texts:
            spans.append((start, start + len(text)))
            start += len(text) + 1
        tree = (
            Node((0, 2, 4), "NN", "joint"),
            Node((0, 1, 2), "NS", links[words[0]]),
            Node((2, 3, 4), "NS", links[words[1]]),
        )
        docs.append(
            Document(
                " ".join(texts),
                f"doc-{seed}-{number}",
                sentences=((0, spans[1][1]), (spans[2][0], spans[3][1])),
                segments=tuple(Segment(*span) for span in spans),
                tree=tree,
            )
        )
    return docs


def write_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({*" ".join([*SUBJECTS, *VERBS, *LINKS, "when ."]).split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer(vocab={word: i for i, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    BertModel(config).save_pretrained(folder)
    return folder
