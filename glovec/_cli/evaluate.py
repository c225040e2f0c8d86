"""glovec evaluate."""

import json
import math
import os
from collections.abc import Iterator
from typing import Any

from glovec._cli.options import Options, UsageError, add_command
from glovec._cli.sentences import add_sif, sif_from_flags
from glovec._cli.text_flags import add_decoding
from glovec._errors import printable
from glovec._evaluation import scores

KINDS = {
    "analogies": "four words on a line, under ': section' headings",
    "word_pairs": "two words and a score on a line",
    "sentence_pairs": "the STS Benchmark, or a CSV or TSV of two sentences and a score",
}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "evaluate", evaluate)
    for kind, text in KINDS.items():
        parser.add_input(
            f"--{kind.replace('_', '-')}",
            role="an evaluation file",
            action="append",
            default=[],
            metavar="FILE",
            help=f"{text}; may be repeated",
        )
    parser.add_argument(
        "--restrict-vocab",
        type=int,
        default=300_000,
        metavar="N",
        help="use only the first N words (default: 300000)",
    )
    parser.add_argument(
        "--score-column",
        type=lambda name: int(name) if name.isdecimal() else name,
        metavar="NAME",
        help="the column of scores in files of pairs, by name or by number from 1",
    )
    parser.add_argument("--case-sensitive", action="store_true", help="match words' case exactly")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON, from 0 to 1")
    add_sif(parser)
    add_decoding(parser)


def evaluate(options: Options) -> None:
    """score vectors on analogies, word pairs and sentence pairs"""
    if not any(getattr(options, kind) for kind in KINDS):
        raise UsageError("give --analogies, --word-pairs or --sentence-pairs")
    sif = sif_from_flags(options)
    vectors: Any = sif.vectors_ if sif.__sklearn_is_fitted__() else sif.vectors
    matching = {
        "restrict_vocab": options.restrict_vocab,
        "case_insensitive": not options.case_sensitive,
        "encoding": options.encoding,
    }
    column = {"score_column": options.score_column}
    results = {
        "analogies": {
            path: _accuracy(scores.evaluate_analogies(vectors, path, **matching))
            for path in options.analogies
        },
        "word_pairs": {
            path: _correlation(scores.evaluate_word_pairs(vectors, path, **matching, **column))
            for path in options.word_pairs
        },
        "sentence_pairs": {
            path: _correlation(scores.evaluate_sentence_pairs(sif, path, encoding=options.encoding, **column))
            for path in options.sentence_pairs
        },
    }
    print(json.dumps(results, indent=2) if options.json else "\n".join(_lines(results)))


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value


def _accuracy(result: scores.Accuracy) -> dict[str, Any]:
    fields: dict[str, Any] = {"accuracy": _known(result.accuracy), "coverage": result.coverage} | vars(result)
    if fields.pop("sections"):
        fields["sections"] = {name: _accuracy(section) for name, section in result.sections.items()}
    return fields


def _correlation(result: scores.Correlation) -> dict[str, Any]:
    return {name: _known(value) for name, value in vars(result).items()}


def _lines(results: dict[str, dict[str, Any]]) -> Iterator[str]:
    rows = []
    for by_file in results.values():
        for path, result in by_file.items():
            rows.append((os.path.basename(path), result))
            rows += [(f"  {name}", section) for name, section in result.get("sections", {}).items()]
    width = max(len(printable(name)) for name, _ in rows)
    for name, result in rows:
        shown = [key for key in ("accuracy", "pearson", "spearman", "coverage") if key in result]
        cells = [
            f"{key} {'-' if result[key] is None else format(100 * result[key], '.1f'):>5}" for key in shown
        ]
        unscored = f"  ({result['unscored']:,} unscored)" if result.get("unscored") else ""
        yield f"{printable(name):<{width}}  {'  '.join(cells)}%{unscored}"
