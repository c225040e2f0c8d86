"""The compare command."""

import json
from typing import Any

from glovec._cli import file_kinds
from glovec._cli.options import Options, Settings, UsageError, add_command, add_settings, given_settings, note
from glovec._cli.text_flags import add_text_flags, add_texts, column_of, read_texts
from glovec._cli.train import SETTINGS as TRAINING_SETTINGS
from glovec._cli.vector_flags import add_vectors_input
from glovec._compare import comparison
from glovec._compare.picture import plot_shifts
from glovec._compare.sides import side_of, sides_of_table
from glovec._compare.tuning import FINDING_LEVEL
from glovec._errors import check_integer, printable, shorten
from glovec._plots.drawing import picture_format

SHOWN = 20
SETTINGS: Settings = {
    "min_count": (int, "test the words that occur this often in each corpus"),
    **{
        name: TRAINING_SETTINGS[name]
        for name in ("tokenizer", "seed", "threads", "memory", "temp_dir", "progress")
    },
}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "compare", compare, saves=True)
    add_texts(
        parser,
        "corpora",
        role="a corpus",
        nargs="+",
        metavar="CORPUS",
        help="two files or folders (- for standard input), or one table with --by",
    )
    parser.add_argument("--by", metavar="NAME", help="the table's column of groups")
    parser.add_argument("--groups", nargs=2, metavar=("FIRST", "SECOND"), help="which two of them to compare")
    parser.add_argument(
        "--cluster",
        metavar="NAME",
        help="a column, such as the speaker, whose value marks the rows that are one piece of evidence "
        "(default: each file of a folder, or else each document)",
    )
    add_vectors_input(
        parser,
        "--vectors",
        role="the file of vectors",
        metavar="FILE",
        help="word vectors to use instead of training: a file, or a name that glovec download lists",
    )
    parser.add_argument(
        "-n", "--topn", type=int, help=f"words to show (default: {SHOWN}, or all with --json)"
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each word")
    parser.add_output(
        "--plot",
        role="where the picture goes",
        kind=file_kinds.PICTURE,
        metavar="FILE",
        help=".png, .svg or .pdf",
    )
    add_settings(parser, SETTINGS, comparison.compare.__kwdefaults__ or {})
    add_text_flags(parser)


def _sides(options: Options) -> tuple[list[str], list[Any]]:
    """The names of the two, and their sides, which `compare` takes as corpora."""
    by, cluster = (column_of(options, flag) for flag in (options.by, options.cluster))
    temp_dir = getattr(options, "temp_dir", None)
    if cluster is not None and not options.column:
        raise UsageError("--cluster names a column of a table, so name its column of text too, with --column")
    if by is None and options.groups is None and len(options.corpora) == 2:
        readers = [read_texts(options, name) for name in options.corpora]
        return options.corpora, [side_of(reader, cluster, temp_dir) for reader in readers]
    if by is None or not options.column:
        raise UsageError("give two corpora, or a table with --column and --by; see glovec compare --help")
    sides = sides_of_table(read_texts(options, options.corpora), by, options.groups, cluster, temp_dir)
    return list(sides), list(sides.values())


def compare(options: Options) -> None:
    """list the words that two corpora use most differently"""
    topn = SHOWN if options.topn is None else check_integer("--topn", options.topn, 1)
    if options.plot:
        picture_format(options.plot)  # fails now, and not after the work
    names, (first, second) = _sides(options)
    shifts = comparison.compare(first, second, vectors=options.vectors, **given_settings(options, SETTINGS))
    findings = sum(shift.q_value <= FINDING_LEVEL for shift in shifts)
    note(
        f"{findings:,} of {len(shifts):,} words differ between {shorten(names[0])} (first) and "
        f"{shorten(names[1])} (second), at a false discovery rate of {FINDING_LEVEL:.0%}"
    )
    if options.plot:
        plot_shifts(shifts[:topn], names, options.plot)
    if options.json:
        for shift in shifts[: options.topn]:
            print(json.dumps(shift._asdict()))
        return
    print(*comparison.Shift._fields, sep="\t")
    for word, effect, p_value, q_value, *counts, first_contexts, second_contexts in shifts[:topn]:
        contexts = (printable(" ".join(words)) for words in (first_contexts, second_contexts))
        print(
            printable(word), f"{effect:.4f}", f"{p_value:.2g}", f"{q_value:.2g}", *counts, *contexts, sep="\t"
        )
