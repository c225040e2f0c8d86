"""The constants of distilling. docs/distilling.md has the method, and benchmarks/distill.py chose them."""

# The fit
RIDGE = 0.2  # the penalty on a row's squared distance from its start
FIRST_PASSES, LAST_PASSES = 5, 8  # of coordinate descent, before and after spelling is blended in
PRIOR_RIDGE = 1.0  # that of the linear map from glovec's own vectors to the teacher's space
PRIOR_BIAS = 0.5  # a column that every word has, beside vectors of mean length 1
PAIR_WEIGHT = 0.5  # the share of its inverse document frequency that a pair of words weighs
PAIR_DOCUMENTS = 3  # a pair gets a row if so many texts of the sample hold it

# The model's size. A row takes 1.5 KB if the teacher has 384 columns.
MOST_PRIOR_WORDS = 100_000  # the most frequent of the documents, or the first of `init`
MOST_OTHER_WORDS = 20_000  # of the sample, beyond those
MOST_PAIRS = 30_000
NGRAM_TRAINING_WORDS = 20_000  # they share about three times as many n-grams

# Agreement
HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 1000
LOW_AGREEMENT = 0.6
LOW_GAIN = 0.2  # of the way to 1, from the agreement that the teacher's mean row has with the others
