"""Check how well the rankings of `compare` and `regress` agree with human judgements of change.

The data is a folder of Diachronic Word Usage Graphs (Schlechtweg et al., 2021), such as dwug_en.
The lemmatised sentences that the judges read are the whole corpus, so it is small.
"""

import argparse
import csv
import random
import warnings
from pathlib import Path

from scipy.stats import spearmanr

import firth
from benchmarks.common.measure import print_heading, print_row
from firth.errors import FirthWarning

OPTIONS = {"threads": 1, "quiet": True}


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def target(row):
    """Spell a judged word, such as plane_nn, as one token that no other word is."""
    return row["lemma"].replace("_", "")


def read_sentences(folder):
    sentences = []
    for path in sorted(folder.glob("data/*/uses.csv")):
        for row in read_table(path):
            lemmas = row["context_lemmatized"].split(" ")
            lemmas[int(row["indexes_target_token_tokenized"])] = target(row)
            sentences.append({"text": " ".join(lemmas), "period": row["grouping"]})
    random.Random(0).shuffle(sentences)
    return sentences


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore", FirthWarning)  # The corpus is too small for stars.
    judgements = read_table(folder / "stats/opt/stats_groupings.csv")
    changes = {target(row): float(row["change_graded"]) for row in judgements}
    sentences = read_sentences(folder)

    comparison = firth.compare(sentences, by="period", **OPTIONS)
    regression = firth.regress(sentences, by="period", words=list(changes), passages=0, **OPTIONS)
    rankings = {
        "compare": list(comparison.verdicts),
        "regress": [effect.word for effect in regression.ranked()],
    }
    print_heading("List", f"Spearman's correlation with the judges, over {len(changes)} words")
    for name, ranking in rankings.items():
        heights = [-ranking.index(word) for word in changes]
        print_row(name, f"{spearmanr(heights, list(changes.values())).statistic:.3f}")


if __name__ == "__main__":
    main()
