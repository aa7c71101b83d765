"""Measure each reader's CPU time and peak memory at two sizes, and `bioner convert` on tables.

Run `python -m experiments.checks.readers`. It needs Linux, and takes about two minutes.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

# Each file's opening, a record, and its ending.
LAYOUTS = {
    "a.csv": ("id,title,abstract,year\n", "{id},{title},{abstract},{year}\n", ""),
    "a.ris": ("", "TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nPY  - {year}\nER  - \n\n", ""),
    "a.bib": ("", "@article{{k{id},\n title = {{{title}}},\n abstract = {{{abstract}}}\n}}\n", ""),
    "wos.txt": ("FN x\nVR 1.0\n", "PT J\nTI {title}\nAB {abstract}\nPM {id}\nER\n\n", "EF\n"),
    "a.nbib": ("", "PMID- {id}\nTI  - {title}\nAB  - {abstract}\nDP  - {year}\n\n", ""),
    "abstracts.txt": (
        "",
        "{id}. J. {year};1.\n\n{title}\n\nOta A.\n\n{lines}\n\nPMID: {id}\n\n",
        "",
    ),
    "pubmed.xml": (
        "<PubmedArticleSet>",
        "<PubmedArticle><MedlineCitation><PMID>{id}</PMID><Article><ArticleTitle>{title}"
        "</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article>"
        "</MedlineCitation></PubmedArticle>\n",
        "</PubmedArticleSet>",
    ),
    "a.nxml": (
        "<pmc-articleset>",
        "<article><body><title>{title}</title><p>{abstract}</p></body></article>\n",
        "</pmc-articleset>",
    ),
    "europepmc.xml": (
        "<resultList>",
        "<result><id>{id}</id><title>{title}</title><abstractText>{abstract}</abstractText></result>",
        "</resultList>",
    ),
}
# What a new process runs between starting and printing its CPU seconds and peak memory.
READ = (
    "from bioner_tf.data.formats import read_inputs; assert sum(1 for _ in read_inputs({!r})) == {}"
)
CONVERT = (
    "from bioner_tf.cli.main import main; assert not main(['convert', {!r}, '--output', {!r}])"
)
REVISE = (
    "from bioner_tf.data.formats.literature.revisions import Citations, outdated; "
    "outdated([str(n % 1267) for n in range(1400)], "
    "lambda n: Citations(range(int(n) * 30_000, (int(n) + 1) * 30_000)))"
)
REPORT = (
    "import time; status = open('/proc/self/status').read(); "
    "print(time.process_time(), status.partition('VmHWM:')[2].split()[0])"
)


def write_files(folder: Path, count: int) -> list[Path]:
    """The same made-up papers, with abstracts of about 1,400 characters, in each format."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 10))) for _ in range(5000)]
    papers = [
        {
            "id": str(number),
            "title": " ".join(chance.choices(words, k=12)),
            "abstract": " ".join(chance.choices(words, k=200)),
            "year": 2020,
        }
        for number in range(1, count + 1)
    ]
    folder.mkdir()
    (folder / "a.jsonl").write_text("".join(json.dumps(paper) + "\n" for paper in papers))
    (folder / "a.json").write_text(json.dumps(papers))
    results = [{"title": each["title"], "abstractText": each["abstract"]} for each in papers]
    (folder / "europepmc.json").write_text(json.dumps({"resultList": {"result": results}}))
    pq.write_table(pa.Table.from_pylist(papers), folder / "a.parquet")
    with xlsxwriter.Workbook(folder / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([papers[0].keys(), *(paper.values() for paper in papers)]):
            sheet.write_row(number, 0, row)
    wrapped = textwrap.fill(papers[0]["abstract"], 80)
    for name, (opening, record, ending) in LAYOUTS.items():
        body = "".join(record.format(**paper, lines=wrapped) for paper in papers)
        (folder / name).write_text(opening + body + ending)
    return sorted(folder.iterdir())


def measure(code: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a new process, its start included."""
    output = subprocess.check_output([sys.executable, "-c", f"{code}; {REPORT}"], text=True)
    seconds, kilobytes = output.split()
    return float(seconds), int(kilobytes) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="the larger size")
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        sizes = (rows // 10, rows)
        files = [write_files(Path(scratch, str(size)), size) for size in sizes]
        print(f"reading {sizes[0]:,} and {sizes[1]:,} records")
        for pair in zip(*files, strict=True):
            costs = (measure(READ.format(str(f), n)) for f, n in zip(pair, sizes, strict=True))
            print(f"{pair[0].name:16}", *(f"{s:6.2f} s {mb:5.0f} MB" for s, mb in costs))
        print(f"converting {rows:,} rows to JSONL, best of 3")
        for name in ("a.jsonl", "a.parquet", "a.xlsx"):
            code = CONVERT.format(f"{scratch}/{rows}/{name}", f"{scratch}/out.jsonl")
            print(f"{name:16} {min(measure(code)[0] for _ in range(3)):6.2f} s")
    seconds, megabytes = measure(REVISE)
    print(
        f"comparing 38 million PMIDs and 4 million revisions: {seconds:.0f} s, {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    main()
