"""Lay real abstracts out in lines, and measure how many of the line breaks are read rightly."""

import itertools
import textwrap
from collections.abc import Iterator

from absl import flags

from bioner_tf import Document, Tagger
from bioner_tf.data.formats import read_inputs
from bioner_tf.text.tokenizer import tokenize_documents
from experiments.harness import script


def measure(abstracts: str, count: int) -> None:
    """Print a line for each layout. The arguments are this script's flags."""
    records = (document.text.partition("\n") for document in read_inputs(abstracts))
    pairs = [(title, " ".join(text.split())) for title, _, text in itertools.islice(records, count)]
    titles, texts = [title.rstrip(".") for title, _ in pairs], [text for _, text in pairs]
    tagger = Tagger.load()
    plain = list(tagger.tag(texts))
    for width, line_end in ((30, "\n"), (50, "\n"), (72, "\r\n"), (80, "\n"), (120, "\n")):
        wrapped = tagger.tag(_wrap(text, width).replace("\n", line_end) for text in texts)
        same = sum(_named(a) == _named(b) for a, b in zip(plain, wrapped, strict=True))
        print(f"wrapped at {width}, {line_end!r}: {same / len(texts):.1%} keep every entity")

    sentences = [list(_sentences(document)) for document in tokenize_documents(plain)]
    names = [[entity.text for entity in document.entities] for document in plain]
    layouts = {
        "a sentence a line": sentences,
        "the same without stops": [[one.rstrip(".") for one in own] for own in sentences],
        "an entity a line": names,
        "bullets, wrapped": [[_wrap(f"- {one.rstrip('.')}", 72) for one in s] for s in sentences],
        "a heading above wrapped text": [["Results", _wrap(text, 72)] for text in texts],
        "a title above one line": list(zip(titles, texts, strict=True)),
        "a title above wrapped text": list(zip(titles, (_wrap(t, 72) for t in texts), strict=True)),
    }
    for name, layout in layouts.items():
        documents = tokenize_documents(Document("", "\n".join(parts)) for parts in layout)
        found = total = 0
        for parts, document in zip(layout, documents, strict=True):
            borders = set(itertools.accumulate(len(part) + 1 for part in parts[:-1]))
            found += len(borders & {sentence[0][0] for sentence in document.sentences})
            total += len(borders)
        print(f"{name}: {found / total:.1%} of {total:,} breaks end a sentence")


def _wrap(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)


def _named(document: Document) -> list[tuple[list[str], str]]:
    return [(entity.text.split(), entity.label) for entity in document.entities]


def _sentences(document: Document) -> Iterator[str]:
    return (document.text[tokens[0][0] : tokens[-1][1]] for tokens in document.sentences)


if __name__ == "__main__":
    flags.DEFINE_string("abstracts", None, "texts whose first line is a title", required=True)
    flags.DEFINE_integer("count", 1000, "how many of them to use")
    script.run(measure)
