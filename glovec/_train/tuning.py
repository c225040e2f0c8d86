"""The tuned constants of training. docs/architecture.md has the formulas in which they stand."""

import math


class Batched:
    """Common to the fast solver and the contrastive objective, and chosen with theirs."""

    INITIAL_SCALE = 0.5  # over the root of dim, the width of the range of a new model's numbers
    RATE_DECAY_POWER = 0.75  # rates fall as this power of the share of the run that is left
    DAMPING = 0.0015  # how much a row's summed squared gradients slow it
    DECAY = 0.005  # weight decay


class Fast(Batched):
    """Chosen by J and the five scores on wiki-en and its first lines (benchmarks/solvers.py)."""

    RATE, HIGHEST_SOUND_RATE, BIAS_RATE = 0.11, 1.1, 1.5
    # The heaviest cells are visited in every epoch. Each pair is a share of all cells and a limit on
    # their number, and the pair that allows the most cells holds.
    FULL_CELLS = (0.25, 1_000_000), (0.04, 2_500_000), (0.03, math.inf)
    MAX_FULL_COUNT = 0.5  # of x_max; a cell above it is never skipped
    CLIP = 0.2  # the most that a row takes of the other side's row in one step
    REACH, BIAS_REACH = 3.0, 1.0  # the most that a batch's steps correct an error, as a multiple of it


class Contrastive(Batched):
    """Chosen by the five scores on wiki-en and its first lines (benchmarks/peers.py)."""

    RATE, HIGHEST_SOUND_RATE, BIAS_RATE = 0.12, 0.45, 0.1
    CLIP = 0.3
    # A word's cells are scaled down by this power of its total, counted from a low quantile of the totals.
    SCALE_POWER, UNSCALED_QUANTILE = 0.3, 0.1
    SHARE_POWER = 0.85  # a light cell's visits go as this power of its scaled value
    MEAN_WEIGHT, MAX_WEIGHT = 1.1, 10  # of a visit
    OFFSET = -2  # of every score, since most pairs are negatives
    # An epoch makes VISITS_TO_LARGE visits for each cell of a LARGE matrix, and more in a smaller one.
    LARGE, VISITS_TO_LARGE, MOST_VISITS = 60_000_000, 0.13, 2.0
    MOST_IN_A_PASS = 0.5  # of the cells; past it, the few heavy ones would need great weights
    # A matrix that is visited often, or has fewer than FEW_CELLS for each word, is easily overfitted.
    # Its weight decay is multiplied by up to these factors.
    MOST_DECAY_IF_OFTEN, MOST_DECAY_IF_FEW, FEW_CELLS = 3, 24, 100
    # Its gradients are far larger than GloVe's, so a hold must be too, to keep as much of given vectors.
    HOLD_SCALE = 10.0
    # In joining w and c, each principal direction is divided by this power of its standard deviation.
    # A higher one gains on a large corpus, and loses on a small one, whose weak directions are noise.
    WHITENING, VARIANCE_FLOOR = 0.4, 0.05  # the floor is a share of the mean variance


class NextItem:
    """Chosen on each user's last item but one, in Amazon Beauty and Last.fm (benchmarks/items.py)."""

    RECENCY = 0.6  # each step back in a history weighs this share of the one after it
    POPULARITY = 0.85  # the weight of the logarithm of an item's count
    OTHER_SIDE = 0.25  # the share of c that is added to w, and of w to c
